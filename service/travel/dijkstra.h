/* One search outwards from a spot, which goes on as far as it is asked to. It is Dijkstra's, or A* if it has a goal.
 * Its memory grows with what it has reached, and not with the network. */
#pragma once
#include "travel/snap.h"
#include "travel/turns.h"

#define WP_NEVER INT32_MAX
#define WP_WALK_MS_PER_CM 7.2

/* The quickest way to enter an arc. Labels are numbered from 1. */
typedef struct {
    int32_t ms, cm; /* at the arc's start, which for the arcs that the search begins on lies in the past */
    uint32_t arc;
    uint32_t parent; /* or 0 */
    WpTrail trail;
    uint32_t twin; /* another label of the same arc, with another trail; or 0 */
} WpArcLabel;

/* The labels of some arcs with neighbouring numbers. */
typedef struct {
    uint32_t number; /* plus 1, and 0 in a free slot */
    uint32_t first;  /* in `slots` */
} WpLabelPage;

/* It starts as {0}. */
typedef struct {
    WpSpot start;
    int32_t limit_ms;
    WP_VECTOR(WpArcLabel) labels;
    uint32_t start_labels; /* so many begin in the middle of their edge */

    /* Private. */
    WpU32Vector slots;  /* for each arc of each page, its latest label */
    WpLabelPage *pages; /* a hash table */
    unsigned page_bits;
    WP_VECTOR(uint64_t) queue; /* a heap of times and labels */
    float top_cm_per_ms;       /* of the edges that were entered */
    int32_t farthest_cm;       /* of their ends */
    float lead_cm;             /* the most by which the end of one is farther than a walk of the same time */
    WpOrigin goal;
    double goal_ms_per_mm; /* 0 without a goal */
} WpDijkstra;

/* `goal` may be NULL. Otherwise only that spot's arrival can be asked for. */
void wp_dijkstra_begin(WpDijkstra *search, WpNetwork *network, const WpSpot *start, int32_t limit_ms,
                       const WpSpot *goal);
void wp_dijkstra_clear(WpDijkstra *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpDijkstra, wp_dijkstra_clear)

/* After this, every arrival up to that time is known. */
void wp_dijkstra_advance(WpDijkstra *search, WpNetwork *network, int32_t until_ms);

/* The earliest time at which advancing would find more, or WP_NEVER. */
static inline int32_t wp_dijkstra_next_ms(const WpDijkstra *search)
{
    return search->queue.count ? (int32_t)(search->queue.items[0] >> 32) : WP_NEVER;
}

/* Nothing that is reached by a time that the search has advanced to is farther from the start as the crow flies. */
int64_t wp_dijkstra_reach_mm(const WpDijkstra *search, int32_t ms);

/* No road or ferry within the limit is faster. */
double wp_top_kmh(WpNetwork *network, WpPoint start, int32_t limit_ms);

/* The quickest way that is known so far to the point of a spot. */
typedef struct {
    int32_t ms, cm;           /* the first is WP_NEVER if there is none */
    uint32_t label, along_cm; /* it ends so far along that label's arc */
} WpArrival;

/* It changes nothing, so threads that each have their own `network` may call it at once. */
WpArrival wp_dijkstra_arrival(const WpDijkstra *search, WpNetwork *network, const WpSpot *spot);

/* How far a spot is along one of its edge's arcs. */
static inline uint32_t wp_spot_along_arc(const WpSpot *spot, const WpRoadEdge *edge, uint32_t arc)
{
    return arc % 2 ? edge->length_cm - spot->along_cm : spot->along_cm;
}

/* How long the walk between a spot and its point takes. */
static inline int32_t wp_spot_walk_ms(const WpSpot *spot)
{
    return (int32_t)(spot->walk_cm * WP_WALK_MS_PER_CM);
}
