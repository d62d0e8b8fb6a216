#include "codec/rings.h"
#include <math.h>
#include <stdlib.h>

enum { VOTES = 7 };

typedef struct {
    const double *xs, *ys;
    int count;
    double area, west, south, east, north;
    json_t *polygon; /* NULL for a hole */
} Ring;

static Ring measure(const double *xs, const double *ys, int count)
{
    Ring ring = {.xs = xs,
                 .ys = ys,
                 .count = count,
                 .area = 0,
                 .west = INFINITY,
                 .south = INFINITY,
                 .east = -INFINITY,
                 .north = -INFINITY};
    for (int i = 0, previous = count - 1; i < count; previous = i++) {
        ring.area += (xs[previous] - xs[i]) * (ys[previous] + ys[i]);
        ring.west = fmin(ring.west, xs[i]);
        ring.east = fmax(ring.east, xs[i]);
        ring.south = fmin(ring.south, ys[i]);
        ring.north = fmax(ring.north, ys[i]);
    }
    ring.area = isnan(ring.area) ? 0 : fabs(ring.area);
    return ring;
}

static bool holds(const Ring *ring, double x, double y)
{
    bool inside = false;
    const double *xs = ring->xs, *ys = ring->ys;
    for (int i = 0, j = ring->count - 1; i < ring->count; j = i++)
        if ((ys[i] > y) != (ys[j] > y)) inside ^= x < xs[i] + (xs[j] - xs[i]) * (y - ys[i]) / (ys[j] - ys[i]);
    return inside;
}

/* Rings may touch at a vertex, so several vertices vote. */
static bool encloses(const Ring *outer, const Ring *inner)
{
    if (inner->west < outer->west || inner->east > outer->east || inner->south < outer->south ||
        inner->north > outer->north)
        return false;
    const int corners = inner->count - 1, votes = MIN(VOTES, corners);
    int inside = 0;
    for (int vote = 0; vote < votes; vote++) {
        const int64_t at = (int64_t)vote * corners / votes;
        inside += holds(outer, inner->xs[at], inner->ys[at]);
    }
    return 2 * inside > votes;
}

static int largest_first(const void *a, const void *b)
{
    const double left = ((const Ring *)a)->area, right = ((const Ring *)b)->area;
    return (left < right) - (left > right);
}

json_t *wp_rings_nest(const double *xs, const double *ys, int vertex_count, const int *starts, int ring_count,
                      const WpDeadline *deadline, GError **error)
{
    if (!vertex_count || !ring_count) return json_array();
    g_autoptr(json_t) polygons = json_array();
    g_autofree Ring *rings = g_new(Ring, ring_count);
    for (int i = 0; i < ring_count; i++)
        rings[i] =
            measure(xs + starts[i], ys + starts[i], (i + 1 < ring_count ? starts[i + 1] : vertex_count) - starts[i]);
    qsort(rings, ring_count, sizeof *rings, largest_first);
    for (int i = 0; i < ring_count; i++) {
        if (!wp_deadline_check(deadline, error)) return NULL;
        int around = i - 1;
        while (around >= 0 && !encloses(&rings[around], &rings[i]))
            around--;
        json_t *polygon = around >= 0 ? rings[around].polygon : NULL, *positions = json_array();
        if (!polygon) json_array_append_new(polygons, polygon = rings[i].polygon = json_array());
        json_array_append_new(polygon, positions);
        for (int v = 0; v < rings[i].count; v++)
            json_array_append_new(positions, json_pack("[f, f]", rings[i].xs[v], rings[i].ys[v]));
    }
    return g_steal_pointer(&polygons);
}
