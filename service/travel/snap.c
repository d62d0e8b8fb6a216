#include "travel/snap.h"

/* How much road can be reached from an edge, and leads to it. A small network may be all that an island has, or may be
 * the paths behind a gate. So it is joined only if every large one is much farther. */
typedef enum { SIZE_UNKNOWN, FRAGMENT, SMALL, LARGE } Size;
enum { SMALL_CM = 20000, LARGE_CM = 500000, LARGE_EDGES = 200, CLOSE_BY_METRES = 200 };

static bool is_among(const uint32_t *ends, size_t count, uint32_t edge)
{
    bool is_found = false;
    for (size_t i = 0; i < count; i++)
        is_found |= ends[i] / 2 == edge;
    return is_found;
}

static Size known_size(const WpNetwork *network, uint32_t edge)
{
    return atomic_load_explicit(&network->cache->sizes[edge], memory_order_relaxed) >> 2 * network->mode & 3;
}

/* Goes outwards from an edge, with the traffic or against it. It stops as soon as the network is known to be large, so
 * no pass over the whole is needed. */
static Size flood(WpNetwork *network, uint32_t first, bool is_against)
{
    const WpRoadEdge *edge = wp_network_edge(network, first);
    uint32_t ends[LARGE_EDGES + 1]; /* by which each edge was left */
    size_t count = 0, edges = 1;
    uint64_t cm = edge->length_cm;
    for (unsigned side = 0; side < 2; side++)
        if (edge->uses[network->mode].open >> (side ^ !is_against) & 1) ends[count++] = 2 * first + side;
    for (size_t next = 0; next < count && cm < LARGE_CM; next++) {
        if (wp_network_edge(network, ends[next] / 2)->uses[network->mode].stopped >> ends[next] % 2 & 1) continue;
        WP_FOR_EACH_END(end, network, ends[next])
        {
            edge = wp_network_edge(network, end / 2);
            if (!(edge->uses[network->mode].open >> (end % 2 ^ is_against) & 1) || is_among(ends, count, end / 2))
                continue;
            if (++edges == LARGE_EDGES || known_size(network, end / 2) == LARGE) return LARGE;
            ends[count++] = end ^ 1;
            cm += edge->length_cm;
        }
    }
    network->meter.steps += 2 * count;
    return cm >= LARGE_CM ? LARGE : cm >= SMALL_CM ? SMALL : FRAGMENT;
}

static Size size_around(WpNetwork *network, uint32_t edge)
{
    Size size = known_size(network, edge);
    if (size) return size;
    size = flood(network, edge, false);
    if (network->mode != WP_TRAVEL_WALK) {
        const Size inwards = flood(network, edge, true);
        size = MIN(size, inwards);
    }
    if (!network->error)
        atomic_fetch_or_explicit(&network->cache->sizes[edge], size << 2 * network->mode, memory_order_relaxed);
    return size;
}

bool wp_is_fragment(WpNetwork *network, uint32_t edge)
{
    return size_around(network, edge) == FRAGMENT;
}

/* The nearest spot of one edge. */
typedef struct {
    double square; /* of its distance, in units of latitude */
    uint32_t edge, segment;
    double share; /* of that segment */
} Nearest;

typedef struct {
    WpRoadSearch search;
    WpNetwork *network;
    double east_scale;
    Size least;
    Nearest best;
    bool is_found;
} Snapper;

static void measure_edge(WpRoadSearch *search, uint32_t edge)
{
    Snapper *self = (Snapper *)search;
    WpPoint point;
    WpSpan rest = wp_network_line(self->network, wp_network_edge(self->network, edge), &point);
    self->network->meter.steps += 2 + rest.size / WP_BYTES_PER_STEP;
    /* No edge crosses the antimeridian, so one shift serves all of its points. */
    const double west = (double)point.lon_e7 - (double)wp_units_east(search->centre.lon_e7, point.lon_e7),
                 south = search->centre.lat_e7;
    double x = (point.lon_e7 - west) * self->east_scale, y = point.lat_e7 - south;
    Nearest own = {.square = x * x + y * y, .edge = edge};
    for (uint32_t segment = 0; wp_twkb_next(&rest, &point); segment++) {
        const double next_x = (point.lon_e7 - west) * self->east_scale, next_y = point.lat_e7 - south;
        const double east = next_x - x, north = next_y - y, length = east * east + north * north,
                     along = -(x * east + y * north), across = x * north - y * east;
        const double square = along >= length ? next_x * next_x + next_y * next_y
                              : along > 0     ? across * across / length
                                              : INFINITY;
        if (square < own.square) own = (Nearest){square, edge, segment, along >= length ? 1 : along / length};
        x = next_x;
        y = next_y;
    }
    const bool is_nearer =
        own.square < self->best.square || (own.square == self->best.square && edge < self->best.edge);
    if (!is_nearer || size_around(self->network, edge) < self->least) return;
    self->best = own;
    self->is_found = true;
    search->metres = sqrt(own.square) * WP_METRES_PER_UNIT;
}

static bool find_nearest(WpNetwork *network, WpPoint point, Size least, double metres, Nearest *nearest)
{
    const double units = metres / WP_METRES_PER_UNIT;
    Snapper self = {.search = {.centre = point, .metres = metres, .holds = 1 << network->mode, .visit = measure_edge},
                    .network = network,
                    .east_scale = cos(point.lat_e7 * WP_RADIANS_PER_UNIT),
                    .least = least,
                    .best = {.square = units * units}};
    wp_network_search(network, &self.search);
    if (self.is_found) *nearest = self.best;
    return self.is_found;
}

bool wp_snap(WpNetwork *network, WpPoint point, WpSpot *spot)
{
    Nearest nearest;
    if (!find_nearest(network, point, SMALL, WP_JOIN_METRES_MAX, &nearest)) return false;
    const double close_by = MIN(sqrt(nearest.square) * WP_METRES_PER_UNIT + CLOSE_BY_METRES, WP_JOIN_METRES_MAX);
    if (size_around(network, nearest.edge) == SMALL) find_nearest(network, point, LARGE, close_by, &nearest);

    const WpRoadEdge *edge = wp_network_edge(network, nearest.edge);
    WpPoint from, to;
    WpSpan rest = wp_network_line(network, edge, &from);
    to = from;
    *spot = (WpSpot){.point = point,
                     .edge = nearest.edge,
                     .walk_cm = (uint32_t)(100 * sqrt(nearest.square) * WP_METRES_PER_UNIT + 0.5)};
    WpRuler ruler = WP_RULER_UNSET;
    double metres = 0;
    for (uint32_t segment = 0; segment <= nearest.segment && wp_twkb_next(&rest, &to); segment++, from = to)
        metres += (segment == nearest.segment ? nearest.share : 1) * wp_ruler_metres(&ruler, from, to);
    const bool is_at_end = !rest.size && nearest.share == 1;
    spot->along_cm = is_at_end ? edge->length_cm : (uint32_t)MIN(100 * metres + 0.5, edge->length_cm);
    return !network->error;
}

bool wp_snap_place(WpNetwork *network, WpPoint point, WpSpot *spot)
{
    WpSpotCache *spots = network->cache->spots;
    if (!wp_spot_cache_find(spots, network->mode, point, spot)) {
        if (!wp_snap(network, point, spot)) *spot = (WpSpot){.point = point, .walk_cm = WP_NO_ROAD_CM};
        if (!network->error) wp_spot_cache_add(spots, network->mode, *spot);
    }
    return spot->walk_cm != WP_NO_ROAD_CM;
}

WpPoint wp_spot_on_road(WpNetwork *network, const WpSpot *spot)
{
    const WpRoadEdge *edge = wp_network_edge(network, spot->edge);
    WpPoint from;
    WpSpan rest = wp_network_line(network, edge, &from);
    WpRuler ruler = WP_RULER_UNSET;
    double left_cm = spot->along_cm < edge->length_cm ? (double)spot->along_cm : INFINITY;
    for (WpPoint to = from; wp_twkb_next(&rest, &to); from = to) {
        const double cm = 100 * wp_ruler_metres(&ruler, from, to);
        if (left_cm < cm)
            return (WpPoint){(int32_t)llrint(from.lon_e7 + left_cm / cm * ((double)to.lon_e7 - from.lon_e7)),
                             (int32_t)llrint(from.lat_e7 + left_cm / cm * ((double)to.lat_e7 - from.lat_e7))};
        left_cm -= cm;
    }
    return from;
}

static void note_ferry(WpRoadSearch *search, uint32_t edge G_GNUC_UNUSED)
{
    search->metres = -1;
}

bool wp_has_ferry_near(WpNetwork *network, WpPoint point, double metres)
{
    WpRoadSearch search = {.centre = point, .metres = metres, .holds = WP_HOLDS_FERRY, .visit = note_ferry};
    wp_network_search(network, &search);
    return search.metres < 0;
}
