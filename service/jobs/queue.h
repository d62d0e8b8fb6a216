/* A service's jobs: queued, run on threads, and kept in the journal. Any thread may call. Jobs are given as JSON. */
#pragma once
#include "catalog/catalog.h"
#include "catalog/region_sets.h"
#include "jobs/job.h"

enum { WP_JOBS_UNFINISHED_MAX = 64, WP_JOBS_RUNNING_MAX = 2 };

typedef struct WpJobs WpJobs;

/* Takes up the jobs that a stopped process left unfinished. Borrows what it is given. */
WP_MUST_USE WpJobs *wp_jobs_new(const WpSite *site, WpCatalog *catalog, WpRegionSets *region_sets,
                                const char *journal_path, GError **error);

/* Interrupts the unfinished jobs, and leaves them for the next start. */
void wp_jobs_free(WpJobs *jobs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpJobs, wp_jobs_free)

/* Fails while the queue is full, so that an upload can be refused before it is sent. */
WP_MUST_USE bool wp_jobs_have_room(WpJobs *jobs, GError **error);

/* Takes the folder over. job.h describes the order. Once this returns, the job survives a crash. */
WP_MUST_USE json_t *wp_jobs_submit(WpJobs *jobs, WpWorkFolder *folder, json_t *order, GError **error);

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
