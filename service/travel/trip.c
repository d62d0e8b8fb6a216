/* The search goes on in rounds. Each takes in the places that it may have come to, as the crow flies, and looks up
 * whether it has. So a place is joined to the network only once the search is near it. */
#include "travel/trip.h"
#include "travel/profile.h"

/* A shape joins the network at its first point, and wherever it crosses a line of this grid, which is 28 m wide. */
enum { GRID_E7 = 2500 };

/* Each round goes an eighth farther, so little is searched in vain. */
enum { ROUND_SHARE = 8, ROUND_MS = 6000, PAGE_ROWS_MAX = 4096 };

static WpPoint point_of(const WpOrigin *origin)
{
    return (WpPoint){(int32_t)llrint(origin->lon * 1e7), (int32_t)llrint(origin->lat * 1e7)};
}

bool wp_trip_begin(WpTrip *self, WpNetworkCache *network, WpTravel travel, const WpOrigin *origin, const WpPoint *goal,
                   const WpDeadline *deadline, GError **error)
{
    *self = (WpTrip){.origin = *origin};
    if (!wp_network_open(&self->network, network, travel.mode, deadline, error)) return false;
    WpSpot start, end;
    self->is_on_road = wp_snap(&self->network, point_of(origin), &start);
    if (self->is_on_road)
        wp_dijkstra_begin(&self->search, &self->network, &start, travel.limit_ms,
                          goal && wp_snap(&self->network, *goal, &end) ? &end : NULL);
    return wp_network_check(&self->network, error);
}

void wp_trip_clear(WpTrip *self)
{
    wp_network_clear(&self->network);
    wp_dijkstra_clear(&self->search);
}

bool wp_trip_finish(WpTrip *self, GError **error)
{
    wp_dijkstra_advance(&self->search, &self->network, self->search.limit_ms);
    return wp_network_check(&self->network, error);
}

/* One spot by which a destination can be reached. */
typedef struct {
    WpSpot spot;
    uint32_t destination;
} Entrance;

/* The destinations that the search is looking out for. */
typedef struct {
    WpEdgeSearch outline;
    WpTrip *trip;
    WpDestination *destinations;
    WP_VECTOR(Entrance) entrances;
    WpU32Vector waiting; /* the destinations that are not reached, and still may be */
    int32_t now_ms;
    int64_t reach_mm;
    uint32_t current;   /* the one whose outline is being joined */
    bool needs_any_way; /* one arrival within the time is enough, though it may not be the first */
} Watch;

static void watch_clear(Watch *self)
{
    wp_vector_clear(&self->entrances);
    wp_vector_clear(&self->waiting);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Watch, watch_clear)

static void look_up(Watch *self, const Entrance *entrance)
{
    WpDestination *destination = &self->destinations[entrance->destination];
    const WpArrival arrival = wp_dijkstra_arrival(&self->trip->search, &self->trip->network, &entrance->spot);
    self->trip->network.meter.steps++;
    if (arrival.ms >= destination->arrival.ms) return;
    destination->arrival = arrival;
    destination->spot = entrance->spot;
}

static void snap_point(Watch *self, WpPoint point)
{
    WpDestination *destination = &self->destinations[self->current];
    Entrance entrance = {.destination = self->current};
    if (!wp_snap_place(&self->trip->network, point, &entrance.spot)) return;
    destination->has_road = true;
    if (self->needs_any_way)
        look_up(self, &entrance);
    else
        wp_vector_push(&self->entrances, entrance);
}

static bool needs_more(Watch *self)
{
    if (!wp_network_spend(&self->trip->network, 1) ||
        (self->needs_any_way && self->destinations[self->current].arrival.ms <= self->now_ms))
        self->outline.limit = 0;
    return self->outline.limit > 0;
}

static void snap_if_new(Watch *self, WpPoint point)
{
    const int64_t distance_mm = wp_distance_mm(&self->trip->origin, point);
    if (distance_mm > self->destinations[self->current].joined_mm && distance_mm <= self->reach_mm)
        snap_point(self, point);
}

/* Joins the points at which one coordinate of an edge is on the grid, and within the window. */
static void snap_grid_crossings(Watch *self, WpEdge edge, bool by_latitude)
{
    const WpBox box = wp_box_intersection(wp_box_of_edge(edge), self->outline.window);
    const double east = (double)edge.to.lon_e7 - edge.from.lon_e7, north = (double)edge.to.lat_e7 - edge.from.lat_e7;
    if (!(by_latitude ? north : east)) return;
    for (int32_t line = (int32_t)ceil((by_latitude ? box.south : box.west) / (double)GRID_E7) * GRID_E7;
         line <= (by_latitude ? box.north : box.east) && needs_more(self); line += GRID_E7) {
        const double share =
            by_latitude ? ((double)line - edge.from.lat_e7) / north : ((double)line - edge.from.lon_e7) / east;
        snap_if_new(self, (WpPoint){(int32_t)llrint(edge.from.lon_e7 + share * east),
                                    (int32_t)llrint(edge.from.lat_e7 + share * north)});
    }
}

static void snap_edge(WpEdgeSearch *search, WpEdge edge, uint32_t path, uint32_t index)
{
    Watch *self = (Watch *)search;
    if (index == wp_path_start(self->destinations[self->current].shape->paths, path) && needs_more(self))
        snap_if_new(self, edge.from);
    snap_grid_crossings(self, edge, false);
    snap_grid_crossings(self, edge, true);
}

static void snap_destination(Watch *self, uint32_t number)
{
    WpDestination *destination = &self->destinations[self->current = number];
    if (destination->joined_mm >= self->reach_mm || destination->distance_mm > self->reach_mm) return;
    if (!destination->distance_mm) {
        destination->arrival = (WpArrival){0};
        destination->has_road = true;
    } else if (!destination->shape) {
        snap_point(self, destination->point);
    } else {
        const WpExtent extent = wp_extent_around(&self->trip->origin, self->reach_mm);
        for (unsigned i = 0; i < extent.count; i++) {
            self->outline = (WpEdgeSearch){.window = extent.boxes[i], .visit = snap_edge, .limit = 1};
            wp_shape_search(destination->shape, &self->outline);
        }
        const WpSphereBox bounds = wp_sphere_box_of(destination->shape->box);
        destination->joined_mm = self->reach_mm;
        if (wp_sphere_box_farthest(&bounds, &self->trip->origin) >= wp_haversine_range_at(self->reach_mm).below) return;
    }
    destination->joined_mm = WP_ANYWHERE_MM;
}

static void watch_for(Watch *self, uint32_t number)
{
    WpDestination *destination = &self->destinations[number];
    destination->arrival.ms = WP_NEVER;
    destination->joined_mm = -1;
    wp_vector_push(&self->waiting, number);
}

/* Moves the search on for one round. False once it has gone as far as the limit. */
static bool advance(Watch *self)
{
    WpTrip *trip = self->trip;
    if (self->now_ms == trip->search.limit_ms) return false;
    /* Nothing is gained by looking before the search has moved. */
    const int32_t walk_ms = wp_spot_walk_ms(&trip->search.start), on_road_ms = MAX(self->now_ms - walk_ms, 0),
                  next_ms = walk_ms + MAX(on_road_ms + on_road_ms / ROUND_SHARE + ROUND_MS,
                                          MIN(wp_dijkstra_next_ms(&trip->search) - walk_ms, 2 * on_road_ms));
    self->now_ms = MIN(next_ms, trip->search.limit_ms);
    wp_dijkstra_advance(&trip->search, &trip->network, self->now_ms);
    self->reach_mm = wp_dijkstra_reach_mm(&trip->search, self->now_ms);
    return !trip->network.error;
}

/* Marks the waiting destinations that are reached by now, and appends them to `reached` unless that is NULL. */
static void settle(Watch *self, WpU32Vector *reached)
{
    WP_FOR_EACH (number, &self->waiting)
        snap_destination(self, *number);
    WP_FOR_EACH (entrance, &self->entrances)
        look_up(self, entrance);
    size_t count = 0;
    WP_FOR_EACH (number, &self->waiting) {
        WpDestination *destination = &self->destinations[*number];
        destination->is_reached = destination->arrival.ms <= self->now_ms;
        if (destination->is_reached && reached) wp_vector_push(reached, *number);
        if (!destination->is_reached && (destination->has_road || destination->joined_mm < WP_ANYWHERE_MM))
            self->waiting.items[count++] = *number;
    }
    self->waiting.count = count;
    count = 0;
    WP_FOR_EACH (entrance, &self->entrances)
        if (!self->destinations[entrance->destination].is_reached) self->entrances.items[count++] = *entrance;
    self->entrances.count = count;
}

static void measure_distance(const WpTrip *trip, WpDestination *destination)
{
    destination->distance_mm = destination->shape ? wp_shape_distance_mm(destination->shape, &trip->origin)
                                                  : wp_distance_mm(&trip->origin, destination->point);
}

bool wp_trip_measure(WpTrip *self, WpDestination *destinations, size_t count, GError **error)
{
    g_auto(Watch) watch = {.trip = self, .destinations = destinations};
    for (size_t i = 0; i < count; i++) {
        measure_distance(self, &destinations[i]);
        watch_for(&watch, i);
    }
    while (self->is_on_road && watch.waiting.count && advance(&watch))
        settle(&watch, NULL);
    for (size_t i = 0; i < count; i++)
        if (!destinations[i].is_reached) destinations[i].arrival.ms = WP_NEVER;
    return wp_network_check(&self->network, error);
}

bool wp_finished_trip_measure(const WpTrip *trip, WpDestination *destination, const WpDeadline *deadline,
                              GError **error)
{
    /* The copy shares the search, whose queue is empty. */
    WpTrip copy = *trip;
    copy.network.meter = (WpWorkMeter){.deadline = deadline};
    const bool is_measured = wp_trip_measure(&copy, destination, 1, error);
    wp_network_clear(&copy.network);
    return is_measured;
}

/* The query's places in the order of their distance as the crow flies, a page at a time. */
typedef struct {
    WpTrip *trip;
    const WpDatasets *datasets;
    WpQuery query;
    int64_t asked_radius_mm;
    WP_VECTOR(WpDestination) found;
    bool knows_ferries, is_exhausted;
} Candidates;

static void candidates_clear(Candidates *self)
{
    wp_vector_clear(&self->found);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Candidates, candidates_clear)

static void set_radius(Candidates *self, double kmh)
{
    self->query.radius_mm =
        MIN(self->asked_radius_mm, (int64_t)(1.01 * kmh / 3.6 * self->trip->search.limit_ms) + 1000);
}

static bool fetch_page(Candidates *self, GError **error)
{
    WpQuery *query = &self->query;
    WpNetwork *network = &self->trip->network;
    g_auto(WpHits) hits = {0};
    if (!wp_datasets_nearest(self->datasets, query->layer, query, &hits, network->meter.deadline, error)) return false;
    WP_FOR_EACH (hit, &hits.heap) {
        wp_vector_push(&self->found, (WpDestination){.point = hit->batch->points[hit->row],
                                                     .shape = wp_batch_shape(hit->batch, hit->row),
                                                     .distance_mm = hit->key.distance_mm,
                                                     .hit = *hit});
        query->after = hit->key;
        query->after_dataset = wp_datasets_number_of(self->datasets, hit->batch);
    }
    self->is_exhausted = wp_hits_count(&hits) < query->limit;
    query->limit = MIN(2 * query->limit, PAGE_ROWS_MAX);
    /* Only now does it matter whether a ferry goes farther than the roads can. */
    if (self->is_exhausted && !self->knows_ferries) {
        const int64_t before_mm = query->radius_mm;
        set_radius(self, wp_top_kmh(network, self->trip->search.start.point, self->trip->search.limit_ms));
        self->knows_ferries = true;
        self->is_exhausted = query->radius_mm == before_mm;
    }
    return true;
}

static int compare_hits(const void *left, const void *right, void *datasets)
{
    const WpHit *a = left, *b = right;
    const int order = wp_sort_key_compare(a->key, b->key);
    return order ? order
                 : (int)wp_datasets_number_of(datasets, a->batch) - (int)wp_datasets_number_of(datasets, b->batch);
}

static bool is_after(const WpDatasets *datasets, const WpQuery *query, const WpHit *hit)
{
    const int order = wp_sort_key_compare(hit->key, query->after);
    return order ? order > 0 : wp_datasets_number_of(datasets, hit->batch) > query->after_dataset;
}

bool wp_trip_nearest(WpTrip *self, const WpDatasets *datasets, const WpQuery *query, WpHits *hits, GError **error)
{
    if (!self->is_on_road) return true;
    g_auto(Watch) watch = {.trip = self};
    g_auto(Candidates)
        candidates = {.trip = self, .datasets = datasets, .query = *query, .asked_radius_mm = query->radius_mm};
    candidates.query.after = (WpSortKey){.distance_mm = -1};
    candidates.query.after_dataset = 0;
    candidates.query.limit = MIN(2 * query->limit + 4, PAGE_ROWS_MAX);
    set_radius(&candidates, wp_mode_top_kmh(self->network.mode));
    WP_AUTO_VECTOR WpU32Vector reached = {0};
    for (size_t watched = 0; wp_hits_count(hits) < query->limit && advance(&watch);) {
        while (!candidates.is_exhausted && candidates.query.after.distance_mm <= watch.reach_mm)
            if (!fetch_page(&candidates, error)) return false;
        watch.destinations = candidates.found.items;
        while (watched < candidates.found.count && watch.destinations[watched].distance_mm <= watch.reach_mm)
            watch_for(&watch, watched++);
        reached.count = 0;
        settle(&watch, &reached);
        WP_FOR_EACH (number, &reached) {
            WpHit hit = watch.destinations[*number].hit;
            wp_hit_set_travel(&hit, &watch.destinations[*number]);
            if (is_after(datasets, query, &hit)) wp_vector_push(&hits->heap, hit);
        }
        if (candidates.is_exhausted && watched == candidates.found.count && !watch.waiting.count) break;
    }
    if (hits->heap.count) qsort_r(hits->heap.items, hits->heap.count, sizeof(WpHit), compare_hits, (void *)datasets);
    hits->heap.count = MIN(hits->heap.count, query->limit);
    return wp_network_check(&self->network, error);
}

typedef struct {
    WpScanVisitor visitor;
    Watch watch;
    WpGroupCounts *counts;
} Counter;

static void count_rows(WpScanVisitor *visitor, WpBox box G_GNUC_UNUSED, const WpBatch *batch, const uint32_t *rows,
                       uint32_t count)
{
    Counter *self = (Counter *)visitor;
    WpTrip *trip = self->watch.trip;
    const char *by = self->counts->key;
    const uint32_t key = by ? wp_dictionary_find(&batch->keys, wp_span_of_text(by)) : WP_ABSENT;
    for (uint32_t i = 0; i < count && !visitor->done; i++) {
        WpDestination *destination = self->watch.destinations;
        *destination = (WpDestination){.point = batch->points[rows[i]],
                                       .shape = wp_batch_shape(batch, rows[i]),
                                       .arrival = {.ms = WP_NEVER},
                                       .joined_mm = -1};
        measure_distance(trip, destination);
        snap_destination(&self->watch, 0);
        if (destination->arrival.ms <= self->watch.now_ms) wp_group_counts_add_row(self->counts, batch, rows[i], key);
        visitor->done = !wp_network_spend(&trip->network, 1);
    }
}

bool wp_trip_count(WpTrip *self, const WpDatasets *datasets, const WpQuery *query, WpGroupCounts *counts,
                   GError **error)
{
    if (!self->is_on_road) return true;
    if (!wp_trip_finish(self, error)) return false;
    const int32_t limit_ms = self->search.limit_ms;
    WpDestination current;
    Counter counter = {.visitor = {.take_rows = count_rows},
                       .watch = {.trip = self,
                                 .destinations = &current,
                                 .now_ms = limit_ms,
                                 .reach_mm = wp_dijkstra_reach_mm(&self->search, limit_ms),
                                 .needs_any_way = true},
                       .counts = counts};
    WpQuery around = *query;
    around.radius_mm = MIN(query->radius_mm, counter.watch.reach_mm);
    return wp_datasets_scan(datasets, query->layer, &around, &counter.visitor, self->network.meter.deadline, error) &&
           wp_network_check(&self->network, error);
}
