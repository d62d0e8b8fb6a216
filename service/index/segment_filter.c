#include "index/segment_filter.h"

enum { FEW_ROWS = 16, GRAMS_MAX = 16 };

static void add_list(WpSieve *sieve, WpPostings list)
{
    if (list.count) wp_vector_push(&sieve->lists, list);
}

/* With `items`, as `tag` matches them; else whole values only. */
static void add_values(WpSieve *sieve, const WpFilter *filter, bool items, WpClause *clause)
{
    g_auto(WpBytes) pair = {0};
    for (GStrv value = filter->values; *value && wp_work_spend(sieve->meter, g_strv_length(value), NULL); value++) {
        if (g_strv_contains((const char *const *)value + 1, *value)) continue;
        pair.size = 0;
        wp_pair_add(&pair, wp_span_of_text(filter->key), wp_span_of_text(*value));
        const WpPostings in_lists =
            items ? wp_segment_item_rows(sieve->segment, wp_bytes_span(&pair)) : (WpPostings){0};
        add_list(sieve, wp_segment_pair_rows(sieve->segment, wp_bytes_span(&pair)));
        add_list(sieve, in_lists);
        clause->overlapping |= in_lists.count && filter->values[1];
    }
}

/* How well some lists stand for a filter. */
typedef enum { NO_FIT, LOOSE_FIT /* they hold every match, and more */, EXACT_FIT } Fit;

static Fit add_lists(WpSieve *sieve, const WpFilter *filter, WpClause *clause);

static Fit add_alternatives(WpSieve *sieve, const WpFilter *any, WpClause *clause)
{
    const size_t before = sieve->lists.count;
    Fit fit = EXACT_FIT;
    for (const WpFilter *child = any->children; child && fit != NO_FIT; child = child->next) {
        const Fit its = add_lists(sieve, child, clause);
        fit = MIN(fit, its);
    }
    if (fit == NO_FIT) sieve->lists.count = before;
    clause->overlapping = true;
    return fit;
}

static Fit add_lists(WpSieve *sieve, const WpFilter *filter, WpClause *clause)
{
    if (filter->type == WP_FILTER_OR) return add_alternatives(sieve, filter, clause);
    for (const WpFilter *child = filter->children; child && filter->type == WP_FILTER_AND; child = child->next)
        if (add_lists(sieve, child, clause) != NO_FIT) return LOOSE_FIT;
    const bool negated = filter->type == WP_FILTER_NOT;
    const WpFilter *test = negated ? filter->children : filter;
    if (!test || !test->key || test->subject != WP_SUBJECT_TAG || (test->type == WP_FILTER_IS_NULL && !negated))
        return NO_FIT;
    const bool lists_values = test->type == WP_FILTER_TAG || test->type == WP_FILTER_IN || test->order == WP_EQUAL;
    if (lists_values && test->values && !test->lowered && !negated) {
        add_values(sieve, test, test->type == WP_FILTER_TAG, clause);
        return EXACT_FIT;
    }
    /* Any other test is true, or negated is true, only of a place that has the key. */
    add_list(sieve, wp_segment_key_rows(sieve->segment, wp_span_of_text(test->key)));
    return test->type == WP_FILTER_TAG || test->type == WP_FILTER_IS_NULL ? EXACT_FIT : LOOSE_FIT;
}

static void add_grams(WpSieve *sieve, const char *text)
{
    uint32_t recent = 0;
    for (size_t i = 0; text[i] && i < GRAMS_MAX; i++) {
        recent = recent << 8 | (uint8_t)text[i];
        if (i >= 2 || !text[i + 1]) wp_vector_push(&sieve->grams, wp_gram_hash(recent & 0xffffff));
    }
}

void wp_sieve_init(WpSieve *sieve, const WpSegment *segment, const WpFilter *all, WpWorkMeter *meter)
{
    *sieve = (WpSieve){segment, meter};
    for (const WpFilter *filter = all->children; filter; filter = filter->next) {
        if (filter->type == WP_FILTER_TEXT) add_grams(sieve, filter->text);
        WpClause clause = {sieve->lists.count};
        const Fit fit = add_lists(sieve, filter, &clause);
        clause.end = sieve->lists.count;
        if (fit != NO_FIT) wp_vector_push(&sieve->clauses, clause);
        if (fit != EXACT_FIT) wp_vector_push(&sieve->checks, filter);
    }
}

void wp_sieve_clear(WpSieve *sieve)
{
    wp_vector_clear(&sieve->lists);
    wp_vector_clear(&sieve->clauses);
    wp_vector_clear(&sieve->grams);
    wp_vector_clear(&sieve->checks);
}

/* The list from its first row at or after `row`. The list is not empty. */
static WpPostings from_row(WpPostings list, uint32_t row)
{
    const uint32_t *at = list.rows;
    for (uint32_t count = list.count; count > 1; count -= count / 2)
        at += at[count / 2 - 1] < row ? count / 2 : 0;
    at += *at < row;
    return (WpPostings){at, list.count - (uint32_t)(at - list.rows)};
}

static WpPostings between(const WpSieve *sieve, uint32_t list, uint32_t first, uint32_t end)
{
    WpPostings rest = from_row(sieve->lists.items[list], first);
    rest.count = MIN(rest.count, end - first);
    if (rest.count) rest.count -= from_row(rest, end).count;
    return rest;
}

static uint32_t count_between(const WpSieve *sieve, WpClause clause, uint32_t first, uint32_t end)
{
    uint32_t count = 0;
    sieve->meter->steps += clause.end - clause.first;
    for (uint32_t list = clause.first; list < clause.end; list++)
        count += between(sieve, list, first, end).count;
    return count;
}

static bool may_have_grams(const WpSieve *sieve, uint32_t first, uint32_t end)
{
    const uint32_t first_block = first / WP_BLOCK_ROWS, last_block = (end - 1) / WP_BLOCK_ROWS;
    for (uint32_t word = first_block / 64; word <= last_block / 64; word++) {
        uint64_t blocks = UINT64_MAX;
        if (word == first_block / 64) blocks &= UINT64_MAX << first_block % 64;
        if (word == last_block / 64) blocks &= UINT64_MAX >> (63 - last_block % 64);
        for (size_t i = 0; i < sieve->grams.count; i++)
            blocks &= sieve->segment->grams[(size_t)word * WP_GRAM_HASHES + sieve->grams.items[i]];
        if (blocks) return true;
    }
    return false;
}

WpLook wp_sieve_look(const WpSieve *sieve, WpNode node)
{
    const uint32_t first = wp_node_first_row(node), end = wp_node_end_row(sieve->segment, node);
    const size_t clause_count = sieve->clauses.count;
    WpLook look = {.at_most = end - first, .exact = clause_count <= 1, .clause = -1};
    if (sieve->grams.count && !may_have_grams(sieve, first, end)) return (WpLook){0};
    for (size_t i = 0; i < sieve->checks.count; i++) {
        const WpFilter *check = sieve->checks.items[i];
        const WpCover cover = wp_filter_is_shape(check)
                                  ? wp_filter_cover(check, wp_node_bounds(sieve->segment, node)->box)
                                  : WP_COVER_SOME;
        if (cover == WP_COVER_NONE) return (WpLook){0};
        look.exact &= cover == WP_COVER_ALL;
        sieve->meter->steps += check->regions ? WP_REGION_TEST_STEPS : 0;
    }
    for (size_t i = 0; i < clause_count && look.at_most; i++) {
        const WpClause clause = sieve->clauses.items[i];
        const uint32_t count = count_between(sieve, clause, first, end);
        look.exact &= !clause.overlapping;
        if (count > look.at_most) continue;
        look.at_most = count;
        look.clause = (int)i;
    }
    look.listable = look.at_most <= FEW_ROWS || (sieve->grams.count && end - first <= WP_BLOCK_ROWS);
    return look;
}

static uint32_t list_clause(const WpSieve *sieve, WpClause clause, uint32_t first, uint32_t end, uint32_t *rows)
{
    uint32_t count = 0;
    for (uint32_t list = clause.first; list < clause.end; list++) {
        const WpPostings found = between(sieve, list, first, end);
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

static bool passes(const WpSieve *sieve, int listed_clause, uint32_t row)
{
    for (int i = 0; i < (int)sieve->clauses.count; i++)
        if (i != listed_clause && !count_between(sieve, sieve->clauses.items[i], row, row + 1)) return false;
    for (size_t i = 0; i < sieve->checks.count; i++)
        if (!wp_filter_matches(sieve->checks.items[i], &sieve->segment->table, row, sieve->meter)) return false;
    return true;
}

uint32_t wp_sieve_list(const WpSieve *sieve, WpNode node, WpLook look, uint32_t rows[WP_SIEVE_ROWS_MAX])
{
    const uint32_t first = wp_node_first_row(node), end = wp_node_end_row(sieve->segment, node);
    uint32_t count = 0, kept = 0;
    if (look.clause >= 0)
        count = list_clause(sieve, sieve->clauses.items[look.clause], first, end, rows);
    else
        for (uint32_t row = first; row < end; row++)
            rows[count++] = row;
    if (look.exact) return count;
    for (uint32_t i = 0; i < count; i++)
        if (passes(sieve, look.clause, rows[i])) rows[kept++] = rows[i];
    return kept;
}
