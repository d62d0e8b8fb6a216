/* `serve FILE` and --if-changed import a file only if it differs from what they last imported, so that they undo no
 * upload and no rollback. The dataset's history remembers that file. */
#pragma once
#include "base/source.h"
#include "jobs/spec.h"
#include "storage/storage.h"

/* Sets *unchanged_in to the id of the version that was made from this very file in this very way, or to NULL if the
 * spec must be run. In that case it marks the spec, so that its job notes the file. */
WP_MUST_USE bool wp_last_file_compare(const WpStorage *storage, WpJobSpec *spec, unsigned threads, char **unchanged_in,
                                      const WpDeadline *deadline, GError **error);

/* Whether the manifest's version was made from this very file, with these options. */
bool wp_source_is_published(const WpSource *source, const WpImportOptions *options, const WpManifest *manifest,
                            unsigned threads, const WpDeadline *deadline);

/* Remembers the file that this version was made from. A failure is only logged. */
void wp_last_file_note(WpStore *store, WpLease *lease, const char *dataset, const char *version,
                       const WpDeadline *deadline);
