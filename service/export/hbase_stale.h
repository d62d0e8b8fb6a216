/* The cells that an HBase table had before an export wrote over it. They are told by their timestamps. */
#pragma once
#include "export/export.h"

/* Finds a timestamp for the new cells, which is later than that of any cell in the table. */
WP_MUST_USE bool wp_hbase_next_timestamp(const WpExport *export, int64_t *timestamp, GError **error);

/* Deletes the older cells, but only if `rows` rows have the column at that timestamp. */
WP_MUST_USE bool wp_hbase_delete_stale(const WpExport *export, int64_t timestamp, const char *column, uint64_t rows,
                                       GError **error);
