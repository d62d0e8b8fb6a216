/* Reverse geocoding: what is at a position, and what lies around a row. */
#pragma once
#include "index/datasets.h"
#include "model/address.h"

/* Where to look, and how to name what is found. It borrows everything. */
typedef struct {
    const WpDatasets *datasets;
    const char *language; /* or NULL */
    const WpDeadline *deadline;
} WpLocator;

/* What a version has at one position. It starts as {0}, and borrows from the version. */
typedef struct {
    WpHit found; /* an address, a street or a boundary; it has no batch if there is none */
    WpLayer layer;
    WpHits boundaries; /* those around the position, the smallest first */
    WpHit town;        /* the nearest, if nothing else tells the city */
    WpPostalAddress address;
} WpReverse;

WP_MUST_USE bool wp_reverse_geocode(const WpLocator *locator, const WpOrigin *origin, WpReverse *reverse,
                                    GError **error);

/* Finds the rest for a row whose `found` and `layer` are set, at this point of it. */
WP_MUST_USE bool wp_locate_row(const WpLocator *locator, WpPoint point, WpReverse *reverse, GError **error);

/* Fills `hits` with so many of the streets that a house at the point may be on, the nearest first. */
WP_MUST_USE bool wp_streets_beside(const WpLocator *locator, WpPoint point, uint32_t limit, WpHits *hits,
                                   GError **error);

/* A WpRegionFinder, whose context is a WpDatasets. */
const WpCalendar *wp_find_regional_calendar(const void *datasets, WpPoint point);

static inline void wp_reverse_clear(WpReverse *reverse)
{
    wp_hits_clear(&reverse->boundaries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpReverse, wp_reverse_clear)
