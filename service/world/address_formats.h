/* How each country writes an address, and what it is called. Any thread may call. */
#pragma once
#include "base/bytes.h"

/* How a state is abbreviated. */
typedef struct {
    const char *name, *code;
} WpStateCode;

/* What is known of one country. */
typedef struct {
    char country[3];
    const char *languages; /* those spoken there, separated by spaces */
    /* The marks are %r for the street, %h the house number, %p the postcode, %c the city, %s the state, %S its code
     * and %n the country. */
    const char *lines;
    const WpStateCode *states; /* they end with a NULL name */
} WpAddressFormat;

/* For an unknown or empty code it is the commonest format, with no languages. */
const WpAddressFormat *wp_address_format(WpSpan country);

/* The name in that language, or with NULL in the country's own. NULL for an unknown code. It is never freed. */
const char *wp_country_name(WpSpan country, const char *language);

/* cmake/pack_addresses.py writes these, in the order of their codes. */
extern const WpAddressFormat wp_address_formats[];
extern const size_t wp_address_format_count;
