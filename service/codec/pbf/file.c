#include "codec/pbf/file.h"
#include "codec/pbf/arena.h"
#include "codec/pbf/wire.h"
#include "codec/unpack.h"
#include "osm.pb-c.h"
#include <inttypes.h>
#include <libdeflate.h>
#include <lz4.h>
#include <zstd.h>

enum { USUAL_HEADER = 64 };

struct WpPbfInflater {
    WpBytes packed, block;
    WpArena arena;
    struct libdeflate_decompressor *zlib;
};

WpPbfInflater *wp_pbf_inflater_new(void)
{
    WpPbfInflater *inflater = g_new0(WpPbfInflater, 1);
    inflater->zlib = libdeflate_alloc_decompressor();
    return inflater;
}

void wp_pbf_inflater_free(WpPbfInflater *inflater)
{
    wp_bytes_clear(&inflater->packed);
    wp_bytes_clear(&inflater->block);
    wp_arena_clear(&inflater->arena);
    libdeflate_free_decompressor(inflater->zlib);
    g_free(inflater);
}

/* A blob's fields, by their numbers in fileformat.proto. */
enum { RAW = 1, RAW_SIZE, ZLIB, LZMA, BZIP2, LZ4, ZSTD, FIELD_END };
typedef struct {
    WpSpan data[FIELD_END]; /* `data` is NULL for one that is absent */
    bool has_raw_size;
    int32_t raw_size;
} Blob;

/* protobuf-c would copy the data. */
static bool parse_blob(WpSpan message, Blob *blob)
{
    *blob = (Blob){0};
    for (WpProtobufField field; wp_wire_next(&message, &field);) {
        if (!field.number || (field.number < FIELD_END && field.has_bytes == (field.number == RAW_SIZE))) return false;
        if (field.number < FIELD_END) blob->data[field.number] = field.bytes;
        if (field.number == RAW_SIZE) blob->raw_size = (int32_t)field.value;
        blob->has_raw_size |= field.number == RAW_SIZE;
    }
    return !message.size;
}

static bool decompress(WpPbfInflater *inflater, const Blob *blob, WpSpan *block, GError **error)
{
    const WpSpan *data = blob->data;
    if (data[RAW].data) {
        *block = data[RAW];
        return true;
    }
    if (data[LZMA].data || data[BZIP2].data)
        return wp_fail(error, WP_ERROR_INVALID,
                       "it is compressed with %s, and Waypost reads zlib, lz4 and zstd: write the file again with zlib",
                       data[LZMA].data ? "lzma" : "bzip2");
    if (blob->raw_size < 0 || blob->raw_size > WP_PBF_BLOB_MAX)
        return wp_fail(error, WP_ERROR_INVALID, "it unpacks to %d bytes, and the format's limit is 32 MiB",
                       blob->raw_size);

    const size_t room = blob->has_raw_size ? blob->raw_size : WP_PBF_BLOB_MAX;
    char *out = wp_bytes_reserve(&inflater->block, room + WP_PBF_SLACK);
    size_t size = SIZE_MAX;
    if (data[ZLIB].data) {
        if (libdeflate_zlib_decompress(inflater->zlib, data[ZLIB].data, data[ZLIB].size, out, room, &size))
            size = SIZE_MAX;
    } else if (data[LZ4].data) {
        size = (size_t)LZ4_decompress_safe(data[LZ4].data, out, (int)data[LZ4].size, (int)room);
    } else if (data[ZSTD].data) {
        size = ZSTD_decompress(out, room, data[ZSTD].data, data[ZSTD].size);
    }
    if (size > room || (blob->has_raw_size && size != room))
        return wp_fail(error, WP_ERROR_INVALID, "its compressed data is damaged: download the file again");
    *block = (WpSpan){out, size};
    return true;
}

/* Unpacks the blob in `packed`. */
static bool unpack(WpPbfInflater *inflater, size_t header_size, WpSpan *block, GError **error)
{
    wp_bytes_reserve(&inflater->packed, WP_PBF_SLACK);
    Blob fields;
    if (header_size > inflater->packed.size ||
        !parse_blob(wp_span_after(wp_bytes_span(&inflater->packed), header_size), &fields))
        return wp_fail(error, WP_ERROR_INVALID, "it is damaged: download the file again");
    return decompress(inflater, &fields, block, error);
}

bool wp_pbf_inflate_bytes(WpPbfInflater *inflater, WpSpan bytes, WpSpan *block, GError **error)
{
    inflater->packed.size = 0;
    wp_bytes_add(&inflater->packed, bytes.data, bytes.size);
    return unpack(inflater, bytes.size < 4 ? SIZE_MAX : 4 + (size_t)GUINT32_FROM_BE(wp_load_u32(bytes.data)), block,
                  error);
}

bool wp_pbf_inflate(WpPbfInflater *inflater, WpPbfFile *file, WpPbfBlob *blob, WpSpan *block, GError **error)
{
    if (!wp_source_read(file->source, blob->offset - blob->header_size, blob->header_size + blob->size,
                        &inflater->packed, error))
        return false;
    if (!unpack(inflater, blob->header_size, block, error)) return false;
    if (!blob->was_read) {
        file->unpacked += block->size;
        blob->crc = wp_crc32(0, wp_bytes_span(&inflater->packed));
        blob->was_read = true;
    }
    return wp_unpacked_size_check(file->source, file->unpacked, error);
}

void wp_pbf_file_list_sums(const WpPbfFile *file, WpCrcRanges *sums)
{
    sums->count = 0;
    WP_FOR_EACH (blob, &file->blobs)
        if (blob->was_read)
            wp_vector_push(sums,
                           (WpCrcRange){blob->offset - blob->header_size, blob->header_size + blob->size, blob->crc});
}

bool wp_pbf_refuse_history(GError **error)
{
    return wp_fail(error, WP_ERROR_INVALID,
                   "this is a history file, with old and deleted objects: take one moment from it with "
                   "`osmium time-filter FILE -o now.osm.pbf`");
}

/* Some writers leave a box of zeros, or one that is inside out, where they know none. */
static WpExtent extent_of(const Osm__HeaderBox *box)
{
    const double west = (double)box->left / 1e9, east = (double)box->right / 1e9, south = (double)box->bottom / 1e9,
                 north = (double)box->top / 1e9;
    if (south >= north || west == east || south > 90 || north < -90) return (WpExtent){0};
    return wp_extent_from_degrees(CLAMP(west, -180, 180), MAX(south, -90), CLAMP(east, -180, 180), MIN(north, 90));
}

static bool read_file_header(WpPbfFile *file, WpPbfInflater *inflater, WpPbfBlob blob, bool first, GError **error)
{
    WpSpan block;
    if (!wp_pbf_inflate(inflater, file, &blob, &block, error))
        return wp_fail_prefixed(error, "the header blob at offset %" PRIu64 ": ", blob.offset);
    const Osm__HeaderBlock *header = wp_arena_unpack(&inflater->arena, &osm__header_block__descriptor, block);
    if (!header) return wp_fail(error, WP_ERROR_INVALID, "the header at offset %" PRIu64 " is damaged", blob.offset);

    static const char *const known[] = {"OsmSchema-V0.6", "DenseNodes", "LocationsOnWays", "Sort.Type_then_ID", NULL};
    for (size_t i = 0; i < header->n_required_features; i++) {
        const char *feature = header->required_features[i];
        if (g_str_equal(feature, "HistoricalInformation")) return wp_pbf_refuse_history(error);
        if (!g_strv_contains(known, feature))
            return wp_fail(error, WP_ERROR_INVALID, "the file requires the feature \"%.80s\", which Waypost lacks",
                           feature);
    }
    file->sequence = first && header->has_replication_sequence ? header->replication_sequence : -1;
    file->timestamp = first ? header->replication_timestamp : 0;
    g_free(file->replication_url);
    file->replication_url = first && header->replication_url ? g_utf8_make_valid(header->replication_url, -1) : NULL;
    file->extent = first && header->box ? extent_of(header->box) : (WpExtent){0};
    file->sorted = false;
    for (size_t i = 0; i < header->n_optional_features; i++)
        file->sorted |= first && g_str_equal(header->optional_features[i], "Sort.Type_then_ID");
    return true;
}

static bool refuse_cut(const WpSource *source, uint64_t offset, GError **error)
{
    return wp_fail(error, WP_ERROR_INVALID,
                   "the file is cut short: it ends at %" PRIu64 " bytes, inside the blob at offset %" PRIu64
                   ". Download it again",
                   source->size, offset);
}

/* Reads the blob header at *offset, and moves on to the next. */
static bool walk_blob(WpPbfFile *file, WpPbfInflater *inflater, uint64_t *offset, GError **error)
{
    const WpSource *source = file->source;
    WpBytes *bytes = &inflater->packed;
    const uint64_t start = *offset;
    if (!wp_source_read(source, start, USUAL_HEADER, bytes, error)) return false;
    if (bytes->size < 4) return refuse_cut(source, start, error);
    const uint32_t size = GUINT32_FROM_BE(wp_load_u32(bytes->data));
    const Osm__BlobHeader *header = NULL;
    if (size <= WP_PBF_HEADER_MAX) {
        if (4 + size > bytes->size && !wp_source_read(source, start, 4 + size, bytes, error)) return false;
        if (4 + size > bytes->size) return refuse_cut(source, start, error);
        wp_arena_reset(&inflater->arena);
        header = wp_arena_unpack(&inflater->arena, &osm__blob_header__descriptor, (WpSpan){bytes->data + 4, size});
    }
    if (!header || header->datasize < 0)
        return wp_fail(error, WP_ERROR_INVALID,
                       "the blob header at offset %" PRIu64 " is damaged, or over the format's 64 KiB: download the "
                       "file again",
                       start);
    if (header->datasize > WP_PBF_BLOB_MAX)
        return wp_fail(error, WP_ERROR_INVALID,
                       "the blob at offset %" PRIu64 " has %d bytes, and the format's limit is 32 MiB", start,
                       header->datasize);

    const WpPbfBlob blob = {.offset = start + 4 + size, .size = header->datasize, .header_size = 4 + size};
    *offset = blob.offset + blob.size;
    if (*offset > source->size) return refuse_cut(source, start, error);
    if (g_str_equal(header->type, "OSMHeader")) return read_file_header(file, inflater, blob, start == 0, error);
    if (start == 0) return wp_fail(error, WP_ERROR_INVALID, "the file lacks the OSMHeader blob that begins a PBF");
    if (g_str_equal(header->type, "OSMData")) wp_vector_push(&file->blobs, blob);
    return true;
}

bool wp_pbf_begins(WpSpan start)
{
    return start.size >= 2 && start.data[0] == 0 && start.data[1] == 0;
}

WpPbfFile *wp_pbf_file_open(const WpSource *source, const WpDeadline *deadline, GError **error)
{
    g_autoptr(WpPbfFile) file = g_new(WpPbfFile, 1);
    *file = (WpPbfFile){.source = source};
    g_autoptr(WpPbfInflater) inflater = wp_pbf_inflater_new();
    for (uint64_t offset = 0; offset < source->size;)
        if (!wp_deadline_check(deadline, error) || !walk_blob(file, inflater, &offset, error)) return NULL;
    return g_steal_pointer(&file);
}

void wp_pbf_file_free(WpPbfFile *file)
{
    wp_vector_clear(&file->blobs);
    g_free(file->replication_url);
    g_free(file);
}
