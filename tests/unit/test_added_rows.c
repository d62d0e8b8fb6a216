/* The pure logic behind adding a file to a dataset. */
#include "base/json.h"
#include "codec/workbook/number_format.h"
#include "ingest/outliers.h"
#include "ingest/row_merge.h"
#include "unit.h"

enum { KEYS = 8 };

static void draw_tags(GRand *random, char values[KEYS][2], WpBytes *packed)
{
    for (int key = 0; key < KEYS; key++) {
        values[key][0] = "\0xy"[g_rand_int_range(random, 0, 3)];
        values[key][1] = '\0';
        if (*values[key]) wp_tags_add(packed, (WpSpan){&"abcdefgh"[key], 1}, wp_span_of_text(values[key]));
    }
}

TEST(a_table_changes_exactly_the_columns_that_it_has)
{
    g_autoptr(GRand) random = seeded_random();
    WpRowMerge merge = {0};
    for (int round = 0; round < 500; round++) {
        char old[KEYS][2], cells[KEYS][2];
        g_auto(WpBytes) stored = {0}, all = {0}, sent = {0};
        draw_tags(random, old, &stored);
        draw_tags(random, cells, &all);
        g_autoptr(GHashTable) columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (int key = KEYS - 1; key >= 0; key--) {
            if (g_rand_boolean(random)) continue;
            g_hash_table_add(columns, g_strndup(&"abcdefgh"[key], 1));
            if (*cells[key]) wp_tags_add(&sent, (WpSpan){&"abcdefgh"[key], 1}, wp_span_of_text(cells[key]));
        }
        g_autoptr(WpBatchBuilder) builder = wp_batch_builder_new();
        assert_true(wp_batch_builder_add(builder, &(WpPlaceView){.tags = wp_bytes_span(&stored)}, NULL));
        const WpRow row = {.columns = &(WpRowColumns){.keys = columns}, .is_of_table = true};
        const WpSpan merged =
            wp_row_merge(&merge, &row, wp_bytes_span(&sent), &(WpHit){.batch = wp_batch_builder_view(builder)}, NULL);
        for (int key = 0; key < KEYS; key++) {
            const char name[] = {(char)('a' + key), '\0'}, *value = wp_tags_find(merged, name);
            assert_string_equal(value ? value : "", g_hash_table_contains(columns, name) ? cells[key] : old[key]);
        }
    }
    wp_row_merge_clear(&merge);
}

TEST(no_position_is_far_from_a_census_that_has_it)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 500; round++) {
        WpPositionCensus census = {0};
        const WpXy first = {g_rand_double_range(random, -170, 170), g_rand_double_range(random, -70, 70)};
        assert_false(wp_census_is_far(&census, first));
        wp_census_add(&census, first);
        for (int i = 0; i < 5; i++)
            wp_census_add(&census, (WpXy){first.x + g_rand_double(random), first.y + g_rand_double(random)});
        assert_false(wp_census_is_far(&census, first) || wp_census_is_swapped(&census, first));
        assert_true(wp_census_is_far(&census, (WpXy){first.x, first.y + 10}));
    }
    WpPositionCensus fiji = {0};
    wp_census_add(&fiji, (WpXy){179, -17});
    assert_false(wp_census_is_far(&fiji, (WpXy){-179, -17}));
}

TEST(a_merge_patch_follows_the_rfc)
{
    static const char *const cases[][3] = {{"{\"a\":1,\"b\":2}", "{\"a\":null,\"c\":[3]}", "{\"b\":2,\"c\":[3]}"},
                                           {"{\"a\":{\"x\":1,\"y\":2}}", "{\"a\":{\"y\":null}}", "{\"a\":{\"x\":1}}"},
                                           {"[1]", "{\"a\":{\"b\":null}}", "{\"a\":{}}"},
                                           {"{\"a\":1}", "[null]", "[null]"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) target = json_loads(cases[i][0], 0, NULL), patch = json_loads(cases[i][1], 0, NULL),
                          expected = json_loads(cases[i][2], 0, NULL), result = wp_json_merge_patch(target, patch);
        assert_true(json_equal(result, expected));
    }
}

TEST(number_formats_pad_codes_and_show_times)
{
    static const struct {
        const char *code;
        double number;
        bool from_1904;
        const char *shown;
    } cases[] = {{"00000", 100, false, "00100"},
                 {"000 00", 1234567, false, "12345 67"},
                 {"00000", 1.5, false, ""},
                 {"0", 7, false, ""},
                 {"#,##0", 7, false, ""},
                 {"General", 7, false, ""},
                 {"d.m.yyyy", 45352.5, false, ""},
                 {"[Red]\"hours \"0.0", 2, false, ""},
                 {"dd.mm.yyyy hh:mm", 45352.5, false, "01.03.2024 12:00"},
                 {"yyyy-mm-dd h", 0.25, true, "1904-01-01 6"},
                 {"h:mm:ss.00", 1.25 / 86400, false, "0:00:01.25"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(WpBytes) text = {0};
        assert_int_equal(wp_number_format_apply(cases[i].code, cases[i].number, cases[i].from_1904, &text),
                         *cases[i].shown != '\0');
        assert_string_equal(wp_bytes_text(&text), cases[i].shown);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_table_changes_exactly_the_columns_that_it_has),
                                       cmocka_unit_test(no_position_is_far_from_a_census_that_has_it),
                                       cmocka_unit_test(a_merge_patch_follows_the_rfc),
                                       cmocka_unit_test(number_formats_pad_codes_and_show_times)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
