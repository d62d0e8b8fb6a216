#include "codec/nominatim/reply.h"
#include "base/number.h"
#include "codec/geojson.h"
#include "codec/geometry.h"
#include "model/manifest.h"

#define NOT_FOUND "Unable to geocode"

WpNominatimFormat wp_nominatim_format_named(const char *name)
{
    static const char *const names[] = {"json", "jsonv2", "geojson", "geocodejson", "xml"};
    WpNominatimFormat format = 0;
    while (format < WP_NOMINATIM_END && !g_str_equal(name, names[format]))
        format++;
    return format;
}

void wp_nominatim_reply_clear(WpNominatimReply *reply)
{
    WP_FOR_EACH (place, &reply->places)
        wp_nominatim_place_clear(place);
    wp_vector_clear(&reply->places);
}

static json_t *degrees_as_text(int32_t e7)
{
    return json_sprintf("%.7f", wp_degrees(e7));
}

static json_t *osm_id_of(const WpNominatimPlace *place)
{
    return place->osm_type ? json_integer(wp_batch_id(place->hit.batch, place->hit.row)) : NULL;
}

/* A shape is written straight into the text, since a country's has a million points. */
static void add_geometry(WpBytes *out, const WpNominatimPlace *place, bool wants_shape)
{
    const WpShape *shape = wants_shape ? wp_batch_shape(place->hit.batch, place->hit.row) : NULL;
    if (shape)
        wp_geojson_add_shape(out, shape);
    else
        wp_geojson_add_point(out, place->point);
}

/* It takes the object over, and leaves it open for more members. */
static void begin_object(WpBytes *out, json_t *object)
{
    wp_json_add(out, object);
    json_decref(object);
    out->size--;
}

static json_t *describe(const WpNominatimReply *reply, const WpNominatimPlace *place)
{
    return json_pack("{s:I, s:s*, s:o*, s:s, s:s, s:i, s:f, s:s, s:s, s:s, s:O*, s:o*, s:o*}", "place_id",
                     (json_int_t)place->place_id, "osm_type", place->osm_type, "osm_id", osm_id_of(place),
                     reply->format == WP_NOMINATIM_JSON ? "class" : "category", place->tag.key, "type",
                     place->tag.value, "place_rank", (int)place->rank, "importance", place->importance, "addresstype",
                     place->address_type, "name", place->name ? place->name : "", "display_name", place->display_name,
                     "address", reply->with_address ? place->address : NULL, "extratags",
                     reply->with_extratags ? wp_nominatim_tags(place, false) : NULL, "namedetails",
                     reply->with_names ? wp_nominatim_tags(place, true) : NULL);
}

static void add_json_place(const WpNominatimReply *reply, const WpNominatimPlace *place, WpBytes *out)
{
    const WpBox box = place->box;
    json_t *object = describe(reply, place);
    json_object_update_new(object,
                           json_pack("{s:s, s:o, s:o, s:[o, o, o, o]}", "licence", reply->licence, "lat",
                                     degrees_as_text(place->point.lat_e7), "lon", degrees_as_text(place->point.lon_e7),
                                     "boundingbox", degrees_as_text(box.south), degrees_as_text(box.north),
                                     degrees_as_text(box.west), degrees_as_text(box.east)));
    begin_object(out, object);
    if (reply->with_geojson) {
        wp_bytes_add_text(out, ",\"geojson\":");
        add_geometry(out, place, true);
    }
    if (reply->with_wkt) {
        wp_bytes_add_text(out, ",\"geotext\":\"");
        wp_feature_add_wkt(out, place->hit.batch, place->hit.row);
        wp_bytes_add_byte(out, '"');
    }
    wp_bytes_add_byte(out, '}');
}

static json_t *describe_geocoding(const WpNominatimReply *reply, const WpNominatimPlace *place)
{
    json_t *object =
        json_pack("{s:I, s:s*, s:o*, s:s, s:s, s:s, s:o*, s:s, s:s*, s:O*, s:o*}", "place_id",
                  (json_int_t)place->place_id, "osm_type", place->osm_type, "osm_id", osm_id_of(place), "osm_key",
                  place->tag.key, "osm_value", place->tag.value, "type", wp_nominatim_level(place->rank), "accuracy",
                  reply->is_reverse ? json_integer(0) : NULL, "label", place->display_name, "name", place->name,
                  "admin", reply->with_address ? place->admin : NULL, "extra",
                  reply->with_extratags ? wp_nominatim_tags(place, false) : NULL);
    if (reply->with_address) json_object_update(object, place->levels);
    return json_pack("{s:o}", "geocoding", object);
}

static void add_feature(const WpNominatimReply *reply, const WpNominatimPlace *place, WpBytes *out)
{
    const bool is_plain = reply->format == WP_NOMINATIM_GEOJSON;
    begin_object(out, json_pack("{s:s, s:o, s:o*}", "type", "Feature", "properties",
                                is_plain ? describe(reply, place) : describe_geocoding(reply, place), "bbox",
                                is_plain ? wp_box_json(place->box) : NULL));
    wp_bytes_add_text(out, ",\"geometry\":");
    add_geometry(out, place, reply->with_geojson);
    wp_bytes_add_byte(out, '}');
}

static void write_json(const WpNominatimReply *reply, WpBytes *out)
{
    const bool has_features = reply->format >= WP_NOMINATIM_GEOJSON, is_list = has_features || !reply->is_reverse;
    if (reply->is_reverse && !reply->places.count) {
        wp_bytes_add_text(out, "{\"error\":\"" NOT_FOUND "\"}");
        return;
    }
    if (reply->format == WP_NOMINATIM_GEOJSON)
        begin_object(out, json_pack("{s:s, s:s}", "type", "FeatureCollection", "licence", reply->licence));
    if (reply->format == WP_NOMINATIM_GEOCODEJSON)
        begin_object(out, json_pack("{s:s, s:{s:s, s:s, s:s, s:s*}}", "type", "FeatureCollection", "geocoding",
                                    "version", "0.1.0", "attribution", reply->licence, "licence",
                                    strstr(reply->licence, "OpenStreetMap") ? "ODbL" : "", "query",
                                    reply->is_reverse ? "" : reply->query));
    wp_bytes_add_text(out, has_features ? ",\"features\":[" : is_list ? "[" : "");
    WP_FOR_EACH (place, &reply->places) {
        if (place != reply->places.items) wp_bytes_add_byte(out, ',');
        (has_features ? add_feature : add_json_place)(reply, place, out);
    }
    wp_bytes_add_text(out, has_features ? "]}" : is_list ? "]" : "");
}

/* XML has no way to write most control characters. */
static void add_escaped(WpBytes *out, const char *text)
{
    g_autoptr(GString) clean = g_string_new(text);
    for (char *at = clean->str; *at; at++)
        if ((uint8_t)*at < ' ') *at = ' ';
    g_string_replace(clean, "\xef\xbf\xbe", " ", 0);
    g_string_replace(clean, "\xef\xbf\xbf", " ", 0);
    g_autofree char *escaped = g_markup_escape_text(clean->str, -1);
    wp_bytes_add_text(out, escaped);
}

/* A NULL value gives none. */
static void add_attribute(WpBytes *out, const char *name, const char *value)
{
    if (!value) return;
    wp_bytes_printf(out, " %s=\"", name);
    add_escaped(out, value);
    wp_bytes_add_byte(out, '"');
}

static void end_element(WpBytes *out, const char *name, const char *text)
{
    wp_bytes_add_byte(out, '>');
    add_escaped(out, text);
    wp_bytes_printf(out, "</%s>", name);
}

static void add_xml_tags(WpBytes *out, const WpNominatimPlace *place, bool wants_names)
{
    g_autoptr(json_t) tags = wp_nominatim_tags(place, wants_names);
    const char *key;
    json_t *value;
    wp_bytes_add_text(out, wants_names ? "<namedetails>" : "<extratags>");
    json_object_foreach (tags, key, value) {
        wp_bytes_add_text(out, wants_names ? "<name" : "<tag");
        add_attribute(out, wants_names ? "desc" : "key", key);
        add_attribute(out, "value", wants_names ? NULL : json_string_value(value));
        end_element(out, wants_names ? "name" : "tag", wants_names ? json_string_value(value) : "");
    }
    wp_bytes_add_text(out, wants_names ? "</namedetails>" : "</extratags>");
}

static void add_xml_attributes(const WpNominatimReply *reply, const WpNominatimPlace *place, WpBytes *out)
{
    const WpBox box = place->box;
    const char *ref = wp_batch_text(place->hit.batch, place->hit.row, "ref");
    wp_bytes_printf(out, " place_id=\"%" G_GINT64_FORMAT "\"", place->place_id);
    if (place->osm_type)
        wp_bytes_printf(out, " osm_type=\"%s\" osm_id=\"%" G_GINT64_FORMAT "\"", place->osm_type,
                        wp_batch_id(place->hit.batch, place->hit.row));
    add_attribute(out, "ref", ref ? ref : place->name);
    wp_bytes_printf(
        out, " lat=\"%.7f\" lon=\"%.7f\" boundingbox=\"%.7f,%.7f,%.7f,%.7f\" place_rank=\"%u\" address_rank=\"%u\"",
        wp_degrees(place->point.lat_e7), wp_degrees(place->point.lon_e7), wp_degrees(box.south), wp_degrees(box.north),
        wp_degrees(box.west), wp_degrees(box.east), place->rank, place->rank);
    g_auto(WpBytes) geojson = {0}, wkt = {0};
    if (reply->with_geojson) add_geometry(&geojson, place, true);
    if (reply->with_wkt) wp_feature_add_wkt(&wkt, place->hit.batch, place->hit.row);
    add_attribute(out, "geojson", geojson.size ? wp_bytes_text(&geojson) : NULL);
    add_attribute(out, "geotext", wkt.size ? wp_bytes_text(&wkt) : NULL);
    if (reply->is_reverse) return;
    add_attribute(out, "display_name", place->display_name);
    add_attribute(out, "class", place->tag.key);
    add_attribute(out, "type", place->tag.value);
    wp_bytes_printf(out, " importance=\"%.6f\"", place->importance);
}

/* In a reverse reply, the details follow the place's element and are not within it. */
static void add_xml_place(const WpNominatimReply *reply, const WpNominatimPlace *place, WpBytes *out)
{
    wp_bytes_add_text(out, reply->is_reverse ? "<result" : "<place");
    add_xml_attributes(reply, place, out);
    if (reply->is_reverse) end_element(out, "result", place->display_name);
    wp_bytes_add_text(out, !reply->is_reverse ? ">" : reply->with_address ? "<addressparts>" : "");
    const char *label;
    json_t *part;
    json_object_foreach (place->address, label, part) {
        if (!reply->with_address) break;
        wp_bytes_printf(out, "<%s", label);
        end_element(out, label, json_string_value(part));
    }
    if (reply->is_reverse && reply->with_address) wp_bytes_add_text(out, "</addressparts>");
    if (reply->with_extratags) add_xml_tags(out, place, false);
    if (reply->with_names) add_xml_tags(out, place, true);
    if (!reply->is_reverse) wp_bytes_add_text(out, "</place>");
}

static void write_xml(const WpNominatimReply *reply, WpBytes *out)
{
    const char *root = reply->is_reverse ? "reversegeocode" : "searchresults";
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *timestamp = g_date_time_format(now, "%a, %d %b %Y %H:%M:%S +00:00");
    wp_bytes_printf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\" ?>\n<%s", root);
    add_attribute(out, "timestamp", timestamp);
    add_attribute(out, "attribution", reply->licence);
    add_attribute(out, "querystring", reply->query ? reply->query : "");
    add_attribute(out, "more_url", reply->more_url);
    add_attribute(out, "exclude_place_ids", reply->excluded);
    add_attribute(out, "viewbox", reply->viewbox);
    wp_bytes_add_text(out, reply->is_reverse && !reply->places.count ? "><error>" NOT_FOUND "</error>" : ">");
    WP_FOR_EACH (place, &reply->places)
        add_xml_place(reply, place, out);
    wp_bytes_printf(out, "</%s>", root);
}

void wp_nominatim_reply_write(const WpNominatimReply *reply, WpBytes *out)
{
    (reply->format == WP_NOMINATIM_XML ? write_xml : write_json)(reply, out);
}
