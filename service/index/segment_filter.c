#include "index/segment_filter.h"

enum { FEW_ROWS = 16 };

static bool add_list(WpFilterPlan *plan, WpPostings list)
{
    if (list.count) wp_vector_push(&plan->lists, list);
    return list.count;
}

WpSegmentFilter wp_segment_filter_bind(WpFilterPlan *plan, const WpSegment *segment)
{
    const WpSegmentFilter segment_filter = {.plan = plan,
                                            .segment = segment,
                                            .gone = wp_index_gone(plan->index, segment->id),
                                            .first_clause = plan->bound_clauses.count};
    WP_FOR_EACH (clause, &plan->clauses) {
        WpClause bound = {.first = plan->lists.count, .overlapping = clause->overlapping};
        for (uint32_t i = clause->first; i < clause->end; i++) {
            const WpFilterTerm term = plan->terms.items[i];
            if (segment->id < plan->directory_end && clause->end - clause->first > 1 &&
                !wp_segment_list_meets(term.segments, segment->id, segment->id))
                continue;
            if (term.type == WP_TERM_CATEGORY) {
                add_list(plan, wp_segment_category_rows(segment, term.start));
                continue;
            }
            const WpSpan text = {wp_bytes_span(&plan->text).data + term.start, term.size};
            add_list(plan, (term.type == WP_TERM_KEY ? wp_segment_key_rows : wp_segment_pair_rows)(segment, text));
            if (term.type == WP_TERM_TAG && add_list(plan, wp_segment_item_rows(segment, text)))
                bound.overlapping |= clause->end - clause->first > 1;
        }
        bound.end = plan->lists.count;
        wp_vector_push(&plan->bound_clauses, bound);
    }
    plan->meter->steps += 2 * plan->terms.count + plan->text.size / WP_BYTES_PER_STEP;
    return segment_filter;
}

static WpClause clause_at(const WpSegmentFilter *segment_filter, size_t number)
{
    return segment_filter->plan->bound_clauses.items[segment_filter->first_clause + number];
}

/* The list from its first row at or after `row`. The list is not empty. */
static WpPostings from_row(WpPostings list, uint32_t row)
{
    const uint16_t *at = list.rows;
    for (uint32_t count = list.count; count > 1; count -= count / 2)
        at += at[count / 2 - 1] < row ? count / 2 : 0;
    at += *at < row;
    return (WpPostings){.rows = at, .count = list.count - (uint32_t)(at - list.rows)};
}

static WpPostings between(const WpSegmentFilter *segment_filter, uint32_t list, uint32_t first, uint32_t end)
{
    WpPostings rest = from_row(segment_filter->plan->lists.items[list], first);
    rest.count = MIN(rest.count, end - first);
    if (rest.count) rest.count -= from_row(rest, end).count;
    return rest;
}

static uint32_t count_between(const WpSegmentFilter *segment_filter, WpClause clause, uint32_t first, uint32_t end)
{
    uint32_t count = 0;
    segment_filter->plan->meter->steps += clause.end - clause.first;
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
        for (size_t i = 0; i < segment_filter->plan->grams.count; i++)
            blocks &= wp_packed_at(segment_filter->segment->grams,
                                   (size_t)word * WP_GRAM_HASHES + segment_filter->plan->grams.items[i]);
        if (blocks) return true;
    }
    return false;
}

WpMatchEstimate wp_segment_filter_estimate(const WpSegmentFilter *segment_filter, WpTreeNode node)
{
    const uint32_t first = wp_tree_node_first_row(node), end = wp_tree_node_end_row(segment_filter->segment, node);
    const size_t clause_count = segment_filter->plan->clauses.count;
    WpMatchEstimate estimate = {.at_most = end - first, .exact = clause_count <= 1, .clause = -1};
    if (segment_filter->plan->grams.count && !may_have_grams(segment_filter, first, end)) return (WpMatchEstimate){0};
    for (size_t i = 0; i < segment_filter->plan->checks.count; i++) {
        const WpFilter *check = segment_filter->plan->checks.items[i];
        const WpCoverage cover = wp_filter_is_spatial(check)
                                     ? wp_filter_cover(check, *wp_tree_node_bounds(segment_filter->segment, node))
                                     : WP_COVERAGE_SOME;
        if (cover == WP_COVERAGE_NONE) return (WpMatchEstimate){0};
        estimate.exact &= cover == WP_COVERAGE_ALL;
        segment_filter->plan->meter->steps += check->regions ? WP_REGION_TEST_STEPS : 0;
    }
    for (size_t i = 0; i < clause_count && estimate.at_most; i++) {
        const WpClause clause = clause_at(segment_filter, i);
        const uint32_t count = count_between(segment_filter, clause, first, end);
        estimate.exact &= !clause.overlapping;
        if (count > estimate.at_most) continue;
        estimate.at_most = count;
        estimate.clause = (int)i;
    }
    estimate.listable =
        estimate.at_most <= FEW_ROWS || (segment_filter->plan->grams.count && end - first <= WP_BLOCK_ROWS);
    return estimate;
}

uint32_t wp_segment_filter_count_gone(const WpSegmentFilter *segment_filter, WpTreeNode node, WpMatchEstimate estimate)
{
    const uint32_t first = wp_tree_node_first_row(node), end = wp_tree_node_end_row(segment_filter->segment, node);
    const uint32_t gone = wp_gone_between(segment_filter->gone, first, end);
    if (!gone || estimate.clause < 0) return gone;
    const WpClause clause = clause_at(segment_filter, estimate.clause);
    uint32_t count = 0;
    for (uint32_t list = clause.first; list < clause.end; list++)
        count += wp_gone_among(segment_filter->gone, between(segment_filter, list, first, end));
    segment_filter->plan->meter->steps += estimate.at_most / 32;
    return count;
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

/* One pass through all the names of these rows is far quicker than one through each. */
static uint32_t list_with_text(const WpSegmentFilter *segment_filter, uint32_t row, uint32_t end, uint32_t *rows)
{
    const WpBatch *batch = &segment_filter->segment->batch;
    const WpSpan text = wp_span_of_text(segment_filter->plan->text_sought);
    const WpPacked starts = batch->search_starts;
    const char *next = batch->search + wp_packed_at(starts, row), *last = batch->search + wp_packed_at(starts, end);
    uint32_t count = 0;
    segment_filter->plan->meter->steps += (last - next) / (4 * WP_BYTES_PER_STEP);
    for (const char *found; row < end && (found = memmem(next, last - next, text.data, text.size));) {
        while ((next = batch->search + wp_packed_at(starts, row + 1)) <= found)
            row++;
        rows[count++] = row++;
    }
    return count;
}

static bool passes(const WpSegmentFilter *segment_filter, int listed_clause, uint32_t row)
{
    for (int i = 0; i < (int)segment_filter->plan->clauses.count; i++)
        if (i != listed_clause && !count_between(segment_filter, clause_at(segment_filter, i), row, row + 1))
            return false;
    for (size_t i = 0; i < segment_filter->plan->checks.count; i++)
        if (!wp_filter_matches(segment_filter->plan->checks.items[i], &segment_filter->segment->batch, row,
                               segment_filter->plan->meter))
            return false;
    return true;
}

uint32_t wp_segment_filter_list(const WpSegmentFilter *segment_filter, WpTreeNode node, WpMatchEstimate estimate,
                                uint32_t rows[WP_LISTED_ROWS_MAX])
{
    const uint32_t first = wp_tree_node_first_row(node), end = wp_tree_node_end_row(segment_filter->segment, node);
    uint32_t count = 0, kept = 0;
    if (estimate.clause >= 0)
        count = list_clause(segment_filter, clause_at(segment_filter, estimate.clause), first, end, rows);
    else if (segment_filter->plan->text_sought)
        count = list_with_text(segment_filter, first, end, rows);
    else
        for (uint32_t row = first; row < end; row++)
            rows[count++] = row;
    if (estimate.exact && !segment_filter->gone) return count;
    for (uint32_t i = 0; i < count; i++)
        if (!wp_row_is_gone(segment_filter->gone, rows[i]) &&
            (estimate.exact || passes(segment_filter, estimate.clause, rows[i])))
            rows[kept++] = rows[i];
    return kept;
}
