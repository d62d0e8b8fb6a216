#include "ingest/outliers.h"
#include <math.h>

enum { NEAR_DEGREES = 5, NEIGHBOURING_DEGREES = 30, WIDE_DEGREES = 90, ROWS_FOR_A_PATTERN = 3 };
#define ROUNDING 0.051

static bool is_beyond_180(WpXy position)
{
    return fabs(position.y) <= 90 && position.x > 180 && position.x <= 360;
}

bool wp_position_may_be_outlier(WpXy position)
{
    return (position.x == 0 && position.y == 0) || is_beyond_180(position);
}

void wp_census_add(WpPositionCensus *census, WpXy position)
{
    const double x = position.x, y = position.y;
    census->count++;
    if (is_beyond_180(position)) {
        census->low_beyond = census->beyond_180++ ? fmin(census->low_beyond, x) : x;
        census->high_beyond = fmax(census->high_beyond, x);
        return;
    }
    census->at_zero += x == 0 && y == 0;
    census->swapped += fabs(y) > 90 && fabs(y) <= 180 && fabs(x) <= 90;
    census->projected += !(fabs(x) <= 360 && fabs(y) <= 360);
    if (!(fabs(x) <= 180 && fabs(y) <= 90) || (x == 0 && y == 0)) return;
    const bool is_first = !census->plain++;
    if (is_first || x < census->low.x) census->low.x = x;
    if (is_first || y < census->low.y) census->low.y = y;
    if (is_first || x > census->high.x) census->high.x = x;
    if (is_first || y > census->high.y) census->high.y = y;
    census->near_zero += fabs(x) <= NEAR_DEGREES && fabs(y) <= NEAR_DEGREES;
    census->beside_zero += fabs(x) <= 1 && fabs(y) <= 1;
    census->quadrants |= 1U << (2 * (x < 0) + (y < 0));
    census->has_fractions = census->has_fractions || 4 * x != floor(4 * x) || 4 * y != floor(4 * y);
}

bool wp_census_from_box(WpPositionCensus *census, WpBox box, uint64_t count)
{
    const WpXy low = {wp_degrees(box.west), wp_degrees(box.south)},
               high = {wp_degrees(box.east), wp_degrees(box.north)};
    if (MAX(low.x, low.y) <= NEAR_DEGREES && MIN(high.x, high.y) >= -NEAR_DEGREES) return false;
    *census = (WpPositionCensus){.count = count, .plain = count, .low = low, .high = high, .has_fractions = true};
    return true;
}

static bool is_far_on_axis(double value, double low, double high)
{
    const double margin = MAX(high - low, NEAR_DEGREES);
    return value < low - margin || value > high + margin;
}

bool wp_census_is_far(const WpPositionCensus *census, WpXy position)
{
    if (!census->plain) return false;
    bool is_far = true;
    for (int turns = -1; turns <= 1; turns++)
        is_far &= is_far_on_axis(position.x + 360 * turns, census->low.x, census->high.x);
    return is_far || is_far_on_axis(position.y, census->low.y, census->high.y);
}

bool wp_census_is_swapped(const WpPositionCensus *dataset, WpXy position)
{
    const WpXy other = {position.y, position.x};
    return fabs(other.y) <= 90 && wp_census_is_far(dataset, position) && !wp_census_is_far(dataset, other);
}

bool wp_coordinate_sum_equals(const WpCoordinateSum *sum, WpXy position)
{
    return sum->rows > 1 && fabs(position.x - sum->sum.x) <= ROUNDING && fabs(position.y - sum->sum.y) <= ROUNDING;
}

/* A few rows far beyond the others are typos. Many, or some that go on from the others, show the convention. */
static bool counts_to_360(const WpPositionCensus *census)
{
    if (census->plain && census->low.x < 0) return false;
    return census->beyond_180 >= census->plain ||
           (census->beyond_180 >= ROWS_FOR_A_PATTERN && 10 * census->beyond_180 >= census->plain) ||
           (census->beyond_180 >= ROWS_FOR_A_PATTERN && census->high.x - census->low.x > WIDE_DEGREES) ||
           census->low_beyond - census->high.x < NEIGHBOURING_DEGREES ||
           census->low.x + 360 - census->high_beyond < NEIGHBOURING_DEGREES;
}

/* 0,0 is in the sea, so it is a place only in data that lies near it, or in a grid around it. A stray row nearby does
 * not show that. */
static bool lies_around_zero(const WpPositionCensus *file, const WpPositionCensus *dataset)
{
    const uint64_t plain = file->plain + dataset->plain;
    const uint64_t near = file->near_zero + dataset->near_zero;
    if ((plain < ROWS_FOR_A_PATTERN && !dataset->plain) || 2 * near >= plain ||
        (10 * near >= plain && near >= file->at_zero))
        return true;
    const bool is_grid =
        (file->quadrants | dataset->quadrants) == 0xf && !file->has_fractions && !dataset->has_fractions;
    return file->at_zero == 1 && (is_grid || file->beside_zero + dataset->beside_zero >= ROWS_FOR_A_PATTERN);
}

bool wp_census_resolve(const WpPositionCensus *file, const WpPositionCensus *dataset, WpXy position, WpPoint *point)
{
    *point = (WpPoint){0};
    if (position.x <= 180) return lies_around_zero(file, dataset);
    position.x -= 360;
    return counts_to_360(file) && (file->beyond_180 >= ROWS_FOR_A_PATTERN || !wp_census_is_far(dataset, position)) &&
           wp_point_from_degrees(position.x, position.y, point);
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
