#include "base/sort/sorter.h"
#include "base/files.h"
#include "base/heap.h"
#include "base/threads.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RUN_MIN = 64 << 10, RUN_MAX = 16 << 20, SPILL_PIECE = 256 << 10, PREFETCH_AHEAD = 8 };

/* One mapping. Records grow from its front and entries from its back, until they meet. */
typedef struct {
    char *base;
    size_t size, records_size, count;
} Run;

typedef struct {
    Run run;
    char own_cache_line[64];
} Feed;

struct WpSorter {
    char *folder;
    size_t run_size;
    uint64_t memory;
    unsigned threads;
    Feed *feeds;
    pthread_mutex_t mutex;
    WP_VECTOR(Run) runs;
    uint64_t memory_used;
    WpFd spill;
    uint64_t spill_size;
    GCompareFunc compare_ties; /* or NULL */
};

static WpSortEntry *entries_of(const Run *run)
{
    return (WpSortEntry *)(run->base + run->size) - run->count;
}

static void clear_run(Run *run)
{
    if (run->base) munmap(run->base, run->size);
    *run = (Run){0};
}

WpSorter *wp_sorter_new(const char *folder, uint64_t memory, unsigned threads)
{
    WpSorter *sorter = g_new(WpSorter, 1);
    /* Each thread has a run in hand, and may need as much again to sort it. */
    const size_t run_size = CLAMP(memory / 4 / threads, RUN_MIN, RUN_MAX) / RUN_MIN * RUN_MIN;
    *sorter = (WpSorter){.folder = g_strdup(folder),
                         .run_size = run_size,
                         .memory = memory - MIN(memory, 2 * threads * run_size),
                         .threads = threads,
                         .feeds = g_new0(Feed, threads),
                         .mutex = PTHREAD_MUTEX_INITIALIZER,
                         .spill = -1};
    return sorter;
}

void wp_sorter_order_ties(WpSorter *sorter, GCompareFunc compare_ties)
{
    sorter->compare_ties = compare_ties;
}

void wp_sorter_reset(WpSorter *sorter)
{
    for (unsigned i = 0; i < sorter->threads; i++)
        clear_run(&sorter->feeds[i].run);
    WP_FOR_EACH (run, &sorter->runs)
        clear_run(run);
    sorter->runs.count = 0;
    sorter->memory_used = sorter->spill_size = 0;
    wp_fd_close(&sorter->spill);
}

void wp_sorter_free(WpSorter *sorter)
{
    wp_sorter_reset(sorter);
    wp_vector_clear(&sorter->runs);
    g_free(sorter->feeds);
    g_free(sorter->folder);
    g_free(sorter);
}

static bool reserve_spill(WpSorter *sorter, size_t size, uint64_t *start, GError **error)
{
    const size_t page = sysconf(_SC_PAGESIZE);
    WP_LOCKED(&sorter->mutex);
    if (sorter->spill < 0) sorter->spill = wp_file_temporary(sorter->folder, error);
    *start = sorter->spill_size;
    sorter->spill_size += (size + page - 1) / page * page;
    return sorter->spill >= 0;
}

/* Writes the records in order, so that collecting a slice reads the disk in long stretches. */
static bool spill_run(WpSorter *sorter, Run *run, GError **error)
{
    WpSortEntry *entries = entries_of(run);
    const WpSpan index = {(const char *)entries, run->count * sizeof *entries};
    Run spilled = {.size = run->records_size + index.size, .records_size = run->records_size, .count = run->count};
    uint64_t start;
    if (!reserve_spill(sorter, spilled.size, &start, error)) return false;
    g_auto(WpBytes) piece = {0};
    for (size_t i = 0, offset = 0; run->records_size && i < run->count; i++) {
        __builtin_prefetch(run->base + entries[MIN(i + PREFETCH_AHEAD, run->count - 1)].offset);
        wp_bytes_add(&piece, run->base + entries[i].offset, entries[i].size);
        entries[i].offset = (uint32_t)offset;
        offset += entries[i].size;
        if (piece.size < SPILL_PIECE && i + 1 < run->count) continue;
        if (!wp_file_write_at(sorter->spill, wp_bytes_span(&piece), start + offset - piece.size, sorter->folder, error))
            return false;
        piece.size = 0;
    }
    if (!wp_file_write_at(sorter->spill, index, start + run->records_size, sorter->folder, error)) return false;
    spilled.base = mmap(NULL, spilled.size, PROT_READ, MAP_SHARED, sorter->spill, (off_t)start);
    if (spilled.base == MAP_FAILED) return wp_fail_errno(error, "cannot map a sorted run");
    run->records_size = run->count = 0;
    WP_LOCKED(&sorter->mutex);
    wp_vector_push(&sorter->runs, spilled);
    return true;
}

static bool keep_run(WpSorter *sorter, Run *run)
{
    WP_LOCKED(&sorter->mutex);
    if (sorter->memory_used + run->size > sorter->memory) return false;
    sorter->memory_used += run->size;
    wp_vector_push(&sorter->runs, *run);
    *run = (Run){0};
    return true;
}

static WpSortEntry locate(const Run *run, WpSortEntry entry)
{
    return (WpSortEntry){.key = entry.key, .record = run->base + entry.offset};
}

/* What qsort_r needs in order to compare the entries of a run. */
typedef struct {
    const Run *run;
    GCompareFunc compare;
} Ties;

static int compare_in_run(const void *left, const void *right, void *context)
{
    const Ties *ties = context;
    const WpSortEntry a = locate(ties->run, *(const WpSortEntry *)left),
                      b = locate(ties->run, *(const WpSortEntry *)right);
    return ties->compare(&a, &b);
}

static size_t count_ties(const WpSortEntry *entries, size_t count)
{
    size_t ties = 1;
    while (ties < count && entries[ties].key == entries[0].key)
        ties++;
    return ties;
}

static bool close_run(WpSorter *sorter, Run *run, GError **error)
{
    if (!run->count) return true;
    WpSortEntry *entries = entries_of(run);
    wp_radix_sort(entries, run->count);
    for (size_t at = 0, ties; sorter->compare_ties && at < run->count; at += ties)
        if ((ties = count_ties(entries + at, run->count - at)) > 1)
            qsort_r(entries + at, ties, sizeof *entries, compare_in_run, &(Ties){run, sorter->compare_ties});
    return keep_run(sorter, run) || spill_run(sorter, run, error);
}

static bool has_room(const Run *run, size_t size)
{
    return run->records_size + size + (run->count + 1) * sizeof(WpSortEntry) <= run->size;
}

static bool start_run(WpSorter *sorter, Run *run, size_t record_size, GError **error)
{
    if (!close_run(sorter, run, error)) return false;
    if (has_room(run, record_size)) return true;
    clear_run(run);
    const size_t size = MAX(sorter->run_size, record_size + sizeof(WpSortEntry));
    void *base = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED) return wp_fail_errno(error, "cannot get memory for sorting; lower --memory");
    madvise(base, size, MADV_HUGEPAGE);
    *run = (Run){.base = base, .size = size};
    return true;
}

void *wp_sorter_add(WpSorter *sorter, unsigned thread, uint64_t key, size_t size, GError **error)
{
    g_assert(size <= WP_SORT_RECORD_MAX);
    Run *run = &sorter->feeds[thread].run;
    size = (size + 7) / 8 * 8;
    if (!has_room(run, size) && !start_run(sorter, run, size, error)) return NULL;
    run->count++;
    *entries_of(run) = (WpSortEntry){.key = key, .offset = (uint32_t)run->records_size, .size = (uint32_t)size};
    run->records_size += size;
    return run->base + run->records_size - size;
}

/* Some of a run's entries. */
typedef struct {
    const Run *run;
    const WpSortEntry *first, *end;
} Stretch;

typedef WP_VECTOR(Stretch) Stretches;

/* The first entry of the stretch whose key is above this one. */
static const WpSortEntry *find_after(Stretch stretch, uint64_t key)
{
    const WpSortEntry *at = stretch.first;
    for (size_t count = stretch.end - at; count; count /= 2)
        at += at[count / 2].key <= key ? count - count / 2 : 0;
    return at;
}

static Stretches stretches_of(const WpSorter *sorter, WpSlice slice)
{
    Stretches stretches = {0};
    WP_FOR_EACH (run, &sorter->runs) {
        Stretch stretch = {.run = run, .first = entries_of(run), .end = entries_of(run) + run->count};
        if (slice.first_key) stretch.first = find_after(stretch, slice.first_key - 1);
        stretch.end = find_after(stretch, slice.last_key);
        if (stretch.first < stretch.end) wp_vector_push(&stretches, stretch);
    }
    return stretches;
}

/* Counts exactly up to `most`, and gives some greater number beyond that. */
static size_t count_through(const Stretches *stretches, uint64_t key, size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < stretches->count && count <= most; i++) {
        Stretch stretch = stretches->items[i];
        if ((size_t)(stretch.end - stretch.first) > most) stretch.end = stretch.first + most + 1;
        count += find_after(stretch, key) - stretch.first;
    }
    return count;
}

/* Halves the key space until the lower half has between half of `most` records and all: the roundest such key. */
static uint64_t find_cut(const Stretches *rest, uint64_t first_key, size_t most)
{
    uint64_t start = 0;
    for (int bit = 63; bit >= 0; bit--) {
        const uint64_t last = start + ((uint64_t)1 << bit) - 1;
        const size_t count = last < first_key ? 0 : count_through(rest, last, most);
        if (count >= (most + 1) / 2 && count <= most) return last;
        if (count <= most) start = last + 1;
    }
    /* One key has too many records: they get a slice to themselves. */
    return start > 0 && count_through(rest, start - 1, 0) ? start - 1 : start;
}

static uint64_t bytes_through(const Stretches *stretches, uint64_t key)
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
    WP_AUTO_VECTOR Stretches rest = stretches_of(sorter, whole);
    WpSlice slice = {.first_key = whole.first_key};
    for (size_t left = count_through(&rest, UINT64_MAX, SIZE_MAX); left;
         left -= slice.count, slice.first_key = slice.last_key + 1) {
        size_t most = max_count;
        do {
            slice.last_key = left <= most ? whole.last_key : find_cut(&rest, slice.first_key, most);
            slice.count = count_through(&rest, slice.last_key, SIZE_MAX);
            most = MIN(most, slice.count) / 2;
        } while (most && max_bytes < UINT64_MAX && bytes_through(&rest, slice.last_key) > max_bytes);
        wp_vector_push(slices, slice);
        WP_FOR_EACH (stretch, &rest)
            stretch->first = find_after(*stretch, slice.last_key);
    }
}

static bool close_feed(void *context, size_t feed, unsigned thread G_GNUC_UNUSED, GError **error)
{
    WpSorter *sorter = context;
    if (!close_run(sorter, &sorter->feeds[feed].run, error)) return false;
    clear_run(&sorter->feeds[feed].run);
    return true;
}

bool wp_sorter_close(WpSorter *sorter, GError **error)
{
    return wp_parallel_for(sorter->threads, sorter->threads, close_feed, sorter, NULL, error);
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
    WP_AUTO_VECTOR Stretches stretches = stretches_of(sorter, slice);
    size_t count = 0;
    WP_FOR_EACH (stretch, &stretches)
        for (const WpSortEntry *entry = stretch->first; entry < stretch->end; entry++)
            collected[count++] = locate(stretch->run, *entry);
    if (stretches.count > 1) wp_radix_sort(collected, count);
    for (size_t at = 0, ties; compare_ties && at < count; at += ties)
        if ((ties = count_ties(collected + at, count - at)) > 1)
            qsort(collected + at, ties, sizeof *collected, compare_ties);
    return collected;
}

/* The entries of one run that a merge has yet to visit. */
typedef struct {
    Stretch rest;
    GCompareFunc compare_ties;
} Cursor;

static bool comes_before(const Cursor *a, const Cursor *b)
{
    if (a->rest.first->key != b->rest.first->key) return a->rest.first->key < b->rest.first->key;
    const WpSortEntry left = locate(a->rest.run, *a->rest.first), right = locate(b->rest.run, *b->rest.first);
    return a->compare_ties(&left, &right) < 0;
}
WP_DEFINE_HEAP(lowest_first, Cursor, comes_before)

bool wp_sorter_merge(WpSorter *sorter, WpRecordVisitor visit, void *context, GError **error)
{
    if (!wp_sorter_close(sorter, error)) return false;
    WP_AUTO_VECTOR Stretches stretches = stretches_of(sorter, WP_SLICE_OF_ALL);
    WP_AUTO_VECTOR WP_VECTOR(Cursor) heap = {0};
    WP_FOR_EACH (stretch, &stretches)
        wp_heap_push(lowest_first, &heap, ((Cursor){*stretch, sorter->compare_ties}));
    while (heap.count) {
        Cursor top = heap.items[0];
        if (!visit(context, locate(top.rest.run, *top.rest.first).record, error)) return false;
        if (top.rest.end - top.rest.first > PREFETCH_AHEAD)
            __builtin_prefetch(locate(top.rest.run, top.rest.first[PREFETCH_AHEAD]).record);
        if (++top.rest.first == top.rest.end)
            wp_heap_pop(lowest_first, &heap);
        else
            wp_heap_replace_first(lowest_first, &heap, top);
    }
    return true;
}
