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
WP_MUST_USE bool wp_index_sample(WpIndex *index, WpQuery *query, const WpTile *tile, WpHits *hits,
                                 const WpDeadline *deadline, GError **error);

/* Where a row comes in stored order, which is by these members in turn. */
typedef struct {
    uint64_t key;
    WpKind kind;
    int64_t id;
} WpRowOrder;

WpRowOrder wp_row_order(const WpBatch *batch, uint32_t row);
int wp_row_order_compare(WpRowOrder a, WpRowOrder b);

/* Gives the version's own segment in which a row would lie, or NULL if it has none. */
WP_MUST_USE bool wp_index_home_segment(WpIndex *index, WpRowOrder order, const WpSegment **segment,
                                       const WpDeadline *deadline, GError **error);
/* The point of the middle row in stored order, or 0,0 if there is none. */
WP_MUST_USE bool wp_index_middle(WpIndex *index, WpPoint *point, const WpDeadline *deadline, GError **error);

/* A page of matches in stored order, with no distances, from *position on, which starts as {0}. If there are *more, it
 * moves to the next. Without changes, its key is only a segment's id, and its id a row. With them, the rows come in
 * the order that they will have after a checkpoint. */
WP_MUST_USE bool wp_index_list(WpIndex *index, const WpQuery *query, WpRowOrder *position, bool *more, WpHits *hits,
                               const WpDeadline *deadline, GError **error);

/* The hit has no batch if there is no such place. */
WP_MUST_USE bool wp_index_find(WpIndex *index, WpKind kind, int64_t id, WpHit *hit, const WpDeadline *deadline,
                               GError **error);

/* The same for the row with a key. Sets *id, which may be NULL, to the row's, or to the one that a new row would get.
 */
WP_MUST_USE bool wp_index_find_key(WpIndex *index, WpSpan key, WpHit *hit, int64_t *id, const WpDeadline *deadline,
                                   GError **error);

/* The same for a feature's id as a reply has it, which is a key if the rows have them. */
WP_MUST_USE bool wp_index_find_feature(WpIndex *index, const char *text, bool is_keyed, WpHit *hit,
                                       const WpDeadline *deadline, GError **error);

/* Appends the ids of the ways and the relations that have the point as a corner of their shape, or as all that they
 * have. */
WP_MUST_USE bool wp_index_find_through(WpIndex *index, WpPoint point, WpI64Vector ids[WP_KIND_ROW],
                                       const WpDeadline *deadline, GError **error);

/* Whether some place has the key or the pair, as `tag=` matches it. */
WP_MUST_USE bool wp_index_has_text(WpIndex *index, WpSpan text, bool *found, WpWorkMeter *meter, GError **error);
WP_MUST_USE bool wp_index_has_category(WpIndex *index, WpCategory category, bool *found, WpWorkMeter *meter,
                                       GError **error);
