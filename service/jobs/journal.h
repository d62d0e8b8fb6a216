/* Keeps the newest 1000 jobs in SQLite, so that they survive a restart. Processes may share it, and any thread may
 * call. */
#pragma once
#include "jobs/job.h"

typedef struct WpJournal WpJournal;

WP_MUST_USE WpJournal *wp_journal_open(const char *path, GError **error);
void wp_journal_close(WpJournal *journal);

/* Stores the job as it is now. It is durable when this returns. */
WP_MUST_USE bool wp_journal_write(WpJournal *journal, const WpJob *job, GError **error);

/* For a job that has ended. While the disk refuses it, it is shown from memory, and each later call tries again. */
void wp_journal_end(WpJournal *journal, const WpJob *job);

/* An array of jobs as wp_job_json shows them, the newest first: all of them, or the one with this id. */
WP_MUST_USE json_t *wp_journal_jobs(WpJournal *journal, const char *id, GError **error);

/* An array of {"id", "record"} (see record.h) for the jobs that have not ended, the oldest first: all, or the one with
 * this id. */
WP_MUST_USE json_t *wp_journal_unfinished(WpJournal *journal, const char *id, GError **error);

/* Marks a running job as queued, if it can. If its process died, that is counted in its `deaths`. */
void wp_journal_requeue(WpJournal *journal, const char *id, bool died);
