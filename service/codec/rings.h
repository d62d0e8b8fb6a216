/* A shapefile lists a shape's rings flat. GeoJSON wants each hole with its polygon. */
#pragma once
#include "base/deadline.h"
#include "base/json.h"

/* Returns a MultiPolygon's coordinates. Ring i is the vertices from starts[i] to the next start. Which rings are holes
 * follows from which lie in which, since many writers get the winding wrong. */
WP_MUST_USE json_t *wp_rings_nest(const double *xs, const double *ys, int vertex_count, const int *starts,
                                  int ring_count, const WpDeadline *deadline, GError **error);
