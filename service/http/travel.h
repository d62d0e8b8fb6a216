/* The parameters `travel`, `minutes` and `network`, and the trip that they ask for. */
#pragma once
#include "http/query_request.h"
#include "travel/trip.h"

/* It comes after wp_query_request_read, and changes nothing if the request has none of the three. */
WP_MUST_USE bool wp_travel_read(WpRequest *request, WpQueryRequest *query_request, GError **error);

/* The same for a route that always travels, and walks unless it is told otherwise. */
WP_MUST_USE bool wp_travel_require(WpRequest *request, WpQueryRequest *query_request, GError **error);

/* The same with what a search's text says, which wins over the parameters. Its mode may be WP_TRAVEL_END, and its limit
 * 0, where it says nothing. */
WP_MUST_USE bool wp_travel_read_typed(WpRequest *request, WpQueryRequest *query_request, WpTravel typed,
                                      GError **error);

/* Whether there are roads for the request to use. */
bool wp_travel_is_possible(const WpRequest *request, WpVersion *version);

/* Any thread may call. `goal` is as for wp_trip_begin. */
WP_MUST_USE bool wp_travel_begin(const WpQueryRequest *query_request, const WpOrigin *origin, const WpPoint *goal,
                                 WpTrip *trip, const WpDeadline *deadline, GError **error);

/* Says that a point has no road near it. */
const char *wp_travel_no_road(WpTravelMode mode);

/* Gives the reply that note, if it holds for the trip. */
void wp_travel_note(WpRequest *request, WpQueryRequest *query_request, const WpTrip *trip);
