#include "model/address.h"
#include "base/text.h"

/* The countries that usually write the house number before the street. */
#define NUMBER_FIRST "AU CA DZ FR GB IE IN LK LU MA MC MY NG NZ PH PK SA SG TH TN US VN ZA"

static const char *const part_names[WP_ADDRESS_END] = {"housenumber", "street",  "postcode",   "city",
                                                       "state",       "country", "countrycode"};

const char *wp_address_part_name(WpAddressPart part)
{
    return part_names[part];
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
