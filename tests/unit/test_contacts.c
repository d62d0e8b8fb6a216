#include "geo/contacts.h"
#include "unit.h"

static bool share_a_point(WpEdge a, WpEdge b)
{
    return wp_boxes_meet(wp_box_of_edge(a), wp_box_of_edge(b)) &&
           wp_edge_side(a, b.from) * wp_edge_side(a, b.to) <= 0 && wp_edge_side(b, a.from) * wp_edge_side(b, a.to) <= 0;
}

/* The second begins where the first ends. */
static bool turns_back(WpEdge first, WpEdge second)
{
    const int64_t along = (int64_t)(first.to.lon_e7 - first.from.lon_e7) * (second.to.lon_e7 - second.from.lon_e7) +
                          (int64_t)(first.to.lat_e7 - first.from.lat_e7) * (second.to.lat_e7 - second.from.lat_e7);
    return !wp_edge_side(first, second.to) && along < 0;
}

static int64_t compare_every_pair(const WpPaths *rings)
{
    const WpPoint *points = rings->points.items;
    int64_t contacts = 0;
    for (size_t ring = 0; ring < rings->paths.count; ring++)
        for (size_t start = wp_path_start(rings->paths.items, ring), end = rings->paths.items[ring].end, later = start;
             later + 1 < end; later++)
            for (size_t earlier = 0, its_ring = 0; earlier < later; earlier++) {
                if (earlier + 1 == rings->paths.items[its_ring].end) {
                    its_ring++;
                    continue;
                }
                const WpEdge a = {points[earlier], points[earlier + 1]}, b = {points[later], points[later + 1]};
                if (earlier + 1 == later)
                    contacts += turns_back(a, b);
                else
                    contacts += earlier == start && later + 2 == end ? turns_back(b, a) : share_a_point(a, b);
            }
    return contacts;
}

TEST(the_count_is_that_of_a_look_at_every_pair)
{
    g_autoptr(GRand) random = seeded_random();
    g_auto(WpPaths) rings = {0};
    int without_contact = 0;
    for (int round = 0; round < 5000; round++) {
        wp_paths_reset(&rings);
        const int step = g_rand_int_range(random, 2, 30);
        for (int left = g_rand_int_range(random, 1, 4); left; left--) {
            const WpPoint first = {g_rand_int_range(random, 0, 200), g_rand_int_range(random, 0, 200)};
            WpPoint point = first;
            for (int i = g_rand_int_range(random, 3, round % 2 ? 6 : 60); i; i--) {
                wp_paths_add_point(&rings, point);
                point = (WpPoint){point.lon_e7 + g_rand_int_range(random, -step, 2 * step),
                                  point.lat_e7 + g_rand_int_range(random, -step, step + 1)};
            }
            wp_paths_add_point(&rings, first);
            wp_paths_end(&rings, WP_PATH_OUTER);
        }
        const int64_t expected = compare_every_pair(&rings);
        assert_int_equal(wp_count_contacts(&rings), expected);
        without_contact += !expected;
    }
    assert_in_range(without_contact, 100, 4000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_count_is_that_of_a_look_at_every_pair)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
