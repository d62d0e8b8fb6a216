/* Sets up the reading of a job's source against the dataset as it is. */
#pragma once

#include "jobs/addresses.h"
#include "jobs/job.h"

/* An ingest, and what it points to. It starts as {0}, and must not be moved. */
typedef struct {
    WpIngest ingest;
    WpJobAddresses addresses;
    WpFilter *filter;
    char *work_root, *bad_rows_path;
} WpJobReading;
void wp_job_reading_clear(WpJobReading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpJobReading, wp_job_reading_clear)

/* The caller sets the ingest's source, work folder and progress. `published` may be NULL. It borrows everything. */
void wp_job_reading_init_from_spec(WpJobReading *reading, const WpImporter *importer, const WpJobSpec *spec,
                                   WpVersion *published, const WpDeadline *deadline);
/* The same, but it takes those three from the job. `has_store` is false for a pump. */
WP_MUST_USE bool wp_job_reading_init(WpJobReading *reading, const WpImporter *importer, WpJob *job, bool has_store,
                                     WpVersion *published, GError **error);
