#include "ingest/budget.h"

/* What is not counted piece by piece: the libraries and the categories, and a thread's block or row group in hand. */
enum { FIXED_BYTES = 32 << 20, THREAD_BYTES = 16 << 20, MEMORY_PER_THREAD = 3 * THREAD_BYTES };

enum { WRITING_PARTS = 3, BYTES_PER_ROW_ON_ONE_SPOT = 1280, ALWAYS_FIT_ON_ONE_SPOT = 1 << 18 };

WpBudget wp_budget_of(WpIngestLimits limits)
{
    const unsigned threads = CLAMP(MAX(limits.memory, WP_IMPORT_MEMORY_MIN) / MEMORY_PER_THREAD, 1, limits.threads);
    const uint64_t uncounted = FIXED_BYTES + (uint64_t)threads * THREAD_BYTES;
    const uint64_t shared = MAX(limits.memory - MIN(limits.memory, uncounted), limits.memory / 2),
                   reading = shared / 16 * 7;
    return (WpBudget){.threads = threads,
                      .sorters = {shared / 16 * 6, shared / 16 * 2, shared / 16},
                      .reading = reading,
                      .waiting_parts = MIN(limits.buffer_size, reading / 4),
                      /* A growing buffer can take twice what it holds. */
                      .each_part = reading / 4 / (threads + WRITING_PARTS),
                      .terms = reading / 4,
                      .lexicon = reading / 2,
                      .rows_on_one_spot = MAX(MAX(limits.memory / BYTES_PER_ROW_ON_ONE_SPOT, ALWAYS_FIT_ON_ONE_SPOT),
                                              limits.part_rows)};
}

void wp_budget_make_room_for_roads(WpBudget *budget)
{
    uint64_t freed = 0;
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        freed += budget->sorters[layer] /= 2;
    budget->sorters[WP_LAYER_ROADS] = budget->network = freed / 2;
}
