/* An export's rows in HDFS, as escaped text for Hive to turn into the wanted format. */
#pragma once
#include "export/export.h"

enum { WP_PARTITIONS_MAX = 1000 };

/* What Hive must find when it reads the finished table. */
typedef struct {
    int64_t rows, checksum, tags;
} WpHiveSums;

#define WP_HIVE_SUMS                                                                                                   \
    "count(*), nvl(sum(crc32(concat(kind, id, nvl(name, '')))), 0L), nvl(sum(greatest(size(tags), 0)), 0L)"

/* Relative to the store's root. */
char *wp_hive_staging_folder(const WpExport *export);

WP_MUST_USE bool wp_hive_stage_rows(const WpExport *export, WpHiveSums *sums, GError **error);
