#include "codec/change.h"

#include "base/text.h"
#include "codec/geometry.h"

/* The packed tags, the key and the shape as WKB follow it. */
typedef struct {
    int64_t id;
    WpPoint point;
    uint32_t tags_size, shape_size, key_size;
    uint8_t layer, kind, is_removed, unused;
} RowHead;

G_STATIC_ASSERT(sizeof(RowHead) == 32 && sizeof(WpObjectRecord) == 40 && sizeof(WpLink) == 24);

void wp_new_change_clear(WpNewChange *change)
{
    for (WpSection section = 0; section < WP_SECTION_END; section++)
        wp_bytes_clear(&change->sections[section]);
    *change = (WpNewChange){0};
}

size_t wp_new_change_size(const WpNewChange *change)
{
    size_t size = 0;
    for (WpSection section = 0; section < WP_SECTION_END; section++)
        size += change->sections[section].size;
    return size;
}

WpChange wp_new_change_view(const WpNewChange *change, uint64_t places_before)
{
    WpChange view = {.time = g_get_real_time() / G_USEC_PER_SEC,
                     .places = places_before + change->gained[WP_LAYER_PLACES]};
    for (WpSection section = 0; section < WP_SECTION_END; section++)
        view.sections[section] = wp_bytes_span(&change->sections[section]);
    return view;
}

void wp_new_change_add_row(WpNewChange *change, const WpChangedRow *row, bool existed)
{
    const WpPlaceView place = row->is_removed
                                  ? (WpPlaceView){.kind = row->place.kind, .id = row->place.id, .key = row->place.key}
                                  : row->place;
    WpBytes *out = &change->sections[WP_SECTION_ROWS];
    const size_t start = out->size;
    RowHead head = {.id = place.id,
                    .point = place.point,
                    .tags_size = place.tags.size,
                    .key_size = place.key.size,
                    .layer = row->layer,
                    .kind = place.kind,
                    .is_removed = row->is_removed};
    wp_bytes_extend(out, sizeof head);
    wp_bytes_add(out, place.tags.data, place.tags.size);
    wp_bytes_add(out, place.key.data, place.key.size);
    const size_t shape_start = out->size;
    if (place.shape) wp_wkb_add(out, place.shape, 0);
    head.shape_size = out->size - shape_start;
    memcpy(out->data + start, &head, sizeof head);
    change->gained[row->layer] += !row->is_removed - existed;
}

void wp_shape_scratch_clear(WpShapeScratch *room)
{
    wp_paths_clear(&room->paths);
    wp_vector_clear(&room->words);
}

static bool are_packed_tags(WpSpan tags)
{
    while (tags.size >= sizeof(uint32_t) && wp_load_u32(tags.data) <= tags.size - sizeof(uint32_t)) {
        WpSpan pair;
        wp_tags_next(&tags, &pair);
        const WpSpan key = {pair.data, strnlen(pair.data, pair.size)};
        if (key.size + 2 > pair.size || pair.data[pair.size - 1] || !wp_text_is_clean(key) ||
            !wp_text_is_clean((WpSpan){key.data + key.size + 1, pair.size - key.size - 2}))
            return false;
    }
    return !tags.size;
}

static bool is_on_globe(WpPoint point)
{
    return wp_box_contains(WP_BOX_WORLD, wp_box_of_point(point));
}

bool wp_changed_row_take(WpSpan *section, WpShapeScratch *room, WpChangedRow *row)
{
    RowHead head;
    if (section->size < sizeof head) return false;
    memcpy(&head, section->data, sizeof head);
    const uint64_t size = sizeof head + (uint64_t)head.tags_size + head.key_size + head.shape_size;
    if (size > section->size || head.layer >= WP_LAYER_END || head.kind >= WP_KIND_COUNT ||
        head.tags_size > WP_PLACE_TAGS_MAX || head.key_size > WP_ROW_KEY_MAX || !is_on_globe(head.point))
        return false;
    const WpSpan tags = {section->data + sizeof head, head.tags_size}, key = {tags.data + tags.size, head.key_size},
                 wkb = {key.data + key.size, head.shape_size};
    if (!are_packed_tags(tags) || !wp_text_is_clean(key) || (wkb.size && !wp_wkb_read(wkb, &room->paths))) return false;
    *row = (WpChangedRow){.layer = head.layer,
                          .is_removed = head.is_removed,
                          .place = {.kind = head.kind,
                                    .id = head.id,
                                    .point = head.point,
                                    .tags = tags,
                                    .key = key,
                                    .shape = wkb.size ? wp_shape_pack(&room->paths, &room->words) : NULL}};
    *section = wp_span_after(*section, size);
    return true;
}

static uint64_t size_of_record(uint64_t refs, uint64_t members, uint64_t tags_size)
{
    return (sizeof(WpObjectRecord) + refs * sizeof(int64_t) + members + tags_size + 7) / 8 * 8;
}

size_t wp_object_record_size(const WpPbfObject *content)
{
    return size_of_record(content->refs.count, content->members.count, content->tags.size);
}

void wp_object_record_write(WpObjectRecord *record, WpObjectRecord head, const WpPbfObject *content)
{
    const WpSpan refs = WP_SPAN_OF_VECTOR(&content->refs), members = WP_SPAN_OF_VECTOR(&content->members),
                 tags = wp_bytes_span(&content->tags);
    /* The padding is stored too, so it must not hold what happened to be in memory. */
    memset(record, 0, wp_object_record_size(content));
    memcpy(record, &head, offsetof(WpObjectRecord, is_in_extract) + sizeof head.is_in_extract);
    record->ref_count = content->refs.count;
    record->tags_size = tags.size;
    record->point = head.kind == WP_KIND_NODE && content->points.count ? content->points.items[0] : WP_NOWHERE;
    memcpy(mempcpy(mempcpy(record->refs, refs.data, refs.size), members.data, members.size), tags.data, tags.size);
}

static uint32_t member_count(const WpObjectRecord *record)
{
    return record->kind == WP_KIND_RELATION ? record->ref_count : 0;
}

WpPbfObject wp_object_record_content(const WpObjectRecord *record)
{
    uint8_t *members = (uint8_t *)(record->refs + record->ref_count);
    return (WpPbfObject){.refs = {.items = (int64_t *)record->refs, .count = record->ref_count},
                         .members = {.items = members, .count = member_count(record)},
                         .points = {.items = (WpPoint *)&record->point, .count = record->kind == WP_KIND_NODE},
                         .tags = {.data = (char *)members + member_count(record), .size = record->tags_size}};
}

size_t wp_object_record_stored_size(const WpObjectRecord *record)
{
    return size_of_record(record->ref_count, member_count(record), record->tags_size);
}

bool wp_object_records_agree(const WpObjectRecord *a, const WpObjectRecord *b)
{
    return wp_point_equal(a->point, b->point) && a->ref_count == b->ref_count && a->tags_size == b->tags_size &&
           memcmp(a->refs, b->refs, wp_object_record_stored_size(a) - sizeof *a) == 0;
}

const WpObjectRecord *wp_object_record_take(WpSpan *section)
{
    if (section->size < sizeof(WpObjectRecord)) return NULL;
    const WpObjectRecord *record = (const WpObjectRecord *)section->data;
    const size_t size = wp_object_record_stored_size(record);
    if (size > section->size || record->kind >= WP_KIND_ROW) return NULL;
    *section = wp_span_after(*section, size);
    return record;
}

bool wp_change_is_sound(const WpChange *change)
{
    WpSpan rest = change->sections[WP_SECTION_OBJECTS];
    for (const WpObjectRecord *record; (record = wp_object_record_take(&rest));) {
        const WpPbfObject content = wp_object_record_content(record);
        if (!are_packed_tags(wp_bytes_span(&content.tags)) ||
            !(is_on_globe(record->point) || wp_point_equal(record->point, WP_NOWHERE)))
            return false;
    }
    return !rest.size && change->sections[WP_SECTION_LINKS].size % sizeof(WpLink) == 0;
}
