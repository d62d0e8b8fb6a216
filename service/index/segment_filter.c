#include "index/segment_filter.h"

enum { FEW_ROWS = 16, GRAMS_MAX = 16 };

static void add_list(WpSegmentFilter *segment_filter, WpPostings list)
{
    if (list.count) wp_vector_push(&segment_filter->lists, list);
}

/* With `items`, as `tag` matches them; else whole values only. */
static void add_values(WpSegmentFilter *segment_filter, const WpFilter *filter, bool items, WpClause *clause)
{
    g_auto(WpBytes) pair = {0};
    for (GStrv value = filter->values; *value && wp_work_spend(segment_filter->meter, g_strv_length(value), NULL);
         value++) {
        if (g_strv_contains((const char *const *)value + 1, *value)) continue;
        pair.size = 0;
        wp_pair_add(&pair, wp_span_of_text(filter->key), wp_span_of_text(*value));
        const WpPostings in_lists =
            items ? wp_segment_item_rows(segment_filter->segment, wp_bytes_span(&pair)) : (WpPostings){0};
        add_list(segment_filter, wp_segment_pair_rows(segment_filter->segment, wp_bytes_span(&pair)));
        add_list(segment_filter, in_lists);
        clause->overlapping |= in_lists.count && filter->values[1];
    }
}

/* How well some lists stand for a filter. */
typedef enum { NO_FIT, LOOSE_FIT /* they hold every match, and more */, EXACT_FIT } Fit;

static Fit add_lists(WpSegmentFilter *segment_filter, const WpFilter *filter, WpClause *clause);

static Fit add_alternatives(WpSegmentFilter *segment_filter, const WpFilter *any, WpClause *clause)
{
    const size_t before = segment_filter->lists.count;
    Fit fit = EXACT_FIT;
    for (const WpFilter *child = any->children; child && fit != NO_FIT; child = child->next) {
        const Fit its = add_lists(segment_filter, child, clause);
        fit = MIN(fit, its);
    }
    if (fit == NO_FIT) segment_filter->lists.count = before;
    clause->overlapping = true;
    return fit;
}

static Fit add_categories(WpSegmentFilter *segment_filter, const WpFilter *filter, WpClause *clause)
{
    WP_FOR_EACH (category, &filter->categories)
        add_list(segment_filter, wp_segment_category_rows(segment_filter->segment, *category));
    clause->overlapping = filter->categories.count > 1;
    return EXACT_FIT;
}

static Fit add_lists(WpSegmentFilter *segment_filter, const WpFilter *filter, WpClause *clause)
{
    if (filter->type == WP_FILTER_CATEGORY) return add_categories(segment_filter, filter, clause);
    if (filter->type == WP_FILTER_OR) return add_alternatives(segment_filter, filter, clause);
    for (const WpFilter *child = filter->children; child && filter->type == WP_FILTER_AND; child = child->next)
        if (add_lists(segment_filter, child, clause) != NO_FIT) return LOOSE_FIT;
    const bool negated = filter->type == WP_FILTER_NOT;
    const WpFilter *test = negated ? filter->children : filter;
    if (!test || !test->key || test->operand != WP_OPERAND_TAG || (test->type == WP_FILTER_IS_NULL && !negated))
        return NO_FIT;
    const bool lists_values = test->type == WP_FILTER_TAG || test->type == WP_FILTER_IN || test->order == WP_EQUAL;
    if (lists_values && test->values && !test->lowered && !negated) {
        add_values(segment_filter, test, test->type == WP_FILTER_TAG, clause);
        return EXACT_FIT;
    }
    /* Any other test is true, or negated is true, only of a place that has the key. */
    add_list(segment_filter, wp_segment_key_rows(segment_filter->segment, wp_span_of_text(test->key)));
    return test->type == WP_FILTER_TAG || test->type == WP_FILTER_IS_NULL ? EXACT_FIT : LOOSE_FIT;
}

static void add_grams(WpSegmentFilter *segment_filter, const char *text)
{
    uint32_t recent = 0;
    for (size_t i = 0; text[i] && i < GRAMS_MAX; i++) {
        recent = recent << 8 | (uint8_t)text[i];
        if (i >= 2 || !text[i + 1]) wp_vector_push(&segment_filter->grams, wp_gram_hash(recent & 0xffffff));
    }
}

void wp_segment_filter_init(WpSegmentFilter *segment_filter, const WpSegment *segment, const WpFilter *all,
                            WpWorkMeter *meter)
{
    *segment_filter = (WpSegmentFilter){.segment = segment, .meter = meter};
    for (const WpFilter *filter = all->children; filter; filter = filter->next) {
        if (filter->type == WP_FILTER_TEXT) add_grams(segment_filter, filter->text);
        WpClause clause = {.first = segment_filter->lists.count};
        const Fit fit = add_lists(segment_filter, filter, &clause);
        clause.end = segment_filter->lists.count;
        if (fit != NO_FIT) wp_vector_push(&segment_filter->clauses, clause);
        if (fit != EXACT_FIT) wp_vector_push(&segment_filter->checks, filter);
    }
}

void wp_segment_filter_clear(WpSegmentFilter *segment_filter)
{
    wp_vector_clear(&segment_filter->lists);
    wp_vector_clear(&segment_filter->clauses);
    wp_vector_clear(&segment_filter->grams);
    wp_vector_clear(&segment_filter->checks);
}

/* The list from its first row at or after `row`. The list is not empty. */
static WpPostings from_row(WpPostings list, uint32_t row)
{
    const uint32_t *at = list.rows;
    for (uint32_t count = list.count; count > 1; count -= count / 2)
        at += at[count / 2 - 1] < row ? count / 2 : 0;
    at += *at < row;
    return (WpPostings){.rows = at, .count = list.count - (uint32_t)(at - list.rows)};
}

static WpPostings between(const WpSegmentFilter *segment_filter, uint32_t list, uint32_t first, uint32_t end)
{
    WpPostings rest = from_row(segment_filter->lists.items[list], first);
    rest.count = MIN(rest.count, end - first);
    if (rest.count) rest.count -= from_row(rest, end).count;
    return rest;
}

static uint32_t count_between(const WpSegmentFilter *segment_filter, WpClause clause, uint32_t first, uint32_t end)
{
    uint32_t count = 0;
    segment_filter->meter->steps += clause.end - clause.first;
    for (uint32_t list = clause.first; list < clause.end; list++)
        count += between(segment_filter, list, first, end).count;
    return count;
}

static bool may_have_grams(const WpSegmentFilter *segment_filter, uint32_t first, uint32_t end)
{
    const uint32_t first_block = first / WP_BLOCK_ROWS, last_block = (end - 1) / WP_BLOCK_ROWS;
    for (uint32_t word = first_block / 64; word <= last_block / 64; word++) {
        uint64_t blocks = UINT64_MAX;
        if (word == first_block / 64) blocks &= UINT64_MAX << first_block % 64;
        if (word == last_block / 64) blocks &= UINT64_MAX >> (63 - last_block % 64);
        for (size_t i = 0; i < segment_filter->grams.count; i++)
            blocks &= segment_filter->segment->grams[(size_t)word * WP_GRAM_HASHES + segment_filter->grams.items[i]];
        if (blocks) return true;
    }
    return false;
}

WpMatchEstimate wp_segment_filter_estimate(const WpSegmentFilter *segment_filter, WpTreeNode node)
{
    const uint32_t first = wp_tree_node_first_row(node), end = wp_tree_node_end_row(segment_filter->segment, node);
    const size_t clause_count = segment_filter->clauses.count;
    WpMatchEstimate estimate = {.at_most = end - first, .exact = clause_count <= 1, .clause = -1};
    if (segment_filter->grams.count && !may_have_grams(segment_filter, first, end)) return (WpMatchEstimate){0};
    for (size_t i = 0; i < segment_filter->checks.count; i++) {
        const WpFilter *check = segment_filter->checks.items[i];
        const WpCoverage cover = wp_filter_is_spatial(check)
                                     ? wp_filter_cover(check, wp_tree_node_bounds(segment_filter->segment, node)->box)
                                     : WP_COVERAGE_SOME;
        if (cover == WP_COVERAGE_NONE) return (WpMatchEstimate){0};
        estimate.exact &= cover == WP_COVERAGE_ALL;
        segment_filter->meter->steps += check->regions ? WP_REGION_TEST_STEPS : 0;
    }
    for (size_t i = 0; i < clause_count && estimate.at_most; i++) {
        const WpClause clause = segment_filter->clauses.items[i];
        const uint32_t count = count_between(segment_filter, clause, first, end);
        estimate.exact &= !clause.overlapping;
        if (count > estimate.at_most) continue;
        estimate.at_most = count;
        estimate.clause = (int)i;
    }
    estimate.listable = estimate.at_most <= FEW_ROWS || (segment_filter->grams.count && end - first <= WP_BLOCK_ROWS);
    return estimate;
}

static uint32_t list_clause(const WpSegmentFilter *segment_filter, WpClause clause, uint32_t first, uint32_t end,
                            uint32_t *rows)
{
    uint32_t count = 0;
    for (uint32_t list = clause.first; list < clause.end; list++) {
        const WpPostings found = between(segment_filter, list, first, end);
        for (uint32_t i = 0; i < found.count; i++) {
            uint32_t at = count;
            while (at && rows[at - 1] > found.rows[i])
                at--;
            if (at && rows[at - 1] == found.rows[i]) continue;
            if (at < count) memmove(rows + at + 1, rows + at, (count - at) * sizeof *rows);
            rows[at] = found.rows[i];
            count++;
        }
    }
    return count;
}

static bool passes(const WpSegmentFilter *segment_filter, int listed_clause, uint32_t row)
{
    for (int i = 0; i < (int)segment_filter->clauses.count; i++)
        if (i != listed_clause && !count_between(segment_filter, segment_filter->clauses.items[i], row, row + 1))
            return false;
    for (size_t i = 0; i < segment_filter->checks.count; i++)
        if (!wp_filter_matches(segment_filter->checks.items[i], &segment_filter->segment->batch, row,
                               segment_filter->meter))
            return false;
    return true;
}

uint32_t wp_segment_filter_list(const WpSegmentFilter *segment_filter, WpTreeNode node, WpMatchEstimate estimate,
                                uint32_t rows[WP_LISTED_ROWS_MAX])
{
    const uint32_t first = wp_tree_node_first_row(node), end = wp_tree_node_end_row(segment_filter->segment, node);
    uint32_t count = 0, kept = 0;
    if (estimate.clause >= 0)
        count = list_clause(segment_filter, segment_filter->clauses.items[estimate.clause], first, end, rows);
    else
        for (uint32_t row = first; row < end; row++)
            rows[count++] = row;
    if (estimate.exact) return count;
    for (uint32_t i = 0; i < count; i++)
        if (passes(segment_filter, estimate.clause, rows[i])) rows[kept++] = rows[i];
    return kept;
}
