/* Judges a position beside the others of its file or its dataset. It is pure logic. */
#pragma once
#include "base/error.h"
#include "geo/geometry.h"

#define WP_REASON_AT_ZERO "it is at 0,0, far from the other rows, which means that its position is unknown"

/* What is known of some positions, in degrees. It starts as {0}. */
typedef struct {
    uint64_t count, plain, at_zero, beyond_180, swapped, projected;
    WpXy low, high;                  /* around the plain ones */
    double low_beyond, high_beyond;  /* the range of the longitudes over 180 */
    uint64_t near_zero, beside_zero; /* plain ones within a few degrees of 0,0, and within one */
    unsigned quadrants;              /* a bit for each quarter of the globe around 0,0 that has a plain one */
    bool has_fractions;              /* of a degree, other than quarters */
} WpPositionCensus;

/* Whether only the other positions can tell if it is a place: 0,0, and a longitude over 180. */
bool wp_position_may_be_outlier(WpXy position);

void wp_census_add(WpPositionCensus *census, WpXy position);

/* Counts so many positions by their box alone. It is false, and does nothing, if that comes so near 0,0 that each
 * counts. */
bool wp_census_from_box(WpPositionCensus *census, WpBox box, uint64_t count);
/* Whether it lies outside the box of the plain positions by more than that box's size, and by some hundred kilometres.
 * Nothing is far from no positions. */
bool wp_census_is_far(const WpPositionCensus *census, WpXy position);

/* Once all are counted: whether such a position is a place, and where. `dataset` is what the file is added to. */
bool wp_census_resolve(const WpPositionCensus *file, const WpPositionCensus *dataset, WpXy position, WpPoint *point);

/* Whether the position would lie among the dataset's only with its axes exchanged. */
bool wp_census_is_swapped(const WpPositionCensus *dataset, WpXy position);

/* Fails if so many positions are wrong in one way that the rest cannot be trusted. */
WP_MUST_USE bool wp_census_check(const WpPositionCensus *census, bool has_crs, GError **error);

/* The sums of a table's coordinates, for telling a row of totals. It starts as {0}. */
typedef struct {
    WpXy sum;
    uint64_t rows;
} WpCoordinateSum;

static inline void wp_coordinate_sum_add(WpCoordinateSum *sum, WpXy position)
{
    *sum = (WpCoordinateSum){{sum->sum.x + position.x, sum->sum.y + position.y}, sum->rows + 1};
}

/* Whether the position is the sum of several rows, as a sheet may round it. */
bool wp_coordinate_sum_equals(const WpCoordinateSum *sum, WpXy position);
