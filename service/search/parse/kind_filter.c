#include "search/parse/kind_filter.h"

/* The group "food", as nearly as a condition can say it. */
#define SERVES_FOOD "amenity IN ('restaurant', 'fast_food', 'cafe', 'bar', 'pub', 'food_court', 'ice_cream')"

/* The conditions of `where` are gathered, since a request may have only one. */
static void add_filter(const char *parameter, GString *where, WpParameters *filter)
{
    const char *value = strchr(parameter, '=') + 1;
    if (g_str_has_prefix(parameter, "tag="))
        wp_parameters_add(filter, "tag", value);
    else
        g_string_append_printf(where, where->len ? " AND (%s)" : "(%s)", value);
}

/* Many places tell their cuisine only by their name. It must end a word, since there is "tea" in "steak". The values
 * come from the presets, and have no quotes. */
static void add_cuisine(GString *cuisines, const WpTyped *text, const WpMeaning *cuisine)
{
    const char *stem = g_hash_table_lookup(text->vocabulary->items[0]->stems, cuisine->value);
    g_string_append(cuisines, cuisines->len ? " OR " : "where=");
    if (stem)
        g_string_append_printf(cuisines, "cuisine LIKE '%%%s%%' OR lower(name) LIKE '%%%s%%'", cuisine->value, stem);
    else
        g_string_append_printf(
            cuisines,
            "cuisine LIKE '%%%s' OR cuisine LIKE '%%%s;%%' OR lower(name) LIKE '%%%s' OR lower(name) LIKE '%%%s %%'",
            cuisine->value, cuisine->value, cuisine->key, cuisine->key);
}

/* Some kinds have a filter that finds more than their preset. */
static const char *filter_instead_of(const WpMeaning *meaning, const WpTyped *text)
{
    return meaning->role == WP_ROLE_KIND && meaning->evidence >= WP_BY_ALIAS
               ? wp_own_filter(text, wp_category(meaning->category)->id)
               : NULL;
}

/* The keys and values come from the presets, and have no quotes. */
static void add_preset(GString *any, WpCategory category)
{
    const char *joint = " OR ";
    WP_FOR_EACH (number, &wp_category(category)->tags) {
        const WpPresetTag tag = wp_categories()->tags.items[*number];
        g_string_append_printf(any, "%s\"%s\" ", joint, tag.key);
        if (tag.value)
            g_string_append_printf(any, "= '%s'", tag.value);
        else
            g_string_append(any, "IS NOT NULL");
        joint = " AND ";
    }
}

/* `category` cannot be joined to a condition by "or", so all of the alternatives become one condition. That cannot
 * be said of a group. */
static bool add_alternatives(const WpParsedKind *parsed, const WpTyped *text, const GString *cuisines, GString *where)
{
    g_autoptr(GString) any = g_string_new(NULL);
    if (cuisines->len) g_string_append_printf(any, " OR (%s AND (%s))", SERVES_FOOD, strchr(cuisines->str, '=') + 1);
    for (size_t i = 0; i < parsed->count; i++) {
        const WpMeaning *meaning = parsed->meanings[i];
        if (meaning->role != WP_ROLE_KIND) continue;
        if (meaning->category < WP_CATEGORY_GROUPS) return false;
        const char *own = filter_instead_of(meaning, text);
        bool is_repeated = false;
        for (size_t k = 0; k < i && !own; k++)
            is_repeated |=
                parsed->meanings[k]->role == WP_ROLE_KIND && parsed->meanings[k]->category == meaning->category;
        if (is_repeated) continue;
        if (own)
            g_string_append_printf(any, " OR %s", strchr(own, '=') + 1);
        else
            add_preset(any, meaning->category);
    }
    g_string_append_printf(where, where->len ? " AND (%s)" : "(%s)", any->str + strlen(" OR "));
    return true;
}

void wp_parsed_kind_filter(const WpParsedKind *parsed, const WpTyped *text, WpCategories *categories,
                           WpParameters *filter)
{
    g_autoptr(GString) where = g_string_new(NULL), cuisines = g_string_new(NULL), ids = g_string_new(NULL);
    const char *instead = NULL;
    for (size_t i = 0; i < parsed->count; i++) {
        const WpMeaning *meaning = parsed->meanings[i];
        if (meaning->role == WP_ROLE_QUALITY) add_filter(wp_own_filter(text, meaning->value), where, filter);
        if (meaning->role == WP_ROLE_CUISINE) add_cuisine(cuisines, text, meaning);
        if (!instead) instead = filter_instead_of(meaning, text);
        bool is_new = meaning->role == WP_ROLE_KIND;
        WP_FOR_EACH (known, categories)
            is_new &= *known != meaning->category;
        if (is_new) wp_vector_push(categories, meaning->category);
    }
    const bool is_list = categories->count > 1 && wp_is_list(text, parsed->kinds),
               needs_alternatives =
                   wp_has_cuisine_as_alternative(parsed, text) || (instead && is_list && !cuisines->len);
    if (needs_alternatives && add_alternatives(parsed, text, cuisines, where)) {
        if (cuisines->len) wp_vector_push(categories, wp_category_find("food"));
    } else {
        if (is_list) instead = NULL;
        if (cuisines->len && !categories->count) wp_vector_push(categories, wp_category_find("food"));
        if (cuisines->len) add_filter(cuisines->str, where, filter);
        if (instead) add_filter(instead, where, filter);
        WP_FOR_EACH (category, categories)
            g_string_append_printf(ids, ids->len ? ",%s" : "%s", wp_category(*category)->id);
        if (ids->len && !instead) wp_parameters_add(filter, "category", ids->str);
    }
    if (where->len) wp_parameters_add(filter, "where", where->str);
}
