#include "jobs/editor.h"
#include "base/threads.h"

/* One edit, on the stack of the thread that waits for it. */
typedef struct {
    const char *dataset, *key, *feature;
    enum { WAITING, TAKEN, ENDED } state;
    char *version;
    GError *error;
} Edit;

typedef WP_VECTOR(Edit *) Edits;

struct WpEditor {
    WpJobQueue *jobs;
    const char *work_root;
    pthread_mutex_t mutex;
    pthread_cond_t ended;
    GQueue edits; /* those that have not ended, the oldest first */
};

WpEditor *wp_editor_new(WpJobQueue *jobs, const char *work_root)
{
    return g_memdup2(&(WpEditor){.jobs = jobs,
                                 .work_root = work_root,
                                 .mutex = PTHREAD_MUTEX_INITIALIZER,
                                 .ended = PTHREAD_COND_INITIALIZER},
                     sizeof(WpEditor));
}

void wp_editor_free(WpEditor *editor)
{
    g_free(editor);
}

/* Of several edits of one key, the last counts. */
static void write_edits(const Edits *edits, WpBytes *file, json_t *deleted_keys)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    wp_bytes_add_text(file, "{\"type\":\"FeatureCollection\",\"features\":[");
    for (size_t i = edits->count; i-- > 0;) {
        const Edit *edit = edits->items[i];
        if (!g_hash_table_add(seen, (char *)edit->key)) continue;
        if (edit->feature)
            wp_bytes_printf(file, file->data[file->size - 1] == '[' ? "%s" : ",%s", edit->feature);
        else
            json_array_append_new(deleted_keys, json_string(edit->key));
    }
    wp_bytes_add_text(file, "]}");
}

static char *run_job(WpEditor *editor, const Edits *edits, const WpDeadline *deadline, GError **error)
{
    g_auto(WpJobSpec) spec = {.kind = WP_JOB_UPLOAD, .source_name = g_strdup("edits"), .deleted_keys = json_array()};
    g_auto(WpBytes) file = {0};
    write_edits(edits, &file, spec.deleted_keys);
    spec.upload_size = file.size;
    g_autoptr(WpWorkFolder) folder = wp_work_folder_new(editor->work_root, error);
    g_autofree char *path = folder ? wp_work_folder_upload_path(folder) : NULL;
    /* Each deletion names its row, so the guard against a wrong file does not apply. */
    return path && wp_file_replace(path, &(WpSpan){file.data, file.size}, 1, false, error) &&
                   wp_import_options_set(&spec.options, "dataset", edits->items[0]->dataset, error) &&
                   wp_import_options_set(&spec.options, "mode", "add", error) &&
                   wp_import_options_set(&spec.options, "force", "true", error)
               ? wp_job_queue_run(editor->jobs, g_steal_pointer(&folder), &spec, deadline, error)
               : NULL;
}

static const Edit *oldest_of(const WpEditor *editor, const char *dataset)
{
    const GList *link = editor->edits.head;
    while (!g_str_equal(((Edit *)link->data)->dataset, dataset))
        link = link->next;
    return link->data;
}

/* Waits until the edit has ended in another thread's job, or is the oldest. In that case it takes all of its dataset's.
 */
static void await_turn(WpEditor *editor, Edit *own, Edits *taken)
{
    WP_LOCKED(&editor->mutex);
    g_queue_push_tail(&editor->edits, own);
    while (own->state == TAKEN || (own->state == WAITING && oldest_of(editor, own->dataset) != own))
        pthread_cond_wait(&editor->ended, &editor->mutex);
    for (const GList *link = editor->edits.head; link && own->state != ENDED; link = link->next) {
        Edit *edit = link->data;
        if (!g_str_equal(edit->dataset, own->dataset)) continue;
        edit->state = TAKEN;
        wp_vector_push(taken, edit);
    }
}

char *wp_editor_apply(WpEditor *editor, const char *dataset, const char *key, const char *feature,
                      const WpDeadline *deadline, GError **error)
{
    Edit own = {.dataset = dataset, .key = key, .feature = feature};
    WP_AUTO_VECTOR Edits taken = {0};
    await_turn(editor, &own, &taken);
    if (taken.count) {
        g_autoptr(GError) cause = NULL;
        g_autofree char *version = run_job(editor, &taken, deadline, &cause);
        WP_LOCKED(&editor->mutex);
        WP_FOR_EACH (edit, &taken) {
            (*edit)->state = ENDED;
            (*edit)->version = g_strdup(version);
            (*edit)->error = cause ? g_error_copy(cause) : NULL;
            g_queue_remove(&editor->edits, *edit);
        }
        pthread_cond_broadcast(&editor->ended);
    }
    if (own.error) g_propagate_error(error, own.error);
    return own.version;
}
