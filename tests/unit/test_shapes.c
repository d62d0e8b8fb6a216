#include "geo/assembler.h"
#include "geo/shape_distance.h"
#include "unit.h"
#include <math.h>

enum { SPAN_E7 = 1000000, CORNERS_MAX = 60, SAMPLES = 400 };

static WpPoint random_point(GRand *random, int32_t lat_e7)
{
    return (WpPoint){g_rand_int_range(random, 0, SPAN_E7), lat_e7 + g_rand_int_range(random, 0, SPAN_E7)};
}

/* It crosses itself all over. */
static void add_scribble(GRand *random, int32_t lat_e7, WpPaths *paths)
{
    const int corners = g_rand_int_range(random, 3, CORNERS_MAX);
    const WpPoint first = random_point(random, lat_e7);
    for (int i = 0; i <= corners; i++)
        wp_paths_add_point(paths, i % corners ? random_point(random, lat_e7) : first);
    wp_paths_end(paths, WP_PATH_LINE);
}

static bool is_inside_by_counting(const WpPoints *ring, WpPoint point)
{
    bool inside = false;
    for (size_t i = 1; i < ring->count; i++) {
        const WpEdge edge = {ring->items[i - 1], ring->items[i]};
        const bool rises = edge.to.lat_e7 > point.lat_e7;
        if (rises != (edge.from.lat_e7 > point.lat_e7)) inside ^= (wp_edge_side(edge, point) > 0) == rises;
    }
    return inside;
}

TEST(a_repaired_scribble_holds_what_it_enclosed)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 30; round++) {
        g_auto(WpPaths) ring = {0}, area = {0}, lines = {0};
        WP_AUTO_VECTOR WpU32Vector area_words = {0}, line_words = {0};
        add_scribble(random, 0, &ring);
        assert_true(wp_assemble_area(&ring, WP_FILL_EVEN_ODD, &area));
        wp_assemble_lines(&ring, &lines);
        const WpShape *shape = wp_shape_pack(&area, &area_words), *outline = wp_shape_pack(&lines, &line_words);
        for (int i = 0; i < 100; i++) {
            const WpPoint point = random_point(random, 0);
            const WpOrigin origin = wp_origin_at(wp_degrees(point.lon_e7), wp_degrees(point.lat_e7));
            /* A crossing is rounded to a centimetre. */
            if (wp_shape_distance_mm(outline, &origin) > 20)
                assert_int_equal(wp_shape_distance_mm(shape, &origin) == 0, is_inside_by_counting(&ring.points, point));
        }
    }
}

TEST(a_rough_cover_is_never_wrong_and_mostly_sure)
{
    g_autoptr(GRand) random = seeded_random();
    int sure[WP_COVERAGE_ALL + 1] = {0};
    for (int round = 0; round < 300; round++) {
        g_auto(WpPaths) ring = {0};
        WP_AUTO_VECTOR WpU32Vector words = {0};
        /* Round coordinates put corners and edges on the sides of cells. */
        const int32_t step = round % 2 ? 1 : 1 << 15, scale = round % 3 ? 1 : 800;
        WpPoint corners[3];
        for (int i = 0; i < 3; i++) {
            const WpPoint point = random_point(random, 0);
            corners[i] =
                (WpPoint){(point.lon_e7 / step * step - SPAN_E7 / 2) * scale * 2, point.lat_e7 / step * step * scale};
        }
        /* An odd number of laps has the same inside, and enough of them get the finer grid. */
        for (int i = 0; i <= (round % 7 ? 3 : 3 * 401); i++)
            wp_paths_add_point(&ring, corners[i % 3]);
        const bool is_area = round % 5;
        wp_paths_end(&ring, is_area ? WP_PATH_OUTER : WP_PATH_LINE);
        const WpShape *shape = wp_shape_pack(&ring, &words);
        for (int i = 0; i < 500; i++) {
            const WpPoint point = random_point(random, 0);
            const int32_t west = (point.lon_e7 / step * step - SPAN_E7 / 2) * scale * 2,
                          south = point.lat_e7 / step * step * scale,
                          size = i % 2 * g_rand_int_range(random, 0, SPAN_E7 / 10) * scale;
            const WpBox box = {west, south, west + size, south + size};
            const WpCoverage cover = wp_shape_rough_cover(shape, box);
            sure[cover]++;
            if (cover == WP_COVERAGE_SOME) continue;
            for (int edge = 0; edge < 3; edge++)
                assert_false(wp_edge_meets_box((WpEdge){corners[edge], corners[(edge + 1) % 3]}, box));
            assert_int_equal(cover == WP_COVERAGE_ALL,
                             is_area && is_inside_by_counting(&ring.points, (WpPoint){west, south}));
        }
    }
    assert_true(sure[WP_COVERAGE_ALL] > 1000 && sure[WP_COVERAGE_NONE] > 3 * sure[WP_COVERAGE_SOME]);
}

TEST(no_spot_of_a_line_is_nearer_than_its_distance)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 60; round++) {
        const int32_t lat_e7 = g_rand_int_range(random, -WP_LAT_MAX_E7, WP_LAT_MAX_E7 - SPAN_E7);
        g_auto(WpPaths) line = {0};
        WP_AUTO_VECTOR WpU32Vector words = {0};
        add_scribble(random, lat_e7, &line);
        const WpPoint from = random_point(random, round % 2 ? lat_e7 : 0);
        const WpOrigin origin = wp_origin_at(wp_degrees(from.lon_e7) + round % 3 * 80, wp_degrees(from.lat_e7));
        double nearest_m = INFINITY;
        for (size_t i = 1; i < line.points.count; i++)
            for (int step = 0; step < SAMPLES; step++) {
                const WpPoint a = line.points.items[i - 1], b = line.points.items[i];
                const double along = (double)step / SAMPLES;
                nearest_m = fmin(nearest_m,
                                 wp_distance_m(origin.lon, origin.lat, (a.lon_e7 + along * (b.lon_e7 - a.lon_e7)) / 1e7,
                                               (a.lat_e7 + along * (b.lat_e7 - a.lat_e7)) / 1e7));
            }
        const double found_m = (double)wp_shape_distance_mm(wp_shape_pack(&line, &words), &origin) / 1000;
        /* The samples are at most 40 m apart. */
        assert_true(found_m <= nearest_m * 1.0001 + 0.05 && found_m >= nearest_m - 20);
    }
}

/* A search for the edges that touch one point. */
typedef struct {
    WpEdgeSearch search;
    WpPoint point;
    size_t work;
} Probe;

static double rank_box(WpEdgeSearch *search, WpBox box)
{
    ((Probe *)search)->work++;
    return !wp_box_contains(box, wp_box_of_point(((Probe *)search)->point));
}

static void visit_edge(WpEdgeSearch *search, WpEdge edge G_GNUC_UNUSED, uint32_t path G_GNUC_UNUSED,
                       uint32_t index G_GNUC_UNUSED)
{
    ((Probe *)search)->work++;
}

TEST(a_search_of_a_large_shape_reads_few_of_its_points)
{
    enum { POINTS = 500000 };
    g_auto(WpPaths) line = {0};
    WP_AUTO_VECTOR WpU32Vector words = {0};
    for (int i = 0; i < POINTS; i++)
        wp_paths_add_point(&line,
                           (WpPoint){(int32_t)(1e8 * cos(6.0 * i / POINTS)), (int32_t)(1e8 * sin(6.0 * i / POINTS))});
    wp_paths_end(&line, WP_PATH_LINE);
    Probe probe = {.search = {.window = WP_BOX_WORLD, .rank = rank_box, .visit = visit_edge, .limit = 1},
                   .point = line.points.items[POINTS / 3]};
    wp_shape_search(wp_shape_pack(&line, &words), &probe.search);
    assert_in_range(probe.work, 1, 200);
}

static void add_island(WpPaths *paths, WpPoint centre, int corners)
{
    for (int i = 0; i <= corners; i++) {
        const double angle = 2 * G_PI * (i % corners) / corners;
        wp_paths_add_point(paths, (WpPoint){centre.lon_e7 + (int32_t)(9000 * cos(angle)),
                                            centre.lat_e7 + (int32_t)(9000 * sin(angle))});
    }
    wp_paths_end(paths, WP_PATH_OUTER);
}

TEST(an_archipelago_is_as_near_as_its_nearest_island)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 200; round++) {
        const int32_t lat_e7 = g_rand_int_range(random, -WP_LAT_MAX_E7 + SPAN_E7, WP_LAT_MAX_E7 - 2 * SPAN_E7);
        const WpOrigin origin = wp_origin_of(random_point(random, lat_e7));
        g_auto(WpPaths) all = {0};
        WP_AUTO_VECTOR WpU32Vector words = {0};
        int64_t nearest_mm = INT64_MAX;
        for (int island = 0; island <= 3 * round; island++) {
            g_auto(WpPaths) one = {0};
            const WpPoint centre = random_point(random, lat_e7);
            const int corners = g_rand_int_range(random, 3, CORNERS_MAX);
            add_island(&one, centre, corners);
            add_island(&all, centre, corners);
            const int64_t distance_mm = wp_shape_distance_mm(wp_shape_pack(&one, &words), &origin);
            nearest_mm = MIN(nearest_mm, distance_mm);
        }
        const WpShape *shape = wp_shape_pack(&all, &words);
        assert_true(wp_shape_is_sound(words.items, words.count));
        assert_int_equal(wp_shape_distance_mm(shape, &origin), nearest_mm);
        assert_int_equal(wp_shape_distance_within_mm(shape, &origin, wp_haversine_range_at(nearest_mm).above),
                         nearest_mm);
    }
}

TEST(a_search_of_an_archipelago_reads_few_of_its_islands)
{
    g_autoptr(GRand) random = seeded_random();
    g_auto(WpPaths) islands = {0};
    WP_AUTO_VECTOR WpU32Vector words = {0};
    for (int i = 0; i < 20000; i++) {
        const WpPoint point = random_point(random, 0);
        add_island(&islands, (WpPoint){100 * point.lon_e7, 100 * point.lat_e7}, 6);
    }
    Probe probe = {.search = {.window = WP_BOX_WORLD, .rank = rank_box, .visit = visit_edge, .limit = 1},
                   .point = islands.points.items[0]};
    wp_shape_search(wp_shape_pack(&islands, &words), &probe.search);
    assert_in_range(probe.work, 1, 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_repaired_scribble_holds_what_it_enclosed),
        cmocka_unit_test(a_rough_cover_is_never_wrong_and_mostly_sure),
        cmocka_unit_test(no_spot_of_a_line_is_nearer_than_its_distance),
        cmocka_unit_test(a_search_of_a_large_shape_reads_few_of_its_points),
        cmocka_unit_test(an_archipelago_is_as_near_as_its_nearest_island),
        cmocka_unit_test(a_search_of_an_archipelago_reads_few_of_its_islands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
