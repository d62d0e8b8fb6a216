#include "world/categorizer.h"
#include "base/text.h"

#define CLOSED_WORDS "disused abandoned vacant"

enum { VALUE_MAX = 64 };

/* A tag that only a preset for any value matches is VAGUE if another preset knows the value. */
enum { ABSENT, VAGUE, PRESENT, SEEN = 4 };

void wp_categorizer_clear(WpCategorizer *self)
{
    wp_vector_clear(&self->meanings);
    wp_vector_clear(&self->matched_tags);
    g_clear_pointer(&self->marks, g_free);
}

void wp_categorizer_reset(WpCategorizer *self)
{
    self->meanings.count = self->matched_tags.count = 0;
}

WpKeyMeaning wp_key_meaning(const char *key)
{
    return (WpKeyMeaning){
        .any_value = wp_preset_tag_find(key, NULL),
        .any_address = g_str_has_prefix(key, "addr:") ? wp_preset_tag_find("addr:*", NULL) : UINT32_MAX,
        .has_values = wp_preset_key_has_values(key),
        .is_former = g_str_has_prefix(key, "disused:") || g_str_has_prefix(key, "abandoned:"),
        .closes_by_yes = wp_words_contain(CLOSED_WORDS, key),
        .closes_by_value = wp_words_contain("amenity shop office craft tourism leisure railway aeroway", key)};
}

static bool add_match(WpCategorizer *self, uint32_t tag)
{
    if (tag != UINT32_MAX) wp_vector_push(&self->matched_tags, tag);
    return tag != UINT32_MAX;
}

/* Nearly every meaning fits the code itself. Any other is known by its tag's number, with the highest bit set. */
static uint32_t code_of(const WpCategorizer *self, WpTagMeaning meaning)
{
    enum { MATCH_BITS = 14 };
    uint32_t code = 0;
    for (uint32_t at = meaning.first; at < meaning.end; at++) {
        const uint32_t match = self->matched_tags.items[at] + 1;
        if (at == meaning.first + 2 || match >> MATCH_BITS) return 1U << 31 | self->meanings.count;
        code = code << MATCH_BITS | match;
    }
    return code << 3 | meaning.is_closed << 2 | meaning.is_former << 1 | meaning.is_known;
}

void wp_categorizer_learn(WpCategorizer *self, const WpKeyMeaning *of_key, const char *key, const char *value)
{
    WpTagMeaning meaning = {.first = self->matched_tags.count,
                            .is_closed = (of_key->closes_by_yes && g_str_equal(value, "yes")) ||
                                         (of_key->closes_by_value && wp_words_contain(CLOSED_WORDS, value)),
                            .is_former = of_key->is_former};
    /* As with `tag`, each item of a list counts. */
    for (WpSpan list = of_key->has_values ? wp_span_of_text(value) : (WpSpan){0}, item;
         wp_text_next_item(&list, ';', &item);) {
        char text[VALUE_MAX];
        if (item.size >= sizeof text) continue;
        *(char *)mempcpy(text, item.data, item.size) = '\0';
        meaning.is_known |= add_match(self, wp_preset_tag_find(key, text));
    }
    if (of_key->any_value != UINT32_MAX && !g_str_equal(value, "no")) add_match(self, of_key->any_value);
    add_match(self, of_key->any_address);
    meaning.end = self->matched_tags.count;
    meaning.code = code_of(self, meaning);
    wp_vector_push(&self->meanings, meaning);
}

/* The weakest mark among the preset's tags. */
static unsigned fit_of(const WpCategorizer *self, const WpCategoryInfo *preset)
{
    unsigned fit = PRESENT;
    WP_FOR_EACH (tag, &preset->tags)
        fit = MIN(fit, self->marks[*tag] & ~(unsigned)SEEN);
    return fit;
}

/* What a place is used as says more than what it is built as, so a preset in a group beats one in none. */
static bool is_better(const WpCategoryInfo *a, bool a_grouped, const WpCategoryInfo *b, bool b_grouped)
{
    if (a_grouped != b_grouped) return a_grouped;
    return a->score != b->score ? a->score > b->score : strcmp(a->id, b->id) < 0;
}

/* The categories that one place has been found to have so far. */
typedef struct {
    WpCategories *out;
    size_t first;    /* where they begin in `out` */
    unsigned groups; /* a bit for each */
} Found;

static void add_presets(const WpCategorizer *self, const WpCategoryTable *table, uint32_t tag, Found *found)
{
    WP_FOR_EACH (category, &table->presets_by_tag[tag]) {
        const WpCategoryInfo *preset = &table->categories.items[*category];
        const unsigned fit = fit_of(self, preset);
        if (fit == ABSENT) continue;
        /* A boundary stone is no sight, though it has the tag historic=*. */
        bool grouped = preset->group != WP_NO_CATEGORY && (fit == PRESENT || preset->tags.count > 1);
        WP_FOR_EACH (exception, &preset->exceptions)
            grouped &= fit_of(self, &table->categories.items[*exception]) == ABSENT;
        wp_vector_push(found->out, *category);
        WpCategory *best = &found->out->items[found->first];
        if (is_better(preset, grouped, &table->categories.items[*best], found->groups != 0)) {
            found->out->items[found->out->count - 1] = *best;
            *best = *category;
        }
        if (grouped) found->groups |= 1U << WP_CATEGORY_POI | 1U << preset->group;
    }
}

#define FOR_EACH_MATCH(self, pairs, count, meaning, at)                                                                \
    for (size_t each = 0; each < (count); each++)                                                                      \
        for (uint32_t(at) = ((meaning) = &(self)->meanings.items[(pairs)[each]])->first; (at) < (meaning)->end; (at)++)

void wp_categorize(WpCategorizer *self, const uint32_t *tags, size_t count, WpCategories *out)
{
    const WpCategoryTable *table = wp_categories();
    if (!self->marks) self->marks = g_new0(uint8_t, table->tags.count);
    bool is_former = false;
    for (size_t i = 0; i < count; i++) {
        if (self->meanings.items[tags[i]].is_closed) return;
        is_former |= self->meanings.items[tags[i]].is_former;
    }
    const uint32_t *matched = self->matched_tags.items;
    const WpTagMeaning *meaning;
    FOR_EACH_MATCH (self, tags, count, meaning, at)
        self->marks[matched[at]] = meaning->is_known && !table->tags.items[matched[at]].value ? VAGUE : PRESENT;
    Found found = {.out = out, .first = out->count};
    FOR_EACH_MATCH (self, tags, count, meaning, at) {
        if (!(self->marks[matched[at]] & SEEN)) add_presets(self, table, matched[at], &found);
        self->marks[matched[at]] |= SEEN;
    }
    FOR_EACH_MATCH (self, tags, count, meaning, at)
        self->marks[matched[at]] = ABSENT;
    /* A former shop that is now a cafe is a cafe. */
    if (is_former && !found.groups) out->count = found.first;
    for (WpCategory group = 0; found.groups >> group; group++)
        if (found.groups >> group & 1) wp_vector_push(out, group);
}
