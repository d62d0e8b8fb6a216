/* A postal address, and how it is written. */
#pragma once
#include "model/query.h"

/* The parts of an address, from the smallest. */
typedef enum {
    WP_ADDRESS_HOUSENUMBER,
    WP_ADDRESS_STREET,
    WP_ADDRESS_POSTCODE,
    WP_ADDRESS_CITY,
    WP_ADDRESS_STATE,
    WP_ADDRESS_COUNTRY,
    WP_ADDRESS_COUNTRYCODE,
    WP_ADDRESS_END
} WpAddressPart;

/* The text of each part, which belongs to a batch or is static. `data` is NULL where nothing tells it. */
typedef struct {
    WpSpan of[WP_ADDRESS_END];
} WpPostalAddress;

/* The name of the part in an answer. */
const char *wp_address_part_name(WpAddressPart part);

/* Appends one line, as the country writes it, such as "Arnikaweg 11, 9490 Vaduz, Liechtenstein". `name` comes first,
 * and may be NULL. */
void wp_address_add_label(WpBytes *out, const WpPostalAddress *address, const char *name);
