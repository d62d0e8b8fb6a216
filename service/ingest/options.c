#include "ingest/options.h"
#include "model/names.h"

bool wp_encoding_check(const char *encoding, GError **error)
{
    /* A suffix such as //IGNORE would drop text in silence. */
    GIConv converter = *encoding && !strchr(encoding, '/') ? g_iconv_open("UTF-8", encoding) : (GIConv)-1;
    if (converter == (GIConv)-1)
        return wp_fail(error, WP_ERROR_INVALID,
                       "encoding: give one such as windows-1252, latin1 or utf-16, not \"%.40s\"", encoding);
    g_iconv_close(converter);
    return true;
}

static bool check(const char *name, const char *value, GError **error)
{
    if (g_str_equal(name, "dataset")) return wp_name_check(name, value, error);
    if (!g_utf8_validate(value, -1, NULL)) return wp_fail(error, WP_ERROR_INVALID, "%.60s: give UTF-8", name);
    if (g_str_equal(name, "encoding")) return wp_encoding_check(value, error);
    if (g_str_equal(name, "lat") || g_str_equal(name, "lon"))
        return *value || wp_fail(error, WP_ERROR_INVALID, "%s: give a column's header", name);
    if (g_str_equal(name, "delimiter"))
        return g_str_equal(value, "tab") || (strlen(value) == 1 && !strchr("\"\r\n", *value)) ||
               wp_fail(error, WP_ERROR_INVALID, "delimiter: give one character, or tab, not \"%.40s\"", value);
    if (g_str_equal(name, "quote"))
        return g_str_equal(value, "none") || wp_fail(error, WP_ERROR_INVALID, "quote: the only value is none");
    if (g_str_equal(name, "force"))
        return g_str_equal(value, "true") || g_str_equal(value, "false") ||
               wp_fail(error, WP_ERROR_INVALID, "force: give true or false, not \"%.40s\"", value);
    if (g_str_equal(name, "objects"))
        return g_str_equal(value, "all") || g_str_equal(value, "nodes") ||
               wp_fail(error, WP_ERROR_INVALID, "objects: give all or nodes, not \"%.40s\"", value);
    return wp_fail(error, WP_ERROR_INVALID, "%.60s: a job has no such option; it takes " WP_IMPORT_OPTIONS, name);
}

bool wp_options_set(json_t *options, const char *name, const char *value, GError **error)
{
    const char *earlier = wp_json_text(options, name);
    if (!check(name, value, error)) return false;
    if (earlier && !g_str_equal(earlier, value))
        return wp_fail(error, WP_ERROR_INVALID, "%s: it is given twice, as \"%s\" and as \"%s\"", name, earlier, value);
    json_object_set_new(options, name, json_string(value));
    return true;
}

const char *wp_options_objects(const json_t *options)
{
    const char *objects = wp_json_text(options, "objects");
    return objects ? objects : "all";
}

json_t *wp_options_for_tables(const json_t *options)
{
    json_t *rest = json_deep_copy(options);
    json_object_del(rest, "dataset");
    json_object_del(rest, "objects");
    json_object_del(rest, "force");
    return rest;
}
