#include "codec/parquet/page.h"
#include "codec/thrift/compact.h"

void wp_parquet_add_page(WpBytes *file, WpParquetChunk *chunk, WpPageCompressor *compressor, WpPage page)
{
    const WpSpan packed = wp_page_compress(compressor, page.bytes, page.content);
    const size_t start = file->size;
    WpCompactWriter header = {.out = file};
    wp_compact_i32(&header, 1, page.type);
    wp_compact_i32(&header, 2, (int64_t)page.bytes.size);
    wp_compact_i32(&header, 3, (int64_t)packed.size);
    wp_compact_begin(&header, page.type == WP_PARQUET_DATA_PAGE ? 5 : 7);
    wp_compact_i32(&header, 1, (int64_t)page.values);
    wp_compact_i32(&header, 2, page.encoding);
    if (page.type == WP_PARQUET_DATA_PAGE) {
        wp_compact_i32(&header, 3, WP_PARQUET_RLE);
        wp_compact_i32(&header, 4, WP_PARQUET_RLE);
        chunk->data_offset = (int64_t)start;
        chunk->values = (int64_t)page.values;
    }
    wp_compact_end(&header);
    wp_compact_end(&header);
    chunk->unpacked_size += (int64_t)(file->size - start + page.bytes.size);
    wp_bytes_add(file, packed.data, packed.size);
}
