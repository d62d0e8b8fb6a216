/* Regions are held as a JSON tree, which can take a hundred times the bytes that were sent. */
#pragma once

#include "base/error.h"

/* About how many bytes of memory each kind of JSON value takes. */
enum { WP_COST_OBJECT = 256, WP_COST_ARRAY = 112, WP_COST_VALUE = 48 };

/* Takes `bytes` from *budget, or fails with WP_ERROR_TOO_LARGE. */
WP_MUST_USE bool wp_budget_spend(uint64_t *budget, uint64_t bytes, GError **error);
