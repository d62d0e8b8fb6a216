/* Runs an import from end to end, for the service and for the command line alike. */
#pragma once
#include "cluster/redis/client.h"
#include "ingest/ingest.h"
#include "jobs/importer.h"
#include "jobs/job.h"
#include "storage/storage.h"

/* Waits for the dataset's lease, and publishes the job's version or its change. A version that was not committed is
 * removed again. */
WP_MUST_USE bool wp_import_run(const WpImporter *importer, WpJob *job, const WpImportCallbacks *callbacks,
                               GError **error);

/* `waypost pump`: sends the job to Redis, and returns once a drain in another process has committed it. With a
 * `tsv_chunk_size` other than 0, it speaks the protocol of --tsv instead. */
WP_MUST_USE bool wp_import_pump(const WpImporter *importer, WpJob *job, uint64_t tsv_chunk_size, GError **error);

/* Fails with WP_ERROR_CONFLICT if the dataset was named after the job's file, and came from another. */
WP_MUST_USE bool wp_import_check_name(const WpJob *job, WpStore *store, const WpDeadline *deadline, GError **error);

/* The same against a job that will have replaced the dataset by the time that this one runs. */
WP_MUST_USE bool wp_import_check_name_after(const WpJob *job, const WpJob *earlier, GError **error);
