#include "codec/polyline.h"
#include "base/varint.h"
#include <math.h>

enum { FIRST_CHARACTER = 63, BITS = 5, MORE = 1 << BITS, SHIFT_MAX = 35 };

/* Each number is the zigzag difference from the one before, five bits to a character. */
static bool add_next(const char **text, int64_t *sum)
{
    uint64_t value = 0;
    for (unsigned shift = 0, digit = MORE; digit & MORE; shift += BITS, ++*text) {
        digit = (uint8_t) * *text - FIRST_CHARACTER;
        if (digit >= 2 * MORE || shift > SHIFT_MAX) return false;
        value |= (uint64_t)(digit % MORE) << shift;
    }
    *sum += wp_zigzag_decode(value);
    return true;
}

bool wp_polyline_read(const char *text, unsigned precision, WpGeometry *geometry, GError **error)
{
    const double unit = pow(10, precision);
    int64_t lat = 0, lon = 0;
    for (const char *at = text; *at;) {
        if (!add_next(&at, &lat) || !add_next(&at, &lon))
            return wp_fail(error, WP_ERROR_INVALID,
                           "polyline: it is cut or damaged at character %td; percent-encode it", at - text + 1);
        wp_vector_push(&geometry->positions, (WpXy){(double)lon / unit, (double)lat / unit});
    }
    wp_geometry_end(geometry, WP_PATH_LINE);
    return true;
}
