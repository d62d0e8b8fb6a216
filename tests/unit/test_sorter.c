#include "base/sort/sorter.h"
#include "unit.h"

enum { COUNT = 60000, SLICE_MAX = 5000, CROWD = 7000, CROWDED_KEY = 12345 };

static int compare_numbers(const void *a, const void *b)
{
    return *(const int *)((const WpSortEntry *)a)->record - *(const int *)((const WpSortEntry *)b)->record;
}

/* Checks the order, and returns the cuts. */
static WpSlices sort_with(uint64_t memory, unsigned threads, unsigned ranges)
{
    g_autoptr(GRand) random = seeded_random();
    g_autoptr(WpSorter) sorter = wp_sorter_new(g_get_tmp_dir(), memory, threads);
    wp_sorter_spill_by_range(sorter, ranges);
    g_autofree uint64_t *keys = g_new(uint64_t, COUNT);
    for (int i = 0; i < COUNT; i++) {
        keys[i] = i < CROWD ? CROWDED_KEY : (uint64_t)random_integer(random, 64);
        int *record = wp_sorter_add(sorter, i % threads, keys[i], i == 99 ? 1 << 20 : sizeof *record, NULL);
        assert_non_null(record);
        *record = i;
    }
    WpSlices slices = {0};
    assert_true(wp_sorter_cut(sorter, SLICE_MAX, &slices, NULL));
    int seen = 0, previous = -1;
    for (unsigned s = 0; s < slices.count; s++) {
        const WpSlice slice = slices.items[s];
        wp_sorter_release_before(sorter, slice.first_key);
        g_autofree WpSortEntry *entries = wp_sorter_collect(sorter, slice, compare_numbers);
        assert_true(slice.count <= SLICE_MAX || entries[0].key == entries[slice.count - 1].key);
        for (size_t i = 0; i < slice.count; i++, seen++) {
            const int number = *(const int *)entries[i].record;
            assert_true(keys[number] == entries[i].key);
            assert_true(previous < 0 || keys[previous] < keys[number] ||
                        (keys[previous] == keys[number] && previous < number));
            previous = number;
        }
    }
    assert_int_equal(seen, COUNT);
    return slices;
}

TEST(order_and_cuts_depend_on_neither_memory_nor_threads)
{
    WP_AUTO_VECTOR WpSlices in_memory = sort_with(1 << 30, 1, 1);
    for (unsigned ranges = 1; ranges <= 16; ranges *= 4) {
        WP_AUTO_VECTOR WpSlices on_disk = sort_with(1, 3, ranges);
        assert_int_equal(in_memory.count, on_disk.count);
        assert_memory_equal(in_memory.items, on_disk.items, on_disk.count * sizeof(WpSlice));
    }
}

static size_t count_mappings(void)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents("/proc/self/maps", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    return g_strv_length(lines);
}

TEST(a_hundred_thousand_runs_take_one_mapping)
{
    enum { RUNS = 100000, IN_A_RUN = 2, RECORDS = RUNS * IN_A_RUN, SOME_MAPPINGS = 200 };
    const size_t mappings = count_mappings();
    g_autoptr(WpSorter) sorter = wp_sorter_new_with_runs(g_get_tmp_dir(), 0, 2, IN_A_RUN * (8 + sizeof(WpSortEntry)));

    for (int i = 0; i < RECORDS; i++) {
        const int number = (int)((int64_t)i * 7919 % RECORDS);
        *(int *)wp_sorter_add(sorter, i % 2, number / 3, sizeof number, NULL) = number;
    }
    WP_AUTO_VECTOR WpSlices slices = {0};
    assert_true(wp_sorter_cut(sorter, 100, &slices, NULL));
    assert_true(count_mappings() < mappings + SOME_MAPPINGS);
    int last = -1;
    WP_FOR_EACH (slice, &slices) {
        g_autofree WpSortEntry *entries = wp_sorter_collect(sorter, *slice, compare_numbers);
        for (size_t i = 0; i < slice->count; i++)
            assert_int_equal(*(const int *)entries[i].record, ++last);
    }
    assert_int_equal(last, RECORDS - 1);
}

TEST(the_ranges_that_were_read_are_given_back)
{
    enum { RANGES = 8, RECORDS = 80000 };
    g_autoptr(GRand) random = seeded_random();
    g_autoptr(WpSorter) sorter = wp_sorter_new(g_get_tmp_dir(), 0, 1);
    wp_sorter_spill_by_range(sorter, RANGES);
    for (int i = 0; i < RECORDS; i++)
        assert_non_null(wp_sorter_add(sorter, 0, g_rand_int(random), sizeof i, NULL));
    assert_true(wp_sorter_close(sorter, NULL));
    const uint64_t key = UINT32_MAX / 4 * 3;
    const size_t later = wp_sorter_slice(sorter, key, UINT64_MAX).count;
    wp_sorter_release_before(sorter, key);
    assert_int_equal(wp_sorter_slice(sorter, key, UINT64_MAX).count, later);
    assert_in_range(wp_sorter_slice(sorter, 0, key - 1).count, 0, 2 * RECORDS / RANGES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(order_and_cuts_depend_on_neither_memory_nor_threads),
                                       cmocka_unit_test(the_ranges_that_were_read_are_given_back),
                                       cmocka_unit_test(a_hundred_thousand_runs_take_one_mapping)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
