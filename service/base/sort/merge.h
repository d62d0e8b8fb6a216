/* Visits the entries of several sorted runs in order. */
#pragma once
#include "base/sort/runs.h"

typedef bool (*WpEntryVisitor)(void *context, const WpRun *run, WpSortEntry entry, GError **error);

/* No stretch is empty. Equal keys come in any order. */
WP_MUST_USE bool wp_stretches_merge(const WpStretches *stretches, WpEntryVisitor visit, void *context, GError **error);
