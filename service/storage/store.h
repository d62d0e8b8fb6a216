/* Where datasets are kept: a folder, HDFS or S3. Paths are relative to its root. Any thread may call it, and every call
 * may be repeated safely. */
#pragma once
#include "base/bytes.h"
#include "base/deadline.h"

/* The file in a dataset's folder that names its published version. */
#define WP_CURRENT_FILE "CURRENT"
/* The one that says whether it is public. */
#define WP_VISIBILITY_FILE "access.json"
/* A feed's URL may hold a password, so a store lets only its owner and group read the files in this folder. */
#define WP_FEEDS_FOLDER "_feeds"

typedef struct WpStore WpStore;
typedef struct WpLease WpLease;

/* A stored file's size and time. */
typedef struct {
    uint64_t size;
    int64_t modified_us; /* since 1970 */
} WpFileInfo;

struct WpStore {
    /* The file appears whole and durable, or not at all, replacing any other. */
    bool (*put)(WpStore *store, const char *path, WpSpan bytes, const WpDeadline *deadline, GError **error);
    /* These two fail with WP_ERROR_NOT_FOUND for a missing file. */
    GBytes *(*get)(WpStore *store, const char *path, const WpDeadline *deadline, GError **error);
    bool (*stat)(WpStore *store, const char *path, WpFileInfo *info, const WpDeadline *deadline, GError **error);
    /* Up to `size` bytes from the offset on. It fails in the same way. */
    GBytes *(*get_range)(WpStore *store, const char *path, uint64_t offset, size_t size, const WpDeadline *deadline,
                         GError **error);

    /* Replaces all of a file from the offset on, and makes the file durable. The caller holds the dataset's lease.
     * It is NULL in a store that cannot append, or whose leases can be lost. */
    bool (*append)(WpStore *store, const char *path, uint64_t offset, WpSpan bytes, GError **error);

    /* Changes the fingerprint if it can, so that other processes look at the dataset. */
    void (*touch)(WpStore *store, const char *dataset, const WpDeadline *deadline);

    /* A missing folder has no names. */
    GStrv (*list)(WpStore *store, const char *path, const WpDeadline *deadline, GError **error);
    /* A number that changes when a dataset comes or goes, or its CURRENT or access.json is replaced. It is far
     * cheaper than reading them, and may also change for other reasons. */
    bool (*fingerprint)(WpStore *store, uint64_t *fingerprint, const WpDeadline *deadline, GError **error);
    /* Removes a file or a tree, if it is there. */
    bool (*remove)(WpStore *store, const char *path, const WpDeadline *deadline, GError **error);
    /* The right to change a dataset, shared by all who give the same job id, and freed by their death. Fails with
     * WP_ERROR_BUSY while another job has it. */
    WpLease *(*lease)(WpStore *store, const char *dataset, const char *job, const WpDeadline *deadline, GError **error);
    /* As `put` and `remove`, but once the lease is lost they change nothing and fail with WP_ERROR_CONFLICT, however
     * long the caller was paused in between. */
    bool (*put_fenced)(WpStore *store, WpLease *lease, const char *path, WpSpan bytes, const WpDeadline *deadline,
                       GError **error);
    bool (*remove_fenced)(WpStore *store, WpLease *lease, const char *path, const WpDeadline *deadline, GError **error);

    void (*free)(WpStore *store);
    const char *kind; /* what messages call it */
    char *url;        /* of its root, for other programs */
    bool remote;
    /* Makes durable what a killed process left under the path, and the folders above. NULL in a store with no need. */
    bool (*sync)(WpStore *store, const char *path, GError **error);
};

/* As `get`, but a missing file is no failure, and sets *bytes to NULL. */
WP_MUST_USE static inline bool wp_store_get_optional(WpStore *store, const char *path, GBytes **bytes,
                                                     const WpDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    *bytes = store->get(store, path, deadline, &cause);
    return *bytes || wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &cause);
}

/* Sets *exists. It fails only if the store cannot tell. */
WP_MUST_USE static inline bool wp_store_has(WpStore *store, const char *path, bool *exists, const WpDeadline *deadline,
                                            GError **error)
{
    g_autoptr(GError) cause = NULL;
    *exists = store->stat(store, path, &(WpFileInfo){0}, deadline, &cause);
    return *exists || wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &cause);
}

struct WpLease {
    void (*release)(WpLease *lease);
};

static inline void wp_lease_release(WpLease *lease)
{
    lease->release(lease);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpLease, wp_lease_release)

WpStore *wp_folder_store_new(const char *root);
