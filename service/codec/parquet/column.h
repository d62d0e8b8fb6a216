/* Reads the values of one column of one row group, a page at a time. */
#pragma once
#include "codec/parquet/delta.h"
#include "codec/parquet/hybrid.h"
#include "codec/parquet/metadata.h"

/* What the columns of one row group share. It starts with `input` and `memory_max` set. */
typedef struct {
    const WpParquetInput *input;
    uint64_t memory_max, memory; /* of their pages together */
    WpBytes packed;
    GError *failure; /* the first; after it, the column that failed has ended */
} WpPageSource;

/* It starts as {0}, and keeps its buffers from one row group to the next. */
typedef struct {
    /* The entry in hand. Its value is there only if `definition` is the field's, and lasts until the next move. A
     * number is in little-endian, and a boolean is one byte. */
    uint32_t repetition, definition;
    WpSpan value;
    bool has_ended;

    /* The rest is private. */
    WpPageSource *source;
    const WpParquetField *field;
    uint64_t offset, left_in_chunk, left_in_page;
    int codec, encoding;
    WpHybridReader repetitions, definitions, indexes;
    WpDeltaReader deltas, prefixes;
    WpSpan rest;
    size_t position;
    uint64_t number;
    WpBytes page, dictionary_page, joined, levels[2];
    WP_VECTOR(uint32_t) dictionary; /* where each of its texts begins */
} WpColumnReader;

/* Moves to the first entry. */
void wp_column_open(WpColumnReader *column, WpPageSource *source, const WpParquetField *field,
                    const WpColumnChunk *chunk);
void wp_column_move(WpColumnReader *column);
void wp_column_clear(WpColumnReader *column);

/* Fails the source, as damaged in this column. */
void wp_column_refuse(WpColumnReader *column);

static inline bool wp_column_has_value(const WpColumnReader *column)
{
    return column->definition == column->field->definition && !column->has_ended;
}
