/* The guards that keep a mistaken import from replacing a dataset, and the commit of one that passes them. */
#pragma once
#include "storage/versions.h"

/* For a dataset that is named after `file_name`. Fails with WP_ERROR_CONFLICT if it came from another file. A NULL name
 * stands for an upload that has none, which replaces nothing. */
WP_MUST_USE bool wp_replace_check_name(WpStore *store, const char *dataset, const char *file_name,
                                       const WpDeadline *deadline, GError **error);

/* The same, when the name of the dataset's source is known. */
WP_MUST_USE bool wp_replace_check_source(const char *dataset, const char *source_name, const char *file_name,
                                         GError **error);

/* Whether a job may leave so many places without force=true. */
bool wp_replace_keeps_half(uint64_t places, uint64_t before);
/* Whether this version may replace the published one, by its name and by its number of places. */
WP_MUST_USE bool wp_replace_check(WpStore *store, const WpManifest *manifest, const WpDeadline *deadline,
                                  GError **error);

/* Writes the manifest of a version whose parts are stored, publishes it, and retires versions as wp_history_retire
 * does. It is safe to repeat. */
WP_MUST_USE bool wp_replace_commit(WpStore *store, WpLease *lease, const WpManifest *manifest, WpSpan manifest_text,
                                   unsigned keep_versions, const WpDeadline *deadline, GError **error);
