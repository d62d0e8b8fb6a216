/* The parameters that all queries share, read once into what an engine is handed. */
#pragma once
#include "codec/place_format.h"
#include "http/request.h"
#include "index/queries.h"

/* Where a page of places begins, from the `next` parameter. /near and /along use `after` and `after_dataset`, and the
 * OGC routes use `from`. */
typedef struct {
    WpSortKey after;
    unsigned after_dataset;
    WpRowOrder from;
} WpCursor;

/* A query with its dataset's version and its engine. It starts as {0}. */
typedef struct {
    WpQuery query;
    bool has_origin, has_radius, has_cursor;
    WpCursor cursor;
    WpEngine *engine;
    WpVersion *version;
    WpPlaceFormat format;
    const char *default_dataset; /* may be set beforehand, for a request that names none */

    /* http/travel.h sets these. */
    WpTravel travel;
    WpVersion *network; /* the version whose roads are used, or NULL */
    const char *note;   /* why nothing is reached, or NULL */
} WpQueryRequest;

/* A route with no `engine` parameter always uses the local index. */
WP_MUST_USE bool wp_query_request_read(WpRequest *request, WpQueryRequest *query_request, GError **error);
void wp_query_request_clear(WpQueryRequest *query_request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpQueryRequest, wp_query_request_clear)

/* A reference to a version of the collection with this name, which is a dataset's, or such as NAME__streets. A NULL
 * `id` means the current version. */
WP_MUST_USE WpVersion *wp_collection_pin(const WpRequest *request, const char *name, const char *id, WpLayer *layer,
                                         GError **error);

/* The same for a list of datasets, as wp_version_join takes it. */
WP_MUST_USE WpVersion *wp_datasets_pin(const WpRequest *request, const char *names, const char *ids, GError **error);

/* Gives the format the layer's typed columns, except for those with the `reserved` names. With `fields` it only types
 * those. */
WP_MUST_USE bool wp_query_request_use_columns(WpRequest *request, WpQueryRequest *query_request, const char *reserved,
                                              GError **error);

/* The named engine, or for NULL the default. It moves the request to that engine's worker pool. */
WP_MUST_USE bool wp_engine_choose(WpRequest *request, const char *name, WpEngine **engine, GError **error);

/* Appends the members "dataset", "version" and "engine", and those that describe any travel. */
void wp_query_request_add_members(const WpQueryRequest *query_request, WpBytes *out);

/* Begins a reply that is one unpaged FeatureCollection, up to its first feature, with one more member. It takes the
 * value over. */
void wp_query_request_begin_features(WpRequest *request, const WpQueryRequest *query_request, const char *name,
                                     json_t *value);

static inline double wp_travel_minutes(WpTravel travel)
{
    return (double)travel.limit_ms / WP_MS_PER_MINUTE;
}

/* The local index of the query's layer, for a route that takes only one dataset. */
static inline WpIndex *wp_query_request_index(const WpQueryRequest *query_request)
{
    return query_request->version->indexes[query_request->query.layer];
}

/* Appends the URL of the page at this cursor. */
void wp_query_request_add_next_url(const WpRequest *request, const WpQueryRequest *query_request,
                                   const WpCursor *cursor, WpBytes *out);

/* Begins a FeatureCollection with the members that every one has, and a comma. */
void wp_query_request_begin_collection(WpRequest *request, const WpQueryRequest *query_request);

/* The same for any type of GeoJSON object. */
void wp_query_request_begin_geojson(WpRequest *request, const WpQueryRequest *query_request, const char *type);
