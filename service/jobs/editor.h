/* Changes single rows by their key. Each edit is a change in the dataset's log. Those that arrive during one write go
 * into the next, and share its sync, unless they have the same key. Any thread may call. */
#pragma once
#include "jobs/queue.h"

typedef struct WpEditor WpEditor;

/* It borrows what the arguments point to. */
WpEditor *wp_editor_new(const WpJobQueueSettings *settings, WpJobQueue *jobs);
void wp_editor_free(WpEditor *editor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpEditor, wp_editor_free)

/* Works out an edit from the version that it will change, which no other job can change meanwhile. It appends GeoJSON
 * whose id is the key and which is known to make a place, or nothing to delete the row. It may run on another thread.
 */
typedef bool WpEditMaker(void *context, WpVersion *version, WpBytes *feature, GError **error);

/* What an edit has led to. It starts as {0}. */
typedef struct {
    char label[WP_LABEL_MAX + 1];
    WpVersion *state; /* one that has the row as the edit left it, or NULL */
} WpEditResult;
static inline void wp_edit_result_clear(WpEditResult *result)
{
    g_clear_pointer(&result->state, wp_version_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpEditResult, wp_edit_result_clear)

/* One row's edit. It borrows everything. */
typedef struct {
    const char *dataset, *key;
    WpEditMaker *make;
    void *context;
} WpEdit;

/* Returns once the edit is durable and served. Edits share the deadline, so it must be the same for all. */
WP_MUST_USE bool wp_editor_apply(WpEditor *editor, WpEdit edit, WpEditResult *result, const WpDeadline *deadline,
                                 GError **error);
