#include "base/files.h"
#include "base/threads.h"
#include "index/index.h"
#include <stdlib.h>

enum { LISTED = 100, COUNTED = 4 * LISTED };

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

static void nominate(const WpSegment *segment, WpDictionaryBuilder *seen, TagCounts *counts)
{
    for (uint32_t i = 0; i < segment->common_count; i++) {
        const WpSpan pair = wp_dictionary_get(&segment->batch.pairs, segment->common_pairs[i]);
        const uint32_t id = wp_dictionary_intern(seen, pair);
        if (id >= counts->count) wp_vector_push(counts, (TagCount){.pair = pair});
        counts->items[id].count += count_in(segment, pair);
    }
}

/* Each segment names its commonest pairs. The likeliest of those are then counted exactly in all. */
static json_t *find_common_tags(WpIndex *index, const WpDeadline *deadline, GError **error)
{
    const size_t part_count = wp_index_layer(index)->part_count;
    g_autofree const WpSegment **segments = g_new(const WpSegment *, part_count);
    g_auto(WpDictionaryBuilder) seen = {0};
    WP_AUTO_VECTOR TagCounts counts = {0};
    for (size_t part = 0; part < part_count; part++) {
        segments[part] = wp_index_segment(index, part, deadline, error);
        if (!segments[part]) return NULL;
        nominate(segments[part], &seen, &counts);
    }
    wp_vector_sort(&counts, commonest_first);
    counts.count = MIN(counts.count, COUNTED);
    for (unsigned i = 0; i < counts.count; i++) {
        TagCount *tag = &counts.items[i];
        tag->count = 0;
        for (size_t part = 0; part < part_count; part++)
            tag->count += count_in(segments[part], tag->pair);
    }
    wp_vector_sort(&counts, commonest_first);

    json_t *tags = json_array();
    for (unsigned i = 0; i < MIN(counts.count, LISTED); i++) {
        const TagCount tag = counts.items[i];
        json_array_append_new(tags, json_pack("{s:s, s:s, s:I}", "key", tag.pair.data, "value",
                                              strchr(tag.pair.data, '\0') + 1, "count", (json_int_t)tag.count));
    }
    return tags;
}

typedef struct {
    WpIndex *index;
    const WpDeadline *deadline;
} Loading;

static bool load_part(void *context, size_t part, unsigned thread G_GNUC_UNUSED, GError **error)
{
    return wp_index_segment(((Loading *)context)->index, part, ((Loading *)context)->deadline, error) != NULL;
}

/* The file is the JSON and then its CRC-32. */
json_t *wp_index_summary(WpIndex *index, unsigned threads, const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = g_build_filename(wp_index_folder(index), "summary", NULL);
    g_autoptr(GBytes) saved = wp_file_map(path, NULL);
    if (saved && g_bytes_get_size(saved) > 4) {
        const WpSpan text = {wp_span_of_gbytes(saved).data, g_bytes_get_size(saved) - 4};
        if (wp_crc32(0, text) == wp_load_u32(text.data + text.size)) return wp_json_parse(text, error);
    }
    if (!wp_parallel_for(wp_index_layer(index)->part_count, threads, load_part,
                         &(Loading){.index = index, .deadline = deadline}, deadline, error))
        return NULL;
    g_autoptr(json_t) tags = find_common_tags(index, deadline, error);
    json_t *focus = tags ? wp_index_focus(index, deadline, error) : NULL;
    if (!focus) return NULL;
    g_autoptr(json_t) summary = json_pack("{s:o, s:O}", "focus", focus, "tags", tags);
    g_auto(WpBytes) text = {0};
    wp_json_add(&text, summary);
    wp_bytes_add_u32(&text, wp_crc32(0, wp_bytes_span(&text)));
    return wp_file_replace(path, &(WpSpan){text.data, text.size}, 1, false, error) ? g_steal_pointer(&summary) : NULL;
}
