/* A PostgreSQL table or view, as a CSV file for the reader of tables. */
#pragma once
#include "base/json.h"
#include "base/watch.h"

/* `table` passed wp_postgres_is_table_name. If no columns hold a latitude and a longitude, by the options or by their
 * names, a PostGIS column gives them. */
WP_MUST_USE bool wp_postgres_spool(const char *url, const char *table, const json_t *options, const char *path,
                                   const WpWatch *watch, GError **error);
