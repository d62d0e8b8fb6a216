/* POST /near, /count, /search and /reverse: what each asks about a row of a file, and what it writes. */
#include "http/batch.h"
#include "codec/csv/places.h"
#include "codec/geojson.h"
#include "http/routes/handlers.h"
#include "search/address.h"
#include "search/geocode.h"
#include "search/rank/doubts.h"
#include "search/reverse.h"
#include "search/search.h"

static WpQuery query_at(const WpBatchQuestion *question, const WpBatchPoint *point)
{
    WpQuery query = question->asked.query;
    query.origin = point->origin;
    return query;
}

static bool begin_trip(const WpBatchQuestion *question, const WpBatchPoint *point, WpTrip *trip, WpRowAnswer *answer,
                       GError **error)
{
    if (!wp_travel_begin(&question->asked, &point->origin, NULL, trip, question->search.deadline, error)) return false;
    if (!trip->is_on_road) answer->fault = g_strdup(wp_travel_no_road(question->asked.travel.mode));
    return true;
}

static bool ask_near(const WpBatchQuestion *question, const WpBatchPoint *point, WpRowAnswer *answer, GError **error)
{
    const WpQuery query = query_at(question, point);
    g_auto(WpTrip) trip = {0};
    if (question->asked.network)
        return begin_trip(question, point, &trip, answer, error) &&
               wp_trip_nearest(&trip, question->search.datasets, &query, &answer->hits, error);
    return wp_datasets_nearest(question->search.datasets, query.layer, &query, &answer->hits, question->search.deadline,
                               error);
}

static GStrv list_near_columns(const WpBatchQuestion *question)
{
    return wp_csv_place_header(&question->asked.format, WP_CSV_ANSWER);
}

static void add_near_cells(const WpBatchLine *line, WpResultWriter *row)
{
    const WpHits *hits = &line->answer->hits;
    if (wp_hits_count(hits))
        wp_csv_add_place(row, wp_hits_at(hits, line->rank), &line->question->asked.format, WP_CSV_ANSWER);
}

static void add_near_feature(const WpBatchLine *line, WpBytes *out)
{
    const WpHits *hits = &line->answer->hits;
    if (wp_hits_count(hits))
        wp_feature_add(out, wp_hits_at(hits, line->rank), &line->question->asked.format);
    else
        wp_bytes_add_text(
            out, "{\"type\":\"Feature\",\"geometry\":null,\"properties\":{\"name\":null,\"distance_m\":null}}");
}

bool wp_handle_near_file(WpRequest *request, GError **error)
{
    static const WpBatchRoute route = {.prefix = "near_",
                                       .ask = ask_near,
                                       .list_columns = list_near_columns,
                                       .add_cells = add_near_cells,
                                       .add_feature = add_near_feature};
    return wp_reply_batch(request, &route, error);
}

/* Appends a feature with one property, and takes the value over. The properties come last, so more can be added. */
static void add_point_feature(WpBytes *out, const WpPoint *point, const char *name, json_t *value)
{
    wp_bytes_add_text(out, point ? "{\"type\":\"Feature\",\"geometry\":" : "{\"type\":\"Feature\",\"geometry\":null");
    if (point) wp_geojson_add_point(out, *point);
    wp_bytes_printf(out, ",\"properties\":{\"%s\":", name);
    wp_json_add(out, value);
    json_decref(value);
    wp_bytes_add_text(out, "}}");
}

static bool ask_count(const WpBatchQuestion *question, const WpBatchPoint *point, WpRowAnswer *answer, GError **error)
{
    const WpQuery query = query_at(question, point);
    g_auto(WpGroupCounts) counts = {0};
    g_auto(WpTrip) trip = {0};
    const bool is_counted =
        question->asked.network
            ? begin_trip(question, point, &trip, answer, error) &&
                  wp_trip_count(&trip, question->search.datasets, &query, &counts, error)
            : wp_datasets_count(question->search.datasets, &query, &counts, question->search.deadline, error);
    answer->count = counts.count;
    return is_counted;
}

static GStrv list_count_columns(const WpBatchQuestion *question G_GNUC_UNUSED)
{
    return g_strsplit("count", " ", -1);
}

static void add_count_cells(const WpBatchLine *line, WpResultWriter *row)
{
    if (!line->answer->fault) wp_result_fixed(row, (int64_t)line->answer->count, 0);
}

static void add_count_feature(const WpBatchLine *line, WpBytes *out)
{
    const bool has_count = !line->answer->fault;
    add_point_feature(out, has_count ? &line->point->point : NULL, "count",
                      has_count ? json_integer((json_int_t)line->answer->count) : json_null());
}

bool wp_handle_count_file(WpRequest *request, GError **error)
{
    static const WpBatchRoute route = {.prefix = "count_",
                                       .members = "from error count",
                                       .ask = ask_count,
                                       .list_columns = list_count_columns,
                                       .add_cells = add_count_cells,
                                       .add_feature = add_count_feature};
    if (wp_request_parameter(request, "travel") && !wp_request_parameter(request, "minutes"))
        return wp_fail(error, WP_ERROR_INVALID, "minutes: give how long to travel from each point, such as minutes=10");
    return wp_request_parameter(request, "radius") || wp_request_parameter(request, "minutes")
               ? wp_reply_batch(request, &route, error)
               : wp_fail(error, WP_ERROR_INVALID,
                         "radius: give how far to count around each point, such as radius=500m");
}

static bool ask_search(const WpBatchQuestion *question, const WpBatchPoint *point, WpRowAnswer *answer, GError **error)
{
    if (!wp_geocode(question->search, point->address, question->min_confidence, &answer->search, &answer->fault, error))
        return false;
    if (answer->search.found.count) answer->found = answer->search.found.items[0];
    if (!question->asked.network || answer->fault) return true;
    WpDestination destination = {.point = answer->found.point};
    const bool is_measured = wp_finished_trip_measure(&question->trip, &destination, question->search.deadline, error);
    answer->arrival = destination.arrival;
    return is_measured;
}

static bool ask_reverse(const WpBatchQuestion *question, const WpBatchPoint *point, WpRowAnswer *answer, GError **error)
{
    static const WpMatchLevel levels[WP_LAYER_END] = {WP_MATCH_HOUSE, WP_MATCH_STREET, WP_MATCH_AREA};
    const WpSearch *search = &question->search;
    g_auto(WpReverse) reverse = {0};
    if (!wp_reverse_geocode(&(WpLocator){search->datasets, search->language, search->deadline}, &point->origin,
                            &reverse, error))
        return false;
    if (!reverse.found.batch) return (answer->fault = g_strdup("no address, street or boundary is there")) != NULL;
    answer->found = wp_found_of(reverse.found.batch, reverse.found.row, reverse.layer, levels[reverse.layer]);
    answer->found.hit = reverse.found;
    answer->found.address = reverse.address;
    answer->found.confidence = wp_confidence(0);
    if (answer->found.confidence < question->min_confidence) answer->fault = g_strdup("no match is that sure");
    return true;
}

static void add_label(const WpBatchLine *line, WpBytes *label)
{
    const WpFound *found = &line->answer->found;
    if (line->answer->search.found.count)
        wp_found_add_label(label, found, line->question->search.language, line->question->asked.format.category_names);
    else
        wp_reverse_add_label(label, &found->hit, &found->address);
}

static GStrv list_address_columns(const WpBatchQuestion *question)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_add_many(names, "lat", "lon", "label", NULL);
    for (WpAddressPart part = 0; part < WP_ADDRESS_END; part++)
        g_strv_builder_add(names, wp_address_part_name(part));
    g_strv_builder_add_many(names, "match_level", "match_confidence",
                            question->asked.format.names_dataset ? "dataset" : NULL, NULL);
    if (question->asked.network) g_strv_builder_add_many(names, "travel_s", "travel_m", NULL);
    return g_strv_builder_end(names);
}

static bool is_reached(const WpBatchLine *line)
{
    return line->question->asked.network && !line->answer->fault && line->answer->arrival.ms != WP_NEVER;
}

/* A doubtful answer gives only its match, so that nobody takes it for the row's. */
static void add_address_cells(const WpBatchLine *line, WpResultWriter *row)
{
    const WpFound *found = &line->answer->found;
    const bool is_placed = !line->answer->fault;
    g_auto(WpBytes) label = {0};
    if (!found->hit.batch) return;
    for (int i = 0; !is_placed && i < 3 + WP_ADDRESS_END; i++)
        wp_result_null(row);
    if (is_placed) {
        add_label(line, &label);
        wp_result_fixed(row, found->point.lat_e7, 7);
        wp_result_fixed(row, found->point.lon_e7, 7);
        wp_result_text(row, wp_bytes_span(&label));
        for (WpAddressPart part = 0; part < WP_ADDRESS_END; part++)
            wp_result_text(row, found->address.of[part]);
    }
    wp_result_text(row, wp_span_of_text(wp_match_level_name(found->level)));
    wp_result_fixed(row, found->confidence, 2);
    const char *dataset = found->hit.batch->dataset;
    if (line->question->asked.format.names_dataset)
        wp_result_text(row, dataset ? wp_span_of_text(dataset) : (WpSpan){0});
    if (is_reached(line)) wp_csv_add_travel(row, line->answer->arrival.ms, line->answer->arrival.cm);
}

static void add_address_feature(const WpBatchLine *line, WpBytes *out)
{
    const WpFound *found = &line->answer->found;
    const bool is_placed = !line->answer->fault;
    g_auto(WpBytes) label = {0};
    if (is_placed) add_label(line, &label);
    add_point_feature(out, is_placed ? &found->point : NULL, "label",
                      is_placed ? json_string(wp_bytes_text(&label)) : json_null());
    if (is_placed) wp_feature_add_address(out, &found->address);
    if (!found->hit.batch) return;
    wp_feature_add_match(out, wp_match_level_name(found->level), found->confidence);
    if (line->question->asked.format.names_dataset && found->hit.batch->dataset)
        wp_feature_add_text(out, "dataset", wp_span_of_text(found->hit.batch->dataset));
    if (!is_reached(line)) return;
    out->size -= strlen("}}");
    wp_geojson_add_travel(out, line->answer->arrival.ms, line->answer->arrival.cm);
    wp_bytes_add_text(out, "}}");
}

#define ADDRESS_MEMBERS "from error label address match dataset travel_s travel_m"

bool wp_handle_search_file(WpRequest *request, GError **error)
{
    static const WpBatchRoute route = {.prefix = "search_",
                                       .members = ADDRESS_MEMBERS,
                                       .needs_addresses = true,
                                       .ask = ask_search,
                                       .list_columns = list_address_columns,
                                       .add_cells = add_address_cells,
                                       .add_feature = add_address_feature};
    return wp_reply_batch(request, &route, error);
}

bool wp_handle_reverse_file(WpRequest *request, GError **error)
{
    static const WpBatchRoute route = {.prefix = "reverse_",
                                       .members = ADDRESS_MEMBERS,
                                       .ask = ask_reverse,
                                       .list_columns = list_address_columns,
                                       .add_cells = add_address_cells,
                                       .add_feature = add_address_feature};
    return wp_reply_batch(request, &route, error);
}
