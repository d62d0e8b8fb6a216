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
    char *since;     /* a column that rises whenever a row changes */
    char *overlap;   /* how far before the mark to begin: a duration for a time, or else a number */
} WpPostgresSource;

/* A copy of a table's rows. The caller sets the first two members, and the others start as NULL. */
typedef struct {
    const char *path;     /* of the CSV file to write */
    const char *old_mark; /* with `since`, the mark of an earlier copy; NULL for all rows */
    char *key;            /* the column of a primary key that has only one, or NULL */
    char *mark;           /* how far `since` has come, or NULL */
} WpPostgresCopy;

static inline void wp_postgres_copy_clear(WpPostgresCopy *copy)
{
    g_free(copy->key);
    g_free(copy->mark);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpPostgresCopy, wp_postgres_copy_clear)

WP_MUST_USE bool wp_postgres_spool(const char *url, const WpPostgresSource *source, WpPostgresCopy *copy,
                                   const WpDeadline *deadline, GError **error);
