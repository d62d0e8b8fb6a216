#include "index/directory.h"
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SLICE_WORDS = 1 << 15, WORDS_PER_RANGE = 16, RANGE_BITS_MAX = 18 };

uint32_t wp_text_term(WpSpan text)
{
    return (uint32_t)XXH3_64bits(text.data, text.size);
}

uint32_t wp_category_term(WpCategory category)
{
    return (uint32_t)XXH3_64bits_withSeed(&category, sizeof category, 1);
}

uint32_t wp_id_term(int64_t id)
{
    return (uint32_t)XXH3_64bits_withSeed(&id, sizeof id, 2);
}

static bool add_term(WpSorter *terms, unsigned thread, uint32_t term, const WpSegment *segment, GError **error)
{
    return wp_sorter_add(terms, thread, (uint64_t)term << 32 | segment->id, 0, error) != NULL;
}

bool wp_directory_add(WpSorter *terms, unsigned thread, const WpSegment *segment, GError **error)
{
    const WpDictionary *const texts[] = {&segment->batch.keys, &segment->batch.pairs, &segment->items};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        for (uint32_t id = 0; id < texts[i]->count; id++)
            if (!add_term(terms, thread, wp_text_term(wp_dictionary_get(texts[i], id)), segment, error)) return false;
    for (uint32_t category = 0; category < segment->category_terms; category++)
        if (wp_segment_category_rows(segment, category).count &&
            !add_term(terms, thread, wp_category_term(category), segment, error))
            return false;
    for (uint32_t row = 0; row < segment->batch.rows; row++)
        if (!add_term(terms, thread, wp_id_term(segment->batch.ids[row]), segment, error)) return false;
    return true;
}

bool wp_directory_write(WpSorter *terms, WpCheckedWriter *file, const WpDeadline *deadline, GError **error)
{
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_sorter_cut(terms, SLICE_WORDS, &slices, error)) return false;
    uint64_t total = 0, done = 0;
    WP_FOR_EACH (slice, &slices)
        total += slice->count;
    const uint64_t bits = MIN(g_bit_storage(total / WORDS_PER_RANGE), RANGE_BITS_MAX);
    WP_AUTO_VECTOR WP_VECTOR(uint64_t) starts = {0}, words = {0};
    WP_FOR_EACH (slice, &slices) {
        g_autofree WpSortEntry *entries = wp_sorter_collect(terms, *slice, NULL);
        words.count = 0;
        for (size_t i = 0; i < slice->count; i++, done++) {
            while (starts.count <= entries[i].key >> (64 - bits))
                wp_vector_push(&starts, done);
            wp_vector_push(&words, entries[i].key);
        }
        if (!wp_deadline_check(deadline, error) || !wp_checked_write(file, WP_SPAN_OF_VECTOR(&words), error))
            return false;
    }
    while (starts.count <= (size_t)1 << bits)
        wp_vector_push(&starts, total);
    wp_vector_push(&starts, bits);
    return wp_checked_write(file, WP_SPAN_OF_VECTOR(&starts), error);
}

/* How many of the list's words are at most this one. */
static size_t count_through(WpSegmentList list, uint64_t word)
{
    size_t at = 0;
    for (size_t count = list.count; count; count /= 2)
        at += list.words[at + count / 2] <= word ? count - count / 2 : 0;
    return at;
}

bool wp_directory_find(WpCheckedFile *file, uint32_t term, WpSegmentList *list)
{
    const uint64_t *bits = WP_CHECKED_FOOTER(file, uint64_t);
    if (!bits || *bits > RANGE_BITS_MAX) {
        file->damaged = true;
        return false;
    }
    const uint64_t table = file->size - (((uint64_t)1 << *bits) + 2) * sizeof(uint64_t),
                   range = (uint64_t)term >> (32 - *bits);
    const uint64_t *starts = WP_CHECKED_ARRAY(file, uint64_t, table + range * sizeof *starts, 2);
    if (!starts) return false;
    const WpSegmentList in_range = {
        .words = WP_CHECKED_ARRAY(file, uint64_t, starts[0] * sizeof *starts, starts[1] - starts[0]),
        .count = starts[1] - starts[0]};
    if (!in_range.words) return false;
    const size_t first = term ? count_through(in_range, ((uint64_t)term << 32) - 1) : 0;
    *list = (WpSegmentList){.words = in_range.words + first, .count = in_range.count - first};
    list->count = count_through(*list, (uint64_t)term << 32 | UINT32_MAX);
    return true;
}

bool wp_segment_list_meets(WpSegmentList list, WpSegmentId first, WpSegmentId last)
{
    const size_t count = list.count ? count_through(list, list.words[0] >> 32 << 32 | last) : 0;
    return count && (WpSegmentId)list.words[count - 1] >= first;
}
