#include "codec/photon.h"
#include "base/text.h"
#include "codec/main_tag.h"

/* Photon calls it a layer in a request, and a type in a reply. */
static const char *type_of(const WpHit *hit, WpLayer layer, const char *key, const char *value)
{
    static const struct {
        const char *type, *places, *levels;
    } types[] = {{"country", "country", "2"},
                 {"state", "state province region", "3 4"},
                 {"county", "county district", "5 6"},
                 {"city", "city town village municipality", "7 8"},
                 {"district", "suburb borough hamlet", "9 10"},
                 {"locality", "quarter neighbourhood locality isolated_dwelling farm square", "11"}};
    const char *level = layer == WP_LAYER_BOUNDARIES ? wp_batch_text(hit->batch, hit->row, "admin_level") : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (level ? wp_words_contain(types[i].levels, level)
                  : g_str_equal(key, "place") && wp_words_contain(types[i].places, value))
            return types[i].type;
    if (layer == WP_LAYER_STREETS) return "street";
    return wp_words_contain("natural waterway landuse boundary", key) ||
                   (g_str_equal(key, "place") && !wp_words_contain("house yes", value))
               ? "other"
               : "house";
}

json_t *wp_photon_feature(const WpHit *hit, WpLayer layer, const char *name, const WpPostalAddress *address)
{
    const WpMainTag tag = wp_main_tag(hit, layer);
    const char *key = tag.key, *value = tag.value, *osm_types[WP_KIND_COUNT] = {"N", "W", "R", NULL};

    const WpShape *shape = wp_batch_shape(hit->batch, hit->row);
    /* Photon's extent goes from the north-west to the south-east. */
    json_t *extent = shape ? json_pack("[f, f, f, f]", wp_degrees(shape->box.west), wp_degrees(shape->box.north),
                                       wp_degrees(shape->box.east), wp_degrees(shape->box.south))
                           : NULL;
    json_t *properties =
        json_pack("{s:s*, s:I, s:s, s:s, s:s, s:s*, s:o*}", "osm_type", osm_types[wp_batch_kind(hit->batch, hit->row)],
                  "osm_id", (json_int_t)wp_batch_id(hit->batch, hit->row), "osm_key", key, "osm_value", value, "type",
                  type_of(hit, layer, key, value), "name", name, "extent", extent);
    for (WpAddressPart part = 0; part < WP_ADDRESS_END; part++)
        if (address->of[part].data)
            json_object_set_new(properties, wp_address_part_name(part),
                                json_stringn(address->of[part].data, address->of[part].size));
    if (layer == WP_LAYER_STREETS) json_object_del(properties, "street");
    const WpPoint point = hit->batch->points[hit->row];
    return json_pack("{s:s, s:o, s:{s:s, s:[f, f]}}", "type", "Feature", "properties", properties, "geometry", "type",
                     "Point", "coordinates", wp_degrees(point.lon_e7), wp_degrees(point.lat_e7));
}

/* The forms are KEY, KEY:VALUE and :VALUE, with ! before the key or the value to leave such places out. */
static bool has_tag(const json_t *properties, const char *text, bool *excludes)
{
    g_auto(GStrv) halves = g_strsplit(text, ":", 2);
    const char *key = halves[0] ? halves[0] : "", *value = halves[0] && halves[1] ? halves[1] : "";
    const bool negates_key = *key == '!', negates_value = *value == '!';
    const bool key_fits = !key[negates_key] || g_str_equal(key + negates_key, wp_json_text(properties, "osm_key"));
    const bool value_fits =
        !value[negates_value] || g_str_equal(value + negates_value, wp_json_text(properties, "osm_value"));
    *excludes = negates_key || (negates_value && !*key);
    return key_fits && (negates_value && !*excludes ? !value_fits : value_fits);
}

/* A place has the one category osm.KEY.VALUE, which osm.KEY includes. */
static bool has_categories(const json_t *properties, const char *list, bool needs_all)
{
    g_autofree char *wider = g_strconcat("osm.", wp_json_text(properties, "osm_key"), NULL),
                    *own = g_strconcat(wider, ".", wp_json_text(properties, "osm_value"), NULL);
    for (WpSpan rest = wp_span_of_text(list), item; wp_text_next_item(&rest, ',', &item);)
        if ((wp_span_equal(item, wp_span_of_text(wider)) || wp_span_equal(item, wp_span_of_text(own))) != needs_all)
            return !needs_all;
    return needs_all;
}

bool wp_photon_feature_passes(const json_t *feature, const WpParameter *parameters, size_t count)
{
    enum { TAG = 1, LAYER = 2, COUNTRY = 4 };
    const json_t *properties = json_object_get(feature, "properties");
    unsigned asked = 0, passed = 0;
    for (const WpParameter *each = parameters; each < parameters + count; each++) {
        const bool is_exclude = g_str_equal(each->name, "exclude");
        if ((is_exclude || g_str_equal(each->name, "include")) &&
            has_categories(properties, each->value, is_exclude) == is_exclude)
            return false;
        const unsigned test = g_str_equal(each->name, "osm_tag")       ? TAG
                              : g_str_equal(each->name, "layer")       ? LAYER
                              : g_str_equal(each->name, "countrycode") ? COUNTRY
                                                                       : 0;
        const char *own = wp_json_text(properties, test == LAYER ? "type" : "countrycode");
        bool excludes = false;
        const bool fits = test == TAG ? has_tag(properties, each->value, &excludes)
                                      : own && g_ascii_strcasecmp(own, each->value) == 0;
        if (excludes && fits) return false;
        asked |= excludes ? 0 : test;
        passed |= fits ? test : 0;
    }
    return passed == asked;
}
