/* Whether the index has an id, a tag or a category. The directory only narrows the search, since hashes can collide. */
#include "codec/geojson.h"
#include "index/directory.h"
#include "index/queries.h"

/* One search for a segment that passes a test. */
typedef struct Lookup {
    bool (*test)(struct Lookup *lookup, const WpSegment *segment);
    WpIndex *index;
    WpWorkMeter *meter;
    bool found;
    WpSpan text;
    WpCategory category;
    WpHit hit;
} Lookup;

static bool look_beneath(Lookup *lookup, const WpIndexNode *node, GError **error)
{
    const WpDeadline *deadline = lookup->meter->deadline;
    if (wp_index_node_is_segment(node)) {
        const WpSegment *segment = wp_index_segment(lookup->index, node, deadline, error);
        lookup->found = segment && lookup->test(lookup, segment);
        return segment && wp_work_spend(lookup->meter, 4 + lookup->text.size / WP_BYTES_PER_STEP, error);
    }
    const WpIndexNode *children = wp_index_children(lookup->index, node, deadline, error);
    for (uint32_t i = 0; children && i < node->child_count && !lookup->found; i++)
        if (!look_beneath(lookup, &children[i], error)) return false;
    return children != NULL;
}

static bool look_in_version(Lookup *lookup, uint32_t term, GError **error)
{
    const WpIndexNode *root = wp_index_root(wp_index_base(lookup->index));
    WpCheckedFile *directory;
    WpSegmentList list;
    if (!wp_index_directory(lookup->index, &directory, lookup->meter->deadline, error)) return false;
    if (!directory || !wp_directory_find(directory, term, &list)) return !root || look_beneath(lookup, root, error);
    for (size_t i = 0; i < list.count && !lookup->found; i++) {
        const WpIndexNode *node =
            wp_index_segment_node(lookup->index, wp_segment_list_at(list, i), lookup->meter->deadline, error);
        if (!node || !look_beneath(lookup, node, error)) return false;
    }
    return wp_work_spend(lookup->meter, 4 + lookup->text.size / WP_BYTES_PER_STEP, error);
}

static bool look_up(Lookup *lookup, uint32_t term, GError **error)
{
    const WpLayerChanges *changes = wp_index_changes(lookup->index);
    if (!look_in_version(lookup, term, error)) return false;
    for (unsigned tier = 0; changes && tier < changes->tier_count && !lookup->found; tier++)
        if (changes->tiers[tier].top && !look_beneath(lookup, changes->tiers[tier].top, error)) return false;
    return true;
}

static bool has_any(const Lookup *lookup, const WpSegment *segment, WpPostings list)
{
    const WpGoneRows *gone = list.count ? wp_index_gone(lookup->index, segment->id) : NULL;
    for (uint32_t i = 0; i < list.count; i++)
        if (!wp_row_is_gone(gone, list.rows[i])) return true;
    return false;
}

static bool has_id(Lookup *lookup, const WpSegment *segment)
{
    const uint32_t row = wp_segment_find(segment, lookup->hit.key.kind, lookup->hit.key.id);
    if (row == WP_ABSENT || wp_row_is_gone(wp_index_gone(lookup->index, segment->id), row)) return false;
    lookup->hit.batch = &segment->batch;
    lookup->hit.row = row;
    return true;
}

bool wp_index_find(WpIndex *index, WpKind kind, int64_t id, WpHit *hit, const WpDeadline *deadline, GError **error)
{
    Lookup lookup = {.test = has_id,
                     .index = index,
                     .meter = &(WpWorkMeter){.deadline = deadline},
                     .hit = {.key = {.kind = kind, .id = id}}};
    if (!wp_deadline_may_block(deadline, error) || !look_up(&lookup, wp_id_term(id), error)) return false;
    *hit = (WpHit){.key = {.distance_mm = -1}, .batch = lookup.hit.batch, .row = lookup.hit.row};
    return true;
}

/* The row may still have its second id after the one with its first was removed. */
bool wp_index_find_key(WpIndex *index, WpSpan key, WpHit *hit, int64_t *id, const WpDeadline *deadline, GError **error)
{
    const int64_t ids[] = {wp_row_key_id(key), wp_row_key_second_id(key)};
    bool is_taken[G_N_ELEMENTS(ids)];
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        if (!wp_index_find(index, WP_KIND_ROW, ids[i], hit, deadline, error)) return false;
        if (id) *id = ids[i];
        is_taken[i] = hit->batch;
        if (is_taken[i] && wp_span_equal(wp_batch_row_key(hit->batch, hit->row), key)) return true;
    }
    hit->batch = NULL;
    if (id) *id = ids[is_taken[0]];
    if (!id || !is_taken[0] || !is_taken[1]) return true;
    return wp_fail(error, WP_ERROR_CONFLICT, "other keys have both ids that the key \"%.*s\" can get: change it",
                   (int)key.size, key.data);
}

bool wp_index_find_feature(WpIndex *index, const char *text, bool is_keyed, WpHit *hit, const WpDeadline *deadline,
                           GError **error)
{
    WpKind kind;
    int64_t id;
    *hit = (WpHit){0};
    if (is_keyed) return wp_index_find_key(index, wp_span_of_text(text), hit, NULL, deadline, error);
    return !wp_feature_parse_id(text, &kind, &id) || wp_index_find(index, kind, id, hit, deadline, error);
}

static bool has_text(Lookup *lookup, const WpSegment *segment)
{
    const WpSpan text = lookup->text;
    const bool is_pair = text.size && !text.data[text.size - 1];
    return is_pair ? has_any(lookup, segment, wp_segment_pair_rows(segment, text)) ||
                         has_any(lookup, segment, wp_segment_item_rows(segment, text))
                   : has_any(lookup, segment, wp_segment_key_rows(segment, text));
}

bool wp_index_has_text(WpIndex *index, WpSpan text, bool *found, WpWorkMeter *meter, GError **error)
{
    Lookup lookup = {.test = has_text, .index = index, .meter = meter, .text = text};
    const bool done = look_up(&lookup, wp_text_term(text), error);
    *found = lookup.found;
    return done;
}

static bool has_category(Lookup *lookup, const WpSegment *segment)
{
    return has_any(lookup, segment, wp_segment_category_rows(segment, lookup->category));
}

bool wp_index_has_category(WpIndex *index, WpCategory category, bool *found, WpWorkMeter *meter, GError **error)
{
    Lookup lookup = {.test = has_category, .index = index, .meter = meter, .category = category};
    const bool done = look_up(&lookup, wp_category_term(category), error);
    *found = lookup.found;
    return done;
}
