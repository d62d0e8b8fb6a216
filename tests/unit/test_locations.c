#include "ingest/osm/locations.h"
#include "unit.h"

enum { COUNT = 20000 };

/* In runs, as a way's nodes are, and now and then anywhere at all. */
static int64_t next_id(GRand *random, int64_t last, int bits)
{
    return g_rand_int_range(random, 0, 10) ? (int64_t)((uint64_t)last + g_rand_int_range(random, -3, 9))
                                           : random_integer(random, bits);
}

TEST(each_wanted_id_has_a_position_of_its_own_and_no_other_has_one)
{
    g_autoptr(GRand) random = seeded_random();
    for (int bits = 10; bits <= 64; bits += 18) {
        const uint64_t memory = bits % 4 ? 1 : 1 << 26;
        WpLocations locations;
        wp_locations_init(&locations, g_get_tmp_dir(), memory, 2);
        g_autofree int64_t *ids = g_new(int64_t, COUNT);
        g_autoptr(GHashTable) wanted = g_hash_table_new(g_int64_hash, g_int64_equal);
        for (int i = 0; i < COUNT; i++) {
            ids[i] = next_id(random, i ? ids[i - 1] : 0, bits);
            g_hash_table_add(wanted, &ids[i]);
            assert_true(wp_locations_want(&locations, i / 100 % 2, &ids[i], 1, NULL));
        }
        assert_true(wp_locations_build(&locations, g_get_tmp_dir(), memory, NULL, NULL));
        const WpIdBlock *near = NULL;
        for (int i = 0; i < COUNT; i++)
            *wp_locations_find(&locations, ids[i], &near) = ids[i];
        for (int i = 0; i < COUNT; i++) {
            const int64_t id = next_id(random, ids[i], bits);
            const uint64_t *position = wp_locations_find(&locations, id, &near);
            assert_true(g_hash_table_contains(wanted, &id) ? position && *position == (uint64_t)id : !position);
        }
        wp_locations_clear(&locations);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_wanted_id_has_a_position_of_its_own_and_no_other_has_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
