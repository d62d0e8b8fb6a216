#include "model/known_keys.h"
#include <string.h>

WpKnownKey wp_known_key(const char *key)
{
    static const char *const texts[WP_KEY_END] = {
        [WP_KEY_NAME] = "name",
        [WP_KEY_BRAND] = "brand",
        [WP_KEY_OPERATOR] = "operator",
        [WP_KEY_PLACE] = "place",
        [WP_KEY_POPULATION] = "population",
        [WP_KEY_WIKI] = "wikidata",
        [WP_KEY_ADMIN_LEVEL] = "admin_level",
        [WP_KEY_BORDER_TYPE] = "border_type",
        [WP_KEY_POSTAL_CODE] = "postal_code",
        [WP_KEY_ISO_COUNTRY] = "ISO3166-1",
        [WP_KEY_ISO_COUNTRY_ALPHA2] = "ISO3166-1:alpha2",
        [WP_KEY_ISO_SUBDIVISION] = "ISO3166-2",
        [WP_KEY_AIRPORT_CODE] = "iata",
        [WP_KEY_HOURS] = "opening_hours",
        [WP_KEY_DISUSED] = "disused",
        [WP_KEY_FORMER] = "was",
        [WP_KEY_ADDR_HOUSENUMBER] = "addr:housenumber",
        [WP_KEY_ADDR_HOUSENAME] = "addr:housename",
        [WP_KEY_ADDR_BLOCK_NUMBER] = "addr:block_number",
        [WP_KEY_ADDR_NEIGHBOURHOOD] = "addr:neighbourhood",
        [WP_KEY_ADDR_QUARTER] = "addr:quarter",
        [WP_KEY_ADDR_STREET] = "addr:street",
        [WP_KEY_ADDR_PLACE] = "addr:place",
        [WP_KEY_ADDR_POSTCODE] = "addr:postcode",
        [WP_KEY_ADDR_CITY] = "addr:city",
        [WP_KEY_ADDR_SUBURB] = "addr:suburb",
        [WP_KEY_ADDR_DISTRICT] = "addr:district",
        [WP_KEY_ADDR_STATE] = "addr:state",
        [WP_KEY_ADDR_PROVINCE] = "addr:province",
        [WP_KEY_ADDR_COUNTRY] = "addr:country",
    };
    for (WpKnownKey known = WP_KEY_NAME; known < WP_KEY_END; known++)
        if (texts[known] && *key == *texts[known] && strcmp(key, texts[known]) == 0) return known;
    if (strcmp(key, "wikipedia") == 0) return WP_KEY_WIKI;
    if (strcmp(key, "icao") == 0) return WP_KEY_AIRPORT_CODE;
    if (strcmp(key, "abandoned") == 0) return WP_KEY_DISUSED;
    static const char *const former[] = {"disused:", "abandoned:", "was:", "demolished:", "razed:", "closed:"};
    for (size_t i = 0; i < sizeof former / sizeof *former; i++)
        if (*key == *former[i] && strncmp(key, former[i], strlen(former[i])) == 0) return WP_KEY_FORMER;
    return WP_KEY_OTHER;
}
