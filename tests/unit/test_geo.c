/* Every short cut in geo/ against the plain distance. */
#include "geo/hilbert.h"
#include "geo/sphere.h"
#include "unit.h"
#include <stdlib.h>

static WpPoint point_near(GRand *random, WpPoint centre)
{
    const int64_t lon = centre.lon_e7 + random_integer(random, 32), lat = centre.lat_e7 + random_integer(random, 31);
    return (WpPoint){CLAMP(lon, -WP_LON_MAX_E7, WP_LON_MAX_E7), CLAMP(lat, -WP_LAT_MAX_E7, WP_LAT_MAX_E7)};
}

static WpPoint awkward_point(GRand *random)
{
    const WpPoint centres[] = {{0, 0},
                               {WP_LON_MAX_E7, 0},
                               {-WP_LON_MAX_E7, 0},
                               {0, WP_LAT_MAX_E7},
                               {0, -WP_LAT_MAX_E7},
                               {249384000, 601699000},
                               {-1550616000, -601699000}};
    return point_near(random, centres[g_rand_int_range(random, 0, G_N_ELEMENTS(centres))]);
}

TEST(estimates_never_contradict_the_distance)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 300000; round++) {
        const WpPoint from = awkward_point(random), to = round % 2 ? awkward_point(random) : point_near(random, from);
        const WpOrigin origin = wp_origin_at(wp_degrees(from.lon_e7), wp_degrees(from.lat_e7));
        const int64_t distance_mm = wp_distance_mm(&origin, to);
        const WpHaversineRange ring = wp_haversine_range_at(distance_mm);
        const WpSphereBox bounds =
            wp_sphere_box_of(wp_box_union(wp_box_of_point(point_near(random, to)),
                                          wp_box_union(wp_box_of_point(to), wp_box_of_point(point_near(random, to)))));
        assert_true(wp_sphere_box_nearest(&bounds, &origin) <= ring.above);
        assert_true(wp_sphere_box_farthest(&bounds, &origin) >= ring.below);
        const WpBox boxes[WP_BOX_BATCH] = {wp_box_of_point(to), bounds.box,
                                           wp_box_union(bounds.box, wp_box_of_point(awkward_point(random)))};
        float nearest[WP_BOX_BATCH], farthest[WP_BOX_BATCH];
        wp_boxes_nearest(&origin, boxes, nearest);
        wp_boxes_farthest(&origin, boxes, farthest);
        /* For a point, both are right to five digits and two centimetres. */
        assert_true(nearest[0] >= (1 - 1e-5) * wp_haversine_range_at(MAX(distance_mm - 20, 0)).below &&
                    farthest[0] <= (1 + 1e-5) * wp_haversine_range_at(distance_mm + 20).above &&
                    wp_haversine_surely_beyond(farthest[0]) >= ring.above);
        for (int i = 0; i < 3; i++)
            assert_true(nearest[i] <= ring.above && farthest[i] >= ring.below);

        assert_true(wp_hilbert_key(to) < wp_hilbert_key_of_shape(from, WP_BOX_WORLD) >> 60 << 60);
        const WpExtent extent = wp_extent_around(&origin, distance_mm);
        assert_int_equal(wp_extent_cover(&extent, wp_box_of_point(to)), WP_COVERAGE_ALL);
    }
}

TEST(the_curve_visits_each_cell_once_and_steps_to_a_neighbour)
{
    enum { BITS = 6, SIDE = 1 << BITS };
    int visits[SIDE * SIDE] = {0}, xs[SIDE * SIDE], ys[SIDE * SIDE];
    for (int x = 0; x < SIDE; x++)
        for (int y = 0; y < SIDE; y++) {
            const WpPoint point = {(x - SIDE / 2) * (1 << (32 - BITS)), (y - SIDE / 2) * (1 << (32 - BITS))};
            const uint64_t cell = wp_hilbert_key(point) >> (64 - 2 * BITS);
            assert_int_equal(visits[cell]++, 0);
            xs[cell] = x;
            ys[cell] = y;
        }
    for (int cell = 1; cell < SIDE * SIDE; cell++)
        assert_int_equal(abs(xs[cell] - xs[cell - 1]) + abs(ys[cell] - ys[cell - 1]), 1);
}

TEST(a_radius_takes_in_the_distance_that_prints_the_same)
{
    for (int64_t mm = 1; mm < 100000; mm++) {
        assert_int_equal(wp_radius_mm((double)mm / 1000), mm);
        assert_int_equal(wp_radius_mm((double)mm / 1000 - 1e-6), mm - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(estimates_never_contradict_the_distance),
                                       cmocka_unit_test(the_curve_visits_each_cell_once_and_steps_to_a_neighbour),
                                       cmocka_unit_test(a_radius_takes_in_the_distance_that_prints_the_same)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
