#include "export/columns.h"
#include "base/number.h"
#include "base/text.h"
#include "codec/geojson.h"
#include "model/names.h"

#define FIXED_COLUMNS "kind id lat lon name tags geom"

static bool convert_string(WpSpan value, WpBytes *out)
{
    wp_bytes_add(out, value.data, value.size);
    return true;
}

static bool convert_whole(WpSpan value, int64_t min, int64_t max, WpBytes *out)
{
    value = wp_text_trim(value);
    g_autofree char *text = g_strndup(value.data, value.size);
    int64_t number;
    if (!g_ascii_string_to_signed(text, 10, min, max, &number, NULL)) return false;
    wp_number_add_integer(out, number);
    return true;
}

static bool convert_int(WpSpan value, WpBytes *out)
{
    return convert_whole(value, INT32_MIN, INT32_MAX, out);
}

static bool convert_bigint(WpSpan value, WpBytes *out)
{
    return convert_whole(value, INT64_MIN, INT64_MAX, out);
}

static bool convert_double(WpSpan value, WpBytes *out)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    double number;
    return wp_number_parse(wp_text_trim(value), &number) &&
           convert_string(wp_span_of_text(wp_number_format(text, number)), out);
}

static bool convert_boolean(WpSpan value, WpBytes *out)
{
    value = wp_text_trim(value);
    g_autofree char *word = g_ascii_strdown(value.data, (gssize)value.size);
    const bool yes = g_strv_contains((const char *[]){"yes", "true", "1", NULL}, word);
    return (yes || g_strv_contains((const char *[]){"no", "false", "0", NULL}, word)) &&
           convert_string(wp_span_of_text(yes ? "true" : "false"), out);
}

static bool convert_date(WpSpan value, WpBytes *out)
{
    static const char shape[] = "0000-00-00";
    value = wp_text_trim(value);
    unsigned fields[3] = {0}, *field = fields;
    if (value.size != strlen(shape)) return false;
    for (size_t i = 0; i < value.size; i++) {
        if (shape[i] == '-' ? value.data[i] != '-' : !g_ascii_isdigit(value.data[i])) return false;
        if (shape[i] == '-')
            field++;
        else
            *field = *field * 10 + g_ascii_digit_value(value.data[i]);
    }
    return g_date_valid_dmy(fields[2], fields[1], fields[0]) && convert_string(value, out);
}

static bool derive_category(const WpBatch *batch, uint32_t row, WpBytes *out)
{
    const WpSpan category = wp_batch_category(batch, row);
    return category.data && convert_string(category, out);
}

static bool derive_shape(const WpBatch *batch, uint32_t row, WpBytes *out)
{
    wp_feature_add_wkt(out, batch, row);
    return true;
}

static const WpExportColumnType types[] = {
    {"string", "STRING", "text", convert_string},
    {"int", "INT", "integer", convert_int},
    {"bigint", "BIGINT", "bigint", convert_bigint},
    {"double", "DOUBLE", "double precision", convert_double},
    {"boolean", "BOOLEAN", "boolean", convert_boolean},
    {"date", "DATE", "date", convert_date},
    {"category", "STRING", "text", .derive = derive_category},
    {"shape", "STRING", "text", .derive = derive_shape},
};

void wp_export_columns_clear(WpExportColumns *columns)
{
    WP_FOR_EACH (column, columns) {
        g_free(column->name);
        g_free(column->tag);
    }
    wp_vector_clear(columns);
}

static bool add_column(WpExportColumns *columns, const char *key, const json_t *value, GError **error)
{
    const bool long_form = json_is_object(value);
    const char *tag = long_form ? wp_json_text(value, "tag") : key;
    const char *type_name = long_form ? wp_json_text(value, "type") : json_string_value(value);
    g_autofree char *name = g_strdelimit(g_ascii_strdown(key, -1), ":", '_');
    if (long_form && (!tag || json_object_size(value) != 2))
        return wp_fail(error, WP_ERROR_INVALID, "columns: the long form of \"%.60s\" has just \"tag\" and \"type\"",
                       key);
    if (!wp_name_is_valid(name))
        return wp_fail(error, WP_ERROR_INVALID,
                       "columns: \"%.60s\" cannot name a column. Give up to %d letters, digits and single underscores, "
                       "as in {\"opened\": {\"tag\": \"opening date\", \"type\": \"date\"}}",
                       key, WP_NAME_MAX);
    bool taken = wp_words_contain(FIXED_COLUMNS, name);
    for (unsigned i = 0; i < columns->count; i++)
        taken |= g_str_equal(columns->items[i].name, name);
    if (taken)
        return wp_fail(error, WP_ERROR_INVALID,
                       "columns: the table already has a column %s. Give this one another name, as in {\"other\": "
                       "{\"tag\": \"%s\", \"type\": \"string\"}}",
                       name, key);
    for (const WpExportColumnType *type = types; type < types + G_N_ELEMENTS(types); type++)
        if (g_strcmp0(type->name, type_name) == 0) {
            wp_vector_push(columns,
                           (WpExportColumn){.name = g_steal_pointer(&name), .tag = g_strdup(tag), .type = type});
            return true;
        }
    return wp_fail(error, WP_ERROR_INVALID,
                   "columns: give %s the type string, int, bigint, double, boolean or date, or category or shape",
                   name);
}

bool wp_export_columns_read(json_t *json, WpExportColumns *columns, GError **error)
{
    if (json && (!json_is_object(json) || json_object_size(json) > WP_EXPORT_COLUMNS_MAX))
        return wp_fail(error, WP_ERROR_INVALID,
                       "columns: give up to %d tags with their types, as in {\"population\": \"int\"}",
                       WP_EXPORT_COLUMNS_MAX);
    const char *key;
    json_t *value;
    json_object_foreach (json, key, value)
        if (!add_column(columns, key, value, error)) return false;
    return true;
}

bool wp_export_columns_add_shape(WpExportColumns *columns, GError **error)
{
    WP_FOR_EACH (column, columns)
        if (column->type->derive == derive_shape) return true;
    g_autoptr(json_t) request = json_pack("{s:s}", "shape", "shape");
    return columns->count < WP_EXPORT_COLUMNS_MAX
               ? wp_export_columns_read(request, columns, error)
               : wp_fail(error, WP_ERROR_INVALID, "columns: give up to %d beside the shape", WP_EXPORT_COLUMNS_MAX - 1);
}

void wp_bad_values_add(WpBadValues *bad, const char *id, const char *column, const char *value)
{
    const uint64_t earlier = bad->count;
    if (earlier < WP_BAD_VALUES_SHOWN) {
        g_strlcpy(bad->first[earlier].id, id, sizeof bad->first->id);
        g_strlcpy(bad->first[earlier].column, column, sizeof bad->first->column);
        g_strlcpy(bad->first[earlier].value, value, sizeof bad->first->value);
    }
    bad->count++; /* only now may readers look at it */
}

json_t *wp_bad_values_json(const WpBadValues *bad)
{
    json_t *first = json_array();
    const uint64_t count = bad->count;
    for (uint64_t i = 0; i < MIN(count, WP_BAD_VALUES_SHOWN); i++) {
        g_autofree char *value = g_utf8_make_valid(bad->first[i].value, -1); /* it may be cut within a character */
        json_array_append_new(first, json_pack("{s:s, s:s, s:s}", "id", bad->first[i].id, "column",
                                               bad->first[i].column, "value", value));
    }
    return first;
}

void wp_bad_values_restore(WpBadValues *bad, const json_t *first, uint64_t count)
{
    for (size_t i = 0; i < json_array_size(first); i++) {
        const json_t *one = json_array_get(first, i);
        wp_bad_values_add(bad, wp_json_text(one, "id"), wp_json_text(one, "column"), wp_json_text(one, "value"));
    }
    bad->count = count;
}
