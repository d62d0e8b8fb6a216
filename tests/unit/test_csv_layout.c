#include "codec/csv/coordinate.h"
#include "codec/csv/layout.h"
#include "unit.h"

/* The layout as "LINE DELIMITER LAT LON KEY|KEY", or the error. */
static char *describe(const char *text, WpCsvHints hints)
{
    g_auto(WpCsvLayout) layout = {0};
    g_autoptr(GError) error = NULL;
    if (!wp_csv_layout_find(&layout, wp_span_of_text(text), &hints, &error)) return g_strdup(error->message);
    g_autofree char *keys = g_strjoinv("|", layout.keys);
    return g_strdup_printf("%d %c %zu %zu %s", (int)layout.line, layout.dialect.delimiter,
                           layout.coordinates[WP_AXIS_LAT], layout.coordinates[WP_AXIS_LON], keys);
}

static void assert_layout(const char *text, WpCsvHints hints, const char *expected)
{
    g_autofree char *found = describe(text, hints);
    if (!g_str_has_prefix(found, expected)) fail_msg("%s gives %s", text, found);
}

#define NO_HINTS ((WpCsvHints){0})

TEST(the_header_tells_the_separator_and_the_coordinates)
{
    assert_layout("name,lat,lon\nA,1,2\n", NO_HINTS, "1 , 1 2 name|lat|lon");
    assert_layout("\xef\xbb\xbfX; Y ;\"A;B\"\r\n", NO_HINTS, "1 ; 1 0 x|y|a;b");
    assert_layout("Shops, 2026\n\nLatitude\tLng", NO_HINTS, "3 \t 0 1 latitude|lng");
}

TEST(no_column_is_lost)
{
    assert_layout("lat,lon,,note,Note,note_2\n", NO_HINTS, "1 , 0 1 lat|lon|column_3|note|note_2|note_2_2");
}

TEST(options_name_unusual_columns_and_separators)
{
    assert_layout("Nord:Öst:y\n", (WpCsvHints){.lat = " NORD", .lon = "öst", .delimiter = ':'}, "1 : 0 1 nord|öst|y");
    assert_layout("a,b\n", (WpCsvHints){.lat = "a", .lon = "a"}, "lat= and lon= name the same column");
}

TEST(what_is_unclear_is_refused_by_its_line)
{
    assert_layout("\nlat,latitude,lon\n", NO_HINTS, "line 2: both \"lat\" and \"latitude\" could be the latitude");
    assert_layout("n\xe4me,lat,lon\n", NO_HINTS, "line 1 is not UTF-8");
    assert_layout("name,lat\n", NO_HINTS, "this is no file of places");
}

TEST(geonames_needs_no_header)
{
    assert_layout("1\tA\tA\t\t1.5\t2.5\tP\tPPL\tFI\t\t01\t\t\t\t10\t\t5\tEurope/Helsinki\t2020-01-01\n", NO_HINTS,
                  "1 \t 4 5 geonameid|name|");
}

TEST(any_headers_get_distinct_keys)
{
    static const char *const headers[] = {"", "a", "A", "a_2", "a_3", "column", "column_3", "column_4"};
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 500; round++) {
        g_autoptr(GString) text = g_string_new("lat,lon");
        const unsigned extra = g_rand_int_range(random, 1, 12);
        for (unsigned i = 0; i < extra; i++)
            g_string_append_printf(text, ",%s", headers[g_rand_int_range(random, 0, G_N_ELEMENTS(headers))]);
        g_auto(WpCsvLayout) layout = {0};
        assert_true(wp_csv_layout_find(&layout, wp_span_of_text(text->str), &NO_HINTS, NULL));
        assert_int_equal(g_strv_length(layout.keys), 2 + extra);
        for (char **key = layout.keys; *key; key++)
            assert_true(**key && !g_strv_contains((const char *const *)key + 1, *key));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_header_tells_the_separator_and_the_coordinates),
        cmocka_unit_test(no_column_is_lost),
        cmocka_unit_test(options_name_unusual_columns_and_separators),
        cmocka_unit_test(what_is_unclear_is_refused_by_its_line),
        cmocka_unit_test(geonames_needs_no_header),
        cmocka_unit_test(any_headers_get_distinct_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
