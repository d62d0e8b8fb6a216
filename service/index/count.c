#include "index/queries.h"

/* Asking about a box costs as much as asking about a few points. */
enum { FEW_ROWS = 4 };

typedef struct {
    WpScanVisitor visitor;
    WpGroupCounts *counts;
} Counter;

static bool count_box(WpScanVisitor *visitor, WpBox box, uint32_t count)
{
    WpGroupCounts *counts = ((Counter *)visitor)->counts;
    return !counts->key && !counts->by_category && (!counts->regions || count > FEW_ROWS) &&
           wp_group_counts_add(counts, box, (WpSpan){0}, count);
}

static void count_rows(WpScanVisitor *visitor, WpBox box G_GNUC_UNUSED, const WpBatch *batch, const uint32_t *rows,
                       uint32_t count)
{
    WpGroupCounts *counts = ((Counter *)visitor)->counts;
    if (visitor->needs_only_count) {
        counts->count += count;
        return;
    }
    const uint32_t key = counts->key ? wp_dictionary_find(&batch->keys, wp_span_of_text(counts->key)) : WP_ABSENT;
    for (uint32_t i = 0; i < count; i++) {
        wp_group_counts_add_row(counts, batch, rows[i], key);
        visitor->meter.steps +=
            counts->regions ? WP_REGION_TEST_STEPS : wp_batch_tag(batch, rows[i], key).size / WP_BYTES_PER_STEP;
    }
}

bool wp_index_count(WpIndex *index, const WpQuery *query, WpGroupCounts *counts, const WpDeadline *deadline,
                    GError **error)
{
    Counter counter = {.visitor = {.take_box = count_box,
                                   .take_rows = count_rows,
                                   .needs_only_count = !counts->key && !counts->regions && !counts->by_category},
                       .counts = counts};
    const bool is_done = wp_index_scan(index, query, &counter.visitor, deadline, error);
    counts->count += counter.visitor.counted;
    return is_done;
}
