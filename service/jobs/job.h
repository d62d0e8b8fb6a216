/* A job, and how it is shown. */
#pragma once
#include "export/columns.h"
#include "ingest/ingest.h"
#include "jobs/work_folder.h"

typedef enum { WP_JOB_QUEUED, WP_JOB_RUNNING, WP_JOB_DONE, WP_JOB_FAILED, WP_JOB_CANCELLED } WpJobState;

typedef struct {
    WpTicket ticket;
    /* What a restart needs to run it again: "options", and one of "path", "upload": {"name", "offset", "size"},
     * "postgresql": {"table", "where", "lat", "lon"} and "export". Beside a path is the "name" that the user called the
     * file by. With "named_after_file" it replaces only what came from a file of the same name, and with
     * "keep_existing" nothing. With "once" it is not run again. With "if_changed" its file is remembered as unchanged.h
     * says. "earlier" lists the versions that were begun before it. */
    json_t *order;
    WpWorkFolder *folder;
    WpSource source;
    WpWatch watch;
    WpProgress progress;
    WpBadValues bad_values;
    bool resumed;
    bool pinned; /* an export has its version, so later jobs need not wait for it */
    WpJobState state;
    char *error;
} WpJob;

/* Takes the folder over. The order's options name the dataset. */
WpJob *wp_job_new(WpWorkFolder *folder, json_t *order, const WpWatch *parent);
void wp_job_free(WpJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpJob, wp_job_free)

/* The request, if the job is an export. */
static inline json_t *wp_job_export(const WpJob *job)
{
    return json_object_get(job->order, "export");
}

/* Opens the upload or the path, if the job has one and it is not open yet. */
WP_MUST_USE bool wp_job_open_source(WpJob *job, GError **error);

/* The name of the job's file, or of its table in PostgreSQL. NULL for an export. */
const char *wp_job_source_name(const WpJob *job);

/* Fails with WP_ERROR_CONFLICT if the dataset was named after the job's file, and came from another. */
WP_MUST_USE bool wp_job_check_name(const WpJob *job, WpStore *store, const WpWatch *watch, GError **error);

/* The same against a job that will have replaced the dataset by the time that this one runs. */
WP_MUST_USE bool wp_job_check_name_after(const WpJob *job, const WpJob *earlier, GError **error);

/* Imports the job's source, with the dataset's lease held. */
WP_MUST_USE bool wp_job_run_import(WpJob *job, const WpSite *site, WpLease *lease, GError **error);

/* Borrows from the job. */
WpImport wp_job_import(WpJob *job, const WpSite *site);

/* Sets the final state: done if `error` is NULL. */
void wp_job_end(WpJob *job, const GError *error);

const char *wp_job_state_name(WpJobState state);
json_t *wp_job_json(const WpJob *job);

/* Whether a job's JSON shows that it has ended. */
bool wp_job_json_ended(const json_t *job);
