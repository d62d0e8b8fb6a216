#include "geo/grid.h"

enum { SIDE_BITS = 5 };
G_STATIC_ASSERT(1 << SIDE_BITS == WP_GRID_SIDE);

/* A cell's size is a power of two, so that finding a cell takes no division. */
typedef struct {
    int64_t from, to;
    unsigned shift;
} Axis;

static inline Axis axis_of(int32_t from, int32_t to)
{
    return (Axis){from, to, g_bit_storage(((int64_t)to - from) >> SIDE_BITS)};
}

static inline unsigned cell_at(Axis axis, int64_t position)
{
    return (CLAMP(position, axis.from, axis.to) - axis.from) >> axis.shift;
}

static inline uint32_t cells_between(Axis axis, int64_t from, int64_t to)
{
    return (uint32_t)((UINT64_C(2) << cell_at(axis, to)) - (UINT64_C(1) << cell_at(axis, from)));
}

typedef struct {
    WpGrid *grid;
    Axis x, y;
    /* The rings that cross each cell's southern side northwards, less those that cross it southwards. */
    int32_t crossings[WP_GRID_SIDE][WP_GRID_SIDE];
} Drawing;

static int64_t lon_at(WpEdge edge, int64_t lat_e7)
{
    return edge.from.lon_e7 + (int64_t)((double)(lat_e7 - edge.from.lat_e7) /
                                        ((double)edge.to.lat_e7 - edge.from.lat_e7) *
                                        ((double)edge.to.lon_e7 - edge.from.lon_e7));
}

static void draw_edge(Drawing *self, WpEdge edge, bool is_ring)
{
    enum { ROUNDING = 2 };
    const WpBox box = wp_box_of_edge(edge);
    for (unsigned row = cell_at(self->y, box.south); row <= cell_at(self->y, box.north); row++) {
        const int64_t south = self->y.from + ((int64_t)row << self->y.shift),
                      north = south + ((int64_t)1 << self->y.shift);
        const bool is_whole = south <= box.south && box.north <= north;
        const int64_t first = is_whole ? box.west : lon_at(edge, MAX(south, box.south)),
                      last = is_whole ? box.east : lon_at(edge, MIN(north, box.north));
        self->grid->rows[row].edges |= cells_between(self->x, MIN(first, last) - ROUNDING, MAX(first, last) + ROUNDING);
        if (is_ring && box.south <= south && south < box.north)
            self->crossings[row][cell_at(self->x, first)] += edge.to.lat_e7 > edge.from.lat_e7 ? 1 : -1;
    }
}

void wp_grid_draw(WpGrid *grid, WpBox bounds, const WpPaths *paths)
{
    Drawing self = {.grid = grid, .x = axis_of(bounds.west, bounds.east), .y = axis_of(bounds.south, bounds.north)};
    *grid = (WpGrid){0};
    const WpPoint *points = paths->points.items;
    for (size_t number = 0; number < paths->paths.count; number++) {
        const WpPath path = paths->paths.items[number];
        const uint32_t start = wp_path_start(paths->paths.items, number);
        draw_edge(&self, (WpEdge){points[start], points[start]}, false);
        for (uint32_t i = start + 1; i < path.end; i++)
            draw_edge(&self, (WpEdge){points[i - 1], points[i]}, path.role != WP_PATH_LINE);
    }
    for (int row = 0; row < WP_GRID_SIDE && paths->paths.items[0].role != WP_PATH_LINE; row++)
        for (int cell = WP_GRID_SIDE - 1, winding = 0; cell >= 0; cell--) {
            grid->rows[row].inside |= (uint32_t)(winding != 0) << cell;
            winding += self.crossings[row][cell];
        }
}

WpCoverage wp_grid_cover(const WpGrid *grid, WpBox bounds, WpBox box)
{
    const Axis y = axis_of(bounds.south, bounds.north);
    const uint32_t cells = cells_between(axis_of(bounds.west, bounds.east), box.west, box.east);
    const unsigned first = cell_at(y, box.south), last = cell_at(y, box.north);
    for (unsigned row = first; row <= last; row++)
        if (grid->rows[row].edges & cells) return WP_COVERAGE_SOME;
    return grid->rows[first].inside & cells ? WP_COVERAGE_ALL : WP_COVERAGE_NONE;
}
