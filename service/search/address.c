#include "search/address.h"
#include "base/text.h"
#include "world/countries.h"

/* Fills a part that is still unknown from a row's tag. */
static void take(WpPostalAddress *address, WpAddressPart part, const WpKnownTags *tags, WpKnownKey key)
{
    const char *text = address->of[part].data ? NULL : wp_known_tag(tags, key);
    if (text && *text) address->of[part] = wp_span_of_text(text);
}

static bool has_value(const WpKnownTags *tags, WpKnownKey key, const char *values)
{
    const char *value = wp_known_tag(tags, key);
    return value && *value && wp_words_contain(values, value);
}

static void take_boundary(WpPostalAddress *address, const WpKnownTags *boundary)
{
    take(address, WP_ADDRESS_POSTCODE, boundary, WP_KEY_POSTAL_CODE);
    /* A municipality has level 8 in most countries, and 7 in some. A city that is also a state or a county says so. */
    if (has_value(boundary, WP_KEY_ADMIN_LEVEL, "7 8") || has_value(boundary, WP_KEY_PLACE, "city town") ||
        has_value(boundary, WP_KEY_BORDER_TYPE, "city town"))
        take(address, WP_ADDRESS_CITY, boundary, WP_KEY_NAME);
    if (has_value(boundary, WP_KEY_ADMIN_LEVEL, "4")) take(address, WP_ADDRESS_STATE, boundary, WP_KEY_NAME);
    if (has_value(boundary, WP_KEY_ADMIN_LEVEL, "2")) {
        take(address, WP_ADDRESS_COUNTRY, boundary, WP_KEY_NAME);
        take(address, WP_ADDRESS_COUNTRYCODE, boundary, WP_KEY_ISO_COUNTRY_ALPHA2);
        take(address, WP_ADDRESS_COUNTRYCODE, boundary, WP_KEY_ISO_COUNTRY);
    }
    /* The code of a subdivision, such as FI-18, begins with its country's. */
    const char *subdivision = wp_known_tag(boundary, WP_KEY_ISO_SUBDIVISION);
    if (subdivision && g_str_is_ascii(subdivision) && strchr(subdivision, '-') == subdivision + 2 &&
        !address->of[WP_ADDRESS_COUNTRYCODE].data)
        address->of[WP_ADDRESS_COUNTRYCODE] = (WpSpan){subdivision, 2};
}

WpPostalAddress wp_address_of(const WpHit *place, WpLayer layer, const WpHits *boundaries)
{
    WpPostalAddress address = {0};
    WpKnownTags tags, of_boundary;
    wp_known_tags_init(&tags, place->batch, place->row);
    if (layer == WP_LAYER_PLACES) take(&address, WP_ADDRESS_HOUSENUMBER, &tags, WP_KEY_ADDR_HOUSENUMBER);
    if (layer != WP_LAYER_BOUNDARIES) {
        take(&address, WP_ADDRESS_STREET, &tags, layer == WP_LAYER_STREETS ? WP_KEY_NAME : WP_KEY_ADDR_STREET);
        take(&address, WP_ADDRESS_STREET, &tags, WP_KEY_ADDR_PLACE);
        take(&address, WP_ADDRESS_POSTCODE, &tags, WP_KEY_ADDR_POSTCODE);
        take(&address, WP_ADDRESS_POSTCODE, &tags, WP_KEY_POSTAL_CODE);
        take(&address, WP_ADDRESS_CITY, &tags, WP_KEY_ADDR_CITY);
        take(&address, WP_ADDRESS_STATE, &tags, WP_KEY_ADDR_STATE);
        take(&address, WP_ADDRESS_STATE, &tags, WP_KEY_ADDR_PROVINCE);
    }
    WP_FOR_EACH (boundary, &boundaries->heap) {
        wp_known_tags_init(&of_boundary, boundary->batch, boundary->row);
        take_boundary(&address, &of_boundary);
    }
    take(&address, WP_ADDRESS_COUNTRYCODE, &tags, WP_KEY_ADDR_COUNTRY);
    if (address.of[WP_ADDRESS_COUNTRYCODE].size != 2) {
        const char *code = wp_country_at(place->batch->points[place->row]);
        address.of[WP_ADDRESS_COUNTRYCODE] = code ? wp_span_of_text(code) : (WpSpan){0};
    }
    return address;
}
