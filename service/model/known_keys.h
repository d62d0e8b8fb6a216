/* The keys that searches and addresses ask of every row. A batch marks their pairs, so no text is looked up. */
#pragma once

typedef enum {
    WP_KEY_OTHER,
    WP_KEY_NAME,
    WP_KEY_BRAND,
    WP_KEY_OPERATOR,
    WP_KEY_PLACE,
    WP_KEY_POPULATION,
    WP_KEY_WIKI, /* wikidata or wikipedia */
    WP_KEY_ADMIN_LEVEL,
    WP_KEY_BORDER_TYPE,
    WP_KEY_POSTAL_CODE,
    WP_KEY_ISO_COUNTRY,
    WP_KEY_ISO_COUNTRY_ALPHA2,
    WP_KEY_ISO_SUBDIVISION,
    WP_KEY_AIRPORT_CODE,
    WP_KEY_HOURS,
    WP_KEY_DISUSED,   /* or abandoned */
    WP_KEY_FORMER,    /* any key such as disused:shop */
    WP_KEY_ADDR_FULL, /* only in a table */
    WP_KEY_ADDR_HOUSENUMBER,
    WP_KEY_ADDR_HOUSENAME,
    WP_KEY_ADDR_BLOCK_NUMBER,
    WP_KEY_ADDR_NEIGHBOURHOOD,
    WP_KEY_ADDR_QUARTER,
    WP_KEY_ADDR_STREET,
    WP_KEY_ADDR_PLACE,
    WP_KEY_ADDR_POSTCODE,
    WP_KEY_ADDR_CITY,
    WP_KEY_ADDR_SUBURB,
    WP_KEY_ADDR_DISTRICT,
    WP_KEY_ADDR_STATE,
    WP_KEY_ADDR_PROVINCE,
    WP_KEY_ADDR_COUNTRY,
    WP_KEY_END
} WpKnownKey;

enum { WP_KNOWN_KEY_BITS = 5 };
_Static_assert(WP_KEY_END <= 1 << WP_KNOWN_KEY_BITS, "a pair has only these bits for its key");

WpKnownKey wp_known_key(const char *key);
