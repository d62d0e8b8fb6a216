#include "geo/sphere.h"
#include "base/processor.h"

/* What an estimate can be off by. A box's comes from a cosine near 1, so its error is absolute. */
#define ESTIMATE_ERROR 2e-15
#define ESTIMATE_RELATIVE_ERROR 1e-13

static WpAngle angle_of(double degrees)
{
    return (WpAngle){sin(degrees * WP_DEGREE), cos(degrees * WP_DEGREE)};
}

WpOrigin wp_origin_at(double lon, double lat)
{
    return (WpOrigin){.lon = lon,
                      .lat = lat,
                      .lon_angle = angle_of(lon),
                      .lat_angle = angle_of(lat),
                      .box = {(int32_t)floor(lon * 1e7), (int32_t)floor(lat * 1e7), (int32_t)ceil(lon * 1e7),
                              (int32_t)ceil(lat * 1e7)}};
}

WpSphereBox wp_sphere_box_of(WpBox box)
{
    return (WpSphereBox){.box = box,
                         .west = angle_of(wp_degrees(box.west)),
                         .south = angle_of(wp_degrees(box.south)),
                         .east = angle_of(wp_degrees(box.east)),
                         .north = angle_of(wp_degrees(box.north))};
}

WpHaversineRange wp_haversine_range_at(int64_t distance_mm)
{
    /* Half a millimetre is lost to rounding, so the ring reaches a whole one to either side. */
    const double step = 1 / (2000 * WP_EARTH_RADIUS_M), half_angle = (double)distance_mm * step;
    if (half_angle >= G_PI_2) return (WpHaversineRange){.below = INFINITY, .above = INFINITY};
    const double sine = sin(half_angle), haversine = sine * sine;
    const double margin = 2 * sine * step + ESTIMATE_ERROR + haversine * ESTIMATE_RELATIVE_ERROR;
    return (WpHaversineRange){.below = haversine - margin, .above = haversine + margin};
}

double wp_haversine_surely_beyond(double haversine)
{
    /* It is the margin above, once for each of the two points, and once more to spare. */
    return haversine +
           3 * (sqrt(haversine) / (1000 * WP_EARTH_RADIUS_M) + ESTIMATE_ERROR + haversine * ESTIMATE_RELATIVE_ERROR);
}

static double distance_m(double lon1, double lat1, double cos_lat1, double lon2, double lat2)
{
    const double across = sin((lon2 - lon1) * WP_DEGREE / 2), along = sin((lat2 - lat1) * WP_DEGREE / 2);
    const double haversine = along * along + cos_lat1 * cos(lat2 * WP_DEGREE) * (across * across);
    return 2 * WP_EARTH_RADIUS_M * asin(sqrt(CLAMP(haversine, 0, 1)));
}

double wp_distance_m(double lon1, double lat1, double lon2, double lat2)
{
    return distance_m(lon1, lat1, cos(lat1 * WP_DEGREE), lon2, lat2);
}

int64_t wp_distance_mm(const WpOrigin *origin, WpPoint point)
{
    return llrint(1000 * distance_m(origin->lon, origin->lat, origin->lat_angle.cos, wp_degrees(point.lon_e7),
                                    wp_degrees(point.lat_e7)));
}

int64_t wp_radius_mm(double metres)
{
    if (metres * 1000 >= (double)WP_ANYWHERE_MM) return WP_ANYWHERE_MM;
    const int64_t nearest = llround(metres * 1000);
    return nearest - ((double)nearest / 1000 > metres);
}

/* The bounds on boxes work in single precision, so that a whole batch fits one vector register. The differences are
 * taken in whole units, so they are exact, and what follows loses less than this share. */
#define SINGLE_ERROR 3e-6F
#define TURN_E7 (2U * WP_LON_MAX_E7)

/* Taylor's series for up to a quarter turn. Unlike libm's sine, it runs in vector registers. */
static inline __attribute__((always_inline)) float quarter_sine(float x)
{
    const float square = x * x, fourth = square * square;
    return x * ((1 - square * (1.F / 6)) +
                fourth * ((1.F / 120 - square * (1.F / 5040)) + fourth * (1.F / 362880 - square * (1.F / 39916800))));
}

/* From the differences in longitude and latitude, the origin's cosine, and how far from the equator the other end is.
 */
static inline __attribute__((always_inline)) float haversine_of(int32_t across, int32_t along, float cos_lat,
                                                                int32_t other_lat)
{
    const float unit = (float)(WP_DEGREE / 1e7);
    const float across_sine = quarter_sine((float)across * (unit / 2)),
                along_sine = quarter_sine((float)along * (unit / 2));
    return along_sine * along_sine +
           cos_lat * quarter_sine((float)(WP_LAT_MAX_E7 - other_lat) * unit) * (across_sine * across_sine);
}

/* How far the first is beyond the second, if it is. It is unsigned, since longitudes differ by more than 2^31. */
static inline __attribute__((always_inline)) uint32_t excess(int32_t a, int32_t b)
{
    return (uint32_t)MAX(a, b) - (uint32_t)b;
}

/* Each term of the haversine is taken at its least, or its greatest, over the box. */
WP_WITH_AVX2 void wp_boxes_nearest(const WpOrigin *origin, const WpBox *restrict boxes, float *restrict haversines)
{
    const WpBox here = origin->box;
    const float cos_lat = (float)origin->lat_angle.cos;
    for (int i = 0; i < WP_BOX_BATCH; i++) {
        const int32_t west = boxes[i].west, south = boxes[i].south, east = boxes[i].east, north = boxes[i].north;
        const uint32_t direct = excess(west, here.east) + excess(here.west, east),
                       round_the_back = TURN_E7 - excess(MAX(east, here.east), MIN(west, here.west)),
                       along = excess(south, here.north) + excess(here.south, north);
        haversines[i] = (1 - SINGLE_ERROR) *
                        haversine_of((int32_t)MIN(direct, round_the_back), (int32_t)along, cos_lat, MAX(north, -south));
    }
}

WP_WITH_AVX2 void wp_boxes_farthest(const WpOrigin *origin, const WpBox *restrict boxes, float *restrict haversines)
{
    const WpBox here = origin->box;
    const float cos_lat = (float)origin->lat_angle.cos;
    for (int i = 0; i < WP_BOX_BATCH; i++) {
        const int32_t west = boxes[i].west, south = boxes[i].south, east = boxes[i].east, north = boxes[i].north;
        const uint32_t to_east = excess(east, here.west), to_west = excess(here.east, west),
                       direct = MAX(to_east, to_west),
                       round_the_back = TURN_E7 - excess(west, here.east) - excess(here.west, east),
                       either_way = MIN(direct, round_the_back), to_north = excess(north, here.south),
                       to_south = excess(here.north, south);
        haversines[i] =
            (1 + SINGLE_ERROR) * haversine_of((int32_t)MIN(either_way, TURN_E7 / 2), (int32_t)MAX(to_north, to_south),
                                              cos_lat, (int32_t)(excess(south, 0) + excess(0, north)));
    }
}

/* The cosine of the angle to the nearest spot of the box. That spot lies on the box's meridian nearest in longitude,
 * along which the cosine is a·sin(lat) + b·cos(lat): greatest at an end, or between them where its slope is zero. */
static inline double greatest_cosine(const WpSphereBox *bounds, double lon, WpAngle lon_angle, WpAngle lat_angle)
{
    const double to_west = lon_angle.cos * bounds->west.cos + lon_angle.sin * bounds->west.sin;
    const double to_east = lon_angle.cos * bounds->east.cos + lon_angle.sin * bounds->east.sin;
    const bool between = (lon * 1e7 >= bounds->box.west) & (lon * 1e7 <= bounds->box.east);
    const double to_edge = MAX(to_west, to_east), inside = 2.0 * between - 1;
    const double a = lat_angle.sin, b = lat_angle.cos * MAX(to_edge, inside);
    const WpAngle south = bounds->south, north = bounds->north;
    /* No branches: which case holds changes from box to box. A case that does not hold gives -1. */
    const bool peaks_within = (a * south.cos > b * south.sin) & (a * north.cos < b * north.sin);
    const double peak = sqrt(a * a + b * b) * peaks_within - !peaks_within;
    const double at_south = a * south.sin + b * south.cos, at_north = a * north.sin + b * north.cos;
    const double at_an_end = MAX(at_south, at_north);
    return MAX(at_an_end, peak);
}

double wp_sphere_box_nearest(const WpSphereBox *bounds, const WpOrigin *origin)
{
    return (1 - greatest_cosine(bounds, origin->lon, origin->lon_angle, origin->lat_angle)) / 2;
}

double wp_sphere_box_farthest(const WpSphereBox *bounds, const WpOrigin *origin)
{
    /* The spot that is nearest to the antipode. */
    const WpAngle lon = {-origin->lon_angle.sin, -origin->lon_angle.cos};
    const WpAngle lat = {-origin->lat_angle.sin, origin->lat_angle.cos};
    return (1 + greatest_cosine(bounds, origin->lon + (origin->lon > 0 ? -180 : 180), lon, lat)) / 2;
}

WpExtent wp_extent_around(const WpOrigin *origin, int64_t distance_mm)
{
    /* A spare metre covers rounding, which is worst beside the antipode. */
    const double angle = ((double)distance_mm / 1000 + 1) / WP_EARTH_RADIUS_M;
    const double south = origin->lat - angle / WP_DEGREE, north = origin->lat + angle / WP_DEGREE;
    if (south <= -90 || north >= 90) return wp_extent_from_degrees(-180, MAX(south, -90), 180, MIN(north, 90));
    /* The meridians that touch the circle. */
    const double reach = asin(MIN(sin(angle) / origin->lat_angle.cos, 1)) / WP_DEGREE;
    const double west = origin->lon - reach, east = origin->lon + reach;
    return wp_extent_from_degrees(west < -180 ? west + 360 : west, south, east > 180 ? east - 360 : east, north);
}
