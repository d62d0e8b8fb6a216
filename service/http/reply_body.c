#include "http/reply_body.h"
#include "base/text.h"
#include <isa-l/igzip_lib.h>

enum {
    GZIP_FROM = 4096,
    UNCOUNTED = 16 << 10,
    PIECE = 64 << 10,
};

/* ISA-L compresses several times as fast as zlib, and unlike libdeflate it can work in pieces. */
typedef struct {
    struct isal_zstream stream;
    uint8_t level_buffer[ISAL_DEF_LVL1_MEDIUM];
} Compressor;

struct WpLargeReply {
    Compressor *compressor; /* if the request is `gzipped` */
    WpReplySource *source;
    bool is_stream;
    bool is_whole; /* the handler gave a finished file */
    bool is_cut;
    size_t sent; /* of `request->reply` */
    WpFd file;
    uint64_t file_size;
};

static bool accepts_gzip(const WpRequest *request)
{
    if (g_str_equal(request->content_type, WP_TYPE_PNG) || g_str_equal(request->content_type, WP_TYPE_PARQUET))
        return false;
    const char *header = wp_request_header(request, "Accept-Encoding");
    for (WpSpan list = wp_span_of_text(header ? header : ""), item, coding; wp_text_next_item(&list, ',', &item);) {
        wp_text_next_item(&item, ';', &coding);
        if (coding.size != 4 || g_ascii_strncasecmp(coding.data, "gzip", 4) != 0) continue;
        const char *weight = item.data ? memchr(item.data, '=', item.size) : NULL;
        return !weight || g_ascii_strtod(weight + 1, NULL) > 0;
    }
    return false;
}

static Compressor *compressor_new(void)
{
    Compressor *self = g_new(Compressor, 1);
    isal_deflate_init(&self->stream);
    self->stream.level = 1;
    self->stream.level_buf = self->level_buffer;
    self->stream.level_buf_size = sizeof self->level_buffer;
    self->stream.gzip_flag = IGZIP_GZIP;
    return self;
}

/* Replaces the reply with its compressed bytes. */
static void compress(Compressor *compressor, WpBytes *reply, bool is_last)
{
    struct isal_zstream *stream = &compressor->stream;
    WpBytes packed = {0};
    stream->next_in = (uint8_t *)reply->data;
    stream->avail_in = reply->size;
    stream->end_of_stream = is_last;
    stream->flush = is_last ? NO_FLUSH : SYNC_FLUSH;
    do {
        stream->next_out = wp_bytes_extend(&packed, PIECE);
        stream->avail_out = PIECE;
        isal_deflate(stream);
        packed.size -= stream->avail_out;
    } while (is_last ? stream->internal_state.state != ZSTATE_END : stream->avail_in || !stream->avail_out);
    wp_bytes_clear(reply);
    *reply = packed;
}

static void compress_whole(WpRequest *request)
{
    g_autofree Compressor *compressor = compressor_new();
    compress(compressor, &request->reply, true);
    request->gzipped = true;
}

static void compress_piece(WpRequest *request, bool is_last)
{
    if (request->gzipped) compress(request->large_reply->compressor, &request->reply, is_last);
}

static WpLargeReply *make_large(WpRequest *request)
{
    WpLargeReply *large = request->large_reply = g_new(WpLargeReply, 1);
    request->gzipped = accepts_gzip(request);
    *large = (WpLargeReply){.file = -1, .compressor = request->gzipped ? compressor_new() : NULL};
    return large;
}

/* Brings the request's share of the memory quota up to what it holds now. */
static bool charge(WpRequest *request, GError **error)
{
    WpBytes *reply = &request->reply;
    const WpLargeReply *large = request->large_reply;
    if (reply->capacity > UNCOUNTED && reply->capacity > reply->size + reply->size / 2) wp_bytes_shrink(reply);
    size_t held = reply->capacity > UNCOUNTED ? reply->capacity : 0;
    if (large && large->is_stream)
        held += (large->source ? large->source->memory : 0) + (request->gzipped ? sizeof(Compressor) : 0);
    return wp_quota_hold(&request->quotas->reply_memory, &request->memory_held, held) ||
           wp_fail(error, WP_ERROR_BUSY,
                   "replies that clients have not read yet are at the limit of 256 MiB: try again, or ask for less");
}

static bool hold_disk(WpRequest *request, uint64_t size, GError **error)
{
    return wp_quota_hold(&request->quotas->reply_disk, &request->large_reply->file_size, size) ||
           wp_fail(
               error, WP_ERROR_BUSY,
               "replies that clients have not read yet are at the limit of 4 GiB on disk: try again, or ask for less");
}

static bool write_to_disk(WpRequest *request, bool is_last, GError **error)
{
    const char *folder = request->api->work_root;
    if (!wp_deadline_may_block(&request->deadline, error) || !wp_deadline_check(&request->deadline, error))
        return false;
    if (!request->large_reply) {
        if (!wp_request_hold_file(request, error) || !wp_folder_make(folder, error)) return false;
        make_large(request)->file = wp_file_temporary(folder, error);
    }
    WpLargeReply *large = request->large_reply;
    if (large->file < 0) return false;
    compress_piece(request, is_last);
    const WpSpan piece = wp_bytes_span(&request->reply);
    request->reply.size = 0;
    if (!hold_disk(request, large->file_size + piece.size, error)) return false;
    return wp_file_write(large->file, piece, folder, error);
}

bool wp_reply_spill(WpRequest *request, GError **error)
{
    return request->reply.size < WP_REPLY_LARGE || write_to_disk(request, false, error);
}

bool wp_reply_add(WpRequest *request, WpSpan bytes, GError **error)
{
    for (size_t at = 0; at < bytes.size; at += PIECE) {
        wp_bytes_add(&request->reply, bytes.data + at, MIN(PIECE, bytes.size - at));
        if (!wp_reply_spill(request, error)) return false;
    }
    return true;
}

bool wp_reply_stream(WpRequest *request, WpReplySource *source, GError **error)
{
    /* HTTP/1.0 has no chunks, so a cut stream would look whole. Such a client gets a length instead. So does HEAD,
     * after which the library would send a stream's last chunk. */
    if (!g_str_equal(request->protocol, MHD_HTTP_VERSION_1_0) && !g_str_equal(request->method, "HEAD")) {
        make_large(request)->source = source;
        request->large_reply->is_stream = true;
        return true;
    }
    bool spilled;
    source->deadline = (WpDeadline){.parent = &request->deadline};
    while ((spilled = wp_reply_spill(request, error)) && source->write(source, &request->reply, WP_REPLY_LARGE)) {
    }
    if (source->error) spilled = wp_fail_with(error, &source->error);
    source->free(source);
    return spilled;
}

bool wp_reply_file(WpRequest *request, WpFd file, uint64_t size, GError **error)
{
    WpLargeReply *large = request->large_reply = g_new(WpLargeReply, 1);
    *large = (WpLargeReply){.file = file, .is_whole = true};
    return hold_disk(request, size, error);
}

bool wp_reply_body_finish(WpRequest *request, GError **error)
{
    const WpLargeReply *large = request->large_reply;
    if (large && large->is_whole) return true;
    if (large && large->is_stream) {
        compress_piece(request, false);
    } else if (large || request->reply.size >= WP_REPLY_LARGE) {
        if (!write_to_disk(request, true, error)) return false;
        g_clear_pointer(&request->large_reply->compressor, g_free);
    } else if (request->reply.size >= GZIP_FROM && accepts_gzip(request)) {
        compress_whole(request);
    }
    return charge(request, error);
}

static void free_source(WpLargeReply *large)
{
    WpReplySource *source = g_steal_pointer(&large->source);
    if (source) source->free(source);
}

void wp_reply_make_piece(WpRequest *request)
{
    WpLargeReply *large = request->large_reply;
    WpReplySource *source = large->source;
    source->deadline =
        (WpDeadline){.parent = request->deadline.parent, .at_us = wp_seconds_from_now(request->api->deadline_s)};
    large->sent = request->reply.size = 0;
    const bool more = source->write(source, &request->reply, source->blocks ? WP_REPLY_LARGE : PIECE);
    g_autoptr(GError) error = g_steal_pointer(&source->error);
    if (!more) free_source(large);
    compress_piece(request, !more);
    large->is_cut = error || !charge(request, &error);
    if (large->is_cut) g_warning("%s: the reply was cut: %s", request->route->path, error->message);
}

static ssize_t read_stream(void *data, uint64_t position G_GNUC_UNUSED, char *out, size_t room)
{
    WpRequest *request = data;
    WpLargeReply *large = request->large_reply;
    WpBytes *reply = &request->reply;
    if (large->sent == reply->size && large->source && !large->is_cut) {
        if (large->source->blocks) return request->await_piece(request) ? 0 : MHD_CONTENT_READER_END_WITH_ERROR;
        wp_reply_make_piece(request);
    }
    /* Without its last chunk, the client knows that the reply was cut. */
    if (large->is_cut) return MHD_CONTENT_READER_END_WITH_ERROR;
    if (large->sent == reply->size) return MHD_CONTENT_READER_END_OF_STREAM;
    const size_t size = MIN(room, reply->size - large->sent);
    memcpy(out, reply->data + large->sent, size);
    large->sent += size;
    return (ssize_t)size;
}

struct MHD_Response *wp_reply_body_response(WpRequest *request)
{
    WpLargeReply *large = request->large_reply;
    if (!large)
        return MHD_create_response_from_buffer(request->reply.size, request->reply.data, MHD_RESPMEM_PERSISTENT);
    if (large->is_stream)
        return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, GZIP_FROM, read_stream, request, NULL);
    struct MHD_Response *response = MHD_create_response_from_fd64(large->file_size, large->file);
    if (response) large->file = -1;
    return response;
}

void wp_reply_body_clear(WpRequest *request)
{
    g_autofree WpLargeReply *large = g_steal_pointer(&request->large_reply);
    if (large) {
        g_free(large->compressor);
        free_source(large);
        wp_fd_close(&large->file);
        wp_quota_hold(&request->quotas->reply_disk, &large->file_size, 0);
    }
    wp_bytes_clear(&request->reply);
    wp_quota_hold(&request->quotas->reply_memory, &request->memory_held, 0);
    request->gzipped = false;
}
