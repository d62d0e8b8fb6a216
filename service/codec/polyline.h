/* Google's encoded polyline, which routing engines give. */
#pragma once
#include "base/error.h"
#include "geo/geometry.h"

/* Appends the positions, which have so many decimals, to the geometry. */
WP_MUST_USE bool wp_polyline_read(const char *text, unsigned precision, WpGeometry *geometry, GError **error);
