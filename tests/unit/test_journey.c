#include "codec/polyline.h"
#include "geo/journey.h"
#include "model/columns.h"
#include "unit.h"
#include <math.h>

TEST(a_polyline_gives_the_positions_of_its_specification)
{
    g_auto(WpGeometry) line = {0};
    assert_true(wp_polyline_read("_p~iF~ps|U_ulLnnqC_mqNvxq`@", 5, &line, NULL));
    assert_int_equal(line.positions.count, 3);
    assert_true(fabs(line.positions.items[2].x + 126.453) < 1e-9 && fabs(line.positions.items[2].y - 43.252) < 1e-9);
    assert_false(wp_polyline_read("_p~iF", 5, &line, NULL));
    assert_false(wp_polyline_read("_p~iF~ps|", 5, &line, NULL));
}

/* The index is walked by boxes, so a box that is wrongly ruled out loses a place. */
TEST(the_box_of_a_place_beside_a_route_is_never_ruled_out)
{
    g_autoptr(GRand) random = seeded_random();
    int beside = 0;
    for (int round = 0; round < 100; round++) {
        const WpXy centre = {round % 2 ? 180 : g_rand_double_range(random, -170, 170),
                             g_rand_double_range(random, -89, 89)};
        WpXy positions[240];
        for (size_t i = 0; i < G_N_ELEMENTS(positions); i++)
            positions[i] = (WpXy){remainder(centre.x + g_rand_double_range(random, -0.5, 0.5), 360),
                                  centre.y + g_rand_double_range(random, -0.5, 0.5)};
        const size_t vertices = (size_t)g_rand_int_range(random, 1, 40);
        WpJourney *route = wp_journey_new(positions, vertices, 3000000, NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(positions); i++) {
            const WpPoint point = {.lon_e7 = (int32_t)lround(positions[i].x * 1e7),
                                   .lat_e7 = (int32_t)lround(positions[i].y * 1e7)};
            WpPass pass;
            const bool passes = wp_journey_pass(route, point, NULL, &pass);
            if (i < vertices) assert_true(passes && pass.distance_mm < 100);
            if (passes)
                assert_true(wp_journey_may_reach(
                    route,
                    (WpBox){.west = point.lon_e7, .east = point.lon_e7, .south = point.lat_e7, .north = point.lat_e7}));
            beside += passes && i >= vertices;
        }
        wp_journey_free(route);
    }
    assert_true(beside > 1000);
}

TEST(a_value_is_a_number_only_if_nothing_is_lost)
{
    const char *const kinds[][6] = {[WP_VALUE_INTEGER] = {"0", "-12", "100000"},
                                    [WP_VALUE_REAL] = {"1.5", "-0.25"},
                                    [WP_VALUE_TEXT] = {"007", "+358", "1,5", "12345678901234567890", "nan"}};
    for (size_t type = 0; type < G_N_ELEMENTS(kinds); type++)
        for (const char *const *value = kinds[type]; *value; value++)
            if (wp_value_type_of(wp_span_of_text(*value)) != type) fail_msg("%s", *value);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_polyline_gives_the_positions_of_its_specification),
        cmocka_unit_test(the_box_of_a_place_beside_a_route_is_never_ruled_out),
        cmocka_unit_test(a_value_is_a_number_only_if_nothing_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
