/* A file in HDFS, or a folder of text parts, as one local file. */
#pragma once
#include "jobs/importer.h"
#include "jobs/job.h"

/* The absolute path of what a job asks for, if that is under --hdfs-import-root. */
WP_MUST_USE char *wp_hdfs_import_path(const WpImporter *importer, const char *path, GError **error);

/* Copies the job's source to the local `path`. */
WP_MUST_USE bool wp_hdfs_spool(const WpImporter *importer, WpJob *job, const char *path, GError **error);
