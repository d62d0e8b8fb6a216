#include "index/saved_json.h"
#include <stdlib.h>

enum { LISTED = 100, COUNTED = 4 * LISTED, NOMINEES_MAX = 1 << 16, NOMINEE_BYTES_MAX = 4 << 20, PAIR_BYTES_MAX = 1000 };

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
} Nominees;

static void nominees_clear(Nominees *nominees)
{
    wp_dictionary_builder_clear(&nominees->pairs);
    wp_vector_clear(&nominees->counts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Nominees, nominees_clear)

static void nominate(Nominees *nominees, WpSpan pair, uint64_t count)
{
    const uint32_t id = wp_dictionary_intern(&nominees->pairs, pair);
    if (id >= nominees->counts.count) wp_vector_push(&nominees->counts, 0);
    nominees->counts.items[id] += count;
}

/* They point into the nominees. */
static TagCounts list_commonest(const Nominees *nominees, size_t most)
{
    TagCounts all = {0};
    for (uint32_t id = 0; id < nominees->counts.count; id++)
        wp_vector_push(&all, (TagCount){wp_dictionary_builder_get(&nominees->pairs, id), nominees->counts.items[id]});
    wp_vector_sort(&all, commonest_first);
    all.count = MIN(all.count, most);
    return all;
}

static void keep_commonest(Nominees *nominees, size_t most)
{
    g_auto(Nominees) all = *nominees;
    *nominees = (Nominees){0};
    WP_AUTO_VECTOR TagCounts commonest = list_commonest(&all, most);
    WP_FOR_EACH (tag, &commonest)
        nominate(nominees, tag->pair, tag->count);
}

/* Each segment names its commonest pairs. The likeliest of those are then counted exactly in all. */
static json_t *find_common_tags(const WpSegments *segments)
{
    g_auto(Nominees) nominees = {0};
    g_auto(WpBytes) text = {0};
    WP_FOR_EACH (each, segments) {
        const WpSegment *segment = *each;
        for (const uint32_t *pair = segment->common_pairs; pair < segment->common_pairs + segment->common_count;
             pair++) {
            text.size = 0;
            wp_pair_add(&text, wp_batch_key(&segment->batch, *pair), wp_batch_value(&segment->batch, *pair));
            if (text.size <= PAIR_BYTES_MAX)
                nominate(&nominees, wp_bytes_span(&text), count_in(segment, wp_bytes_span(&text)));
        }
        if (nominees.counts.count > NOMINEES_MAX || nominees.pairs.text.size > NOMINEE_BYTES_MAX)
            keep_commonest(&nominees, MIN(nominees.counts.count, NOMINEES_MAX) / 4);
    }
    WP_AUTO_VECTOR TagCounts counts = list_commonest(&nominees, COUNTED);
    WP_FOR_EACH (tag, &counts)
        tag->count = 0;
    WP_FOR_EACH (segment, segments)
        WP_FOR_EACH (tag, &counts)
            tag->count += count_in(*segment, tag->pair);
    wp_vector_sort(&counts, commonest_first);

    json_t *tags = json_array();
    for (unsigned i = 0; i < MIN(counts.count, LISTED); i++) {
        const TagCount tag = counts.items[i];
        json_array_append_new(tags, json_pack("{s:s, s:s, s:I}", "key", tag.pair.data, "value",
                                              strchr(tag.pair.data, '\0') + 1, "count", (json_int_t)tag.count));
    }
    return tags;
}

static json_t *summarize(const WpLayerInfo *layer, const WpSegments *segments, const WpDeadline *deadline G_GNUC_UNUSED,
                         GError **error G_GNUC_UNUSED)
{
    return json_pack("{s:o, s:o}", "focus", wp_segments_focus(segments, layer->rows), "tags",
                     find_common_tags(segments));
}

json_t *wp_index_summary(WpIndex *index, const WpDeadline *deadline, GError **error)
{
    return wp_index_saved_json(index, "summary", summarize, deadline, error);
}
