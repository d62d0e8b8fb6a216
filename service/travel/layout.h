/* The network's file, which is a cache in the index.
 *
 * An edge is a stretch of one road between two junctions. Its first end has twice its number, and its last end one
 * more. An arc is an edge in one direction, and has the number of the end that it leaves from, so it arrives at
 * `arc ^ 1`. There is no table of junctions: the ends that meet at one are linked in a ring.
 *
 * Edges follow the stored order of their roads, so neighbours lie together. */
#pragma once
#include "codec/road.h"
#include "geo/sphere.h"
#include "model/travel.h"

enum { WP_EDGES_MAX = INT32_MAX / 2, WP_EDGE_MS_MAX = (1 << 27) - 1, WP_EDGE_CM_MAX = (1 << 30) - 1 };

/* What an edge is to one mode. The pairs of bits are by side: the first end has the lower. */
typedef struct {
    uint32_t time_ms : 27;
    uint32_t open : 2;    /* it may be entered at that end */
    uint32_t stopped : 2; /* a barrier stands at that end */
    uint32_t can_be_joined : 1;
} WpEdgeUse;

/* One edge. Two fill a cache line. */
typedef struct {
    uint32_t next[2]; /* by side, the next end around the same junction */
    uint32_t length_cm : 30;
    uint32_t restricted : 2; /* a turn restriction begins with arriving at that end */
    WpEdgeUse uses[WP_TRAVEL_END];
    uint32_t line, road; /* where its WpStoredLine and its WpStoredRoad lie among the records, in words */
} WpRoadEdge;

/* The points after the first follow, as wp_twkb_next reads them. */
typedef struct {
    WpPoint first;
    uint32_t size; /* of those, in bytes */
} WpStoredLine;

/* What directions say of a road. */
typedef enum { WP_PLAIN_ROAD, WP_ROUNDABOUT, WP_FERRY } WpRoadForm;

/* Its name follows. */
typedef struct __attribute__((packed, aligned(4))) {
    int64_t id;
    uint32_t name_size : 30, form : 2;
} WpStoredRoad;

/* A node of the tree over the edges. Child `i` of node `n` is number `8 * n + i` of the level below, and below level 0
 * are the edges. */
typedef struct {
    int32_t west[WP_BOX_BATCH], south[WP_BOX_BATCH], east[WP_BOX_BATCH], north[WP_BOX_BATCH];
    uint8_t holds[WP_BOX_BATCH]; /* a bit for each WpTravelMode that can join some edge there, and WP_HOLDS_FERRY */
} WpRoadNode;

static inline WpBox wp_road_node_box(const WpRoadNode *node, unsigned i)
{
    return (WpBox){.west = node->west[i], .south = node->south[i], .east = node->east[i], .north = node->north[i]};
}

enum { WP_HOLDS_FERRY = 1 << WP_TRAVEL_END, WP_ROAD_LEVELS_MAX = 11, WP_TURN_WAYS_MAX = 7 };

/* One turn restriction, as it is met on arriving at an end. They are sorted by that end, and then by their ways. */
typedef struct {
    uint32_t end;
    uint8_t way_count;
    bool is_only, is_u_turn;
    int64_t ways[WP_TURN_WAYS_MAX]; /* the ids of the `via` ways, and then that of the `to` way */
} WpTurnRule;

/* The last bytes of the content. The edges come first, and the members with no count are offsets. */
typedef struct {
    uint64_t records, rules, levels[WP_ROAD_LEVELS_MAX];
    uint32_t edge_count, rule_count, level_count, unused;
} WpNetworkFooter;

#define WP_RADIANS_PER_UNIT (G_PI / 180 / 1e7)
#define WP_METRES_PER_UNIT (WP_EARTH_RADIUS_M * WP_RADIANS_PER_UNIT)

/* How far east one longitude is of another, the short way round. */
static inline int64_t wp_units_east(int32_t from_e7, int32_t to_e7)
{
    const int64_t units = (int64_t)to_e7 - from_e7, turn = 2 * (int64_t)WP_LON_MAX_E7;
    return units > WP_LON_MAX_E7 ? units - turn : units < -WP_LON_MAX_E7 ? units + turn : units;
}

/* Measures short segments on a plane. It keeps the sine and cosine of a latitude nearby, and starts as
 * WP_RULER_UNSET. */
typedef struct {
    int32_t lat_e7;
    WpAngle angle;
} WpRuler;

#define WP_RULER_UNSET ((WpRuler){.lat_e7 = INT32_MIN})

/* It is within a millionth of the great circle's length. */
static inline double wp_ruler_metres(WpRuler *ruler, WpPoint a, WpPoint b)
{
    enum { NEARBY_E7 = 500000 };
    const double east = (double)b.lon_e7 - a.lon_e7, north = (double)b.lat_e7 - a.lat_e7;
    if (G_UNLIKELY(fabs(east) + fabs(north) > NEARBY_E7))
        return wp_distance_m(wp_degrees(a.lon_e7), wp_degrees(a.lat_e7), wp_degrees(b.lon_e7), wp_degrees(b.lat_e7));
    if (G_UNLIKELY(llabs((int64_t)a.lat_e7 - ruler->lat_e7) > NEARBY_E7))
        *ruler = (WpRuler){a.lat_e7, {sin(a.lat_e7 * WP_RADIANS_PER_UNIT), cos(a.lat_e7 * WP_RADIANS_PER_UNIT)}};
    const double shift = (a.lat_e7 - ruler->lat_e7 + north / 2) * WP_RADIANS_PER_UNIT,
                 across = east * (ruler->angle.cos - ruler->angle.sin * shift);
    return sqrtf((float)(across * across + north * north)) * WP_METRES_PER_UNIT;
}
