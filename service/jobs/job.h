/* A job, and how it is shown. */
#pragma once
#include "export/columns.h"
#include "jobs/pump.h"
#include "jobs/work_folder.h"

typedef enum { WP_JOB_QUEUED, WP_JOB_RUNNING, WP_JOB_DONE, WP_JOB_FAILED, WP_JOB_CANCELLED } WpJobState;

typedef struct {
    WpTicket ticket;
    /* What a restart needs to run it again: "options", and one of "path", "upload": {"name", "offset", "size"},
     * "postgresql": {"table", "where", "lat", "lon"} and "export". With "keep_existing" it never replaces a dataset;
     * with "once" it is not run again. */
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

/* Copies the PostgreSQL table to the job's folder and opens that, if the job has one. */
WP_MUST_USE bool wp_job_fetch_source(WpJob *job, const WpSite *site, GError **error);

/* Borrows from the job. */
WpImport wp_job_import(WpJob *job, const WpSite *site);

/* Sets the final state: done if `error` is NULL. */
void wp_job_end(WpJob *job, const GError *error);

const char *wp_job_state_name(WpJobState state);
json_t *wp_job_json(const WpJob *job);

/* Whether a job's JSON shows that it has ended. */
bool wp_job_json_ended(const json_t *job);
