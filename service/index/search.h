/* Queries on the local index. Under a quick watch they give up after a fraction of a millisecond's work. */
#pragma once
#include "index/index.h"
#include "query/query.h"
#include "query/tally.h"

/* Fills `hits`, in order. */
WP_MUST_USE bool wp_index_nearest(WpIndex *index, const WpQuery *query, WpHits *hits, const WpWatch *watch,
                                  GError **error);

/* Receives the places that pass a query's filter and radius, in stored order. */
typedef struct WpVisitor {
    /* Offered all of a box's matches by their number; returns false to get them in smaller lots. May be NULL. */
    bool (*take_box)(struct WpVisitor *visitor, WpBox box, uint32_t count);
    void (*take_rows)(struct WpVisitor *visitor, const WpTable *table, const uint32_t *rows, uint32_t count);
} WpVisitor;

WP_MUST_USE bool wp_index_scan(WpIndex *index, const WpQuery *query, WpVisitor *visitor, const WpWatch *watch,
                               GError **error);

WP_MUST_USE bool wp_index_count(WpIndex *index, const WpQuery *query, WpTally *tally, const WpWatch *watch,
                                GError **error);
