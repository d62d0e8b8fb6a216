/* Edges are cut into legs so short that each is a straight line in space, to within a few centimetres. So the work is
 * done on vectors from the Earth's centre, where the antimeridian and the poles are nothing special. */
#include "geo/journey.h"
#include "geo/shape_distance.h"
#include <math.h>

#define LEG_DEGREES 0.01
/* Passes whose distances differ by less are equally close. */
#define TIE_M 0.02
/* Spots that are nearer to each other along the route belong to one pass. */
#define ONE_PASS_M 100.0
/* More than a leg, or a measured distance to a shape, can be off by. */
#define SLACK_M 0.5
#define SLACK_SHARE 1e-3

enum { LEGS_MAX = 3000000, LEAF_LEGS = 4 };

/* A position, in metres from the Earth's centre. */
typedef struct {
    double x, y, z;
} Vector;

/* A bounding circle. One around some legs has its centre on the route. */
typedef struct {
    Vector centre;
    double radius;
} Circle;

/* The legs from `first` up to `end`. The halves of node n are 2n and 2n + 1. */
typedef struct {
    size_t node, first, end;
} LegRange;

struct WpJourney {
    WP_VECTOR(Vector) corners; /* leg i goes from corner i to the next */
    double *along_m;           /* of each corner */
    Circle *circles;           /* by node */
    int64_t radius_mm;
};

static Vector vector_at(WpXy position)
{
    const double across = WP_EARTH_RADIUS_M * cos(position.y * WP_DEGREE);
    return (Vector){across * cos(position.x * WP_DEGREE), across * sin(position.x * WP_DEGREE),
                    WP_EARTH_RADIUS_M * sin(position.y * WP_DEGREE)};
}

static WpXy position_of(WpPoint point)
{
    return (WpXy){wp_degrees(point.lon_e7), wp_degrees(point.lat_e7)};
}

static WpOrigin origin_of(Vector at)
{
    return wp_origin_at(atan2(at.y, at.x) / WP_DEGREE, atan2(at.z, hypot(at.x, at.y)) / WP_DEGREE);
}

static inline Vector minus(Vector a, Vector b)
{
    return (Vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline double dot(Vector a, Vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* The straight distance, which is never more than that on the globe. */
static inline double chord(Vector a, Vector b)
{
    return sqrt(dot(minus(a, b), minus(a, b)));
}

static double arc_of(double chord_m)
{
    return 2 * WP_EARTH_RADIUS_M * asin(MIN(chord_m / (2 * WP_EARTH_RADIUS_M), 1));
}

static bool is_leaf(LegRange range)
{
    return range.end - range.first <= LEAF_LEGS;
}

static LegRange half_of(LegRange range, bool second)
{
    const size_t middle = (range.first + range.end) / 2;
    return (LegRange){
        .node = 2 * range.node + second, .first = second ? middle : range.first, .end = second ? range.end : middle};
}

static LegRange all_legs(const WpJourney *route)
{
    return (LegRange){.node = 1, .first = 0, .end = route->corners.count - 1};
}

static void build_circles(WpJourney *route, LegRange range)
{
    Circle circle = {.centre = route->corners.items[(range.first + range.end) / 2]};
    for (size_t i = range.first; i <= range.end; i++)
        circle.radius = fmax(circle.radius, chord(circle.centre, route->corners.items[i]));
    route->circles[range.node] = circle;
    for (int second = 0; second < 2 && !is_leaf(range); second++)
        build_circles(route, half_of(range, second));
}

static bool add_edge(WpJourney *route, WpXy from, WpXy to, GError **error)
{
    const double east = remainder(to.x - from.x, 360), north = to.y - from.y;
    const size_t legs = (size_t)ceil(fmax(fabs(east), fabs(north)) / LEG_DEGREES);
    if (route->corners.count + legs > LEGS_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "the route is over the limit of 20,000 degrees in length");
    for (size_t leg = 1; leg <= legs; leg++)
        wp_vector_push(&route->corners, vector_at((WpXy){from.x + east * (double)leg / (double)legs,
                                                         from.y + north * (double)leg / (double)legs}));
    return true;
}

static bool add_corners(WpJourney *route, const WpXy *positions, size_t count, GError **error)
{
    wp_vector_push(&route->corners, vector_at(positions[0]));
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(positions[i].x) <= 360 && fabs(positions[i].y) <= 90))
            return wp_fail(error, WP_ERROR_INVALID,
                           "vertex %zu of the route is outside the globe: GeoJSON has the longitude first, and a "
                           "polyline may need precision=6",
                           i + 1);
        if (i && !add_edge(route, positions[i - 1], positions[i], error)) return false;
    }
    if (route->corners.count == 1) wp_vector_push(&route->corners, vector_at(positions[0]));
    return true;
}

WpJourney *wp_journey_new(const WpXy *positions, size_t count, int64_t radius_mm, GError **error)
{
    WpJourney *route = g_new0(WpJourney, 1);
    route->radius_mm = radius_mm;
    if (!add_corners(route, positions, count, error)) {
        wp_journey_free(route);
        return NULL;
    }
    route->along_m = g_new0(double, route->corners.count);
    for (size_t i = 1; i < route->corners.count; i++)
        route->along_m[i] = route->along_m[i - 1] + chord(route->corners.items[i - 1], route->corners.items[i]);
    route->circles = g_new(Circle, route->corners.count);
    build_circles(route, all_legs(route));
    return route;
}

void wp_journey_free(WpJourney *route)
{
    wp_vector_clear(&route->corners);
    g_free(route->along_m);
    g_free(route->circles);
    g_free(route);
}

static double reach_m(const WpJourney *route)
{
    return (double)route->radius_mm / 1000 + SLACK_M;
}

static bool meets(const WpJourney *route, LegRange range, Circle other)
{
    const Circle circle = route->circles[range.node];
    const double apart = chord(circle.centre, other.centre);
    if (apart > circle.radius + other.radius) return false;
    return apart <= other.radius || is_leaf(range) || meets(route, half_of(range, false), other) ||
           meets(route, half_of(range, true), other);
}

/* Its radius is the length of a line from the centre to a corner, where the box is widest. */
static Circle circle_around(WpXy a, WpXy b)
{
    const double nearest_lat = a.y * b.y <= 0 ? 0 : fmin(fabs(a.y), fabs(b.y));
    return (Circle){.centre = vector_at((WpXy){(a.x + b.x) / 2, (a.y + b.y) / 2}),
                    .radius = hypot((b.x - a.x) * cos(nearest_lat * WP_DEGREE), b.y - a.y) * WP_DEGREE *
                              WP_EARTH_RADIUS_M / 2};
}

static Circle circle_of_box(WpBox box)
{
    return circle_around(position_of((WpPoint){box.west, box.south}), position_of((WpPoint){box.east, box.north}));
}

bool wp_journey_may_reach(const WpJourney *route, WpBox box)
{
    Circle circle = circle_of_box(box);
    circle.radius += reach_m(route);
    return meets(route, all_legs(route), circle);
}

/* How close something comes to one leg, and at what share of the leg. */
typedef struct {
    double distance, share;
} Approach;

static Approach approach_point(Vector from, Vector to, Vector point)
{
    const Vector leg = minus(to, from);
    const double squared = dot(leg, leg), share = squared > 0 ? CLAMP(dot(minus(point, from), leg) / squared, 0, 1) : 0;
    const Vector spot = {from.x + share * leg.x, from.y + share * leg.y, from.z + share * leg.z};
    const double lift = WP_EARTH_RADIUS_M / sqrt(dot(spot, spot));
    return (Approach){.distance = chord(point, (Vector){spot.x * lift, spot.y * lift, spot.z * lift}), .share = share};
}

/* Positive if the point is to the left of the line, as seen from above. */
static double side_of(Vector from, Vector to, Vector point)
{
    const Vector a = minus(to, from), b = minus(point, from);
    return dot(from, (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x});
}

/* The search of a shape's edges for the one that comes closest to a leg. */
typedef struct {
    WpEdgeSearch search;
    Vector from, to;
    Approach best;
} EdgeSearch;

static double gap_to(const EdgeSearch *self, Circle circle)
{
    return approach_point(self->from, self->to, circle.centre).distance - circle.radius - SLACK_M;
}

static void offer(EdgeSearch *self, Approach approach)
{
    if (approach.distance < self->best.distance ||
        (approach.distance == self->best.distance && approach.share < self->best.share))
        self->best = approach;
    self->search.limit = fmin(self->search.limit, self->best.distance);
}

static void try_piece(EdgeSearch *self, WpXy start, WpXy end)
{
    if (fmax(fabs(end.x - start.x), fabs(end.y - start.y)) > LEG_DEGREES) {
        const WpXy middle = {(start.x + end.x) / 2, (start.y + end.y) / 2};
        if (gap_to(self, circle_around(start, end)) > self->search.limit) return;
        try_piece(self, start, middle);
        try_piece(self, middle, end);
        return;
    }
    const Vector a = vector_at(start), b = vector_at(end);
    const double before = side_of(a, b, self->from), after = side_of(a, b, self->to);
    if (before * after < 0 && side_of(self->from, self->to, a) * side_of(self->from, self->to, b) < 0 &&
        dot(a, self->from) > 0)
        offer(self, (Approach){.distance = 0, .share = before / (before - after)});
    offer(self, approach_point(self->from, self->to, a));
    offer(self, approach_point(self->from, self->to, b));
    offer(self, (Approach){.distance = approach_point(a, b, self->from).distance, .share = 0});
    offer(self, (Approach){.distance = approach_point(a, b, self->to).distance, .share = 1});
}

static double rank_box(WpEdgeSearch *search, WpBox box)
{
    return gap_to((EdgeSearch *)search, circle_of_box(box));
}

static void try_edge(WpEdgeSearch *search, WpEdge edge, uint32_t path G_GNUC_UNUSED, uint32_t index G_GNUC_UNUSED)
{
    try_piece((EdgeSearch *)search, position_of(edge.from), position_of(edge.to));
}

/* The search of the legs for one place's pass. */
typedef struct {
    const WpJourney *route;
    const WpShape *shape; /* or NULL */
    Circle place;
    bool takes_first; /* the first leg within `distance`, and not the closest */
    bool found;
    double distance, along_m;
} PassSearch;

static Approach approach_leg(const PassSearch *self, size_t leg)
{
    const Vector from = self->route->corners.items[leg], to = self->route->corners.items[leg + 1];
    if (!self->shape) return approach_point(from, to, self->place.centre);
    EdgeSearch edges = {
        .search = {.window = WP_BOX_WORLD, .rank = rank_box, .visit = try_edge, .limit = self->distance},
        .from = from,
        .to = to,
        .best = {.distance = INFINITY}};
    if (gap_to(&edges, self->place) > self->distance) return edges.best;
    const WpOrigin start = origin_of(from);
    if (wp_shape_winding(self->shape, start.lon * 1e7, start.lat * 1e7)) return (Approach){0};
    wp_shape_search(self->shape, &edges.search);
    return edges.best;
}

/* No leg of the range is closer to the place. */
static double bound_of(const PassSearch *self, LegRange range)
{
    const Circle circle = self->route->circles[range.node];
    const double rough = chord(circle.centre, self->place.centre) - self->place.radius - circle.radius - TIE_M;
    if (rough > self->distance || self->place.radius <= circle.radius) return rough;
    /* The circle around a large shape rules out little. */
    const WpOrigin centre = origin_of(circle.centre);
    return (double)wp_shape_distance_mm(self->shape, &centre) / 1000 * (1 - SLACK_SHARE) - arc_of(circle.radius) -
           SLACK_M;
}

static bool is_finished(const PassSearch *self)
{
    return self->found && (self->takes_first || self->distance == 0);
}

static void search_legs(PassSearch *self, LegRange range)
{
    if (!is_leaf(range)) {
        const double bounds[2] = {bound_of(self, half_of(range, false)), bound_of(self, half_of(range, true))};
        const bool backwards = !self->takes_first && bounds[1] < bounds[0];
        for (int turn = 0; turn < 2 && !is_finished(self); turn++)
            if (bounds[turn ^ backwards] <= self->distance) search_legs(self, half_of(range, turn ^ backwards));
        return;
    }
    for (size_t leg = range.first; leg < range.end && !is_finished(self); leg++) {
        const Approach approach = approach_leg(self, leg);
        if (approach.distance > self->distance) continue;
        const double *along_m = self->route->along_m + leg;
        self->found = true;
        self->distance = approach.distance;
        self->along_m = along_m[0] + approach.share * (along_m[1] - along_m[0]);
    }
}

bool wp_journey_pass(const WpJourney *route, WpPoint point, const WpShape *shape, WpPass *pass)
{
    PassSearch closest = {.route = route,
                          .shape = shape,
                          .place =
                              shape ? circle_of_box(shape->box) : (Circle){.centre = vector_at(position_of(point))},
                          .distance = reach_m(route)};
    search_legs(&closest, all_legs(route));
    pass->distance_mm = llrint(1000 * arc_of(closest.distance));
    if (!closest.found || pass->distance_mm > route->radius_mm) return false;
    PassSearch first = {.route = route,
                        .shape = shape,
                        .place = closest.place,
                        .takes_first = true,
                        .distance = closest.distance + TIE_M};
    search_legs(&first, all_legs(route));
    const bool is_earlier =
        first.found && ((shape && !pass->distance_mm) || first.along_m < closest.along_m - ONE_PASS_M);
    pass->along_mm = llrint(1000 * (is_earlier ? first : closest).along_m);
    return true;
}

static size_t cover(const WpJourney *route, LegRange range, WpExtent *extents, size_t most)
{
    const Circle circle = route->circles[range.node];
    if (most > 1 && !is_leaf(range) && circle.radius > reach_m(route)) {
        const size_t count = cover(route, half_of(range, false), extents, most / 2);
        return count + cover(route, half_of(range, true), extents + count, most / 2);
    }
    const WpOrigin centre = origin_of(circle.centre);
    *extents = wp_extent_around(&centre, (int64_t)(1000 * (arc_of(circle.radius) + reach_m(route))));
    return 1;
}

size_t wp_journey_cover(const WpJourney *route, WpExtent *extents, size_t most)
{
    return cover(route, all_legs(route), extents, most);
}
