/* Finds out after a restart what became of an import. */
#pragma once

#include "jobs/job.h"
#include "storage/storage.h"

/* A resumed job may have committed before it was killed, and then this finishes it. It fails if a later import has
 * overtaken the job. */
WP_MUST_USE bool wp_import_recover(const WpStorage *storage, WpJob *job, WpLease *lease, bool *committed,
                                   GError **error);
