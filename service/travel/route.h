/* The line and the directions of the way to one destination. */
#pragma once
#include "travel/trip.h"

/* One stretch with no turn to speak of, on one road. */
typedef struct {
    const char *turn; /* onto it, such as "left" */
    WpSpan name;      /* empty if it has none; it lives as long as the network */
    int32_t cm;
} WpStep;

/* It starts as {0}. */
typedef struct {
    WpPaths line; /* in several pieces only if it crosses the antimeridian */
    WP_VECTOR(WpStep) steps;
} WpItinerary;

void wp_itinerary_clear(WpItinerary *itinerary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpItinerary, wp_itinerary_clear)

/* The destination was measured with this trip, and reached. The steps' lengths add up to its own. */
WP_MUST_USE bool wp_itinerary_trace(WpItinerary *itinerary, WpTrip *trip, const WpDestination *destination,
                                    GError **error);
