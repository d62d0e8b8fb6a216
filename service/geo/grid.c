/* A grid has a bit for each cell that an edge may meet, row by row from the south-west. Then it has one for each cell
 * that is inside, which counts only where the first is clear. */
#include "geo/grid.h"
#include <string.h>

enum {
    WORD_BITS = 32,
    COARSE_BITS = 5,
    FINE_BITS = 7,
    POINTS_OF_A_FINE_GRID = 1024,
    FINEST_BITS = 9,
    POINTS_OF_THE_FINEST_GRID = 32768
};

/* A cell's size is a power of two, so that finding a cell takes no division. */
typedef struct {
    int64_t from, to;
    unsigned shift;
} Axis;

typedef struct {
    unsigned side;
    Axis x, y;
} Layout;

static inline unsigned side_bits(uint32_t point_count)
{
    /* The finest takes at most a third as much room as the points. */
    if (point_count >= POINTS_OF_THE_FINEST_GRID) return FINEST_BITS;
    return point_count < POINTS_OF_A_FINE_GRID ? COARSE_BITS : FINE_BITS;
}

size_t wp_grid_words(uint32_t point_count)
{
    return ((size_t)2 << 2 * side_bits(point_count)) / WORD_BITS;
}

static inline Layout lay_out(WpBox bounds, uint32_t point_count)
{
    const unsigned bits = side_bits(point_count);
    return (Layout){.side = 1U << bits,
                    .x = {bounds.west, bounds.east, g_bit_storage(((int64_t)bounds.east - bounds.west) >> bits)},
                    .y = {bounds.south, bounds.north, g_bit_storage(((int64_t)bounds.north - bounds.south) >> bits)}};
}

static inline unsigned cell_at(Axis axis, int64_t position)
{
    return (CLAMP(position, axis.from, axis.to) - axis.from) >> axis.shift;
}

/* Those of the bits from `first` through `last` that lie in the word with this number. */
static inline uint32_t bits_in_word(unsigned word, unsigned first, unsigned last)
{
    return (word == first / WORD_BITS ? UINT32_MAX << first % WORD_BITS : UINT32_MAX) &
           (word == last / WORD_BITS ? UINT32_MAX >> (WORD_BITS - 1 - last % WORD_BITS) : UINT32_MAX);
}

typedef struct {
    Layout grid;
    uint32_t *words;
    /* The rings that cross each cell's southern side northwards, less those that cross it southwards. A sum may wrap
     * round, since no spot has 256 rings around it. */
    uint8_t *crossings;
} Drawing;

static int64_t lon_at(WpEdge edge, int64_t lat_e7)
{
    const double along = (double)(lat_e7 - edge.from.lat_e7) / ((double)edge.to.lat_e7 - edge.from.lat_e7);
    return edge.from.lon_e7 + (int64_t)(along * ((double)edge.to.lon_e7 - edge.from.lon_e7));
}

enum { ROUNDING = 2 };

/* The part of a point's cell in which an edge would touch nothing else. */
static WpBox inside_of_cell(const Layout *grid, WpPoint point)
{
    const int64_t west = grid->x.from + ((int64_t)cell_at(grid->x, point.lon_e7) << grid->x.shift),
                  south = grid->y.from + ((int64_t)cell_at(grid->y, point.lat_e7) << grid->y.shift);
    return (WpBox){(int32_t)(west + ROUNDING), (int32_t)(south + 1),
                   (int32_t)(west + ((int64_t)1 << grid->x.shift) - 1 - ROUNDING),
                   (int32_t)(south + ((int64_t)1 << grid->y.shift) - 1)};
}

static void draw_edge(const Drawing *self, WpEdge edge, bool is_ring)
{
    const Layout *grid = &self->grid;
    const WpBox box = wp_box_of_edge(edge);
    for (unsigned row = cell_at(grid->y, box.south), top = cell_at(grid->y, box.north); row <= top; row++) {
        const int64_t south = grid->y.from + ((int64_t)row << grid->y.shift),
                      north = south + ((int64_t)1 << grid->y.shift);
        const bool is_whole = south <= box.south && box.north <= north;
        const int64_t from = is_whole ? box.west : lon_at(edge, MAX(south, box.south)),
                      to = is_whole ? box.east : lon_at(edge, MIN(north, box.north));
        const unsigned first = row * grid->side + cell_at(grid->x, MIN(from, to) - ROUNDING),
                       last = row * grid->side + cell_at(grid->x, MAX(from, to) + ROUNDING);
        for (unsigned word = first / WORD_BITS; word <= last / WORD_BITS; word++)
            self->words[word] |= bits_in_word(word, first, last);
        /* Any of the cells that the edge meets will do, since none of those counts as inside. */
        if (is_ring && box.south <= south && south < box.north)
            self->crossings[first] += edge.to.lat_e7 > edge.from.lat_e7 ? 1 : -1;
    }
}

void wp_grid_draw(uint32_t *words, WpBox bounds, const WpPaths *paths)
{
    const Layout grid = lay_out(bounds, paths->points.count);
    const unsigned cells = grid.side * grid.side;
    const bool has_area = paths->paths.items[0].role != WP_PATH_LINE;
    g_autofree uint8_t *crossings = has_area ? g_new0(uint8_t, cells) : NULL;
    const Drawing self = {.grid = grid, .words = words, .crossings = crossings};
    memset(words, 0, wp_grid_words(paths->points.count) * sizeof *words);
    const WpPoint *points = paths->points.items;
    for (size_t number = 0; number < paths->paths.count; number++) {
        const WpPath path = paths->paths.items[number];
        const uint32_t start = wp_path_start(paths->paths.items, number);
        draw_edge(&self, (WpEdge){points[start], points[start]}, false);
        /* Most edges stay in the cell that the one before ended in. */
        WpBox drawn = WP_BOX_EMPTY;
        for (uint32_t i = start + 1; i < path.end; i++) {
            const WpEdge edge = {points[i - 1], points[i]};
            if (wp_box_contains(drawn, wp_box_of_edge(edge))) continue;
            draw_edge(&self, edge, has_area && path.role != WP_PATH_LINE);
            drawn = inside_of_cell(&grid, edge.to);
        }
    }
    /* The rings are closed, so the crossings of each row add up to none. */
    uint8_t winding = 0;
    for (unsigned first = 0; has_area && first < cells; first += WORD_BITS) {
        uint32_t inside = 0;
        for (unsigned bit = 0; bit < WORD_BITS; bit++)
            inside |= (uint32_t)((winding += crossings[first + bit]) != 0) << bit;
        words[(cells + first) / WORD_BITS] = inside;
    }
}

WpCoverage wp_grid_cover(const uint32_t *words, WpBox bounds, uint32_t point_count, WpBox box)
{
    const Layout grid = lay_out(bounds, point_count);
    const unsigned west = cell_at(grid.x, box.west), east = cell_at(grid.x, box.east),
                   south = cell_at(grid.y, box.south), north = cell_at(grid.y, box.north);
    for (unsigned word = west / WORD_BITS; word <= east / WORD_BITS; word++)
        for (unsigned row = south; row <= north; row++)
            if (words[row * grid.side / WORD_BITS + word] & bits_in_word(word, west, east)) return WP_COVERAGE_SOME;
    const unsigned inside = (grid.side + south) * grid.side + west;
    return words[inside / WORD_BITS] >> inside % WORD_BITS & 1 ? WP_COVERAGE_ALL : WP_COVERAGE_NONE;
}

void wp_grid_prefetch(const uint32_t *words, WpBox bounds, uint32_t point_count, WpBox box)
{
    const Layout grid = lay_out(bounds, point_count);
    const unsigned row = cell_at(grid.y, box.south);
    __builtin_prefetch(&words[row * grid.side / WORD_BITS]);
    __builtin_prefetch(&words[(grid.side + row) * grid.side / WORD_BITS]);
}
