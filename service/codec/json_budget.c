#include "codec/json_budget.h"

bool wp_budget_spend(uint64_t *budget, uint64_t bytes, GError **error)
{
    if (bytes > *budget)
        return wp_fail(error, WP_ERROR_TOO_LARGE,
                       "the regions need more than the limit that --memory sets: simplify them, or raise it");
    *budget -= bytes;
    return true;
}
