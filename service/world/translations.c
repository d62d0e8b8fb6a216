#include "world/translations.h"
#include "base/assets.h"
#include "base/threads.h"
#include "world/categories.h"

enum { LANGUAGES_MAX = 1000 };

/* A preset whose name is written as {education/school} has that preset's name, aliases and terms. The translations
 * list those only once. */
static void add_borrowed_texts(json_t *texts)
{
    g_autoptr(json_t) presets = json_loads(wp_asset_text("presets.min.json"), 0, NULL);
    const char *id;
    json_t *preset;
    json_object_foreach (presets, id, preset) {
        const char *name = wp_json_text(preset, "name");
        if (!name || *name != '{') continue;
        g_autofree char *owner = g_strndup(name + 1, strlen(name) - 2);
        json_t *borrowed = json_object_get(texts, owner), *own = json_object_get(texts, id);
        if (borrowed && own) json_object_update_missing(own, borrowed);
        if (borrowed && !own) json_object_set(texts, id, borrowed);
    }
}

json_t *wp_translation_read(const char *language)
{
    g_autofree char *file = g_strconcat(language, ".min.json", NULL);
    g_autoptr(GBytes) text = wp_asset_unzip("translations.zip", file);
    g_autoptr(json_t) json = text ? wp_json_parse(wp_span_of_gbytes(text), NULL) : NULL;
    json_t *texts = json_object_get(json_object_get(json, language), "presets"),
           *presets = json_object_get(texts, "presets");
    if (presets) add_borrowed_texts(presets);
    return json_incref(texts);
}

/* Returns `fallback` itself if there is no such translation. */
static const char **translate(const char *language, const char **fallback)
{
    g_autoptr(json_t) translation = wp_translation_read(language);
    const json_t *texts = json_object_get(translation, "presets");
    const WpCategoryTable *table = wp_categories();
    const char **names = texts ? g_memdup2(fallback, table->categories.count * sizeof *names) : fallback;
    for (size_t category = 0; texts && category < table->categories.count; category++) {
        const char *name = wp_json_text(json_object_get(texts, table->categories.items[category].id), "name");
        if (name) names[category] = g_strdup(name);
    }
    return names;
}

/* The caller holds the lock. A regional form builds on its language, and that on English. */
static const char **names_in(GHashTable *cache, const char *language)
{
    const char **names = g_hash_table_lookup(cache, language);
    if (names) return names;
    g_autofree char *base = g_strndup(language, strcspn(language, "-_"));
    const char **fallback = names_in(cache, g_str_equal(base, language) ? "en" : base);
    names = translate(language, fallback);
    if (names != fallback || g_hash_table_size(cache) < LANGUAGES_MAX)
        g_hash_table_insert(cache, g_strdup(language), names);
    return names;
}

const char *const *wp_category_names(const char *language, const WpDeadline *deadline, GError **error)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static GHashTable *cache;
    if (deadline && deadline->nonblocking && pthread_mutex_trylock(&mutex) == 0) {
        const char *const *names = cache ? g_hash_table_lookup(cache, language) : NULL;
        pthread_mutex_unlock(&mutex);
        if (names) return names;
    }
    if (!wp_deadline_may_block(deadline, error)) return NULL;
    WP_LOCKED(&mutex);
    if (!cache) {
        const WpCategoryTable *table = wp_categories();
        const char **english = g_new(const char *, table->categories.count);
        for (size_t category = 0; category < table->categories.count; category++)
            english[category] = table->categories.items[category].name;
        cache = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(cache, "en", english);
    }
    return names_in(cache, language);
}
