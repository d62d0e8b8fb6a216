/* Rewrites a version of an older format as a new version, which takes its place. A kill at any step loses nothing,
 * since the old version is only retired, and only once the new one is whole. */
#pragma once
#include "storage/storage.h"

static inline bool wp_migration_is_due(const WpManifest *manifest)
{
    return manifest->format == 1;
}

/* The id of the version that this one becomes. It is always the same, so an attempt can finish what another began. */
char *wp_migration_target(const char *version);

/* Migrates the published version, or does nothing if another is published by now. Fails with WP_ERROR_BUSY while
 * somebody else holds the lease. */
WP_MUST_USE bool wp_migrate(const WpStorage *storage, const WpManifest *old, unsigned threads,
                            const WpDeadline *deadline, GError **error);
