/* Tags that an export lifts into typed columns. */
#pragma once
#include "base/json.h"
#include "model/batch.h"
#include <stdatomic.h>

enum { WP_EXPORT_COLUMNS_MAX = 100, WP_BAD_VALUES_SHOWN = 10 };

/* A type that a column can have, with its name on each server. */
typedef struct {
    const char *name, *in_hive, *in_postgresql;
    /* Appends the value as every target reads it, or is false if it does not fit. */
    bool (*convert)(WpSpan value, WpBytes *out);
    /* A column that no tag fills has this in place of `convert`. It appends the value, or is false for NULL. */
    bool (*derive)(const WpBatch *batch, uint32_t row, WpBytes *out);
} WpExportColumnType;

/* A typed column of the exported table, and the tag that fills it. */
typedef struct {
    char *name, *tag;
    const WpExportColumnType *type;
} WpExportColumn;

/* It starts as {0}, and owns its columns. */
typedef WP_VECTOR(WpExportColumn) WpExportColumns;

/* Appends the columns of a request's `columns` member, which may be NULL. */
WP_MUST_USE bool wp_export_columns_read(json_t *json, WpExportColumns *columns, GError **error);

/* Appends a column called shape, unless one already has that type. */
WP_MUST_USE bool wp_export_columns_add_shape(WpExportColumns *columns, GError **error);
void wp_export_columns_clear(WpExportColumns *columns);

/* The values that did not fit. It starts as {0}. One thread adds, and any may read. */
typedef struct {
    _Atomic uint64_t count;
    struct {
        char id[WP_ROW_KEY_MAX + 1], column[64], value[256];
    } first[WP_BAD_VALUES_SHOWN];
} WpBadValues;

void wp_bad_values_add(WpBadValues *bad, const char *id, const char *column, const char *value);
json_t *wp_bad_values_json(const WpBadValues *bad);
void wp_bad_values_restore(WpBadValues *bad, const json_t *first, uint64_t count);
