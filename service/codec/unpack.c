#include "codec/unpack.h"
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <zlib.h>

enum { PIECE = 256 << 10, RATIO_MAX = 200, ANY_RATIO_UP_TO = 1 << 30 };

struct WpUnpacker {
    const WpSource *source;
    struct archive *archive;
    uint64_t position, unpacked;
    WpBytes input;
    z_stream gzip;
    bool is_gzip, in_member;
    char inflated[PIECE], output[PIECE];
};

static la_ssize_t read_source(struct archive *archive, void *data, const void **piece)
{
    WpUnpacker *unpacker = data;
    g_autoptr(GError) error = NULL;
    if (!wp_source_read(unpacker->source, unpacker->position, PIECE, &unpacker->input, &error)) {
        archive_set_error(archive, EIO, "%s", error->message);
        return ARCHIVE_FATAL;
    }
    unpacker->position += unpacker->input.size;
    *piece = unpacker->input.data;
    return (la_ssize_t)unpacker->input.size;
}

/* libarchive's own gzip reader ignores the checksum, and so would import damaged digits. */
static la_ssize_t read_gzip(struct archive *archive, void *data, const void **piece)
{
    WpUnpacker *unpacker = data;
    z_stream *stream = &unpacker->gzip;
    stream->next_out = (Bytef *)unpacker->inflated;
    stream->avail_out = PIECE;
    while (stream->avail_out == PIECE) {
        const la_ssize_t size =
            stream->avail_in ? stream->avail_in : read_source(archive, data, (const void **)&stream->next_in);
        if (size < 0 || (!size && !unpacker->in_member)) return size;
        stream->avail_in = size;
        const int status = inflate(stream, Z_NO_FLUSH);
        unpacker->in_member = status != Z_STREAM_END;
        if (status == Z_STREAM_END) inflateReset(stream);
        if (status == Z_OK || status == Z_STREAM_END) continue;
        archive_set_error(archive, EILSEQ, "gzip: %s", stream->msg ? stream->msg : "truncated input");
        return ARCHIVE_FATAL;
    }
    *piece = unpacker->inflated;
    return PIECE - stream->avail_out;
}

static la_int64_t seek_source(struct archive *archive G_GNUC_UNUSED, void *data, la_int64_t offset, int whence)
{
    WpUnpacker *unpacker = data;
    const uint64_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? unpacker->position : unpacker->source->size;
    unpacker->position = MIN(from + offset, unpacker->source->size);
    return (la_int64_t)unpacker->position;
}

static bool fail_unpacking(const WpUnpacker *unpacker, GError **error)
{
    const char *reason = archive_error_string(unpacker->archive);
    return wp_fail(error, WP_ERROR_INVALID, "the file cannot be unpacked (%s): it may be cut short or damaged",
                   reason ? reason : "no reason given");
}

bool wp_unpacked_size_check(const WpSource *source, uint64_t size, GError **error)
{
    return size <= MAX(ANY_RATIO_UP_TO, RATIO_MAX * source->size) ||
           wp_fail(error, WP_ERROR_TOO_LARGE,
                   "the file unpacks to over 1 GiB and over %d times its size, which is the limit", RATIO_MAX);
}

static bool check_packing(WpSpan start, GError **error)
{
    static const char *const unreadable[][2] = {
        {"7z\xbc\xaf", "7-Zip"}, {"Rar!\x1a", "RAR"},    {"\x1f\x9d", "compress (.Z)"}, {"\x89LZO", "lzop (LZO)"},
        {"LZIP\1", "lzip"},      {"\xff\x06", "Snappy"}, {"\x82SNAPPY", "Snappy"}};
    for (size_t i = 0; i < G_N_ELEMENTS(unreadable); i++)
        if (wp_span_starts_with(start, unreadable[i][0]))
            return wp_fail(
                error, WP_ERROR_INVALID,
                "the file is packed with %s, and Waypost reads gzip, bzip2, xz, zstd, lz4 and zip: unpack it first",
                unreadable[i][1]);
    return true;
}

WpUnpacker *wp_unpacker_new(const WpSource *source, GError **error)
{
    g_autoptr(WpUnpacker) unpacker = g_new0(WpUnpacker, 1);
    struct archive *archive = unpacker->archive = archive_read_new();
    unpacker->source = source;
    if (!wp_source_read(source, 0, 16, &unpacker->input, error) ||
        !check_packing(wp_bytes_span(&unpacker->input), error))
        return NULL;
    /* Named one by one, since for some others libarchive would run a program. */
    int (*const supports[])(struct archive *) = {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                                                 archive_read_support_filter_zstd,  archive_read_support_filter_lz4,
                                                 archive_read_support_format_tar,   archive_read_support_format_raw,
                                                 archive_read_support_format_empty};
    for (size_t i = 0; i < G_N_ELEMENTS(supports); i++)
        supports[i](archive);
    if (wp_span_starts_with(wp_bytes_span(&unpacker->input), "PK")) archive_read_support_format_zip(archive);
    unpacker->is_gzip = wp_span_starts_with(wp_bytes_span(&unpacker->input), "\x1f\x8b");
    if (unpacker->is_gzip)
        inflateInit2(&unpacker->gzip, 16 + MAX_WBITS);
    else
        archive_read_set_seek_callback(archive, seek_source);
    if (archive_read_open(archive, unpacker, NULL, unpacker->is_gzip ? read_gzip : read_source, NULL) == ARCHIVE_OK)
        return g_steal_pointer(&unpacker);
    fail_unpacking(unpacker, error);
    return NULL;
}

void wp_unpacker_free(WpUnpacker *unpacker)
{
    archive_read_free(unpacker->archive);
    if (unpacker->is_gzip) inflateEnd(&unpacker->gzip);
    wp_bytes_clear(&unpacker->input);
    g_free(unpacker);
}

bool wp_unpacker_next(WpUnpacker *unpacker, const char **name, GError **error)
{
    for (struct archive_entry *entry;;) {
        const int status = archive_read_next_header(unpacker->archive, &entry);
        *name = NULL;
        if (status == ARCHIVE_EOF) return true;
        if (status < ARCHIVE_WARN) return fail_unpacking(unpacker, error);
        /* Even to skip a member of a tar, all of it must be unpacked. */
        const uint64_t end = (uint64_t)archive_filter_bytes(unpacker->archive, 0) + MAX(archive_entry_size(entry), 0);
        if (!wp_unpacked_size_check(unpacker->source, end, error)) return false;
        const char *path = archive_entry_pathname(entry);
        *name = archive_format(unpacker->archive) == ARCHIVE_FORMAT_RAW ? "" : path ? path : "?";
        const char *slash = strrchr(*name, '/');
        if (archive_entry_filetype(entry) == AE_IFREG && (slash ? slash + 1 : *name)[0] != '.' &&
            !g_str_has_prefix(*name, "__MACOSX/"))
            return true;
    }
}

bool wp_unpacker_read(WpUnpacker *unpacker, WpSpan *piece, GError **error)
{
    const la_ssize_t size = archive_read_data(unpacker->archive, unpacker->output, PIECE);
    if (size < 0) return fail_unpacking(unpacker, error);
    *piece = (WpSpan){unpacker->output, size};
    unpacker->unpacked += size;
    return wp_unpacked_size_check(unpacker->source, unpacker->unpacked, error);
}

uint64_t wp_unpacker_position(const WpUnpacker *unpacker)
{
    return unpacker->position;
}
