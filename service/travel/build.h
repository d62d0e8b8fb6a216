/* The second half of building a network: the edges are numbered, linked at their junctions, and written. */
#pragma once
#include "model/manifest.h"
#include "storage/store.h"
#include "travel/edges.h"

/* What a network is made from. */
typedef struct {
    const WpNetworkParts *parts; /* which an import has gathered and this uses up, or NULL to read the store */
    const WpLayerInfo *layer;
    WpStore *store;
} WpNetworkSource;

/* A WpContentWriter for a WpNetworkSource. The same rows always give the same bytes. */
WP_MUST_USE bool wp_network_write(void *source, WpCheckedWriter *file, WpBuildLimits limits, const WpDeadline *deadline,
                                  GError **error);
