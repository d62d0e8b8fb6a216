#include "cluster/s3/settings.h"
#include "base/text.h"

static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static const char *profile(void)
{
    return variable("AWS_PROFILE") ? variable("AWS_PROFILE") : "default";
}

/* The profile's section of one of the two files, as GKeyFile's group "profile". It is empty if there is none. */
static GKeyFile *read_profile(bool is_config)
{
    const char *given = variable(is_config ? "AWS_CONFIG_FILE" : "AWS_SHARED_CREDENTIALS_FILE");
    g_autofree char *usual = g_build_filename(g_get_home_dir(), ".aws", is_config ? "config" : "credentials", NULL),
                    *header = g_strconcat(is_config && !g_str_equal(profile(), "default") ? "[profile " : "[",
                                          profile(), "]", NULL),
                    *text = NULL;
    g_autoptr(GString) section = g_string_new("[profile]\n");
    bool is_inside = false;
    /* GKeyFile would refuse the whole file for one line that it cannot read, such as a comment after a semicolon. */
    for (WpSpan rest = wp_span_of_text(g_file_get_contents(given ? given : usual, &text, NULL, NULL) ? text : ""), line;
         wp_text_next_item(&rest, '\n', &line);) {
        if (wp_span_starts_with(line, "[")) is_inside = wp_span_starts_with(line, header);
        if (is_inside && line.size && g_ascii_isalpha(*line.data) && memchr(line.data, '=', line.size))
            g_string_append_c(g_string_append_len(section, line.data, (gssize)line.size), '\n');
    }
    GKeyFile *file = g_key_file_new();
    g_key_file_load_from_data(file, section->str, section->len, G_KEY_FILE_NONE, NULL);
    return file;
}

static char *value_of(GKeyFile *file, const char *name)
{
    return g_key_file_get_value(file, "profile", name, NULL);
}

void wp_aws_key_clear(WpAwsKey *key)
{
    g_free(key->id);
    g_free(key->secret);
    g_free(key->token);
    *key = (WpAwsKey){0};
}

bool wp_aws_key_read(WpAwsKey *key, GError **error)
{
    *key = (WpAwsKey){g_strdup(variable("AWS_ACCESS_KEY_ID")), g_strdup(variable("AWS_SECRET_ACCESS_KEY")),
                      g_strdup(variable("AWS_SESSION_TOKEN"))};
    for (int is_config = 0; is_config < 2 && !key->id && !key->secret; is_config++) {
        g_autoptr(GKeyFile) file = read_profile(is_config);
        wp_aws_key_clear(key);
        *key = (WpAwsKey){value_of(file, "aws_access_key_id"), value_of(file, "aws_secret_access_key"),
                          value_of(file, "aws_session_token"), true};
    }
    if (!key->id != !key->secret || (key->token && strpbrk(key->token, "\r\n")) ||
        (key->id && strpbrk(key->id, "\r\n")))
        return wp_fail(error, WP_ERROR_BACKEND,
                       "S3: give both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, each on one line");
    return key->id || !variable("AWS_PROFILE") ||
           wp_fail(error, WP_ERROR_BACKEND,
                   "S3: the profile \"%.60s\" has no access key, and Waypost assumes no roles: write one with `aws "
                   "configure export-credentials`",
                   profile());
}

static char *setting(const char *first, const char *second, const char *name)
{
    const char *value = variable(first) ? variable(first) : variable(second);
    g_autoptr(GKeyFile) file = value ? NULL : read_profile(true);
    return value ? g_strdup(value) : value_of(file, name);
}

char *wp_aws_region(void)
{
    char *region = setting("AWS_REGION", "AWS_DEFAULT_REGION", "region");
    return region ? region : g_strdup("us-east-1");
}

char *wp_aws_endpoint(void)
{
    return setting("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "endpoint_url");
}
