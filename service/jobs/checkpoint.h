/* Writes a dataset's pending changes into a whole version, while more of them go on arriving. */
#pragma once

#include "jobs/importer.h"
#include "jobs/job.h"

/* Waits for any other checkpoint, and then makes one if it is still needed. One that started by itself does not wait,
 * but fails with WP_ERROR_GONE. The job may also be an import that has nothing of its own to write. */
WP_MUST_USE bool wp_checkpoint_run(const WpImporter *importer, WpJob *job, const WpImportCallbacks *callbacks,
                                   GError **error);
