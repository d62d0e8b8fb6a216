/* The steps that write a new version into the store and publish it. Each is safe to repeat. */
#pragma once
#include "base/vector.h"
#include "storage/storage.h"

/* A version that a job is writing. It borrows everything. */
typedef struct WpNewVersion {
    const WpStorage *storage;
    WpLease *lease; /* the dataset's */
    const char *dataset, *version;
    bool resumed; /* an earlier run of the job may have stored some of its parts */
    /* For a job that writes without the lease, and otherwise NULL. It is called once every part is stored, and takes
     * `lease`. */
    bool (*begin_commit)(const struct WpNewVersion *target, GError **error);
} WpNewVersion;

WP_MUST_USE bool wp_new_version_put(const WpNewVersion *target, const char *cell, GBytes *parquet,
                                    const WpDeadline *deadline, GError **error);

/* Whether an earlier run of the job has stored exactly these bytes for the part. */
bool wp_new_version_has(const WpNewVersion *target, const char *cell, GBytes *parquet, const WpDeadline *deadline);

/* Appends the numbers of the manifest's parts that the store lacks. */
WP_MUST_USE bool wp_new_version_find_missing(const WpNewVersion *target, const WpManifest *manifest,
                                             WpU32Vector *missing, const WpDeadline *deadline, GError **error);

/* Removes what earlier attempts left in the version's folder, and runs the `prepare` hook. */
WP_MUST_USE bool wp_new_version_prepare(const WpNewVersion *target, const WpManifest *manifest,
                                        const WpDeadline *deadline, GError **error);

/* Publishes the version with this manifest if the store has all its parts. Otherwise it appends the numbers of those
 * that it lacks to `missing`, which begins empty, and still returns true. */
WP_MUST_USE bool wp_new_version_commit(const WpNewVersion *target, GBytes *manifest_text, WpU32Vector *missing,
                                       const WpDeadline *deadline, GError **error);

/* Runs the `publish` hook, which is the last step of a commit. */
WP_MUST_USE bool wp_storage_announce(const WpStorage *storage, const WpManifest *manifest, const WpDeadline *deadline,
                                     GError **error);

/* A write that was broken off leaves its draft beside the file. The caller holds the dataset's lease. */
WP_MUST_USE bool wp_store_remove_drafts(WpStore *store, const char *beside, const WpDeadline *deadline, GError **error);
