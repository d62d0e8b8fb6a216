/* One import or export: what was asked, how far it has come, and how it is shown. */
#pragma once
#include "base/source.h"
#include "jobs/spec.h"
#include "jobs/work_folder.h"
#include "model/names.h"
#include "model/progress.h"

/* A job is queued, then runs, and ends in one of the last three states. */
typedef enum { WP_JOB_QUEUED, WP_JOB_RUNNING, WP_JOB_DONE, WP_JOB_FAILED, WP_JOB_CANCELLED } WpJobState;

/* A job while it is queued or running. */
typedef struct {
    char id[WP_ID_MAX + 1], dataset[WP_NAME_MAX + 1];
    char version[WP_ID_MAX + 1];   /* the one that an import writes, if it writes one */
    char result[WP_LABEL_MAX + 1]; /* any other state that it leaves, or the one that an export reads; or empty */
    WpJobSpec spec;
    WpWorkFolder *folder;
    WpSource source;
    WpDeadline deadline;
    WpProgress progress;
    WpBadValues bad_values;
    bool pinned;     /* later jobs need not wait for it, since it is a checkpoint or an export that has its state */
    uint64_t number; /* in the order of its queue */
    bool is_published_damaged; /* the published state cannot be read, so the job can only replace it */
    WpJobState state;
    char *error;
    bool unchanged;  /* it would have changed nothing, so `result` is what was published already */
    json_t *preview; /* what a dry run found */

    /* The journal keeps the rest for a run after a restart. Only the job's own thread uses it. */
    bool is_synchronous; /* its caller repeats it after a restart, so the journal gets only its outcome */
    bool resumed;
    unsigned deaths;    /* how often the process died while it ran this job */
    GStrv earlier;      /* the versions that were begun before an import, or NULL if they are not known */
    char *commit_token; /* tells whether an export's commit took place, or NULL before it was tried */
    GError *load_error; /* why a resumed job's spec is no longer valid, or NULL */
} WpJob;

/* Takes over the folder and the contents of the spec, whose options name the dataset. */
WpJob *wp_job_new(WpWorkFolder *folder, WpJobSpec *spec, const WpDeadline *parent);
void wp_job_free(WpJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpJob, wp_job_free)

static inline bool wp_job_is_export(const WpJob *job)
{
    return job->spec.kind == WP_JOB_EXPORT;
}

static inline const char *wp_job_result(const WpJob *job)
{
    return *job->result ? job->result : job->version;
}

/* Opens the upload or the path, if the job has one and it is not open yet. */
WP_MUST_USE bool wp_job_open_source(WpJob *job, GError **error);

/* Opens the file at `path` as the job's source, under the name that the spec gives. */
WP_MUST_USE bool wp_job_open_file(WpJob *job, const char *path, GError **error);

/* Sets the final state: done if `error` is NULL. */
void wp_job_end(WpJob *job, const GError *error);

const char *wp_job_state_name(WpJobState state);

/* The job as the API and --json show it. */
json_t *wp_job_json(const WpJob *job);

/* Whether a job's JSON shows that it has ended. */
bool wp_job_json_ended(const json_t *job);

/* The caller's part in an import. A failure fails the job. */
typedef struct {
    /* The source is about to be read. A resumed job that had already committed skips this. */
    bool (*starting)(void *context, WpJob *job, GError **error);
    bool (*published)(void *context, WpJob *job, GError **error);
    void *context;
} WpImportCallbacks;
