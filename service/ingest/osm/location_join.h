/* Looks up nodes whose positions are on disk, without reading those at random.
 *
 * The positions are cut into windows that fit the memory. First every batch of ids is asked for, and is filed by
 * window. Then each window is read once, in order, and its ids are answered. At last each batch takes its answers. */
#pragma once
#include "ingest/osm/locations.h"

typedef struct WpLocationJoin WpLocationJoin;

/* It borrows the locations, whose positions are in a file. */
WpLocationJoin *wp_location_join_new(const WpLocations *locations, const char *folder, uint64_t memory);
void wp_location_join_free(WpLocationJoin *join);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpLocationJoin, wp_location_join_free)

/* Each batch has its own number, which is below 2^40. Its ids are all wanted, and are at most four million. */
WP_MUST_USE bool wp_location_join_ask(WpLocationJoin *join, unsigned thread, uint64_t batch, const int64_t *ids,
                                      size_t count, GError **error);

WP_MUST_USE bool wp_location_join_answer(WpLocationJoin *join, const WpDeadline *deadline, GError **error);

/* The ids are those that were asked for. */
void wp_location_join_take(const WpLocationJoin *join, uint64_t batch, const int64_t *ids, size_t count,
                           WpPoint *points);
