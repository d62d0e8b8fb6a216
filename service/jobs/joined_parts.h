/* Makes one local file of a source's parts, unless they are Parquet, which is read where it lies. */
#pragma once
#include "jobs/job.h"

/* For a job whose source has parts. Any others are copied to `path`, which becomes the source. The text of several is
 * joined. */
WP_MUST_USE bool wp_job_join_parts(WpJob *job, const char *path, GError **error);
