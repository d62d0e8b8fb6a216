#include "search/geocode.h"
#include "model/table_columns.h"
#include "search/address.h"
#include "search/search.h"

GStrv wp_address_keys_parse(const char *list)
{
    g_autofree char *lower = g_utf8_strdown(list, -1);
    GStrv keys = g_strsplit(lower, ",", -1);
    for (char **key = keys; *key; key++)
        g_strstrip(*key);
    return keys;
}

/* People fill an empty cell with a dash. */
static const char *cell_of(WpSpan tags, const char *key)
{
    const char *value = wp_tags_find(tags, key);
    return value && value[strspn(value, "-?./ ")] ? value : NULL;
}

static void join_cells(WpBytes *text, WpSpan tags, char *const *keys)
{
    const char *street = NULL;
    bool needs_street = false;
    for (char *const *key = keys; *key && !street; key++) {
        const WpKnownKey meaning = wp_column_meaning(*key);
        if (meaning != WP_KEY_ADDR_STREET && meaning != WP_KEY_ADDR_FULL) continue;
        needs_street = true;
        street = cell_of(tags, *key);
    }
    /* A whole address may have the town already, after a comma. */
    const char *rest = street ? strchr(street, ',') : NULL;
    bool follows_number = false;
    for (const char *before = NULL; *keys && (street || !needs_street); keys++) {
        const char *cell = cell_of(tags, *keys);
        const bool is_number = wp_column_meaning(*keys) == WP_KEY_ADDR_HOUSENUMBER;
        if (!cell || (rest && !is_number && strstr(rest, cell)) ||
            (is_number && street && !wp_column_numbers_house(*keys, street, true)))
            continue;
        const bool is_one_line = (is_number && before == street) || (follows_number && cell == street);
        wp_bytes_printf(text, "%s%s", !before ? "" : is_one_line ? " " : ", ", cell);
        follows_number = is_number;
        before = cell;
    }
}

void wp_geocode_text(WpBytes *text, WpSpan tags, char *const *keys)
{
    text->size = 0;
    if (keys) {
        join_cells(text, tags, keys);
        return;
    }
    WP_AUTO_VECTOR WP_VECTOR(char *) own = {0};
    for (WpSpan rest = tags, pair; wp_tags_next(&rest, &pair);)
        wp_vector_push(&own, (char *)pair.data);
    wp_vector_push(&own, NULL);
    WpAddressColumns columns;
    char *chosen[WP_ADDRESS_COLUMNS_MAX + 1] = {0};
    if (!wp_address_columns_choose(own.items, &columns, NULL) || !columns.has_street) return;
    for (size_t i = 0; i < columns.count; i++)
        chosen[i] = own.items[columns.of[i]];
    join_cells(text, tags, chosen);
}

static char *describe_doubt(const WpFound *found, const char *language, unsigned least)
{
    g_auto(WpBytes) label = {0};
    wp_found_add_label(&label, found, language, NULL);
    return g_strdup_printf("its best match, at the level %s, has a confidence of %.2f and needs %.2f: %s",
                           wp_match_level_name(found->level), found->confidence / 100.0, least / 100.0,
                           wp_bytes_text(&label));
}

bool wp_geocode(WpSearch search, const char *text, unsigned least, WpSearchAnswer *answer, char **fault, GError **error)
{
    g_autoptr(GError) cause = NULL;
    search.text = text;
    search.form = WP_FORM_OF_ONE_PLACE;
    search.limit = 1;
    if (*text && !wp_search(&search, answer, &cause) && !wp_error_is(cause, WP_ERROR_INVALID))
        return wp_fail_with(error, &cause);
    if (!*text)
        *fault = g_strdup("it has no address");
    else if (cause)
        *fault = g_strconcat("its address cannot be searched for: ", cause->message, NULL);
    else if (!answer->found.count)
        *fault = g_strdup("its address was not found");
    else if (answer->found.items->confidence < least)
        *fault = describe_doubt(answer->found.items, search.language, least);
    else
        *fault = NULL;
    return true;
}
