#include "jobs/options.h"
#include "places/names.h"

static bool check(const char *name, const char *value, GError **error)
{
    if (g_str_equal(name, "dataset")) return wp_name_check(name, value, error);
    if (g_str_equal(name, "objects"))
        return g_str_equal(value, "nodes") ||
               wp_fail(error, WP_ERROR_INVALID, "objects: the only value is nodes, not \"%.40s\"", value);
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
    return objects ? objects : "nodes";
}
