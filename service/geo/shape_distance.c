/* An edge is straight in longitude and latitude, so no formula gives its nearest spot. But along a short stretch the
 * haversine is very nearly a parabola. Longer edges are halved, and the halves that are too far away are skipped. */
#include "geo/shape_distance.h"
#include <math.h>

#define SHORT_DEGREES 0.01
#define SMALL_RADIANS 0.05
#define BOUND_SLACK 1e-4

/* A position in degrees, not rounded. */
typedef struct {
    double lon, lat;
} Spot;

typedef struct {
    WpEdgeSearch search; /* its limit is the least haversine so far, and its window holds every nearer spot */
    const WpOrigin *origin;
    Spot nearest;
    bool is_found;

    double enough; /* a haversine under this ends the search */
} Search;

static inline double haversine_of(double radians)
{
    const double sine = wp_sine(radians / 2);
    return sine * sine;
}

static inline double cosine_at(const WpOrigin *origin, double lat)
{
    const double step = (lat - origin->lat) * WP_DEGREE;
    if (fabs(step) >= SMALL_RADIANS) return cos(lat * WP_DEGREE);
    return fabs(origin->lat_angle.cos * (1 - 2 * haversine_of(step)) - origin->lat_angle.sin * wp_sine(step));
}

static inline double haversine_at(const WpOrigin *origin, Spot spot)
{
    return haversine_of((spot.lat - origin->lat) * WP_DEGREE) +
           origin->lat_angle.cos * cosine_at(origin, spot.lat) * haversine_of((spot.lon - origin->lon) * WP_DEGREE);
}

/* Each term of the haversine is taken at its least over the box between two corners. */
static inline double bound_between(const WpOrigin *origin, Spot a, Spot b)
{
    const double west = MIN(a.lon, b.lon), east = MAX(a.lon, b.lon), south = MIN(a.lat, b.lat),
                 north = MAX(a.lat, b.lat);
    const double direct = MAX(MAX(west - origin->lon, origin->lon - east), 0),
                 round_the_back = 360 - direct - (east - west);
    const double across = direct ? MIN(direct, round_the_back) : 0;
    return haversine_of((CLAMP(origin->lat, south, north) - origin->lat) * WP_DEGREE) +
           origin->lat_angle.cos * cosine_at(origin, fabs(south) > fabs(north) ? south : north) *
               haversine_of(across * WP_DEGREE);
}

static inline Spot spot_of(int32_t lon_e7, int32_t lat_e7)
{
    return (Spot){.lon = lon_e7 * 1e-7, .lat = lat_e7 * 1e-7};
}

double wp_box_haversine_bound(WpBox box, const WpOrigin *origin)
{
    return (1 - BOUND_SLACK) * bound_between(origin, spot_of(box.west, box.south), spot_of(box.east, box.north));
}

/* Within a small window the globe is nearly flat, which gives a far quicker bound. */
static double rank_box(WpEdgeSearch *search, WpBox box)
{
    const WpOrigin *origin = ((Search *)search)->origin;
    const WpBox window = search->window, here = origin->box;
    if (window.west == WP_BOX_WORLD.west)
        return bound_between(origin, spot_of(box.west, box.south), spot_of(box.east, box.north));
    const double unit = WP_DEGREE / 1e7,
                 narrowest = origin->lat_angle.cos - unit / 2 * (window.north - window.south + 2),
                 across = unit * (double)MAX(MAX((int64_t)box.west - here.east, (int64_t)here.west - box.east), 0),
                 along = unit * (double)MAX(MAX((int64_t)box.south - here.north, (int64_t)here.south - box.north), 0),
                 across_squared = across * across, along_squared = along * along;
    return (along_squared * (1 - along_squared / 12) +
            origin->lat_angle.cos * narrowest * across_squared * (1 - across_squared / 12)) /
           4;
}

static inline Spot between(Spot from, Spot to, double along)
{
    return (Spot){.lon = from.lon + along * (to.lon - from.lon), .lat = from.lat + along * (to.lat - from.lat)};
}

static inline double try_spot(Search *self, Spot spot)
{
    const double haversine = haversine_at(self->origin, spot);
    if (haversine < self->search.limit) {
        self->search.limit = haversine < self->enough ? 0 : haversine;
        self->nearest = spot;
        self->is_found = true;
    }
    return haversine;
}

static bool may_be_nearer(const Search *self, Spot from, Spot to)
{
    /* Without the margin, a parallel seen from its pole would be halved all the way down. */
    return bound_between(self->origin, from, to) < self->search.limit * (1 - 1e-9);
}

static void try_stretch(Search *self, Spot from, double at_from, Spot to, double at_to)
{
    const Spot middle = between(from, to, 0.5);
    const double at_middle = try_spot(self, middle);
    if (fabs(to.lon - from.lon) > SHORT_DEGREES || fabs(to.lat - from.lat) > SHORT_DEGREES) {
        const Spot near = at_from < at_to ? from : to, far = at_from < at_to ? to : from;
        if (may_be_nearer(self, near, middle)) try_stretch(self, near, MIN(at_from, at_to), middle, at_middle);
        if (may_be_nearer(self, middle, far)) try_stretch(self, middle, at_middle, far, MAX(at_from, at_to));
        return;
    }
    const double bend = at_from - 2 * at_middle + at_to;
    if (bend > 0 && fabs(at_from - at_to) < 2 * bend)
        try_spot(self, between(from, to, 0.5 + (at_from - at_to) / (4 * bend)));
}

/* A generous box around the circle, or the world where that is large, or near a pole or the antimeridian. */
static WpBox window_of(const WpOrigin *origin, double haversine)
{
    const double angle = 2.01 * sqrt(haversine), narrowest = origin->lat_angle.cos - angle;
    const double height = angle / WP_DEGREE + 1e-6, width = height / narrowest;
    if (angle > SMALL_RADIANS || narrowest < 2 * SMALL_RADIANS || fabs(origin->lon) + width >= 180) return WP_BOX_WORLD;
    return (WpBox){(int32_t)((origin->lon - width) * 1e7), (int32_t)((origin->lat - height) * 1e7),
                   (int32_t)((origin->lon + width) * 1e7), (int32_t)((origin->lat + height) * 1e7)};
}

static void try_edge(WpEdgeSearch *search, WpEdge edge, uint32_t path G_GNUC_UNUSED, uint32_t index G_GNUC_UNUSED)
{
    Search *self = (Search *)search;
    if (!wp_edge_meets_box(edge, search->window)) return;
    const Spot from = spot_of(edge.from.lon_e7, edge.from.lat_e7), to = spot_of(edge.to.lon_e7, edge.to.lat_e7);
    if (!may_be_nearer(self, from, to)) return;
    const double before = search->limit, at_from = try_spot(self, from), at_to = try_spot(self, to);
    try_stretch(self, from, at_from, to, at_to);
    if (search->limit < before) search->window = window_of(self->origin, search->limit);
}

/* Gives -1 if no spot is within the limit. The margin keeps the limit from changing which spot is found. */
static int64_t measure(const WpShape *shape, const WpOrigin *origin, double limit, double enough)
{
    Search self = {.search = {.rank = rank_box, .visit = try_edge, .limit = limit * (1 + BOUND_SLACK) + 1e-18},
                   .origin = origin,
                   .enough = enough};
    self.search.window = window_of(origin, self.search.limit);
    if (wp_shape_rough_cover(shape, self.search.window) == WP_COVERAGE_NONE) return -1;
    const WpCoverage here = wp_shape_rough_cover(shape, origin->box);
    if (here == WP_COVERAGE_SOME ? wp_shape_winding(shape, origin->lon * 1e7, origin->lat * 1e7)
                                 : here == WP_COVERAGE_ALL)
        return 0;
    wp_shape_search(shape, &self.search);
    return self.is_found ? llrint(1000 * wp_distance_m(origin->lon, origin->lat, self.nearest.lon, self.nearest.lat))
                         : -1;
}

int64_t wp_shape_distance_mm(const WpShape *shape, const WpOrigin *origin)
{
    return measure(shape, origin, INFINITY, 0);
}

int64_t wp_shape_distance_within_mm(const WpShape *shape, const WpOrigin *origin, double haversine)
{
    return measure(shape, origin, haversine, 0);
}

bool wp_shape_is_within(const WpShape *shape, const WpOrigin *origin, int64_t radius_mm, WpHaversineRange ring)
{
    const double surely = ring.below * (1 - BOUND_SLACK);
    const WpPoint corner = wp_shape_point(wp_shape_points(shape), 0);
    if (haversine_at(origin, spot_of(corner.lon_e7, corner.lat_e7)) < surely) return true;
    const int64_t distance_mm =
        wp_box_haversine_bound(shape->box, origin) > ring.above ? -1 : measure(shape, origin, ring.above, surely);
    return distance_mm >= 0 && distance_mm <= radius_mm;
}
