/* Brings a job's source into its folder: a download, a table, files in HDFS, or edits. */
#pragma once

#include "jobs/importer.h"
#include "jobs/job.h"

/* Opens the source of a job that has to fetch it first. The manifest is NULL if nothing is published. */
WP_MUST_USE bool wp_job_fetch_source(const WpImporter *importer, WpJob *job, const WpManifest *published,
                                     GError **error);
