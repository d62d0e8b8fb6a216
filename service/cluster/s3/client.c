#include "cluster/s3/client.h"
#include "base/retry.h"
#include "base/text.h"
#include "base/threads.h"
#include "cluster/s3/settings.h"
#include "codec/flat_xml.h"

#include <curl/curl.h>

enum { SILENCE_S = 60, XML_MAX = 16 << 20 };
#define OBJECT_MAX ((size_t)5 << 30)

struct WpS3 {
    WpCredentials credentials;
    WpHttpClient *http;
    char *url, *bucket, *prefix;
    char *endpoint; /* or NULL */
    double retry_s;
    pthread_mutex_t mutex; /* for the region */
    char *region;
};

static bool is_region(const char *text)
{
    return text && g_regex_match_simple("^[A-Za-z0-9_-]{1,40}$", text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static bool read_settings(WpS3 *self, const char *flag, const char *url, GError **error)
{
    if (!g_regex_match_simple("^s3://[a-z0-9][a-z0-9._-]{1,254}(/(?!\\.\\.?(/|$))[^/\\x00-\\x1f]+)*/?$", url,
                              G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0) ||
        !g_utf8_validate(url, -1, NULL))
        return wp_fail(error, WP_ERROR_INVALID, "%s: give a URL such as s3://BUCKET/PREFIX", flag);
    self->url = g_strndup(url, strlen(url) - g_str_has_suffix(url, "/"));
    const char *bucket = self->url + strlen("s3://"), *slash = strchrnul(bucket, '/');
    self->bucket = g_strndup(bucket, slash - bucket);
    self->prefix = g_strdup(slash + (*slash != '\0'));
    self->region = wp_aws_region();
    if (!is_region(self->region)) return wp_fail(error, WP_ERROR_INVALID, "AWS_REGION: give a name such as eu-north-1");
    g_autofree char *endpoint = wp_aws_endpoint();
    g_auto(WpServerUrl) address = {0};
    if (!endpoint) return true;
    if (!wp_server_url_parse(&address, "AWS_ENDPOINT_URL", endpoint, "http https", "http://localhost:9000", error))
        return false;
    self->endpoint = g_strndup(endpoint, strlen(endpoint) - g_str_has_suffix(endpoint, "/"));
    return !address.user ||
           wp_fail(error, WP_ERROR_INVALID, "AWS_ENDPOINT_URL: give the key in AWS_ACCESS_KEY_ID, not here");
}

WpS3 *wp_s3_new(const char *flag, const char *url, const WpCredentials *credentials, double retry_s, GError **error)
{
    WpS3 *self = g_new(WpS3, 1);
    const char *bundle = g_getenv("AWS_CA_BUNDLE");
    *self = (WpS3){.credentials = {.ca_file = bundle && *bundle ? bundle : credentials->ca_file},
                   .retry_s = retry_s,
                   .mutex = PTHREAD_MUTEX_INITIALIZER};
    self->http = wp_http_client_new(&self->credentials);
    if (!read_settings(self, flag, url, error)) g_clear_pointer(&self, wp_s3_free);
    return self;
}

void wp_s3_free(WpS3 *self)
{
    wp_http_client_free(self->http);
    g_free(self->url);
    g_free(self->bucket);
    g_free(self->prefix);
    g_free(self->endpoint);
    g_free(self->region);
    g_free(self);
}

const char *wp_s3_url(const WpS3 *self)
{
    return self->url;
}

char *wp_s3_key(const WpS3 *self, const char *path)
{
    return g_strconcat(self->prefix, *self->prefix && *path ? "/" : "", path, NULL);
}

void wp_s3_reply_clear(WpS3Reply *reply)
{
    wp_http_reply_clear(&reply->http);
    g_clear_pointer(&reply->xml, json_decref);
}

/* AWS's certificate does not cover a host name that has a bucket with a dot in it. */
static char *url_of(const WpS3 *self, const WpS3Call *call, const char *region)
{
    g_autofree char *key = g_uri_escape_string(call->key, "/", false);
    const char *domain = g_str_has_prefix(region, "cn-") ? "amazonaws.com.cn" : "amazonaws.com";
    g_autofree char *bucket = self->endpoint ? g_strconcat(self->endpoint, "/", self->bucket, NULL)
                              : strpbrk(self->bucket, "._")
                                  ? g_strdup_printf("https://s3.%s.%s/%s", region, domain, self->bucket)
                                  : g_strdup_printf("https://%s.s3.%s.%s", self->bucket, region, domain);
    return g_strconcat(bucket, "/", key, call->query ? "?" : NULL, call->query, NULL);
}

static void add_header(GPtrArray *headers, const char *name, const char *value)
{
    if (value) g_ptr_array_add(headers, g_strconcat(name, ": ", value, NULL));
}

static char *md5_of(WpSpan body)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    guint8 digest[16];
    g_checksum_update(checksum, (const guchar *)body.data, (gssize)body.size);
    g_checksum_get_digest(checksum, digest, &(gsize){sizeof digest});
    return g_base64_encode(digest, sizeof digest);
}

/* The server checks the body against its MD5, which is signed. So a second hash of it would only take time. */
static bool send_signed(WpS3 *self, const WpS3Call *call, const WpAwsKey *key, const char *region, WpHttpReply *reply,
                        const WpDeadline *deadline, GError **error)
{
    g_autoptr(GPtrArray) headers = g_ptr_array_new_null_terminated(0, g_free, true);
    g_autofree char *md5 = call->body.data ? md5_of(call->body) : NULL, *url = url_of(self, call, region),
                    *scope = g_strconcat("aws:amz:", region, ":s3", NULL);
    add_header(headers, "x-amz-content-sha256", "UNSIGNED-PAYLOAD");
    add_header(headers, "x-amz-security-token", key->id ? key->token : NULL);
    add_header(headers, "Content-MD5", md5);
    add_header(headers, "Range", call->range);
    add_header(headers, "If-Match", call->if_match);
    const WpHttpCall http = {.method = call->method,
                             .url = url,
                             .user = key->id,
                             .password = key->secret,
                             .aws_scope = key->id ? scope : NULL,
                             .content_type = call->body.data ? "application/octet-stream" : NULL,
                             .body = call->body,
                             .reply_max = call->query ? XML_MAX : OBJECT_MAX,
                             .silence_s = SILENCE_S,
                             .headers = (const char *const *)headers->pdata,
                             .wants_headers = true};
    return wp_http_call(self->http, &http, reply, deadline, error);
}

static char *read_region(WpS3 *self)
{
    WP_LOCKED(&self->mutex);
    return g_strdup(self->region);
}

/* A bucket that is asked for in the wrong region names its own. */
static bool follow_region(WpS3 *self, const WpS3Reply *reply, const char *tried)
{
    const char *region = wp_json_text(reply->http.headers, "x-amz-bucket-region");
    if (!region) region = wp_flat_xml_text(reply->xml, "Region");
    if (!is_region(region) || g_str_equal(region, tried)) return false;
    WP_LOCKED(&self->mutex);
    g_free(self->region);
    self->region = g_strdup(region);
    return true;
}

/* 409 is for two conditional writes that crossed, 307 for a bucket that is new, and 200 for an error that came late. */
static bool is_transient(long status, const char *code)
{
    return (status >= 500 && status != 501) || status == 429 || status == 409 || status == 307 || status == 200 ||
           wp_words_contain("RequestTimeout BadDigest IncompleteBody", code);
}

static bool refuse(const WpS3 *self, const WpS3Call *call, const WpS3Reply *reply, const WpAwsKey *key, GError **error)
{
    const long status = reply->http.status;
    const char *code = wp_flat_xml_text(reply->xml, "Code"), *text = wp_flat_xml_text(reply->xml, "Message");
    g_autofree char *name = code ? wp_remote_message(wp_span_of_text(code)) : g_strdup_printf("HTTP %ld", status),
                    *message = wp_remote_message(wp_span_of_text(text ? text : "it gives no reason"));
    const bool has_expired = wp_words_contain("ExpiredToken TokenRefreshRequired", name);
    const bool may_retry = is_transient(status, name) || (has_expired && key->is_from_file);
    const WpErrorCode kind = status == 404 && !g_str_equal(name, "NoSuchBucket") ? WP_ERROR_NOT_FOUND
                             : status == 412                                     ? WP_ERROR_PRECONDITION
                             : may_retry                                         ? WP_ERROR_UNAVAILABLE
                                                                                 : WP_ERROR_BACKEND;
    return wp_fail(error, kind, "s3://%s/%s: %s: %s%s", self->bucket, call->key, name, message,
                   has_expired ? ". Renew the key in the credentials file, or start again with a new one"
                   : status == 403 && !key->id ? ". No key was found: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
                                               : "");
}

static bool call_once(WpS3 *self, const WpS3Call *call, WpS3Reply *reply, const WpDeadline *deadline, GError **error)
{
    g_auto(WpAwsKey) key = {0};
    if (!wp_aws_key_read(&key, error)) return false;
    for (bool is_first = true;; is_first = false) {
        g_autofree char *region = read_region(self);
        wp_s3_reply_clear(reply);
        if (!send_signed(self, call, &key, region, &reply->http, deadline, error)) return false;
        const long status = reply->http.status;
        WpBytes *body = &reply->http.body;
        if (status == 416) body->size = 0;
        /* A long request is kept alive with spaces, and can still fail after its status of 200. */
        if ((call->query || status >= 300) && body->size <= XML_MAX)
            reply->xml = wp_flat_xml_parse(wp_text_trim(wp_bytes_span(body)));
        const bool lacks_result = g_strcmp0(wp_json_text(reply->xml, ""), "Error") == 0 ||
                                  (call->query && !reply->xml && wp_words_contain("GET POST", call->method));
        if (status == 200 && call->range && !g_str_has_prefix(call->range, "bytes=0-"))
            return wp_fail(error, WP_ERROR_BACKEND, "%s: the server ignores Range", self->url);
        if (status == 416 || (status / 100 == 2 && !lacks_result)) return true;
        if (!is_first || !follow_region(self, reply, region)) return refuse(self, call, reply, &key, error);
    }
}

bool wp_s3_call(WpS3 *self, WpS3Call call, WpS3Reply *reply, const WpDeadline *deadline, GError **error)
{
    g_auto(WpS3Reply) unwanted = {0};
    WpRetry retry = {.retry_s = self->retry_s};
    g_autoptr(GError) cause = NULL;
    while (!call_once(self, &call, reply ? reply : &unwanted, deadline, &cause)) {
        if (call.is_tried_once) return wp_fail_with(error, &cause);
        if (!wp_retry_after(&retry, &cause, deadline, error)) return false;
    }
    return true;
}

char *wp_s3_range(uint64_t offset, size_t size)
{
    if (size == SIZE_MAX) return offset ? g_strdup_printf("bytes=%" G_GUINT64_FORMAT "-", offset) : NULL;
    return g_strdup_printf("bytes=%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT, offset, offset + size - 1);
}

bool wp_s3_describe(WpS3 *self, const char *key, uint64_t *size, int64_t *modified_us, char **etag,
                    const WpDeadline *deadline, GError **error)
{
    g_auto(WpS3Reply) reply = {0};
    g_autoptr(GError) cause = NULL;
    const WpS3Call head = {"HEAD", key}, first_byte = {"GET", key, .range = "bytes=0-0"};
    if (!wp_s3_call(self, head, &reply, deadline, &cause) && !wp_error_is(cause, WP_ERROR_BACKEND))
        return wp_fail_with(error, &cause);
    /* A refusal of HEAD has no body to say why, or that a retry can help. */
    if (cause &&
        !(wp_s3_call(self, first_byte, NULL, deadline, error) && wp_s3_call(self, head, &reply, deadline, error)))
        return false;
    const char *length = wp_json_text(reply.http.headers, "content-length"),
               *time = wp_json_text(reply.http.headers, "last-modified"),
               *tag = wp_json_text(reply.http.headers, "etag");
    if (!length || !time || !tag)
        return wp_fail(error, WP_ERROR_BACKEND, "%s: its reply describes no object: check AWS_ENDPOINT_URL", self->url);
    *size = g_ascii_strtoull(length, NULL, 10);
    *modified_us = (int64_t)curl_getdate(time, NULL) * G_USEC_PER_SEC;
    *etag = g_strdup(tag);
    return true;
}

static bool visit_page(const json_t *page, const char *prefix, const WpS3Listing *listing, GError **error)
{
    for (int is_folder = 0; is_folder < 2; is_folder++) {
        const json_t *items = json_object_get(page, is_folder ? "CommonPrefixes" : "Contents");
        for (size_t i = 0; i < json_array_size(items); i++) {
            const json_t *item = json_array_get(items, i);
            const char *key = wp_json_text(item, is_folder ? "Prefix" : "Key"), *size = wp_json_text(item, "Size"),
                       *time = wp_json_text(item, "LastModified"), *etag = wp_json_text(item, "ETag");
            /* Consoles mark a folder with an object whose key ends in a slash. */
            if (!key || !g_str_has_prefix(key, prefix) || g_str_has_suffix(key + strlen(prefix), "/") != is_folder ||
                !key[strlen(prefix)])
                continue;
            g_autofree char *name = g_strndup(key + strlen(prefix), strlen(key) - strlen(prefix) - is_folder);
            g_autoptr(GDateTime) modified = time ? g_date_time_new_from_iso8601(time, NULL) : NULL;
            const WpS3Entry entry = {.name = name,
                                     .etag = etag && !strpbrk(etag, "\r\n") ? etag : "",
                                     .size = size ? g_ascii_strtoull(size, NULL, 10) : 0,
                                     .modified_ms = modified ? g_date_time_to_unix(modified) * 1000 +
                                                                   g_date_time_get_microsecond(modified) / 1000
                                                             : 0,
                                     .is_folder = is_folder};
            if (!listing->visit(listing->context, &entry, error)) return false;
        }
    }
    return true;
}

bool wp_s3_list(WpS3 *self, WpS3Listing listing, const WpDeadline *deadline, GError **error)
{
    g_autofree char *prefix = g_strconcat(listing.folder, *listing.folder ? "/" : "", NULL),
                    *escaped = g_uri_escape_string(prefix, NULL, false), *token = NULL;
    do {
        g_autofree char *query =
            g_strconcat(token ? "continuation-token=" : "", token ? token : "", token ? "&" : "",
                        listing.is_deep ? "" : "delimiter=%2F&", "list-type=2&prefix=", escaped, NULL);
        g_auto(WpS3Reply) reply = {0};
        if (!wp_s3_call(self, (WpS3Call){"GET", "", query, .is_tried_once = listing.is_tried_once}, &reply, deadline,
                        error))
            return false;
        const char *next = wp_flat_xml_text(reply.xml, "NextContinuationToken");
        const bool has_more = g_strcmp0(wp_flat_xml_text(reply.xml, "IsTruncated"), "true") == 0;
        /* Taking any other reply for a whole listing could make stored files look lost. */
        if (g_strcmp0(wp_json_text(reply.xml, ""), "ListBucketResult") != 0 || (has_more && !next))
            return wp_fail(error, WP_ERROR_BACKEND, "%s: its reply is no listing of S3's: check AWS_ENDPOINT_URL",
                           self->url);
        if (!visit_page(reply.xml, prefix, &listing, error)) return false;
        g_free(token);
        token = has_more ? g_uri_escape_string(next, NULL, false) : NULL;
    } while (token);
    return true;
}
