#include "codec/json_budget.h"

bool wp_budget_spend(uint64_t *budget, uint64_t bytes, GError **error)
{
    if (bytes > *budget)
        return wp_fail(error, WP_ERROR_TOO_LARGE,
                       "the regions need more than the limit that --memory sets: simplify them, or raise it");
    *budget -= bytes;
    return true;
}

uint64_t wp_json_cost(WpSpan text)
{
    static const uint16_t costs[256] = {
        ['{'] = WP_COST_OBJECT, ['['] = WP_COST_ARRAY, [','] = WP_COST_VALUE, [':'] = 2 * WP_COST_VALUE};
    uint64_t cost = text.size;
    for (size_t i = 0; i < text.size; i++)
        cost += costs[(uint8_t)text.data[i]];
    return cost;
}
