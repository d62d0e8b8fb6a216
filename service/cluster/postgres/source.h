/* A PostgreSQL table or view, as a CSV file for the reader of tables. */
#pragma once
#include "base/deadline.h"
#include "base/json.h"

/* The file's headers for the coordinates, whatever the table calls them. */
#define WP_POSTGRES_LAT "waypost__lat"
#define WP_POSTGRES_LON "waypost__lon"

/* `source` has "table", which passed wp_postgres_is_table_name, and may name columns in "lat" and "lon". */
WP_MUST_USE bool wp_postgres_spool(const char *url, const json_t *source, const char *path, const WpWatch *watch,
                                   GError **error);
