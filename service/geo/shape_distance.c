/* An edge is straight in longitude and latitude, so no formula gives its nearest spot. But along a short stretch the
 * haversine is very nearly a parabola. Longer edges are halved, and the halves that are too far away are skipped. */
#include "geo/shape_distance.h"
#include <math.h>

#define RADIANS (G_PI / 180)
#define SHORT_DEGREES 0.01
/* Within this angle of the origin, sines are replaced by the start of their series, which is right to 1 in 100,000. */
#define NEAR_RADIANS 0.003
#define BOUND_SLACK 1e-4

/* A position in degrees, not rounded. */
typedef struct {
    double lon, lat;
} Spot;

typedef struct {
    WpEdgeSearch search; /* its limit is the least haversine so far */
    const WpOrigin *origin;
    Spot nearest;
} Search;

static inline double haversine_of(double radians)
{
    const double sine = fabs(radians) < NEAR_RADIANS ? radians / 2 : sin(radians / 2);
    return sine * sine;
}

static inline double cosine_at(const WpOrigin *origin, double lat)
{
    const double step = (lat - origin->lat) * RADIANS;
    if (fabs(step) >= NEAR_RADIANS) return cos(lat * RADIANS);
    return fabs(origin->lat_angle.cos * (1 - step * step / 2) - origin->lat_angle.sin * step);
}

static inline double haversine_at(const WpOrigin *origin, Spot spot)
{
    return haversine_of((spot.lat - origin->lat) * RADIANS) +
           origin->lat_angle.cos * cosine_at(origin, spot.lat) * haversine_of((spot.lon - origin->lon) * RADIANS);
}

/* Each term of the haversine is taken at its least over the box between two corners. */
static double bound_between(const WpOrigin *origin, Spot a, Spot b)
{
    const double west = MIN(a.lon, b.lon), east = MAX(a.lon, b.lon), south = MIN(a.lat, b.lat),
                 north = MAX(a.lat, b.lat);
    const double direct = MAX(MAX(west - origin->lon, origin->lon - east), 0),
                 round_the_back = 360 - direct - (east - west);
    const double across = direct ? MIN(direct, round_the_back) : 0;
    return haversine_of((CLAMP(origin->lat, south, north) - origin->lat) * RADIANS) +
           origin->lat_angle.cos * cosine_at(origin, fabs(south) > fabs(north) ? south : north) *
               haversine_of(across * RADIANS);
}

static inline Spot spot_of(int32_t lon_e7, int32_t lat_e7)
{
    return (Spot){.lon = lon_e7 * 1e-7, .lat = lat_e7 * 1e-7};
}

double wp_box_haversine_bound(WpBox box, const WpOrigin *origin)
{
    return (1 - BOUND_SLACK) * bound_between(origin, spot_of(box.west, box.south), spot_of(box.east, box.north));
}

static double rank_box(WpEdgeSearch *search, WpBox box)
{
    return bound_between(((Search *)search)->origin, spot_of(box.west, box.south), spot_of(box.east, box.north));
}

static inline Spot between(Spot from, Spot to, double along)
{
    return (Spot){.lon = from.lon + along * (to.lon - from.lon), .lat = from.lat + along * (to.lat - from.lat)};
}

static inline double try_spot(Search *self, Spot spot)
{
    const double haversine = haversine_at(self->origin, spot);
    if (haversine < self->search.limit) {
        self->search.limit = haversine;
        self->nearest = spot;
    }
    return haversine;
}

static void try_stretch(Search *self, Spot from, Spot to)
{
    const Spot middle = between(from, to, 0.5);
    const double at_from = try_spot(self, from), at_middle = try_spot(self, middle), at_to = try_spot(self, to);
    if (fabs(to.lon - from.lon) > SHORT_DEGREES || fabs(to.lat - from.lat) > SHORT_DEGREES) {
        /* Without the margin, a parallel seen from its pole would be halved all the way down. */
        if (bound_between(self->origin, from, to) >= self->search.limit * (1 - 1e-9)) return;
        try_stretch(self, at_from < at_to ? from : to, middle);
        try_stretch(self, middle, at_from < at_to ? to : from);
        return;
    }
    const double bend = at_from - 2 * at_middle + at_to;
    if (bend > 0 && fabs(at_from - at_to) < 2 * bend)
        try_spot(self, between(from, to, 0.5 + (at_from - at_to) / (4 * bend)));
}

static void try_edge(WpEdgeSearch *search, WpEdge edge, uint32_t path G_GNUC_UNUSED, uint32_t index G_GNUC_UNUSED)
{
    try_stretch((Search *)search, spot_of(edge.from.lon_e7, edge.from.lat_e7), spot_of(edge.to.lon_e7, edge.to.lat_e7));
}

int64_t wp_shape_distance_mm(const WpShape *shape, const WpOrigin *origin)
{
    if (wp_shape_winding(shape, origin->lon * 1e7, origin->lat * 1e7)) return 0;
    Search self = {.search = {.rank = rank_box, .visit = try_edge, .limit = INFINITY}, .origin = origin};
    wp_shape_search(shape, &self.search);
    return llrint(1000 * wp_distance_m(origin->lon, origin->lat, self.nearest.lon, self.nearest.lat));
}
