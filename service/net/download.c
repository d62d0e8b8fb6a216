/* URLs are taken apart by libcurl, so that what is checked is what it then connects to. */
#include "net/download.h"
#include <curl/curl.h>
#include <fcntl.h>

enum { REDIRECTS_MAX = 5, URL_MAX = 4096, BYTES_PER_S_MIN = 256, HTTP_OK = 200, HTTP_NOT_MODIFIED = 304 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

static char *part_of(CURLU *url, CURLUPart part, unsigned flags)
{
    char *text = NULL, *copy = g_strdup(curl_url_get(url, part, &text, flags) == CURLUE_OK ? text : "");
    curl_free(text);
    return copy;
}

/* NULL unless it is an http or https URL. */
static CURLU *parse(const char *text)
{
    g_autoptr(CURLU) url = curl_url();
    if (strlen(text) > URL_MAX || !g_regex_match_simple("^https?://", text, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return NULL;
    return curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK ? g_steal_pointer(&url) : NULL;
}

/* scheme://host:port, for comparing. */
static char *origin_of(CURLU *url)
{
    g_autofree char *scheme = part_of(url, CURLUPART_SCHEME, 0), *host = part_of(url, CURLUPART_HOST, 0),
                    *port = part_of(url, CURLUPART_PORT, CURLU_DEFAULT_PORT), *lower = g_ascii_strdown(host, -1);
    return g_strdup_printf("%s://%s:%s", scheme, lower, port);
}

/* One spelling for a letter that may come raw, as %C3%A4 or as %c3%a4. Escapes of ASCII stay, since a server may tell
 * %2F from a slash. */
static char *normal_path(const char *path)
{
    char *escaped = g_uri_escape_string(path, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH "%", FALSE);
    for (char *at = escaped; (at = strchr(at, '%')); at++)
        for (int i = 1; i <= 2 && g_ascii_isxdigit(at[i]); i++)
            at[i] = g_ascii_toupper(at[i]);
    return escaped;
}

/* scheme://host:port/path/, for comparing. NULL if a server could take the path to lead upwards. */
static char *normal_form(CURLU *url)
{
    g_autofree char *origin = origin_of(url), *raw = part_of(url, CURLUPART_PATH, 0), *path = normal_path(raw),
                    *decoded = g_uri_unescape_string(raw, NULL);
    if (!decoded || g_regex_match_simple("[/\\\\]\\.\\.($|[/\\\\;])|%2[eEfF]", decoded, G_REGEX_RAW, 0)) return NULL;
    return g_strconcat(origin, path, g_str_has_suffix(path, "/") ? "" : "/", NULL);
}

GStrv wp_fetch_prefixes_parse(const char *list, GError **error)
{
    g_auto(GStrv) prefixes = g_regex_split_simple("[\\s,]+(?=\\w+://)", list, G_REGEX_RAW, 0);
    for (char **prefix = prefixes; *prefix; prefix++) {
        g_autoptr(CURLU) url = strpbrk(*prefix, "?#") ? NULL : parse(*prefix);
        char *normal = url ? normal_form(url) : NULL;
        if (!normal) {
            wp_error_set(
                error, WP_ERROR_INVALID,
                "--fetch-from: give an http or https URL with no query, such as https://download.example.org/europe/");
            return NULL;
        }
        g_free(*prefix);
        *prefix = normal;
    }
    return g_steal_pointer(&prefixes);
}

char *wp_url_shown(const char *text)
{
    g_autoptr(CURLU) url = parse(text);
    if (!url) return g_strdup("");
    static const CURLUPart hidden[] = {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT};
    for (size_t i = 0; i < G_N_ELEMENTS(hidden); i++)
        curl_url_set(url, hidden[i], NULL, 0);
    g_autofree char *shown = part_of(url, CURLUPART_URL, 0);
    return g_utf8_make_valid(shown, -1);
}

char *wp_url_file_name(const char *text)
{
    g_autoptr(CURLU) url = parse(text);
    g_autofree char *path = part_of(url, CURLUPART_PATH, CURLU_URLDECODE);
    return g_utf8_make_valid(strrchr(path, '/') ? strrchr(path, '/') + 1 : path, -1);
}

char *wp_url_in_folder(const char *text, const char *relative_path)
{
    g_autoptr(CURLU) url = parse(text);
    g_autofree char *folder = part_of(url, CURLUPART_PATH, 0), *path = g_build_path("/", folder, relative_path, NULL);
    curl_url_set(url, CURLUPART_PATH, path, 0);
    return part_of(url, CURLUPART_URL, 0);
}

bool wp_fetch_check(const WpFetchPolicy *policy, const char *text, GError **error)
{
    g_autoptr(CURLU) url = parse(text);
    if (!url)
        return wp_fail(error, WP_ERROR_FORBIDDEN,
                       "only an http or https URL of up to %d bytes can be fetched, under --fetch-from", URL_MAX);
    g_autofree char *normal = normal_form(url), *shown = wp_url_shown(text);
    for (char **prefix = policy->prefixes; normal && prefix && *prefix; prefix++)
        if (g_str_has_prefix(normal, *prefix)) return true;
    return wp_fail(error, WP_ERROR_FORBIDDEN, "%.300s is under no --fetch-from prefix of this service", shown);
}

void wp_download_clear(WpDownload *download)
{
    g_clear_pointer(&download->tag, g_free);
    g_clear_pointer(&download->time, g_free);
}

/* One request of a download. */
typedef struct {
    const WpFetchPolicy *policy;
    WpDownload *download;
    const WpDeadline *deadline;
    CURL *curl;
    WpFd file;
    uint64_t size;
    int64_t mark_us;    /* when the request began, or when it last showed that it keeps pace */
    uint64_t mark_size; /* the size at that time */
    GError *error;
} Transfer;

static long status_of(const Transfer *self)
{
    long status = 0;
    curl_easy_getinfo(self->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static bool check_size(Transfer *self, uint64_t size)
{
    if (size <= self->download->size_max) return true;
    g_autofree char *limit = g_format_size_full(self->download->size_max, G_FORMAT_SIZE_IEC_UNITS);
    return wp_fail(&self->error, WP_ERROR_TOO_LARGE, "the file is over the limit of %s", limit);
}

static bool fail_as_stalled(const WpFetchPolicy *policy, GError **error)
{
    return wp_fail(error, WP_ERROR_UNAVAILABLE, "the download stalled for %u s, the limit that --stall sets",
                   policy->stall_s);
}

/* libcurl's own limit on speed would also count the time that a server takes to compute the file. */
static bool check_pace(Transfer *self)
{
    const WpFetchPolicy *policy = self->policy;
    const int64_t now_us = g_get_monotonic_time();
    const bool has_just_begun = self->size && !self->mark_size;
    if (has_just_begun || (self->size && self->size - self->mark_size >= (uint64_t)BYTES_PER_S_MIN * policy->stall_s)) {
        self->mark_us = now_us;
        self->mark_size = self->size;
    }
    const int64_t waited_s = (now_us - self->mark_us) / G_USEC_PER_SEC;
    if (self->size) return waited_s < policy->stall_s || fail_as_stalled(policy, &self->error);
    if (waited_s < policy->first_byte_s) return true;
    return wp_fail(&self->error, WP_ERROR_UNAVAILABLE,
                   "the server did not begin the file within %u s, the limit that --deadline sets",
                   policy->first_byte_s);
}

/* Only the body of a 200 is read. That of any other reply is of no use, and could be endless. */
static size_t receive(char *data, size_t size, size_t count, void *context)
{
    Transfer *self = context;
    const bool taken = status_of(self) == HTTP_OK && !self->error && check_size(self, self->size += size * count) &&
                       wp_file_write(self->file, (WpSpan){data, size * count}, self->download->path, &self->error);
    return taken ? size * count : 0;
}

static int report(void *context, curl_off_t total, curl_off_t done, curl_off_t to_send G_GNUC_UNUSED,
                  curl_off_t sent G_GNUC_UNUSED)
{
    Transfer *self = context;
    if (self->download->progress) {
        self->download->progress->steps = total;
        self->download->progress->steps_done = done;
    }
    return self->error || !wp_deadline_check(self->deadline, &self->error) || !check_size(self, total) ||
           !check_pace(self);
}

static char *header_of(CURL *curl, const char *name)
{
    struct curl_header *header;
    return curl_easy_header(curl, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK && g_str_is_ascii(header->value)
               ? g_strdup(header->value)
               : NULL;
}

static struct curl_slist *add_header(struct curl_slist *headers, const char *name, const char *value)
{
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    return value ? curl_slist_append(headers, line) : headers;
}

static CURLcode perform(Transfer *self, const char *url)
{
    CURL *curl = self->curl;
    struct curl_slist *headers =
        add_header(add_header(NULL, "If-None-Match", self->download->known_tag), "If-Modified-Since",
                   self->download->known_tag ? NULL : self->download->known_time);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "waypost/" WAYPOST_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)self->policy->stall_s);
    /* The system's folder of authorities stays, so that a cluster's CA does not shut out public servers. */
    if (self->policy->ca_file) curl_easy_setopt(curl, CURLOPT_CAINFO, self->policy->ca_file);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, self);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, report);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, self);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    const CURLcode code = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    return code;
}

/* As with curl -L, the login of the first URL goes to its own scheme, host and port, and to no other. */
static void pass_login_on(const char *first_url, CURLU *target)
{
    g_autoptr(CURLU) first = parse(first_url);
    g_autofree char *from = origin_of(first), *to = origin_of(target), *own_user = part_of(target, CURLUPART_USER, 0),
                    *user = part_of(first, CURLUPART_USER, 0), *password = part_of(first, CURLUPART_PASSWORD, 0);
    if (!g_str_equal(from, to) || *own_user || (!*user && !*password)) return;
    curl_url_set(target, CURLUPART_USER, user, 0);
    curl_url_set(target, CURLUPART_PASSWORD, password, 0);
}

/* Escapes the spaces and the bytes beyond ASCII that servers leave in a Location. As in curl, a space in the query
 * becomes a plus. */
static char *escape_location(const char *location)
{
    GString *escaped = g_string_new(NULL);
    const char *query = strchr(location, '?');
    for (const char *at = location; *at; at++) {
        if (*at == ' ' && query && at > query)
            g_string_append_c(escaped, '+');
        else if (*at == ' ' || (uint8_t)*at >= 0x80)
            g_string_append_printf(escaped, "%%%02X", (uint8_t)*at);
        else
            g_string_append_c(escaped, *at);
    }
    return g_string_free(escaped, FALSE);
}

static bool read_redirect(const Transfer *self, const char *url, char **next, GError **error)
{
    struct curl_header *header;
    if (curl_easy_header(self->curl, "Location", 0, CURLH_HEADER, -1, &header) != CURLHE_OK)
        return wp_fail(error, WP_ERROR_BACKEND, "the server answered %ld, with no Location", status_of(self));
    g_autofree char *location = escape_location(header->value);
    g_autoptr(CURLU) target = parse(url);
    if (curl_url_set(target, CURLUPART_URL, location, CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK)
        return wp_fail(error, WP_ERROR_BACKEND, "the server answered %ld, with a Location that is not a URL",
                       status_of(self));
    pass_login_on(self->download->url, target);
    *next = part_of(target, CURLUPART_URL, 0);
    return true;
}

/* Sets *next if the reply is a redirect. */
static bool request(const WpFetchPolicy *policy, WpDownload *download, const char *url, char **next,
                    const WpDeadline *deadline, GError **error)
{
    g_auto(WpFd) file = wp_file_open(download->path, O_WRONLY | O_CREAT | O_TRUNC, error);
    if (file < 0) return false;
    g_autoptr(CURL) curl = curl_easy_init();
    Transfer self = {.policy = policy,
                     .download = download,
                     .deadline = deadline,
                     .curl = curl,
                     .file = file,
                     .mark_us = g_get_monotonic_time()};
    const CURLcode code = perform(&self, url);
    const long status = status_of(&self);
    if (self.error) return wp_fail_with(error, &self.error);
    if (code == CURLE_OPERATION_TIMEDOUT) return fail_as_stalled(policy, error);
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        return wp_fail(error, WP_ERROR_UNAVAILABLE,
                       "its TLS certificate is not trusted, or is for another host name. For a private CA, give its "
                       "certificate, as PEM, with --ca-file");
    if (code != CURLE_OK && code != CURLE_WRITE_ERROR)
        return wp_fail(error, WP_ERROR_UNAVAILABLE, "the download failed: %s", curl_easy_strerror(code));
    download->unchanged = status == HTTP_NOT_MODIFIED && (download->known_tag || download->known_time);
    if (status == HTTP_OK || download->unchanged) {
        download->tag = header_of(curl, "ETag");
        /* A file that changes again within the same second keeps its time. */
        g_autofree char *now = header_of(curl, "Date"), *time = header_of(curl, "Last-Modified");
        download->time =
            now && time && curl_getdate(now, NULL) > curl_getdate(time, NULL) + 1 ? g_steal_pointer(&time) : NULL;
        return true;
    }
    if (status / 100 == 3) return read_redirect(&self, url, next, error);
    return wp_fail(error, status == 404 ? WP_ERROR_NOT_FOUND : WP_ERROR_BACKEND, "the server answered %ld", status);
}

bool wp_download(const WpFetchPolicy *policy, WpDownload *download, const WpDeadline *deadline, GError **error)
{
    g_autofree char *url = g_strdup(download->url), *shown = wp_url_shown(download->url);
    for (int redirects = 0; url; redirects++) {
        g_autofree char *asked = g_steal_pointer(&url);
        if (redirects > REDIRECTS_MAX)
            return wp_fail(error, WP_ERROR_BACKEND, "%s: it redirects over %d times, which is the limit", shown,
                           REDIRECTS_MAX);
        if (!wp_fetch_check(policy, asked, error))
            return redirects && wp_fail_prefixed(error, "%s redirects, but ", shown);
        if (!request(policy, download, asked, &url, deadline, error)) return wp_fail_prefixed(error, "%s: ", shown);
    }
    return true;
}
