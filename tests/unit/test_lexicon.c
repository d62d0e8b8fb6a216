#include "search/lexicon/terms.h"
#include "search/lexicon/uses.h"
#include "search/slips.h"
#include "stored.h"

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

/* The whole table, with no band and no early end. */
static unsigned count_slips(const gunichar *a, long a_size, const gunichar *b, long b_size)
{
    unsigned table[16][16];
    for (long i = 0; i <= a_size; i++)
        for (long k = 0; k <= b_size; k++) {
            table[i][k] =
                !i || !k ? i + k
                         : MIN(MIN(table[i - 1][k], table[i][k - 1]) + 1, table[i - 1][k - 1] + (a[i - 1] != b[k - 1]));
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
                table[i][k] = MIN(table[i][k], table[i - 2][k - 2] + 1);
        }
    return table[a_size][b_size];
}

TEST(slips_are_the_edit_distance_where_that_is_forgiven)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 100000; round++) {
        g_autofree char *typed = random_word(random), *other = random_word(random);
        long typed_size, other_size;
        g_autofree gunichar *a = g_utf8_to_ucs4_fast(typed, -1, &typed_size),
                            *b = g_utf8_to_ucs4_fast(other, -1, &other_size);
        const unsigned count = count_slips(a, typed_size, b, other_size);
        const unsigned allowed = wp_slips_allowed(MIN(MAX(typed_size, other_size), typed_size + 1));
        if (wp_slips_allowed(typed_size + 1)) assert_int_equal(slips(typed, other), count <= allowed ? (int)count : -1);
    }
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
    g_auto(Stored) stored = {0};
    stored_add_part(&stored, batch, WORDS / 4);
    stored_open(&stored);
    WpLexicon index;
    assert_true(wp_lexicon_open(&index, &stored.version->lexicon, stored.version->indexes, NULL, NULL));
    for (int round = 0; round < 200; round++) {
        g_autofree char *typed = random_word(random);
        size_t similar = 0, close = 0, begun = 0;
        for (uint32_t pair = 0; pair < batch->pair_count; pair++) {
            const int count = slips(typed, wp_batch_value(batch, pair).data);
            similar += count >= 0;
            close += count == 0 || count == 1;
            begun += g_str_has_prefix(wp_batch_value(batch, pair).data, typed);
        }
        WP_AUTO_VECTOR WpTermRanges found = {0};
        wp_terms_find_similar(&index, wp_span_of_text(typed), round % 2, WP_SLIPS_MAX, &found, &(WpWorkMeter){0});
        assert_int_equal(found.count, similar);
        found.count = 0;
        wp_terms_find_similar(&index, wp_span_of_text(typed), round % 2, 1, &found, &(WpWorkMeter){0});
        assert_int_equal(found.count, close);
        assert_int_equal(wp_terms_name_count(&index, wp_terms_find(&index, wp_span_of_text(typed), round % 2, true)),
                         begun);
    }
}

/* Returns how many uses are beneath these, each of which must be within the bounds of every group above it. */
static size_t check_members(const WpNameUse *uses, size_t first, size_t count, const WpNameUse *group,
                            const WpCircle *origin)
{
    size_t found = 0;
    for (const WpNameUse *use = uses + first; use < uses + first + count; use++) {
        assert_true(!group || (use->layer == group->layer && !(use->context & ~group->context) &&
                               use->is_town <= group->is_town && use->notability <= group->notability &&
                               use->renown <= group->renown &&
                               wp_circle_gap(origin, &group->circle) <= wp_circle_gap(origin, &use->circle) + 3e-7F));
        found += use->member_count ? check_members(uses, use->first_member, use->member_count, use, origin) : 1;
    }
    return found;
}

static WpCircle random_circle(GRand *random, int32_t reach_e7)
{
    const int32_t lon = g_rand_int_range(random, -reach_e7, reach_e7),
                  lat = g_rand_int_range(random, -reach_e7, reach_e7), size = g_rand_int_range(random, 0, 100000);
    return wp_circle_around((WpBox){2 * lon, lat, 2 * lon + size, lat + size});
}

TEST(a_group_bounds_its_members_and_every_use_is_in_one)
{
    g_autoptr(GRand) random = seeded_random();
    for (size_t count = 1; count < 5000; count += 1 + count / 8) {
        const int32_t reach_e7 = count % 2 ? 890000000 : 100000;
        WP_AUTO_VECTOR WpNameUses uses = {0};
        while (uses.count < count) {
            const uint32_t bits = g_rand_int(random);
            const WpNameUse use = {.circle = random_circle(random, reach_e7),
                                   .context = (WpContext)1 << bits % 64,
                                   .segment = g_rand_int(random),
                                   .layer = bits % WP_LAYER_END,
                                   .is_town = bits % 50 == 0,
                                   .notability = bits >> 8,
                                   .renown = bits >> 16};
            wp_vector_push(&uses, use);
        }
        const uint32_t top = wp_name_uses_group(&uses);
        const WpCircle origin = random_circle(random, reach_e7);
        assert_in_range(top, 1, 16);
        assert_int_equal(check_members(uses.items, uses.count - top, top, NULL, &origin), count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_slip_is_forgiven_from_five_letters_and_two_from_nine),
                                       cmocka_unit_test(slips_are_the_edit_distance_where_that_is_forgiven),
                                       cmocka_unit_test(a_group_bounds_its_members_and_every_use_is_in_one),
                                       cmocka_unit_test(the_index_finds_what_a_look_at_every_word_finds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
