/* The state files of a folder of OSM diffs, laid out as Osmosis does. state.txt has the last number, and diff 4321 is
 * 000/004/321.osc.gz, with its own state in 000/004/321.state.txt. */
#pragma once
#include "jobs/feed/run.h"

/* What a state file says. */
typedef struct {
    int64_t sequence, timestamp; /* the latter is 0 if it is not given */
} WpReplicationState;

/* Downloads the file with this number and ending, such as "osc.gz". */
WP_MUST_USE bool wp_replication_fetch(const WpFeedRun *run, int64_t number, const char *ending, const char *path,
                                      uint64_t size_max, GError **error);

WP_MUST_USE bool wp_replication_read_latest(const WpFeedRun *run, const WpWorkFolder *folder,
                                            WpReplicationState *latest, GError **error);

/* The number of the first diff that ends after this time. It fails if the folder does not reach back so far. */
WP_MUST_USE bool wp_replication_find_start(const WpFeedRun *run, const WpWorkFolder *folder, WpReplicationState latest,
                                           int64_t timestamp, int64_t *next, GError **error);
