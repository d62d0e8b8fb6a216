#include "codec/parquet/compression.h"
#include <libdeflate.h>
#include <snappy-c.h>
#include <zstd.h>

enum { GZIP_LEVEL = 1, ZSTD_NUMBER = 6, SNAPPY_NUMBER = 1, GZIP_NUMBER = 2 };

/* How many bytes one packed byte can stand for, so that a damaged header cannot claim much memory. */
enum { ZSTD_RATIO_MAX = ZSTD_BLOCKSIZE_MAX / 4, SNAPPY_RATIO_MAX = 32, GZIP_RATIO_MAX = 1032 };

static const struct {
    const char *name;
    int number;
} codecs[WP_PARQUET_CODEC_END] = {{"zstd", ZSTD_NUMBER}, {"snappy", SNAPPY_NUMBER}, {"gzip", GZIP_NUMBER}};

/* A zero is zstd's default. Each row gives up at most a tenth of the size, where that halves the time or better. */
static const struct {
    int level, min_match, hash_log;
} zstd_settings[] = {
    [WP_PAGE_TEXT] = {1, 0, 0},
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

bool wp_page_decompress(int64_t codec_number, WpSpan packed, size_t size, WpBytes *page)
{
    if (codec_number == ZSTD_NUMBER)
        return size <= packed.size * ZSTD_RATIO_MAX && ZSTD_getFrameContentSize(packed.data, packed.size) == size &&
               ZSTD_decompress(wp_bytes_extend(page, size), size, packed.data, packed.size) == size;
    size_t written = size;
    if (codec_number == SNAPPY_NUMBER)
        return size <= packed.size * SNAPPY_RATIO_MAX &&
               snappy_uncompress(packed.data, packed.size, wp_bytes_extend(page, size), &written) == SNAPPY_OK &&
               written == size;
    if (codec_number != GZIP_NUMBER || size > packed.size * GZIP_RATIO_MAX) return false;
    struct libdeflate_decompressor *gzip = libdeflate_alloc_decompressor();
    const bool is_whole = libdeflate_gzip_decompress(gzip, packed.data, packed.size, wp_bytes_extend(page, size), size,
                                                     NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(gzip);
    return is_whole;
}
