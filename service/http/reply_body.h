/* Gets a reply's body to the client in bounded memory. A small one is sent from `request->reply`. A large one is either
 * streamed, a piece at a time as the client reads, or spilled to a temporary file by a worker and sent from there. */
#pragma once
#include "http/request.h"

enum {
    WP_REPLY_LARGE = 256 << 10,
    /* Replies of up to 16 KiB are not counted, and take 80 MiB on all connections. The sum stays below 256 MiB. */
    WP_REPLY_MEMORY_MAX = 160 << 20,
};
#define WP_REPLY_DISK_MAX ((uint64_t)4 << 30)

/* Makes the rest of a reply. Unless it `blocks`, it runs on a thread that serves other connections. */
typedef struct WpReplySource {
    /* Appends until `out` holds `size` bytes or a little more. False once it has appended the end. */
    bool (*write)(struct WpReplySource *source, WpBytes *out, size_t size);
    void (*free)(struct WpReplySource *source);
    size_t memory;       /* the bytes that it holds, for the quota */
    bool blocks;         /* so each piece is made by a worker, when the client has read the last */
    WpDeadline deadline; /* for such a piece */
    GError *error;       /* it may set this and return false, which breaks the connection */
} WpReplySource;

/* It takes the source over. What it writes follows `request->reply`. */
WP_MUST_USE bool wp_reply_stream(WpRequest *request, WpReplySource *source, GError **error);

/* Makes the next piece of a stream whose source blocks. For the worker that `request->await_piece` has begun. */
void wp_reply_make_piece(WpRequest *request);

/* The reply is this whole file, which it takes over. */
WP_MUST_USE bool wp_reply_file(WpRequest *request, WpFd file, uint64_t size, GError **error);

/* For a handler to call as it writes: once `request->reply` is large, this moves it to disk and empties it. It suits a
 * reply whose making can block or fail, since the status is still open. */
WP_MUST_USE bool wp_reply_spill(WpRequest *request, GError **error);

/* Appends bytes of any size, spilling as it goes. */
WP_MUST_USE bool wp_reply_add(WpRequest *request, WpSpan bytes, GError **error);

/* After the handler: compresses the body if the client takes gzip, and charges it to the quotas. */
WP_MUST_USE bool wp_reply_body_finish(WpRequest *request, GError **error);

/* It borrows from the request. NULL if that fails. */
struct MHD_Response *wp_reply_body_response(WpRequest *request);

/* Frees the body, and leaves it empty. */
void wp_reply_body_clear(WpRequest *request);
