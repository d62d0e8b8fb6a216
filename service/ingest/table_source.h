/* A table on another server, and its copy as a CSV file. */
#pragma once
#include "base/deadline.h"
#include "base/error.h"

/* The rows to import. The texts belong to whoever holds this, and all but the first may be NULL. */
typedef struct {
    char *table;     /* it has passed wp_postgres_is_table_name */
    char *lat, *lon; /* the columns of the coordinates */
    char *where;     /* a filter, which Waypost applies as it reads the file */
    char *since;     /* a column that rises whenever a row changes */
    char *overlap;   /* how far before the mark to begin: a duration for a time, or else a number */
} WpTableSource;

/* A copy of a table's rows. The caller sets the first two members, and the others start as NULL. */
typedef struct {
    const char *path;     /* of the CSV file to write */
    const char *old_mark; /* with `since`, the mark of an earlier copy; NULL for all rows */
    char *key;            /* the column of a primary key that has only one, or NULL */
    char *mark;           /* how far `since` has come, or NULL */
} WpTableCopy;

static inline void wp_table_copy_clear(WpTableCopy *copy)
{
    g_free(copy->key);
    g_free(copy->mark);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpTableCopy, wp_table_copy_clear)

/* Reads `overlap` as seconds if `since` is a time, and otherwise as a number. */
WP_MUST_USE bool wp_table_overlap(const WpTableSource *source, bool is_time, double *amount, GError **error);
