#include "storage/history.h"
#include "unit.h"

static const WpUptime now = {.boot = "boot", .us = 1000};

static void import(WpHistory *history, const char *version, unsigned keep)
{
    wp_history_start(history, version);
    wp_history_publish(history, version);
    wp_history_retire(history, keep, now);
}

/* The versions in that state, the oldest first, as one text. It lasts until the next call. */
static const char *in_state(const WpHistory *history, WpVersionState state)
{
    static char text[256];
    *text = '\0';
    for (size_t i = 0; i < history->count; i++)
        if (history->entries[i].state == state) g_strlcat(text, history->entries[i].version, sizeof text);
    return text;
}

TEST(the_last_published_versions_are_kept)
{
    g_auto(WpHistory) history = {0};
    assert_null(wp_history_previous(&history));
    for (const char *version = "abcde"; *version; version++)
        import(&history, (char[]){*version, 0}, 3);
    wp_history_start(&history, "f");
    assert_string_equal(in_state(&history, WP_VERSION_RETIRED), "ab");
    assert_string_equal(in_state(&history, WP_VERSION_KEPT), "cde");
    assert_string_equal(in_state(&history, WP_VERSION_STARTED), "f");
    assert_string_equal(wp_history_previous(&history), "d");
    assert_false(wp_history_was_published(&history, "f"));
}

TEST(a_version_that_was_rolled_back_to_outlasts_the_mistakes)
{
    g_auto(WpHistory) history = {0};
    import(&history, "g", 1);
    for (const char *mistake = "xyz"; *mistake; mistake++) {
        import(&history, (char[]){*mistake, 0}, 1);
        assert_string_equal(wp_history_previous(&history), "g");
        wp_history_publish(&history, "g");
    }
    assert_string_equal(in_state(&history, WP_VERSION_KEPT), "gz");
}

TEST(a_damaged_record_names_no_version)
{
    const char *const texts[] = {
        "",
        "[]",
        "{\"versions\":[{\"version\":\"..\",\"state\":\"retired\",\"turn\":1}]}",
        "{\"versions\":[{\"version\":\"a\",\"state\":\"retired\",\"turn\":1},{}]}",
        "{\"versions\":[{\"version\":\"a\",\"state\":\"lost\",\"turn\":1}]}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_auto(WpHistory) history = {0};
        assert_false(wp_history_parse(&history, wp_span_of_text(texts[i])));
        assert_int_equal(history.count, 0);
    }
}

static void assert_survives_storing(const WpHistory *history)
{
    g_auto(WpHistory) copy = {0};
    g_autoptr(GBytes) text = wp_history_format(history);
    assert_true(wp_history_parse(&copy, wp_span_of_gbytes(text)));
    g_autoptr(GBytes) again = wp_history_format(&copy);
    assert_true(g_bytes_equal(text, again));
}

TEST(any_imports_and_rollbacks_keep_the_latest_publications)
{
    g_autoptr(GRand) random = seeded_random();
    for (unsigned keep = 1; keep < 6; keep++) {
        g_auto(WpHistory) history = {0};
        g_autoptr(GPtrArray) published = g_ptr_array_new_with_free_func(g_free); /* the latest first */
        for (int step = 0; step < 100; step++) {
            const bool rolls_back = published->len > 1 && g_rand_boolean(random);
            const int back = rolls_back ? g_rand_int_range(random, 1, (int)CLAMP(keep, 2, published->len)) : 0;
            char *version = rolls_back ? g_ptr_array_steal_index(published, back) : g_strdup_printf("v%d", step);
            g_ptr_array_insert(published, 0, version);
            if (rolls_back)
                wp_history_publish(&history, version);
            else
                import(&history, version, keep);
            for (unsigned i = 0; i < published->len; i++)
                assert_int_equal(wp_history_find(&history, published->pdata[i])->state,
                                 i < MAX(keep, 2) ? WP_VERSION_KEPT : WP_VERSION_RETIRED);
            assert_survives_storing(&history);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_published_versions_are_kept),
        cmocka_unit_test(a_version_that_was_rolled_back_to_outlasts_the_mistakes),
        cmocka_unit_test(a_damaged_record_names_no_version),
        cmocka_unit_test(any_imports_and_rollbacks_keep_the_latest_publications),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
