#include "geo/hilbert.h"

/* The curve's orientation in a square: whether x and y are swapped, and whether both are mirrored. */
enum { SWAPPED = 1, MIRRORED = 2, STEP_BITS = 4 };

/* By orientation, four bits of x and four of y: eight bits of the key, and above them the next orientation. */
static uint16_t steps[4][256];

__attribute__((constructor)) static void fill_steps(void)
{
    for (unsigned entry = 0; entry < 4 * 256; entry++) {
        unsigned orientation = entry >> 8, digits = 0;
        for (int bit = STEP_BITS - 1; bit >= 0; bit--) {
            const unsigned mirror = (orientation & MIRRORED) != 0;
            const unsigned a = (entry >> (STEP_BITS + bit) & 1) ^ mirror, b = (entry >> bit & 1) ^ mirror;
            const unsigned x = orientation & SWAPPED ? b : a, y = orientation & SWAPPED ? a : b;
            digits = digits << 2 | ((3 * x) ^ y);
            if (!y) orientation ^= x ? SWAPPED | MIRRORED : SWAPPED;
        }
        steps[entry >> 8][entry & 255] = (uint16_t)(orientation << 8 | digits);
    }
}

uint64_t wp_hilbert_key(WpPoint point)
{
    /* One unit on both axes keeps cells square in degrees. */
    const uint32_t x = (uint32_t)point.lon_e7 ^ 0x80000000U, y = (uint32_t)point.lat_e7 ^ 0x80000000U;
    uint64_t key = 0;
    unsigned step = 0;
    for (int shift = 32 - STEP_BITS; shift >= 0; shift -= STEP_BITS) {
        step = steps[step >> 8][(x >> shift & 15) << STEP_BITS | (y >> shift & 15)];
        key = key << 8 | (step & 255);
    }
    return key;
}

uint64_t wp_hilbert_key_of_shape(WpPoint point, WpBox box)
{
    enum { CLASS_FACTOR = 10 };
    const int64_t extent = wp_box_longer_side(box);
    const uint64_t key = wp_hilbert_key(point);
    if (extent <= WP_WIDE_E7) return key;
    /* The last sixteenth of the curve lies beyond the south pole, so no point has a key there. */
    const uint64_t size_class =
        (extent > WP_WIDE_E7 * CLASS_FACTOR) + (extent > WP_WIDE_E7 * CLASS_FACTOR * CLASS_FACTOR);
    return UINT64_C(15) << 60 | size_class << 58 | key >> 6;
}
