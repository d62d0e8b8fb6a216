#include "search/words/word_list.h"
#include "base/assets.h"
#include "base/json.h"
#include "base/text.h"
#include "model/phrase.h"
#include "world/address_formats.h"
#include "world/translations.h"

/* The languages in which a name begins with its noun. */
#define NOUN_FIRST_LANGUAGES "ca es fr gl it pt ro"

static const char *const role_names[WP_ROLE_END] = {
    "kind",   "quality",  "cuisine", "open",  "hour",    "day",      "clock",  "not",     "here",  "idle",    "filler",
    "and",    "or",       "near",    "in",    "street",  "house",    "suffix", "unit",    "state", "country", "brand",
    "number", "spelling", "travel",  "means", "minutes", "duration", "metres", "closing", "from"};

typedef struct {
    WpWordList *list;
    WpBytes scratch;
} Reader;

static const char *keep(const Reader *self, WpSpan text)
{
    return g_string_chunk_insert_len(self->list->texts, text.data, (gssize)text.size);
}

static const char *keep_folded(Reader *self, WpSpan text)
{
    WpPhrase phrase;
    wp_phrase_init(&phrase, text, &self->scratch);
    return keep(self, wp_phrase_whole(&phrase));
}

static void add_phrase(Reader *self, WpSpan text, WpMeaning meaning)
{
    WpPhrase phrase;
    wp_phrase_init(&phrase, text, &self->scratch);
    meaning.key = keep(self, wp_phrase_whole(&phrase));
    meaning.word_count = phrase.count;
    if (*meaning.key) wp_vector_push(&self->list->meanings, meaning);
}

/* The text may be NULL. */
static void add_phrases(Reader *self, const char *text, char separator, WpMeaning meaning)
{
    for (WpSpan list = text ? wp_span_of_text(text) : (WpSpan){0}, item; wp_text_next_item(&list, separator, &item);)
        add_phrase(self, item, meaning);
}

/* Reads a line that gives no meaning, but a rule. */
static void read_rule(Reader *self, const char *name, WpSpan value, const char *phrases)
{
    WpWordList *list = self->list;
    if (g_str_equal(name, "filter") || g_str_equal(name, "stem")) {
        g_hash_table_insert(g_str_equal(name, "filter") ? list->filters : list->stems, (char *)keep(self, value),
                            (char *)keep(self, wp_span_of_text(phrases)));
        return;
    }
    WpEndings *endings = g_str_equal(name, "ending")     ? &list->inflections
                         : g_str_equal(name, "compound") ? &list->compounds
                                                         : &list->ordinals;
    for (WpSpan rest = wp_span_of_text(phrases), item; wp_text_next_item(&rest, ',', &item);)
        wp_vector_push(endings, (WpEnding){keep_folded(self, value), keep_folded(self, item)});
}

static void read_line(Reader *self, char *line)
{
    char *phrases = strchr(line, '|'), *space = strchr(line, ' ');
    *phrases = *space = '\0';
    phrases = g_strstrip(phrases + 1);
    const WpSpan value = wp_text_trim(wp_span_of_text(space + 1));
    WpMeaning meaning = {.evidence = WP_BY_VOCABULARY};
    while (meaning.role < WP_ROLE_END && !g_str_equal(line, role_names[meaning.role]))
        meaning.role++;
    if (meaning.role == WP_ROLE_END) {
        read_rule(self, line, value, phrases);
        return;
    }
    meaning.value = meaning.role == WP_ROLE_SPELLING ? keep_folded(self, value) : keep(self, value);
    if (meaning.role != WP_ROLE_KIND) add_phrases(self, phrases, ',', meaning);
    for (WpSpan ids = value, id; meaning.role == WP_ROLE_KIND && wp_text_next_item(&ids, ',', &id);) {
        meaning.category = wp_category_find(keep(self, id));
        g_assert(meaning.category != WP_NO_CATEGORY);
        add_phrases(self, phrases, ',', meaning);
    }
    /* Digits lead back to their words. */
    for (WpSpan rest = wp_span_of_text(phrases), item;
         meaning.role == WP_ROLE_NUMBER && wp_text_next_item(&rest, ',', &item);)
        add_phrase(self, value, (WpMeaning){.role = WP_ROLE_SPELLING, .value = keep_folded(self, item)});
}

static void read_section(Reader *self, const char *file, const char *language)
{
    g_autofree char *heading = g_strdup_printf("[%s]\n", language);
    const char *at = strstr(wp_asset_text(file), heading);
    for (at = at ? at + strlen(heading) : ""; *at && *at != '['; at = strchr(at, '\n') + 1) {
        g_autofree char *line = g_strndup(at, strcspn(at, "\n"));
        if (g_ascii_isalpha(*line)) read_line(self, line);
    }
}

static WpMeaning kind_of(WpCategory category, WpEvidence evidence)
{
    /* A school is more than a building that looks like one. */
    const bool is_minor = category >= WP_CATEGORY_GROUPS && wp_category(category)->group == WP_NO_CATEGORY;
    return (WpMeaning){.role = WP_ROLE_KIND, .category = category, .evidence = is_minor ? WP_BY_MINOR_NAME : evidence};
}

static void read_presets(Reader *self, json_t *presets, bool has_noun_first)
{
    const char *id;
    json_t *preset;
    json_object_foreach (presets, id, preset) {
        const WpCategory category = wp_category_find(id);
        const char *name = wp_json_text(preset, "name");
        if (category == WP_NO_CATEGORY) continue;
        add_phrases(self, name, '\n', kind_of(category, WP_BY_NAME));
        if (name && strchr(name, '/')) add_phrases(self, name, '/', kind_of(category, WP_BY_ALIAS));
        add_phrases(self, wp_json_text(preset, "aliases"), '\n', kind_of(category, WP_BY_ALIAS));
        if (wp_category(category)->group == WP_NO_CATEGORY) continue;
        add_phrases(self, wp_json_text(preset, "terms"), ',', kind_of(category, WP_BY_TERM));
        /* Some have a long name and no terms, such as "École élémentaire ou secondaire". */
        if (name && has_noun_first && !strchr(strchr(id, '/') ? strchr(id, '/') + 1 : id, '/') && !strchr(id, '_'))
            add_phrase(self, (WpSpan){name, strcspn(name, " ")}, kind_of(category, WP_BY_TERM));
    }
}

/* The value that sets a preset apart is an English word for it, as in shop/florist, unless it is a preset itself. */
static void add_tag_values(Reader *self)
{
    const WpCategoryTable *table = wp_categories();
    for (size_t category = 0; category < table->categories.count; category++) {
        const WpCategoryInfo *info = &table->categories.items[category];
        const char *slash = strrchr(info->id, '/');
        WP_FOR_EACH (number, &info->tags) {
            const WpPresetTag *tag = &table->tags.items[*number];
            if (slash && g_strcmp0(tag->value, slash + 1) == 0 && !g_str_equal(slash, "/yes") &&
                !g_str_equal(tag->key, "cuisine") && wp_category_find(slash + 1) == WP_NO_CATEGORY)
                add_phrases(self, slash + 1, ',', kind_of(category, WP_BY_ALIAS));
        }
        if (category >= WP_CATEGORY_GROUPS) continue;
        add_phrases(self, info->id, ',', kind_of(category, WP_BY_NAME));
        add_phrases(self, info->name, ',', kind_of(category, WP_BY_NAME));
    }
}

static json_t *options_of(json_t *fields, const char *field)
{
    return json_object_get(json_object_get(fields, field), "options");
}

static void read_fields(Reader *self, json_t *fields, GHashTable *filters)
{
    const char *name;
    json_t *option;
    json_object_foreach (options_of(fields, "cuisine"), name, option)
        add_phrases(
            self, json_string_value(option), '/',
            (WpMeaning){.role = WP_ROLE_CUISINE, .evidence = WP_BY_ALIAS, .value = keep(self, wp_span_of_text(name))});
    GHashTableIter each;
    for (g_hash_table_iter_init(&each, filters); g_hash_table_iter_next(&each, (void **)&name, NULL);) {
        WpMeaning meaning = {.role = WP_ROLE_QUALITY, .evidence = WP_BY_ALIAS, .value = name};
        json_t *field = json_object_get(fields, name);
        add_phrases(self,
                    g_str_has_prefix(name, "diet:")
                        ? wp_json_text(options_of(fields, "diet_multi"), strchr(name, ':') + 1)
                        : wp_json_text(field, "label"),
                    '/', meaning);
        meaning.evidence = WP_BY_TERM;
        add_phrases(self, wp_json_text(field, "terms"), ',', meaning);
    }
}

static void add_countries(Reader *self, const char *language)
{
    for (const WpAddressFormat *format = wp_address_formats; format < wp_address_formats + wp_address_format_count;
         format++)
        add_phrases(self, wp_country_name(wp_span_of_text(format->country), language), '\n',
                    (WpMeaning){.role = WP_ROLE_COUNTRY, .evidence = WP_BY_NAME, .value = format->country});
}

static int compare_meanings(const void *left, const void *right)
{
    const WpMeaning *a = left, *b = right;
    const int order = strcmp(a->key, b->key);
    if (order || a->role != b->role) return order ? order : a->role - b->role;
    return a->category != b->category ? a->category - b->category : g_strcmp0(a->value, b->value);
}

const WpWordList *wp_word_list_read(const char *language, const WpWordList *common)
{
    g_autoptr(json_t) translation = common ? wp_translation_read(language) : NULL;
    if (common && !translation) return NULL;
    WpWordList *list = g_new0(WpWordList, 1);
    Reader self = {.list = list};
    list->texts = g_string_chunk_new(1 << 16);
    list->filters = g_hash_table_new(g_str_hash, g_str_equal);
    list->stems = g_hash_table_new(g_str_hash, g_str_equal);
    list->has_noun_first = wp_words_contain(NOUN_FIRST_LANGUAGES, language);
    read_section(&self, "vocabulary.txt", language);
    read_section(&self, "package_words.txt", language);
    if (common) {
        read_presets(&self, json_object_get(translation, "presets"), list->has_noun_first);
        read_fields(&self, json_object_get(translation, "fields"), common->filters);
        add_countries(&self, language);
    }
    if (g_str_equal(language, "en")) add_tag_values(&self);
    wp_bytes_clear(&self.scratch);

    wp_vector_sort(&list->meanings, compare_meanings);
    list->firsts = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = list->meanings.count; i-- > 0;)
        g_hash_table_replace(list->firsts, (char *)list->meanings.items[i].key, &list->meanings.items[i]);
    return list;
}
