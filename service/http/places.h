/* A page of places as a reply: GeoJSON, or CSV. */
#pragma once
#include "http/query_request.h"

/* One page of a query's places, with what its reply says about the others. */
typedef struct {
    WpHits *hits;         /* a large page takes them over, and the request's format too */
    const WpCursor *next; /* the cursor of the page that follows, or NULL */
    bool is_ogc;          /* adds the link to itself and the counts */
    int64_t matched;      /* negative if it is not known */
} WpPlacePage;

WP_MUST_USE bool wp_reply_places(WpRequest *request, WpQueryRequest *query_request, const WpPlacePage *page,
                                 GError **error);

/* Asks the engine for the page that the request names, and replies with that. */
WP_MUST_USE bool wp_reply_nearest(WpRequest *request, WpQueryRequest *query_request, GError **error);
