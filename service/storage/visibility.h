/* The stored setting that makes a dataset or a set of regions public or private. It is a file of its own, so that no
 * rollback changes it, and no job's lease delays a change. */
#pragma once
#include "model/manifest.h"
#include "model/rights.h"
#include "storage/store.h"

char *wp_dataset_visibility_path(const char *dataset);

/* A damaged file counts as private. */
WP_MUST_USE bool wp_visibility_read(WpStore *store, const char *path, WpVisibility *visibility,
                                    const WpDeadline *deadline, GError **error);
/* WP_VISIBILITY_UNSET removes the file. */
WP_MUST_USE bool wp_visibility_write(WpStore *store, const char *path, WpVisibility visibility,
                                     const WpDeadline *deadline, GError **error);

/* An import hides a dataset before its version is published, and shows it only afterwards, so that no private row is
 * public in between. The first also drops a setting that has outlived a dataset of the same name. */
WP_MUST_USE bool wp_visibility_before_commit(WpStore *store, const WpManifest *manifest, const WpDeadline *deadline,
                                             GError **error);
WP_MUST_USE bool wp_visibility_after_commit(WpStore *store, const WpManifest *manifest, const WpDeadline *deadline,
                                            GError **error);

/* With no setting, only OSM data is public. The manifest is NULL for one that cannot be read. */
static inline bool wp_is_public(WpVisibility visibility, const WpManifest *manifest)
{
    if (visibility != WP_VISIBILITY_UNSET) return visibility == WP_VISIBILITY_PUBLIC;
    return manifest && !wp_manifest_is_table(manifest);
}
