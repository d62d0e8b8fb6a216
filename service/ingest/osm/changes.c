#include "ingest/osm/changes.h"
#include "codec/pbf/decoder.h"
#include "codec/pbf/writer.h"

enum { SLICE_CHANGES = 1 << 16, MEMORY_SHARES = 8 };

/* One version of an object. After `refs` come a byte for each of a relation's members, and then the packed tags. */
typedef struct {
    uint64_t turn;
    int64_t id;
    int32_t version;
    uint32_t ref_count, member_count, tags_size;
    WpPoint point;
    bool is_deleted, is_created, is_floor;
    int64_t refs[];
} Change;

void wp_osm_changes_init(WpOsmChanges *changes, const WpReadContext *input)
{
    *changes = (WpOsmChanges){.input = input, .objects = {.fd = -1}, .deletions = {.fd = -1}, .added_from = UINT64_MAX};
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++)
        changes->gathered[kind] = wp_sorter_new(input->work_folder, input->memory / MEMORY_SHARES, 1);
}

void wp_osm_changes_clear(WpOsmChanges *changes)
{
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++) {
        g_clear_pointer(&changes->gathered[kind], wp_sorter_free);
        wp_id_table_clear(&changes->versions[kind]);
    }
    wp_vector_clear(&changes->left_out);
    g_clear_pointer(&changes->bounds, wp_bounds_free);
    wp_source_clear(&changes->objects);
    wp_source_clear(&changes->deletions);
}

static bool gather(void *context, const WpOsmObject *object, GError **error)
{
    WpOsmChanges *changes = context;
    const WpPbfShape *content = object->is_deleted ? &(WpPbfShape){0} : object->content;
    const WpSpan refs = WP_SPAN_OF_VECTOR(&content->refs), members = WP_SPAN_OF_VECTOR(&content->members),
                 tags = wp_bytes_span(&content->tags);
    Change *change = wp_sorter_add(changes->gathered[object->kind], 0, wp_id_key(object->id),
                                   sizeof *change + refs.size + members.size + tags.size, error);
    if (!change) return false;
    *change = (Change){.turn = changes->turn++,
                       .id = object->id,
                       .version = object->version,
                       .ref_count = content->refs.count,
                       .member_count = members.size,
                       .tags_size = tags.size,
                       .point = content->points.count ? content->points.items[0] : (WpPoint){0},
                       .is_deleted = object->is_deleted,
                       .is_created = object->is_created,
                       .is_floor = object->is_floor};
    changes->diff_newest = MAX(changes->diff_newest, object->timestamp);
    memcpy(mempcpy(mempcpy(change->refs, refs.data, refs.size), members.data, members.size), tags.data, tags.size);
    return true;
}

bool wp_osm_changes_add_diff(WpOsmChanges *changes, WpOpenFile *diff, int64_t *newest, GError **error)
{
    const uint64_t first = changes->turn;
    changes->diff_newest = 0;
    if (!wp_osm_xml_parse(changes->input, diff, gather, changes, error)) return false;
    *newest = changes->diff_newest < changes->old_before ? changes->diff_newest : 0;
    if (*newest) wp_vector_push(&changes->left_out, (WpTurns){first, changes->turn});
    return true;
}

static bool gather_block(WpOsmChanges *changes, WpPbfDecoder *decoder, const WpPbfObjects *block, WpKeptFile kept,
                         GError **error)
{
    g_auto(WpPbfShape) content = {0};
    WpOsmObject object = {.kind = WP_KIND_NODE,
                          .is_deleted = kept != WP_KEPT_CHANGES,
                          .is_floor = kept == WP_KEPT_FLOORS,
                          .content = &content};
    uint64_t repaired = 0;
    wp_vector_push(&content.points, WP_NOWHERE);
    for (size_t node = 0, seen = 0; node < wp_pbf_node_count(block); node++) {
        const WpPbfTagged *tagged =
            seen < block->tagged.count && block->tagged.items[seen].node == node ? &block->tagged.items[seen++] : NULL;
        object.id = block->ids.items[node];
        object.version = block->versions.items[node];
        content.tags.size = 0;
        if (!wp_pbf_decoder_point(decoder, block->lons.items[node], block->lats.items[node], content.points.items))
            content.points.items[0] = WP_NOWHERE;
        if ((tagged && !wp_pbf_decoder_tags(decoder, block->tags.items + tagged->first, tagged->count, &content.tags,
                                            &repaired, error)) ||
            !gather(changes, &object, error))
            return false;
    }
    for (object.kind = WP_KIND_WAY; object.kind < WP_KIND_ROW; object.kind++)
        for (size_t i = 0; i < wp_pbf_shape_count(block, object.kind); i++) {
            const WpSpan message = wp_pbf_shape_at(block, object.kind, i);
            WpPbfObjectInfo peek;
            if (!wp_pbf_peek(decoder, message, true, &peek, error) ||
                !wp_pbf_shape_read(decoder, object.kind, message, &content, &repaired, error))
                return false;
            object.id = peek.id;
            object.version = peek.version;
            if (!gather(changes, &object, error)) return false;
        }
    return true;
}

bool wp_osm_changes_add_pbf(WpOsmChanges *changes, const WpSource *pbf, WpKeptFile kept, GError **error)
{
    const WpReadContext *input = changes->input;
    g_autoptr(WpPbfFile) file = wp_pbf_file_open(pbf, input->deadline, error);
    if (!file) return false;
    WpPbfDecoder *decoder = wp_pbf_decoder_new(
        file, (WpKeyClassifier){.bits_of = wp_place_rule_key_bits, .context = &input->options->rule});
    bool added = true;
    for (size_t blob = 0; added && blob < file->blobs.count; blob++) {
        const WpPbfObjects *block = wp_pbf_decoder_load(decoder, blob, true, error);
        added =
            block && wp_deadline_check(input->deadline, error) && gather_block(changes, decoder, block, kept, error);
    }
    wp_pbf_decoder_free(decoder);
    return added;
}

static int by_turn(const void *left, const void *right)
{
    const Change *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    return (a->turn > b->turn) - (a->turn < b->turn);
}

static bool write_change(WpPbfWriter *writer, WpKind kind, const Change *change, GError **error)
{
    uint8_t *members = (uint8_t *)(change->refs + change->ref_count);
    const WpPbfShape content = {.refs = {.items = (int64_t *)change->refs, .count = change->ref_count},
                                .members = {.items = members, .count = change->member_count},
                                .points = {.items = (WpPoint *)&change->point, .count = kind == WP_KIND_NODE},
                                .tags = {.data = (char *)members + change->member_count, .size = change->tags_size}};
    return wp_pbf_writer_add(writer, kind, change->id, change->version, &content, error);
}

bool wp_refuse_shared_id(WpKind kind, int64_t id, GError **error)
{
    return wp_fail(error, WP_ERROR_INVALID,
                   "the dataset has a %s %" G_GINT64_FORMAT " from another file. An editor gives negative ids anew in "
                   "each file, so one would replace the other: join the two in the editor, and import the result",
                   wp_kind_name(kind), id);
}

static bool is_left_out(const WpOsmChanges *changes, const Change *change)
{
    size_t low = 0, high = changes->left_out.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (changes->left_out.items[middle].end <= change->turn)
            low = middle + 1;
        else
            high = middle;
    }
    return low < changes->left_out.count && changes->left_out.items[low].first <= change->turn;
}

static bool is_same_object(const Change *a, const Change *b)
{
    return wp_point_equal(a->point, b->point) && a->ref_count == b->ref_count && a->member_count == b->member_count &&
           a->tags_size == b->tags_size &&
           memcmp(a->refs, b->refs, a->ref_count * sizeof *a->refs + a->member_count + a->tags_size) == 0;
}

/* Chooses among the changes of one object, which are in turn. *newest stays NULL if all are left out. */
static bool choose_newest(const WpOsmChanges *changes, WpKind kind, const WpSortEntry *entries, size_t count,
                          const Change **newest, uint64_t *value, GError **error)
{
    for (const WpSortEntry *entry = entries; entry < entries + count; entry++) {
        const Change *change = entry->record, *earlier = *newest;
        if (is_left_out(changes, change)) continue;
        if (change->is_created && change->id < 0) {
            if (earlier && !earlier->is_deleted && !is_same_object(earlier, change))
                return wp_refuse_shared_id(kind, change->id, error);
            if (!earlier) *value |= WP_CHANGE_IS_UNSAVED;
        }
        if (change->is_floor)
            *value = wp_change_raise_floor(*value, change->version);
        else if (!change->version)
            *value = wp_change_raise_floor(*value, earlier ? earlier->version : 0);
        if (!change->is_floor && (!change->version || ((uint64_t)change->version > *value >> WP_CHANGE_FLOOR_SHIFT &&
                                                       (!earlier || change->version >= earlier->version))))
            *newest = change;
    }
    if (*newest) *value |= (uint32_t)(*newest)->version;
    return true;
}

static bool write_newest(WpOsmChanges *changes, WpKind kind, WpPbfWriter *objects, WpPbfWriter *deletions,
                         GError **error)
{
    const WpReadContext *input = changes->input;
    g_autoptr(WpSorter) gathered = g_steal_pointer(&changes->gathered[kind]);
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_id_table_init(&changes->versions[kind], gathered, input->work_folder, input->memory / MEMORY_SHARES,
                          input->deadline, error) ||
        !wp_sorter_cut(gathered, SLICE_CHANGES, &slices, error))
        return false;
    WpIdTable *versions = &changes->versions[kind];
    size_t kept = 0;
    WP_FOR_EACH (slice, &slices) {
        if (!wp_deadline_check(input->deadline, error)) return false;
        g_autofree WpSortEntry *entries = wp_sorter_collect(gathered, *slice, by_turn);
        for (size_t first = 0, end = 0; first < slice->count; first = end) {
            while (end < slice->count && entries[end].key == entries[first].key)
                end++;
            const Change *newest = NULL;
            uint64_t value = 0;
            if (!choose_newest(changes, kind, entries + first, end - first, &newest, &value, error)) return false;
            if (!newest) continue;
            versions->ids[kept] = newest->id;
            versions->values[kept++] = value;
            if (!write_change(newest->is_deleted ? deletions : objects, kind, newest, error)) return false;
        }
    }
    versions->count = kept;
    return wp_pbf_writer_flush(objects, error) && wp_pbf_writer_flush(deletions, error);
}

bool wp_osm_changes_finish(WpOsmChanges *changes, GError **error)
{
    const WpReadContext *input = changes->input;
    if (!wp_source_open_temporary(&changes->objects, input->work_folder, input->source, error) ||
        !wp_source_open_temporary(&changes->deletions, input->work_folder, input->source, error))
        return false;
    g_autoptr(WpPbfWriter) objects = wp_pbf_writer_new(changes->objects.fd),
                           deletions = wp_pbf_writer_new(changes->deletions.fd);
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++)
        if (!write_newest(changes, kind, objects, deletions, error)) return false;
    wp_source_end_writing(&changes->objects);
    wp_source_end_writing(&changes->deletions);
    return true;
}

bool wp_osm_changes_write_floors(const WpOsmChanges *changes, WpSource *pbf, GError **error)
{
    if (!wp_source_open_temporary(pbf, changes->input->work_folder, changes->input->source, error)) return false;
    g_autoptr(WpPbfWriter) writer = wp_pbf_writer_new(pbf->fd);
    bool has_any = false;
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++)
        for (size_t i = 0; i < changes->versions[kind].count; i++) {
            const uint64_t value = changes->versions[kind].values[i];
            const Change floor = {.id = changes->versions[kind].ids[i],
                                  .version = (int32_t)(value >> WP_CHANGE_FLOOR_SHIFT)};
            if ((uint32_t)value || !floor.version) continue;
            if (!write_change(writer, kind, &floor, error)) return false;
            has_any = true;
        }
    if (has_any && !wp_pbf_writer_flush(writer, error)) return false;
    wp_source_end_writing(pbf);
    return true;
}
