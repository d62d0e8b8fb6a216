/* A job as JSON asks for it: by a path, a URL or a table. */
#pragma once
#include "jobs/import.h"

#define WP_DEFAULT_DATASET "places"

/* Adds the object's members to the spec's options, except for those with the `other` names, which spaces separate. */
WP_MUST_USE bool wp_job_request_read_options(WpJobSpec *spec, json_t *json, const char *other, GError **error);

/* The spec may have options already. A source that the importer may not read is WP_ERROR_FORBIDDEN. */
WP_MUST_USE bool wp_job_request_read(WpJobSpec *spec, json_t *json, const WpImporter *importer, GError **error);

/* The real path of a file under --import-root. A relative path starts there. */
WP_MUST_USE char *wp_import_path(const WpImporter *importer, const char *path, GError **error);
