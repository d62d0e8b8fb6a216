/* A job, and how it is shown. */
#pragma once
#include "jobs/pump.h"
#include "jobs/work_folder.h"

typedef enum { WP_JOB_QUEUED, WP_JOB_RUNNING, WP_JOB_DONE, WP_JOB_FAILED, WP_JOB_CANCELLED } WpJobState;

typedef struct {
    WpTicket ticket;
    /* What a restart needs to run it again: "options", and "path" or "upload": {"name", "offset", "size"}. With
     * "keep_existing" it never replaces a dataset; with "once" it is not run again. */
    json_t *order;
    WpWorkFolder *folder;
    WpSource source;
    WpWatch watch;
    WpProgress progress;
    bool resumed;
    WpJobState state;
    char *error;
} WpJob;

/* Takes the folder over. The order's options name the dataset. */
WpJob *wp_job_new(WpWorkFolder *folder, json_t *order, const WpWatch *parent);
void wp_job_free(WpJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpJob, wp_job_free)

/* Opens the upload, or the path. */
WP_MUST_USE bool wp_job_open_source(WpJob *job, GError **error);

/* Borrows from the job. */
WpImport wp_job_import(WpJob *job, const WpSite *site);

/* Sets the final state: done if `error` is NULL. */
void wp_job_end(WpJob *job, const GError *error);

const char *wp_job_state_name(WpJobState state);
json_t *wp_job_json(const WpJob *job);

/* Whether a job's JSON shows that it has ended. */
bool wp_job_json_ended(const json_t *job);
