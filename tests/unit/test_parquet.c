#include "codec/parquet/parquet.h"
#include "unit.h"

static GBytes *random_part(GRand *random, uint32_t rows, int most_tags)
{
    static const char *const keys[] = {"name", "shop", "name:fi", "", "brand"};
    g_autoptr(WpBatchBuilder) batch = wp_batch_builder_new();
    for (uint32_t row = 0; row < rows; row++) {
        g_auto(WpBytes) tags = {0};
        for (int left = g_rand_int_range(random, 0, most_tags + 1); left; left--) {
            g_autofree char *value = g_strdup_printf("Åb %" G_GINT64_FORMAT, random_integer(random, 18));
            wp_tags_add(&tags, wp_span_of_text(keys[g_rand_int_range(random, 0, 5)]), wp_span_of_text(value));
        }
        const WpPoint point = {random_integer(random, 31), random_integer(random, 30)};
        assert_true(wp_batch_builder_add(batch,
                                         &(WpPlaceView){.kind = row % WP_KIND_COUNT,
                                                        .id = random_integer(random, 64),
                                                        .point = point,
                                                        .tags = wp_bytes_span(&tags)},
                                         NULL));
    }
    return wp_parquet_write(wp_batch_builder_view(batch), WP_PARQUET_ZSTD);
}

TEST(what_is_read_back_is_written_the_same_again)
{
    g_autoptr(GRand) random = seeded_random();
    const uint32_t sizes[] = {1, 7, 9, WP_ROW_GROUP_ROWS, WP_ROW_GROUP_ROWS + 1};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(sizes); i++) {
        g_autoptr(GBytes) first = random_part(random, sizes[i / 2], i % 2 ? 4 : 0);
        g_autoptr(WpBatchBuilder) batch = wp_batch_builder_new();
        assert_true(wp_parquet_read(wp_span_of_gbytes(first), batch, NULL));
        g_autoptr(GBytes) second = wp_parquet_write(wp_batch_builder_view(batch), WP_PARQUET_ZSTD);
        assert_true(g_bytes_equal(first, second));
    }
}

TEST(a_cut_file_is_refused_and_a_damaged_one_is_survived)
{
    g_autoptr(GRand) random = seeded_random();
    g_autoptr(GBytes) part = random_part(random, 20, 3);
    const WpSpan whole = wp_span_of_gbytes(part);
    g_autoptr(WpBatchBuilder) batch = wp_batch_builder_new();
    for (size_t at = 1; at < whole.size; at++) {
        g_autofree char *cut = g_memdup2(whole.data, at), *damaged = g_memdup2(whole.data, whole.size);
        assert_false(wp_parquet_read((WpSpan){cut, at}, batch, NULL));
        damaged[at] = (char)g_rand_int(random);
        g_autoptr(GError) error = NULL;
        assert_true(wp_parquet_read((WpSpan){damaged, whole.size}, batch, &error) ||
                    wp_error_is(error, WP_ERROR_DAMAGED));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_is_read_back_is_written_the_same_again),
                                       cmocka_unit_test(a_cut_file_is_refused_and_a_damaged_one_is_survived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
