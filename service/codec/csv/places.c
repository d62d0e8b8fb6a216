#include "codec/csv/places.h"
#include "base/text.h"
#include "codec/geojson.h"
#include "world/hours/hours.h"

GStrv wp_csv_place_header(const WpPlaceFormat *format, WpCsvPurpose purpose)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    const bool has_tags = format->tags != WP_TAGS_LEFT_OUT;
    g_strv_builder_add_many(names, "id", "lat", "lon", "name", NULL);
    if (purpose == WP_CSV_ANSWER) g_strv_builder_add(names, "distance_m");
    WP_FOR_EACH (column, &format->columns)
        g_strv_builder_add(names, column->name);
    if (has_tags && purpose == WP_CSV_ANSWER) g_strv_builder_add(names, "tags");
    if (format->with_shapes) g_strv_builder_add(names, "wkt");
    if (format->time.day) g_strv_builder_add_many(names, "hours_state", "hours_until", NULL);
    if (format->is_along) g_strv_builder_add(names, "along_m");
    if (format->is_travel) g_strv_builder_add_many(names, "travel_s", "travel_m", NULL);
    if (format->category_names) g_strv_builder_add(names, "category_name");
    if (format->names_dataset) g_strv_builder_add(names, "dataset");
    if (has_tags && purpose == WP_CSV_DOWNLOAD) g_strv_builder_add(names, "tags");
    return g_strv_builder_end(names);
}

static void add_hours(WpResultWriter *result, const WpHit *hit, const WpLocalTime *time, WpBytes *text)
{
    WpLocalTime until;
    const WpHoursPlace place = wp_batch_hours_place(hit->batch, hit->row);
    const WpHoursState state = wp_hours_state(&place, time, &until);
    wp_result_text(result, wp_span_of_text(wp_hours_state_name(state)));
    text->size = 0;
    if (until.day) wp_local_time_add(text, &until);
    wp_result_text(result, until.day ? wp_bytes_span(text) : (WpSpan){0});
}

/* An import trims a cell, drops an empty one, and takes a first apostrophe for a guard. */
static bool survives_in_cell(WpSpan value)
{
    return value.size && value.data[0] != '\'' && wp_text_trim(value).size == value.size &&
           (uint8_t)value.data[0] != 0xc2 && (uint8_t)value.data[value.size - 1] != 0xa0;
}

static void add_other_tags(WpBytes *out, const WpHit *hit, const WpPlaceFormat *format)
{
    const WpBatch *batch = hit->batch;
    /* With a language, the name's cell may hold a translation, so only the tags tell what the name is. */
    const uint32_t name = format->name_keys[0] ? WP_ABSENT : wp_place_name_pair(format, batch, hit->row);
    wp_bytes_add_byte(out, '{');
    WP_FOR_EACH_PAIR (pair, batch, hit->row) {
        const bool has_cell = pair == name || wp_tag_columns_find(&format->columns, wp_batch_key(batch, pair).data);
        if (has_cell && survives_in_cell(wp_batch_value(batch, pair))) continue;
        if (out->size > 1) wp_bytes_add_byte(out, ',');
        wp_json_add_string(out, wp_batch_key(batch, pair));
        wp_bytes_add_byte(out, ':');
        wp_json_add_string(out, wp_batch_value(batch, pair));
    }
    wp_bytes_add_byte(out, '}');
}

void wp_csv_add_travel(WpResultWriter *result, int32_t ms, int32_t cm)
{
    wp_result_fixed(result, wp_tenths_of_ms(ms), 1);
    wp_result_fixed(result, wp_tenths_of_cm(cm), 1);
}

void wp_csv_add_place(WpResultWriter *result, const WpHit *hit, const WpPlaceFormat *format, WpCsvPurpose purpose)
{
    const WpBatch *batch = hit->batch;
    const bool has_tags = format->tags != WP_TAGS_LEFT_OUT;
    g_auto(WpBytes) text = {0};
    wp_feature_add_id(&text, batch, hit->row);
    wp_result_text(result, wp_bytes_span(&text));
    wp_result_fixed(result, batch->points[hit->row].lat_e7, 7);
    wp_result_fixed(result, batch->points[hit->row].lon_e7, 7);
    wp_result_text(result, wp_place_name(format, batch, hit->row));
    if (purpose == WP_CSV_ANSWER && hit->key.distance_mm < 0) wp_result_null(result);
    if (purpose == WP_CSV_ANSWER && hit->key.distance_mm >= 0)
        wp_result_fixed(result, wp_place_distance_mm(format, hit), 3);
    WpSpan cells[WP_TAG_COLUMNS_MAX];
    wp_place_cells(format, batch, hit->row, cells);
    for (size_t i = 0; i < format->columns.count; i++)
        wp_result_text(result, cells[i]);
    if (has_tags && purpose == WP_CSV_ANSWER) {
        text.size = 0;
        wp_feature_add_tags(&text, batch, hit->row);
        wp_result_text(result, wp_bytes_span(&text));
    }
    if (format->with_shapes) {
        text.size = 0;
        wp_feature_add_wkt(&text, batch, hit->row);
        wp_result_text(result, wp_bytes_span(&text));
    }
    if (format->time.day) add_hours(result, hit, &format->time, &text);
    if (format->is_along) wp_result_fixed(result, hit->key.distance_mm, 3);
    if (format->is_travel) wp_csv_add_travel(result, wp_travel_key_ms(hit->key.distance_mm), hit->travel_cm);
    if (format->category_names) wp_result_text(result, wp_place_category_name(format, batch, hit->row));
    if (format->names_dataset) wp_result_text(result, batch->dataset ? wp_span_of_text(batch->dataset) : (WpSpan){0});
    if (has_tags && purpose == WP_CSV_DOWNLOAD) {
        text.size = 0;
        add_other_tags(&text, hit, format);
        wp_result_text(result, wp_bytes_span(&text));
    }
}
