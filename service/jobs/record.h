/* A job as the journal stores it. Older releases have written these records, so their members must stay readable. */
#pragma once
#include "jobs/job.h"

/* All that is needed to run the job again after a restart. */
json_t *wp_job_record(const WpJob *job);

/* The resumed job, which takes the folder over. If the record is not valid for this process, it has a `load_error`. */
WpJob *wp_job_from_record(WpWorkFolder *folder, json_t *record, const WpExportTargets *targets,
                          const WpDeadline *parent);
