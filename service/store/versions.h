/* How datasets and their versions lie in a store. docs/format.md has the layout. */
#pragma once
#include "formats/manifest.h"
#include "store/store.h"

char *wp_version_path(const char *dataset, const char *version);
char *wp_manifest_path(const char *dataset, const char *version);
char *wp_part_path(const char *dataset, const char *version, const char *cell);

/* The published version's id. WP_ERROR_NOT_FOUND when there is none. */
WP_MUST_USE char *wp_current_read(WpStore *store, const char *dataset, const WpWatch *watch, GError **error);

/* The one commit. */
WP_MUST_USE bool wp_current_write(WpStore *store, WpLease *lease, const char *dataset, const char *version,
                                  const WpWatch *watch, GError **error);

/* Makes the dataset unpublished. The caller holds its lease. */
WP_MUST_USE bool wp_current_remove(WpStore *store, const char *dataset, const WpWatch *watch, GError **error);

WP_MUST_USE WpManifest *wp_manifest_read(WpStore *store, const char *dataset, const char *version, const WpWatch *watch,
                                         GError **error);

/* A part's bytes, checked against the manifest. */
WP_MUST_USE GBytes *wp_part_read(WpStore *store, const WpManifest *manifest, size_t part, const WpWatch *watch,
                                 GError **error);

/* Waits for the lease for as long as the watch allows. */
WP_MUST_USE WpLease *wp_lease_await(WpStore *store, const char *dataset, const char *job, const WpWatch *watch,
                                    GError **error);

/* A dataset's versions, as arrays of ids. */
typedef struct {
    GPtrArray *live; /* the published one, and those replaced within the grace period */
    GPtrArray *dead; /* older ones, and those never published: a running job's too, unless the lease is held */
} WpVersions;

WP_MUST_USE bool wp_versions_list(WpStore *store, const char *dataset, int64_t grace_us, WpVersions *versions,
                                  const WpWatch *watch, GError **error);
void wp_versions_clear(WpVersions *versions);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpVersions, wp_versions_clear)

static inline bool wp_ids_contain(GPtrArray *ids, const char *id)
{
    return g_ptr_array_find_with_equal_func(ids, id, g_str_equal, NULL);
}
