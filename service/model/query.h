/* A query for an engine, and the nearest places found for it. */
#pragma once
#include "geo/sphere.h"
#include "model/filter.h"

enum { WP_LIMIT_DEFAULT = 10, WP_LIMIT_MAX = 10000 };

/* What places are ordered by in an answer: the distance, then the area, then the kind, then the id. Beside a journey
 * the distance is that along it, and `area` holds the millimetres from it. */
typedef struct {
    int64_t distance_mm, id;
    WpKind kind;
    uint32_t area; /* at distance 0, the bits of the float with its area, which rise as it does; otherwise 0 */
} WpSortKey;

/* Negative if `a` comes first. */
static inline int wp_sort_key_compare(WpSortKey a, WpSortKey b)
{
    if (a.distance_mm != b.distance_mm) return a.distance_mm < b.distance_mm ? -1 : 1;
    if (a.area != b.area) return a.area < b.area ? -1 : 1;
    return a.kind != b.kind ? (int)a.kind - (int)b.kind : (a.id > b.id) - (a.id < b.id);
}

/* Which places are wanted, and how many of those nearest to the origin. */
typedef struct {
    WpFilter *filter; /* an AND, perhaps of nothing */
    WpLayer layer;
    bool with_shapes; /* the answer is to give shapes, not points */
    WpTimeParameters time_parameters;
    WpLocalTime time; /* if `time_parameters` has one, for which the answer gives each place's hours */
    WpOrigin origin;
    WpJourney *journey; /* or NULL; it takes the place of the origin and the radius */
    int64_t radius_mm;  /* WP_ANYWHERE_MM for no limit */
    bool only_areas;    /* for the local index alone: points and lines are passed over */
    uint32_t limit;
    WpSortKey after;        /* where the page before ended; on a first page, a negative distance */
    unsigned after_dataset; /* and in which, if several are asked */
} WpQuery;

/* One place in an answer: a row of a batch. */
typedef struct {
    WpSortKey key;
    const WpBatch *batch;
    uint32_t row;
    int32_t travel_cm; /* the length of the way to it, if its key is from wp_travel_key */
} WpHit;

/* The places that a query has found so far. It starts as {0}. Its batches belong to the version that was asked, or to
 * `fetched`. */
typedef struct {
    WP_VECTOR(WpHit) heap; /* the farthest first until wp_hits_sort */
    WpBatchBuilder *fetched;
} WpHits;

/* Everything, on a first page. */
WpQuery wp_query_of_all(void);
void wp_query_clear(WpQuery *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpQuery, wp_query_clear)

/* Reads the `geometry` parameter, which may be NULL, for an answer that gives places. Call it after the filters are
 * parsed, since where shapes are given, `bbox` means that the shape meets the box. */
WP_MUST_USE bool wp_query_set_geometry(WpQuery *query, const char *text, GError **error);

/* Asks for the places beside the journey, which it takes over. */
void wp_query_set_journey(WpQuery *query, WpJourney *journey);

/* Works out `time` from its parameters, for the query and its filter. */
WP_MUST_USE bool wp_query_set_time(WpQuery *query, GError **error);

void wp_hits_clear(WpHits *hits);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpHits, wp_hits_clear)

/* Measures a row that passed the filter, and keeps it while it is among the query's best. */
void wp_hits_offer(WpHits *hits, const WpQuery *query, const WpBatch *batch, uint32_t row);

/* The same for a row whose distance from the origin is known. */
void wp_hits_offer_at(WpHits *hits, const WpQuery *query, const WpBatch *batch, uint32_t row, int64_t distance_mm);

/* The distance beyond which no offer can matter. */
int64_t wp_hits_reach_mm(const WpHits *hits, const WpQuery *query);

void wp_hits_sort(WpHits *hits);

static inline size_t wp_hits_count(const WpHits *hits)
{
    return hits->heap.count;
}

static inline WpHit *wp_hits_at(const WpHits *hits, size_t index)
{
    return hits->heap.items + index;
}
