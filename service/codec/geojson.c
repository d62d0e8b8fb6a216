#include "codec/geojson.h"
#include "base/json.h"
#include "base/number.h"
#include "codec/geometry.h"
#include "world/zones.h"

void wp_feature_add_id(WpBytes *out, const WpBatch *batch, uint32_t row)
{
    const WpSpan key = wp_batch_row_key(batch, row);
    if (key.size) {
        wp_bytes_add(out, key.data, key.size);
        return;
    }
    if (wp_batch_kind(batch, row) != WP_KIND_ROW) wp_bytes_add_byte(out, wp_kind_name(wp_batch_kind(batch, row))[0]);
    wp_number_add_integer(out, wp_batch_id(batch, row));
}

bool wp_feature_parse_id(const char *text, WpKind *kind, int64_t *id)
{
    for (*kind = WP_KIND_NODE; *kind < WP_KIND_ROW && *text != wp_kind_name(*kind)[0];)
        ++*kind;
    return g_ascii_string_to_signed(text + (*kind != WP_KIND_ROW), 10, INT64_MIN, INT64_MAX, id, NULL);
}

static inline void add_string(WpBytes *out, WpSpan text, bool plain)
{
    if (!plain) {
        wp_json_add_string(out, text);
        return;
    }
    char *at = wp_bytes_extend(out, text.size + 2);
    *at = '"';
    *(char *)mempcpy(at + 1, text.data, text.size) = '"';
}

void wp_feature_prefetch(const WpBatch *batch, uint32_t row, WpPrefetchStep step)
{
    if (step == WP_PREFETCH_TAGS) {
        __builtin_prefetch(wp_packed_address(batch->tags, wp_batch_tags(batch, row).first));
        __builtin_prefetch(wp_packed_address(batch->category_starts, row));
        return;
    }
    if (step == WP_PREFETCH_PAIRS) __builtin_prefetch(batch->categories + wp_packed_at(batch->category_starts, row));
    WP_FOR_EACH_PAIR (pair, batch, row) {
        if (step == WP_PREFETCH_PAIRS) {
            __builtin_prefetch(wp_packed_address(batch->pairs, pair));
            continue;
        }
        const WpPairInfo info = wp_batch_pair_info(batch, pair);
        const bool is_last = step + 1 == WP_PREFETCH_END;
        __builtin_prefetch(is_last ? wp_dictionary_get(&batch->keys, info.key).data
                                   : wp_packed_address(batch->keys.starts, info.key));
        __builtin_prefetch(is_last ? wp_dictionary_get(&batch->values, info.value).data
                                   : wp_packed_address(batch->values.starts, info.value));
    }
}

void wp_feature_add_tags(WpBytes *out, const WpBatch *batch, uint32_t row)
{
    wp_bytes_add_byte(out, '{');
    const size_t start = out->size;
    WP_FOR_EACH_PAIR (pair, batch, row) {
        const WpPairInfo info = wp_batch_pair_info(batch, pair);
        if (out->size > start) wp_bytes_add_byte(out, ',');
        add_string(out, wp_dictionary_get(&batch->keys, info.key), info.plain);
        wp_bytes_add_byte(out, ':');
        add_string(out, wp_dictionary_get(&batch->values, info.value), info.plain);
    }
    wp_bytes_add_byte(out, '}');
}

void wp_feature_add_wkt(WpBytes *out, const WpBatch *batch, uint32_t row)
{
    const WpShape *shape = wp_batch_shape(batch, row);
    if (shape)
        wp_wkt_add(out, shape);
    else
        wp_wkt_add_point(out, batch->points[row]);
}

void wp_geojson_add_point(WpBytes *out, WpPoint point)
{
    wp_bytes_add_text(out, "{\"type\":\"Point\",\"coordinates\":[");
    wp_number_add_fixed(out, point.lon_e7, 7);
    wp_bytes_add_byte(out, ',');
    wp_number_add_fixed(out, point.lat_e7, 7);
    wp_bytes_add_text(out, "]}");
}

static void add_hours(WpBytes *out, const WpBatch *batch, uint32_t row, const WpLocalTime *time)
{
    WpLocalTime until;
    const WpHoursPlace place = wp_batch_hours_place(batch, row);
    const WpHoursState state = wp_hours_state(&place, time, &until);
    g_auto(WpBytes) text = {0};
    if (until.day) wp_local_time_add(&text, &until);
    wp_feature_add_property(
        out, "hours",
        json_pack("{s:s, s:s?, s:s}", "state", wp_hours_state_name(state), "until",
                  until.day ? wp_bytes_text(&text) : NULL, "tz",
                  time->zone ? g_time_zone_get_identifier(time->zone) : wp_zone_at(place.point)->name));
}

static void add_text_or_null(WpBytes *out, WpSpan text)
{
    if (text.data)
        wp_json_add_string(out, text);
    else
        wp_bytes_add_text(out, "null");
}

static void add_column(WpBytes *out, const WpTagColumn *column, WpSpan value)
{
    wp_bytes_add_byte(out, ',');
    wp_json_add_string(out, wp_span_of_text(column->name));
    wp_bytes_add_byte(out, ':');
    if (!value.data || column->type == WP_VALUE_TEXT) {
        add_text_or_null(out, value);
        return;
    }
    wp_bytes_add(out, value.data, value.size);
    /* GIS programs take a column's type from its first values. */
    if (column->type == WP_VALUE_REAL && !strchr(value.data, '.')) wp_bytes_add_text(out, ".0");
}

static void add_columns(WpBytes *out, const WpPlaceFormat *format, const WpBatch *batch, uint32_t row)
{
    WpSpan cells[WP_TAG_COLUMNS_MAX];
    wp_place_cells(format, batch, row, cells);
    for (size_t i = 0; i < format->columns.count; i++)
        add_column(out, &format->columns.items[i], cells[i]);
}

static void add_tags_as(WpBytes *out, const WpBatch *batch, uint32_t row, WpTagsForm form)
{
    g_auto(WpBytes) text = {0};
    wp_bytes_add_text(out, form == WP_TAGS_LEFT_OUT ? ",\"tags\":null" : ",\"tags\":");
    if (form != WP_TAGS_LEFT_OUT) wp_feature_add_tags(form == WP_TAGS_AS_TEXT ? &text : out, batch, row);
    if (form == WP_TAGS_AS_TEXT) wp_json_add_string(out, wp_bytes_span(&text));
}

void wp_geojson_add_travel(WpBytes *out, int32_t ms, int32_t cm)
{
    wp_bytes_add_text(out, ",\"travel_s\":");
    wp_number_add_fixed(out, wp_tenths_of_ms(ms), 1);
    wp_bytes_add_text(out, ",\"travel_m\":");
    wp_number_add_fixed(out, wp_tenths_of_cm(cm), 1);
}

void wp_feature_add(WpBytes *out, const WpHit *hit, const WpPlaceFormat *format)
{
    const WpBatch *batch = hit->batch;
    const uint32_t row = hit->row;
    wp_bytes_add_text(out, "{\"type\":\"Feature\",\"id\":");
    if (wp_batch_row_key(batch, row).size) {
        wp_json_add_string(out, wp_batch_row_key(batch, row));
    } else {
        wp_bytes_add_byte(out, '"');
        wp_feature_add_id(out, batch, row);
        wp_bytes_add_byte(out, '"');
    }
    wp_bytes_add_text(out, ",\"geometry\":");
    const WpShape *shape = format->with_shapes ? wp_batch_shape(batch, row) : NULL;
    if (shape)
        wp_geojson_add_shape(out, shape);
    else
        wp_geojson_add_point(out, batch->points[row]);
    wp_bytes_add_text(out, ",\"properties\":{\"name\":");
    const uint32_t name = wp_place_name_pair(format, batch, row);
    if (name != WP_ABSENT)
        add_string(out, wp_batch_value(batch, name), wp_batch_pair_info(batch, name).plain);
    else
        wp_bytes_add_text(out, "null");
    const WpSpan category = wp_batch_category(batch, row);
    if (!format->has_own_category) wp_bytes_add_text(out, category.data ? ",\"category\":" : ",\"category\":null");
    if (!format->has_own_category && category.data) add_string(out, category, true);
    if (format->category_names) {
        wp_bytes_add_text(out, ",\"category_name\":");
        add_text_or_null(out, wp_place_category_name(format, batch, row));
    }
    if (format->names_dataset) {
        wp_bytes_add_text(out, ",\"dataset\":");
        add_text_or_null(out, batch->dataset ? wp_span_of_text(batch->dataset) : (WpSpan){0});
    }
    if (format->is_along) {
        wp_bytes_add_text(out, ",\"along_m\":");
        wp_number_add_fixed(out, hit->key.distance_mm, 3);
    }
    if (hit->key.distance_mm >= 0) {
        wp_bytes_add_text(out, ",\"distance_m\":");
        wp_number_add_fixed(out, wp_place_distance_mm(format, hit), 3);
    }
    if (format->is_travel) wp_geojson_add_travel(out, wp_travel_key_ms(hit->key.distance_mm), hit->travel_cm);
    if (format->columns.count) add_columns(out, format, batch, row);
    if (wp_place_has_tags_member(format)) add_tags_as(out, batch, row, format->tags);
    wp_bytes_add_text(out, "}}");
    if (format->time.day) add_hours(out, batch, row, &format->time);
}

static void begin_property(WpBytes *out, const char *name)
{
    out->size -= strlen("}}");
    wp_bytes_add_byte(out, ',');
    add_string(out, wp_span_of_text(name), true);
    wp_bytes_add_byte(out, ':');
}

void wp_feature_add_text(WpBytes *out, const char *name, WpSpan text)
{
    begin_property(out, name);
    wp_json_add_string(out, text);
    wp_bytes_add_text(out, "}}");
}

void wp_feature_add_address(WpBytes *out, const WpPostalAddress *address)
{
    begin_property(out, "address");
    wp_bytes_add_byte(out, '{');
    for (WpAddressPart part = 0; part < WP_ADDRESS_END; part++) {
        if (!address->of[part].data) continue;
        if (out->data[out->size - 1] != '{') wp_bytes_add_byte(out, ',');
        add_string(out, wp_span_of_text(wp_address_part_name(part)), true);
        wp_bytes_add_byte(out, ':');
        wp_json_add_string(out, address->of[part]);
    }
    wp_bytes_add_text(out, "}}}");
}

void wp_feature_add_match(WpBytes *out, const char *level, unsigned confidence_percent)
{
    begin_property(out, "match");
    wp_bytes_add_text(out, "{\"level\":");
    add_string(out, wp_span_of_text(level), true);
    wp_bytes_add_text(out, ",\"confidence\":");
    wp_number_add_fixed(out, confidence_percent, 2);
    wp_bytes_add_text(out, "}}}");
}

void wp_feature_add_property(WpBytes *out, const char *name, json_t *value)
{
    begin_property(out, name);
    wp_json_add(out, value);
    wp_bytes_add_text(out, "}}");
    json_decref(value);
}
