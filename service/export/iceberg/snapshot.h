/* One layer of one version as a snapshot of an Iceberg table, in version 2 of that format. Its data files are the parts
 * themselves. */
#pragma once
#include "storage/versions.h"

/* The members "table", "manifest" and "manifest_list", of which the last two are Avro's. */
json_t *wp_iceberg_schemas(void);

/* A file that describes a layer, in its version's folder, so that both are removed together. Such a file has the
 * absolute locations of others, so its name depends on where the store is. */
char *wp_iceberg_file_path(const WpStore *store, const WpLayerInfo *layer, const char *ending);

/* Writes the file unless it is there. */
WP_MUST_USE bool wp_iceberg_file_put(WpStore *store, const char *path, WpSpan bytes, const WpDeadline *deadline,
                                     GError **error);

/* Makes sure that the snapshot's files are stored, and returns its entry for the table's metadata. */
WP_MUST_USE json_t *wp_iceberg_snapshot(WpStore *store, const WpLayerInfo *layer, const WpDeadline *deadline,
                                        GError **error);
