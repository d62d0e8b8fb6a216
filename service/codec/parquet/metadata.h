/* What the footer of any Parquet file says: its fields, and where their values lie. */
#pragma once
#include "base/json.h"
#include "codec/parquet/schema.h"

enum { WP_PARQUET_FOOTER_MAX = 64 << 20, WP_PARQUET_COLUMNS_MAX = 4096, WP_PARQUET_DEPTH_MAX = 32 };

/* The bytes of a file. */
typedef struct {
    uint64_t size;
    const char *data; /* if they lie in memory; otherwise `read` replaces the contents of `out` with some */
    bool (*read)(void *context, uint64_t offset, size_t size, WpBytes *out, GError **error);
    void *context;
} WpParquetInput;

/* Gives bytes that lie within the file. They last until `buffer` changes. */
WP_MUST_USE bool wp_parquet_input_read(const WpParquetInput *input, uint64_t offset, size_t size, WpBytes *buffer,
                                       WpSpan *bytes, GError **error);

/* What a field's value stands for. The first four have children. */
typedef enum {
    WP_FIELD_STRUCT,
    WP_FIELD_WRAPPER, /* its value is that of its only child, as with the two outer levels of a list */
    WP_FIELD_MAP,     /* a wrapper whose only child is a WP_FIELD_ENTRY */
    WP_FIELD_ENTRY,   /* a key and a value */
    WP_FIELD_PLAIN,   /* no more than its physical type says */
    WP_FIELD_TEXT,
    WP_FIELD_UNSIGNED,
    WP_FIELD_DECIMAL,
    WP_FIELD_DATE,
    WP_FIELD_TIME,
    WP_FIELD_TIMESTAMP,
    WP_FIELD_UUID,
    WP_FIELD_FLOAT16,
    WP_FIELD_GEOMETRY,
} WpFieldMeaning;

/* One node of the schema. Its children follow it in the same array. */
typedef struct {
    char *name;        /* clean */
    WpBytes as_member; /* the name in quotes, and a colon */
    char *crs;         /* of a geometry, or NULL */
    WpFieldMeaning meaning;
    int type, repetition;
    uint32_t width;                /* of a value in bytes, or 0 if that varies */
    uint32_t decimals;             /* of a decimal, or of the seconds of a time */
    uint32_t definition, depth;    /* its highest definition level and repetition level */
    uint32_t size;                 /* the number of fields from this one to its last descendant */
    uint32_t column, column_count; /* its leaves */
    bool is_utc;
} WpParquetField;

static inline bool wp_field_is_leaf(const WpParquetField *field)
{
    return field->meaning >= WP_FIELD_PLAIN;
}

#define WP_FOR_EACH_CHILD(child, field)                                                                                \
    for (const WpParquetField *(child) = (field) + 1; (child) < (field) + (field)->size; (child) += (child)->size)

/* The child with this name, or NULL. The field may be NULL. */
const WpParquetField *wp_field_child(const WpParquetField *field, const char *name);

/* Where one column of one row group lies. */
typedef struct {
    uint64_t offset, size, values;
    int codec;
    /* For real numbers, [0] has their range. For geometries, [0] has that of x and [1] that of y. NaN stands for
     * unknown. */
    double least[2], most[2];
} WpColumnChunk;

/* One row group. */
typedef struct {
    uint64_t rows;
    WpColumnChunk *chunks;
} WpParquetGroup;

/* It starts as {0}. */
typedef struct {
    WP_VECTOR(WpParquetField) fields; /* the first is the root */
    WP_VECTOR(WpParquetGroup) groups;
    json_t *notes;          /* the file's own keys and values */
    uint64_t schema_digest; /* the same for files that have the same fields */
    bool is_own;            /* Waypost wrote it */
} WpParquetMetadata;

/* Bytes that break the format fail with WP_ERROR_DAMAGED, and a feature that is not read with WP_ERROR_INVALID. */
WP_MUST_USE bool wp_parquet_metadata_read(WpParquetMetadata *metadata, const WpParquetInput *input, GError **error);
void wp_parquet_metadata_clear(WpParquetMetadata *metadata);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpParquetMetadata, wp_parquet_metadata_clear)

/* Whether a file begins as Parquet does, encrypted or not. */
bool wp_parquet_begins(WpSpan head);
