/* A file or a folder in HDFS or S3, as the source of a job. */
#pragma once
#include "jobs/importer.h"
#include "jobs/job.h"

/* The absolute path or the URL of what a job of this kind asks for, if that is under the root that it may read. */
WP_MUST_USE char *wp_remote_import_path(const WpImporter *importer, WpJobKind kind, const char *path, GError **error);

/* Lists the files as the parts of the job's source. */
WP_MUST_USE bool wp_job_open_remote(const WpImporter *importer, WpJob *job, GError **error);
