/* A PostgreSQL table or view, as a CSV file for the reader of tables. */
#pragma once
#include "base/deadline.h"
#include "ingest/table_source.h"

/* The file's headers for the coordinates, whatever the table calls them. */
#define WP_POSTGRES_LAT "waypost__lat"
#define WP_POSTGRES_LON "waypost__lon"

WP_MUST_USE bool wp_postgres_spool(const char *url, const WpTableSource *source, WpTableCopy *copy,
                                   const WpDeadline *deadline, GError **error);
