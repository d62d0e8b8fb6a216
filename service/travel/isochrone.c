/* The roads are drawn on a grid with the time at which each is reached. Every other cell is walked to from its nearest
 * road, as a place would be. The area is the outline of the cells that are reached in time. */
#include "travel/isochrone.h"
#include "geo/assembler.h"

enum { CELLS_ACROSS_MAX = 360, CELL_METRES_MIN = 12, NO_ROAD = 8000 };

typedef struct {
    float ms;            /* at which its nearest road is reached */
    int16_t east, north; /* the cells from here to that road */
} Cell;

/* Metres east and north of the origin. */
typedef struct {
    double x, y;
} Position;

typedef struct {
    WpRoadSearch search;
    WpTrip *trip;
    WpPoint origin;
    double east_metres; /* in one unit of longitude */
    Position low, high;
    double cell_metres;
    int width, height; /* with a border that no road is drawn on */
    Cell *cells;
    uint8_t *marks;
} Grid;

/* A cell's marks are whether it is inside, and for each side whether an outline has passed it. */
enum { INSIDE = 1 << 4 };

static void grid_clear(Grid *self)
{
    g_free(self->cells);
    g_free(self->marks);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grid, grid_clear)

static Position position_of(const Grid *self, WpPoint point)
{
    return (Position){(double)wp_units_east(self->origin.lon_e7, point.lon_e7) * self->east_metres,
                      ((double)point.lat_e7 - self->origin.lat_e7) * WP_METRES_PER_UNIT};
}

/* -1 for the border and what is beyond. */
static ptrdiff_t cell_at(const Grid *self, Position at)
{
    const double x = (at.x - self->low.x) / self->cell_metres, y = (at.y - self->low.y) / self->cell_metres;
    return x >= 1 && y >= 1 && x < self->width - 1 && y < self->height - 1 ? (int)y * (ptrdiff_t)self->width + (int)x
                                                                           : -1;
}

static void extend_bounds(Grid *self, Position at)
{
    self->low = (Position){MIN(self->low.x, at.x), MIN(self->low.y, at.y)};
    self->high = (Position){MAX(self->high.x, at.x), MAX(self->high.y, at.y)};
}

static void lay_out(Grid *self)
{
    const WpDijkstra *search = &self->trip->search;
    WpNetwork *network = &self->trip->network;
    for (size_t number = 1; number < search->labels.count && wp_network_spend(network, 1); number++) {
        const uint32_t edge = search->labels.items[number].arc / 2;
        const WpBox box = wp_road_node_box(wp_network_node(network, 0, edge / WP_BOX_BATCH), edge % WP_BOX_BATCH);
        extend_bounds(self, position_of(self, (WpPoint){box.west, box.south}));
        extend_bounds(self, position_of(self, (WpPoint){box.east, box.north}));
    }
    /* The plane stretches what lies nearer to the pole. */
    const double reach = (double)wp_dijkstra_reach_mm(search, search->limit_ms) / 1000 * 1.1,
                 walk = MIN(WP_JOIN_METRES_MAX, search->limit_ms / WP_WALK_MS_PER_CM / 100);
    self->low = (Position){MAX(self->low.x - walk, -reach), MAX(self->low.y - walk, -reach)};
    self->high = (Position){MIN(self->high.x + walk, reach), MIN(self->high.y + walk, reach)};
    const double width = self->high.x - self->low.x, height = self->high.y - self->low.y;
    const double cell = self->cell_metres = MAX(MAX(width, height) / CELLS_ACROSS_MAX, CELL_METRES_MIN);
    /* The origin is in the middle of a cell. */
    self->low = (Position){(floor(self->low.x / cell) - 1.5) * cell, (floor(self->low.y / cell) - 1.5) * cell};
    self->width = (int)(width / cell) + 5;
    self->height = (int)(height / cell) + 5;
    const size_t count = (size_t)self->width * self->height;
    self->marks = g_malloc0(count);
    self->cells = g_new(Cell, count);
    for (size_t i = 0; i < count; i++)
        self->cells[i] = (Cell){INFINITY, NO_ROAD, NO_ROAD};
    network->meter.steps += count / 2;
}

/* The times along an edge, from its first end. */
typedef struct {
    double ms, ms_per_metre;
    double not_before_ms; /* what lies behind the start is not reached by the label that begins there */
} Times;

static void draw_edge(Grid *self, uint32_t number, Times times)
{
    WpNetwork *network = &self->trip->network;
    WpPoint from, to;
    WpSpan rest = wp_network_line(network, wp_network_edge(network, number), &from);
    WpRuler ruler = WP_RULER_UNSET;
    for (to = from; wp_twkb_next(&rest, &to) && wp_network_spend(network, 1); from = to) {
        const Position a = position_of(self, from), b = position_of(self, to);
        const double metres = wp_ruler_metres(&ruler, from, to);
        const int steps = (int)(1.5 * metres / self->cell_metres) + 1;
        for (int step = 0; step <= steps; step++) {
            const double share = (double)step / steps, ms = times.ms + share * metres * times.ms_per_metre;
            const ptrdiff_t at = cell_at(self, (Position){a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)});
            if (at < 0 || ms < times.not_before_ms) continue;
            Cell *cell = &self->cells[at];
            if (ms < cell->ms || (cell->east == NO_ROAD && !wp_is_fragment(network, number))) *cell = (Cell){(float)ms};
        }
        times.ms += metres * times.ms_per_metre;
    }
}

static void draw_reached(Grid *self)
{
    const WpDijkstra *search = &self->trip->search;
    WpNetwork *network = &self->trip->network;
    for (size_t number = 1; number < search->labels.count && !network->error; number++) {
        const WpArcLabel *label = &search->labels.items[number];
        const WpRoadEdge *edge = wp_network_edge(network, label->arc / 2);
        const WpEdgeUse use = edge->uses[network->mode];
        if (!use.can_be_joined || !edge->length_cm) continue;
        const double pace = 100.0 * use.time_ms / edge->length_cm;
        draw_edge(self, label->arc / 2,
                  (Times){.ms = label->ms + (label->arc % 2 ? (double)use.time_ms : 0),
                          .ms_per_metre = label->arc % 2 ? -pace : pace,
                          .not_before_ms = search->start.walk_cm * WP_WALK_MS_PER_CM - pace});
    }
}

/* What is beside a road that is not reached, such as the far bank of a river, is not reached either. */
static void draw_other(WpRoadSearch *search, uint32_t edge)
{
    draw_edge((Grid *)search, edge, (Times){.ms = INFINITY});
}

static inline void take_if_nearer(Cell *cell, Cell other, int east, int north)
{
    other.east = (int16_t)(other.east + east);
    other.north = (int16_t)(other.north + north);
    if (other.east * other.east + other.north * other.north < cell->east * cell->east + cell->north * cell->north)
        *cell = other;
}

/* Gives each cell its nearest road, in one sweep up and one down. It is Danielsson's distance transform. */
static void spread(Grid *self)
{
    const int width = self->width;
    for (int way = 1; way >= -1; way -= 2)
        for (int y = way > 0 ? 1 : self->height - 2; y > 0 && y < self->height - 1; y += way) {
            Cell *row = self->cells + (ptrdiff_t)y * width;
            for (int x = 1; x < width - 1; x++) {
                take_if_nearer(&row[x], row[x - way * width], 0, -way);
                take_if_nearer(&row[x], row[x - 1], -1, 0);
            }
            for (int x = width - 2; x > 0; x--)
                take_if_nearer(&row[x], row[x + 1], 1, 0);
        }
}

static void mark_inside(Grid *self)
{
    const WpDijkstra *search = &self->trip->search;
    for (size_t i = 0; i < (size_t)self->width * self->height; i++) {
        const Cell cell = self->cells[i];
        const double metres = sqrt(cell.east * cell.east + cell.north * cell.north) * self->cell_metres;
        const bool is_inside =
            metres <= WP_JOIN_METRES_MAX && cell.ms + 100 * WP_WALK_MS_PER_CM * metres <= search->limit_ms;
        self->marks[i] = is_inside ? INSIDE : 0;
    }
    /* The walk from the origin to its road is inside too, as far as the time allows. */
    const Position road = position_of(self, wp_spot_on_road(&self->trip->network, &search->start));
    const double share = MIN(1, search->limit_ms / (search->start.walk_cm * WP_WALK_MS_PER_CM + 1));
    const int steps = (int)(search->start.walk_cm / 50.0 / self->cell_metres) + 1;
    for (int step = 0; step <= steps; step++) {
        const ptrdiff_t at = cell_at(self, (Position){road.x * share * step / steps, road.y * share * step / steps});
        if (at >= 0) self->marks[at] = INSIDE;
    }
}

/* The sides of a cell, anticlockwise from the east. */
static const struct {
    int x, y;
} sides[4] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};

static ptrdiff_t step_to(const Grid *self, unsigned side)
{
    return (ptrdiff_t)sides[side % 4].y * self->width + sides[side % 4].x;
}

static WpPoint middle_of_side(const Grid *self, ptrdiff_t cell, unsigned side)
{
    const ptrdiff_t column = cell % self->width, row = cell / self->width;
    const double x = self->low.x + ((double)column + 0.5 + sides[side].x / 2.0) * self->cell_metres,
                 y = self->low.y + ((double)row + 0.5 + sides[side].y / 2.0) * self->cell_metres;
    const double lon = remainder(self->origin.lon_e7 + x / self->east_metres, 2.0 * WP_LON_MAX_E7),
                 lat = self->origin.lat_e7 + y / WP_METRES_PER_UNIT;
    return (WpPoint){(int32_t)lrint(lon), (int32_t)lrint(CLAMP(lat, -WP_LAT_MAX_E7, WP_LAT_MAX_E7))};
}

/* Follows an outline through the middles of the cells' sides, with the inside on its left. Such rings never touch. */
static void trace_ring(Grid *self, ptrdiff_t cell, unsigned side, WpPaths *rings)
{
    const WpPoint start = middle_of_side(self, cell, side);
    for (unsigned before = UINT_MAX; !(self->marks[cell] >> side & 1);) {
        self->marks[cell] |= 1 << side;
        const ptrdiff_t ahead = cell + step_to(self, side + 1), across = ahead + step_to(self, side);
        const int bend = self->marks[across] & INSIDE ? -1 : self->marks[ahead] & INSIDE ? 0 : 1;
        /* Its heading is in eighths of a turn, and a point between two steps with the same one says nothing. */
        const unsigned heading = (2 * side + 8 + bend) % 8;
        if (heading != before) wp_paths_add_point(rings, middle_of_side(self, cell, side));
        before = heading;
        cell = bend < 0 ? across : bend == 0 ? ahead : cell;
        side = (side + 4 + bend) % 4;
    }
    wp_paths_add_point(rings, start);
    wp_paths_end(rings, WP_PATH_OUTER);
}

bool wp_isochrone(WpTrip *trip, WpPaths *polygons, GError **error)
{
    if (!wp_deadline_may_block(trip->network.meter.deadline, error) || !wp_trip_finish(trip, error)) return false;
    const WpPoint origin = trip->search.start.point;
    g_auto(Grid) self = {.trip = trip,
                         .origin = origin,
                         .east_metres = MAX(cos(origin.lat_e7 * WP_RADIANS_PER_UNIT), 0.02) * WP_METRES_PER_UNIT};
    lay_out(&self);
    draw_reached(&self);
    self.search = (WpRoadSearch){.centre = origin,
                                 .metres = hypot(MAX(-self.low.x, self.high.x), MAX(-self.low.y, self.high.y)),
                                 .holds = 1 << trip->network.mode,
                                 .visit = draw_other};
    wp_network_search(&trip->network, &self.search);
    if (!wp_network_check(&trip->network, error)) return false;
    spread(&self);
    mark_inside(&self);

    g_auto(WpPaths) rings = {0};
    for (ptrdiff_t cell = 0; cell < (ptrdiff_t)self.width * self.height; cell++)
        if ((self.marks[cell] & (INSIDE | 1)) == INSIDE && !(self.marks[cell + 1] & INSIDE))
            trace_ring(&self, cell, 0, &rings);
    return wp_assemble_area(&rings, WP_FILL_EVEN_ODD, polygons) ||
           wp_fail(error, WP_ERROR_INVALID, "lat: the area comes too near to a pole to be drawn");
}
