/* Changes single rows by their key. Edits of a dataset that arrive while one job runs go into the next, so they share a
 * version, unless they have the same key. Any thread may call. */
#pragma once
#include "jobs/queue.h"

typedef struct WpEditor WpEditor;

/* It borrows its arguments. */
WpEditor *wp_editor_new(WpJobQueue *jobs, WpCatalog *catalog, const char *work_root);
void wp_editor_free(WpEditor *editor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpEditor, wp_editor_free)

/* Works out an edit from the version that it will change, which no other job can change meanwhile. It appends GeoJSON
 * whose id is the key and which is known to make a place, or nothing to delete the row. It may run on another thread.
 */
typedef bool WpEditMaker(void *context, WpVersion *version, WpBytes *feature, GError **error);

/* Returns the id of the version with the edit, once that is served. Edits share the deadline, so it must be the same
 * for all. */
WP_MUST_USE char *wp_editor_apply(WpEditor *editor, const char *dataset, const char *key, WpEditMaker *make,
                                  void *context, const WpDeadline *deadline, GError **error);
