/* Cuts a closed sorter into slices, and reads those back. */
#include "base/sort/runs.h"
#include "base/sort/sorter.h"

/* The first entry of the stretch whose key is above this one. */
static const WpSortEntry *find_after(WpStretch stretch, uint64_t key)
{
    if (stretch.first == stretch.end || stretch.first->key > key) return stretch.first;
    if (stretch.end[-1].key <= key) return stretch.end;
    const WpSortEntry *at = stretch.first;
    for (size_t count = stretch.end - at; count; count /= 2)
        at += at[count / 2].key <= key ? count - count / 2 : 0;
    return at;
}

static void add_stretches(WpStretches *stretches, const WpRuns *runs, WpSlice slice)
{
    WP_FOR_EACH (run, runs) {
        WpStretch stretch = wp_run_stretch(run);
        if (slice.first_key) stretch.first = find_after(stretch, slice.first_key - 1);
        stretch.end = find_after(stretch, slice.last_key);
        if (stretch.first < stretch.end) wp_vector_push(stretches, stretch);
    }
}

static WpStretches stretches_of(const WpSorter *sorter, WpSlice slice)
{
    WpStretches stretches = {0};
    add_stretches(&stretches, &sorter->in_memory, slice);
    for (const WpSpill *spill = sorter->spills; spill < sorter->spills + sorter->spill_count; spill++) {
        if (spill->last_key >= slice.first_key) add_stretches(&stretches, &spill->runs, slice);
        if (spill->last_key >= slice.last_key) break;
    }
    return stretches;
}

static size_t count_through(const WpStretches *stretches, uint64_t key)
{
    size_t count = 0;
    WP_FOR_EACH (stretch, stretches)
        count += find_after(*stretch, key) - stretch->first;
    return count;
}

/* Keeps the entries that are above the key, or else those that are not, and drops the stretches that have none. */
static void narrow(WpStretches *stretches, uint64_t key, bool keeps_above)
{
    size_t count = 0;
    WP_FOR_EACH (stretch, stretches) {
        const WpSortEntry *middle = find_after(*stretch, key);
        *(keeps_above ? &stretch->first : &stretch->end) = middle;
        if (stretch->first < stretch->end) stretches->items[count++] = *stretch;
    }
    stretches->count = count;
}

/* Bisects the key space for the roundest key that has from `most` / 2 to `most` records at or below it. */
static uint64_t find_cut(const WpStretches *rest, size_t most)
{
    WP_AUTO_VECTOR WpStretches undecided = {0};
    WP_FOR_EACH (stretch, rest)
        wp_vector_push(&undecided,
                       (WpStretch){.first = stretch->first,
                                   .end = stretch->first + MIN((size_t)(stretch->end - stretch->first), most + 1)});
    uint64_t start = 0;
    size_t below = 0;
    for (int bit = 63; bit >= 0; bit--) {
        const uint64_t last = start + ((uint64_t)1 << bit) - 1;
        const size_t count = below + count_through(&undecided, last);
        if (count >= (most + 1) / 2 && count <= most) return last;
        narrow(&undecided, last, count <= most);
        if (count > most) continue;
        start = last + 1;
        below = count;
    }
    /* One key has too many records: they get a slice to themselves. */
    return below ? start - 1 : start;
}

static uint64_t bytes_through(const WpStretches *stretches, uint64_t key)
{
    uint64_t bytes = 0;
    WP_FOR_EACH (stretch, stretches)
        for (const WpSortEntry *entry = stretch->first;
             stretch->run->records_size && entry < stretch->end && entry->key <= key; entry++)
            bytes += entry->size;
    return bytes;
}

void wp_sorter_split(const WpSorter *sorter, WpSlice whole, size_t max_count, uint64_t max_bytes, WpSlices *slices)
{
    WP_AUTO_VECTOR WpStretches rest = stretches_of(sorter, whole);
    WpSlice slice = {.first_key = whole.first_key};
    for (size_t left = count_through(&rest, UINT64_MAX); left;
         left -= slice.count, slice.first_key = slice.last_key + 1) {
        size_t most = max_count;
        do {
            slice.last_key = left <= most ? whole.last_key : find_cut(&rest, most);
            slice.count = count_through(&rest, slice.last_key);
            most = MIN(most, slice.count) / 2;
        } while (most && max_bytes < UINT64_MAX && bytes_through(&rest, slice.last_key) > max_bytes);
        wp_vector_push(slices, slice);
        narrow(&rest, slice.last_key, true);
    }
}

bool wp_sorter_cut(WpSorter *sorter, size_t max_count, WpSlices *slices, GError **error)
{
    if (!wp_sorter_close(sorter, error)) return false;
    wp_sorter_split(sorter, WP_SLICE_OF_ALL, max_count, WP_SLICE_BYTES_MAX, slices);
    return true;
}

WpSortEntry *wp_sorter_collect(const WpSorter *sorter, WpSlice slice, GCompareFunc compare_ties)
{
    WpSortEntry *collected = g_new(WpSortEntry, slice.count);
    WP_AUTO_VECTOR WpStretches stretches = stretches_of(sorter, slice);
    size_t count = 0;
    WP_FOR_EACH (stretch, &stretches)
        for (const WpSortEntry *entry = stretch->first; entry < stretch->end; entry++)
            collected[count++] = wp_run_locate(stretch->run, *entry);
    if (stretches.count > 1) wp_radix_sort(collected, count);
    for (size_t at = 0, ties; compare_ties && at < count; at += ties) {
        ties = wp_count_ties(collected + at, count - at);
        /* Two are the most usual, and a call of qsort costs more than comparing them. */
        if (ties > 2 || (ties == 2 && compare_ties(collected + at, collected + at + 1) > 0))
            qsort(collected + at, ties, sizeof *collected, compare_ties);
    }
    return collected;
}

WpSlice wp_sorter_slice(const WpSorter *sorter, uint64_t first_key, uint64_t last_key)
{
    WpSlice slice = {.first_key = first_key, .last_key = last_key};
    WP_AUTO_VECTOR WpStretches stretches = stretches_of(sorter, slice);
    slice.count = count_through(&stretches, last_key);
    return slice;
}

bool wp_sorter_visit(const WpSorter *sorter, WpSlice slice, WpRecordVisitor visit, void *context, GError **error)
{
    WP_AUTO_VECTOR WpStretches stretches = stretches_of(sorter, slice);
    WP_FOR_EACH (stretch, &stretches)
        for (const WpSortEntry *entry = stretch->first; entry < stretch->end; entry++)
            if (!visit(context, wp_run_locate(stretch->run, *entry).record, error)) return false;
    return true;
}
