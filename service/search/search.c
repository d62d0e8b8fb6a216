#include "search/search.h"
#include "search/answer/answer.h"
#include "search/find/kinds.h"
#include "search/made_rows.h"
#include "search/parse/travel.h"
#include "search/rank/ranking.h"
#include "world/address_formats.h"
#include "world/countries.h"

/* People ask in their own language, or in that of the country that they are in. */
static bool open_vocabulary(const WpTask *task, WpVocabulary *vocabulary)
{
    const char *asked = task->search.language ? task->search.language : "",
               *country = wp_country_at(wp_box_centre(wp_task_start(task).box));
    char languages[128];
    const WpAddressFormat *format = wp_address_format(wp_span_of_text(country ? country : ""));
    /* The list is the asked language with and without its region, the country's languages, and the first of those in
     * its regional form, such as zh-CN. */
    g_snprintf(languages, sizeof languages, "%s %.*s %s %.*s-%s", asked, (int)strcspn(asked, "-_"), asked,
               format->languages, (int)strcspn(format->languages, " "), format->languages, format->country);
    return wp_task_goes_on(task) && wp_vocabulary_open(vocabulary, languages, task->search.deadline, task->error);
}

static void report_words(const WpTyped *text, WpSearchAnswer *answer)
{
    const WpFound first = answer->found.count ? answer->found.items[0] : (WpFound){0};
    const WpWordSet *parts = first.parts;
    const bool is_address = parts[WP_ADDRESS_STREET] || parts[WP_ADDRESS_POSTCODE] || parts[WP_ADDRESS_CITY] ||
                            parts[WP_ADDRESS_STATE] || parts[WP_ADDRESS_COUNTRY];
    for (WpAddressPart part = 0; is_address && part < WP_ADDRESS_END; part++)
        if (parts[part]) answer->address.of[part] = wp_typed_source(text, parts[part]);
    if (is_address && first.level == WP_MATCH_STREET)
        answer->address.of[WP_ADDRESS_STREET] = wp_typed_source(text, first.name);
    WP_FOR_EACH_WORD (word, (answer->ignored_words | first.ignored) & ~answer->time_words)
        if (!answer->ignored.count || answer->ignored.items[answer->ignored.count - 1].data != text->typed[word].data)
            wp_vector_push(&answer->ignored, text->typed[word]);
    const WpWordSet here = wp_typed_covered(text, WP_ROLE_HERE, answer->ignored_words | first.ignored),
                    anchor = !answer->is_inside || answer->filter.count ? answer->anchor_words : 0;
    if (here) answer->here = wp_typed_source(text, here);
    if (here | anchor | answer->time_words)
        answer->what = wp_typed_replace(text, here | anchor | answer->time_words, 0, "");
}

static void run(const WpSearch *search, const WpLexicon *lexicon, WpSearchAnswer *answer, GError **error)
{
    WpWorkMeter meter = {.deadline = search->deadline};
    WpVocabulary vocabulary;
    g_auto(WpTyped) text = {0};
    g_auto(WpTypedTerms) terms = {.lexicon = lexicon, .text = &text, .meter = &meter};
    const WpTask task = {.search = *search,
                         .text = &text,
                         .lexicon = lexicon,
                         .terms = &terms,
                         .meter = &meter,
                         .misses = &(unsigned){0},
                         .error = error};
    if (!open_vocabulary(&task, &vocabulary) ||
        !wp_typed_read(&text, search->text, &vocabulary, wp_measure_known_name, lexicon, error))
        return;
    if (search->looks_for_travel && (answer->without_travel = wp_cut_travel(&text, &answer->travel))) return;
    wp_answer_words(task, text.all, answer);
    WP_FOR_EACH (found, &answer->found)
        wp_make_row(&task, found, answer);
    if (answer->anchor.confidence) wp_make_row(&task, &answer->anchor, answer);
    if (wp_task_goes_on(&task)) report_words(&text, answer);
}

/* The lexicon of each dataset, and after each those of its tiers. */
typedef struct {
    unsigned count;
    WpLexicon of[WP_DATASETS_MAX * (1 + WP_TIERS_MAX)];
} Lexicons;

static bool open_lexicons(const WpSearch *search, Lexicons *all, GError **error)
{
    all->count = 0;
    for (unsigned i = 0; i < search->datasets->count; i++) {
        const __auto_type dataset = search->datasets->of[i];
        if (!wp_lexicon_open(&all->of[all->count++], dataset.lexicon, dataset.indexes, search->deadline, error))
            return false;
        for (unsigned tier = 0; dataset.overlay && tier < dataset.overlay->tier_count; tier++)
            if (!wp_lexicon_open_tier(&all->of[all->count++], dataset.overlay->tiers[tier], dataset.indexes,
                                      search->deadline, error))
                return false;
    }
    for (unsigned i = 1; i < all->count; i++)
        all->of[i - 1].next = &all->of[i];
    return true;
}

bool wp_search(const WpSearch *search, WpSearchAnswer *answer, GError **error)
{
    const char *damaged = NULL;
    /* An answer that met damage in a lexicon is thrown away, and opening that again rebuilds it. */
    for (unsigned attempt = 0; attempt <= search->datasets->count; attempt++) {
        Lexicons lexicons;
        g_autoptr(GError) cause = NULL;
        if (!open_lexicons(search, &lexicons, error)) return false;
        run(search, lexicons.of, answer, &cause);
        damaged = NULL;
        for (unsigned i = 0; i < lexicons.count; i++)
            if (lexicons.of[i].file->damaged) damaged = wp_index_folder(lexicons.of[i].indexes[0]);
        if (!damaged) return !cause || wp_fail_with(error, &cause);
        wp_search_answer_clear(answer);
    }
    return wp_fail(error, WP_ERROR_DAMAGED, "%s/lexicon does not read back as it was written", damaged);
}

bool wp_search_add_rows(const WpSearch *search, const WpFounds *rows, WpFounds *answers, GError **error)
{
    g_autoptr(GError) cause = NULL;
    const WpTask task = {.search = *search, .meter = &(WpWorkMeter){.deadline = search->deadline}, .error = &cause};
    for (size_t i = 0; i < rows->count && answers->count < search->limit; i++)
        wp_answers_add(answers, &task, rows->items[i]);
    return !cause || wp_fail_with(error, &cause);
}
