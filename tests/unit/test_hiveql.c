#include "cluster/hive/engine/private.h"
#include "places.h"

static void assert_sql(const char *parameters, const char *expected)
{
    g_autoptr(WpFilter) all = wp_filter_new(WP_FILTER_AND);
    g_auto(WpBytes) sql = {0};
    assert_true(parse_filters(parameters, all, NULL));
    wp_hive_add_filter(all->children, true, &sql);
    assert_string_equal(wp_bytes_text(&sql), expected);
}

TEST(filters_become_conditions_on_the_columns)
{
    assert_sql("tag=addr:city", "(tags['addr:city'] IS NOT NULL)");
    assert_sql("q=Café", "(instr(search, 'cafe') > 0)");
    assert_sql("where=NOT (a IS NULL OR kind IN ('way', 'row'))",
               "(NOT ((tags['a'] IS NULL) OR (kind IN ('way', 'row'))))");
    assert_sql("where=lat <= -1.5", "(lat <= (-1.5D))");
}

TEST(text_is_ordered_by_its_bytes)
{
    assert_sql("where=a < 'é'", "(hex(tags['a']) < 'C3A9')");
}

TEST(a_box_over_the_antimeridian_becomes_two)
{
    assert_sql("bbox=170,1,-170,2", "(((lat >= (1D) AND lat <= (2D) AND lon >= (170D) AND lon <= (180D)) OR (lat >= "
                                    "(1D) AND lat <= (2D) AND lon >= (-180D) AND lon <= (-170D))))");
}

/* Reads a literal as Hive does, and fails on any character that could mean more than itself. */
static char *read_literal(const char *literal)
{
    WP_AUTO_VECTOR WP_VECTOR(gunichar2) units = {0};
    assert_int_equal(*literal++, '\'');
    while (!g_str_equal(literal, "'")) {
        const bool is_escape = g_str_has_prefix(literal, "\\u");
        g_autofree char *digits = is_escape ? g_strndup(literal + 2, 4) : NULL;
        assert_true(is_escape || (g_ascii_isprint(*literal) && !strchr("'\"`\\$;-", *literal)));
        wp_vector_push(&units, is_escape ? (gunichar2)g_ascii_strtoull(digits, NULL, 16) : (gunichar2)*literal);
        literal += is_escape ? 6 : 1;
    }
    wp_vector_push(&units, 0);
    return g_utf16_to_utf8(units.items, -1, NULL, NULL, NULL);
}

TEST(any_text_survives_as_a_literal)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 1000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int left = round % 20; left; left--) {
            const gunichar character = g_rand_int_range(random, 1, g_rand_boolean(random) ? 128 : 0x110000);
            if (g_unichar_validate(character)) g_string_append_unichar(text, character);
        }
        g_auto(WpBytes) sql = {0};
        wp_hive_add_literal(&sql, wp_span_of_text(text->str));
        g_autofree char *read = read_literal(wp_bytes_text(&sql));
        assert_string_equal(read, text->str);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filters_become_conditions_on_the_columns),
        cmocka_unit_test(text_is_ordered_by_its_bytes),
        cmocka_unit_test(a_box_over_the_antimeridian_becomes_two),
        cmocka_unit_test(any_text_survives_as_a_literal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
