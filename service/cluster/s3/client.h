/* Requests to one bucket of S3, or of a server like it. libcurl signs them. Any thread may call. */
#pragma once
#include "base/json.h"
#include "net/http_client.h"

typedef struct WpS3 WpS3;

/* `url` is s3://BUCKET/PREFIX, and an error begins with the flag. It touches no server. */
WP_MUST_USE WpS3 *wp_s3_new(const char *flag, const char *url, const WpCredentials *credentials, double retry_s,
                            GError **error);
void wp_s3_free(WpS3 *s3);

/* With no slash at the end. */
const char *wp_s3_url(const WpS3 *s3);
/* The key of a path under the prefix. */
char *wp_s3_key(const WpS3 *s3, const char *path);

/* One request. */
typedef struct {
    const char *method, *key;
    const char *query; /* escaped, with sorted names that each have an "=", as the signature needs; or NULL */
    WpSpan body;       /* `data` is NULL if there is none */
    const char *range, *if_match;
    bool is_tried_once;
} WpS3Call;

/* The answer. It starts as {0}. */
typedef struct {
    WpHttpReply http;
    json_t *xml; /* as wp_flat_xml_parse gives it, if the request had a query */
} WpS3Reply;

void wp_s3_reply_clear(WpS3Reply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpS3Reply, wp_s3_reply_clear)

/* Tries again while the server is down or throttling. A missing key or upload is WP_ERROR_NOT_FOUND, and an
 * unmet condition WP_ERROR_PRECONDITION. A range beyond the end has no bytes. `reply` may be NULL. */
WP_MUST_USE bool wp_s3_call(WpS3 *s3, WpS3Call call, WpS3Reply *reply, const WpDeadline *deadline, GError **error);

/* For a call's `range`. It is NULL for all of an object, and a size of SIZE_MAX stands for all the rest. */
char *wp_s3_range(uint64_t offset, size_t size);

WP_MUST_USE bool wp_s3_describe(WpS3 *s3, const char *key, uint64_t *size, int64_t *modified_us, char **etag,
                                const WpDeadline *deadline, GError **error);

/* One object, or with `is_folder` the start that some keys share, up to a slash. */
typedef struct {
    const char *name; /* the rest of its key after the prefix */
    const char *etag;
    uint64_t size;
    int64_t modified_ms;
    bool is_folder;
} WpS3Entry;

typedef bool (*WpS3Visitor)(void *context, const WpS3Entry *entry, GError **error);

/* What to list. */
typedef struct {
    const char *folder; /* a key */
    bool is_deep;       /* lists the objects at every depth, and no folders */
    bool is_tried_once;
    WpS3Visitor visit;
    void *context;
} WpS3Listing;

/* Goes through every page. */
WP_MUST_USE bool wp_s3_list(WpS3 *s3, WpS3Listing listing, const WpDeadline *deadline, GError **error);
