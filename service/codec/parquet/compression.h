/* The codecs of a Parquet file's pages. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

/* The first is the default. */
typedef enum { WP_PARQUET_ZSTD, WP_PARQUET_SNAPPY, WP_PARQUET_GZIP, WP_PARQUET_CODEC_END } WpParquetCodec;

WP_MUST_USE bool wp_parquet_codec_find(const char *name, WpParquetCodec *codec, GError **error);

/* The number that the format has for it. */
int wp_parquet_codec_number(WpParquetCodec codec);

/* What is kept between pages. It starts as {codec}. */
typedef struct {
    WpParquetCodec codec;
    struct ZSTD_CCtx_s *zstd;
    struct libdeflate_compressor *gzip;
    WpBytes packed;
} WpPageCompressor;

void wp_page_compressor_clear(WpPageCompressor *compressor);

/* What a page holds, which decides how much effort is spent on it. The low bytes of degrees are as good as random. */
typedef enum { WP_PAGE_TEXT, WP_PAGE_RECORDS, WP_PAGE_SHAPES, WP_PAGE_DEGREES } WpPageContent;

/* The result lasts until the next call. */
WpSpan wp_page_compress(WpPageCompressor *compressor, WpSpan page, WpPageContent content);

/* These take the format's number for a codec. The first fails for a codec that Waypost does not read, and names it. */
WP_MUST_USE bool wp_page_check_codec(int number, GError **error);
/* Whether so few bytes can unpack to so many. It keeps a damaged header from claiming much memory. */
bool wp_page_can_hold(int number, uint64_t packed_size, uint64_t size);
/* False unless the page has that size. */
bool wp_page_decompress(int number, WpSpan packed, char *page, size_t size);
