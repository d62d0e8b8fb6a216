#include "jobs/editor.h"

#include "base/threads.h"
#include "index/queries.h"
#include "jobs/reading.h"
#include "storage/lease.h"

/* One edit, on the stack of the thread that waits for it. */
typedef struct {
    WpEdit asked;
    enum { WAITING, TAKEN, ENDED } state;
    WpEditResult result;
    GError *error;
} Edit;
typedef WP_VECTOR(Edit *) Edits;

struct WpEditor {
    WpJobQueueSettings settings;
    WpJobQueue *jobs;
    pthread_mutex_t mutex;
    pthread_cond_t ended;
    GQueue edits; /* those that have not ended, the oldest first */
};

WpEditor *wp_editor_new(const WpJobQueueSettings *settings, WpJobQueue *jobs)
{
    return g_memdup2(
        &(WpEditor){
            .settings = *settings, .jobs = jobs, .mutex = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER},
        sizeof(WpEditor));
}

void wp_editor_free(WpEditor *editor)
{
    g_free(editor);
}

/* The edits of one write. */
typedef struct {
    WpEditor *editor;
    const char *dataset;
    Edits edits;
    const WpDeadline *deadline;
    WpEditResult result; /* the state after all of them */
} Batch;

/* An edit that is refused is left out, and does not fail the others. */
static void make_edits(const Batch *batch, WpVersion *state, WpBytes *features, json_t *deleted_keys)
{
    wp_bytes_add_text(features, "{\"type\":\"FeatureCollection\",\"features\":[");
    WP_FOR_EACH (each, &batch->edits) {
        Edit *edit = *each;
        g_auto(WpBytes) feature = {0};
        g_clear_error(&edit->error);
        if (!edit->asked.make(edit->asked.context, state, &feature, &edit->error)) continue;
        if (feature.size)
            wp_bytes_printf(features, features->data[features->size - 1] == '[' ? "%s" : ",%s",
                            wp_bytes_text(&feature));
        else
            json_array_append_new(deleted_keys, json_string(edit->asked.key));
    }
    wp_bytes_add_text(features, "]}");
}

static bool write_edits(void *context, WpBytes *features, json_t *deleted_keys, GError **error)
{
    const Batch *batch = context;
    g_autoptr(WpVersion) state =
        wp_catalog_pin_fresh(batch->editor->settings.catalog, batch->dataset, batch->deadline, error);
    if (state) make_edits(batch, state, features, deleted_keys);
    return state != NULL;
}

/* For edits that the log cannot take. They share one whole version. */
static bool run_job(Batch *batch, GError **error)
{
    const WpEditor *editor = batch->editor;
    g_auto(WpJobSpec) spec = {.write_edits = write_edits, .edits = batch};
    WpWorkFolder *folder = wp_job_spec_set_internal(&spec, WP_JOB_EDITS, batch->dataset, error)
                               ? wp_work_folder_new(editor->settings.work_root, error)
                               : NULL;
    g_autofree char *label = folder ? wp_job_queue_run(editor->jobs, folder, &spec, batch->deadline, error) : NULL;
    if (!label) return false;
    g_strlcpy(batch->result.label, label, sizeof batch->result.label);
    batch->result.state =
        wp_catalog_pin_label(editor->settings.catalog, WP_READS_ALL, batch->dataset, label, batch->deadline, NULL);
    return true;
}

/* The edits are read just as a job's file is, so that both make the same rows. */
static bool make_rows(const Batch *batch, WpVersion *state, WpLogAttempt *attempt, GError **error)
{
    const WpJobQueueSettings *settings = &batch->editor->settings;
    g_auto(WpJobSpec) spec = {0};
    g_auto(WpBytes) features = {0};
    g_auto(WpSource) source = {.fd = -1};
    if (!wp_job_spec_set_internal(&spec, WP_JOB_EDITS, batch->dataset, error)) return false;
    make_edits(batch, state, &features, spec.deleted_keys);
    WpProgress progress = {0};
    g_auto(WpJobReading) reading = {0};
    wp_job_reading_init_from_spec(&reading, settings->importer, &spec, state, batch->deadline);
    reading.ingest.source = &source;
    reading.ingest.work_folder = settings->work_root;
    reading.ingest.progress = &progress;
    reading.ingest.limits.threads = 1;
    return wp_source_open_bytes(&source, spec.source_name, wp_bytes_span(&features), error) &&
           wp_ingest_change(&reading.ingest, attempt, error);
}

/* Each row becomes a change of its own, so that a rollback undoes one edit. */
static bool append_rows(const Batch *batch, WpVersion *state, WpLease *lease, WpSpan rows, GError **error)
{
    WP_AUTO_VECTOR WpChanges changes = {0};
    WP_AUTO_VECTOR WpSpans keys = {0};
    g_auto(WpShapeScratch) room = {0};
    WpChange change = wp_new_change_view(&(WpNewChange){0}, state->manifest->places);
    WpChangedRow row;
    for (const char *start = rows.data; wp_changed_row_take(&rows, &room, &row); start = rows.data) {
        WpHit old;
        if (!wp_index_find(state->indexes[row.layer], row.place.kind, row.place.id, &old, batch->deadline, error))
            return false;
        change.places += !row.is_removed - (old.batch != NULL);
        change.sections[WP_SECTION_ROWS] = (WpSpan){start, rows.data - start};
        wp_vector_push(&changes, change);
        wp_vector_push(&keys, row.place.key);
    }
    if (rows.size) return wp_fail(error, WP_ERROR_INVALID, "the edit makes a row that cannot be stored");
    if (!wp_log_append(state->base->log, lease, &changes, batch->deadline, error)) return false;
    WP_FOR_EACH (edit, &batch->edits) {
        const WpSpan key = wp_span_of_text((*edit)->asked.key);
        for (size_t i = 0; i < keys.count; i++)
            if (wp_span_equal(keys.items[i], key))
                wp_label_format(state->manifest->version, changes.items[i].number, (*edit)->result.label);
    }
    return true;
}

/* Leaves the batch without a result if the log cannot take the edits. */
static bool write_to_log(Batch *batch, GError **error)
{
    const WpJobQueueSettings *settings = &batch->editor->settings;
    const WpImporter *importer = settings->importer;
    g_autofree char *holder = wp_id_new();
    g_autoptr(WpLease) lease =
        wp_job_queue_await_dataset(batch->editor->jobs, batch->dataset, batch->deadline, error)
            ? wp_lease_await_last(importer->storage->store, batch->dataset, holder, batch->deadline, error)
            : NULL;
    g_autoptr(WpVersion) state =
        lease ? wp_catalog_pin_fresh(settings->catalog, batch->dataset, batch->deadline, error) : NULL;
    if (!state || !state->manifest->keyed || !wp_importer_may_log(importer, state)) return state != NULL;
    g_auto(WpLogAttempt) attempt = {.room = wp_importer_log_room(importer, state)};
    if (!make_rows(batch, state, &attempt, error)) return false;
    if (attempt.is_declined) return true;
    if (!append_rows(batch, state, lease, wp_bytes_span(&attempt.change.sections[WP_SECTION_ROWS]), error))
        return false;
    batch->result.state = wp_catalog_pin_fresh(settings->catalog, batch->dataset, batch->deadline, error);
    if (!batch->result.state) return wp_fail_prefixed(error, "the edit is stored, but is not served yet: ");
    g_strlcpy(batch->result.label, batch->result.state->manifest->label, sizeof batch->result.label);
    return true;
}

static const Edit *oldest_of(const WpEditor *editor, const char *dataset)
{
    const GList *link = editor->edits.head;
    while (!g_str_equal(((Edit *)link->data)->asked.dataset, dataset))
        link = link->next;
    return link->data;
}

/* Waits until the edit has ended in another thread's write, or is the oldest. In that case it takes its dataset's first
 * edit of each key. */
static void await_turn(WpEditor *editor, Edit *own, Edits *taken)
{
    WP_LOCKED(&editor->mutex);
    g_queue_push_tail(&editor->edits, own);
    while (own->state == TAKEN || (own->state == WAITING && oldest_of(editor, own->asked.dataset) != own))
        pthread_cond_wait(&editor->ended, &editor->mutex);
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (const GList *link = editor->edits.head; link && own->state != ENDED; link = link->next) {
        Edit *edit = link->data;
        if (!g_str_equal(edit->asked.dataset, own->asked.dataset) || !g_hash_table_add(keys, (char *)edit->asked.key))
            continue;
        edit->state = TAKEN;
        wp_vector_push(taken, edit);
    }
}

static void write_batch(Batch *batch)
{
    WpEditor *editor = batch->editor;
    g_autoptr(GError) cause = NULL;
    const bool is_written = write_to_log(batch, &cause) && (*batch->result.label || run_job(batch, &cause));
    WP_LOCKED(&editor->mutex);
    WP_FOR_EACH (each, &batch->edits) {
        Edit *edit = *each;
        edit->state = ENDED;
        if (!is_written && !edit->error) edit->error = g_error_copy(cause);
        if (!*edit->result.label) memcpy(edit->result.label, batch->result.label, sizeof edit->result.label);
        if (batch->result.state) edit->result.state = wp_version_ref(batch->result.state);
        g_queue_remove(&editor->edits, edit);
    }
    pthread_cond_broadcast(&editor->ended);
}

bool wp_editor_apply(WpEditor *editor, WpEdit edit, WpEditResult *result, const WpDeadline *deadline, GError **error)
{
    Edit own = {.asked = edit};
    Batch batch = {.editor = editor, .dataset = edit.dataset, .deadline = deadline};
    await_turn(editor, &own, &batch.edits);
    if (batch.edits.count) write_batch(&batch);
    wp_vector_clear(&batch.edits);
    wp_edit_result_clear(&batch.result);
    *result = own.result;
    return !own.error || wp_fail_with(error, &own.error);
}
