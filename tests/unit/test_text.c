#include "base/fold.h"
#include "base/number.h"
#include "base/text.h"
#include "model/names.h"
#include "unit.h"

static void assert_folds(const char *text, const char *expected)
{
    g_auto(WpBytes) folded = {0};
    wp_text_add_folded(&folded, wp_span_of_text(text));
    assert_string_equal(wp_bytes_text(&folded), expected);
}

TEST(folding_follows_the_stored_format)
{
    assert_folds("Straße ÆRØ Łódź İı ﬁ ㎞ Ħanut", "strasse aero lodz ii fi km hanut");
    assert_folds("ΟΔΌΣ Йошкар-Ола 🌸É e\u0301", "οδοσ иошкар ола 🌸e e");
    assert_folds(" Paddy's  L’Atelier, (St. Olav)´s ", "paddys latelier st olav s");
    assert_folds("مَطْعَم أحمد ٣ שָׁלוֹם", "مطعم احمد 3 שלום");
    assert_folds("ラーメン ｶﾞ か\u3099 नमस्ते ร้าน 서울", "らーめん が が नमस्ते ร้าน 서울");
}

TEST(text_folds_word_by_word_and_only_once)
{
    static const char *const words[] = {"Straße", "ÉCOLE", "Łódź", "ΟΔΌΣ", "Йошкар", "ｶﾞ",
                                        "東京",   "नमस्ते",  "ﬁn",   "😀",    "e\u0301"};
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 200; round++) {
        g_auto(WpBytes) text = {0}, by_word = {0};
        for (int left = 1 + round % 5; left; left--) {
            const char *word = words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))];
            wp_bytes_printf(&text, "%s ", word);
            if (by_word.size) wp_bytes_add_byte(&by_word, ' ');
            wp_text_add_folded(&by_word, wp_span_of_text(word));
        }
        assert_folds(wp_bytes_text(&text), wp_bytes_text(&by_word));
        assert_folds(by_word.data, by_word.data);
    }
}

TEST(fixed_point_numbers_are_exact)
{
    g_auto(WpBytes) text = {0};
    const int64_t values[] = {0, -1, 1799999999, -900000000, INT64_MIN};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        wp_number_add_fixed(&text, values[i], i < 4 ? 7 : 0);
        wp_bytes_add_byte(&text, ' ');
    }
    assert_string_equal(wp_bytes_text(&text), "0.0 -0.0000001 179.9999999 -90.0 -9223372036854775808 ");
}

TEST(file_names_become_dataset_names)
{
    const char *const cases[][2] = {
        {"Île-de-France (2).OSM.pbf", "ile_de_france_2"},
        {"2024.v1.csv.gz", "places_2024_v1"},
        {"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-b.pbf", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_afda231a"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = wp_name_from_file(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        assert_true(wp_name_is_valid(name));
    }
    g_autofree char *tokyo = wp_name_from_file("東京.osm.pbf"), *osaka = wp_name_from_file("大阪.osm.pbf");
    assert_true(wp_name_is_valid(tokyo) && wp_name_is_valid(osaka));
    assert_string_not_equal(tokyo, osaka);
}

/* The fewest decimals with which printf gives a text that reads back as the number. */
static char *print_shortest(double value, bool is_single)
{
    for (int decimals = 0;; decimals++) {
        g_autofree char *text = g_strdup_printf("%.*f", decimals, value);
        if ((is_single ? strtof(text, NULL) : strtod(text, NULL)) == value) return g_steal_pointer(&text);
    }
}

TEST(a_real_is_written_with_the_fewest_digits_that_read_back)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 40000; round++) {
        const bool is_single = round % 2;
        g_autofree char *typed = g_strdup_printf("%.*fe%d", g_rand_int_range(random, 0, 18),
                                                 g_rand_double_range(random, 1, 10), g_rand_int_range(random, -5, 6));
        const double value = (is_single ? strtof(typed, NULL) : strtod(typed, NULL)) * (round % 3 ? 1 : -1);
        g_autofree char *expected = print_shortest(value, is_single);
        g_auto(WpBytes) text = {0};
        wp_number_add_real(&text, value, is_single);
        assert_int_equal(text.size, strlen(expected));
        assert_true((is_single ? strtof(wp_bytes_text(&text), NULL) : strtod(wp_bytes_text(&text), NULL)) == value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(folding_follows_the_stored_format),
                                       cmocka_unit_test(text_folds_word_by_word_and_only_once),
                                       cmocka_unit_test(fixed_point_numbers_are_exact),
                                       cmocka_unit_test(a_real_is_written_with_the_fewest_digits_that_read_back),
                                       cmocka_unit_test(file_names_become_dataset_names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
