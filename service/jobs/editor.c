#include "jobs/editor.h"
#include "base/threads.h"

/* One edit, on the stack of the thread that waits for it. */
typedef struct {
    const char *dataset, *key;
    WpEditMaker *make;
    void *context;
    enum { WAITING, TAKEN, ENDED } state;
    char *version;
    GError *error;
} Edit;

typedef WP_VECTOR(Edit *) Edits;

struct WpEditor {
    WpJobQueue *jobs;
    WpCatalog *catalog;
    const char *work_root;
    pthread_mutex_t mutex;
    pthread_cond_t ended;
    GQueue edits; /* those that have not ended, the oldest first */
};

WpEditor *wp_editor_new(WpJobQueue *jobs, WpCatalog *catalog, const char *work_root)
{
    return g_memdup2(&(WpEditor){.jobs = jobs,
                                 .catalog = catalog,
                                 .work_root = work_root,
                                 .mutex = PTHREAD_MUTEX_INITIALIZER,
                                 .ended = PTHREAD_COND_INITIALIZER},
                     sizeof(WpEditor));
}

void wp_editor_free(WpEditor *editor)
{
    g_free(editor);
}

/* The edits of one job. */
typedef struct {
    WpCatalog *catalog;
    const Edits *edits;
    const WpDeadline *deadline;
} Batch;

/* An edit that is refused is left out, and does not fail the others. */
static bool write_edits(void *context, const char *path, json_t *deleted_keys, GError **error)
{
    const Batch *batch = context;
    const char *dataset = batch->edits->items[0]->dataset;
    g_autoptr(WpVersion) version = wp_catalog_refresh(batch->catalog, dataset, batch->deadline, error)
                                       ? wp_catalog_pin(batch->catalog, WP_READS_ALL, dataset, NULL, error)
                                       : NULL;
    if (!version) return false;
    g_auto(WpBytes) file = {0};
    wp_bytes_add_text(&file, "{\"type\":\"FeatureCollection\",\"features\":[");
    WP_FOR_EACH (each, batch->edits) {
        Edit *edit = *each;
        g_auto(WpBytes) feature = {0};
        if (!edit->make(edit->context, version, &feature, &edit->error)) continue;
        if (feature.size)
            wp_bytes_printf(&file, file.data[file.size - 1] == '[' ? "%s" : ",%s", wp_bytes_text(&feature));
        else
            json_array_append_new(deleted_keys, json_string(edit->key));
    }
    wp_bytes_add_text(&file, "]}");
    return wp_file_replace(path, &(WpSpan){file.data, file.size}, 1, false, error);
}

static char *run_job(WpEditor *editor, const Edits *edits, const WpDeadline *deadline, GError **error)
{
    Batch batch = {.catalog = editor->catalog, .edits = edits, .deadline = deadline};
    g_auto(WpJobSpec) spec = {.kind = WP_JOB_EDITS,
                              .source_name = g_strdup("edits"),
                              .deleted_keys = json_array(),
                              .write_edits = write_edits,
                              .edits = &batch};
    g_autoptr(WpWorkFolder) folder = wp_work_folder_new(editor->work_root, error);

    /* Each deletion names its row, so the guard against a wrong file does not apply. */
    return folder && wp_import_options_set(&spec.options, "dataset", edits->items[0]->dataset, error) &&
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

/* Waits until the edit has ended in another thread's job, or is the oldest. In that case it takes its dataset's first
 * edit of each key. */
static void await_turn(WpEditor *editor, Edit *own, Edits *taken)
{
    WP_LOCKED(&editor->mutex);
    g_queue_push_tail(&editor->edits, own);
    while (own->state == TAKEN || (own->state == WAITING && oldest_of(editor, own->dataset) != own))
        pthread_cond_wait(&editor->ended, &editor->mutex);
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (const GList *link = editor->edits.head; link && own->state != ENDED; link = link->next) {
        Edit *edit = link->data;
        if (!g_str_equal(edit->dataset, own->dataset) || !g_hash_table_add(keys, (char *)edit->key)) continue;
        edit->state = TAKEN;
        wp_vector_push(taken, edit);
    }
}

char *wp_editor_apply(WpEditor *editor, const char *dataset, const char *key, WpEditMaker *make, void *context,
                      const WpDeadline *deadline, GError **error)
{
    Edit own = {.dataset = dataset, .key = key, .make = make, .context = context};
    WP_AUTO_VECTOR Edits taken = {0};
    await_turn(editor, &own, &taken);
    if (taken.count) {
        g_autoptr(GError) cause = NULL;
        g_autofree char *version = run_job(editor, &taken, deadline, &cause);
        WP_LOCKED(&editor->mutex);
        WP_FOR_EACH (edit, &taken) {
            (*edit)->state = ENDED;
            if (cause && !(*edit)->error) (*edit)->error = g_error_copy(cause);
            if (!(*edit)->error) (*edit)->version = g_strdup(version);
            g_queue_remove(&editor->edits, *edit);
        }
        pthread_cond_broadcast(&editor->ended);
    }
    if (own.error) g_propagate_error(error, own.error);
    return own.version;
}
