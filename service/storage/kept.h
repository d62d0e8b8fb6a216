/* The OSM data that an updatable version keeps in the store. Its extracts are shared with later versions, and its
 * changes and deletions are its own. A file is stored as numbered pieces in a folder, since the store takes each whole.
 */
#pragma once
#include "base/source.h"
#include "model/manifest.h"
#include "storage/store.h"

/* An extract's folder is named so, with the id of the version that brought it. */
#define WP_KEPT_PREFIX "_extract-"

char *wp_kept_extract_folder(const char *dataset, const char *version);
/* `name` is "changes", "deletions" or "floors". */
char *wp_kept_own_folder(const char *dataset, const char *version, const char *name);

/* Returns the file's description for the manifest, {"size", "crc32"}. */
WP_MUST_USE json_t *wp_kept_put(WpStore *store, const char *folder, const WpSource *source, const WpDeadline *deadline,
                                GError **error);

/* These append the manifest's extracts, or the one of its own files with this name, to a temporary source. */
WP_MUST_USE bool wp_kept_get_extracts(WpStore *store, const WpManifest *manifest, WpSource *out,
                                      const WpDeadline *deadline, GError **error);
WP_MUST_USE bool wp_kept_get_own(WpStore *store, const WpManifest *manifest, const char *name, WpSource *out,
                                 const WpDeadline *deadline, GError **error);

/* Fails with WP_ERROR_DAMAGED if a piece is missing or has the wrong size, or `by_checksum` the wrong bytes. */
WP_MUST_USE bool wp_kept_verify(WpStore *store, const WpManifest *manifest, bool by_checksum,
                                const WpDeadline *deadline, GError **error);

/* Whether the version needs the extract that this other version brought. */
bool wp_kept_uses(const WpManifest *manifest, const char *version);
