#include "index/queries.h"

/* Asking about a box costs as much as asking about a few points. */
enum { FEW_ROWS = 4 };

typedef struct {
    WpVisitor visitor;
    WpTally *tally;
} Counter;

static bool count_box(WpVisitor *visitor, WpBox box, uint32_t count)
{
    WpTally *tally = ((Counter *)visitor)->tally;
    return !tally->key && (!tally->regions || count > FEW_ROWS) && wp_tally_add(tally, box, (WpSpan){0}, count);
}

static void count_rows(WpVisitor *visitor, WpBox box G_GNUC_UNUSED, const WpTable *table, const uint32_t *rows,
                       uint32_t count)
{
    WpTally *tally = ((Counter *)visitor)->tally;
    if (!tally->key && !tally->regions) {
        tally->count += count;
        return;
    }
    const uint32_t key = tally->key ? wp_dictionary_find(&table->keys, wp_span_of_text(tally->key)) : WP_ABSENT;
    for (uint32_t i = 0; i < count; i++) {
        const WpSpan value = wp_table_tag(table, rows[i], key);
        wp_tally_add(tally, wp_box_of_point(table->points[rows[i]]), value, 1);
        visitor->meter.steps += tally->regions ? WP_REGION_TEST_STEPS : value.size / WP_BYTES_PER_STEP;
    }
}

bool wp_index_count(WpIndex *index, const WpQuery *query, WpTally *tally, const WpWatch *watch, GError **error)
{
    Counter counter = {{count_box, count_rows}, tally};
    return wp_index_scan(index, query, &counter.visitor, watch, error);
}
