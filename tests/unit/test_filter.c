#include "model/where.h"
#include "places.h"

static const char *const places[] = {
    "name=Café Ærø|amenity=cafe|seats=12", "name=O'Brien|amenity=bar; cafe|seats=120|a b=1",
    "name=100%|shop=bakery|seats=many",    "amenity=bench",
    "name:sv=Torget|seats=-0.5",
};

/* The numbers of the matching places, as digits. Place i is a node or a way in turn, at i degrees north and east. */
static char *matches_of(const char *parameters)
{
    g_autoptr(WpBatchBuilder) builder = wp_batch_builder_new();
    for (int i = 0; i < (int)G_N_ELEMENTS(places); i++)
        add_place(builder, i % 2, i, (WpPoint){i * 10000000, i * 10000000}, places[i]);
    g_autoptr(WpFilter) all = wp_filter_new(WP_FILTER_AND);
    g_autoptr(GError) error = NULL;
    if (!parse_filters(parameters, all, &error)) fail_msg("%s: %s", parameters, error->message);
    GString *found = g_string_new(NULL);
    for (uint32_t row = 0; row < G_N_ELEMENTS(places); row++)
        if (wp_filter_matches(all, wp_batch_builder_view(builder), row, &(WpWorkMeter){0}))
            g_string_append_c(found, (char)('0' + row));
    return g_string_free(found, FALSE);
}

static void assert_matches(const char *parameters, const char *expected)
{
    g_autofree char *found = matches_of(parameters);
    if (!g_str_equal(found, expected)) fail_msg("%s matches %s, not %s", parameters, found, expected);
}

TEST(a_tag_matches_a_whole_value_or_an_item_of_its_list)
{
    assert_matches("tag=amenity", "013");
    assert_matches("tag= amenity =*", "013");
    assert_matches("tag=amenity=cafe", "01");
    assert_matches("tag=amenity=bar, bench", "13");
    assert_matches("tag=amenity=caf", "");
    assert_matches("tag=amenity=cafe&tag=seats=12", "0");
}

TEST(q_ignores_case_and_accents_in_every_name)
{
    assert_matches("q=CAFE aer", "0");
    assert_matches("q=torg", "4");
    assert_matches("q=bench", "");
    assert_matches("q=aer, cafe", "0");
}

TEST(a_box_holds_its_edges_and_may_cross_the_antimeridian)
{
    assert_matches("bbox=1,1,3,3", "123");
    assert_matches("bbox=1,1,-5,2,2,5", "12");
    assert_matches("bbox=3,-90,0.5,90", "034");
}

TEST(where_compares_text_and_numbers_apart)
{
    assert_matches("where=seats > 20", "1");
    assert_matches("where=seats > '20'", "2");
    assert_matches("where=seats BETWEEN -1 AND 12", "04");
    assert_matches("where=seats IN (12, 120.0)", "01");
    assert_matches("where=name = 'O''Brien' AND \"a b\" = 1", "1");
    assert_matches("where=kind = 'way' OR lat >= 4", "134");
    assert_matches("where=CASEI(name) LIKE 'caf_ %'", "0");
    assert_matches("where=name LIKE '%\\%'", "2");
}

TEST(a_missing_or_unreadable_value_is_unknown)
{
    assert_matches("where=NOT seats > 20", "04");
    assert_matches("where=amenity <> 'cafe'", "13");
    assert_matches("where=amenity IS NULL", "24");
    assert_matches("where=NOT (shop = 'x' AND lat > 0)", "02");
}

TEST(a_refusal_begins_with_the_name_of_its_parameter)
{
    const char *const refused[] = {
        "tag=",      "tag==a",       "tag=a=b,",     "bbox=1,2,3",      "bbox=0,5,1,4",        "bbox=0,0,181,1",
        "where=a =", "where=a = 'b", "where=(a = 1", "where=lat = 'x'", "where=a IN (1, 'b')", "within=nowhere"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_autoptr(WpFilter) all = wp_filter_new(WP_FILTER_AND);
        g_autoptr(GError) error = NULL;
        assert_false(parse_filters(refused[i], all, &error));
        assert_true(wp_error_is(error, WP_ERROR_INVALID));
        assert_memory_equal(error->message, refused[i], strcspn(refused[i], "="));
    }
}

TEST(nesting_has_a_limit)
{
    for (unsigned depth = WP_WHERE_DEPTH_MAX / 2; depth <= 2 * WP_WHERE_DEPTH_MAX; depth *= 4) {
        g_autofree char *open = g_strnfill(depth, '('), *close = g_strnfill(depth, ')');
        g_autofree char *text = g_strconcat("where=", open, "a = 1", close, NULL);
        g_autoptr(WpFilter) all = wp_filter_new(WP_FILTER_AND);
        assert_int_equal(parse_filters(text, all, NULL), depth < WP_WHERE_DEPTH_MAX);
    }
}

static char *random_condition(GRand *random, int depth)
{
    static const char *const tests[] = {"seats > 20", "amenity = 'cafe'", "name LIKE '%e%'", "shop IS NULL", "lat < 2"};
    if (!depth) return g_strdup(tests[g_rand_int_range(random, 0, G_N_ELEMENTS(tests))]);
    g_autofree char *left = random_condition(random, depth - 1), *right = random_condition(random, depth - 1);
    return g_strdup_printf("%s(%s %s %s)", g_rand_boolean(random) ? "NOT " : "", left,
                           g_rand_boolean(random) ? "AND" : "OR", right);
}

TEST(de_morgans_law_holds_for_any_conditions)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 200; round++) {
        g_autofree char *a = random_condition(random, round % 3), *b = random_condition(random, round % 4);
        g_autofree char *outside = g_strdup_printf("where=NOT (%s OR %s)", a, b), *expected = matches_of(outside);
        g_autofree char *inside = g_strdup_printf("where=NOT (%s)&where=NOT (%s)", a, b);
        assert_matches(inside, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tag_matches_a_whole_value_or_an_item_of_its_list),
        cmocka_unit_test(q_ignores_case_and_accents_in_every_name),
        cmocka_unit_test(a_box_holds_its_edges_and_may_cross_the_antimeridian),
        cmocka_unit_test(where_compares_text_and_numbers_apart),
        cmocka_unit_test(a_missing_or_unreadable_value_is_unknown),
        cmocka_unit_test(a_refusal_begins_with_the_name_of_its_parameter),
        cmocka_unit_test(nesting_has_a_limit),
        cmocka_unit_test(de_morgans_law_holds_for_any_conditions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
