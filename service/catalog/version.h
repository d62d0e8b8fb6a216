/* One version of a dataset. It can be queried for as long as a reference is held, even after it was replaced. */
#pragma once
#include "base/threads.h"
#include "index/cached_file.h"
#include "index/columns.h"
#include "index/datasets.h"
#include "ingest/version_terms.h"
#include "storage/log.h"
#include "travel/network.h"

/* A version's manifest together with its local index, or the same after some changes from its log. It never changes,
 * and is counted by references. */
typedef struct WpVersion {
    WpManifest *manifest;
    WpIndex *indexes[WP_LAYER_END];
    WpCachedFile lexicon;
    WpDatasets datasets;                   /* its own, or those of its members */
    WP_VECTOR(struct WpVersion *) members; /* none unless it joins several */
    atomic_int references;
    struct WpVersion *base; /* the version without any change, which may be this one */
    WpOverlay *overlay;     /* NULL for the base */

    /* Only the base has these. */
    WpLog *log;
    WpNetworkCache network;
    pthread_mutex_t completing;
    const WpVersionTerms *fresh_terms; /* or NULL */
    /* Set by wp_version_complete_index, and read only once `index_complete` is true. */
    uint64_t index_size;
    atomic_bool index_complete;
    int64_t announce_at_us; /* when the `publish` hook is next due; only the health probe uses it */
    pthread_mutex_t mutex;  /* for what follows, which is found at its first use */
    json_t *summary;
    WpTagColumns columns[WP_LAYER_END];
    bool has_columns[WP_LAYER_END];
} WpVersion;

/* Reads only the manifest. It can be queried at once, though a query may have to wait for its part of the index. */
WP_MUST_USE WpVersion *wp_version_open(WpStore *store, const char *index_root, const char *dataset, const char *id,
                                       const WpDeadline *deadline, GError **error);

/* The same for a manifest that need not be stored yet, which it takes over. */
WpVersion *wp_version_new(WpStore *store, const char *index_root, WpManifest *manifest);

/* Gives a reference to a version of the named dataset, which is the one with this id unless that is NULL. */
typedef WpVersion *WpVersionOpener(void *context, const char *dataset, const char *id, GError **error);

/* Opens several datasets as one. `names` and `ids` are lists with commas, and `ids` may be NULL. Of a version that
 * joins several, only `datasets` and `members` count, and the manifest is the first one's. */
WP_MUST_USE WpVersion *wp_version_join(const char *names, const char *ids, WpVersionOpener *open, void *context,
                                       GError **error);

/* The version of the dataset with this number in `datasets`. */
static inline WpVersion *wp_version_member(WpVersion *version, unsigned number)
{
    return version->members.count ? version->members.items[number] : version;
}

/* The attributions of its datasets, joined in a new text. NULL if none has one. */
char *wp_version_attribution(WpVersion *version);

/* Adds one more dataset's attribution to such a text, unless that has it already. */
void wp_attribution_add(char **all, const WpManifest *manifest);

WpVersion *wp_version_ref(WpVersion *version);
void wp_version_unref(WpVersion *version);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpVersion, wp_version_unref)

/* For the import that has just written the files of the parts, has gathered these terms on the way, and has so much
 * memory to spare for the lexicon. */
void wp_version_mark_fresh(WpVersion *version, const WpVersionTerms *terms, uint64_t memory);

/* Whether wp_version_complete_index has anything to do. It reads no file. */
bool wp_version_needs_indexing(const WpVersion *version);

/* Builds whatever the indexes lack, and fails while any part is beyond repair. */
WP_MUST_USE bool wp_version_complete_index(WpVersion *version, unsigned threads, const WpDeadline *deadline,
                                           GError **error);

/* The layer's flat columns, which are found at their first use and live as long as the version. */
WP_MUST_USE const WpTagColumns *wp_version_columns(WpVersion *version, WpLayer layer, const WpDeadline *deadline,
                                                   GError **error);
/* The wp_index_summary of the places, which is also found at its first use. The base's index must be complete. */
WP_MUST_USE const json_t *wp_version_summary(WpVersion *version, const WpDeadline *deadline, GError **error);
