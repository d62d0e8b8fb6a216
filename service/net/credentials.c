#include "net/credentials.h"
#include "base/files.h"
#include "base/json.h"
#include <fcntl.h>

enum { MESSAGE_MAX = 600, SCANNED_MAX = 8192, TOKEN_MIN = 40 };
#define TOKEN_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_"

static bool check_readable(const char *flag, const char *path, GError **error)
{
    g_auto(WpFd) file = path ? wp_file_open(path, O_RDONLY, error) : -1;
    return !path || file >= 0 || wp_fail_prefixed(error, "--%s: ", flag);
}

bool wp_credentials_prepare(const WpCredentials *credentials, GError **error)
{
    if (credentials->kerberos && credentials->delegation_file)
        return wp_fail(error, WP_ERROR_INVALID, "give --kerberos or --delegation-file, not both");
    /* Otherwise anybody's ticket in the default cache would win over the keytab, and would never be renewed. */
    if (g_getenv("KRB5_CLIENT_KTNAME")) g_setenv("KRB5CCNAME", "MEMORY:waypost", FALSE);
    /* This is libpq's default, so that sslrootcert in a URL still comes first. */
    if (credentials->ca_file) g_setenv("PGSSLROOTCERT", credentials->ca_file, TRUE);
    g_autofree char *token = NULL;
    return check_readable("ca-file", credentials->ca_file, error) &&
           check_readable("delegation-file", credentials->delegation_file, error) &&
           wp_credentials_token(credentials, "hdfs", &token, error);
}

bool wp_credentials_token(const WpCredentials *credentials, const char *server, char **token, GError **error)
{
    if (!credentials->delegation_file) return true;
    /* jansson's message is dropped, since it would quote the token. A file that does not parse may be in the middle of
     * being replaced, so that error allows a retry. */
    g_autoptr(json_t) tokens = json_load_file(credentials->delegation_file, 0, NULL);
    const char *text = wp_json_text(tokens, server);
    if (!text || !*text || text[strspn(text, TOKEN_CHARACTERS "=")])
        return wp_fail(error, tokens ? WP_ERROR_BACKEND : WP_ERROR_UNAVAILABLE,
                       "--delegation-file: %s has no delegation token for %s: write it with `waypost token`",
                       credentials->delegation_file, server);
    *token = g_strdup(text);
    return true;
}

char *wp_remote_message(WpSpan message)
{
    g_autofree char *line = g_strndup(message.data ? message.data : "", MIN(message.size, SCANNED_MAX));
    line[strcspn(line, "\r\n")] = '\0'; /* a stack trace follows */
    g_auto(WpBytes) kept = {0};
    for (const char *at = line; *at;) {
        const size_t size = MAX(strspn(at, TOKEN_CHARACTERS), 1);
        /* Long names are in one case, and Java's have no digits. */
        const bool is_token = size >= TOKEN_MIN && strcspn(at, G_CSET_A_2_Z) < size &&
                              strcspn(at, G_CSET_a_2_z) < size && strcspn(at, G_CSET_DIGITS) < size;
        if (is_token)
            wp_bytes_add_text(&kept, "[token]");
        else
            wp_bytes_add(&kept, at, size);
        at += size;
    }
    return g_utf8_make_valid(wp_bytes_text(&kept), (gssize)MIN(kept.size, MESSAGE_MAX));
}
