#include "ingest/osm/location_join.h"
#include "base/threads.h"

enum { BATCH_BITS = 40, WINDOW_BITS = 64 - BATCH_BITS, SLICE_RECORDS = 256 };

struct WpLocationJoin {
    const WpLocations *locations;
    char *folder;
    WP_VECTOR(const WpIdBlock *) firsts; /* each window's first block, and the spare one after the last window */
    WpI64Vector numbers;                 /* of those blocks */
    WpSorter *questions;                 /* sorted by window, and then by batch */
    WpSorter *answers;                   /* sorted by batch, and then by window */
};

/* Those of a batch's ids that are in one window. The answer is an array of their points. */
typedef struct {
    uint64_t count;
    int64_t ids[];
} Question;

WpLocationJoin *wp_location_join_new(const WpLocations *locations, const char *folder, uint64_t memory)
{
    WpLocationJoin *self = g_new(WpLocationJoin, 1);
    *self = (WpLocationJoin){.locations = locations,
                             .folder = g_strdup(folder),
                             .questions = wp_sorter_new(folder, memory / 4, locations->threads),
                             .answers = wp_sorter_new(folder, memory / 4, locations->threads)};
    /* A window's blocks count too, since they may also be on disk. */
    const uint64_t all_bytes = locations->block_memory.size + locations->position_memory.size,
                   window_bytes = MAX(memory / 2, all_bytes >> (WINDOW_BITS - 1));
    for (const WpIdBlock *block = locations->blocks, *first = NULL; block <= locations->blocks + locations->count;
         block++) {
        const uint64_t bytes =
            first ? (block->first - first->first) * sizeof(uint64_t) + (block - first) * sizeof *block : 0;
        if (first && bytes < window_bytes && block < locations->blocks + locations->count) continue;
        first = block;
        wp_vector_push(&self->firsts, block);
        wp_vector_push(&self->numbers, block->number);
    }
    return self;
}

void wp_location_join_free(WpLocationJoin *self)
{
    g_free(self->folder);
    wp_vector_clear(&self->firsts);
    wp_vector_clear(&self->numbers);
    wp_sorter_free(self->questions);
    wp_sorter_free(self->answers);
    g_free(self);
}

/* `near` is the window of the id before, which is mostly the right one. */
static inline size_t window_of(const WpLocationJoin *self, int64_t id, size_t near)
{
    const int64_t number = id >> WP_BLOCK_BITS, *numbers = self->numbers.items;
    if (number >= numbers[near] && number < numbers[near + 1]) return near;
    size_t window = 0;
    for (size_t count = self->numbers.count; count > 1; count -= count / 2)
        window += numbers[window + count / 2] <= number ? count / 2 : 0;
    return window;
}

bool wp_location_join_ask(WpLocationJoin *self, unsigned thread, uint64_t batch, const int64_t *ids, size_t count,
                          GError **error)
{
    const size_t windows = self->numbers.count - 1;
    g_autofree size_t *starts = g_new0(size_t, windows + 2);
    g_autofree int64_t *grouped = g_new(int64_t, count + 1);
    for (size_t i = 0, window = 0; i < count; i++)
        starts[(window = window_of(self, ids[i], window)) + 2]++;
    for (size_t window = 0; window < windows; window++)
        starts[window + 2] += starts[window + 1];
    for (size_t i = 0, window = 0; i < count; i++)
        grouped[starts[(window = window_of(self, ids[i], window)) + 1]++] = ids[i];
    for (uint64_t window = 0; window < windows; window++) {
        const size_t size = (starts[window + 1] - starts[window]) * sizeof *ids;
        if (!size) continue;
        Question *question =
            wp_sorter_add(self->questions, thread, window << BATCH_BITS | batch, sizeof *question + size, error);
        if (!question) return false;
        question->count = size / sizeof *ids;
        memcpy(question->ids, grouped + starts[window], size);
    }
    return true;
}

/* A window that is in memory, and the questions for it. */
typedef struct {
    const WpLocationJoin *join;
    uint64_t window;
    const uint64_t *positions;
    const WpSlice *slices;
} Round;

static bool answer_slice(void *context, size_t number, unsigned thread, GError **error)
{
    const Round *round = context;
    const WpLocationJoin *self = round->join;
    g_autofree WpSortEntry *entries = wp_sorter_collect(self->questions, round->slices[number], NULL);
    for (size_t i = 0; i < round->slices[number].count; i++) {
        const Question *question = entries[i].record;
        WpPoint *points = wp_sorter_add(self->answers, thread, entries[i].key << WINDOW_BITS | round->window,
                                        question->count * sizeof *points, error);
        if (!points) return false;
        wp_locations_look_up(self->locations, round->positions, self->firsts.items[round->window]->first, question->ids,
                             question->count, (WpNodeFacts){.points = points});
    }
    return true;
}

bool wp_location_join_answer(WpLocationJoin *self, const WpDeadline *deadline, GError **error)
{
    if (!wp_sorter_close(self->questions, error)) return false;
    WP_AUTO_VECTOR WP_VECTOR(uint64_t) positions = {0};
    WP_AUTO_VECTOR WpSlices slices = {0};
    for (uint64_t window = 0; window + 1 < self->firsts.count; window++) {
        slices.count = 0;
        const WpSlice all = {.first_key = window << BATCH_BITS, .last_key = ((window + 1) << BATCH_BITS) - 1};
        wp_sorter_split(self->questions, all, SLICE_RECORDS, UINT64_MAX, &slices);
        if (!slices.count) continue;
        const uint64_t first = self->firsts.items[window]->first, count = self->firsts.items[window + 1]->first - first;
        Round round = {
            .join = self, .window = window, .positions = wp_vector_reserve(&positions, count), .slices = slices.items};
        if (!wp_file_read_at(self->locations->position_memory.file, positions.items, count * sizeof(uint64_t),
                             first * sizeof(uint64_t), self->folder, error) ||
            !wp_parallel_for(slices.count, self->locations->threads, answer_slice, &round, deadline, error))
            return false;
    }
    wp_sorter_reset(self->questions);
    return wp_sorter_close(self->answers, error);
}

void wp_location_join_take(const WpLocationJoin *self, uint64_t batch, const int64_t *ids, size_t count,
                           WpPoint *points)
{
    const WpSlice slice = wp_sorter_slice(self->answers, batch << WINDOW_BITS, ((batch + 1) << WINDOW_BITS) - 1);
    g_autofree WpSortEntry *entries = wp_sorter_collect(self->answers, slice, NULL);
    g_autofree const WpPoint **next = g_new0(const WpPoint *, self->numbers.count);
    for (size_t i = 0; i < slice.count; i++)
        next[entries[i].key % (1U << WINDOW_BITS)] = entries[i].record;
    for (size_t i = 0, window = 0; i < count; i++) {
        window = window_of(self, ids[i], window);
        g_assert(next[window]);
        points[i] = *next[window]++;
    }
}
