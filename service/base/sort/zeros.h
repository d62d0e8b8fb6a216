/* Large tables that begin as zeros, in memory or in a nameless file. */
#pragma once
#include "base/files.h"

/* It starts as {0}. */
typedef struct {
    void *bytes;
    size_t size;
    WpFd file; /* the mapped file, or -1 if the table is in memory */
} WpZeroTable;

/* It lies in `folder` if it is larger than `memory`. Returns its bytes. */
WP_MUST_USE void *wp_zero_table_map(WpZeroTable *table, size_t size, const char *folder, uint64_t memory,
                                    GError **error);

void wp_zero_table_clear(WpZeroTable *table);
