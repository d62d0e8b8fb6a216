/* An export's rows, in chunks of its target's text. */
#pragma once
#include "export/export.h"

/* One place to export, with its values for the typed columns. */
typedef struct {
    const WpBatch *batch;
    uint32_t row;
    const WpSpan *values; /* of the plan's columns; `data` is NULL for NULL */
} WpExportRow;

/* Encodes rows for one kind of server, and sends them a chunk at a time. */
typedef struct {
    void (*add)(void *context, const WpExportRow *row, WpBytes *chunk);
    /* Gets whole rows, at least one, and may change the chunk. */
    bool (*send)(void *context, WpBytes *chunk, GError **error);
    void *context;
    size_t chunk_size;
} WpRowSink;

/* Sends every match, and counts it. */
WP_MUST_USE bool wp_export_rows(const WpExport *export, const WpRowSink *sink, GError **error);

/* How a server wants delimited text to be separated and escaped. */
typedef struct {
    char separator;
    char escapes[256]; /* what follows the backslash for each byte that needs one */
} WpDelimitedFormat;

void wp_delimited_add_text(const WpDelimitedFormat *format, WpSpan text, WpBytes *out);

/* Appends kind, id, lat, lon and name, with a separator after each. */
void wp_delimited_add_start(const WpDelimitedFormat *format, const WpExportRow *row, WpBytes *out);

/* Appends the typed columns, with a separator before each. */
void wp_delimited_add_values(const WpDelimitedFormat *format, const WpExportPlan *plan, const WpExportRow *row,
                             WpBytes *out);
