#include "index/filter_plan.h"
#include "model/table_columns.h"

enum { GRAMS_MAX = 16 };

/* How well some terms stand for a filter. */
typedef enum { NO_FIT, LOOSE_FIT /* they hold every match, and more */, EXACT_FIT } Fit;

static void add_term(WpFilterPlan *plan, WpTermType type, const char *key, const char *value)
{
    const size_t start = plan->text.size;
    if (value)
        wp_pair_add(&plan->text, wp_span_of_text(key), wp_span_of_text(value));
    else
        wp_bytes_add_text(&plan->text, key);
    wp_vector_push(&plan->terms, (WpFilterTerm){.type = type, .start = start, .size = plan->text.size - start});
}

static Fit add_terms(WpFilterPlan *plan, const WpFilter *filter, WpClause *clause);

static Fit add_alternatives(WpFilterPlan *plan, const WpFilter *any, WpClause *clause)
{
    const size_t before = plan->terms.count;
    Fit fit = EXACT_FIT;
    for (const WpFilter *child = any->children; child && fit != NO_FIT; child = child->next) {
        const Fit its = add_terms(plan, child, clause);
        fit = MIN(fit, its);
    }
    if (fit == NO_FIT) plan->terms.count = before;
    clause->overlapping = true;
    return fit;
}

static Fit add_categories(WpFilterPlan *plan, const WpFilter *filter, WpClause *clause)
{
    WP_FOR_EACH (category, &filter->categories)
        wp_vector_push(&plan->terms, (WpFilterTerm){.type = WP_TERM_CATEGORY, .start = *category});
    clause->overlapping = filter->categories.count > 1;
    return EXACT_FIT;
}

static Fit add_terms(WpFilterPlan *plan, const WpFilter *filter, WpClause *clause)
{
    if (filter->type == WP_FILTER_CATEGORY) return add_categories(plan, filter, clause);
    if (filter->type == WP_FILTER_OR) return add_alternatives(plan, filter, clause);
    for (const WpFilter *child = filter->children; child && filter->type == WP_FILTER_AND; child = child->next)
        if (add_terms(plan, child, clause) != NO_FIT) return LOOSE_FIT;
    const bool negated = filter->type == WP_FILTER_NOT;
    const WpFilter *test = negated ? filter->children : filter;
    if (!test || !test->key || test->operand != WP_OPERAND_TAG || (test->type == WP_FILTER_IS_NULL && !negated))
        return NO_FIT;
    const bool lists_values = test->type == WP_FILTER_TAG || test->type == WP_FILTER_IN || test->order == WP_EQUAL;
    if (lists_values && test->values && !test->lowered && !negated) {
        for (GStrv value = test->values; *value && wp_work_spend(plan->meter, g_strv_length(value), NULL); value++)
            if (!g_strv_contains((const char *const *)value + 1, *value))
                add_term(plan, test->type == WP_FILTER_TAG ? WP_TERM_TAG : WP_TERM_VALUE, test->key, *value);
        return EXACT_FIT;
    }
    /* Any other test is true, or negated is true, only of a place that has the key. */
    add_term(plan, WP_TERM_KEY, test->key, NULL);
    return test->type == WP_FILTER_TAG || test->type == WP_FILTER_IS_NULL ? EXACT_FIT : LOOSE_FIT;
}

static Fit add_hours_keys(WpFilterPlan *plan, WpClause *clause)
{
    for (const char *const *key = wp_hours_keys; *key; key++)
        add_term(plan, WP_TERM_KEY, *key, NULL);
    clause->overlapping = true;
    return LOOSE_FIT;
}

static void add_grams(WpFilterPlan *plan, const char *text)
{
    if (strlen(text) > (plan->text_sought ? strlen(plan->text_sought) : 0)) plan->text_sought = text;
    uint32_t recent = 0;
    for (size_t i = 0; text[i] && i < GRAMS_MAX; i++) {
        recent = recent << 8 | (uint8_t)text[i];
        if (i >= 2 || !text[i + 1]) wp_vector_push(&plan->grams, wp_gram_hash(recent & 0xffffff));
    }
}

bool wp_filter_plan_init(WpFilterPlan *plan, WpIndex *index, const WpFilter *all, WpWorkMeter *meter, GError **error)
{
    plan->meter = meter;
    plan->index = index;
    for (const WpFilter *filter = all->children; filter; filter = filter->next) {
        if (filter->type == WP_FILTER_TEXT) add_grams(plan, filter->text);
        WpClause clause = {.first = plan->terms.count};
        const Fit fit = filter->type == WP_FILTER_OPEN && wp_manifest_is_table(wp_index_layer(index)->manifest)
                            ? add_hours_keys(plan, &clause)
                            : add_terms(plan, filter, &clause);
        clause.end = plan->terms.count;
        if (fit != NO_FIT) wp_vector_push(&plan->clauses, clause);
        if (fit != EXACT_FIT) wp_vector_push(&plan->checks, filter);
    }
    WpCheckedFile *directory = NULL;
    if (plan->terms.count && !wp_index_directory(index, &directory, meter->deadline, error)) return false;
    plan->directory_end = directory ? wp_index_tier_start(index, 0) : 0;
    for (size_t i = 0; i < plan->terms.count && plan->directory_end; i++) {
        WpFilterTerm *term = &plan->terms.items[i];
        const uint32_t hash = term->type == WP_TERM_CATEGORY
                                  ? wp_category_term(term->start)
                                  : wp_text_term((WpSpan){wp_bytes_span(&plan->text).data + term->start, term->size});
        if (!wp_directory_find(directory, hash, &term->segments)) plan->directory_end = 0;
    }
    return wp_work_spend(meter, plan->terms.count, error);
}

void wp_filter_plan_clear(WpFilterPlan *plan)
{
    wp_bytes_clear(&plan->text);
    wp_vector_clear(&plan->terms);
    wp_vector_clear(&plan->clauses);
    wp_vector_clear(&plan->grams);
    wp_vector_clear(&plan->checks);
    wp_vector_clear(&plan->lists);
    wp_vector_clear(&plan->bound_clauses);
}

bool wp_filter_plan_excludes(const WpFilterPlan *plan, const WpIndexNode *node)
{
    for (size_t i = 0; node->last < plan->directory_end && i < plan->clauses.count; i++) {
        const WpClause clause = plan->clauses.items[i];
        uint32_t term = clause.first;
        while (term < clause.end && !wp_segment_list_meets(plan->terms.items[term].segments, node->first, node->last))
            term++;
        plan->meter->steps += term - clause.first;
        if (term == clause.end) return true;
    }
    WP_FOR_EACH (check, &plan->checks) {
        plan->meter->steps += (*check)->regions ? WP_REGION_TEST_STEPS : 0;
        if (wp_filter_is_spatial(*check) && wp_filter_cover(*check, node->bounds.box) == WP_COVERAGE_NONE) return true;
    }
    return false;
}
