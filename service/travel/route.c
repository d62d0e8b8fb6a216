#include "travel/route.h"
#include "geo/assembler.h"

/* A heading is taken over so many metres, since the last one or two of a road often bend. */
enum { HEADING_METRES = 12, TURN_DEGREES = 45 };

void wp_itinerary_clear(WpItinerary *self)
{
    wp_paths_clear(&self->line);
    wp_vector_clear(&self->steps);
}

typedef struct {
    WpItinerary *out;
    WpNetwork *network;
    WpPoints points; /* of the arc in hand, in its direction */
    double heading;  /* at the end of the one before */
    WpRoadForm form; /* of that one */
} Tracer;

static void tracer_clear(Tracer *self)
{
    wp_vector_clear(&self->points);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tracer, tracer_clear)

static void load_arc(Tracer *self, const WpRoadEdge *edge, uint32_t arc)
{
    WpPoint point;
    WpSpan rest = wp_network_line(self->network, edge, &point);
    self->points.count = 0;
    do
        wp_vector_push(&self->points, point);
    while (wp_twkb_next(&rest, &point));
    WpPoint *points = self->points.items;
    for (size_t i = 0, last = self->points.count - 1; arc % 2 && i < last; i++, last--) {
        point = points[i];
        points[i] = points[last];
        points[last] = point;
    }
}

/* In degrees clockwise from north, away from one end of the arc in hand. */
static double heading_from(const WpPoints *points, bool is_last)
{
    const ptrdiff_t step = is_last ? -1 : 1;
    const WpPoint *from = points->items + (is_last ? points->count - 1 : 0), *to = from;
    WpRuler ruler = WP_RULER_UNSET;
    for (size_t i = 1; i < points->count && wp_ruler_metres(&ruler, *from, *to) < HEADING_METRES; i++)
        to += step;
    const double east = ((double)to->lon_e7 - from->lon_e7) * cos(from->lat_e7 * WP_RADIANS_PER_UNIT);
    return atan2(east, (double)to->lat_e7 - from->lat_e7) * 180 / G_PI;
}

static const char *turn_name(double degrees)
{
    const double size = fabs(degrees);
    if (size < 20) return "straight";
    if (size < TURN_DEGREES) return degrees < 0 ? "slight_left" : "slight_right";
    if (size < 135) return degrees < 0 ? "left" : "right";
    if (size < 175) return degrees < 0 ? "sharp_left" : "sharp_right";
    return "u_turn";
}

static bool has_choice(WpNetwork *network, uint32_t arc)
{
    unsigned ends = 0;
    WP_FOR_EACH_END(end, network, arc)
    ends++;
    return ends != 2;
}

/* A bend where no other road meets is no turn. A roundabout is one step, and so is a crossing. */
static void add_step(Tracer *self, const WpRoadEdge *edge, uint32_t arc, int32_t cm)
{
    __auto_type steps = &self->out->steps;
    const WpSpan name = wp_network_name(self->network, edge);
    const double turn = remainder(heading_from(&self->points, false) - self->heading, 360);
    const WpRoadForm form = wp_network_form(self->network, edge);
    const bool is_new = !steps->count || form != self->form ||
                        (form == WP_PLAIN_ROAD && (!wp_span_equal(name, steps->items[steps->count - 1].name) ||
                                                   (fabs(turn) >= TURN_DEGREES && has_choice(self->network, arc))));
    const char *words[] = {[WP_PLAIN_ROAD] = turn_name(turn), [WP_ROUNDABOUT] = "roundabout", [WP_FERRY] = "ferry"};
    if (is_new) wp_vector_push(steps, (WpStep){.turn = steps->count ? words[form] : "depart", .name = name});
    self->form = form;
    steps->items[steps->count - 1].cm += cm;
    self->heading = heading_from(&self->points, true) + 180;
}

/* Adds the stretch of an arc between two distances along it. The spots at its ends are added apart. */
static void add_stretch(Tracer *self, uint32_t arc, uint32_t from_cm, uint32_t to_cm)
{
    if (from_cm == to_cm) return;
    const WpRoadEdge *edge = wp_network_edge(self->network, arc / 2);
    load_arc(self, edge, arc);
    add_step(self, edge, arc, (int32_t)(to_cm - from_cm));
    const WpPoint *points = self->points.items;
    WpRuler ruler = WP_RULER_UNSET;
    double cm = 0;
    for (size_t i = 0; i < self->points.count; i++) {
        cm += i ? 100 * wp_ruler_metres(&ruler, points[i - 1], points[i]) : 0;
        if (cm >= from_cm && (cm <= to_cm || to_cm == edge->length_cm)) wp_line_add_point(&self->out->line, points[i]);
    }
}

static void add_roads(Tracer *self, const WpDijkstra *search, WpArrival arrival)
{
    WP_AUTO_VECTOR WpU32Vector path = {0};
    for (uint32_t label = arrival.label; label; label = search->labels.items[label].parent)
        wp_vector_push(&path, label);
    for (size_t i = path.count; i-- > 0 && wp_network_spend(self->network, 16);) {
        const uint32_t arc = search->labels.items[path.items[i]].arc;
        const WpRoadEdge *edge = wp_network_edge(self->network, arc / 2);
        add_stretch(self, arc, path.items[i] <= search->start_labels ? wp_spot_along_arc(&search->start, edge, arc) : 0,
                    i ? edge->length_cm : arrival.along_cm);
    }
}

bool wp_itinerary_trace(WpItinerary *out, WpTrip *trip, const WpDestination *destination, GError **error)
{
    g_auto(Tracer) self = {.out = out, .network = &trip->network};
    const WpSpot *start = &trip->search.start, *end = &destination->spot;
    const bool moves = destination->arrival.label;
    wp_line_add_point(&out->line, start->point);
    if (moves) {
        wp_line_add_point(&out->line, wp_spot_on_road(&trip->network, start));
        add_roads(&self, &trip->search, destination->arrival);
        wp_line_add_point(&out->line, wp_spot_on_road(&trip->network, end));
        wp_line_add_point(&out->line, end->point);
    }
    wp_paths_end(&out->line, WP_PATH_LINE);
    if (!out->steps.count) wp_vector_push(&out->steps, (WpStep){.turn = "depart"});
    out->steps.items[0].cm += moves ? (int32_t)start->walk_cm : 0;
    out->steps.items[out->steps.count - 1].cm += moves ? (int32_t)end->walk_cm : 0;
    wp_vector_push(&out->steps, (WpStep){.turn = "arrive"});
    return wp_network_check(&trip->network, error);
}
