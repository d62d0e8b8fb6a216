#include "net/http_client.h"
#include "base/threads.h"
#include <curl/curl.h>

enum { CONNECT_MS = 3000, POLL_MS = 50, UPLOAD_BUFFER = 512 << 10 };

struct WpHttpClient {
    pthread_mutex_t mutex;
    GQueue idle; /* of CURLM, which hold the connections; their loop lets a watch stop a transfer at once */
};

typedef struct {
    WpBytes *body;
    size_t max;
} Sink;

WpHttpClient *wp_http_client_new(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    return g_memdup2(&(WpHttpClient){PTHREAD_MUTEX_INITIALIZER}, sizeof(WpHttpClient));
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
    g_free(reply->location);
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
    const Sink *sink = context;
    if (sink->body->size + size * count > sink->max) return 0;
    wp_bytes_add(sink->body, data, size * count);
    return size * count;
}

static struct curl_slist *configure(CURL *curl, const WpHttpCall *call, Sink *sink)
{
    curl_easy_setopt(curl, CURLOPT_URL, call->url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_PROXY, ""); /* http_proxy is meant for the internet, not for a cluster */
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "waypost/" WAYPOST_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_MS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)call->silence_s);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, sink);
    if (call->password) {
        curl_easy_setopt(curl, CURLOPT_USERNAME, call->user);
        curl_easy_setopt(curl, CURLOPT_PASSWORD, call->password);
    }
    /* Hadoop's and Hive's forgery filters want these, with any value. A DataNode says "continue" before it has tried
     * anything, so Expect would only cost a round trip. */
    struct curl_slist *headers =
        curl_slist_append(curl_slist_append(NULL, "X-XSRF-HEADER: true"), "X-CSRF-TOKEN: true");
    headers = curl_slist_append(headers, "Expect:");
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

static CURLM *borrow(WpHttpClient *client)
{
    WP_LOCKED(&client->mutex);
    return client->idle.length ? g_queue_pop_head(&client->idle) : curl_multi_init();
}

static CURLcode perform(WpHttpClient *client, CURL *curl, const WpWatch *watch)
{
    CURLM *multi = borrow(client);
    curl_multi_add_handle(multi, curl);
    int running = 1, queued;
    while (wp_watch_check(watch, NULL) && curl_multi_perform(multi, &running) == CURLM_OK && running)
        curl_multi_poll(multi, NULL, 0, POLL_MS, NULL);
    const CURLMsg *message = curl_multi_info_read(multi, &queued);
    const CURLcode code = message ? message->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(multi, curl);
    WP_LOCKED(&client->mutex);
    g_queue_push_head(&client->idle, multi);
    return code;
}

static bool explain(const WpHttpCall *call, CURLcode code, const WpWatch *watch, GError **error)
{
    g_autofree char *authority = wp_url_authority(call->url);
    g_autoptr(GError) stopped = NULL;
    if (!wp_watch_check(watch, &stopped))
        return wp_fail(error, stopped->code, "%s: %s", authority,
                       stopped->code == WP_ERROR_TIMEOUT ? "no answer before the deadline" : stopped->message);
    if (code == CURLE_WRITE_ERROR)
        return wp_fail(error, WP_ERROR_BACKEND, "%s: a reply is over the limit of %zu bytes", authority,
                       call->reply_max);
    const bool lasting = code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT ||
                         code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_WEIRD_SERVER_REPLY;
    return wp_fail(error, lasting ? WP_ERROR_BACKEND : WP_ERROR_UNAVAILABLE, "%s: %s", authority,
                   code == CURLE_UNSUPPORTED_PROTOCOL ? "the reply is not HTTP" : curl_easy_strerror(code));
}

bool wp_http_call(WpHttpClient *client, const WpHttpCall *call, WpHttpReply *reply, const WpWatch *watch,
                  GError **error)
{
    wp_http_reply_clear(reply);
    CURL *curl = curl_easy_init();
    Sink sink = {&reply->body, call->reply_max};
    struct curl_slist *headers = configure(curl, call, &sink);
    const CURLcode code = perform(client, curl, watch);
    char *location = NULL;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &location);
    reply->location = g_strdup(location);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    return code == CURLE_OK || explain(call, code, watch, error);
}
