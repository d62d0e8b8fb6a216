#include "codec/csv/headers.h"
#include "unit.h"
#include <math.h>

static double parse(const char *text, WpAxis axis)
{
    double value;
    return wp_coordinate_parse(wp_span_of_text(text), axis, &value) ? value : NAN;
}

TEST(every_notation_gives_the_same_degrees)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 2000; round++) {
        const WpAxis axis = round % 2;
        const bool negative = g_rand_boolean(random);
        const int degrees = g_rand_int_range(random, 0, 90), minutes = g_rand_int_range(random, 0, 60);
        const double seconds = g_rand_int_range(random, 0, 6000) / 100.0;
        const double size = degrees + minutes / 60.0 + seconds / 3600;
        const char letter = (axis == WP_AXIS_LAT ? "NS" : "EW")[negative];
        char *forms[] = {g_strdup_printf("%s%.9f", negative ? "-" : "", size),
                         g_strdelimit(g_strdup_printf("%s%.9f", negative ? "\u2212" : "+", size), ".", ','),
                         g_strdup_printf("%c %.9f", letter, size),
                         g_strdup_printf("%d° %.7f' %c", degrees, minutes + seconds / 60, letter),
                         g_strdup_printf("%d°%d′%.2f″%c", degrees, minutes, seconds, letter),
                         g_strdup_printf("%s%d°%d'%.2f\"", negative ? "-" : "", degrees, minutes, seconds)};
        for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
            if (!(fabs(parse(forms[i], axis) - (negative ? -size : size)) < 1e-8)) fail_msg("%s", forms[i]);
            g_free(forms[i]);
        }
    }
}

TEST(what_could_be_misread_is_no_coordinate)
{
    static const char *const texts[] = {"",          "N",        "37 E",  "-37 N", "37°61'",
                                        "37°1'61\"", "37.5°10'", "1.2.3", "nan",   "0x10"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (!isnan(parse(texts[i], WP_AXIS_LAT))) fail_msg("%s", texts[i]);
}

TEST(headers_are_read_by_their_words)
{
    assert_int_equal(wp_header_meaning("decimalLatitude").role, WP_HEADER_LAT);
    assert_int_equal(wp_header_meaning("Longitude (deg)").role, WP_HEADER_LON);
    assert_int_equal(wp_header_meaning("population").role, WP_HEADER_OTHER);
    assert_int_equal(wp_header_meaning("stop_lat").subject, wp_header_meaning("stop_lon").subject);
    assert_int_not_equal(wp_header_meaning("start_lat").subject, wp_header_meaning("end_lon").subject);
}

TEST(a_row_is_named_by_the_clearest_column)
{
    assert_int_equal(wp_name_column((const char *[]){"title", "name"}, 2), 1);
    assert_int_equal(wp_name_column((const char *[]){"stop_id", "stop_name"}, 2), 1);
    assert_int_equal(wp_name_column((const char *[]){"first_name", "last_name"}, 2), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_notation_gives_the_same_degrees),
        cmocka_unit_test(what_could_be_misread_is_no_coordinate),
        cmocka_unit_test(headers_are_read_by_their_words),
        cmocka_unit_test(a_row_is_named_by_the_clearest_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
