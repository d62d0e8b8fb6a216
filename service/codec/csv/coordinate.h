/* A coordinate as people write it in a cell. */
#pragma once
#include "geo/geometry.h"

/* The two axes. */
typedef enum { WP_AXIS_LAT, WP_AXIS_LON } WpAxis;

/* Reads a decimal with a point or a comma, or degrees, minutes and seconds, with a sign or a letter of the axis's
 * hemisphere. Typeset signs, spaces and digits count as plain ones. It does not check the range. */
bool wp_coordinate_parse(WpSpan text, WpAxis axis, double *value);

/* 1 for N or North, -1 for S or South, likewise for the other axis, and otherwise 0. */
int wp_hemisphere_parse(WpSpan text, WpAxis axis);

/* Reads well-known text, a GeoJSON geometry, or two coordinates of which the latitude comes first unless `lon_first`.
 */
bool wp_position_parse(WpSpan text, bool lon_first, WpGeometry *geometry);
