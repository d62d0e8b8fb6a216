/* Rows of the roads' layer, or any bytes as its Parquet. A network that is built of them can be travelled. */
#include "codec/parquet/roads.h"
#include "codec/parquet/metadata.h"
#include "codec/parquet/parquet.h"
#include "fuzz.h"
#include "travel/isochrone.h"
#include "travel/route.h"

enum { MEMORY = 4 << 20, LIMIT_MS = 3 * WP_MS_PER_MINUTE };

typedef struct {
    WpEdgeCutter *cutter;
    WpPoint first, last;
} Rows;

static bool add_row(void *context, const WpRoadView *road, GError **error)
{
    Rows *self = context;
    if (!wp_edge_cutter_add(self->cutter, road, error)) return false;
    g_assert(wp_twkb_begin((WpSpan[]){road->of[WP_ROAD_COLUMN_LINE]}, &self->last));
    if (!self->first.lat_e7) self->first = self->last;
    return true;
}

/* A row is its kind, its id, and each column behind its size. */
static WpRoadView take_row(WpSpan *input)
{
    WpRoadView road = {.kind = take_byte(input) % WP_KIND_ROW};
    road.id = take_byte(input);
    for (WpRoadColumn column = 0; column < WP_ROAD_COLUMNS; column++) {
        const uint8_t size = take_byte(input);
        road.of[column] = take_bytes(input, size);
    }
    return road;
}

static bool read_rows(WpSpan input, Rows *rows, GError **error)
{
    if (wp_parquet_begins(input)) return wp_parquet_read_roads(input, add_row, rows, error);
    while (input.size) {
        const WpRoadView road = take_row(&input);
        if (!add_row(rows, &road, error)) return false;
    }
    return true;
}

static void travel(WpNetworkCache *network, WpTravelMode mode, const Rows *rows, bool draws_area)
{
    const WpOrigin origin = wp_origin_of(rows->first);
    WpDestination end = {.point = rows->last};
    g_auto(WpTrip) trip = {0};
    g_assert(wp_trip_begin(&trip, network, (WpTravel){mode, LIMIT_MS}, &origin, NULL, NULL, NULL) &&
             wp_trip_measure(&trip, &end, 1, NULL));
    g_auto(WpPaths) area = {0};
    g_autoptr(GError) error = NULL;
    if (trip.is_on_road && draws_area) {
        const bool is_drawn = wp_isochrone(&trip, &area, &error);
        check_outcome(is_drawn, error);
    }
    if (end.arrival.ms == WP_NEVER) return;
    g_auto(WpItinerary) itinerary = {0};
    g_assert(wp_itinerary_trace(&itinerary, &trip, &end, NULL));
    int64_t cm = 0;
    WP_FOR_EACH (step, &itinerary.steps)
        cm += step->cm;
    g_assert(cm == end.arrival.cm && end.arrival.ms <= LIMIT_MS);
}

static void run(WpSpan input)
{
    g_autofree char *folder = scratch_path(".");
    g_auto(WpNetworkParts) parts = {0};
    wp_network_parts_init(&parts, (WpBuildLimits){.folder = folder, .threads = 1, .memory = MEMORY});
    g_autoptr(WpEdgeCutter) cutter = wp_edge_cutter_new(&parts, 0, 0);
    Rows rows = {.cutter = cutter};
    g_autoptr(GError) error = NULL;
    const bool is_read = read_rows(input, &rows, &error) && wp_edge_cutter_flush(cutter, &error);
    if (!check_outcome(is_read, error)) return;
    WpNetworkCache network;
    wp_network_cache_init(&network, folder, &(WpLayerInfo){0}, NULL);
    network.file.is_in_memory = true;
    network.source.parts = &parts;
    for (WpTravelMode mode = 0; mode < WP_TRAVEL_END; mode++)
        travel(&network, mode, &rows, mode == input.size % 16);
    wp_network_cache_clear(&network);
}

static void add_seeds(GPtrArray *seeds)
{
    const WpPoint corners[] = {{0, 1000}, {30000, 1000}, {30000, 4000}, {0, 1000}};
    const struct {
        WpKind kind;
        const char *tags;
        size_t first, count;
        WpSpan junctions;
    } rows[] = {{WP_KIND_WAY, "{\"highway\":\"primary\",\"maxspeed\":\"30 mph\"}", 0, 2, SPAN("\0\2\1\2")},
                {WP_KIND_WAY, "{\"route\":\"ferry\",\"duration\":\"PT1M\"}", 2, 2, SPAN("\0\6\1\3")},
                {WP_KIND_NODE, "{\"barrier\":\"bollard\"}", 2, 1, SPAN("")},
                {WP_KIND_RELATION, "{\"restriction\":\"no_u_turn\",\"from\":\"1\",\"via\":\"5\",\"to\":\"2\"}", 1, 1,
                 SPAN("\0\4")},
                {WP_KIND_WAY, "{\"highway\":\"track\",\"oneway\":\"yes\"}", 1, 2, SPAN("\0\4\1\2")}};
    g_auto(WpBytes) seed = {0}, parquet = {0};
    WpRoadGroup group = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_auto(WpBytes) line = {0};
        wp_twkb_add(&line, corners + rows[i].first, rows[i].count);
        const WpRoadView road = {rows[i].kind,
                                 (int64_t)i + 1,
                                 {SPAN("A"), wp_span_of_text(rows[i].tags), wp_bytes_span(&line), rows[i].junctions}};
        wp_road_group_add(&group, &road);
        wp_bytes_add(&seed, (const uint8_t[]){road.kind, road.id}, 2);
        for (WpRoadColumn column = 0; column < WP_ROAD_COLUMNS; column++) {
            wp_bytes_add_byte(&seed, (int)road.of[column].size);
            wp_bytes_add(&seed, road.of[column].data, road.of[column].size);
        }
    }
    WpParquetContents contents = {0};
    wp_parquet_begin(&contents, &parquet);
    wp_parquet_add_roads(&contents, &group, &parquet);
    wp_parquet_end(&contents, &parquet);
    add_seed(seeds, wp_bytes_span(&seed));
    add_seed(seeds, wp_bytes_span(&parquet));
    wp_vector_clear(&contents.groups);
    wp_road_group_clear(&group);
}

const Target roads_target = {.name = "roads", .run = run, .add_seeds = add_seeds};
