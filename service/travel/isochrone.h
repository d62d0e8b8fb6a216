/* The area that a trip reaches within its limit. */
#pragma once
#include "travel/trip.h"

/* Appends its polygons, which always hold the origin. The trip is on a road. */
WP_MUST_USE bool wp_isochrone(WpTrip *trip, WpPaths *polygons, GError **error);
