#include "model/address.h"
#include "base/text.h"

/* The countries that usually write the house number before the street. */
#define NUMBER_FIRST "AU CA DZ FR GB IE IN LK LU MA MC MY NG NZ PH PK SA SG TH TN US VN ZA"

static const char *const part_names[WP_ADDRESS_END] = {"housenumber", "street",  "postcode",   "city",
                                                       "state",       "country", "countrycode"};

/* Fills a part that is still unknown from a row's tag. */
static void take(WpPostalAddress *address, WpAddressPart part, const WpHit *row, const char *key)
{
    const char *text = address->of[part].data ? NULL : wp_batch_text(row->batch, row->row, key);
    if (text && *text) address->of[part] = wp_span_of_text(text);
}

static bool has_value(const WpHit *row, const char *key, const char *values)
{
    const char *value = wp_batch_text(row->batch, row->row, key);
    return value && *value && wp_words_contain(values, value);
}

static void take_boundary(WpPostalAddress *address, const WpHit *boundary)
{
    take(address, WP_ADDRESS_POSTCODE, boundary, "postal_code");
    /* A municipality has level 8 in most countries, and 7 in some. A city that is also a state or a county says so. */
    if (has_value(boundary, "admin_level", "7 8") || has_value(boundary, "place", "city town") ||
        has_value(boundary, "border_type", "city town"))
        take(address, WP_ADDRESS_CITY, boundary, "name");
    if (has_value(boundary, "admin_level", "4")) take(address, WP_ADDRESS_STATE, boundary, "name");
    if (has_value(boundary, "admin_level", "2")) {
        take(address, WP_ADDRESS_COUNTRY, boundary, "name");
        take(address, WP_ADDRESS_COUNTRYCODE, boundary, "ISO3166-1:alpha2");
        take(address, WP_ADDRESS_COUNTRYCODE, boundary, "ISO3166-1");
    }
    /* The code of a subdivision, such as FI-18, begins with its country's. */
    const char *subdivision = wp_batch_text(boundary->batch, boundary->row, "ISO3166-2");
    if (subdivision && g_str_is_ascii(subdivision) && strchr(subdivision, '-') == subdivision + 2 &&
        !address->of[WP_ADDRESS_COUNTRYCODE].data)
        address->of[WP_ADDRESS_COUNTRYCODE] = (WpSpan){subdivision, 2};
}

WpPostalAddress wp_address_of(const WpHit *place, WpLayer layer, const WpHits *boundaries)
{
    WpPostalAddress address = {0};
    if (layer == WP_LAYER_PLACES) take(&address, WP_ADDRESS_HOUSENUMBER, place, "addr:housenumber");
    if (layer != WP_LAYER_BOUNDARIES) {
        take(&address, WP_ADDRESS_STREET, place, layer == WP_LAYER_STREETS ? "name" : "addr:street");
        take(&address, WP_ADDRESS_STREET, place, "addr:place");
        take(&address, WP_ADDRESS_POSTCODE, place, "addr:postcode");
        take(&address, WP_ADDRESS_POSTCODE, place, "postal_code");
        take(&address, WP_ADDRESS_CITY, place, "addr:city");
        take(&address, WP_ADDRESS_STATE, place, "addr:state");
        take(&address, WP_ADDRESS_STATE, place, "addr:province");
    }
    WP_FOR_EACH (boundary, &boundaries->heap)
        take_boundary(&address, boundary);
    take(&address, WP_ADDRESS_COUNTRYCODE, place, "addr:country");
    if (address.of[WP_ADDRESS_COUNTRYCODE].size != 2) address.of[WP_ADDRESS_COUNTRYCODE] = (WpSpan){0};
    return address;
}

json_t *wp_address_json(const WpPostalAddress *address)
{
    json_t *json = json_object();
    for (WpAddressPart part = 0; part < WP_ADDRESS_END; part++)
        if (address->of[part].data)
            json_object_set_new(json, part_names[part], json_stringn(address->of[part].data, address->of[part].size));
    return json;
}

static void add_piece(WpBytes *out, size_t start, const char *separator, WpSpan text)
{
    if (!text.size) return;
    if (out->size > start) wp_bytes_add_text(out, separator);
    wp_bytes_add(out, text.data, text.size);
}

void wp_address_add_label(WpBytes *out, const WpPostalAddress *address, const char *name)
{
    const WpSpan code = address->of[WP_ADDRESS_COUNTRYCODE], number = address->of[WP_ADDRESS_HOUSENUMBER],
                 street = address->of[WP_ADDRESS_STREET], city = address->of[WP_ADDRESS_CITY];
    const WpSpan title = wp_span_of_text(name ? name : "");
    g_autofree char *country = code.data ? g_ascii_strup(code.data, (gssize)code.size) : NULL;
    const bool number_first = country && street.size && number.size && wp_words_contain(NUMBER_FIRST, country);
    const size_t start = out->size;
    if (!street.size || !wp_span_equal(title, street)) add_piece(out, start, "", title);
    add_piece(out, start, ", ", number_first ? number : street);
    add_piece(out, start, street.size ? " " : ", ", number_first ? street : number);
    if (city.size && !wp_span_equal(title, city)) add_piece(out, start, ", ", city);
}
