/* The expectations are from the OSM wiki: Key:access, Key:oneway, Key:barrier, Key:duration, Relation:restriction, and
 * the default access for each kind of highway. */
#include "codec/road.h"
#include "travel/layout.h"
#include "travel/profile.h"
#include "unit.h"

/* "highway=path foot=no". The result lives until the next call. */
static const WpRoadTags *tags_of(const char *text)
{
    static char copy[200];
    static WpRoadTags tags;
    tags = (WpRoadTags){0};
    g_strlcpy(copy, text, sizeof copy);
    for (char *rest = copy; rest;) {
        const char *key = strsep(&rest, "=");
        tags.of[wp_road_key_named(key)] = strsep(&rest, " ");
    }
    return &tags;
}

/* Each case is some tags, and a sign for walking, cycling and driving: = both ways, > forwards, < backwards, . no. */
static void assert_passages(const char *const cases[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char signs[WP_TRAVEL_END + 1] = "";
        for (WpTravelMode mode = 0; mode < WP_TRAVEL_END; mode++) {
            const WpPassage passage = wp_road_passage(tags_of(cases[i][0]), mode, 1000);
            signs[mode] = ".><="[passage.forward + 2 * passage.backward];
        }
        if (!g_str_equal(signs, cases[i][1])) fail_msg("%s gives %s", cases[i][0], signs);
    }
}

TEST(the_most_specific_access_tag_decides)
{
    const char *const cases[][2] = {{"highway=residential", "==="},
                                    {"highway=motorway oneway=no", "..="},
                                    {"highway=trunk motorroad=yes", "..="},
                                    {"highway=construction", "..."},
                                    {"highway=bridleway", "..."},
                                    {"highway=bridleway foot=yes", "=.."},
                                    {"highway=service access=private", "..."},
                                    {"highway=service access=no foot=yes", "=.."},
                                    {"highway=service access=destination", "==="},
                                    {"highway=track vehicle=no", "=.."},
                                    {"highway=track vehicle=no bicycle=yes", "==."},
                                    {"highway=track motor_vehicle=agricultural;forestry", "==."},
                                    {"highway=track motor_vehicle=agricultural;destination", "==="},
                                    {"highway=tertiary motor_vehicle=no motorcar=yes", "==="},
                                    {"highway=primary bicycle=use_sidepath", "=.="},
                                    {"highway=footway access=yes", "==."},
                                    {"highway=footway bicycle=no", "=.."},
                                    {"highway=steps motorcar=yes", "==."},
                                    {"highway=path sac_scale=difficult_alpine_hiking", "..."},
                                    {"route=ferry", "==="},
                                    {"route=ferry foot=yes", "==."},
                                    {"route=ferry bicycle=no", "=.="},
                                    {"route=ferry foot=no motorcar=yes", ".=="}};
    assert_passages(cases, G_N_ELEMENTS(cases));
}

TEST(one_way_binds_vehicles)
{
    const char *const cases[][2] = {{"highway=residential oneway=yes", "=>>"},
                                    {"highway=residential oneway=-1", "=<<"},
                                    {"highway=residential oneway=alternating", "==="},
                                    {"highway=residential oneway=reversible", "=.."},
                                    {"highway=residential oneway=yes oneway:bicycle=no", "==>"},
                                    {"highway=residential oneway=yes cycleway=opposite_lane", "==>"},
                                    {"highway=primary junction=roundabout", "=>>"},
                                    {"highway=motorway", "..>"}};
    assert_passages(cases, G_N_ELEMENTS(cases));
}

static int tenths_of_kmh(const char *tags, WpTravelMode mode)
{
    return (int)lrint(10.0 * wp_road_passage(tags_of(tags), mode, 30000).kmh);
}

TEST(speed_goes_by_class_limit_and_surface)
{
    assert_int_equal(tenths_of_kmh("highway=primary maxspeed=30 surface=mud", WP_TRAVEL_WALK), 50);
    assert_int_equal(tenths_of_kmh("highway=primary maxspeed=40", WP_TRAVEL_DRIVE), 340);
    assert_int_equal(tenths_of_kmh("highway=primary maxspeed=30mph", WP_TRAVEL_DRIVE), 410);
    assert_int_equal(tenths_of_kmh("highway=primary maxspeed=DE:urban", WP_TRAVEL_DRIVE), 600);
    assert_int_equal(tenths_of_kmh("highway=unclassified maxspeed=100", WP_TRAVEL_DRIVE), 450);
    assert_int_equal(tenths_of_kmh("highway=primary surface=gravel", WP_TRAVEL_DRIVE), 300);
    assert_int_equal(tenths_of_kmh("highway=cycleway surface=sand", WP_TRAVEL_BIKE), 80);
    assert_int_equal(tenths_of_kmh("highway=footway", WP_TRAVEL_BIKE), 40);
    assert_int_equal(tenths_of_kmh("highway=cycleway bicycle=dismount", WP_TRAVEL_BIKE), 40);
    const char *const ninety_minutes[] = {"90", "1:30", "01:30:00", "PT1H30M", "soon"};
    for (size_t i = 0; i < G_N_ELEMENTS(ninety_minutes); i++) {
        g_autofree char *ferry = g_strconcat("route=ferry duration=", ninety_minutes[i], NULL);
        assert_int_equal(tenths_of_kmh(ferry, WP_TRAVEL_WALK), 200);
    }
    assert_int_equal(tenths_of_kmh("route=ferry duration=0:45", WP_TRAVEL_WALK), 400);
    assert_int_equal(tenths_of_kmh("route=ferry duration=1", WP_TRAVEL_WALK), 10 * WP_FERRY_KMH_MAX);
}

/* The search for a route leaves out what could be reached only by going faster. */
TEST(no_road_is_faster_than_the_top_speed_of_its_mode)
{
    const char *const classes[] = {"motorway", "trunk", "cycleway", "steps", "track"};
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 3000; round++) {
        g_autofree char *tags =
            g_strdup_printf("highway=%s bicycle=yes foot=yes maxspeed=%d%s", classes[round % G_N_ELEMENTS(classes)],
                            g_rand_int_range(random, -5, 1200), round % 2 ? "mph" : "");
        for (WpTravelMode mode = 0; mode < WP_TRAVEL_END; mode++)
            assert_in_range(tenths_of_kmh(tags, mode), 0, 10 * (int)wp_mode_top_kmh(mode));
    }
}

TEST(a_barrier_stops_whom_its_kind_and_its_access_say)
{
    enum { WALK = 1, BIKE = 2, DRIVE = 4 };
    assert_int_equal(wp_barrier_stops(tags_of("barrier=gate")), 0);
    assert_int_equal(wp_barrier_stops(tags_of("barrier=toll_booth")), 0);
    assert_int_equal(wp_barrier_stops(tags_of("access=private")), 0);
    assert_int_equal(wp_barrier_stops(tags_of("barrier=bollard")), DRIVE);
    assert_int_equal(wp_barrier_stops(tags_of("barrier=bollard motor_vehicle=yes")), 0);
    assert_int_equal(wp_barrier_stops(tags_of("barrier=stile")), BIKE | DRIVE);
    assert_int_equal(wp_barrier_stops(tags_of("barrier=gate locked=yes")), WALK | BIKE | DRIVE);
    assert_int_equal(wp_barrier_stops(tags_of("barrier=lift_gate access=private foot=yes")), BIKE | DRIVE);
}

TEST(a_restriction_applies_unless_it_spares_cars)
{
    assert_true(wp_restriction_kind(tags_of("restriction=no_left_turn except=bicycle")).applies);
    assert_true(wp_restriction_kind(tags_of("restriction:motorcar=only_right_turn")).is_only);
    assert_true(wp_restriction_kind(tags_of("restriction=no_u_turn")).is_u_turn);
    assert_false(wp_restriction_kind(tags_of("restriction:hgv=no_left_turn")).applies);
    assert_false(wp_restriction_kind(tags_of("restriction=no_left_turn except=psv;motorcar")).applies);
    assert_false(wp_restriction_kind(tags_of("restriction=no_right_turn_on_red")).applies);
}

TEST(a_line_survives_twkb_and_is_measured_as_on_the_sphere)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 2000; round++) {
        WpPoint points[6] = {{g_rand_int_range(random, -1600000000, 1600000000),
                              g_rand_int_range(random, -700000000, 700000000)}},
                read;
        for (size_t i = 1; i < G_N_ELEMENTS(points); i++)
            points[i] = (WpPoint){points[i - 1].lon_e7 + (int32_t)random_integer(random, 24),
                                  points[i - 1].lat_e7 + (int32_t)random_integer(random, 24)};
        g_auto(WpBytes) twkb = {0};
        wp_twkb_add(&twkb, points, G_N_ELEMENTS(points));
        WpSpan rest = wp_bytes_span(&twkb);
        WpRuler ruler = WP_RULER_UNSET;
        assert_true(wp_twkb_begin(&rest, &read));
        for (size_t i = 1; i < G_N_ELEMENTS(points); i++) {
            const WpPoint from = read;
            assert_true(wp_twkb_next(&rest, &read));
            assert_memory_equal(&read, &points[i], sizeof read);
            const double metres = wp_distance_m(wp_degrees(from.lon_e7), wp_degrees(from.lat_e7),
                                                wp_degrees(read.lon_e7), wp_degrees(read.lat_e7));
            assert_true(fabs(wp_ruler_metres(&ruler, from, read) - metres) <= 2e-6 * metres + 1e-6);
        }
        assert_int_equal(rest.size, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_most_specific_access_tag_decides),
                                       cmocka_unit_test(one_way_binds_vehicles),
                                       cmocka_unit_test(speed_goes_by_class_limit_and_surface),
                                       cmocka_unit_test(no_road_is_faster_than_the_top_speed_of_its_mode),
                                       cmocka_unit_test(a_barrier_stops_whom_its_kind_and_its_access_say),
                                       cmocka_unit_test(a_restriction_applies_unless_it_spares_cars),
                                       cmocka_unit_test(a_line_survives_twkb_and_is_measured_as_on_the_sphere)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
