/* A whole import in one process: the pump, and its drains on threads beside it. */
#pragma once
#include "ingest/ingest.h"

/* A version that was not committed is removed again. `lease` is the dataset's. */
WP_MUST_USE bool wp_import_run(const WpImport *import, WpLease *lease, const WpWatch *watch, GError **error);

/* For a resumed job, which may have `committed` before it was killed: then this finishes it. Fails if a later import
 * has overtaken it, which is one whose version is not in the array `earlier`. If that is NULL, none counts as later. */
WP_MUST_USE bool wp_import_catch_up(const WpImport *import, WpLease *lease, const json_t *earlier, bool *committed,
                                    const WpWatch *watch, GError **error);
