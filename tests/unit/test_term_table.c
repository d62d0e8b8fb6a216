#include "search/lexicon/term_cache.h"
#include "search/lexicon/terms.h"
#include "unit.h"

enum { NAMES = 300000 };

static void check_names(const WpLexicon *lexicon, const char *word, bool is_prefix, uint32_t first, uint32_t count)
{
    const WpTermRange terms = wp_terms_find(lexicon, wp_span_of_text(word), false, is_prefix);
    const WpEntryIds names = wp_terms_entries(lexicon, terms);
    assert_int_equal(terms.end - terms.first, is_prefix ? count : 1);
    assert_int_equal(names.count, count);
    for (uint32_t i = 0; i < count; i++)
        assert_int_equal(names.items[i], first + i);
}

static WpCheckedFile *write_terms(WpSorter *terms, const char *folder, WpLexiconFooter *footer)
{
    g_autofree char *path = g_build_filename(folder, "terms", NULL);
    g_auto(WpCheckedWriter) writer = {0};
    assert_true(wp_checked_writer_open(&writer, path, NULL) &&
                wp_term_table_write(terms, &writer, footer, (WpBuildLimits){folder, 3, 8 << 20}, NULL, NULL) &&
                wp_checked_writer_finish(&writer, 1, NULL));
    return wp_checked_file_open(path, 1);
}

TEST(terms_are_in_order_even_where_too_many_for_the_memory_begin_alike)
{
    g_autofree char *folder = g_dir_make_tmp("waypost-XXXXXX", NULL);
    g_autoptr(WpSorter) terms = wp_sorter_new(folder, 1 << 20, 3);
    for (uint32_t i = 0; i < NAMES; i++) {
        const uint32_t name = (uint64_t)i * 7919 % NAMES;
        g_autofree char *numbered = g_strdup_printf("averylongbeginning%06u", name);
        assert_true(wp_term_table_add(terms, i % 3, wp_span_of_text(numbered), &name, 1, NULL));
        assert_true(wp_term_table_add(terms, i % 3, wp_span_of_text("eightlet"), &name, 1, NULL));
        if (name < 10) assert_true(wp_term_table_add(terms, 0, wp_span_of_text("eightlet"), &name, 1, NULL));
        if (name < 10) assert_true(wp_term_table_add(terms, 0, wp_span_of_text("eightletters"), &name, 1, NULL));
    }
    WpLexiconFooter footer = {0};
    g_autoptr(WpCheckedFile) file = write_terms(terms, folder, &footer);
    const WpLexicon lexicon = {.file = file, .at = footer};
    assert_int_equal(lexicon.at.term_count, NAMES + 2);
    check_names(&lexicon, "averylong", true, 0, NAMES);
    check_names(&lexicon, "averylongbeginning123456", false, 123456, 1);
    check_names(&lexicon, "eightlet", false, 0, NAMES);
    check_names(&lexicon, "eightletters", false, 0, 10);
    assert_true(wp_path_remove(folder, NULL));
}

/* The cache has two slots, so terms keep pushing each other out, also in the middle of an entry. */
TEST(a_cache_gives_each_entry_once_however_often_its_terms_are_pushed_out)
{
    static const char *const words[] = {"a", "ab", "eightlet", "sixteenlettersxx", "seventeenlettersx"};
    g_autofree char *folder = g_dir_make_tmp("waypost-XXXXXX", NULL);
    g_autoptr(WpSorter) terms = wp_sorter_new(folder, 8 << 20, 1);
    g_autoptr(WpTermCache) cache = wp_term_cache_new(terms, 0, 1);
    for (uint32_t name = 0; name < NAMES; name++)
        for (size_t turn = 0; turn < G_N_ELEMENTS(words) + name % 3; turn++)
            assert_true(
                wp_term_cache_add(cache, wp_span_of_text(words[(name + turn) % G_N_ELEMENTS(words)]), name, NULL));
    assert_true(wp_term_cache_flush(cache, NULL));
    WpLexiconFooter footer = {0};
    g_autoptr(WpCheckedFile) file = write_terms(terms, folder, &footer);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        check_names(&(WpLexicon){.file = file, .at = footer}, words[i], false, 0, NAMES);
    assert_true(wp_path_remove(folder, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terms_are_in_order_even_where_too_many_for_the_memory_begin_alike),
        cmocka_unit_test(a_cache_gives_each_entry_once_however_often_its_terms_are_pushed_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
