/* An export's rows, in batches of its target's text. */
#pragma once
#include "export/export.h"

typedef struct {
    const WpTable *table;
    uint32_t row;
    const WpSpan *values; /* of the plan's columns; `data` is NULL for NULL */
} WpExportRow;

typedef struct {
    void (*add)(void *context, const WpExportRow *row, WpBytes *batch);
    /* Gets whole rows, at least one, and may change the batch. */
    bool (*send)(void *context, WpBytes *batch, GError **error);
    void *context;
    size_t batch_size;
} WpRowSink;

/* Sends every match, and counts it. */
WP_MUST_USE bool wp_export_rows(const WpExport *export, const WpRowSink *sink, GError **error);

/* How delimited text is written. */
typedef struct {
    char separator;
    char escapes[256]; /* what follows the backslash for each byte that needs one */
} WpDelimited;

void wp_delimited_add_text(const WpDelimited *dialect, WpSpan text, WpBytes *out);

/* Appends kind, id, lat, lon and name, with a separator after each. */
void wp_delimited_add_start(const WpDelimited *dialect, const WpExportRow *row, WpBytes *out);

/* Appends the typed columns, with a separator before each. */
void wp_delimited_add_values(const WpDelimited *dialect, const WpExportPlan *plan, const WpExportRow *row,
                             WpBytes *out);
