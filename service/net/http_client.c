#include "net/http_client.h"
#include "base/threads.h"
#include <curl/curl.h>

enum { CONNECT_MS = 3000, CONNECT_TLS_MS = 10000, POLL_MS = 50, UPLOAD_BUFFER = 512 << 10 };

struct WpHttpClient {
    const WpCredentials *credentials;
    pthread_mutex_t mutex;
    GQueue idle; /* of CURLM, which hold the connections; their loop lets a deadline stop a transfer at once */
};

/* What libcurl's callbacks have seen of one reply. */
typedef struct {
    WpBytes *body;
    size_t max;
    bool has_all_headers, is_unanswered;
} Receiver;

struct WpCookieJar {
    CURLSH *share;
    bool has_cookies;
    unsigned refusals; /* in a row, of calls that had only the cookies */
};

WpCookieJar *wp_cookie_jar_new(void)
{
    WpCookieJar *jar = g_new0(WpCookieJar, 1);
    jar->share = curl_share_init();
    curl_share_setopt(jar->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE);
    return jar;
}

void wp_cookie_jar_free(WpCookieJar *jar)
{
    curl_share_cleanup(jar->share);
    g_free(jar);
}

WpHttpClient *wp_http_client_new(const WpCredentials *credentials)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    return g_memdup2(&(WpHttpClient){.credentials = credentials, .mutex = PTHREAD_MUTEX_INITIALIZER},
                     sizeof(WpHttpClient));
}

void wp_http_client_free(WpHttpClient *client)
{
    for (CURLM *multi; (multi = g_queue_pop_head(&client->idle));)
        curl_multi_cleanup(multi);
    g_free(client);
    curl_global_cleanup();
}

void wp_http_reply_clear(WpHttpReply *reply)
{
    wp_bytes_clear(&reply->body);
    json_decref(reply->headers);
    g_free(reply->location);
    g_free(reply->kerberos_fault);
    *reply = (WpHttpReply){0};
}

char *wp_url_authority(const char *url)
{
    const char *start = strstr(url, "://");
    start = start ? start + strlen("://") : url;
    return g_strndup(start, strcspn(start, "/?#"));
}

static size_t receive(char *data, size_t size, size_t count, void *context)
{
    const Receiver *receiver = context;
    if (receiver->body->size + size * count > receiver->max) return 0;
    wp_bytes_add(receiver->body, data, size * count);
    return size * count;
}

/* libcurl takes a reply that is cut within its headers for a whole one with no body. */
static size_t note_header(char *data, size_t size, size_t count, void *context)
{
    Receiver *receiver = context;
    const WpSpan line = {data, size * count};
    receiver->is_unanswered = false;
    if (wp_span_starts_with(line, "HTTP/")) receiver->has_all_headers = false;
    if (wp_span_starts_with(line, "\r\n") || wp_span_starts_with(line, "\n")) receiver->has_all_headers = true;
    return line.size;
}

/* libcurl sends a request again if a kept connection dies before its reply, although the server may have acted. */
static int forbid_repeat(void *context, char *remote G_GNUC_UNUSED, char *local G_GNUC_UNUSED,
                         int remote_port G_GNUC_UNUSED, int local_port G_GNUC_UNUSED)
{
    Receiver *receiver = context;
    if (receiver->is_unanswered) return CURL_PREREQFUNC_ABORT;
    receiver->is_unanswered = true;
    return CURL_PREREQFUNC_OK;
}

/* libcurl goes on without a ticket, and says why only in its trace. */
static int note_kerberos_fault(CURL *curl G_GNUC_UNUSED, curl_infotype type, char *text, size_t size, void *context)
{
    WpHttpReply *reply = context;
    if (type == CURLINFO_TEXT && !reply->kerberos_fault && wp_span_starts_with((WpSpan){text, size}, "gss_"))
        reply->kerberos_fault = wp_remote_message((WpSpan){text, size});
    return 0;
}

static CURL *open_handle(const WpHttpClient *client, const char *url, char detail[CURL_ERROR_SIZE])
{
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_PROXY, ""); /* http_proxy is meant for the internet, not for a cluster */
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS,
                     (long)(g_str_has_prefix(url, "https") ? CONNECT_TLS_MS : CONNECT_MS));
    if (client->credentials->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, client->credentials->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    return curl;
}

static void log_in(CURL *curl, const WpHttpCall *call, WpHttpReply *reply)
{
    if (call->kerberos_service) {
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE);
        curl_easy_setopt(curl, CURLOPT_USERPWD, ":");
        curl_easy_setopt(curl, CURLOPT_SERVICE_NAME, call->kerberos_service);
        curl_easy_setopt(curl, CURLOPT_DEBUGFUNCTION, note_kerberos_fault);
        curl_easy_setopt(curl, CURLOPT_DEBUGDATA, reply);
        curl_easy_setopt(curl, CURLOPT_VERBOSE, 1L);
    } else if (call->password) {
        curl_easy_setopt(curl, CURLOPT_USERNAME, call->user ? call->user : "");
        curl_easy_setopt(curl, CURLOPT_PASSWORD, call->password);
        if (call->aws_scope) curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, call->aws_scope);
    }
}

static struct curl_slist *configure(CURL *curl, const WpHttpCall *call, Receiver *receiver)
{
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "waypost/" WAYPOST_VERSION);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)call->silence_s);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, receiver);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, note_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, receiver);
    if (call->once) {
        curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, forbid_repeat);
        curl_easy_setopt(curl, CURLOPT_PREREQDATA, receiver);
    }
    /* Hadoop's and Hive's forgery filters want these, with any value. A DataNode says "continue" before it has tried
     * anything, so Expect would only cost a round trip. */
    struct curl_slist *headers =
        curl_slist_append(curl_slist_append(NULL, "X-XSRF-HEADER: true"), "X-CSRF-TOKEN: true");
    /* libcurl would sign the header that this removes. */
    if (!call->aws_scope) headers = curl_slist_append(headers, "Expect:");
    for (const char *const *header = call->headers; header && *header; header++)
        headers = curl_slist_append(headers, *header);
    if (g_str_equal(call->method, "HEAD")) curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    if (call->content_type) {
        g_autofree char *type = g_strconcat("Content-Type: ", call->content_type, NULL);
        headers = curl_slist_append(headers, type);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->body.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call->body.size ? call->body.data : "");
        if (call->body.size > UPLOAD_BUFFER) curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, (long)UPLOAD_BUFFER);
    }
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    return headers;
}

static CURLM *borrow_multi(WpHttpClient *client)
{
    WP_LOCKED(&client->mutex);
    return client->idle.length ? g_queue_pop_head(&client->idle) : curl_multi_init();
}

static CURLcode perform(WpHttpClient *client, CURL *curl, const WpDeadline *deadline)
{
    CURLM *multi = borrow_multi(client);
    curl_multi_add_handle(multi, curl);
    int running = 1, queued;
    while (wp_deadline_check(deadline, NULL) && curl_multi_perform(multi, &running) == CURLM_OK && running)
        curl_multi_poll(multi, NULL, 0, POLL_MS, NULL);
    const CURLMsg *message = curl_multi_info_read(multi, &queued);
    const CURLcode code = message ? message->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(multi, curl);
    WP_LOCKED(&client->mutex);
    g_queue_push_head(&client->idle, multi);
    return code;
}

static bool fail_transfer(const WpHttpCall *call, CURLcode code, const char *detail, const WpDeadline *deadline,
                          GError **error)
{
    g_autofree char *authority = wp_url_authority(call->url);
    g_autoptr(GError) stopped = NULL;
    if (!wp_deadline_check(deadline, &stopped))
        return wp_fail(error, stopped->code, "%s: %s", authority,
                       stopped->code == WP_ERROR_TIMEOUT ? "no answer before the deadline" : stopped->message);
    if (code == CURLE_WRITE_ERROR)
        return wp_fail(error, WP_ERROR_BACKEND, "%s: a reply is over the limit of %zu bytes", authority,
                       call->reply_max);
    if (code == CURLE_PEER_FAILED_VERIFICATION && strstr(detail, "subject name"))
        return wp_fail(error, WP_ERROR_BACKEND,
                       "%s: its TLS certificate is for another host name: use the name that it bears", authority);
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        return wp_fail(error, WP_ERROR_BACKEND,
                       "%s: its TLS certificate is not trusted (%s): give its CA, as PEM, with --ca-file", authority,
                       detail);
    if (code == CURLE_SSL_CONNECT_ERROR && strstr(detail, "wrong version number"))
        return wp_fail(error, WP_ERROR_BACKEND, "%s: it does not speak TLS: use http://, or its TLS port", authority);
    const bool lasting =
        code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT || code == CURLE_WEIRD_SERVER_REPLY;
    return wp_fail(error, lasting ? WP_ERROR_BACKEND : WP_ERROR_UNAVAILABLE, "%s: %s", authority,
                   code == CURLE_UNSUPPORTED_PROTOCOL ? "the reply is not HTTP; a TLS port needs https://"
                                                      : curl_easy_strerror(code));
}

static void keep_cookies(CURL *curl, const WpHttpCall *call)
{
    struct curl_slist *cookies = NULL;
    curl_easy_getinfo(curl, CURLINFO_COOKIELIST, &cookies);
    call->cookies->has_cookies = cookies && !call->unwanted_cookie;
    if (call->unwanted_cookie) {
        g_autofree char *field = g_strconcat("\t", call->unwanted_cookie, "\t", NULL);
        curl_easy_setopt(curl, CURLOPT_COOKIELIST, "ALL");
        for (const struct curl_slist *cookie = cookies; cookie; cookie = cookie->next)
            if (!strstr(cookie->data, field)) curl_easy_setopt(curl, CURLOPT_COOKIELIST, cookie->data);
    }
    curl_slist_free_all(cookies);
}

static json_t *list_headers(CURL *curl)
{
    json_t *headers = json_object();
    for (struct curl_header *header = NULL; (header = curl_easy_nextheader(curl, CURLH_HEADER, -1, header));) {
        g_autofree char *name = g_ascii_strdown(header->name, -1);
        json_object_set_new(headers, name, json_string(header->value));
    }
    return headers;
}

static bool exchange(WpHttpClient *client, const WpHttpCall *call, bool logs_in, WpHttpReply *reply,
                     const WpDeadline *deadline, GError **error)
{
    wp_http_reply_clear(reply);
    char detail[CURL_ERROR_SIZE] = "";
    CURL *curl = open_handle(client, call->url, detail);
    if (logs_in) log_in(curl, call, reply);
    if (call->cookies) {
        curl_easy_setopt(curl, CURLOPT_SHARE, call->cookies->share);
        curl_easy_setopt(curl, CURLOPT_COOKIEFILE, ""); /* this turns cookies on, and reads no file */
    }
    Receiver receiver = {.body = &reply->body, .max = call->reply_max};
    struct curl_slist *headers = configure(curl, call, &receiver);
    CURLcode code = perform(client, curl, deadline);
    if (code == CURLE_OK && !receiver.has_all_headers) code = CURLE_PARTIAL_FILE;
    if (code == CURLE_ABORTED_BY_CALLBACK && receiver.is_unanswered) code = CURLE_GOT_NOTHING;
    char *location = NULL;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &location);
    /* A 201 has one too. */
    struct curl_header *header;
    if (!location && reply->status == 201 &&
        curl_easy_header(curl, "Location", 0, CURLH_HEADER, -1, &header) == CURLHE_OK)
        location = header->value;
    reply->location = g_strdup(location);
    if (call->wants_headers) reply->headers = list_headers(curl);
    long offered = 0;
    curl_easy_getinfo(curl, CURLINFO_HTTPAUTH_AVAIL, &offered);
    reply->wants_kerberos = offered & CURLAUTH_NEGOTIATE;
    if (call->cookies) keep_cookies(curl, call);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    return code == CURLE_OK || fail_transfer(call, code, detail, deadline, error);
}

bool wp_http_call(WpHttpClient *client, const WpHttpCall *call, WpHttpReply *reply, const WpDeadline *deadline,
                  GError **error)
{
    WpCookieJar *jar = call->cookies;
    /* One refusal is a cookie that has expired. Two show that the cookies only route, and stand for no login. */
    if (jar && jar->has_cookies && jar->refusals < 2) {
        if (!exchange(client, call, false, reply, deadline, error)) return false;
        const bool wants_login = reply->status == 401 || reply->status == 403 || reply->location;
        jar->refusals = wants_login ? jar->refusals + 1 : 0;
        if (!wants_login) return true;
    }
    return exchange(client, call, true, reply, deadline, error);
}

bool wp_http_check_connection(WpHttpClient *client, const WpServerUrl *address, bool tls, const WpDeadline *deadline,
                              GError **error)
{
    g_autofree char *url = g_strconcat(tls ? "https://" : "http://", address->authority, NULL);
    char detail[CURL_ERROR_SIZE] = "";
    CURL *curl = open_handle(client, url, detail);
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    const CURLcode code = curl_easy_perform(curl);
    curl_easy_cleanup(curl);
    return code == CURLE_OK || fail_transfer(&(WpHttpCall){.url = url}, code, detail, deadline, error);
}

bool wp_http_login_refusal(const WpHttpCall *call, const WpHttpReply *reply, GError **error)
{
    g_autofree char *authority = wp_url_authority(call->url);
    const char *fault = reply->kerberos_fault;
    if (fault && strstr(fault, "not found in Kerberos database") && strstr(fault, "Server"))
        return wp_fail(error, WP_ERROR_BACKEND,
                       "%s: Kerberos knows no such server: use the host name in its principal (%s)", authority, fault);
    if (fault)
        return wp_fail(error, strstr(fault, "contact any KDC") ? WP_ERROR_UNAVAILABLE : WP_ERROR_BACKEND,
                       "%s: there is no Kerberos ticket for it: run kinit, or name a keytab in KRB5_CLIENT_KTNAME (%s)",
                       authority, fault);
    if (call->kerberos_service)
        return wp_fail(error, WP_ERROR_BACKEND,
                       "%s refused the Kerberos ticket: check that it uses Kerberos, its host name and both clocks",
                       authority);
    /* Hive offers Kerberos only to a request with no password, but its refusal of one speaks of it. */
    const WpSpan body = wp_bytes_span(&reply->body);
    if (reply->wants_kerberos || memmem(body.data, body.size, "Kerberos", strlen("Kerberos")))
        return wp_fail(error, WP_ERROR_BACKEND, "%s wants a Kerberos login: add --kerberos, or --delegation-file",
                       authority);
    return wp_fail(error, WP_ERROR_BACKEND,
                   "%s " WP_PASSWORD_REFUSED
                   " (HTTP %ld): check the user and password in its URL, or use --kerberos without them",
                   authority, reply->status);
}
