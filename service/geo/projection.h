/* From a coordinate reference system to longitude and latitude, through PROJ. One thread at a time. */
#pragma once
#include "base/error.h"
#include "geo/geometry.h"

typedef struct WpProjection WpProjection;

/* The name is such as EPSG:3067. */
WP_MUST_USE WpProjection *wp_projection_new(const char *name, GError **error);
void wp_projection_free(WpProjection *projection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpProjection, wp_projection_free)

/* Whether the system's own coordinates are angles too. */
bool wp_projection_is_angular(const WpProjection *projection);

/* A position that cannot be converted becomes infinite. */
void wp_projection_apply(WpProjection *projection, WpGeometry *geometry);
