#include "search/kinds.h"
#include "base/json.h"
#include "base/text.h"
#include "base/threads.h"
#include "world/translations.h"

enum { KIND_BYTES_MAX = 80, STEM_MIN = 3, LANGUAGES_MAX = 1000 };

/* These may follow any name or term, as in "flower shop". */
#define SHOP_WORDS "shop shops store stores"
#define PLACE_WORDS "place places"

/* The languages in which a name begins with its noun. */
#define NOUN_FIRST_LANGUAGES "ca es fr gl it pt ro"

/* What people say, and the English presets lack. */
static const struct {
    const char *category, *phrases;
} everyday[] = {{"amenity/cafe", "coffee,coffee shop,coffee house"},
                {"amenity/pharmacy", "chemist,drugstore"},
                {"amenity/atm", "cash machine,cash point,cash"},
                {"amenity/fuel", "petrol station,gas station,petrol,gas"},
                {"amenity/parking", "car park,parking"},
                {"amenity/toilets", "wc,loo,public toilet"},
                {"amenity/place_of_worship/christian", "church"},
                {"amenity/place_of_worship/muslim", "mosque"},
                {"amenity/place_of_worship/jewish", "synagogue"},
                {"shop/supermarket", "groceries,grocery,grocery store"},
                {"highway/bus_stop", "bus,bus stop"},
                {"railway/station", "station,train station,railway station"},
                {"food", "eat,place to eat,somewhere to eat"},
                {"lodging", "accommodation,place to stay,somewhere to stay"},
                {"sights", "sightseeing,things to do,things to see"}};

static void add_entry(GHashTable *dictionary, WpSpan text, WpCategory category, WpKindEvidence evidence,
                      WpBytes *scratch)
{
    WpPhrase phrase;
    if (!wp_phrase_init(&phrase, text, scratch) || !phrase.count) return;
    g_autofree char *key = g_strndup(phrase.text, wp_phrase_whole(&phrase).size);
    WpKindMeanings *meanings = g_hash_table_lookup(dictionary, key);
    if (!meanings) g_hash_table_insert(dictionary, g_steal_pointer(&key), meanings = g_new0(WpKindMeanings, 1));
    wp_vector_push(meanings, (WpKindMeaning){.category = category, .evidence = evidence});
}

static void add_list(GHashTable *dictionary, const char *text, char separator, WpCategory category,
                     WpKindEvidence evidence)
{
    g_auto(WpBytes) scratch = {0};
    for (WpSpan list = text ? wp_span_of_text(text) : (WpSpan){0}, item; wp_text_next_item(&list, separator, &item);)
        add_entry(dictionary, item, category, evidence, &scratch);
}

static void add_own_words(GHashTable *dictionary)
{
    const WpCategoryTable *table = wp_categories();
    for (size_t category = 0; category < table->categories.count; category++) {
        const WpCategoryInfo *info = &table->categories.items[category];
        const char *slash = strrchr(info->id, '/');
        /* The end of an id is the value that sets the preset apart, as in amenity/restaurant/pizza. */
        WP_FOR_EACH (tag, &info->tags)
            if (slash && g_strcmp0(table->tags.items[*tag].value, slash + 1) == 0 && !g_str_equal(slash, "/yes"))
                add_list(dictionary, slash + 1, ',', category, WP_KIND_BY_NAME);
        if (category < WP_CATEGORY_GROUPS) add_list(dictionary, info->id, ',', category, WP_KIND_BY_NAME);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(everyday); i++)
        if (wp_category_find(everyday[i].category) != WP_NO_CATEGORY)
            add_list(dictionary, everyday[i].phrases, ',', wp_category_find(everyday[i].category), WP_KIND_BY_NAME);
}

/* A wider preset has fewer words in its id, as amenity/school has beside amenity/music_school. */
static unsigned narrowness_of(WpCategory category)
{
    unsigned words = 0;
    for (const char *at = wp_category(category)->id; (at = strpbrk(at, "/_")); at++)
        words++;
    return words;
}

static void keep_widest(WpKindMeanings *meanings)
{
    unsigned least = UINT_MAX;
    WP_FOR_EACH (meaning, meanings)
        least = MIN(least, narrowness_of(meaning->category));
    for (size_t i = meanings->count; i-- > 0;)
        if (narrowness_of(meanings->items[i].category) > least) wp_vector_remove(meanings, i);
}

/* Some presets have a long name and no terms, such as "École élémentaire ou secondaire". So the noun that begins a name
 * is a term for the widest presets that it begins. */
static void add_nouns(GHashTable *dictionary, json_t *texts)
{
    g_autoptr(GHashTable) nouns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(WpBytes) scratch = {0};
    const char *id;
    json_t *preset;
    json_object_foreach (texts, id, preset) {
        const WpCategory category = wp_category_find(id);
        const char *name = wp_json_text(preset, "name");
        if (name && category != WP_NO_CATEGORY && wp_category(category)->group != WP_NO_CATEGORY)
            add_entry(nouns, (WpSpan){name, strcspn(name, " ")}, category, WP_KIND_BY_TERM, &scratch);
    }
    GHashTableIter each;
    char *noun;
    WpKindMeanings *meanings;
    for (g_hash_table_iter_init(&each, nouns); g_hash_table_iter_next(&each, (void **)&noun, (void **)&meanings);) {
        /* What the translators give a word to is what it means. */
        if (g_hash_table_contains(dictionary, noun)) {
            wp_vector_clear(meanings);
            continue;
        }
        keep_widest(meanings);
        g_hash_table_iter_steal(&each);
        g_hash_table_insert(dictionary, noun, meanings);
    }
}

static GHashTable *load(const char *language)
{
    g_autoptr(json_t) json = wp_translation_read(language);
    if (!json) return NULL;
    GHashTable *dictionary = g_hash_table_new(g_str_hash, g_str_equal);
    const char *id;
    json_t *preset;
    json_object_foreach (json, id, preset) {
        const WpCategory category = wp_category_find(id);
        if (category == WP_NO_CATEGORY) continue;
        add_list(dictionary, wp_json_text(preset, "name"), '/', category, WP_KIND_BY_NAME);
        add_list(dictionary, wp_json_text(preset, "aliases"), '\n', category, WP_KIND_BY_ALIAS);
        if (wp_category(category)->group != WP_NO_CATEGORY)
            add_list(dictionary, wp_json_text(preset, "terms"), ',', category, WP_KIND_BY_TERM);
    }
    if (g_str_equal(language, "en")) add_own_words(dictionary);
    if (wp_words_contain(NOUN_FIRST_LANGUAGES, language)) add_nouns(dictionary, json);
    return dictionary;
}

static pthread_mutex_t cache_mutex = PTHREAD_MUTEX_INITIALIZER;
static GHashTable *cache; /* the dictionaries by language, and NULL for a language that has none */

static bool find_cached(const char *language, GHashTable **dictionary)
{
    WP_LOCKED(&cache_mutex);
    if (!cache) cache = g_hash_table_new(g_str_hash, g_str_equal);
    return g_hash_table_lookup_extended(cache, language, NULL, (void **)dictionary);
}

static bool open_dictionary(const char *language, GHashTable **dictionary, const WpDeadline *deadline, GError **error)
{
    /* Loading has a lock of its own, so that an event thread never waits for it. */
    static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
    if (find_cached(language, dictionary)) return true;
    if (!wp_deadline_may_block(deadline, error)) return false;
    WP_LOCKED(&loading);
    if (find_cached(language, dictionary)) return true;
    *dictionary = load(language);
    WP_LOCKED(&cache_mutex);
    if (*dictionary || g_hash_table_size(cache) < LANGUAGES_MAX)
        g_hash_table_insert(cache, g_strdup(language), *dictionary);
    return true;
}

bool wp_kind_words_open(WpKindWords *words, const char *language, const WpDeadline *deadline, GError **error)
{
    *words = (WpKindWords){0};
    g_autofree char *base = g_strndup(language ? language : "en", language ? strcspn(language, "-_") : strlen("en"));
    return open_dictionary("en", &words->dictionaries[0], deadline, error) &&
           (g_str_equal(base, "en") || open_dictionary(base, &words->dictionaries[1], deadline, error)) &&
           (!language || g_str_equal(base, language) ||
            open_dictionary(language, &words->dictionaries[2], deadline, error));
}

static void find_spelling(GHashTable *dictionary, WpSpan stem, const char *ending, WpKindMeanings *meanings)
{
    char key[KIND_BYTES_MAX + 8];
    stpcpy(mempcpy(key, stem.data, stem.size), ending);
    const WpKindMeanings *found = g_hash_table_lookup(dictionary, key);
    for (size_t i = 0; found && i < found->count; i++)
        wp_vector_push(meanings, found->items[i]);
}

static void find_inflections(const WpKindWords *words, WpSpan text, WpKindMeanings *meanings)
{
    /* Each is a typed ending, and what the dictionary has in its place. The first few are English. */
    static const char *const endings[][2] = {{"", ""},   {"", "s"},  {"s", ""},  {"es", ""}, {"ies", "y"}, {"n", ""},
                                             {"en", ""}, {"e", ""},  {"er", ""}, {"ar", ""}, {"t", ""},    {"x", ""},
                                             {"i", "o"}, {"i", "e"}, {"e", "a"}, {"", "n"},  {"и", "а"},   {"ы", ""}};
    enum { ENGLISH_ENDINGS = 5 };
    for (size_t language = 0; language < G_N_ELEMENTS(words->dictionaries) && text.size <= KIND_BYTES_MAX; language++)
        for (size_t i = 0; words->dictionaries[language] && i < (language ? G_N_ELEMENTS(endings) : ENGLISH_ENDINGS);
             i++) {
            const size_t size = strlen(endings[i][0]);
            if ((!i || text.size >= size + STEM_MIN) && memcmp(text.data + text.size - size, endings[i][0], size) == 0)
                find_spelling(words->dictionaries[language], (WpSpan){text.data, text.size - size}, endings[i][1],
                              meanings);
        }
}

void wp_kind_words_find(const WpKindWords *words, const WpPhrase *phrase, unsigned first, unsigned end,
                        WpKindMeanings *meanings)
{
    find_inflections(words, wp_phrase_span(phrase, first, end), meanings);
    const bool is_shop = wp_phrase_word_is(phrase, end - 1, SHOP_WORDS);
    if (end - first < 2 || (!is_shop && !wp_phrase_word_is(phrase, end - 1, PLACE_WORDS))) return;
    const size_t start = meanings->count;
    find_inflections(words, wp_phrase_span(phrase, first, end - 1), meanings);
    /* With "shop" after it, a shop's term is no longer loose. */
    for (size_t i = start; is_shop && i < meanings->count; i++)
        if (g_str_has_prefix(wp_category(meanings->items[i].category)->id, "shop/"))
            meanings->items[i].evidence = MAX(meanings->items[i].evidence, WP_KIND_BY_ALIAS);
}
