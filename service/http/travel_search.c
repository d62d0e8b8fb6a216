#include "http/travel_search.h"
#include "base/number.h"
#include "http/travel.h"
#include "search/geocode.h"
#include "search/search.h"

/* A text may be read from several starts before one is chosen. The trip is that from the latest. */
typedef struct {
    const WpQueryRequest *asked;
    WpTrip *trip;
} Traveller;

static bool start_at(const Traveller *self, const WpOrigin *origin, const WpDeadline *deadline, GError **error)
{
    WpTrip *trip = self->trip;
    if (trip->network.cache && trip->origin.lon == origin->lon && trip->origin.lat == origin->lat) return true;
    wp_trip_clear(trip);
    return wp_travel_begin(self->asked, origin, NULL, trip, deadline, error);
}

static bool find_nearest(const WpSearch *search, const WpQuery *query, WpHits *hits, GError **error)
{
    const Traveller *self = search->context;
    WpQuery from_origin = *query;
    from_origin.origin = *search->origin;
    return start_at(self, search->origin, search->deadline, error) &&
           wp_trip_nearest(self->trip, search->datasets, &from_origin, hits, error);
}

static int compare_times(const void *left, const void *right)
{
    const WpFound *a = left, *b = right;
    if (a->hit.key.distance_mm != b->hit.key.distance_mm)
        return a->hit.key.distance_mm < b->hit.key.distance_mm ? -1 : 1;
    return a->score > b->score ? -1 : a->score < b->score;
}

/* Once they are ordered by time, a guess nearby would come before what was meant. */
static void drop_guesses(WpFounds *found)
{
    bool has_better = false;
    WP_FOR_EACH (each, found)
        has_better |= each->confidence >= WP_CONFIDENCE_OF_A_GUESS;
    for (size_t i = found->count; has_better && i-- > 0;)
        if (found->items[i].confidence < WP_CONFIDENCE_OF_A_GUESS) wp_vector_remove(found, i);
}

static bool order_by_time(WpTrip *trip, WpFounds *found, uint32_t limit, GError **error)
{
    g_autofree WpDestination *destinations = g_new0(WpDestination, found->count + 1);
    for (size_t i = 0; i < found->count; i++) {
        const WpFound *each = &found->items[i];
        /* Whoever asks for a town means its middle. */
        const bool has_edge = wp_match_is_stored(each->level) && each->level != WP_MATCH_AREA;
        destinations[i] = (WpDestination){.point = each->point,
                                          .shape = has_edge ? wp_batch_shape(each->hit.batch, each->hit.row) : NULL};
    }
    if (!wp_trip_measure(trip, destinations, found->count, error)) return false;
    for (size_t i = found->count; i-- > 0;)
        if (destinations[i].arrival.ms == WP_NEVER)
            wp_vector_remove(found, i);
        else
            wp_hit_set_travel(&found->items[i].hit, &destinations[i]);
    wp_vector_sort(found, compare_times);
    found->count = MIN(found->count, limit);
    return true;
}

static void add_to_filter(WpTravel travel, WpParameters *filter)
{
    g_auto(WpBytes) minutes = {0};
    wp_number_add_real(&minutes, wp_travel_minutes(travel), true);
    wp_parameters_add(filter, "travel", wp_mode_name(travel.mode));
    if (travel.limit_ms != WP_MINUTES_DEFAULT * WP_MS_PER_MINUTE)
        wp_parameters_add(filter, "minutes", wp_bytes_text(&minutes));
}

/* Applies what the text says of the journey to the search, which then has the rest of the text. A mode alone may be
 * part of a name, so it counts only where there are roads and a start. *typed is left with what counts. */
static bool apply_text(WpRequest *request, WpQueryRequest *query_request, WpSearch *search, const char *rest,
                       WpTypedTravel *typed, GError **error)
{
    const WpTravel travel = typed->travel;
    const bool has_start = search->origin || typed->names_start, has_mode = travel.mode != WP_TRAVEL_END;
    if (typed->is_by_transit)
        return wp_fail(error, WP_ERROR_INVALID, "q: public transport is not known: ask on foot, by bike or by car");
    const bool travels = travel.limit_ms
                             ? has_mode || has_start || query_request->network
                             : has_mode && (query_request->network ||
                                            (has_start && wp_travel_is_possible(request, query_request->version)));
    if (!has_start) typed->radius_mm = 0;
    if (typed->radius_mm) search->radius_mm = typed->radius_mm;
    if (travels || typed->radius_mm) search->text = rest;
    return !travels || wp_travel_read_typed(request, query_request, travel, error);
}

/* The answer comes from the rest of the text, and so does not know what was cut from that. */
static void report_text(const WpSearch *search, const char *rest, WpTypedTravel typed, WpSearchAnswer *answer)
{
    if (search->text != rest) return;
    answer->travel = typed;
    if (!answer->what) answer->what = g_strdup(rest);
    g_auto(WpBytes) metres = {0};
    wp_number_add_real(&metres, (double)typed.radius_mm / 1000, true);
    if (typed.radius_mm && answer->filter.count) wp_parameters_add(&answer->filter, "radius", wp_bytes_text(&metres));
}

bool wp_search_with_travel(WpRequest *request, WpQueryRequest *query_request, WpSearch search, WpSearchAnswer *answer,
                           char **text, GError **error)
{
    g_auto(WpTrip) trip = {0};
    const Traveller traveller = {query_request, &trip};
    if (wp_request_parameter(request, "travel") && !wp_travel_read(request, query_request, error)) return false;
    search.context = &traveller;
    search.find_nearest = query_request->network ? find_nearest : NULL;
    search.looks_for_travel = search.form == WP_FORM_OF_ANYTHING;
    if (!wp_search(&search, answer, error)) return false;
    WpTypedTravel typed = answer->travel;
    search.looks_for_travel = false;
    if ((*text = g_steal_pointer(&answer->without_travel))) {
        if (!apply_text(request, query_request, &search, *text, &typed, error)) return false;
        wp_search_answer_clear(answer);
        search.find_nearest = query_request->network ? find_nearest : NULL;
        if (!wp_search(&search, answer, error)) return false;
    }
    /* Names were chosen as the crow flies, and the soonest reached may be another of them. */
    const uint32_t limit = search.limit;
    if (query_request->network && !answer->filter.count && answer->found.count == limit &&
        limit < WP_SEARCH_LIMIT_MAX) {
        wp_search_answer_clear(answer);
        search.limit = WP_SEARCH_LIMIT_MAX;
        if (!wp_search(&search, answer, error)) return false;
    }
    report_text(&search, *text, typed, answer);
    /* A page sends `network` with every text, in case that asks for travel. */
    if (!query_request->network)
        return !wp_request_parameter(request, "minutes") || wp_travel_read(request, query_request, error);
    const bool has_anchor = answer->anchor.confidence && !answer->is_inside;
    if (!has_anchor && !search.origin)
        return wp_fail(error, WP_ERROR_INVALID,
                       "travel: give lat and lon too, or a text such as \"cafes near the station\"");
    const WpOrigin start = has_anchor ? wp_origin_of(answer->anchor.point) : *search.origin;
    if (!answer->filter.count) drop_guesses(&answer->found);
    if (!start_at(&traveller, &start, search.deadline, error) || !order_by_time(&trip, &answer->found, limit, error))
        return false;
    if (answer->filter.count) add_to_filter(query_request->travel, &answer->filter);
    wp_travel_note(request, query_request, &trip);
    return true;
}
