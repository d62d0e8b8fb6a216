/* A store, together with the settings for keeping its versions. */
#pragma once
#include "codec/parquet/compression.h"
#include "model/manifest.h"
#include "storage/store.h"

/* Lets another system follow a dataset's versions, as Hive does with its tables and views. Any thread may call, and
 * each call is safe to repeat. */
typedef struct WpVersionHooks {
    /* Called before a version is published, so that a failure can still stop it. */
    bool (*prepare)(struct WpVersionHooks *hooks, const WpManifest *manifest, const WpDeadline *deadline,
                    GError **error);
    /* Called once the version is the current one. */
    bool (*publish)(struct WpVersionHooks *hooks, const WpManifest *manifest, const WpDeadline *deadline,
                    GError **error);
    /* Called before versions are removed, with the ids of those that stay. With none, the dataset itself goes. */
    bool (*prune)(struct WpVersionHooks *hooks, const char *dataset, GPtrArray *kept, const WpDeadline *deadline,
                  GError **error);
} WpVersionHooks;

/* What jobs, the catalog and tidying need to know of the store. It borrows everything, and does not change once it is
 * made. */
typedef struct {
    WpStore *store;
    WpVersionHooks *hooks;  /* or NULL */
    const char *index_root; /* the folder of the local indexes, or NULL in a process that keeps none */
    unsigned keep_versions; /* or 0, for the number that each dataset was last given */
    int64_t grace_us;       /* how long a retired version stays, which is longer than any query that began on it */
    double retry_s;         /* how long a job retries a hook whose server is away */
    WpParquetCodec codec;   /* of new parts */
} WpStorage;
