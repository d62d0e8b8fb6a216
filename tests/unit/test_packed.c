#include "base/packed.h"
#include "geo/shape.h"
#include "index/build.h"
#include "places.h"

TEST(numbers_of_every_width_come_back)
{
    g_autoptr(GRand) random = seeded_random();
    for (unsigned bits = 1; bits <= 64; bits++)
        for (size_t count = 1; count < 30; count++) {
            WP_AUTO_VECTOR WP_VECTOR(uint64_t) wide = {0};
            WP_AUTO_VECTOR WpU32Vector narrow = {0};
            for (size_t i = 0; i < count; i++) {
                const uint64_t number = (i ? (uint64_t)random_integer(random, 64) : UINT64_MAX) >> (64 - bits);
                wp_vector_push(&wide, number);
                wp_vector_push(&narrow, number);
            }
            const WpPacked plain = bits <= 32 && count % 2 ? WP_PACKED_OF_VECTOR(&narrow) : WP_PACKED_OF_VECTOR(&wide);
            const unsigned width = wp_packed_bits_needed(plain, count);
            assert_int_equal(width, bits > 57 ? 64 : bits);
            g_auto(WpBytes) out = {0};
            wp_packed_add(&out, plain, count, width);
            g_autofree char *exact = g_memdup2(out.data, out.size);
            for (size_t i = 0; i < count; i++)
                assert_true(wp_packed_at((WpPacked){exact, width}, i) == wide.items[i]);
        }
}

static WpPoint random_point(GRand *random, WpPoint near, int bits)
{
    const int64_t lon = near.lon_e7 + random_integer(random, bits), lat = near.lat_e7 + random_integer(random, bits);
    return (WpPoint){(int32_t)CLAMP(lon, -WP_LON_MAX_E7, WP_LON_MAX_E7),
                     (int32_t)CLAMP(lat, -WP_LAT_MAX_E7, WP_LAT_MAX_E7)};
}

static const WpShape *random_line(GRand *random, WpPaths *paths, WpU32Vector *words)
{
    const WpPoint centre = random_point(random, (WpPoint){0}, 33);
    const int bits = g_rand_int_range(random, 1, 38);
    wp_paths_reset(paths);
    for (int left = g_rand_int_range(random, 1, 40); left; left--)
        wp_paths_add_point(paths, random_point(random, centre, bits));
    wp_paths_end(paths, WP_PATH_LINE);
    return wp_shape_pack(paths, words);
}

TEST(a_shape_of_any_size_keeps_its_points)
{
    g_autoptr(GRand) random = seeded_random();
    g_auto(WpPaths) paths = {0};
    WP_AUTO_VECTOR WpU32Vector words = {0};
    for (int round = 0; round < 20000; round++) {
        const WpShape *packed = random_line(random, &paths, &words);
        g_autofree WpShape *shape = g_memdup2(packed, words.count * sizeof(uint32_t));
        assert_true(wp_shape_is_sound((const uint32_t *)shape, words.count));
        for (size_t i = 0; i < paths.points.count; i++)
            assert_true(wp_point_equal(wp_shape_point(wp_shape_points(shape), i), paths.points.items[i]));
    }
}

TEST(the_box_of_a_row_holds_its_shape_and_is_at_most_an_eighth_larger)
{
    g_autoptr(GRand) random = seeded_random();
    g_auto(WpPaths) paths = {0};
    WP_AUTO_VECTOR WpU32Vector words = {0};
    g_autoptr(WpBatchBuilder) builder = wp_batch_builder_new();
    for (int row = 0; row < 10000; row++) {
        const WpShape *shape = random_line(random, &paths, &words);
        g_assert(paths.points.items);
        assert_true(
            wp_batch_builder_add(builder, &(WpPlaceView){.point = paths.points.items[0], .shape = shape}, NULL));
    }
    WpSegmentBuilder segments = {0};
    const WpSegment *segment = wp_segment_build(&segments, wp_batch_builder_view(builder));
    for (uint32_t row = 0; row < segment->batch.rows; row++) {
        const WpBox exact = wp_batch_row_box(&segment->batch, row), rough = wp_segment_row_box(segment, row);
        assert_true(wp_box_contains(rough, exact));
        assert_true(8 * wp_box_longer_side(rough) <= 9 * wp_box_longer_side(exact));
    }
    wp_segment_builder_clear(&segments);
}

TEST(only_a_plainly_written_integer_is_its_own_id)
{
    for (const char *const *key =
             (const char *const[]){"0", "7", "-12", "9223372036854775807", "-9223372036854775808", NULL};
         *key; key++)
        assert_true(wp_row_key_id(wp_span_of_text(*key)) == g_ascii_strtoll(*key, NULL, 10));
    for (const char *const *key = (const char *const[]){"007", "-0", "-", "+1", "1a", "1.0", "9223372036854775808",
                                                        "-9223372036854775809", "18446744073709551617", NULL};
         *key; key++)
        assert_in_range(wp_row_key_id(wp_span_of_text(*key)), 1000000, INT64_C(1) << 53);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_every_width_come_back), cmocka_unit_test(a_shape_of_any_size_keeps_its_points),
        cmocka_unit_test(the_box_of_a_row_holds_its_shape_and_is_at_most_an_eighth_larger),
        cmocka_unit_test(only_a_plainly_written_integer_is_its_own_id)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
