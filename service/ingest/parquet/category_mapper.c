#include "ingest/parquet/category_mapper.h"
#include "base/assets.h"
#include "base/fold.h"
#include "base/text.h"
#include "model/place.h"

/* The two sources have about 3,500 categories together. */
enum { CACHE_MAX = 10000, NAMES_BYTES_MAX = 1000 };

/* The keys that say what a place is. The other presets are for such things as a playground's bridge. */
#define KEYS_OF_PLACES                                                                                                 \
    "amenity tourism leisure shop healthcare office craft historic natural aeroway railway waterway place man_made "   \
    "education club landuse"
#define WORDS_FOR_A_SHOP "store stores shop dealer dealership retail"
#define WORDS_FOR_ANY "service services company office center"

bool wp_category_mapper_open(WpCategoryMapper *self, const WpDeadline *deadline, GError **error)
{
    self->table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    self->cache = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    for (WpSpan rest = wp_asset("category_tags.txt"), line, tags, name; wp_text_next_item(&rest, '\n', &line);)
        if (!wp_span_starts_with(line, "#") && wp_text_next_item(&line, '|', &tags))
            while (wp_text_next_item(&line, ',', &name))
                g_hash_table_insert(self->table, g_strndup(name.data, name.size), g_strndup(tags.data, tags.size));
    return wp_vocabulary_open(&self->vocabulary, "", deadline, error);
}

void wp_category_mapper_clear(WpCategoryMapper *self)
{
    g_clear_pointer(&self->table, g_hash_table_unref);
    g_clear_pointer(&self->cache, g_hash_table_unref);
}

static bool add_from_table(const WpCategoryMapper *self, const char *name, WpBytes *tags)
{
    const char *text = g_hash_table_lookup(self->table, name);
    for (WpSpan rest = text && *text ? wp_span_of_text(text) : (WpSpan){0}, tag, key;
         wp_text_next_item(&rest, ' ', &tag) && wp_text_next_item(&tag, '=', &key);)
        wp_tags_add(tags, key, tag);
    return text != NULL;
}

static bool is_kind_of_place(WpCategory category, const char *prefix)
{
    const char *id = wp_category(category)->id;
    g_autofree char *key = g_strndup(id, strcspn(id, "/"));
    return category >= WP_CATEGORY_GROUPS && g_str_has_prefix(id, prefix) && wp_words_contain(KEYS_OF_PLACES, key);
}

/* The preset whose tag has this very name as its value, as amenity=bar has. */
static WpCategory find_by_tag(const char *name)
{
    WpCategory found = WP_NO_CATEGORY;
    for (WpSpan keys = wp_span_of_text(KEYS_OF_PLACES), key;
         found == WP_NO_CATEGORY && wp_text_next_item(&keys, ' ', &key);) {
        g_autofree char *id = g_strdup_printf("%.*s/%s", (int)key.size, key.data, name);
        found = wp_category_find(g_strdelimit(id, " ", '_'));
    }
    return found;
}

/* The surest meaning in this role, or NULL. The presets' terms are too loose. A category's id must have the prefix. */
static const WpMeaning *meaning_of(const WpCategoryMapper *self, WpSpan words, WpRole role, const char *prefix)
{
    g_auto(WpBytes) joined = {0};
    for (size_t i = 0; i < words.size; i++)
        if (words.data[i] != ' ') wp_bytes_add_byte(&joined, words.data[i]);
    WP_AUTO_VECTOR WpMeanings meanings = {0};
    wp_vocabulary_find(&self->vocabulary, wp_bytes_span(&joined), &meanings);
    const WpMeaning *best = NULL;
    WP_FOR_EACH (each, &meanings) {
        const WpMeaning *meaning = *each;
        if (meaning->role == role && meaning->evidence > (best ? best->evidence : WP_BY_TERM) &&
            (role != WP_ROLE_KIND || is_kind_of_place(meaning->category, prefix)))
            best = meaning;
    }
    return best;
}

static void add_preset(WpCategory preset, WpBytes *tags)
{
    WP_FOR_EACH (number, &wp_category(preset)->tags) {
        const WpPresetTag tag = wp_categories()->tags.items[*number];
        if (!strchr(tag.key, '*'))
            wp_tags_add(tags, wp_span_of_text(tag.key), wp_span_of_text(tag.value ? tag.value : "yes"));
    }
}

static void add_by_name(const WpCategoryMapper *self, const char *name, WpBytes *tags)
{
    if (!*name || add_from_table(self, name, tags)) return;
    const WpCategory by_tag = find_by_tag(name);
    if (by_tag != WP_NO_CATEGORY) {
        add_preset(by_tag, tags);
        return;
    }
    const WpMeaning *kind = meaning_of(self, wp_span_of_text(name), WP_ROLE_KIND, "");
    const char *space = strrchr(name, ' ');
    if (!kind && space && wp_words_contain(WORDS_FOR_A_SHOP, space + 1))
        kind = meaning_of(self, (WpSpan){name, space - name}, WP_ROLE_KIND, "shop/");
    for (const char *const *prefix = (const char *const[]){"office/", "craft/", "shop/", NULL};
         *prefix && !kind && space && wp_words_contain(WORDS_FOR_ANY, space + 1); prefix++)
        kind = meaning_of(self, (WpSpan){name, space - name}, WP_ROLE_KIND, *prefix);
    if (kind) add_preset(kind->category, tags);
}

static void add_by_ending(const WpCategoryMapper *self, const char *name, const char *mark, WpBytes *tags)
{
    for (const char *space = name; !tags->size && (space = strchr(space, ' ')); space++) {
        g_autofree char *pattern = g_strconcat(mark, space, NULL);
        add_from_table(self, pattern, tags);
    }
}

static void add_cuisine(const WpCategoryMapper *self, const char *name, WpBytes *tags)
{
    const char *space = strrchr(name, ' '), *amenity = wp_tags_find(wp_bytes_span(tags), "amenity");
    if (!space || !amenity || !wp_words_contain("restaurant fast_food", amenity) ||
        wp_tags_find(wp_bytes_span(tags), "cuisine"))
        return;
    const WpMeaning *cuisine = meaning_of(self, (WpSpan){name, space - name}, WP_ROLE_CUISINE, "");
    if (cuisine) wp_tags_add(tags, wp_span_of_text("cuisine"), wp_span_of_text(cuisine->value));
}

static GBytes *find_tags(const WpCategoryMapper *self, const char *names)
{
    WpBytes tags = {0};
    g_auto(WpBytes) folded = {0}, first = {0};
    for (WpSpan rest = wp_span_of_text(names), name; !tags.size && wp_text_next_item(&rest, '\n', &name);) {
        folded.size = 0;
        wp_text_add_folded(&folded, name);
        if (!first.size) wp_bytes_add(&first, folded.data, folded.size);
        add_by_name(self, wp_bytes_text(&folded), &tags);
        add_by_ending(self, wp_bytes_text(&folded), "*", &tags);
    }
    add_by_ending(self, wp_bytes_text(&first), "?", &tags);
    add_cuisine(self, wp_bytes_text(&first), &tags);
    return wp_bytes_steal(&tags);
}

WpSpan wp_category_mapper_tags(WpCategoryMapper *self, const char *names)
{
    GBytes *tags = g_hash_table_lookup(self->cache, names);
    if (tags) return wp_span_of_gbytes(tags);
    if (strlen(names) > NAMES_BYTES_MAX) return (WpSpan){0};
    if (g_hash_table_size(self->cache) == CACHE_MAX) g_hash_table_remove_all(self->cache);
    tags = find_tags(self, names);
    g_hash_table_insert(self->cache, g_strdup(names), tags);
    return wp_span_of_gbytes(tags);
}
