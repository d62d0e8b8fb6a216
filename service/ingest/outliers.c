#include "ingest/doubts.h"
#include <math.h>

enum { NEAR_DEGREES = 5, NEIGHBOURING_DEGREES = 30, WIDE_DEGREES = 90, ROWS_FOR_A_PATTERN = 3 };

bool wp_census_add(WpPositionCensus *census, WpXy position)
{
    const double x = position.x, y = position.y;
    census->count++;
    if (x == 0 && y == 0) return true;
    if (fabs(y) <= 90 && x > 180 && x <= 360) {
        census->low_beyond = census->beyond_180++ ? fmin(census->low_beyond, x) : x;
        census->high_beyond = fmax(census->high_beyond, x);
        return true;
    }
    census->swapped += fabs(y) > 90 && fabs(y) <= 180 && fabs(x) <= 90;
    census->projected += !(fabs(x) <= 360 && fabs(y) <= 360);
    if (!(fabs(x) <= 180 && fabs(y) <= 90)) return false;
    if (!census->plain++) census->low = census->high = position;
    census->low = (WpXy){MIN(census->low.x, x), MIN(census->low.y, y)};
    census->high = (WpXy){MAX(census->high.x, x), MAX(census->high.y, y)};
    census->quadrants |= 1U << (2 * (x < 0) + (y < 0));
    census->any_near_zero |= fabs(x) <= NEAR_DEGREES && fabs(y) <= NEAR_DEGREES;
    return false;
}

/* A few rows far beyond the others are slips. Many, or some that go on from the others, show the convention. */
static bool counts_to_360(const WpPositionCensus *census)
{
    if (census->plain && census->low.x < 0) return false;
    return census->beyond_180 >= census->plain ||
           (census->beyond_180 >= ROWS_FOR_A_PATTERN && 10 * census->beyond_180 >= census->plain) ||
           (census->beyond_180 >= ROWS_FOR_A_PATTERN && census->high.x - census->low.x > WIDE_DEGREES) ||
           census->low_beyond - census->high.x < NEIGHBOURING_DEGREES ||
           census->low.x + 360 - census->high_beyond < NEIGHBOURING_DEGREES;
}

bool wp_census_resolve(const WpPositionCensus *census, WpXy position, WpPoint *point)
{
    if (position.x > 180) return counts_to_360(census) && wp_point_from_degrees(position.x - 360, position.y, point);
    *point = (WpPoint){0};
    const bool is_surrounded = census->quadrants == 0xf;
    return census->plain < ROWS_FOR_A_PATTERN || census->any_near_zero || is_surrounded;
}

bool wp_census_check(const WpPositionCensus *census, bool has_crs, GError **error)
{
    if (2 * census->projected > census->count)
        return wp_fail(
            error, WP_ERROR_INVALID,
            has_crs
                ? "most rows lie outside the globe in that system: check crs="
                : "the coordinates are not degrees. If they are projected, name their system, such as crs=EPSG:3067");
    return (2 * census->swapped <= census->count &&
            (census->swapped < ROWS_FOR_A_PATTERN || 5 * census->swapped < census->count)) ||
           wp_fail(error, WP_ERROR_INVALID,
                   "latitude and longitude look swapped, since %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT
                   " rows have a latitude beyond 90. In a table, exchange the columns with lat= and lon=; GeoJSON has "
                   "the longitude first",
                   census->swapped, census->count);
}
