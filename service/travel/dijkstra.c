#include "travel/dijkstra.h"
#include "base/heap.h"
#include "travel/profile.h"

enum { PAGE_ARCS = 64, FIRST_TABLE_BITS = 6, JUNCTION_STEPS = 3 };

/* A search with this many labels takes about 250 MB. */
enum { LABELS_MAX = 1 << 23 };

#define WALK_CM_PER_MS ((float)(1 / WP_WALK_MS_PER_CM))

/* Marks the slot of an arc that was reached but may not be entered. No label has this number. */
#define CLOSED UINT32_MAX

static inline bool is_earlier(const uint64_t *a, const uint64_t *b)
{
    return *a < *b;
}
WP_DEFINE_HEAP(earliest_first, uint64_t, is_earlier)

/* The page with this number, or the free one where it belongs. */
static inline WpLabelPage *find_page(const WpDijkstra *self, uint32_t number)
{
    uint32_t at = number * 0x9e3779b1U >> (32 - self->page_bits);
    while (self->pages[at].number != number && self->pages[at].number)
        at = (at + 1) % (1U << self->page_bits);
    return &self->pages[at];
}

static uint32_t add_page(WpDijkstra *self, uint32_t number)
{
    const uint32_t first = self->slots.count;
    memset(wp_vector_reserve(&self->slots, PAGE_ARCS), 0, PAGE_ARCS * sizeof(uint32_t));
    self->slots.count += PAGE_ARCS;
    *find_page(self, number) = (WpLabelPage){number, first};
    const size_t size = (size_t)1 << self->page_bits;
    if (4 * self->slots.count / PAGE_ARCS <= size) return first;
    g_autofree WpLabelPage *old = self->pages;
    self->page_bits += 2;
    self->pages = g_new0(WpLabelPage, 4 * size);
    for (size_t i = 0; i < size; i++)
        if (old[i].number) *find_page(self, old[i].number) = old[i];
    return first;
}

/* It is valid until the next call. The slot of the opposite arc lies beside it. */
static inline uint32_t *make_slot(WpDijkstra *self, uint32_t arc)
{
    const WpLabelPage *page = find_page(self, arc / PAGE_ARCS + 1);
    const uint32_t first = G_LIKELY(page->number) ? page->first : add_page(self, arc / PAGE_ARCS + 1);
    return &self->slots.items[first + arc % PAGE_ARCS];
}

static inline uint32_t read_slot(const WpDijkstra *self, uint32_t arc)
{
    const WpLabelPage *page = find_page(self, arc / PAGE_ARCS + 1);
    return page->number ? self->slots.items[page->first + arc % PAGE_ARCS] : 0;
}

static int64_t estimate_to_goal(const WpDijkstra *self, WpNetwork *network, const WpRoadEdge *edge, uint32_t arc)
{
    WpPoint end;
    WpSpan rest = wp_network_line(network, edge, &end);
    while (arc % 2 == 0 && wp_twkb_next(&rest, &end))
        network->meter.steps++;
    return (int64_t)((double)wp_distance_mm(&self->goal, end) * self->goal_ms_per_mm);
}

/* Returns the label's number. With `goes_on`, it is queued for the time at which it reaches the arc's end. */
static inline uint32_t add_label(WpDijkstra *self, WpNetwork *network, const WpRoadEdge *edge, WpArcLabel label,
                                 bool goes_on)
{
    const uint32_t number = self->labels.count, time_ms = edge->uses[network->mode].time_ms;
    wp_vector_push(&self->labels, label);
    if (G_UNLIKELY((float)edge->length_cm > self->top_cm_per_ms * (float)(time_ms + 1)))
        self->top_cm_per_ms = (float)edge->length_cm / (float)(time_ms + 1);
    const int32_t end_cm = label.cm + (int32_t)edge->length_cm;
    const float lead_cm = (float)end_cm - (float)(label.ms + (int32_t)time_ms) * WALK_CM_PER_MS;
    self->farthest_cm = MAX(self->farthest_cm, end_cm);
    self->lead_cm = MAX(self->lead_cm, lead_cm);
    if (!goes_on) return number;
    int64_t due_ms = (int64_t)label.ms + time_ms;
    if (self->goal_ms_per_mm) due_ms += estimate_to_goal(self, network, edge, label.arc);
    if (due_ms > self->limit_ms) return number;
    wp_network_prefetch(network, edge->next[~label.arc % 2] / 2);
    wp_heap_push(earliest_first, &self->queue, (uint64_t)due_ms << 32 | number);
    return number;
}

/* On foot and by bike, the first to come to a junction enters all of its arcs, and so marks it as done. */
static void enter_all(WpDijkstra *self, WpNetwork *network, WpArcLabel from, uint32_t first, bool is_stopped)
{
    from.arc = first;
    do {
        const WpRoadEdge *edge = wp_network_edge(network, from.arc / 2);
        uint32_t *slot = make_slot(self, from.arc);
        if (*slot) return;
        const bool is_open = edge->uses[network->mode].open >> from.arc % 2 & 1;
        *slot = is_open ? add_label(self, network, edge, from, !slot[from.arc % 2 ? -1 : 1]) : CLOSED;
        from.arc = edge->next[from.arc % 2];
    } while (from.arc != first && !is_stopped);
}

static inline void enter_once(WpDijkstra *self, WpNetwork *network, const WpRoadEdge *edge, WpArcLabel label)
{
    uint32_t *slot = make_slot(self, label.arc);
    for (uint32_t known = *slot; known; known = self->labels.items[known].twin)
        if (self->labels.items[known].trail == label.trail) return;
    label.twin = *slot;
    *slot = add_label(self, network, edge, label, true);
}

/* Where a car may go depends on where it came from. It turns round only where it can do nothing else. */
static void drive_on(WpDijkstra *self, WpNetwork *network, WpArcLabel from, const WpRoadEdge *came_by, uint32_t end)
{
    const WpApproach approach = {end, from.trail};
    const bool has_rules = from.trail || came_by->restricted >> end % 2 & 1;
    bool has_way_on = false;
    from.arc = came_by->uses[WP_TRAVEL_DRIVE].stopped >> end % 2 & 1 ? end : came_by->next[end % 2];
    for (bool is_last = false; !is_last && wp_network_spend(network, 1);) {
        const WpRoadEdge *edge = wp_network_edge(network, from.arc / 2);
        is_last = from.arc == end;
        if (edge->uses[WP_TRAVEL_DRIVE].open >> from.arc % 2 & 1 && !(is_last && has_way_on) &&
            (!has_rules || wp_turn_is_allowed(network, approach, from.arc, &from.trail))) {
            enter_once(self, network, edge, from);
            has_way_on = true;
        }
        from.arc = edge->next[from.arc % 2];
    }
}

static int32_t time_along(const WpNetwork *network, const WpRoadEdge *edge, uint32_t cm)
{
    return cm ? (int32_t)((uint64_t)edge->uses[network->mode].time_ms * cm / edge->length_cm) : 0;
}

/* The end of its edge that a spot is at, if it is at one. */
static bool find_junction(const WpSpot *spot, const WpRoadEdge *edge, uint32_t *end)
{
    *end = 2 * spot->edge + (spot->along_cm > 0);
    return spot->along_cm == 0 || spot->along_cm == edge->length_cm;
}

double wp_top_kmh(WpNetwork *network, WpPoint start, int32_t limit_ms)
{
    const double kmh = wp_mode_top_kmh(network->mode);
    return kmh < WP_FERRY_KMH_MAX && wp_has_ferry_near(network, start, kmh * limit_ms / 3600) ? WP_FERRY_KMH_MAX : kmh;
}

void wp_dijkstra_begin(WpDijkstra *self, WpNetwork *network, const WpSpot *start, int32_t limit_ms, const WpSpot *goal)
{
    *self = (WpDijkstra){.start = *start,
                         .limit_ms = limit_ms,
                         .pages = g_new0(WpLabelPage, 1 << FIRST_TABLE_BITS),
                         .page_bits = FIRST_TABLE_BITS,
                         .top_cm_per_ms = WALK_CM_PER_MS};
    (void)wp_vector_reserve(&self->labels, 1000);
    (void)wp_vector_reserve(&self->slots, 32 * PAGE_ARCS);
    (void)wp_vector_reserve(&self->queue, 120);
    wp_vector_push(&self->labels, (WpArcLabel){0});
    if (goal) {
        self->goal = wp_origin_of(wp_spot_on_road(network, goal));
        /* It stays a little under the truth, since the times of edges are rounded. */
        self->goal_ms_per_mm = 0.99 * 3.6 / wp_top_kmh(network, start->point, limit_ms);
    }
    const WpArcLabel on_road = {.ms = wp_spot_walk_ms(start), .cm = (int32_t)start->walk_cm};
    const WpRoadEdge *edge = wp_network_edge(network, start->edge);
    uint32_t junction;
    if (!find_junction(start, edge, &junction)) {
        for (uint32_t arc = 2 * start->edge; arc <= 2 * start->edge + 1; arc++) {
            const uint32_t behind_cm = wp_spot_along_arc(start, edge, arc);
            const WpArcLabel label = {on_road.ms - time_along(network, edge, behind_cm),
                                      on_road.cm - (int32_t)behind_cm, .arc = arc};
            if (edge->uses[network->mode].open >> arc % 2 & 1)
                self->start_labels = add_label(self, network, edge, label, true);
        }
    } else if (network->mode != WP_TRAVEL_DRIVE) {
        enter_all(self, network, on_road, junction, false);
    } else {
        WP_FOR_EACH_END(arc, network, junction)
        {
            edge = wp_network_edge(network, arc / 2);
            if (edge->uses[WP_TRAVEL_DRIVE].open >> arc % 2 & 1)
                enter_once(self, network, edge, (WpArcLabel){on_road.ms, on_road.cm, .arc = arc});
        }
    }
}

void wp_dijkstra_clear(WpDijkstra *self)
{
    wp_vector_clear(&self->labels);
    wp_vector_clear(&self->slots);
    wp_vector_clear(&self->queue);
    g_clear_pointer(&self->pages, g_free);
}

void wp_dijkstra_advance(WpDijkstra *self, WpNetwork *network, int32_t until_ms)
{
    while (wp_dijkstra_next_ms(self) <= until_ms && wp_network_spend(network, JUNCTION_STEPS)) {
        const uint32_t number = (uint32_t)wp_heap_pop(earliest_first, &self->queue);
        const WpArcLabel label = self->labels.items[number];
        const WpRoadEdge *edge = wp_network_edge(network, label.arc / 2);
        const WpEdgeUse use = edge->uses[network->mode];
        const WpArcLabel at_end = {.ms = label.ms + (int32_t)use.time_ms,
                                   .cm = label.cm + (int32_t)edge->length_cm,
                                   .parent = number,
                                   .trail = label.trail};
        const uint32_t end = label.arc ^ 1;
        if (network->mode == WP_TRAVEL_DRIVE)
            drive_on(self, network, at_end, edge, end);
        else
            enter_all(self, network, at_end, end, use.stopped >> end % 2 & 1);
        if (G_UNLIKELY(self->labels.count > LABELS_MAX) && !network->error)
            wp_error_set(&network->error, WP_ERROR_INVALID,
                         "minutes: after %d, the search has met its limit of 8 million stretches of road: give fewer",
                         at_end.ms / WP_MS_PER_MINUTE);
    }
}

int64_t wp_dijkstra_reach_mm(const WpDijkstra *self, int32_t ms)
{
    const double on_road_ms = MAX(ms - wp_spot_walk_ms(&self->start), 0),
                 cm = ms / WP_WALK_MS_PER_CM + MIN(self->lead_cm, (self->top_cm_per_ms - WALK_CM_PER_MS) * on_road_ms);
    /* The margin is for the rounding of each edge's length and time. */
    return (int64_t)(10.1 * MIN(cm, self->farthest_cm + 100.0 * WP_JOIN_METRES_MAX)) + 1000;
}

static void offer_label(const WpDijkstra *self, WpNetwork *network, uint32_t number, uint32_t along_cm, WpArrival *best)
{
    const WpArcLabel *label = &self->labels.items[number];
    const int32_t ms = label->ms + time_along(network, wp_network_edge(network, label->arc / 2), along_cm);
    if (ms < best->ms) *best = (WpArrival){ms, label->cm + (int32_t)along_cm, number, along_cm};
}

static void offer_arc(const WpDijkstra *self, WpNetwork *network, uint32_t arc, uint32_t along_cm, WpArrival *best)
{
    for (uint32_t number = read_slot(self, arc); number && number != CLOSED; number = self->labels.items[number].twin)
        offer_label(self, network, number, along_cm, best);
    for (uint32_t number = 1; arc / 2 == self->start.edge && number <= self->start_labels; number++)
        if (self->labels.items[number].arc == arc &&
            along_cm >= wp_spot_along_arc(&self->start, wp_network_edge(network, arc / 2), arc))
            offer_label(self, network, number, along_cm, best);
}

WpArrival wp_dijkstra_arrival(const WpDijkstra *self, WpNetwork *network, const WpSpot *spot)
{
    const WpRoadEdge *edge = wp_network_edge(network, spot->edge);
    WpArrival best = {.ms = WP_NEVER};
    uint32_t junction;
    if (find_junction(spot, edge, &junction)) {
        WP_FOR_EACH_END(end, network, junction)
        {
            offer_arc(self, network, end ^ 1, wp_network_edge(network, end / 2)->length_cm, &best);
            offer_arc(self, network, end, 0, &best);
        }
    } else {
        for (uint32_t arc = 2 * spot->edge; arc <= 2 * spot->edge + 1; arc++)
            offer_arc(self, network, arc, wp_spot_along_arc(spot, edge, arc), &best);
    }
    if (best.ms == WP_NEVER) return best;
    best.ms += wp_spot_walk_ms(spot);
    best.cm += (int32_t)spot->walk_cm;
    return best;
}
