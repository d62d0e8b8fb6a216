/* A service's jobs: queued, run on threads, and kept in the journal. Any thread may call. A job is returned as
 * wp_job_json shows it. */
#pragma once
#include "catalog/catalog.h"
#include "jobs/import.h"

enum { WP_JOBS_UNFINISHED_MAX = 64, WP_JOBS_RUNNING_MAX = 2 };

typedef struct WpJobs WpJobs;

/* What the queue runs its jobs with. It borrows everything. */
typedef struct {
    const WpImporter *importer;
    const WpExportTargets *export_targets;
    WpCatalog *catalog;
    WpRegionSource *regions;
    const char *work_root; /* the folder of the jobs' own folders */
} WpJobQueueSettings;

/* Takes up the jobs that a stopped process left unfinished. */
WP_MUST_USE WpJobs *wp_jobs_new(const WpJobQueueSettings *settings, const char *journal_path, GError **error);

/* Interrupts the unfinished jobs, and leaves them for the next start. */
void wp_jobs_free(WpJobs *jobs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpJobs, wp_jobs_free)

/* Fails while the queue is full, so that an upload can be refused before it is sent. */
WP_MUST_USE bool wp_jobs_have_room(WpJobs *jobs, GError **error);

/* Takes over the folder and the contents of the spec. Once this returns, the job survives a crash. */
WP_MUST_USE json_t *wp_jobs_submit(WpJobs *jobs, WpWorkFolder *folder, WpJobSpec *spec, GError **error);

/* The job, once it has ended or `wait_s` have passed. */
WP_MUST_USE json_t *wp_jobs_get(WpJobs *jobs, const char *id, double wait_s, const WpWatch *watch, GError **error);

/* The newest first. */
WP_MUST_USE json_t *wp_jobs_list(WpJobs *jobs, GError **error);

/* Waits for the job to stop. Fails with WP_ERROR_CONFLICT if it ended in another way. */
WP_MUST_USE json_t *wp_jobs_cancel(WpJobs *jobs, const char *id, const WpWatch *watch, GError **error);

typedef struct {
    uint64_t of[WP_JOB_CANCELLED + 1];
} WpJobTally;

/* How many are queued and running now, and how many have ended in each way since the start. */
WpJobTally wp_jobs_tally(WpJobs *jobs);
