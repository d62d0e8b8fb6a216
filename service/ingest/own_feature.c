#include "ingest/own_feature.h"
#include "base/number.h"
#include "base/text.h"
#include "codec/geojson.h"
#include "model/columns.h"

#define ADDED_BY_A_QUERY "category_name distance_m along_m"
#define ADDED_BY_A_SEARCH "hours label address layer"

json_t *wp_own_feature_tags(WpSpan properties)
{
    const char *text = wp_tags_find(properties, "tags");
    g_autoptr(json_t) tags = text && *text == '{' ? wp_json_parse(wp_span_of_text(text), NULL) : NULL;
    return json_is_object(tags) ? g_steal_pointer(&tags) : NULL;
}

static bool has_copies(WpSpan properties)
{
    for (WpSpan pair; wp_tags_next(&properties, &pair);)
        if (!wp_words_contain("name category tags " ADDED_BY_A_QUERY " " ADDED_BY_A_SEARCH, pair.data)) return true;
    return false;
}

bool wp_own_feature_is_download(WpSpan properties, const json_t *tags, bool strictly)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)tags, key, value)
        if (strictly && !json_is_string(value)) return false;
    return wp_tags_find(properties, "name") && wp_tags_find(properties, "category") &&
           !(strictly && has_copies(properties));
}

bool wp_own_feature_is_partial(WpSpan properties, const WpHit *stored)
{
    const char *category = wp_tags_find(properties, "category"), *tags = wp_tags_find(properties, "tags");
    if (!category || !wp_tags_find(properties, "name")) return false;
    if (tags) return !*tags;
    if (!stored->batch) return strchr(category, '/') && wp_category_find(category) != WP_NO_CATEGORY;
    const char *preset = wp_batch_category(stored->batch, stored->row).data;
    return g_str_equal(category, preset ? preset : "");
}

json_t *wp_stored_tags(const WpHit *stored)
{
    if (!stored->batch) return json_object();
    g_auto(WpBytes) text = {0};
    wp_feature_add_tags(&text, stored->batch, stored->row);
    return wp_json_parse(wp_bytes_span(&text), NULL);
}

/* A client may write a number in its own way, and the reader trims every text. NULL is like an empty text. */
static bool is_alike(const char *one, const char *other)
{
    const WpSpan a = wp_text_trim(wp_span_of_text(one ? one : "")),
                 b = wp_text_trim(wp_span_of_text(other ? other : ""));
    double x, y;
    return wp_span_equal(a, b) || (wp_value_type_of(b) != WP_VALUE_TEXT &&
                                   (wp_value_type_of(a) != WP_VALUE_TEXT || memchr(a.data, 'e', a.size)) &&
                                   wp_number_parse(a, &x) && wp_number_parse(b, &y) && x == y);
}

static bool is_translation(json_t *tags, const char *name)
{
    const char *key;
    json_t *value;
    json_object_foreach (tags, key, value)
        if (g_str_has_prefix(key, "name:") && is_alike(name, json_string_value(value))) return true;
    return false;
}

/* Whether a query made the property up, so that it is no copy of a tag. */
static bool is_derived(WpSpan properties, json_t *tags, const char *key, const char *value)
{
    if (g_str_equal(key, "name")) return wp_tags_find(properties, "category_name") && is_translation(tags, value);
    if (g_str_equal(key, "category")) {
        const bool is_copy = json_object_get(tags, key) && has_copies(properties);
        return !is_copy && (!*value || wp_category_find(value) != WP_NO_CATEGORY);
    }
    if (g_str_equal(key, "hours")) return g_str_has_prefix(value, "{\"state\":");
    const char *address = wp_tags_find(properties, "address");
    if (wp_words_contain(ADDED_BY_A_SEARCH, key))
        return address && *address == '{' && wp_tags_find(properties, "label") && !has_copies(properties);
    return wp_words_contain("tags " ADDED_BY_A_QUERY, key);
}

/* Gives every value the text that a tag would hold. */
static void make_texts(json_t *tags)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (tags, next, key, value) {
        if (json_is_string(value)) continue;
        g_auto(WpBytes) text = {0};
        wp_json_add(&text, value);
        if (json_is_null(value))
            json_object_del(tags, key);
        else
            json_object_set_new(tags, key, json_string(wp_bytes_text(&text)));
    }
}

void wp_own_feature_expand(WpBytes *packed, json_t *tags, const WpHit *stored)
{
    const WpSpan properties = wp_bytes_span(packed);
    make_texts(tags);
    for (WpSpan rest = properties, pair; wp_tags_next(&rest, &pair);) {
        const char *key = pair.data, *copy = wp_pair_value(pair);
        /* GIS programs reserve these two names. */
        if (wp_words_contain("tag_fid tag_geom", key) && !json_object_get(tags, key)) key += strlen("tag_");
        const char *tag = wp_json_text(tags, key);
        if (is_derived(properties, tags, key, copy) || is_alike(copy, tag) || (!stored && tag)) continue;
        if (stored && stored->batch && is_alike(copy, wp_batch_text(stored->batch, stored->row, key))) continue;
        if (*copy)
            json_object_set_new(tags, key, json_string(copy));
        else
            json_object_del(tags, key);
    }

    packed->size = 0;
    const char *key;
    json_t *value;
    json_object_foreach (tags, key, value)
        wp_tags_add(packed, wp_span_of_text(key), wp_span_of_text(json_string_value(value)));
}
