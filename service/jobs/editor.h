/* Changes single rows by their key. Edits of a dataset that arrive while one job runs all go into the next, so they
 * share a version. Any thread may call. */
#pragma once
#include "jobs/queue.h"

typedef struct WpEditor WpEditor;

/* It borrows its arguments. */
WpEditor *wp_editor_new(WpJobQueue *jobs, const char *work_root);
void wp_editor_free(WpEditor *editor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpEditor, wp_editor_free)

/* `feature` is GeoJSON whose id is the key, and is known to make a place; or NULL, to delete the row. It returns the id
 * of the version with the edit, once that is served. Edits share the deadline, so it must be the same for all. */
WP_MUST_USE char *wp_editor_apply(WpEditor *editor, const char *dataset, const char *key, const char *feature,
                                  const WpDeadline *deadline, GError **error);
