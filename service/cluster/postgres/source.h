/* A PostgreSQL table or view, as a CSV file for the reader of tables. */
#pragma once
#include "base/deadline.h"

/* The file's headers for the coordinates, whatever the table calls them. */
#define WP_POSTGRES_LAT "waypost__lat"
#define WP_POSTGRES_LON "waypost__lon"

/* The rows to import. The texts belong to whoever holds this, and all but the first may be NULL. */
typedef struct {
    char *table;     /* it has passed wp_postgres_is_table_name */
    char *lat, *lon; /* the columns of the coordinates */
    char *where;     /* a filter, which Waypost applies as it reads the file */
} WpPostgresSource;

/* Copies the table's rows into a CSV file at `path`. It sets *key to the column of a primary key that has only one, or
 * to NULL. */
WP_MUST_USE bool wp_postgres_spool(const char *url, const WpPostgresSource *source, const char *path, char **key,
                                   const WpDeadline *deadline, GError **error);
