/* Reverse geocoding: what is at a position, and its address. */
#pragma once
#include "index/index.h"
#include "model/address.h"

/* What a version has at one position. It starts as {0}, and borrows from the version. */
typedef struct {
    WpHit found; /* an address, a street or a boundary; it has no batch if there is none */
    WpLayer layer;
    WpHits boundaries; /* those around the position, the smallest first */
    WpPostalAddress address;
} WpReverse;

WP_MUST_USE bool wp_reverse_geocode(WpIndex *const *indexes, const WpOrigin *origin, WpReverse *reverse,
                                    const WpDeadline *deadline, GError **error);

/* The address of a row, by its tags and the boundaries around its point. */
WP_MUST_USE bool wp_locate_row(WpIndex *const *indexes, const WpHit *row, WpLayer layer, WpPostalAddress *address,
                               const WpDeadline *deadline, GError **error);

static inline void wp_reverse_clear(WpReverse *reverse)
{
    wp_hits_clear(&reverse->boundaries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpReverse, wp_reverse_clear)
