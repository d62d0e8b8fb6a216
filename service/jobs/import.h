/* A whole import in one process: the pump, and its drains on threads beside it. */
#pragma once
#include "jobs/pump.h"

/* With a new version id. */
WpTicket wp_ticket_new(const char *job, const char *dataset);

/* True exactly when the version was committed. Otherwise it is removed again. `lease` is the dataset's. */
WP_MUST_USE bool wp_import_run(const WpImport *import, WpLease *lease, const WpWatch *watch, GError **error);
