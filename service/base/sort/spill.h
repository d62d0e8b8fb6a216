/* Writes sorted runs to disk. */
#pragma once
#include "base/sort/runs.h"

/* It keeps its range. */
void wp_spill_clear(WpSpill *spill);

/* Writes a sorted run, and empties it. Any thread may call. */
WP_MUST_USE bool wp_spill_run(WpSorter *sorter, WpRun *run, GError **error);

/* Maps the runs. If there are thousands, it first merges them into fewer, since each slice looks at each run. */
WP_MUST_USE bool wp_spill_close(WpSorter *sorter, GError **error);
