/* A layer of a dataset as an Iceberg table, whose snapshots are its kept versions. */
#pragma once
#include "storage/versions.h"

/* The REST catalog's LoadTableResult, for the store as it is now. The files that it names are written if they are
 * missing. `only_osm` leaves out the versions that have a table's rows. */
WP_MUST_USE json_t *wp_iceberg_load_table(WpStore *store, const char *dataset, WpLayer layer, bool only_osm,
                                          const WpDeadline *deadline, GError **error);
