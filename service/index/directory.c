#include "index/directory.h"
#include "base/threads.h"
#define XXH_INLINE_ALL
#include <xxhash.h>

/* The terms are sorted one group of hashes at a time. A group has about as many as fit a processor's cache. */
enum {
    ROWS_PER_GROUP = 1 << 13,
    GROUP_BITS_MIN = 6,
    GROUP_BITS_MAX = 13,
    TERMS_PER_SORT = 1 << 16,
    TERMS_PER_RANGE = 32,
    RANGE_BITS_MAX = 20
};

typedef struct {
    uint64_t table; /* its offset */
    uint32_t range_bits;
    uint16_t part_bits, segment_bits;
} Footer;

struct WpDirectoryTerms {
    WpSorter *sorter; /* of Hashes, by their group above their segment's id */
    unsigned group_bits;
    _Atomic uint64_t count;
    _Atomic WpSegmentId all_ids; /* their bits together */
};

/* Those of one segment's terms that are in one group. */
typedef struct {
    uint32_t count, hashes[];
} Hashes;

static uint32_t key_term(WpSpan key)
{
    return (uint32_t)XXH3_64bits(key.data, key.size);
}

static uint32_t pair_term(uint32_t of_key, WpSpan value)
{
    return (uint32_t)XXH3_64bits_withSeed(value.data, value.size, of_key);
}

uint32_t wp_text_term(WpSpan text)
{
    const WpSpan key = {text.data, strnlen(text.data, text.size)};
    if (key.size + 2 > text.size) return key_term(key);
    return pair_term(key_term(key), (WpSpan){text.data + key.size + 1, text.size - key.size - 2});
}

uint32_t wp_category_term(WpCategory category)
{
    return (uint32_t)XXH3_64bits_withSeed(&category, sizeof category, 1);
}

uint32_t wp_id_term(int64_t id)
{
    return (uint32_t)XXH3_64bits_withSeed(&id, sizeof id, 2);
}

static inline uint32_t high_bits(uint32_t hash, unsigned bits)
{
    return (uint64_t)hash >> (32 - bits);
}

WpDirectoryTerms *wp_directory_terms_new(uint64_t rows, WpBuildLimits limits)
{
    WpDirectoryTerms *terms = g_new0(WpDirectoryTerms, 1);
    terms->sorter = wp_sorter_new(limits.folder, limits.memory, limits.threads);
    terms->group_bits = CLAMP(g_bit_storage(rows / ROWS_PER_GROUP) - 1, GROUP_BITS_MIN, GROUP_BITS_MAX);
    return terms;
}

void wp_directory_terms_free(WpDirectoryTerms *terms)
{
    wp_sorter_free(terms->sorter);
    g_free(terms);
}

/* Returns how many there are. */
static size_t list_hashes(const WpSegment *segment, uint32_t *hashes)
{
    const WpBatch *batch = &segment->batch;
    size_t count = 0;
    for (uint32_t key = 0; key < batch->keys.count; key++)
        hashes[count++] = key_term(wp_dictionary_get(&batch->keys, key));
    for (uint32_t pair = 0; pair < batch->pair_count; pair++)
        hashes[count++] = pair_term(hashes[wp_batch_pair_info(batch, pair).key], wp_batch_value(batch, pair));
    for (uint32_t item = 0; item < segment->items.count; item++)
        hashes[count++] = wp_text_term(wp_dictionary_get(&segment->items, item));
    for (uint32_t category = 0; category < segment->category_terms; category++)
        if (wp_segment_category_rows(segment, category).count) hashes[count++] = wp_category_term(category);
    for (uint32_t row = 0; row < batch->rows; row++)
        hashes[count++] = wp_id_term(wp_batch_id(batch, row));
    return count;
}

bool wp_directory_add(WpDirectoryTerms *terms, unsigned thread, const WpSegment *segment, GError **error)
{
    const size_t most = (size_t)wp_segment_tag_terms(segment) + segment->category_terms + segment->batch.rows;
    const unsigned bits = terms->group_bits;
    g_autofree uint32_t *hashes = g_new(uint32_t, most), *grouped = g_new(uint32_t, most),
                        *starts = g_new0(uint32_t, (1U << bits) + 2);
    const size_t count = list_hashes(segment, hashes);
    for (size_t i = 0; i < count; i++)
        starts[high_bits(hashes[i], bits) + 2]++;
    for (size_t group = 0; group < 1U << bits; group++)
        starts[group + 2] += starts[group + 1];
    for (size_t i = 0; i < count; i++)
        grouped[starts[high_bits(hashes[i], bits) + 1]++] = hashes[i];
    for (uint64_t group = 0; group < 1U << bits; group++) {
        const size_t size = (starts[group + 1] - starts[group]) * sizeof *hashes;
        if (!size) continue;
        Hashes *record = wp_sorter_add(terms->sorter, thread, group << 32 | segment->id, sizeof *record + size, error);
        if (!record) return false;
        record->count = size / sizeof *hashes;
        memcpy(record->hashes, grouped + starts[group], size);
    }
    terms->count += count;
    terms->all_ids |= segment->id;
    return true;
}

typedef WP_VECTOR(WpSortEntry) Entries;

typedef struct {
    const WpDirectoryTerms *terms;
    WpCheckedWriter *file;
    Footer footer;
    unsigned sort_bits; /* more than those of a group where rows have so many terms that it is sorted in shares */
    Entries *groups;    /* for each thread, with a hash above a segment's id as the key */
    WP_VECTOR(uint64_t) starts;
    uint64_t done;
    WpBytes packed;
    WpBitWriter bits;
} Writer;

static unsigned width_of(Footer footer)
{
    return wp_packed_width(32 - footer.range_bits + footer.part_bits + footer.segment_bits);
}

static inline uint64_t number_of(Footer footer, uint32_t hash, WpSegmentId id)
{
    const uint64_t rest = hash & UINT32_MAX >> footer.range_bits;
    return (rest << footer.part_bits | id >> WP_SEGMENT_BITS) << footer.segment_bits | id % WP_PART_SEGMENTS_MAX;
}

static bool sort_group(void *context, size_t share, unsigned thread, GError **error G_GNUC_UNUSED)
{
    const Writer *self = context;
    const uint64_t group = share >> (self->sort_bits - self->terms->group_bits);
    const WpSlice slice = wp_sorter_slice(self->terms->sorter, group << 32, group << 32 | UINT32_MAX);
    g_autofree WpSortEntry *records = wp_sorter_collect(self->terms->sorter, slice, NULL);
    Entries entries = self->groups[thread];
    entries.count = 0;
    for (size_t i = 0; i < slice.count; i++) {
        const Hashes *record = records[i].record;
        __builtin_prefetch(records[MIN(i + 4, slice.count - 1)].record);
        for (uint32_t at = 0; at < record->count; at++)
            if (high_bits(record->hashes[at], self->sort_bits) == share)
                wp_vector_push(&entries,
                               (WpSortEntry){.key = (uint64_t)record->hashes[at] << 32 | (WpSegmentId)records[i].key});
    }
    wp_radix_sort(entries.items, entries.count);
    self->groups[thread] = entries;
    return true;
}

static bool write_group(void *context, size_t group G_GNUC_UNUSED, unsigned thread, GError **error)
{
    Writer *self = context;
    const Entries entries = self->groups[thread];
    const Footer footer = self->footer;
    const unsigned width = width_of(footer);
    WpBitWriter bits = self->bits;
    char *const start = bits.at = wp_bytes_reserve(&self->packed, wp_packed_size(entries.count + 1, width));
    for (size_t i = 0; i < entries.count; i++) {
        const uint32_t hash = entries.items[i].key >> 32;
        while (self->starts.count <= high_bits(hash, footer.range_bits))
            wp_vector_push(&self->starts, self->done + i);
        wp_bits_put(&bits, number_of(footer, hash, (WpSegmentId)entries.items[i].key), width);
    }
    self->done += entries.count;
    self->bits = bits;
    return wp_checked_write(self->file, (WpSpan){start, bits.at - start}, error);
}

static bool write_end(Writer *self, GError **error)
{
    const uint64_t last_bits[] = {self->bits.pending, 0};
    if (!wp_checked_write(self->file, (WpSpan){(const char *)last_bits, sizeof last_bits}, error) ||
        !wp_checked_align(self->file, sizeof(uint64_t), error))
        return false;
    while (self->starts.count <= (size_t)1 << self->footer.range_bits)
        wp_vector_push(&self->starts, self->done);
    self->footer.table = self->file->size;
    return wp_checked_write(self->file, WP_SPAN_OF_VECTOR(&self->starts), error) &&
           wp_checked_write(self->file, (WpSpan){(const char *)&self->footer, sizeof self->footer}, error);
}

bool wp_directory_write(WpDirectoryTerms *terms, WpCheckedWriter *file, unsigned threads, const WpDeadline *deadline,
                        GError **error)
{
    g_autofree Entries *groups = g_new0(Entries, threads);
    Writer self = {.terms = terms,
                   .file = file,
                   .footer = {.range_bits = MIN(g_bit_storage(terms->count / TERMS_PER_RANGE), RANGE_BITS_MAX),
                              .part_bits = g_bit_storage(terms->all_ids >> WP_SEGMENT_BITS),
                              .segment_bits = g_bit_storage(terms->all_ids % WP_PART_SEGMENTS_MAX)},
                   .sort_bits = MAX(terms->group_bits, g_bit_storage(terms->count / TERMS_PER_SORT) - 1),
                   .groups = groups};
    const bool is_written = wp_sorter_close(terms->sorter, error) &&
                            wp_parallel_in_order(1U << self.sort_bits, threads, (WpLoopSteps){sort_group, write_group},
                                                 &self, deadline, error) &&
                            write_end(&self, error);
    for (unsigned thread = 0; thread < threads; thread++)
        wp_vector_clear(&groups[thread]);
    wp_vector_clear(&self.starts);
    wp_bytes_clear(&self.packed);
    return is_written;
}

/* How many of the list's numbers, under the mask, are below this one. */
static size_t count_below(WpSegmentList list, uint64_t mask, uint64_t number)
{
    size_t at = 0;
    for (size_t count = list.count; count; count /= 2)
        at += (wp_packed_at(list.numbers, list.first + at + count / 2) & mask) < number ? count - count / 2 : 0;
    return at;
}

bool wp_directory_find(WpCheckedFile *file, uint32_t term, WpSegmentList *list)
{
    const Footer *footer = WP_CHECKED_FOOTER(file, Footer);
    const bool is_sound = footer && footer->range_bits && footer->range_bits <= RANGE_BITS_MAX &&
                          footer->part_bits <= 32 - WP_SEGMENT_BITS && footer->segment_bits <= WP_SEGMENT_BITS;
    const uint64_t *starts =
        is_sound
            ? WP_CHECKED_ARRAY(file, uint64_t, footer->table + high_bits(term, footer->range_bits) * sizeof *starts, 2)
            : NULL;
    if (!starts || starts[0] > starts[1] || starts[1] > file->size) {
        file->damaged = true;
        return false;
    }
    const unsigned width = width_of(*footer);
    const uint64_t offset = starts[0] * width / 8;
    if (!wp_checked_read(file, offset, wp_packed_size(starts[1], width) - offset)) return false;
    *list = (WpSegmentList){.numbers = {file->content, width},
                            .first = starts[0],
                            .count = starts[1] - starts[0],
                            .part_bits = footer->part_bits,
                            .segment_bits = footer->segment_bits};
    const size_t before = count_below(*list, UINT64_MAX, number_of(*footer, term, 0));
    list->first += before;
    list->count -= before;
    list->count = count_below(
        *list, UINT64_MAX, number_of(*footer, term, 0) + ((uint64_t)1 << (footer->part_bits + footer->segment_bits)));
    return true;
}

bool wp_segment_list_meets(WpSegmentList list, WpSegmentId first, WpSegmentId last)
{
    const uint64_t segments = (uint64_t)1 << list.segment_bits,
                   number = (first >> WP_SEGMENT_BITS) * segments + MIN(first % WP_PART_SEGMENTS_MAX, segments);
    const size_t before = count_below(list, (segments << list.part_bits) - 1, number);
    return before < list.count && wp_segment_list_at(list, before) <= last;
}
