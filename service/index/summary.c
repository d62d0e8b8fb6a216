#include "index/queries.h"
#include "index/saved_json.h"
#include <stdlib.h>

enum {
    LISTED = 100,
    COUNTED = 4 * LISTED,
    CANDIDATES_MAX = 1 << 16,
    CANDIDATE_BYTES_MAX = 4 << 20,
    PAIR_BYTES_MAX = 1000
};
enum { MANY_ROWS = 100000, ROWS_FOR_ONE_CHANGE = 200 };

typedef struct {
    WpSpan pair;
    uint64_t count;
} TagCount;

typedef WP_VECTOR(TagCount) TagCounts;

static int commonest_first(const void *left, const void *right)
{
    const TagCount *a = left, *b = right;
    if (a->count != b->count) return a->count < b->count ? 1 : -1;
    return memcmp(a->pair.data, b->pair.data, MIN(a->pair.size, b->pair.size));
}

static uint64_t count_in(const WpSegment *segment, WpSpan pair)
{
    return wp_segment_pair_rows(segment, pair).count + wp_segment_item_rows(segment, pair).count;
}

/* The pairs that some segments have named, each with its count in those. */
typedef struct {
    WpDictionaryBuilder pairs;
    WP_VECTOR(uint64_t) counts;
} Candidates;

static void candidates_clear(Candidates *candidates)
{
    wp_dictionary_builder_clear(&candidates->pairs);
    wp_vector_clear(&candidates->counts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Candidates, candidates_clear)

static void add_candidate(Candidates *candidates, WpSpan pair, uint64_t count)
{
    const uint32_t id = wp_dictionary_intern(&candidates->pairs, pair);
    if (id >= candidates->counts.count) wp_vector_push(&candidates->counts, 0);
    candidates->counts.items[id] += count;
}

/* They point into the candidates. */
static TagCounts list_commonest(const Candidates *candidates, size_t most)
{
    TagCounts all = {0};
    for (uint32_t id = 0; id < candidates->counts.count; id++)
        wp_vector_push(&all,
                       (TagCount){wp_dictionary_builder_get(&candidates->pairs, id), candidates->counts.items[id]});
    wp_vector_sort(&all, commonest_first);
    all.count = MIN(all.count, most);
    return all;
}

static void keep_commonest(Candidates *candidates, size_t most)
{
    g_auto(Candidates) all = *candidates;
    *candidates = (Candidates){0};
    WP_AUTO_VECTOR TagCounts commonest = list_commonest(&all, most);
    WP_FOR_EACH (tag, &commonest)
        add_candidate(candidates, tag->pair, tag->count);
}

static void add_common_pairs(Candidates *candidates, const WpSegment *segment)
{
    g_auto(WpBytes) text = {0};
    for (const uint32_t *pair = segment->common_pairs; pair < segment->common_pairs + segment->common_count; pair++) {
        text.size = 0;
        wp_pair_add(&text, wp_batch_key(&segment->batch, *pair), wp_batch_value(&segment->batch, *pair));
        if (text.size <= PAIR_BYTES_MAX)
            add_candidate(candidates, wp_bytes_span(&text),
                          wp_segment_postings(segment, segment->batch.keys.count, *pair).count +
                              wp_segment_item_rows(segment, wp_bytes_span(&text)).count);
    }
    if (candidates->counts.count > CANDIDATES_MAX || candidates->pairs.text.size > CANDIDATE_BYTES_MAX)
        keep_commonest(candidates, MIN(candidates->counts.count, CANDIDATES_MAX) / 4);
}

static json_t *list_tags(const TagCounts *commonest)
{
    json_t *tags = json_array();
    WP_FOR_EACH (tag, commonest)
        if (tag->count)
            json_array_append_new(tags, json_pack("{s:s, s:s, s:I}", "key", tag->pair.data, "value",
                                                  wp_pair_value(tag->pair), "count", (json_int_t)tag->count));
    return tags;
}

/* Each segment names its commonest pairs. The likeliest of those are then counted exactly in all. More are saved than
 * are listed, since changes may bring them up. */
static json_t *find_common_tags(const WpSegments *segments)
{
    g_auto(Candidates) candidates = {0};
    WP_FOR_EACH (segment, segments)
        add_common_pairs(&candidates, *segment);
    WP_AUTO_VECTOR TagCounts counts = list_commonest(&candidates, COUNTED);
    WP_FOR_EACH (tag, &counts)
        tag->count = 0;
    WP_FOR_EACH (segment, segments)
        WP_FOR_EACH (tag, &counts)
            tag->count += count_in(*segment, tag->pair);
    wp_vector_sort(&counts, commonest_first);
    return list_tags(&counts);
}

static json_t *summarize(WpIndex *index, const WpSegments *segments, const WpDeadline *deadline, GError **error)
{
    json_t *focus = wp_index_focus(index, deadline, error);
    return focus ? json_pack("{s:o, s:o}", "focus", focus, "tags", find_common_tags(segments)) : NULL;
}

static void recount_saved(const json_t *saved, const WpChangedSegments *segments, Candidates *counted)
{
    g_auto(WpBytes) text = {0};
    for (size_t i = 0; i < json_array_size(saved); i++) {
        const char *key, *value;
        json_int_t count;
        if (json_unpack(json_array_get(saved, i), "{s:s, s:s, s:I}", "key", &key, "value", &value, "count", &count) !=
            0)
            continue;
        text.size = 0;
        wp_pair_add(&text, wp_span_of_text(key), wp_span_of_text(value));
        const WpSpan pair = wp_bytes_span(&text);
        WP_FOR_EACH (changed, segments)
            count += wp_changed_segment_gain(changed, wp_segment_pair_rows(changed->segment, pair)) +
                     wp_changed_segment_gain(changed, wp_segment_item_rows(changed->segment, pair));
        add_candidate(counted, pair, count);
    }
}

/* Counts the commonest pairs of the new rows that were not saved. */
static bool count_new(WpIndex *index, const WpChangedSegments *segments, Candidates *counted,
                      const WpDeadline *deadline, GError **error)
{
    g_auto(Candidates) candidates = {0};
    WP_FOR_EACH (changed, segments)
        if (changed->is_new) add_common_pairs(&candidates, changed->segment);
    WP_AUTO_VECTOR TagCounts commonest = list_commonest(&candidates, COUNTED);
    WP_FOR_EACH (tag, &commonest) {
        if (wp_dictionary_intern(&counted->pairs, tag->pair) < counted->counts.count) continue;
        g_auto(WpQuery) query = wp_query_of_all();
        g_auto(WpGroupCounts) counts = {0};
        wp_filter_add(query.filter,
                      wp_filter_new_tag(tag->pair.data, (const char *[]){wp_pair_value(tag->pair), NULL}));
        if (!wp_index_count(index, &query, &counts, deadline, error)) return false;
        wp_vector_push(&counted->counts, counts.count);
    }
    return true;
}

static bool apply_changes(WpIndex *index, json_t *summary, const WpDeadline *deadline, GError **error)
{
    WP_AUTO_VECTOR WpChangedSegments segments = {0};
    g_auto(Candidates) counted = {0};
    if (!wp_index_changed_segments(index, &segments, deadline, error)) return false;
    recount_saved(json_object_get(summary, "tags"), &segments, &counted);
    if (!count_new(index, &segments, &counted, deadline, error)) return false;
    WP_AUTO_VECTOR TagCounts commonest = list_commonest(&counted, LISTED);
    json_object_set_new(summary, "tags", list_tags(&commonest));

    /* The focus reads every segment, and a few changes among many rows cannot move it. */
    const uint64_t rows = wp_index_layer(index)->rows;
    uint64_t changed_rows = 0;
    WP_FOR_EACH (changed, &segments)
        changed_rows += changed->is_new ? changed->segment->batch.rows : changed->gone->count;
    return (rows > MANY_ROWS && changed_rows < rows / ROWS_FOR_ONE_CHANGE) ||
           json_object_set_new(summary, "focus", wp_index_focus(index, deadline, error)) == 0;
}

json_t *wp_index_summary(WpIndex *index, const WpDeadline *deadline, GError **error)
{
    g_autoptr(json_t) summary = wp_index_saved_json(index, "summary", summarize, deadline, error);
    if (!summary || (wp_index_changes(index) && !apply_changes(index, summary, deadline, error))) return NULL;
    json_t *tags = json_object_get(summary, "tags");
    while (json_array_size(tags) > LISTED)
        json_array_remove(tags, json_array_size(tags) - 1);
    return g_steal_pointer(&summary);
}
