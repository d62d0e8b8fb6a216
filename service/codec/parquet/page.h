/* Writes one page of a column. */
#pragma once
#include "codec/parquet/footer.h"

/* A page before it is compressed. The type and the encoding are the format's numbers. */
typedef struct {
    WpSpan bytes;
    WpPageContent content;
    int type, encoding;
    size_t values;
} WpPage;

/* Appends it with its header, and notes it in the chunk. */
void wp_parquet_add_page(WpBytes *file, WpParquetChunk *chunk, WpPageCompressor *compressor, WpPage page);
