#include "http/travel.h"
#include "http/reply.h"
#include "model/parse.h"

static unsigned count_networks(WpVersion *version, WpVersion **last)
{
    unsigned count = 0;
    for (unsigned i = 0; i < version->datasets.count; i++) {
        if (!wp_version_member(version, i)->manifest->has_roads) continue;
        *last = wp_version_member(version, i);
        count++;
    }
    return count;
}

bool wp_travel_is_possible(const WpRequest *request, WpVersion *version)
{
    return wp_request_parameter(request, "network") || count_networks(version, &(WpVersion *){NULL}) == 1;
}

static bool pin_network(WpRequest *request, WpQueryRequest *query_request, GError **error)
{
    const char *name = wp_request_parameter(request, "network");
    g_autoptr(WpVersion) named = name ? wp_catalog_pin(request->api->catalog, &request->rights, name, error) : NULL;
    if (name && !named) return wp_fail_prefixed(error, "network: ");
    WpVersion *among = named ? named : query_request->version, *found = NULL;
    const unsigned count = count_networks(among, &found);
    if (count > 1)
        return wp_fail(error, WP_ERROR_INVALID,
                       "network: several of these datasets have roads, and theirs are not joined: name the one to use");
    if (!count && wp_manifest_is_table(among->manifest))
        return wp_fail(error, WP_ERROR_INVALID,
                       "%s: %s is a table, and has no roads: give network=DATASET, an OpenStreetMap extract that was "
                       "imported with roads=true",
                       name ? "network" : "travel", among->manifest->dataset);
    if (!count)
        return wp_fail(error, WP_ERROR_INVALID,
                       "%s: %s has no roads: import its extract again with roads=true (on the command line, --roads)",
                       name ? "network" : "travel", among->manifest->dataset);
    query_request->network = wp_version_ref(found->base);
    return true;
}

bool wp_travel_read_typed(WpRequest *request, WpQueryRequest *query_request, WpTravel typed, GError **error)
{
    const char *mode = wp_request_parameter(request, "travel"), *limit = wp_request_parameter(request, "minutes");
    WpTravel *travel = &query_request->travel;
    double minutes = WP_MINUTES_DEFAULT;
    travel->mode = mode ? wp_mode_named(mode) : WP_TRAVEL_WALK;
    if (travel->mode == WP_TRAVEL_END)
        return wp_fail(error, WP_ERROR_INVALID, "travel: give walk, bike or drive, not \"%.20s\"", mode);
    if (limit && !wp_parse_number("minutes", limit, 0, WP_MINUTES_MAX, &minutes, error)) return false;
    if (typed.mode != WP_TRAVEL_END) travel->mode = typed.mode;
    travel->limit_ms = typed.limit_ms ? typed.limit_ms : (int32_t)lrint(minutes * WP_MS_PER_MINUTE);
    if (!travel->limit_ms) return wp_fail(error, WP_ERROR_INVALID, "minutes: give more than 0");
    if (travel->limit_ms > WP_MINUTES_MAX * WP_MS_PER_MINUTE)
        return wp_fail(error, WP_ERROR_INVALID, "q: a journey can take at most %d minutes", WP_MINUTES_MAX);
    if (g_strcmp0(wp_request_parameter(request, "engine"), "hive") == 0)
        return wp_fail(error, WP_ERROR_INVALID, "engine: only the local index knows the roads, so leave this out");
    query_request->engine = wp_local_engine();
    request->pool_kind = request->route->pool_kind;
    query_request->format.is_travel = true;
    return query_request->network || pin_network(request, query_request, error);
}

bool wp_travel_require(WpRequest *request, WpQueryRequest *query_request, GError **error)
{
    return wp_travel_read_typed(request, query_request, (WpTravel){WP_TRAVEL_END}, error);
}

bool wp_travel_read(WpRequest *request, WpQueryRequest *query_request, GError **error)
{
    if (wp_request_parameter(request, "travel")) return wp_travel_require(request, query_request, error);
    const bool has_minutes = wp_request_parameter(request, "minutes");
    return !(has_minutes || wp_request_parameter(request, "network")) ||
           wp_fail(error, WP_ERROR_INVALID, "%s: give travel=walk, bike or drive too",
                   has_minutes ? "minutes" : "network");
}

bool wp_travel_begin(const WpQueryRequest *query_request, const WpOrigin *origin, const WpPoint *goal, WpTrip *trip,
                     const WpDeadline *deadline, GError **error)
{
    return wp_trip_begin(trip, &query_request->network->network, query_request->travel, origin, goal, deadline, error);
}

const char *wp_travel_no_road(WpTravelMode mode)
{
    return (const char *const[]){"the point is over 1 km from any road or path that can be walked",
                                 "the point is over 1 km from any road or path that can be cycled",
                                 "the point is over 1 km from any road that can be driven"}[mode];
}

void wp_travel_note(WpRequest *request, WpQueryRequest *query_request, const WpTrip *trip)
{
    if (trip->is_on_road) return;
    query_request->note = wp_travel_no_road(query_request->travel.mode);
    if (request->wants_csv) wp_reply_header(request, "Waypost-Note", query_request->note);
}
