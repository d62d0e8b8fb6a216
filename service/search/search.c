/* Decides how to read a text: as a name, as a kind of place, or as either of those near or in another place. */
#include "search/search.h"
#include "base/text.h"
#include "index/queries.h"
#include "search/distinct.h"
#include "search/private.h"
#include <math.h>

#define NEAR_WORDS "near nearby around by at am bei beim nahe pres cerca perto vicino lahella около возле"
#define IN_WORDS "in inside im a en em dans в"
#define LEADING_WORDS "the a an nearest closest nearby"
#define ORIGIN_WORDS "me here us"
/* Ways to say "nearby" at the end of a text, folded and with their words run together. */
#define NEARBY_ENDINGS                                                                                                 \
    "nearby closeby inthearea indernahe inmeinernahe aproximite presdici presdemoi autourdemoi cerca cercademi "       \
    "pertodemim vicinoame nellevicinanze lahella рядом поблизости"

#define EXACT_FIT 0.955F /* the text is a place's whole name */

enum { ALL_LAYERS = (1 << WP_LAYER_END) - 1, ROWS_PER_ANSWER = 3, ROWS_FOR_A_LAST_TEST = 500, CONNECTIVES_MAX = 2 };

/* One search, and where its answers must lie. */
typedef struct {
    WpSearch search;
    const WpLexicon *lexicon;
    const WpKindWords *kind_words;
    WpOrigin origin;      /* what `search.origin` points to, once that is not the user's */
    const WpTown *inside; /* or NULL */
} Task;

void wp_search_answer_clear(WpSearchAnswer *answer)
{
    wp_vector_clear(&answer->found);
    wp_vector_clear(&answer->categories);
}

const char *wp_found_name(const WpFound *found, const char *language)
{
    g_autofree char *translated = language ? g_strdup_printf("name:%s", language) : NULL;
    g_autofree char *base = language ? g_strdup_printf("name:%.*s", (int)strcspn(language, "-_"), language) : NULL;
    const char *const keys[] = {translated, base, "name", "brand", "operator"}, *name = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && !name; i++)
        name = keys[i] ? wp_batch_text(found->hit.batch, found->hit.row, keys[i]) : NULL;
    return name;
}

static WpOrigin origin_of(WpPoint point)
{
    return wp_origin_at(wp_degrees(point.lon_e7), wp_degrees(point.lat_e7));
}

static WpPoint point_of(const WpFound *row)
{
    return row->hit.batch->points[row->hit.row];
}

/* A school is more than a building that looks like one, so a category in a group beats one in none. */
static int rank_of(WpKindMeaning meaning)
{
    const bool is_grouped =
        meaning.category < WP_CATEGORY_GROUPS || wp_category(meaning.category)->group != WP_NO_CATEGORY;
    return meaning.evidence == WP_KIND_BY_TERM ? 1 : 2 + is_grouped * 2 + (meaning.evidence == WP_KIND_BY_NAME);
}

enum { RANK_OF_A_SURE_KIND = 4 };

/* Sets the categories to the surest meanings of the words that the dataset has, and *rank to how sure those are, or 0.
 */
static bool read_kind(const Task *task, const WpPhrase *phrase, WpCategories *categories, int *rank, GError **error)
{
    WP_AUTO_VECTOR WpKindMeanings meanings = {0};
    unsigned first = 0;
    while (first + 1 < phrase->count && wp_phrase_word_is(phrase, first, LEADING_WORDS))
        first++;
    if (task->search.layers & 1U << WP_LAYER_PLACES)
        wp_kind_words_find(task->kind_words, phrase, first, phrase->count, &meanings);
    /* Where a town has no bank, "bank" still does not mean whatever has that among its terms. */
    int surest = 0;
    WP_FOR_EACH (meaning, &meanings)
        surest = MAX(surest, rank_of(*meaning));
    *rank = 0;
    WP_FOR_EACH (meaning, &meanings) {
        bool is_there = false;
        const int its_rank = rank_of(*meaning);
        if (its_rank < MAX(*rank, surest >= RANK_OF_A_SURE_KIND ? RANK_OF_A_SURE_KIND : 0)) continue;
        if (!wp_index_has_category(task->search.indexes[WP_LAYER_PLACES], meaning->category, &is_there,
                                   &(WpWorkMeter){.deadline = task->search.deadline}, error))
            return false;
        if (!is_there) continue;
        if (its_rank > *rank) categories->count = 0;
        *rank = its_rank;
        WP_FOR_EACH (known, categories)
            is_there &= *known != meaning->category;
        if (is_there) wp_vector_push(categories, meaning->category);
    }
    /* An article may be part of a name, as in The Library. */
    if (first && *rank) *rank = 1;
    return true;
}

static WpFilter *filter_inside(const WpTown *town)
{
    const WpShape *area = wp_batch_shape(town->place.hit.batch, town->place.hit.row);
    WpFilter *filter = wp_filter_new(town->reach_mm ? WP_FILTER_BOX : WP_FILTER_WITHIN);
    const WpOrigin centre = origin_of(point_of(&town->place));
    filter->extent =
        town->reach_mm ? wp_extent_around(&centre, town->reach_mm) : (WpExtent){.boxes = {area->box}, .count = 1};
    if (town->reach_mm) return filter;
    filter->regions = wp_regions_of_shape("", area);
    return filter;
}

/* Makes `all` an AND of a filter of our own, which stays ours, and of the search's, which it borrows. */
static void join_filters(WpFilter *all, WpFilter *own, const WpFilter *borrowed)
{
    *all = (WpFilter){.type = WP_FILTER_AND, .children = own};
    own->next = borrowed->children;
}

/* Frees a filter that was joined to others. */
typedef WpFilter OwnFilter;
static void own_filter_free(OwnFilter *filter)
{
    filter->next = NULL;
    wp_filter_free(filter);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnFilter, own_filter_free)

/* With no point to start from, it is the middle of the dataset's stored order, which lies among its places. */
static bool find_start(const Task *task, WpOrigin *origin, GError **error)
{
    WpIndex *index = task->search.indexes[WP_LAYER_PLACES];
    if (task->search.origin || task->inside) {
        *origin = task->search.origin ? *task->search.origin : origin_of(point_of(&task->inside->place));
        return true;
    }
    const WpIndexNode *node = wp_index_root(index);
    uint64_t row = node->rows / 2;
    while (!wp_index_node_is_segment(node)) {
        if (!(node = wp_index_children(index, node, task->search.deadline, error))) return false;
        for (; row >= node->rows; node++)
            row -= node->rows;
    }
    const WpSegment *segment = wp_index_segment(index, node, task->search.deadline, error);
    if (segment) *origin = origin_of(segment->batch.points[row]);
    return segment != NULL;
}

static bool add_nearest(const Task *task, const WpCategories *categories, WpFounds *answers, GError **error)
{
    const WpSearch *search = &task->search;
    g_autoptr(OwnFilter) kinds = wp_filter_new(WP_FILTER_CATEGORY);
    WP_FOR_EACH (category, categories)
        wp_vector_push(&kinds->categories, *category);
    WpFilter all;
    join_filters(&all, kinds, search->filter);
    WpQuery query = {.filter = &all,
                     .radius_mm = WP_ANYWHERE_MM,
                     .limit = search->accept ? ROWS_FOR_A_LAST_TEST : ROWS_PER_ANSWER * search->limit,
                     .after = {.distance_mm = -1}};
    g_auto(WpHits) hits = {0};
    if (!find_start(task, &query.origin, error) ||
        !wp_index_nearest(search->indexes[WP_LAYER_PLACES], &query, &hits, search->deadline, error))
        return false;
    WP_AUTO_VECTOR WpFounds rows = {0};
    WP_FOR_EACH (hit, &hits.heap)
        wp_vector_push(&rows, (WpFound){.hit = *hit});
    return wp_search_add_distinct(search, &rows, answers, error);
}

/* A few more than the answer needs, since some rows turn out to be one place. */
static WpNamed wanting(const WpSearch *search)
{
    return (WpNamed){.wanted = search->limit + search->limit / 4 + 1};
}

/* Appends the best of the named rows, and looks for more of them while one that was passed over could be better. */
static bool add_named(const WpSearch *search, WpReading *reading, WpNamed *named, WpFounds *answers, GError **error)
{
    for (const size_t before = answers->count;; answers->count = before) {
        if (!wp_search_add_distinct(search, &named->rows, answers, error)) return false;
        if (named->frontier == -INFINITY || named->wanted >= WP_NAMED_MAX || before >= search->limit ||
            (answers->count == search->limit && answers->items[answers->count - 1].score >= named->frontier))
            return true;
        named->wanted *= 3;
        if (!wp_find_by_name(reading, named, error)) return false;
    }
}

/* Where the text is surely a kind of place, only the towns whose whole name it is count, such as Bar. */
static bool add_towns(const Task *task, WpReading *reading, WpFounds *answers, GError **error)
{
    g_auto(WpNamed) towns = {.wanted = WP_NAMED_MAX, .only_towns = true};
    if (!wp_find_by_name(reading, &towns, error)) return false;
    size_t kept = 0;
    WP_FOR_EACH (row, &towns.rows)
        if (row->fit >= EXACT_FIT) towns.rows.items[kept++] = *row;
    towns.rows.count = kept;
    return wp_search_add_distinct(&task->search, &towns.rows, answers, error);
}

static bool has_exact(const WpFounds *named)
{
    WP_FOR_EACH (row, named)
        if (row->fit >= EXACT_FIT) return true;
    return false;
}

static bool answer_plainly(const Task *task, WpReading *reading, WpNamed *named, WpSearchAnswer *answer, GError **error)
{
    int rank;
    if (!read_kind(task, &reading->typed.phrase, &answer->categories, &rank, error)) return false;
    const bool is_sure = rank >= RANK_OF_A_SURE_KIND;
    /* A loose term is no reason to fill the answer with other places than the one that has this name. */
    if (!is_sure && has_exact(&named->rows)) answer->categories.count = rank = 0;
    /* It may also be the start of a name that is being typed, so those names keep half of the answer. */
    Task for_names = *task;
    for_names.search.limit = (task->search.limit + 1) / 2;
    if (rank && !(rank == 1 ? add_named(&for_names.search, reading, named, &answer->found, error)
                            : add_towns(task, reading, &answer->found, error)))
        return false;
    return (!rank || add_nearest(task, &answer->categories, &answer->found, error)) &&
           (is_sure && answer->found.count ? true : add_named(&task->search, reading, named, &answer->found, error));
}

/* Answers a phrase that has no "near" or "in". */
static bool answer_phrase(const Task *task, const WpPhrase *phrase, WpSearchAnswer *answer, GError **error)
{
    g_auto(WpReading) reading = {0};
    g_auto(WpNamed) named = wanting(&task->search);
    return wp_reading_init(&reading, &task->search, task->lexicon, task->kind_words, phrase, error) &&
           wp_find_by_name(&reading, &named, error) && answer_plainly(task, &reading, &named, answer, error);
}

/* Of the towns that exactly these words name, the most notable and near. NULL if there is none. */
static const WpTown *choose_town(const WpReading *reading, WpWordSet words)
{
    const WpTown *best = NULL;
    double best_score = 0;
    WP_FOR_EACH (town, &reading->towns) {
        const WpOrigin *origin = reading->search->origin;
        const double score =
            town->place.score -
            (origin ? log10(1 + (double)wp_batch_distance_mm(town->place.hit.batch, town->place.hit.row, origin) / 1e7)
                    : 0);
        if (town->words != words || (best && score <= best_score)) continue;
        best = town;
        best_score = score;
    }
    return best;
}

static bool answer_inside(Task task, const WpTown *town, const WpPhrase *phrase, WpSearchAnswer *answer, GError **error)
{
    g_autoptr(OwnFilter) inside = filter_inside(town);
    WpFilter all;
    join_filters(&all, inside, task.search.filter);
    task.search.filter = &all;
    task.inside = town;
    answer->anchor = town->place;
    answer->is_inside = true;
    return answer_phrase(&task, phrase, answer, error);
}

/* The place that "near" or "in" refers to may be any, whatever the filters are. */
static bool find_anchor(Task task, const WpPhrase *phrase, WpFound *anchor, GError **error)
{
    const WpFilter none = {.type = WP_FILTER_AND};
    task.search.filter = &none;
    task.search.layers = ALL_LAYERS;
    task.search.accept = NULL;
    task.search.limit = 1;
    g_auto(WpSearchAnswer) answer = {0};
    WP_AUTO_VECTOR WpCategories kinds = {0};
    int rank;
    if (!answer_phrase(&task, phrase, &answer, error) || !read_kind(&task, phrase, &kinds, &rank, error)) return false;
    /* It was found by its name, or else by a kind, which must be more than a loose term. */
    if (answer.found.count && (answer.found.items[0].fit > 0 || rank > 1)) *anchor = answer.found.items[0];
    return true;
}

/* Reads the text as two, on either side of the word at `at`. It leaves the answer as it is if the second names nothing.
 */
static bool answer_in_two(Task task, const WpReading *whole, unsigned at, WpSearchAnswer *answer, bool *answered,
                          GError **error)
{
    const WpPhrase *phrase = &whole->typed.phrase;
    const bool is_in = wp_phrase_word_is(phrase, at, IN_WORDS);
    unsigned first = at + 1;
    while (first + 1 < phrase->count && wp_phrase_word_is(phrase, first, "the to de du der dem") &&
           !choose_town(whole, wp_word_range(first, phrase->count)))
        first++;
    WpPhrase what, where;
    wp_phrase_slice(phrase, 0, at - (at > 1 && wp_phrase_word_is(phrase, at, "to")), &what);
    wp_phrase_slice(phrase, first, phrase->count, &where);
    *answered = true;
    if (where.count == 1 && wp_phrase_word_is(&where, 0, ORIGIN_WORDS))
        return answer_phrase(&task, &what, answer, error);
    const WpTown *town = is_in ? choose_town(whole, wp_word_range(first, phrase->count)) : NULL;
    if (town) return answer_inside(task, town, &what, answer, error);
    if (!find_anchor(task, &where, &answer->anchor, error)) return false;
    const WpFound anchor = answer->anchor;
    *answered = anchor.hit.batch != NULL;
    if (!*answered) return true;
    const WpShape *shape = wp_batch_shape(anchor.hit.batch, anchor.hit.row);
    if (is_in && shape && wp_shape_has_area(shape))
        return answer_inside(task, &(WpTown){.place = anchor}, &what, answer, error);
    task.origin = origin_of(point_of(&anchor));
    task.search.origin = &task.origin;
    return answer_phrase(&task, &what, answer, error);
}

static bool is_connective(const WpPhrase *phrase, unsigned at)
{
    return at + 1 < phrase->count &&
           (wp_phrase_word_is(phrase, at, NEAR_WORDS " " IN_WORDS) ||
            (at > 1 && wp_phrase_word_is(phrase, at, "to") && wp_phrase_word_is(phrase, at - 1, "close next")));
}

/* Answers a text that ends by asking for what is nearby, as every search does. */
static bool answer_nearby(const Task *task, const WpPhrase *phrase, WpSearchAnswer *answer, bool *answered,
                          GError **error)
{
    for (unsigned at = 1; at < phrase->count; at++) {
        const WpSpan rest = wp_phrase_span(phrase, at, phrase->count);
        g_autofree char *ending = g_strndup(rest.data, rest.size);
        *answered = wp_words_contain(NEARBY_ENDINGS, ending);
        if (!*answered) continue;
        WpPhrase what;
        wp_phrase_slice(phrase, 0, at, &what);
        return answer_phrase(task, &what, answer, error);
    }
    return true;
}

/* A kind and a town with nothing between them, as in "pharmacy Vaduz". */
static bool answer_kind_in_town(const Task *task, const WpReading *reading, WpSearchAnswer *answer, bool *answered,
                                GError **error)
{
    const WpPhrase *phrase = &reading->typed.phrase;
    for (unsigned cut = 2; cut < 2 * phrase->count && !*answered; cut++) {
        const unsigned at = cut / 2;
        const bool town_first = cut % 2;
        const WpTown *town = choose_town(reading, town_first ? wp_word_range(0, at) : wp_word_range(at, phrase->count));
        WpPhrase what;
        wp_phrase_slice(phrase, town_first ? at : 0, town_first ? phrase->count : at, &what);
        WP_AUTO_VECTOR WpCategories categories = {0};
        int rank = 0;
        if (town && !read_kind(task, &what, &categories, &rank, error)) return false;
        *answered = rank >= RANK_OF_A_SURE_KIND;
        if (*answered && !answer_inside(*task, town, &what, answer, error)) return false;
    }
    return true;
}

/* Whether some name has all the words itself, as "Hotel am See" or "Museum Vaduz Nord" may. */
static bool is_part_of_a_name(WpReading *reading, const WpFounds *named)
{
    const WpWordSet all = wp_word_range(0, reading->typed.phrase.count);
    for (size_t i = 0; i < MIN(named->count, WP_SEARCH_LIMIT_MAX); i++) {
        const char *name = wp_found_name(&named->items[i], NULL);
        const WpNameFit fit = name ? wp_reading_fit(reading, all, wp_span_of_text(name), true) : (WpNameFit){0};
        if (fit.words == all && fit.coverage > 0.5F) return true;
    }
    return has_exact(named);
}

static bool answer_text(const WpSearch *search, const WpLexicon *lexicon, WpSearchAnswer *answer, GError **error)
{
    WpPhrase phrase;
    WpKindWords kind_words;
    const Task task = {.search = *search, .lexicon = lexicon, .kind_words = &kind_words};
    g_auto(WpReading) reading = {0};
    g_auto(WpNamed) named = wanting(search);
    if (!wp_phrase_parse_query(&phrase, search->text, error) ||
        !wp_kind_words_open(&kind_words, search->language, search->deadline, error) ||
        !wp_reading_init(&reading, &task.search, lexicon, &kind_words, &phrase, error) ||
        !wp_find_by_name(&reading, &named, error))
        return false;
    bool answered = false;
    if (phrase.count > 1 && !is_part_of_a_name(&reading, &named.rows)) {
        if (!answer_nearby(&task, &phrase, answer, &answered, error)) return false;
        for (unsigned at = 1, tried = 0; at < phrase.count && !answered && tried < CONNECTIVES_MAX; at++)
            if (is_connective(&phrase, at) && ++tried && !answer_in_two(task, &reading, at, answer, &answered, error))
                return false;
        if (!answered && !answer_kind_in_town(&task, &reading, answer, &answered, error)) return false;
    }
    /* A reading in two parts that finds nothing may have been the wrong one. */
    if (answered && (answer->found.count || answer->categories.count)) return true;
    answer->anchor = (WpFound){0};
    return answer_plainly(&task, &reading, &named, answer, error);
}

bool wp_search(const WpSearch *search, WpSearchAnswer *answer, GError **error)
{
    /* An answer that met damage in the lexicon is thrown away, and opening that again rebuilds it. */
    for (int attempt = 0; attempt < 2; attempt++) {
        WpLexicon lexicon;
        if (!wp_lexicon_open(&lexicon, search->lexicon, search->indexes, search->deadline, error) ||
            !answer_text(search, &lexicon, answer, error))
            return false;
        if (!lexicon.file->damaged) return true;
        wp_search_answer_clear(answer);
        *answer = (WpSearchAnswer){0};
    }
    return wp_fail(error, WP_ERROR_DAMAGED, "%s does not read back as it was written", search->lexicon->path);
}
