/* Reads a version's road network. It is a mapped file whose blocks are verified as a query comes to them. */
#pragma once
#include "travel/build.h"
#include "travel/spot_cache.h"

/* What all queries on one version share. */
typedef struct {
    WpCachedFile file;
    WpNetworkSource source;
    _Atomic(atomic_uchar *) sizes; /* for each edge, what snap.c has learnt of the network around it */
    _Atomic(WpSpotCache *) spots;
} WpNetworkCache;

/* Reads nothing yet. It borrows the layer and the store. */
void wp_network_cache_init(WpNetworkCache *cache, const char *index_folder, const WpLayerInfo *roads, WpStore *store);
void wp_network_cache_clear(WpNetworkCache *cache);

/* One thread's use of a network, for one mode.
 *
 * A read that meets damage rebuilds the file, which comes out the same, and goes on. If that fails, or time runs out,
 * `error` is set and reads give zeros. So loops end on `error`, and a query checks it once before it uses a result. */
typedef struct {
    WpNetworkCache *cache;
    WpCheckedFile *file;
    WpNetworkFooter footer;
    WpTravelMode mode;
    WpWorkMeter meter;
    GError *error;
} WpNetwork;

WP_MUST_USE bool wp_network_open(WpNetwork *network, WpNetworkCache *cache, WpTravelMode mode,
                                 const WpDeadline *deadline, GError **error);
void wp_network_clear(WpNetwork *network);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpNetwork, wp_network_clear)

/* False, with a copy of its error, if it has one. */
WP_MUST_USE bool wp_network_check(const WpNetwork *network, GError **error);

/* Counts work. False once there is an error. */
static inline bool wp_network_spend(WpNetwork *network, size_t steps)
{
    return !network->error && wp_work_spend(&network->meter, steps, &network->error);
}

/* The slow half of wp_network_read: it rebuilds the damaged file and reads again. */
const void *wp_network_repair(WpNetwork *network, uint64_t offset, uint64_t size);

static inline const void *wp_network_read(WpNetwork *network, uint64_t offset, uint64_t size)
{
    const void *bytes = wp_checked_read(network->file, offset, size);
    return G_LIKELY(bytes) ? bytes : wp_network_repair(network, offset, size);
}

static inline const WpRoadEdge *wp_network_edge(WpNetwork *network, uint32_t edge)
{
    return wp_network_read(network, (uint64_t)edge * sizeof(WpRoadEdge), sizeof(WpRoadEdge));
}

static inline void wp_network_prefetch(const WpNetwork *network, uint32_t edge)
{
    __builtin_prefetch(network->file->content + (uint64_t)edge * sizeof(WpRoadEdge));
}

static inline const WpRoadNode *wp_network_node(WpNetwork *network, unsigned level, uint32_t number)
{
    return wp_network_read(network, network->footer.levels[level] + number * sizeof(WpRoadNode), sizeof(WpRoadNode));
}

static inline const WpTurnRule *wp_network_rule(WpNetwork *network, uint32_t number)
{
    return wp_network_read(network, network->footer.rules + number * sizeof(WpTurnRule), sizeof(WpTurnRule));
}

/* A loop in which `end` is each end at the junction of `first`, beginning with that. */
#define WP_FOR_EACH_END(end, network, first)                                                                           \
    for (uint32_t(end) = (first), end##_first = (end), end##_goes_on = true; end##_goes_on;                            \
         (end) = wp_network_edge(network, (end) / 2)->next[(end) % 2],                                                 \
        end##_goes_on = (end) != end##_first && !(network)->error)

/* Gives an edge's first point, and the rest for wp_twkb_next. */
WpSpan wp_network_line(WpNetwork *network, const WpRoadEdge *edge, WpPoint *first);

/* The OSM id of an edge's way, and its name or else its number, which may be empty. */
int64_t wp_network_way(WpNetwork *network, const WpRoadEdge *edge);
WpSpan wp_network_name(WpNetwork *network, const WpRoadEdge *edge);
WpRoadForm wp_network_form(WpNetwork *network, const WpRoadEdge *edge);

/* A search for the edges that hold one of some bits, and whose boxes come within a distance of a point. It takes the
 * nearer boxes first, and `visit` may lower the distance, or end the search with a negative one. */
typedef struct WpRoadSearch {
    WpPoint centre;
    double metres;
    uint8_t holds; /* as in WpRoadNode */
    void (*visit)(struct WpRoadSearch *search, uint32_t edge);
} WpRoadSearch;

void wp_network_search(WpNetwork *network, WpRoadSearch *search);
