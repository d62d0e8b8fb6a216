/* What the routes that search have in common, whichever API they speak. */
#pragma once
#include "http/query_request.h"
#include "search/request.h"
#include "search/reverse.h"

/* The search that a query's parameters ask for, with no text yet. It borrows from both. */
WpSearch wp_query_request_search(const WpRequest *request, const WpQueryRequest *query_request,
                                 const WpDeadline *deadline);

/* Joins the parameters with these names, which have spaces between them, into one text. Returns what that can be. */
WpSearchForm wp_request_join_address(const WpRequest *request, const char *names, WpBytes *text);

/* A request in another geocoder's API, whose path names the datasets. It starts with `request` set. */
typedef struct {
    WpRequest *request;
    WpVersion *version;
    char *language; /* or NULL */
    WpQuery query;  /* its filter, origin and limit */
    bool has_origin;
} WpGeocoderRequest;

/* The language is the first in that parameter, or else in the Accept-Language header. */
WP_MUST_USE bool wp_geocoder_request_open(WpGeocoderRequest *self, const char *language_parameter,
                                          uint32_t default_limit, GError **error);
void wp_geocoder_request_clear(WpGeocoderRequest *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpGeocoderRequest, wp_geocoder_request_clear)

/* With no text yet. Its context is the request. */
WpSearch wp_geocoder_request_search(const WpGeocoderRequest *self);

/* As wp_search, but without the answers that are likely wrong, since those APIs cannot say so. */
WP_MUST_USE bool wp_search_without_guesses(const WpSearch *search, WpSearchAnswer *answer, GError **error);

static inline WpLocator wp_geocoder_request_locator(const WpGeocoderRequest *self)
{
    return (WpLocator){&self->version->datasets, self->language, &self->request->deadline};
}

/* When the newest data in it was imported, as new RFC 3339 text. NULL if that is not known. */
char *wp_geocoder_request_time(const WpGeocoderRequest *self);

static inline WpFound wp_found_at(const WpHit *hit, WpLayer layer)
{
    WpFound found = wp_found_of(hit->batch, hit->row, layer, WP_MATCH_PLACE);
    found.hit.key = hit->key;
    return found;
}
