#include "model/filter_parameters.h"
#include "model/respell.h"
#include "model/where.h"
#include "unit.h"

enum { CASES = 20000, PIECES_MAX = 6 };

static const char *const tags[][2] = {{"amenity", "cafe"}, {"amenity", "bar"}, {"amenity", "fast_food"},
                                      {"shop", "bakery"},  {"level", "1"},     {"brand", "Émile's"},
                                      {"not", "it"},       {"lat", "north"},   {"opening hours", "NONE"}};

static bool exists(void *context G_GNUC_UNUSED, const char *key, const char *value)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
        if (g_str_equal(tags[i][0], key) && (!value || g_str_equal(tags[i][1], value))) return true;
    return false;
}

static bool never_exists(void *context G_GNUC_UNUSED, const char *key G_GNUC_UNUSED, const char *value G_GNUC_UNUSED)
{
    return false;
}

static char *respell(const char *typed, WpTagExists *test)
{
    g_autoptr(WpFilter) all = wp_filter_new(WP_FILTER_AND);
    return wp_filter_parse(&(WpFilterParser){.all = all}, "tag", typed, NULL)
               ? wp_tag_respell(all->children, test, NULL)
               : NULL;
}

static void assert_advice(const char *typed, const char *expected)
{
    g_autofree char *advice = respell(typed, exists);
    if (g_strcmp0(advice, expected) != 0) fail_msg("%s gives %s", typed, advice ? advice : "no advice");
}

TEST(common_slips_get_their_spelling)
{
    assert_advice("amenity=cafe|bar", "tag=amenity=cafe,bar");
    assert_advice("amenity=cafe|", "tag=amenity=cafe");
    assert_advice("amenity==\"Fast Food\"", "tag=amenity=fast_food");
    assert_advice("amenity:cafe", "tag=amenity=cafe");
    assert_advice("brand=émile's", "tag=brand=Émile's");
    assert_advice("amenity!=bar,it's", "where=amenity NOT IN ('bar', 'it''s')");
    assert_advice("level>=2", "where=level >= 2");
    assert_advice("!lat", "where=\"lat\" IS NULL");
    assert_advice("not!=*", "where=\"not\" IS NULL");
    assert_advice("amenity=cafe,pub", NULL);
    assert_advice("brand=Starbucks", NULL);
}

static char *in_random_case(GRand *random, const char *text)
{
    GString *mixed = g_string_new(NULL);
    for (; *text; text = g_utf8_next_char(text))
        g_string_append_unichar(
            mixed, (g_rand_boolean(random) ? g_unichar_toupper : g_unichar_tolower)(g_utf8_get_char(text)));
    return g_string_free(mixed, FALSE);
}

TEST(any_case_leads_back_to_the_tag)
{
    g_autoptr(GRand) random = seeded_random();
    for (int turn = 0; turn < CASES / 10; turn++) {
        const char *const *tag = tags[g_rand_int_range(random, 0, G_N_ELEMENTS(tags))];
        g_autofree char *right = g_strjoin("=", "tag", tag[0], tag[1], NULL);
        const char *pair = right + strlen("tag=");
        g_autofree char *typed = in_random_case(random, pair);
        assert_advice(typed, g_str_equal(typed, pair) ? NULL : right);
    }
}

/* Words and signs take turns, and either may be empty. */
static char *random_text(GRand *random)
{
    static const char *const signs[] = {"=", "=",  "=",  ",", "|", ";",  "!=", "!",
                                        "<", ">=", "<>", ":", " ", "\"", "'",  ""};
    static const char *const strays[] = {"", "", "*", "pub", "-2.5", "東京"};
    GString *text = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 1, PIECES_MAX); left; left--) {
        const char *word =
            g_rand_int_range(random, 0, 4)
                ? tags[g_rand_int_range(random, 0, G_N_ELEMENTS(tags))][text->len && g_rand_boolean(random)]
                : strays[g_rand_int_range(random, 0, G_N_ELEMENTS(strays))];
        g_autofree char *mixed = in_random_case(random, word);
        g_string_append(text, g_rand_boolean(random) ? word : mixed);
        if (left > 1) g_string_append(text, signs[g_rand_int_range(random, 0, G_N_ELEMENTS(signs))]);
    }
    return g_string_free(text, FALSE);
}

static bool is_on_some_place(const WpFilter *tag)
{
    for (GStrv value = tag->values; value && *value; value++)
        if (exists(NULL, tag->key, *value)) return true;
    return !tag->values && exists(NULL, tag->key, NULL);
}

/* Each parameter in the advice must parse, and some tag among them must match. */
static void assert_can_be_followed(const char *typed, const char *advice)
{
    g_auto(GStrv) parameters = g_regex_split_simple("&| for places with (?:every \\w+, or |any)", advice, 0, 0);
    g_autoptr(WpFilter) all = wp_filter_new(WP_FILTER_AND);
    for (char **each = parameters; *each; each++) {
        if (!**each || g_str_equal(*each, "where= with OR")) continue;
        const char *value = strchr(*each, '=') + 1;
        if (g_str_has_prefix(*each, "tag=") ? !wp_filter_parse(&(WpFilterParser){.all = all}, "tag", value, NULL)
                                            : !wp_parse_where(value, all, &(unsigned){0}, NULL))
            fail_msg("%s gives %s, which does not parse", typed, advice);
    }
    bool matches = !g_str_has_prefix(advice, "tag=");
    for (const WpFilter *filter = all->children; filter; filter = filter->next)
        matches |= filter->type == WP_FILTER_TAG && is_on_some_place(filter);
    if (!matches) fail_msg("%s gives %s, which is on no place", typed, advice);
}

TEST(any_advice_can_be_followed)
{
    g_autoptr(GRand) random = seeded_random();
    int advised = 0;
    for (int turn = 0; turn < CASES; turn++) {
        g_autofree char *typed = random_text(random), *advice = respell(typed, exists),
                        *groundless = respell(typed, never_exists);
        assert_null(groundless);
        if (advice) assert_can_be_followed(typed, advice);
        advised += advice != NULL;
    }
    assert_true(advised > CASES / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(common_slips_get_their_spelling),
                                       cmocka_unit_test(any_case_leads_back_to_the_tag),
                                       cmocka_unit_test(any_advice_can_be_followed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
