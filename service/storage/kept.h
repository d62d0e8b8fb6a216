/* The OSM data that an updatable version keeps in the store. Its extracts are shared with later versions, and its
 * changes and deletions are its own. A file is stored as numbered pieces in a folder, since the store takes each whole.
 */
#pragma once
#include "base/source.h"
#include "model/manifest.h"
#include "storage/store.h"

/* An extract's folder has this prefix, and then the id of the version that brought it. */
#define WP_KEPT_PREFIX "_extract-"

char *wp_kept_extract_folder(const char *dataset, const char *version);
/* A version's own files, which docs/format.md describes. The changes, deletions and floors are PBFs with all its
 * diffs. The links and members say which objects a diff affects. The blocks index the others and the extracts. */
typedef enum {
    WP_KEPT_CHANGES,
    WP_KEPT_DELETIONS,
    WP_KEPT_FLOORS,
    WP_KEPT_LINKS,
    WP_KEPT_MEMBERS,
    WP_KEPT_BLOCKS,
    WP_KEPT_END
} WpKeptFile;
/* Where a file is named by its number, this stands for the extracts, joined end to end. */
enum { WP_KEPT_EXTRACTS = UINT8_MAX };

static inline const char *wp_kept_name(WpKeptFile file)
{
    return (const char *const[]){"changes", "deletions", "floors", "links", "members", "blocks"}[file];
}
char *wp_kept_own_folder(const char *dataset, const char *version, WpKeptFile file);

/* Returns the file's description for the manifest, {"size", "crc32"}. */
WP_MUST_USE json_t *wp_kept_put(WpStore *store, const char *folder, const WpSource *source, const WpDeadline *deadline,
                                GError **error);

/* These append the manifest's extracts, or one of its own files, to a temporary source. */
WP_MUST_USE bool wp_kept_get_extracts(WpStore *store, const WpManifest *manifest, WpSource *out,
                                      const WpDeadline *deadline, GError **error);
WP_MUST_USE bool wp_kept_get_own(WpStore *store, const WpManifest *manifest, WpKeptFile file, WpSource *out,
                                 const WpDeadline *deadline, GError **error);

/* Some bytes of a file, which are checked against their own sum. */
WP_MUST_USE GBytes *wp_kept_get_range(WpStore *store, const WpManifest *manifest, unsigned file, WpCrcRange range,
                                      const WpDeadline *deadline, GError **error);

/* Fails with WP_ERROR_DAMAGED if a piece is missing or has the wrong size, or `by_checksum` the wrong bytes. */
WP_MUST_USE bool wp_kept_verify(WpStore *store, const WpManifest *manifest, bool by_checksum,
                                const WpDeadline *deadline, GError **error);

/* Whether the version needs the extract that this other version brought. */
bool wp_kept_uses(const WpManifest *manifest, const char *version);
/* Lists a diff as applied in a manifest's `kept`, which forgets all but the latest thousand. */
void wp_kept_add_diff(json_t *kept, json_t *checksum);
