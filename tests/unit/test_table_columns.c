#include "model/table_columns.h"
#include "places.h"
#include "search/geocode.h"

TEST(a_header_tells_which_part_of_an_address_its_column_has)
{
    static const struct {
        const char *header;
        WpKnownKey meaning;
    } cases[] = {{"straße", WP_KEY_ADDR_STREET},
                 {"house no.", WP_KEY_ADDR_HOUSENUMBER},
                 {"zip_code", WP_KEY_ADDR_POSTCODE},
                 {"shipping address", WP_KEY_ADDR_FULL},
                 {"address line 1", WP_KEY_ADDR_FULL},
                 {"code postal", WP_KEY_ADDR_POSTCODE},
                 {"öffnungszeiten", WP_KEY_HOURS},
                 {"e-mail address", WP_KEY_OTHER},
                 {"contact email address", WP_KEY_OTHER},
                 {"straße/nr.", WP_KEY_ADDR_FULL},
                 {"lieferadresse", WP_KEY_ADDR_FULL},
                 {"plz/ort", WP_KEY_ADDR_CITY},
                 {"road class", WP_KEY_OTHER},
                 {"phone number", WP_KEY_OTHER},
                 {"address line 2", WP_KEY_OTHER},
                 {"", WP_KEY_OTHER},
                 {"- -", WP_KEY_OTHER}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (wp_column_meaning(cases[i].header) != cases[i].meaning) fail_msg("%s", cases[i].header);
}

static void assert_address(const char *const *cells, const char *columns, const char *expected)
{
    g_auto(WpBytes) tags = {0}, text = {0};
    for (; *cells; cells += 2)
        wp_tags_add(&tags, wp_span_of_text(cells[0]), wp_span_of_text(cells[1]));
    g_auto(GStrv) keys = columns ? wp_address_keys_parse(columns) : NULL;
    wp_geocode_text(&text, wp_bytes_span(&tags), keys);
    assert_string_equal(wp_bytes_text(&text), expected);
}

TEST(an_address_is_the_same_in_any_order_of_its_columns)
{
    g_autoptr(GRand) random = seeded_random();
    const char *cells[] = {"ort",  "Vaduz",  "hausnummer", "11",   "name", "A", "plz",
                           "9490", "straße", "Arnikaweg",  "land", "LI",   NULL};
    for (int round = 0; round < 100; round++) {
        const size_t other = 2 * (size_t)g_rand_int_range(random, 0, G_N_ELEMENTS(cells) / 2);
        for (size_t i = 0; i < 2; i++) {
            const char *first = cells[i];
            cells[i] = cells[other + i];
            cells[other + i] = first;
        }
        assert_address(cells, NULL, "Arnikaweg 11, 9490, Vaduz, LI");
        assert_address(cells, "Hausnummer, Straße,absent,Ort", "11 Arnikaweg, Vaduz");
    }
}

TEST(the_number_of_a_row_is_not_that_of_its_house)
{
    assert_address((const char *[]){"no.", "3", "street", "Elm Street 7", NULL}, NULL, "Elm Street 7");
    assert_address((const char *[]){"no.", "3", "street", "Elm Street", "house number", "7", NULL}, NULL,
                   "Elm Street 7");
    assert_address((const char *[]){"no.", "3", "town", "Vaduz", NULL}, NULL, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_header_tells_which_part_of_an_address_its_column_has),
                                       cmocka_unit_test(an_address_is_the_same_in_any_order_of_its_columns),
                                       cmocka_unit_test(the_number_of_a_row_is_not_that_of_its_house)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
