/* Keeps an external table in Hive for each layer of each version, and a view for each layer of a dataset. Any thread
 * may call. */
#pragma once
#include "cluster/hive/client.h"
#include "storage/storage.h"

typedef struct WpHiveTables WpHiveTables;

/* `root` is the folder in HDFS that holds the store. It borrows its arguments. */
WpHiveTables *wp_hive_tables_new(WpHive *hive, const char *database, const char *root);
void wp_hive_tables_free(WpHiveTables *self);

/* The hooks that make the tables and the views follow a store's versions. */
WpVersionHooks *wp_hive_tables_hooks(WpHiveTables *self);

/* Makes the layer's table with all its partitions, unless it is known to be there. */
WP_MUST_USE bool wp_hive_tables_ensure(WpHiveTables *self, const WpLayerInfo *layer, const WpDeadline *deadline,
                                       GError **error);

/* Forgets which tables are there, for when one turns out to be gone. */
void wp_hive_tables_forget(WpHiveTables *self);

/* Appends the quoted name of the layer's table. */
void wp_hive_tables_add_name(const WpHiveTables *self, const WpLayerInfo *layer, WpBytes *sql);

/* Makes Hive read a part of the table with this quoted name. The result is empty if it has no rows. */
WP_MUST_USE char *wp_hive_read_first_kind(WpHive *hive, const char *table, const WpDeadline *deadline, GError **error);
