/* A service's jobs: queued, run on threads, and kept in the journal. Any thread may call. A job is returned as
 * wp_job_json shows it. */
#pragma once
#include "catalog/catalog.h"
#include "jobs/import.h"

enum { WP_JOBS_UNFINISHED_MAX = 64, WP_JOBS_RUNNING_MAX = 2 };

typedef struct WpJobQueue WpJobQueue;

/* What the queue runs its jobs with. It borrows everything. */
typedef struct {
    const WpImporter *importer;
    const WpExportTargets *export_targets;
    WpCatalog *catalog;
    WpRegionSource *regions;
    const char *work_root; /* the folder of the jobs' own folders */
} WpJobQueueSettings;

/* Takes up the jobs that a stopped process left unfinished. */
WP_MUST_USE WpJobQueue *wp_job_queue_new(const WpJobQueueSettings *settings, const char *journal_path, GError **error);

/* Interrupts the unfinished jobs, and leaves them for the next start. */
void wp_job_queue_free(WpJobQueue *jobs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpJobQueue, wp_job_queue_free)

/* Fails while the queue is full, so that an upload can be refused before it is sent. */
WP_MUST_USE bool wp_job_queue_check_room(WpJobQueue *jobs, GError **error);

/* Takes over the folder and the contents of the spec. Once this returns, the job survives a crash. */
WP_MUST_USE json_t *wp_job_queue_submit(WpJobQueue *jobs, WpWorkFolder *folder, WpJobSpec *spec, GError **error);

/* Runs an import on this thread, in its turn, and returns the label of the state that is then served. It takes the same
 * things over, but a crash ends the job. */
WP_MUST_USE char *wp_job_queue_run(WpJobQueue *jobs, WpWorkFolder *folder, WpJobSpec *spec, const WpDeadline *deadline,
                                   GError **error);

/* Waits for the jobs that a new one for this dataset would wait for. */
WP_MUST_USE bool wp_job_queue_await_dataset(WpJobQueue *jobs, const char *dataset, const WpDeadline *deadline,
                                            GError **error);
/* It does not wait for them to stop. */
void wp_job_queue_cancel_checkpoints(WpJobQueue *jobs, const char *dataset);

/* The job, once it has ended or `wait_s` have passed. */
WP_MUST_USE json_t *wp_job_queue_get(WpJobQueue *jobs, const char *id, double wait_s, const WpDeadline *deadline,
                                     GError **error);

/* The newest first. */
WP_MUST_USE json_t *wp_job_queue_list(WpJobQueue *jobs, GError **error);

/* Waits for the job to stop. Fails with WP_ERROR_CONFLICT if it ended in another way. */
WP_MUST_USE json_t *wp_job_queue_cancel(WpJobQueue *jobs, const char *id, const WpDeadline *deadline, GError **error);

/* The number of jobs in each state. */
typedef struct {
    uint64_t of[WP_JOB_CANCELLED + 1];
} WpJobCounts;

/* How many are queued and running now, and how many have ended in each way since the start. */
WpJobCounts wp_job_queue_counts(WpJobQueue *jobs);
