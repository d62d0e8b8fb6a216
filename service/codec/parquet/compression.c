#include "codec/parquet/compression.h"
#include <libdeflate.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

enum { GZIP_LEVEL = 1 };
enum {
    UNCOMPRESSED_NUMBER,
    SNAPPY_NUMBER,
    GZIP_NUMBER,
    LZO_NUMBER,
    BROTLI_NUMBER,
    LZ4_NUMBER,
    ZSTD_NUMBER,
    LZ4_RAW_NUMBER
};

static const struct {
    const char *name;
    int number;
} codecs[WP_PARQUET_CODEC_END] = {{"zstd", ZSTD_NUMBER}, {"snappy", SNAPPY_NUMBER}, {"gzip", GZIP_NUMBER}};

/* A zero is zstd's default. Each row gives up at most a tenth of the size, where that halves the time or better. */
static const struct {
    int level, min_match, hash_log;
} zstd_settings[] = {
    [WP_PAGE_TEXT] = {1, 6, 12},
    [WP_PAGE_RECORDS] = {-1, 7, 10},
    [WP_PAGE_SHAPES] = {-3, 7, 0},
    [WP_PAGE_DEGREES] = {-100, 0, 0},
};

bool wp_parquet_codec_find(const char *name, WpParquetCodec *codec, GError **error)
{
    for (WpParquetCodec each = 0; each < WP_PARQUET_CODEC_END; each++) {
        if (!g_str_equal(codecs[each].name, name)) continue;
        *codec = each;
        return true;
    }
    return wp_fail(error, WP_ERROR_INVALID, "--parquet-codec: give zstd, snappy or gzip, not \"%.40s\"", name);
}

int wp_parquet_codec_number(WpParquetCodec codec)
{
    return codecs[codec].number;
}

void wp_page_compressor_clear(WpPageCompressor *compressor)
{
    ZSTD_freeCCtx(compressor->zstd);
    libdeflate_free_compressor(compressor->gzip);
    wp_bytes_clear(&compressor->packed);
}

WpSpan wp_page_compress(WpPageCompressor *self, WpSpan page, WpPageContent content)
{
    size_t size;
    if (self->codec == WP_PARQUET_SNAPPY) {
        size = snappy_max_compressed_length(page.size);
        if (snappy_compress(page.data, page.size, wp_bytes_reserve(&self->packed, size), &size) != SNAPPY_OK)
            g_error("snappy has no room");
    } else if (self->codec == WP_PARQUET_GZIP) {
        if (!self->gzip) self->gzip = libdeflate_alloc_compressor(GZIP_LEVEL);
        size = libdeflate_gzip_compress_bound(self->gzip, page.size);
        size = libdeflate_gzip_compress(self->gzip, page.data, page.size, wp_bytes_reserve(&self->packed, size), size);
    } else {
        if (!self->zstd) self->zstd = ZSTD_createCCtx();
        size = ZSTD_compressBound(page.size);
        ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_compressionLevel, zstd_settings[content].level);
        ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_minMatch, zstd_settings[content].min_match);
        ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_hashLog, zstd_settings[content].hash_log);
        size = ZSTD_compress2(self->zstd, wp_bytes_reserve(&self->packed, size), size, page.data, page.size);
        if (ZSTD_isError(size)) g_error("zstd: %s", ZSTD_getErrorName(size));
    }
    return (WpSpan){self->packed.data, size};
}

bool wp_page_check_codec(int number, GError **error)
{
    return (number >= 0 && number <= LZ4_RAW_NUMBER && number != LZO_NUMBER && number != BROTLI_NUMBER) ||
           wp_fail(error, WP_ERROR_INVALID, "Waypost does not read Parquet with %s: write it again with zstd or snappy",
                   number == LZO_NUMBER      ? "LZO"
                   : number == BROTLI_NUMBER ? "Brotli"
                                             : "an unknown codec");
}

bool wp_page_can_hold(int number, uint64_t packed_size, uint64_t size)
{
    static const uint32_t ratios[] = {[UNCOMPRESSED_NUMBER] = 1,
                                      [SNAPPY_NUMBER] = 32,
                                      [GZIP_NUMBER] = 1032,
                                      [LZ4_NUMBER] = 255,
                                      [ZSTD_NUMBER] = ZSTD_BLOCKSIZE_MAX / 4,
                                      [LZ4_RAW_NUMBER] = 255};
    return size <= packed_size * ratios[number];
}

/* A page can be several gzip members, one after another. */
static bool gunzip(WpSpan packed, char *page, size_t size)
{
    struct libdeflate_decompressor *gzip = libdeflate_alloc_decompressor();
    for (size_t taken, given; size && libdeflate_gzip_decompress_ex(gzip, packed.data, packed.size, page, size, &taken,
                                                                    &given) == LIBDEFLATE_SUCCESS;
         size -= given, page += given)
        packed = wp_span_after(packed, taken);
    libdeflate_free_decompressor(gzip);
    return !size;
}

static bool unpack_lz4(WpSpan packed, char *page, size_t size)
{
    return LZ4_decompress_safe(packed.data, page, (int)packed.size, (int)size) == (int)size;
}

/* Hadoop puts the two sizes before each block. */
static bool unpack_hadoop_lz4(WpSpan packed, char *page, size_t size)
{
    while (packed.size >= 8) {
        const size_t given = GUINT32_FROM_BE(wp_load_u32(packed.data)),
                     taken = GUINT32_FROM_BE(wp_load_u32(packed.data + 4));
        if (given > size || taken > packed.size - 8 || !unpack_lz4((WpSpan){packed.data + 8, taken}, page, given))
            return false;
        packed = wp_span_after(packed, 8 + taken);
        page += given;
        size -= given;
    }
    return !size;
}

bool wp_page_decompress(int number, WpSpan packed, char *page, size_t size)
{
    size_t written = size;
    switch (number) {
    case ZSTD_NUMBER:
        return ZSTD_decompress(page, size, packed.data, packed.size) == size;
    case SNAPPY_NUMBER:
        return snappy_uncompress(packed.data, packed.size, page, &written) == SNAPPY_OK && written == size;
    case GZIP_NUMBER:
        return gunzip(packed, page, size);
    case LZ4_NUMBER: /* writers have used this number for both */
        return unpack_hadoop_lz4(packed, page, size) || unpack_lz4(packed, page, size);
    case LZ4_RAW_NUMBER:
        return unpack_lz4(packed, page, size);
    default:
        return packed.size == size && memcpy(page, packed.data, size);
    }
}
