#include "model/street_line.h"
#include "unit.h"

static void a_line_is_split_only_where_that_is_plain(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *line, *country, *street, *number;
    } cases[] = {
        {"12 Mill Lane", "GB", "Mill Lane", "12"},
        {"350 5th Ave", "US", "5th Ave", "350"},
        {"Mannerheimintie 12", "FI", "Mannerheimintie", "12"},
        {"Unter den Linden 7a", "DE", "Unter den Linden", "7a"},
        {"12 Mill Lane", ""},
        {"Highway 101", "US"},
        {"5 Avenue", "US"},
        {"12 Main St Suite 4", "US"},
        {"12 Main St, Springfield", "US"},
        {"Calle 5", "MX"},
        {"Carretera a Tela Km. 5", "ES"},
        {"Calle 5 12", "ES"},
        {"B 27", "DE"},
        {"RN-87 3005", "HN"},
        {"Hauptstraße 01067", "DE"},
        {"Marktplatz", "DE"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        WpSpan street, number;
        const bool is_split =
            wp_street_line_split(wp_span_of_text(cases[i].line), wp_span_of_text(cases[i].country), &street, &number);
        assert_int_equal(is_split, cases[i].street != NULL);
        if (!is_split || !cases[i].street) continue;
        assert_true(wp_span_equal(street, wp_span_of_text(cases[i].street)));
        assert_true(wp_span_equal(number, wp_span_of_text(cases[i].number)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_line_is_split_only_where_that_is_plain)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
