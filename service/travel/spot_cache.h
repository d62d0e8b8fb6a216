/* Where places have joined a network. Finding that is most of a query's work, and is the same whoever asks from
 * wherever. The cache takes no lock, and has at most 32 MiB. */
#pragma once
#include "geo/box.h"
#include "model/travel.h"

/* A spot on an edge, and the straight walk between it and a point. */
typedef struct {
    WpPoint point;
    uint32_t edge;
    uint32_t along_cm; /* from the edge's first end. At 0 and at its whole length, the spot is a junction. */
    uint32_t walk_cm;
} WpSpot;

/* The `walk_cm` of a point that joins no edge. */
enum { WP_NO_ROAD_CM = (1 << 17) - 1 };

/* It is freed with g_free. */
typedef struct WpSpotCache WpSpotCache;
WpSpotCache *wp_spot_cache_new(uint32_t edge_count);

bool wp_spot_cache_find(const WpSpotCache *cache, WpTravelMode mode, WpPoint point, WpSpot *spot);

/* It may take the place of another spot, or be left out. */
void wp_spot_cache_add(WpSpotCache *cache, WpTravelMode mode, WpSpot spot);
