#include "search/find/find.h"
#include "search/lexicon/terms.h"
#include "search/rank/row_fit.h"
#include "search/words/typos.h"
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

static int typos(const char *typed, const char *other)
{
    return wp_typos_between(wp_span_of_text(typed), wp_span_of_text(other));
}

TEST(one_typo_is_forgiven_from_five_letters_and_two_from_nine)
{
    assert_int_equal(typos("cafe", "cafa"), -1);
    assert_int_equal(typos("hotl", "hotel"), 1);
    assert_int_equal(typos("hoetl", "hotel"), 1);
    assert_int_equal(typos("аптэка", "аптека"), 1);
    assert_int_equal(typos("hatal", "hotel"), -1);
    assert_int_equal(typos("restarant", "restuarants"), 2);
    assert_int_equal(typos("12345", "12346"), -1);
}

/* The whole table, with no band and no early end. */
static unsigned count_typos(const gunichar *a, long a_size, const gunichar *b, long b_size)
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

TEST(typos_are_the_edit_distance_where_that_is_forgiven)
{
    g_autoptr(GRand) random = seeded_random();
    for (int round = 0; round < 100000; round++) {
        g_autofree char *typed = random_word(random), *other = random_word(random);
        long typed_size, other_size;
        g_autofree gunichar *a = g_utf8_to_ucs4_fast(typed, -1, &typed_size),
                            *b = g_utf8_to_ucs4_fast(other, -1, &other_size);
        const unsigned count = count_typos(a, typed_size, b, other_size);
        const unsigned allowed = wp_typos_allowed(MIN(MAX(typed_size, other_size), typed_size + 1));
        if (wp_typos_allowed(typed_size + 1)) assert_int_equal(typos(typed, other), count <= allowed ? (int)count : -1);
    }
}

static WpLexicon open_lexicon(Stored *stored, WpBatchBuilder *builder)
{
    stored_add_part(stored, wp_batch_builder_view(builder), WORDS / 4);
    stored_open(stored);
    WpLexicon lexicon;
    assert_true(wp_lexicon_open(&lexicon, &stored->version->lexicon, stored->version->indexes, NULL, NULL));
    return lexicon;
}

static bool have_same_start(const char *a, const char *b)
{
    const size_t size = g_utf8_offset_to_pointer(a, MIN(3, g_utf8_strlen(a, -1))) - a;
    return strncmp(a, b, size) == 0;
}

TEST(the_index_finds_what_a_look_at_every_word_finds)
{
    g_autoptr(GRand) random = seeded_random();
    g_autoptr(WpBatchBuilder) builder = wp_batch_builder_new();
    for (int row = 0; row < WORDS; row++) {
        g_autofree char *word = random_word(random), *tags = g_strconcat("name=", word, NULL);
        add_place(builder, WP_KIND_NODE, row, (WpPoint){0}, tags);
    }
    g_auto(Stored) stored = {0};
    const WpLexicon index = open_lexicon(&stored, builder);
    const WpBatch *batch = wp_batch_builder_view(builder);
    for (int round = 0; round < 200; round++) {
        g_autofree char *typed = random_word(random);
        size_t similar = 0, sure = 0, close = 0, prefixed = 0;
        for (uint32_t pair = 0; pair < batch->pair_count; pair++) {
            const char *word = wp_batch_value(batch, pair).data;
            const int count = typos(typed, word);
            similar += count >= 0;
            close += count == 0 || count == 1;
            sure += count == 0 || count == 1 || (count == 2 && have_same_start(typed, word));
            prefixed += g_str_has_prefix(word, typed);
        }
        WP_AUTO_VECTOR WpTermRanges found = {0};
        wp_terms_find_similar(&index, wp_span_of_text(typed), round % 2, WP_TYPOS_MAX, &found, &(WpWorkMeter){0});
        assert_in_range(found.count, sure, similar);
        found.count = 0;
        wp_terms_find_similar(&index, wp_span_of_text(typed), round % 2, 1, &found, &(WpWorkMeter){0});
        assert_int_equal(found.count, close);
        const WpTermRange terms = wp_terms_find(&index, wp_span_of_text(typed), round % 2, true);
        assert_int_equal(terms.end - terms.first, prefixed);
    }
}

enum { PLACES = 20000, SEARCHES = 150 };

/* Some words are in most names and others in a few. None means anything, or has another spelling. */
static void add_name(GString *text, GRand *random)
{
    for (int left = g_rand_int_range(random, 1, 4); left; left--) {
        const int number = (int)pow(4000, g_rand_double(random));
        g_string_append_printf(text, "%c%cz%cq%c%s", "bkm"[number % 3], "bkmp"[number / 3 % 4], 'k' + number / 12 % 10,
                               'k' + number / 120 % 10, left > 1 ? " " : "");
    }
}

/* Towns lie all over the world, and the places crowd around them. */
static WpPoint random_point(GRand *random, int town)
{
    const int32_t spread = 1000 << g_rand_int_range(random, 0, 12);
    return (WpPoint){(town * 37 % 340 - 170) * 10000000 + g_rand_int_range(random, -spread, spread),
                     (town * 53 % 160 - 80) * 10000000 + g_rand_int_range(random, -spread, spread)};
}

/* The score of the best row, by a look at every entry. */
static float best_of_all(const WpTask *task)
{
    float best = -INFINITY;
    for (WpEntryId id = 0; id < task->lexicon->at.entry_count; id++) {
        const WpEntry *entry = wp_lexicon_entry(task->lexicon, id);
        WpEntryRows rows;
        assert_true(wp_lexicon_rows(task->lexicon, entry, &rows, NULL, NULL));
        const WpFound row = wp_found_of(rows.batch, rows.first, rows.layer, WP_MATCH_PLACE);
        const WpRowFit fit = wp_row_fit(task->text, task->text->all, &row, 0);
        if (fit.words == task->text->all)
            best = MAX(best, WP_FIT_WEIGHT * fit.score + wp_entry_bonus(entry, row.extent, wp_task_viewpoint(task)));
    }
    return best;
}

TEST(pruning_never_drops_the_best_answer)
{
    static const char *const kinds[] = {
        "shop=books",      "natural=tree", "place=hamlet", "place=city|population=900000", "tourism=museum|wikidata=Q1",
        "highway=bus_stop"};
    g_autoptr(GRand) random = seeded_random();
    g_autoptr(WpBatchBuilder) builder = wp_batch_builder_new();
    for (int row = 0; row < PLACES; row++) {
        const int kind = g_rand_int_range(random, -20, G_N_ELEMENTS(kinds));
        g_autoptr(GString) tags = g_string_new(kinds[MAX(0, kind)]);
        add_name(g_string_append(tags, "|name="), random);
        add_place(builder, WP_KIND_NODE, row, random_point(random, row * 40 / PLACES), tags->str);
    }
    g_auto(Stored) stored = {0};
    const WpLexicon lexicon = open_lexicon(&stored, builder);
    WpVocabulary vocabulary;
    assert_true(wp_vocabulary_open(&vocabulary, "", NULL, NULL));
    int answered = 0;
    for (int round = 0; round < SEARCHES; round++) {
        g_autoptr(GString) typed = g_string_new(NULL);
        add_name(typed, random);
        g_string_truncate(typed, typed->len - g_rand_int_range(random, 0, 5));
        const WpOrigin origin = wp_origin_of(random_point(random, g_rand_int_range(random, 0, 45)));
        g_auto(WpTyped) text = {0};
        assert_true(wp_typed_read(&text, typed->str, &vocabulary, NULL, NULL, NULL));
        WpWorkMeter meter = {0};
        g_auto(WpTypedTerms) terms = {.lexicon = &lexicon, .text = &text, .meter = &meter};
        g_autoptr(GError) error = NULL;
        const WpTask task = {.search = {.datasets = &stored.version->datasets,
                                        .filter = &(WpFilter){.type = WP_FILTER_AND},
                                        .layers = 1,
                                        .origin = round % 5 ? &origin : NULL,
                                        .limit = 1},
                             .text = &text,
                             .lexicon = &lexicon,
                             .terms = &terms,
                             .meter = &meter,
                             .misses = &(unsigned){0},
                             .error = &error};
        g_auto(WpRanking) ranking = {0};
        wp_find_whole_names(&task, text.all, WP_PASSES_EXACT, &ranking);
        const float best = best_of_all(&task);
        assert_null(error);
        if (best == -INFINITY) continue;
        answered++;
        assert_true(ranking.found.count && ranking.found.items[0].score >= best - 1e-3F);
    }
    assert_true(answered > SEARCHES / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_typo_is_forgiven_from_five_letters_and_two_from_nine),
                                       cmocka_unit_test(typos_are_the_edit_distance_where_that_is_forgiven),
                                       cmocka_unit_test(pruning_never_drops_the_best_answer),
                                       cmocka_unit_test(the_index_finds_what_a_look_at_every_word_finds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
