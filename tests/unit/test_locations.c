#include "ingest/osm/location_join.h"
#include "unit.h"
#include <sys/mman.h>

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

/* The kernel's count for this process, such as rchar for the bytes that it has read. */
static uint64_t io_count(const char *name)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents("/proc/self/io", &text, NULL, NULL));
    return g_ascii_strtoull(strstr(text, name) + strlen(name) + 1, NULL, 10);
}

static WpPoint point_of(int64_t id)
{
    return (WpPoint){(int32_t)(id % 1000003), (int32_t)(id % 999983)};
}

TEST(positions_of_ten_times_the_memory_are_read_once_and_in_large_pieces)
{
    enum { MEMORY = 256 << 10, NODES = 10 * MEMORY / 8, BATCHES = 80, IN_A_BATCH = NODES / BATCHES };
    g_autofree int64_t *ids = g_new(int64_t, NODES);
    for (int64_t i = 0; i < NODES; i++)
        ids[i] = (i / 4 * 7919 % (NODES / 4) * 4 + i % 4) * 3 - 5000;
    WpLocations locations;
    wp_locations_init(&locations, g_get_tmp_dir(), MEMORY, 2);
    assert_true(wp_locations_want(&locations, 0, ids, NODES, NULL) &&
                wp_locations_build(&locations, g_get_tmp_dir(), MEMORY, NULL, NULL));
    const WpIdBlock *near = NULL;
    for (size_t i = 0; i < NODES; i++)
        *wp_locations_find(&locations, ids[i], &near) = wp_location_pack(point_of(ids[i]));
    /* Any read through the mapping would now be a crash. */
    assert_int_equal(mprotect(locations.positions, locations.position_memory.size, PROT_NONE), 0);

    WpLocationJoin *join = wp_location_join_new(&locations, g_get_tmp_dir(), MEMORY);
    for (size_t batch = 0; batch < BATCHES; batch++)
        assert_true(wp_location_join_ask(join, batch % 2, batch, ids + batch * IN_A_BATCH, IN_A_BATCH, NULL));
    const uint64_t bytes = io_count("rchar"), reads = io_count("syscr");
    assert_true(wp_location_join_answer(join, NULL, NULL));
    assert_in_range(io_count("rchar") - bytes, 10 * MEMORY, 10 * MEMORY + 20000);
    assert_in_range(io_count("syscr") - reads, 20, 50);

    for (size_t batch = 0; batch < BATCHES; batch++) {
        WpPoint points[IN_A_BATCH];
        wp_location_join_take(join, batch, ids + batch * IN_A_BATCH, IN_A_BATCH, points);
        for (size_t i = 0; i < IN_A_BATCH; i++)
            assert_true(wp_point_equal(points[i], point_of(ids[batch * IN_A_BATCH + i])));
    }
    wp_location_join_free(join);
    wp_locations_clear(&locations);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_wanted_id_has_a_position_of_its_own_and_no_other_has_one),
        cmocka_unit_test(positions_of_ten_times_the_memory_are_read_once_and_in_large_pieces)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
