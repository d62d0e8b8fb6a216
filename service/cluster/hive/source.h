/* A Hive table or view, as a CSV file for the reader of tables. */
#pragma once
#include "cluster/hive/client.h"
#include "ingest/table_source.h"

/* A name with no database is in `database`. A table that Waypost exported becomes Waypost's own CSV, with `id` as its
 * key. */
WP_MUST_USE bool wp_hive_spool(WpHive *hive, const char *database, const WpTableSource *source, WpTableCopy *copy,
                               const WpDeadline *deadline, GError **error);
