/* Builds the parts of the program from the flags, and wires them together. A wrong flag fails with WP_ERROR_INVALID. */
#pragma once
#include "cli/flags.h"
#include "cluster/hdfs/webhdfs.h"
#include "cluster/hive/engine/engine.h"
#include "jobs/import.h"

/* Owns the store and the clients of the servers. A command hands each module only the members that it uses. It starts
 * as {0}, borrows from the flags, and must not be moved. A client is NULL unless its server was named. */
typedef struct {
    WpStorage storage;
    WpImporter importer;
    WpExportTargets targets;
    WpCredentials credentials;
    WpWebHdfs *hdfs; /* it belongs to the store */
    WpHiveTables *hive_tables;
    WpEngine *hive_engine;
    char *index_root, *work_root;
    double deadline_s;
} WpSetup;

char *wp_data_folder(const WpFlags *flags);

/* It touches no server. */
WP_MUST_USE bool wp_setup_init(WpSetup *setup, const WpFlags *flags, GError **error);
void wp_setup_clear(WpSetup *setup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpSetup, wp_setup_clear)

/* Fills in the spec to import the command's FILE. */
WP_MUST_USE bool wp_job_spec_from_flags(WpJobSpec *spec, const WpFlags *flags, GError **error);
