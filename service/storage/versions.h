/* How datasets and their versions lie in a store. docs/format.md has the layout. */
#pragma once
#include "model/manifest.h"
#include "storage/history.h"
#include "storage/store.h"

#define WP_HISTORY_FILE "history.json"

char *wp_version_path(const char *dataset, const char *version);
char *wp_manifest_path(const char *dataset, const char *version);
char *wp_part_path(const char *dataset, const char *version, const char *cell);

/* The folder in a version that has a layer's parts. */
static inline const char *wp_layer_folder(WpLayer layer)
{
    return layer == WP_LAYER_PLACES ? "data" : wp_layer_name(layer);
}

/* The published version's id. WP_ERROR_NOT_FOUND when there is none. */
WP_MUST_USE char *wp_current_read(WpStore *store, const char *dataset, const WpDeadline *deadline, GError **error);

/* Publishes the version. This single write is the commit point. */
WP_MUST_USE bool wp_current_write(WpStore *store, WpLease *lease, const char *dataset, const char *version,
                                  const WpDeadline *deadline, GError **error);

/* Makes the dataset unpublished. The caller holds its lease. */
WP_MUST_USE bool wp_current_remove(WpStore *store, WpLease *lease, const char *dataset, const WpDeadline *deadline,
                                   GError **error);

WP_MUST_USE WpManifest *wp_manifest_read(WpStore *store, const char *dataset, const char *version,
                                         const WpDeadline *deadline, GError **error);

/* Sets *manifest to that of the published version, or to NULL if there is none. */
WP_MUST_USE bool wp_published_read(WpStore *store, const char *dataset, WpManifest **manifest,
                                   const WpDeadline *deadline, GError **error);

/* A part's bytes, checked against the manifest. */
WP_MUST_USE GBytes *wp_part_read(WpStore *store, const WpManifest *manifest, size_t part, const WpDeadline *deadline,
                                 GError **error);

/* The dataset's record, with whatever CURRENT names as the published version. A missing or damaged record is empty, so
 * it allows no removal. */
WP_MUST_USE bool wp_history_read(WpStore *store, const char *dataset, WpHistory *history, const WpDeadline *deadline,
                                 GError **error);
WP_MUST_USE bool wp_history_write(WpStore *store, WpLease *lease, const char *dataset, const WpHistory *history,
                                  const WpDeadline *deadline, GError **error);

/* Notes which of the kept versions are updates, before any is retired. `latest` is the manifest of one of them, and the
 * others are read only if the record does not say. */
void wp_history_note_updates(WpStore *store, const WpManifest *latest, WpHistory *history, const WpDeadline *deadline);

/* The ids of all the dataset's version folders, whole or not, from the highest down. */
WP_MUST_USE GPtrArray *wp_version_folders(WpStore *store, const char *dataset, const WpDeadline *deadline,
                                          GError **error);

/* The ids of the kept versions, the newest first. Those that have a manifest but are not on record, as when somebody
 * has copied them in, are placed by their ids. */
WP_MUST_USE GPtrArray *wp_versions_kept(WpStore *store, const char *dataset, const WpHistory *history,
                                        const WpDeadline *deadline, GError **error);

/* How thoroughly parts are compared with their manifest. */
typedef enum { WP_VERIFY_SIZES, WP_VERIFY_CHECKSUMS } WpVerifyDepth;

/* Compares each part with the manifest. Fails with WP_ERROR_DAMAGED at the first that is missing or differs. */
WP_MUST_USE bool wp_version_verify(WpStore *store, const WpManifest *manifest, WpVerifyDepth depth,
                                   const WpDeadline *deadline, GError **error);

/* A remote store checks its own bytes, and reading them all would be slow. */
static inline WpVerifyDepth wp_verify_usual_depth(const WpStore *store)
{
    return store->remote ? WP_VERIFY_SIZES : WP_VERIFY_CHECKSUMS;
}

static inline bool wp_ids_contain(GPtrArray *ids, const char *id)
{
    return g_ptr_array_find_with_equal_func(ids, id, g_str_equal, NULL);
}
