/* The first half of the sorter, which gathers records into sorted runs. slices.c reads them back. */
#include "base/sort/sorter.h"
#include "base/sort/spill.h"
#include <sys/mman.h>

enum { RUN_MIN = 64 << 10, FIRST_RUN_MAX = 1 << 20, RUN_MAX = 16 << 20 };

static void clear_run(WpRun *run)
{
    if (run->base) munmap(run->base, run->size);
    *run = (WpRun){0};
}

WpSorter *wp_sorter_new_with_runs(const char *folder, uint64_t memory, unsigned threads, size_t run_size)
{
    WpSorter *sorter = g_new(WpSorter, 1);
    *sorter = (WpSorter){.folder = g_strdup(folder),
                         .run_size = run_size,
                         .memory = memory - MIN(memory, 2 * threads * run_size),
                         .threads = threads,
                         .open_runs = g_new0(WpOpenRun, threads),
                         .mutex = PTHREAD_MUTEX_INITIALIZER,
                         .spill_count = 1};
    for (unsigned i = 0; i < WP_SPILLS_MAX; i++)
        sorter->spills[i].file = -1;
    return sorter;
}

WpSorter *wp_sorter_new(const char *folder, uint64_t memory, unsigned threads)
{
    /* Each thread has a run in hand, and may need as much again to sort it. */
    return wp_sorter_new_with_runs(folder, memory, threads,
                                   CLAMP(memory / 4 / threads, RUN_MIN, RUN_MAX) / RUN_MIN * RUN_MIN);
}

void wp_sorter_reset(WpSorter *sorter)
{
    for (unsigned i = 0; i < sorter->threads; i++)
        clear_run(&sorter->open_runs[i].run);
    WP_FOR_EACH (run, &sorter->in_memory)
        clear_run(run);
    sorter->in_memory.count = 0;
    sorter->memory_used = 0;
    for (unsigned i = 0; i < sorter->spill_count; i++)
        wp_spill_clear(&sorter->spills[i]);
    sorter->has_ranges = false;
}

void wp_sorter_spill_by_range(WpSorter *sorter, unsigned ranges)
{
    g_assert(!sorter->has_ranges);
    sorter->spill_count = CLAMP(ranges, 1, WP_SPILLS_MAX);
}

void wp_sorter_release_before(WpSorter *sorter, uint64_t key)
{
    for (unsigned i = 0; i < sorter->spill_count && sorter->spills[i].last_key < key; i++)
        wp_spill_clear(&sorter->spills[i]);
}

void wp_sorter_free(WpSorter *sorter)
{
    wp_sorter_reset(sorter);
    wp_vector_clear(&sorter->in_memory);
    g_free(sorter->open_runs);
    g_free(sorter->folder);
    g_free(sorter);
}

static bool keep_run(WpSorter *sorter, WpRun *run)
{
    WP_LOCKED(&sorter->mutex);
    if (sorter->memory_used + run->size > sorter->memory) return false;
    sorter->memory_used += run->size;
    wp_vector_push(&sorter->in_memory, *run);
    *run = (WpRun){0};
    return true;
}

static bool close_run(WpSorter *sorter, WpRun *run, GError **error)
{
    if (!run->count) return true;
    wp_radix_sort(wp_run_entries(run), run->count);
    return keep_run(sorter, run) || wp_spill_run(sorter, run, error);
}

static bool has_room(const WpRun *run, size_t size)
{
    return run->records_size + size + (run->count + 1) * sizeof(WpSortEntry) <= run->size;
}

static bool start_run(WpSorter *sorter, WpRun *run, size_t record_size, GError **error)
{
    /* A small import is done sooner than the kernel would fill a huge page with zeros. */
    const size_t usual_size = run->base ? sorter->run_size : MIN(sorter->run_size, FIRST_RUN_MAX);
    if (!close_run(sorter, run, error)) return false;
    if (run->size >= usual_size && has_room(run, record_size)) return true;
    clear_run(run);
    const size_t size = MAX(usual_size, record_size + sizeof(WpSortEntry));
    void *base = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED) return wp_fail_errno(error, "cannot get memory for sorting; lower --memory");
    madvise(base, size, MADV_HUGEPAGE);
    *run = (WpRun){.base = base, .size = size};
    return true;
}

void *wp_sorter_add(WpSorter *sorter, unsigned thread, uint64_t key, size_t size, GError **error)
{
    g_assert(size <= WP_SORT_RECORD_MAX);
    WpRun *run = &sorter->open_runs[thread].run;
    size = (size + 7) / 8 * 8;
    if (!has_room(run, size) && !start_run(sorter, run, size, error)) return NULL;
    run->count++;
    *wp_run_entries(run) = (WpSortEntry){.key = key, .offset = (uint32_t)run->records_size, .size = (uint32_t)size};
    run->records_size += size;
    return run->base + run->records_size - size;
}

bool wp_sorter_make_room(WpSorter *sorter, unsigned thread, size_t size, GError **error)
{
    WpRun *run = &sorter->open_runs[thread].run;
    return size > sorter->run_size / 4 || has_room(run, size) || start_run(sorter, run, size, error);
}

static bool close_open_run(void *context, size_t owner, unsigned thread G_GNUC_UNUSED, GError **error)
{
    WpSorter *sorter = context;
    if (!close_run(sorter, &sorter->open_runs[owner].run, error)) return false;
    clear_run(&sorter->open_runs[owner].run);
    return true;
}

bool wp_sorter_close(WpSorter *sorter, GError **error)
{
    return wp_parallel_for(sorter->threads, sorter->threads, close_open_run, sorter, NULL, error) &&
           wp_spill_close(sorter, error);
}
