#include "base/sort/spill.h"
#include "base/sort/merge.h"
#include <fcntl.h>
#include <sys/mman.h>

/* An entry's offset has 32 bits, which limits the size of a merged run. */
enum { PIECE = 256 << 10, RUNS_MAX = 2048, MERGED_RUNS = 256, MERGED_SIZE_MAX = INT32_MAX };

void wp_spill_clear(WpSpill *spill)
{
    if (spill->mapping) munmap(spill->mapping, spill->size);
    wp_fd_close(&spill->file);
    wp_vector_clear(&spill->runs);
    spill->mapping = NULL;
    spill->size = 0;
}

/* Gives a run of known size its place in the file. */
static bool reserve(WpSpill *spill, const char *folder, WpRun *run, GError **error)
{
    g_assert(!spill->mapping);
    if (spill->file < 0 && (spill->file = wp_file_temporary(folder, error)) < 0) return false;
    run->size = run->records_size + run->count * sizeof(WpSortEntry);
    run->file_offset = spill->size;
    spill->size += run->size;
    wp_vector_push(&spill->runs, *run);
    return true;
}

/* Writes a run's records in order, so that collecting a slice reads the disk in long stretches. */
typedef struct {
    WpFd file;
    const char *folder;
    uint64_t records_at, entries_at; /* in the file */
    uint32_t offset;                 /* of the next record in the run */
    WpBytes records, entries;
} Writer;

static void writer_clear(Writer *self)
{
    wp_bytes_clear(&self->records);
    wp_bytes_clear(&self->entries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writer, writer_clear)

static Writer writer_of(const WpSpill *spill, const char *folder, const WpRun *run)
{
    return (Writer){.file = spill->file,
                    .folder = folder,
                    .records_at = run->file_offset,
                    .entries_at = run->file_offset + run->records_size};
}

static bool flush(const Writer *self, WpBytes *bytes, uint64_t *at, GError **error)
{
    const WpSpan piece = wp_bytes_span(bytes);
    *at += piece.size;
    bytes->size = 0;
    return wp_file_write_at(self->file, piece, *at - piece.size, self->folder, error);
}

static inline bool write_entry(void *context, const WpRun *run, WpSortEntry entry, GError **error)
{
    Writer *self = context;
    if (entry.size) wp_bytes_add(&self->records, run->base + entry.offset, entry.size);
    entry.offset = self->offset;
    self->offset += entry.size;
    wp_bytes_add(&self->entries, &entry, sizeof entry);
    return (self->records.size < PIECE || flush(self, &self->records, &self->records_at, error)) &&
           (self->entries.size < PIECE || flush(self, &self->entries, &self->entries_at, error));
}

static bool finish(Writer *self, GError **error)
{
    return flush(self, &self->records, &self->records_at, error) &&
           flush(self, &self->entries, &self->entries_at, error);
}

/* Where the input is in no order, one run is a fair sample of it. The caller holds the mutex. */
static void set_ranges(WpSorter *sorter, const WpRun *run)
{
    for (size_t i = 1; i < sorter->spill_count; i++)
        sorter->spills[i - 1].last_key = wp_run_entries(run)[run->count * i / sorter->spill_count].key;
    sorter->spills[sorter->spill_count - 1].last_key = UINT64_MAX;
    sorter->has_ranges = true;
}

/* Writes the start of the stretch that lies in the spill's range, and takes that off it. */
static bool spill_range(WpSorter *sorter, WpSpill *spill, WpStretch *rest, GError **error)
{
    const WpSortEntry *entries = rest->first;
    WpRun spilled = {0};
    for (; rest->first < rest->end && rest->first->key <= spill->last_key; rest->first++, spilled.count++)
        spilled.records_size += rest->first->size;
    if (!spilled.count) return true;
    pthread_mutex_lock(&sorter->mutex);
    const bool is_reserved = reserve(spill, sorter->folder, &spilled, error);
    g_auto(Writer) writer = writer_of(spill, sorter->folder, &spilled);
    pthread_mutex_unlock(&sorter->mutex);
    if (!is_reserved) return false;
    for (size_t i = 0; i < spilled.count; i++) {
        __builtin_prefetch(rest->run->base + entries[MIN(i + WP_SORT_PREFETCH_AHEAD, spilled.count - 1)].offset);
        if (!write_entry(&writer, rest->run, entries[i], error)) return false;
    }
    return finish(&writer, error);
}

bool wp_spill_run(WpSorter *sorter, WpRun *run, GError **error)
{
    pthread_mutex_lock(&sorter->mutex);
    if (!sorter->has_ranges) set_ranges(sorter, run);
    pthread_mutex_unlock(&sorter->mutex);
    WpStretch rest = wp_run_stretch(run);
    for (unsigned i = 0; i < sorter->spill_count; i++)
        if (!spill_range(sorter, &sorter->spills[i], &rest, error)) return false;
    run->records_size = run->count = 0;
    return true;
}

static bool map(WpSpill *spill, GError **error)
{
    void *mapping = mmap(NULL, spill->size, PROT_READ, MAP_SHARED, spill->file, 0);
    if (mapping == MAP_FAILED) return wp_fail_errno(error, "cannot map the sorted runs");
    spill->mapping = mapping;
    WP_FOR_EACH (run, &spill->runs)
        run->base = spill->mapping + run->file_offset;
    return true;
}

/* A pass that merges each group of runs into one. */
typedef struct {
    const char *folder;
    const WpSpill *spill;
    WpSpill merged;
    WP_VECTOR(size_t) group_starts;
} Pass;

static void pass_clear(Pass *pass)
{
    wp_spill_clear(&pass->merged);
    wp_vector_clear(&pass->group_starts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

static bool plan_groups(Pass *pass, GError **error)
{
    const WpRuns *runs = &pass->spill->runs;
    const size_t most = runs->count / MERGED_RUNS + 1;
    wp_vector_push(&pass->group_starts, 0);
    for (size_t first = 0, end = 0; first < runs->count; first = end) {
        WpRun group = {0};
        do {
            group.records_size += runs->items[end].records_size;
            group.count += runs->items[end++].count;
        } while (end < MIN(first + most, runs->count) &&
                 group.records_size + runs->items[end].records_size <= MERGED_SIZE_MAX);
        wp_vector_push(&pass->group_starts, end);
        if (!reserve(&pass->merged, pass->folder, &group, error)) return false;
    }
    return true;
}

static bool merge_group(void *context, size_t group, unsigned thread G_GNUC_UNUSED, GError **error)
{
    const Pass *pass = context;
    const WpRun *first = pass->spill->runs.items + pass->group_starts.items[group],
                *last = pass->spill->runs.items + pass->group_starts.items[group + 1] - 1;
    WP_AUTO_VECTOR WpStretches stretches = {0};
    for (const WpRun *run = first; run <= last; run++)
        wp_vector_push(&stretches, wp_run_stretch(run));
    g_auto(Writer) writer = writer_of(&pass->merged, pass->folder, &pass->merged.runs.items[group]);
    if (!wp_stretches_merge(&stretches, write_entry, &writer, error)) return false;
    /* This keeps the disk from holding everything twice. Where it fails, the space comes back with the file. */
    fallocate(pass->spill->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)first->file_offset,
              (off_t)(last->file_offset + last->size - first->file_offset));
    return finish(&writer, error);
}

static bool close_spill(const WpSorter *sorter, WpSpill *spill, GError **error)
{
    if (spill->mapping || !spill->runs.count) return true;
    if (!map(spill, error)) return false;
    if (spill->runs.count <= RUNS_MAX) return true;
    g_auto(Pass) pass = {.folder = sorter->folder, .spill = spill, .merged = {.last_key = spill->last_key, .file = -1}};
    if (!plan_groups(&pass, error) ||
        !wp_parallel_for(pass.merged.runs.count, sorter->threads, merge_group, &pass, NULL, error))
        return false;
    const WpSpill old = *spill;
    *spill = pass.merged;
    pass.merged = old;
    return map(spill, error);
}

bool wp_spill_close(WpSorter *sorter, GError **error)
{
    for (unsigned i = 0; i < sorter->spill_count; i++)
        if (!close_spill(sorter, &sorter->spills[i], error)) return false;
    return true;
}
