#include "base/files.h"
#include "index/index.h"
#include "index/part_file.h"
#include <stdlib.h>
#include <xxhash.h>

enum { LISTED = 100, COUNTED = 4 * LISTED, NOMINEES_MAX = 1 << 16, PAIR_BYTES_MAX = 1000 };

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
    WpDictionaryBuilder hashes; /* which take less room than the pairs */
    TagCounts counts;
} Nominees;

static void nominate(Nominees *nominees, TagCount tag)
{
    const XXH128_hash_t hash = XXH3_128bits(tag.pair.data, tag.pair.size);
    const uint32_t id = wp_dictionary_intern(&nominees->hashes, (WpSpan){(const char *)&hash, sizeof hash});
    if (id >= nominees->counts.count) wp_vector_push(&nominees->counts, (TagCount){.pair = tag.pair});
    nominees->counts.items[id].count += tag.count;
}

static void keep_commonest(Nominees *nominees, size_t count)
{
    WP_AUTO_VECTOR TagCounts all = nominees->counts;
    nominees->counts = (TagCounts){0};
    wp_dictionary_builder_clear(&nominees->hashes);
    wp_vector_sort(&all, commonest_first);
    for (size_t i = 0; i < MIN(all.count, count); i++)
        nominate(nominees, all.items[i]);
}

/* Each segment names its commonest pairs. The likeliest of those are then counted exactly in all. */
static json_t *find_common_tags(const WpSegments *segments)
{
    Nominees nominees = {0};
    WP_FOR_EACH (each, segments) {
        const WpSegment *segment = *each;
        for (const uint32_t *pair = segment->common_pairs; pair < segment->common_pairs + segment->common_count;
             pair++) {
            const WpSpan text = wp_dictionary_get(&segment->batch.pairs, *pair);
            if (text.size <= PAIR_BYTES_MAX)
                nominate(&nominees, (TagCount){.pair = text, .count = count_in(segment, text)});
        }
        if (nominees.counts.count > NOMINEES_MAX) keep_commonest(&nominees, NOMINEES_MAX / 4);
    }
    keep_commonest(&nominees, COUNTED);
    wp_dictionary_builder_clear(&nominees.hashes);
    WP_AUTO_VECTOR TagCounts counts = nominees.counts;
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

/* The file is the JSON and then its CRC-32, which starts from the identity of the parts. */
json_t *wp_index_summary(WpIndex *index, const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = g_build_filename(wp_index_folder(index), "summary", NULL);
    const uint32_t identity = wp_index_identity(wp_index_layer(index)->parts, wp_index_layer(index)->part_count, 's');
    g_autoptr(GBytes) saved = wp_file_map(path, NULL);
    if (saved && g_bytes_get_size(saved) > 4) {
        const WpSpan text = {wp_span_of_gbytes(saved).data, g_bytes_get_size(saved) - 4};
        if (wp_crc32(identity, text) == wp_load_u32(text.data + text.size)) return wp_json_parse(text, error);
    }
    WP_AUTO_VECTOR WpSegments segments = {0};
    if (!wp_index_segments(index, &segments, deadline, error)) return NULL;
    g_autoptr(json_t) summary =
        json_pack("{s:o, s:o}", "focus", wp_segments_focus(&segments, wp_index_layer(index)->rows), "tags",
                  find_common_tags(&segments));
    g_auto(WpBytes) text = {0};
    wp_json_add(&text, summary);
    wp_bytes_add_u32(&text, wp_crc32(identity, wp_bytes_span(&text)));
    return wp_file_replace(path, &(WpSpan){text.data, text.size}, 1, false, error) ? g_steal_pointer(&summary) : NULL;
}
