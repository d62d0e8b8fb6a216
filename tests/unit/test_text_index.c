#include "index/text_index.h"
#include "model/search/slips.h"
#include "places.h"

enum { WORDS = 3000 };

/* From few letters, so that many words are alike. */
static char *random_word(GRand *random)
{
    static const char *const letters[] = {"a", "b", "c", "ж"};
    GString *word = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 2, 12); left; left--)
        g_string_append(word, letters[g_rand_int_range(random, 0, G_N_ELEMENTS(letters))]);
    return g_string_free(word, FALSE);
}

static int slips(const char *typed, const char *other)
{
    return wp_slips_between(wp_span_of_text(typed), wp_span_of_text(other));
}

TEST(one_slip_is_forgiven_from_five_letters_and_two_from_nine)
{
    assert_int_equal(slips("cafe", "cafa"), -1);
    assert_int_equal(slips("hotl", "hotel"), 1);
    assert_int_equal(slips("hoetl", "hotel"), 1);
    assert_int_equal(slips("аптэка", "аптека"), 1);
    assert_int_equal(slips("hatal", "hotel"), -1);
    assert_int_equal(slips("restarant", "restuarants"), 2);
    assert_int_equal(slips("12345", "12346"), -1);
}

TEST(the_index_finds_what_a_look_at_every_word_finds)
{
    g_autoptr(GRand) random = seeded_random();
    g_autoptr(WpBatchBuilder) builder = wp_batch_builder_new();
    for (int row = 0; row < WORDS; row++) {
        g_autofree char *word = random_word(random), *tags = g_strconcat("name=", word, NULL);
        add_place(builder, WP_KIND_NODE, row, (WpPoint){0}, tags);
    }
    const WpBatch *batch = wp_batch_builder_view(builder);
    g_auto(WpTextIndexBuilder) memory = {0};
    const WpTextIndex index = wp_text_index_build(&memory, batch);
    for (int round = 0; round < 200; round++) {
        g_autofree char *typed = random_word(random);
        size_t similar = 0, begun = 0;
        for (uint32_t pair = 0; pair < batch->pairs.count; pair++) {
            similar += slips(typed, wp_batch_value(batch, pair).data) >= 0;
            begun += g_str_has_prefix(wp_batch_value(batch, pair).data, typed);
        }
        WP_AUTO_VECTOR WpTermRanges found = {0};
        wp_terms_find_similar(&index, wp_span_of_text(typed), round % 2, &found, &(WpWorkMeter){0});
        assert_int_equal(found.count, similar);
        assert_int_equal(wp_terms_pair_count(&index, wp_terms_find(&index, wp_span_of_text(typed), round % 2, true)),
                         begun);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_slip_is_forgiven_from_five_letters_and_two_from_nine),
                                       cmocka_unit_test(the_index_finds_what_a_look_at_every_word_finds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
