#include "jobs/request.h"
#include "base/text.h"
#include "jobs/remote_source.h"
#include <stdlib.h>

/* Resolves as much of the path as exists, so that a missing file outside the root looks like any other there. */
static char *resolve(const char *path)
{
    char *real = realpath(path, NULL);
    if (real) return real;
    g_autofree char *parent = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *real_parent = resolve(parent);
    /* Past a missing folder, .. would be taken by its text alone, and could lead on to a link. */
    return g_build_filename(real_parent, g_str_equal(name, "..") ? "?" : name, NULL);
}

char *wp_import_path(const WpImporter *importer, const char *path, GError **error)
{
    const char *root = importer->import_root;
    if (!root) {
        wp_error_set(error, WP_ERROR_FORBIDDEN, "path: jobs read files only under --import-root, which is not set");
        return NULL;
    }
    g_autofree char *joined = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(root, path, NULL);
    g_autofree char *real = strlen(joined) < PATH_MAX ? resolve(joined) : g_strdup("");
    g_autofree char *inside = g_strconcat(root, root[1] ? "/" : "", NULL);
    /* A link that is left after resolving leads nowhere yet, and may lead out later. */
    if ((g_str_has_prefix(real, inside) || g_str_equal(real, root)) && !g_file_test(real, G_FILE_TEST_IS_SYMLINK))
        return g_steal_pointer(&real);
    wp_error_set(error, WP_ERROR_FORBIDDEN, "path: %.200s is not under --import-root once links are resolved", path);
    return NULL;
}

bool wp_job_request_read_options(WpJobSpec *spec, json_t *json, const char *other, GError **error)
{
    const char *name;
    json_t *value;
    json_object_foreach (json, name, value) {
        const bool is_option = !wp_words_contain(other, name);
        if (is_option && !wp_import_options_set_json(&spec->options, name, value, error)) return false;
        if (!is_option && !json_is_string(value) &&
            !(json_is_number(value) && wp_words_contain("overlap sequence", name)))
            return wp_fail(error, WP_ERROR_INVALID, "%s: give a string", name);
    }
    return true;
}

static bool read_table(WpJobSpec *spec, const json_t *json, const WpImporter *importer, GError **error)
{
    const char *table = wp_json_text(json, "table"), *from = wp_json_text(json, "from");
    const bool is_hive = g_str_equal(from, "hive");
    if (!is_hive && !g_str_equal(from, "postgresql"))
        return wp_fail(error, WP_ERROR_INVALID, "from: give postgresql, hive, hdfs or s3");
    if (is_hive ? !importer->hive : !importer->postgresql)
        return wp_fail(error, WP_ERROR_INVALID, "from: this service was started without --%s", from);
    return wp_job_spec_set_table(spec, json, error) &&
           wp_job_spec_name_dataset(spec, strchr(table, '.') ? strchr(table, '.') + 1 : table, WP_DEFAULT_DATASET);
}

static bool read_path(WpJobSpec *spec, const char *path, const WpImporter *importer, GError **error)
{
    spec->kind = WP_JOB_PATH;
    spec->source_name = g_path_get_basename(path);
    spec->path = wp_import_path(importer, path, error);
    return spec->path && wp_job_spec_name_dataset(spec, spec->source_name, WP_DEFAULT_DATASET) &&
           (g_utf8_validate(spec->path, -1, NULL) ||
            wp_fail(error, WP_ERROR_INVALID, "path: the file's real name is not UTF-8"));
}

static bool read_remote(WpJobSpec *spec, bool is_s3, const char *path, const WpImporter *importer, GError **error)
{
    if (!path) return wp_fail(error, WP_ERROR_INVALID, "path: name a file or a folder in %s", is_s3 ? "S3" : "HDFS");
    spec->kind = is_s3 ? WP_JOB_S3 : WP_JOB_HDFS;
    spec->path = wp_remote_import_path(importer, spec->kind, path, error);
    if (!spec->path) return false;
    spec->source_name = g_path_get_basename(spec->path);
    return wp_job_spec_name_dataset(spec, spec->source_name, WP_DEFAULT_DATASET);
}

static bool read_url(WpJobSpec *spec, const char *url, const WpImporter *importer, GError **error)
{
    if (!wp_fetch_check(&importer->fetch, url, error)) return wp_fail_prefixed(error, "url: ");
    g_autofree char *name = wp_url_file_name(url);
    spec->kind = WP_JOB_URL;
    spec->url = g_strdup(url);
    spec->source_name = g_strdup(*name ? name : "download");
    return wp_job_spec_name_dataset(spec, *name ? name : NULL, WP_DEFAULT_DATASET);
}

bool wp_job_request_read(WpJobSpec *spec, json_t *json, const WpImporter *importer, GError **error)
{
    const char *path = wp_json_text(json, "path"), *url = wp_json_text(json, "url");
    const bool is_s3 = g_strcmp0(wp_json_text(json, "from"), "s3") == 0;
    if (is_s3 || g_strcmp0(wp_json_text(json, "from"), "hdfs") == 0)
        return wp_job_request_read_options(spec, json, "from path", error) &&
               read_remote(spec, is_s3, path, importer, error);
    if (wp_json_text(json, "from"))
        return wp_job_request_read_options(spec, json, "from table where since overlap", error) &&
               read_table(spec, json, importer, error);
    if (path) return wp_job_request_read_options(spec, json, "path", error) && read_path(spec, path, importer, error);
    if (url) return wp_job_request_read_options(spec, json, "url", error) && read_url(spec, url, importer, error);
    return wp_fail(error, WP_ERROR_INVALID,
                   "path: a JSON job names its file, as in {\"path\": \"rome.osm.pbf\"}, or its url");
}
