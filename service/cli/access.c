#include "cli/access.h"
#include <stdlib.h>

enum { STALL_MAX_S = 86400, READ_TOKENS_MAX = 1000 };

static bool read_token(const char *path, char **token, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, token, NULL, &cause))
        return wp_fail(error, WP_ERROR_INVALID, "--token-file: %s", cause->message);
    return g_regex_match_simple("^[!-~]+$", g_strstrip(*token), G_REGEX_RAW, 0) ||
           wp_fail(error, WP_ERROR_INVALID, "--token-file: %s must hold one token, in ASCII and with no spaces", path);
}

/* No message quotes the line, since any of its words may be a token. */
static bool add_read_token(WpApi *api, const char *line, GError **error)
{
    g_auto(GStrv) words = g_regex_split_simple("\\s+", line, G_REGEX_RAW, 0);
    if (!g_regex_match_simple("^[!-~]+$", words[0], G_REGEX_RAW, 0))
        return wp_fail(error, WP_ERROR_INVALID, "it must begin with a token in ASCII");
    for (char **name = words + 1; *name; name++)
        if (!wp_name_is_valid(*name + (g_str_has_prefix(*name, WP_REGIONS_PREFIX) ? strlen(WP_REGIONS_PREFIX) : 0)))
            return wp_fail(error, WP_ERROR_INVALID, "word %d is neither a dataset's name nor regions/NAME",
                           (int)(name - words) + 1);
    if (g_str_equal(words[0], api->token))
        return wp_fail(error, WP_ERROR_INVALID, "it has the token of --token-file, which must never be in a URL");
    WP_FOR_EACH (earlier, &api->read_tokens)
        if (g_str_equal(earlier->token, words[0]))
            return wp_fail(error, WP_ERROR_INVALID, "an earlier line has that token: give all its names on one");
    if (api->read_tokens.count == READ_TOKENS_MAX)
        return wp_fail(error, WP_ERROR_INVALID, "there are over %d tokens, which is the limit", READ_TOKENS_MAX);
    wp_vector_push(&api->read_tokens,
                   (WpReadToken){.token = g_strdup(words[0]), .names = words[1] ? g_strdupv(words + 1) : NULL});
    return true;
}

static bool read_token_list(const char *path, WpApi *api, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, &cause))
        return wp_fail(error, WP_ERROR_INVALID, "--read-token-file: %s", cause->message);
    g_auto(GStrv) lines = g_strsplit(text + (g_str_has_prefix(text, WP_UTF8_BOM) ? 3 : 0), "\n", -1);
    for (char **line = lines; *line; line++)
        if (*g_strstrip(*line) && **line != '#' && !add_read_token(api, *line, error))
            return wp_fail_prefixed(error, "--read-token-file: line %d of %s: ", (int)(line - lines) + 1, path);
    return true;
}

/* scheme://host[:port], as a browser sends it. */
static char *origin_of(const char *flag, const char *url, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    if (!uri || !g_uri_get_host(uri) || !*g_uri_get_host(uri) || g_uri_get_query(uri) || g_uri_get_userinfo(uri) ||
        !g_str_is_ascii(url)) {
        wp_error_set(error, WP_ERROR_INVALID, "--%s: give a URL such as https://maps.example.org, not \"%s\"", flag,
                     url);
        return NULL;
    }
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
    const char *scheme = g_uri_get_scheme(uri);
    const int port = g_uri_get_port(uri), usual = g_str_equal(scheme, "https") ? 443 : 80;
    return g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, host, port == usual ? -1 : port, "", NULL, NULL);
}

static bool read_cors(const char *list, WpApi *api, GError **error)
{
    api->cors_origins = g_strsplit(list, ",", -1);
    for (char **origin = api->cors_origins; *origin; origin++) {
        if (g_str_equal(g_strstrip(*origin), "*")) continue;
        char *normal = origin_of("cors", *origin, error);
        if (!normal) return false;
        g_free(*origin);
        *origin = normal;
    }
    return true;
}

static bool read_public_url(const char *url, WpApi *api, GError **error)
{
    api->public_url = g_strndup(url, strlen(url) - g_str_has_suffix(url, "/"));
    api->public_origin = origin_of("public-url", url, error);
    return api->public_origin != NULL;
}

static bool read_import_root(const char *path, WpApi *api, GError **error)
{
    api->import_root = realpath(path, NULL);
    return (api->import_root && g_file_test(api->import_root, G_FILE_TEST_IS_DIR)) ||
           wp_fail(error, WP_ERROR_INVALID, "--import-root: %s is not a folder", path);
}

static bool read_tile_url(const char *url, WpApi *api, GError **error)
{
    api->tile_url = g_strdup(g_str_equal(url, "none") ? "" : url);
    return !*api->tile_url || g_regex_match_simple("^https?://[-A-Za-z0-9_.:{}\\[\\]]+/[!-~]*$", url, G_REGEX_RAW, 0) ||
           wp_fail(error, WP_ERROR_INVALID, "--tile-url: give a URL with {z}, {x} and {y}, or none, not \"%s\"", url);
}

static bool read_engine(const char *name, WpApi *api, GError **error)
{
    WpEngine *hive = api->hive_engine;
    api->engine = hive && g_strcmp0(name, "local") != 0 ? hive : wp_local_engine();
    return !name || g_str_equal(name, api->engine->name) ||
           wp_fail(error, WP_ERROR_INVALID, "--engine: give local, or hive together with --hive, not \"%s\"", name);
}

bool wp_api_read_flags(WpApi *api, const WpFlags *flags, GError **error)
{
    char *const *flag = flags->of;
    api->hive_sql = flag[WP_FLAG_HIVE_SQL] != NULL;
    api->private_reads = flag[WP_FLAG_PRIVATE] != NULL;
    api->access_log = flag[WP_FLAG_ACCESS_LOG] != NULL;
    const char *needs_token = flag[WP_FLAG_PRIVATE]           ? "private"
                              : flag[WP_FLAG_PUBLIC_URL]      ? "public-url"
                              : flag[WP_FLAG_READ_TOKEN_FILE] ? "read-token-file"
                                                              : NULL;
    if (needs_token && !flag[WP_FLAG_TOKEN_FILE])
        return wp_fail(error, WP_ERROR_INVALID, "--%s needs a token: add --token-file FILE", needs_token);
    return wp_flag_count(flags, WP_FLAG_STALL, STALL_MAX_S, &api->stall_s, error) &&
           (!flag[WP_FLAG_TOKEN_FILE] || read_token(flag[WP_FLAG_TOKEN_FILE], &api->token, error)) &&
           (!flag[WP_FLAG_READ_TOKEN_FILE] || read_token_list(flag[WP_FLAG_READ_TOKEN_FILE], api, error)) &&
           (!flag[WP_FLAG_CORS] || read_cors(flag[WP_FLAG_CORS], api, error)) &&
           (!flag[WP_FLAG_PUBLIC_URL] || read_public_url(flag[WP_FLAG_PUBLIC_URL], api, error)) &&
           (!flag[WP_FLAG_IMPORT_ROOT] || read_import_root(flag[WP_FLAG_IMPORT_ROOT], api, error)) &&
           read_tile_url(flag[WP_FLAG_TILE_URL], api, error) && read_engine(flag[WP_FLAG_ENGINE], api, error);
}

void wp_api_clear(WpApi *api)
{
    g_free(api->token);
    WP_FOR_EACH (each, &api->read_tokens) {
        g_free(each->token);
        g_strfreev(each->names);
    }
    wp_vector_clear(&api->read_tokens);
    g_free(api->import_root);
    g_free(api->tile_url);
    g_free(api->public_url);
    g_free(api->public_origin);
    g_strfreev(api->cors_origins);
}
