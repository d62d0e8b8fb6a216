/* Queries on the local index. Under a non-blocking deadline they give up after a fraction of a millisecond's work. */
#pragma once
#include "geo/tile.h"
#include "index/index.h"
#include "model/group_counts.h"
#include "model/query.h"

/* Refuses a filter that would give a misleading answer: a misspelt `tag`, or a `where` on the id. `all` is an AND. */
WP_MUST_USE bool wp_index_check_filter(WpIndex *index, const WpFilter *all, const WpDeadline *deadline, GError **error);

/* Fills `hits`, in order. */
WP_MUST_USE bool wp_index_nearest(WpIndex *index, const WpQuery *query, WpHits *hits, const WpDeadline *deadline,
                                  GError **error);

/* The same for a query with a journey. */
WP_MUST_USE bool wp_index_along(WpIndex *index, const WpQuery *query, WpHits *hits, const WpDeadline *deadline,
                                GError **error);

/* Where a place is stored in a version. */
typedef struct {
    WpSegmentId segment;
    uint32_t row;
} WpRowPosition;

/* Receives the places that pass a query's filter and radius, in stored order. */
typedef struct WpScanVisitor {
    /* Offered all of a box's matches by their number; returns false to get them in smaller lots. May be NULL. */
    bool (*take_box)(struct WpScanVisitor *visitor, WpBox box, uint32_t count);
    /* The rows lie in the box. */
    void (*take_rows)(struct WpScanVisitor *visitor, WpBox box, const WpBatch *batch, const uint32_t *rows,
                      uint32_t count);
    WpRowPosition from;    /* nodes that end before it are skipped; the scan moves it to each segment that it enters */
    bool done;             /* set it to end the scan */
    bool needs_only_count; /* the scan may then add matches to `counted`, and not offer them */
    uint64_t counted;
    WpWorkMeter meter; /* set by the scan; a visitor adds what its own work costs */
} WpScanVisitor;

WP_MUST_USE bool wp_index_scan(WpIndex *index, const WpQuery *query, WpScanVisitor *visitor, const WpDeadline *deadline,
                               GError **error);

WP_MUST_USE bool wp_index_count(WpIndex *index, const WpQuery *query, WpGroupCounts *counts, const WpDeadline *deadline,
                                GError **error);

/* Adds the matches in each of the tile's cells to `counts`, row by row. Narrows the query to the tile. */
WP_MUST_USE bool wp_index_density(WpIndex *index, WpQuery *query, const WpTile *tile, uint32_t *counts,
                                  const WpDeadline *deadline, GError **error);

/* Up to the query's limit of the matches that reach the tile. Where there are more, they are the most notable of each
 * part of it. The best of every part come first, then the second best, and so on. Narrows the query to the tile. */
WP_MUST_USE bool wp_index_thin(WpIndex *index, WpQuery *query, const WpTile *tile, WpHits *hits,
                               const WpDeadline *deadline, GError **error);

/* A page of matches in stored order, with no distances, from *position on. If there are *more, it moves to the next. */
WP_MUST_USE bool wp_index_list(WpIndex *index, const WpQuery *query, WpRowPosition *position, bool *more, WpHits *hits,
                               const WpDeadline *deadline, GError **error);

/* The hit has no batch if there is no such place. */
WP_MUST_USE bool wp_index_find(WpIndex *index, WpKind kind, int64_t id, WpHit *hit, const WpDeadline *deadline,
                               GError **error);

/* Whether some place has the key or the pair, as `tag=` matches it. */
WP_MUST_USE bool wp_index_has_text(WpIndex *index, WpSpan text, bool *found, WpWorkMeter *meter, GError **error);
WP_MUST_USE bool wp_index_has_category(WpIndex *index, WpCategory category, bool *found, WpWorkMeter *meter,
                                       GError **error);
