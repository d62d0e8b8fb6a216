#include "model/address.h"
#include "world/address_formats.h"

static const char *const part_names[WP_ADDRESS_END] = {"housenumber", "street",  "postcode",   "city",
                                                       "state",       "country", "countrycode"};

const char *wp_address_part_name(WpAddressPart part)
{
    return part_names[part];
}

static WpSpan code_of_state(const WpAddressFormat *format, WpSpan state)
{
    for (const WpStateCode *known = format->states; state.size && known->name; known++)
        if (wp_span_equal(wp_span_of_text(known->name), state)) return wp_span_of_text(known->code);
    return state;
}

void wp_address_add_label(WpBytes *out, const WpPostalAddress *address, const char *name)
{
    static const char marks[] = "hrpcsn"; /* in the order of the parts */
    const WpAddressFormat *format = wp_address_format(address->of[WP_ADDRESS_COUNTRYCODE]);
    const WpSpan title = wp_span_of_text(name ? name : "");
    const size_t start = out->size;
    if (!wp_span_equal(title, address->of[WP_ADDRESS_STREET])) wp_bytes_add(out, title.data, title.size);
    bool needs_comma = true;
    for (const char *at = format->lines, *mark; (mark = strchr(at, '%')); at = mark + 2) {
        const WpAddressPart part = mark[1] == 'S' ? WP_ADDRESS_STATE : (WpAddressPart)(strchr(marks, mark[1]) - marks);
        const WpSpan text = mark[1] == 'S' ? code_of_state(format, address->of[part]) : address->of[part];
        needs_comma |= at + strcspn(at, ",\n") < mark;
        /* A city that is its own state or country is named once. */
        if (!text.size || (part > WP_ADDRESS_STREET && wp_span_equal(text, title)) ||
            (part > WP_ADDRESS_CITY && wp_span_equal(text, address->of[WP_ADDRESS_CITY])))
            continue;
        if (out->size > start) wp_bytes_add_text(out, needs_comma ? ", " : " ");
        wp_bytes_add(out, text.data, text.size);
        needs_comma = false;
    }
}
