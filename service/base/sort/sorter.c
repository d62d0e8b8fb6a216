#include "base/sort/sorter.h"
#include "base/files.h"
#include "base/threads.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RUN_MIN = 64 << 10, RUN_MAX = 16 << 20, SPILL_PIECE = 256 << 10 };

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
    const size_t run_size = CLAMP(memory / 4 / threads, RUN_MIN, RUN_MAX) / RUN_MIN * RUN_MIN;
    *sorter = (WpSorter){.folder = g_strdup(folder),
                         .run_size = run_size,
                         .memory = memory - MIN(memory, threads * run_size),
                         .threads = threads,
                         .feeds = g_new0(Feed, threads),
                         .mutex = PTHREAD_MUTEX_INITIALIZER,

                         .spill = -1};
    return sorter;
}

void wp_sorter_reset(WpSorter *sorter)
{
    for (unsigned i = 0; i < sorter->threads; i++)
        clear_run(&sorter->feeds[i].run);
    WP_FOR_EACH (run, &sorter->runs)
        clear_run(run);
    sorter->runs.count = 0;
    sorter->memory_used = 0;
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

/* Writes the records in order, so that collecting a slice reads the disk in long stretches. */
static bool spill_run(WpSorter *sorter, Run *run, GError **error)
{
    if (sorter->spill < 0) sorter->spill = wp_file_temporary(sorter->folder, error);
    if (sorter->spill < 0) return false;
    const off_t page = sysconf(_SC_PAGESIZE), start = (lseek(sorter->spill, 0, SEEK_END) + page - 1) / page * page;
    lseek(sorter->spill, start, SEEK_SET);
    WpSortEntry *entries = entries_of(run);
    g_auto(WpBytes) piece = {0};
    for (size_t i = 0, offset = 0; i < run->count; offset += entries[i++].size) {
        wp_bytes_add(&piece, run->base + entries[i].offset, entries[i].size);
        entries[i].offset = (uint32_t)offset;
        if (piece.size < SPILL_PIECE && i + 1 < run->count) continue;
        if (!wp_file_write(sorter->spill, wp_bytes_span(&piece), sorter->folder, error)) return false;
        piece.size = 0;
    }
    const WpSpan index = {(const char *)entries, run->count * sizeof *entries};
    if (!wp_file_write(sorter->spill, index, sorter->folder, error)) return false;

    Run spilled = {.size = run->records_size + index.size, .records_size = run->records_size, .count = run->count};
    spilled.base = mmap(NULL, spilled.size, PROT_READ, MAP_SHARED, sorter->spill, start);
    if (spilled.base == MAP_FAILED) return wp_fail_errno(error, "cannot map a sorted run");
    wp_vector_push(&sorter->runs, spilled);
    run->records_size = run->count = 0;
    return true;
}

static bool close_run(WpSorter *sorter, Run *run, GError **error)
{
    if (!run->count) return true;
    wp_radix_sort(entries_of(run), run->count);
    WP_LOCKED(&sorter->mutex);
    if (sorter->memory_used + run->size > sorter->memory) return spill_run(sorter, run, error);
    sorter->memory_used += run->size;
    wp_vector_push(&sorter->runs, *run);
    *run = (Run){0};
    return true;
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

static size_t run_count_through(const Run *run, uint64_t key)
{
    const WpSortEntry *entries = entries_of(run);
    size_t low = 0, high = run->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (entries[middle].key <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t count_through(const WpSorter *sorter, uint64_t key)
{
    size_t count = 0;
    for (unsigned i = 0; i < sorter->runs.count; i++)
        count += run_count_through(&sorter->runs.items[i], key);
    return count;
}

/* Halves the key space until the lower half ends between `least` and `most` records in: the roundest such key. */
static uint64_t find_cut(const WpSorter *sorter, size_t least, size_t most, size_t done)
{
    uint64_t start = 0;
    for (int bit = 63; bit >= 0; bit--) {
        const uint64_t last = start + ((uint64_t)1 << bit) - 1;
        const size_t count = count_through(sorter, last);
        if (count >= least && count <= most) return last;
        if (count < least) start = last + 1;
    }
    /* One key has too many records: they get a slice to themselves. */
    return start > 0 && count_through(sorter, start - 1) > done ? start - 1 : start;
}

static uint64_t bytes_of(const WpSorter *sorter, WpSlice slice)
{
    uint64_t bytes = 0;
    for (unsigned r = 0; r < sorter->runs.count; r++) {
        const Run *run = &sorter->runs.items[r];
        const size_t end = run_count_through(run, slice.last_key);
        for (size_t i = slice.first_key ? run_count_through(run, slice.first_key - 1) : 0; i < end; i++)
            bytes += entries_of(run)[i].size;
    }
    return bytes;
}

static bool close_feed(void *context, size_t feed, unsigned thread G_GNUC_UNUSED, GError **error)
{
    WpSorter *sorter = context;
    if (!close_run(sorter, &sorter->feeds[feed].run, error)) return false;
    clear_run(&sorter->feeds[feed].run);
    return true;
}

bool wp_sorter_cut(WpSorter *sorter, size_t max_count, WpSlices *slices, GError **error)
{
    if (!wp_parallel_for(sorter->threads, sorter->threads, close_feed, sorter, NULL, error)) return false;
    const size_t total = count_through(sorter, UINT64_MAX);
    WpSlice slice = {0};
    for (size_t done = 0; done < total; done += slice.count, slice.first_key = slice.last_key + 1) {
        size_t most = max_count;
        do {
            slice.last_key =
                total - done <= most ? UINT64_MAX : find_cut(sorter, done + (most + 1) / 2, done + most, done);
            slice.count = count_through(sorter, slice.last_key) - done;
            most = MIN(most, slice.count) / 2;
        } while (most && bytes_of(sorter, slice) > WP_SLICE_BYTES_MAX);
        wp_vector_push(slices, slice);
    }
    return true;
}

WpSortEntry *wp_sorter_collect(const WpSorter *sorter, WpSlice slice, GCompareFunc compare_ties)
{
    WpSortEntry *collected = g_new(WpSortEntry, slice.count);
    size_t count = 0;
    for (unsigned r = 0; r < sorter->runs.count; r++) {
        const Run *run = &sorter->runs.items[r];
        const WpSortEntry *entries = entries_of(run);
        const size_t end = run_count_through(run, slice.last_key);
        for (size_t i = slice.first_key ? run_count_through(run, slice.first_key - 1) : 0; i < end; i++)
            collected[count++] = (WpSortEntry){.key = entries[i].key, .record = run->base + entries[i].offset};
    }
    wp_radix_sort(collected, count);
    for (size_t start = 0, end = 1; compare_ties && start < count; start = end++) {
        while (end < count && collected[end].key == collected[start].key)
            end++;
        if (end - start > 1) qsort(collected + start, end - start, sizeof *collected, compare_ties);
    }
    return collected;
}
