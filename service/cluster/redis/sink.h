/* The reading side of the buffer's contract: it sends every part, then the manifest, and again whatever is missed. */
#pragma once
#include "cluster/redis/messages.h"
#include "model/progress.h"

typedef struct {
    WpBuffer *buffer;
    size_t part_count;
    const size_t *order; /* the parts, as they should be begun */
    unsigned threads;
    /* Makes a part, with the same bytes every time; or, for `part_count`, the manifest, once all parts were made. */
    GBytes *(*make)(void *context, size_t part, unsigned thread, GError **error);
    /* Whether the store has this very part already. May be NULL. */
    bool (*is_stored)(void *context, const WpParcel *parcel, const WpWatch *watch);
    void *context;
    WpProgress *progress;
} WpShipment;

/* A part's cell name. */
void wp_cell_name(size_t part, char name[WP_ID_MAX + 1]);

/* Returns once a drain has committed, or failed. */
WP_MUST_USE bool wp_shipment_send(const WpShipment *shipment, const WpWatch *watch, GError **error);
