/* The times from one point to places. One search serves them all, and goes no farther than the answer needs. */
#pragma once
#include "index/datasets.h"
#include "travel/dijkstra.h"

/* It starts as {0}. */
typedef struct {
    WpNetwork network;
    WpDijkstra search;
    WpOrigin origin;
    bool is_on_road; /* if not, it reaches nothing */
} WpTrip;

/* `goal` may be NULL. Otherwise that point is the only one that will be asked for, which is quicker. */
WP_MUST_USE bool wp_trip_begin(WpTrip *trip, WpNetworkCache *network, WpTravel travel, const WpOrigin *origin,
                               const WpPoint *goal, const WpDeadline *deadline, GError **error);
void wp_trip_clear(WpTrip *trip);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpTrip, wp_trip_clear)

/* Searches as far as the limit. */
WP_MUST_USE bool wp_trip_finish(WpTrip *trip, GError **error);

/* Fills `hits` with the query's places that are reached soonest, in order. Their keys are from wp_travel_key. */
WP_MUST_USE bool wp_trip_nearest(WpTrip *trip, const WpDatasets *datasets, const WpQuery *query, WpHits *hits,
                                 GError **error);

/* Counts the query's places that are reached within the limit. */
WP_MUST_USE bool wp_trip_count(WpTrip *trip, const WpDatasets *datasets, const WpQuery *query, WpGroupCounts *counts,
                               GError **error);

/* A place to be reached. It starts with its point, and with its shape if it has one. */
typedef struct {
    WpPoint point;
    const WpShape *shape;

    WpArrival arrival; /* its time is WP_NEVER if it is not reached, and it has no label if the origin is there */
    WpSpot spot;       /* by which it is reached */
    bool has_road;     /* some of it that was looked at joins the network */
    int64_t distance_mm;

    /* Private. */
    WpHit hit;
    int64_t joined_mm; /* what lies within this distance of the origin has its spots */
    bool is_reached;
} WpDestination;

WP_MUST_USE bool wp_trip_measure(WpTrip *trip, WpDestination *destinations, size_t count, GError **error);

/* The same for one destination of a finished trip. It changes nothing, so any thread may call. */
WP_MUST_USE bool wp_finished_trip_measure(const WpTrip *trip, WpDestination *destination, const WpDeadline *deadline,
                                          GError **error);

/* Gives a hit the key and the length of the way to a destination that was reached. */
static inline void wp_hit_set_travel(WpHit *hit, const WpDestination *destination)
{
    hit->key.distance_mm = wp_travel_key(destination->arrival.ms, destination->distance_mm);
    hit->travel_cm = destination->arrival.cm;
}
