/* Search and reverse geocoding in the parameters of Photon, for the clients that were written for it. */
#include "codec/photon.h"
#include "http/reply.h"
#include "http/routes/handlers.h"
#include "index/queries.h"
#include "model/filter_parameters.h"
#include "model/name_keys.h"
#include "model/parse.h"
#include "search/address.h"
#include "search/reverse.h"
#include "search/search.h"

enum { SEARCH_LIMIT = 15, REVERSE_ROWS = 1000, RADIUS_MAX_KM = 5000 };

/* What both routes read. */
typedef struct {
    WpRequest *request;
    WpVersion *version;
    WpQuery query;
    bool has_origin;
    char *language; /* or NULL */
} Photon;

static void photon_clear(Photon *self)
{
    g_clear_pointer(&self->version, wp_version_unref);
    wp_query_clear(&self->query);
    g_free(self->language);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Photon, photon_clear)

static bool read_common(Photon *self, uint32_t default_limit, GError **error)
{
    WpRequest *request = self->request;
    const char *lat = wp_request_parameter(request, "lat"), *lon = wp_request_parameter(request, "lon"),
               *limit = wp_request_parameter(request, "limit"), *bbox = wp_request_parameter(request, "bbox");
    const char *language = wp_request_parameter(request, "lang");
    if (!language) language = wp_request_header(request, "Accept-Language");
    self->language = language ? g_strndup(language, strcspn(language, ",;")) : NULL;
    if (self->language && !wp_is_language(self->language)) g_clear_pointer(&self->language, g_free);
    self->query = wp_query_of_all();
    self->query.limit = default_limit;
    self->has_origin = lat || lon;
    if ((self->has_origin && !wp_parse_origin(lat, lon, &self->query.origin, error)) ||
        (limit && !wp_parse_limit(limit, true, &self->query.limit, error)) ||
        (bbox && !wp_filter_parse(&(WpFilterParser){.all = self->query.filter}, "bbox", bbox, error)))
        return false;
    self->query.limit = MIN(self->query.limit, WP_SEARCH_LIMIT_MAX);
    self->version = wp_catalog_pin(request->api->catalog, &request->rights, request->captures[0], NULL, error);
    return self->version != NULL;
}

static json_t *feature_of(const Photon *self, const WpFound *found)
{
    return wp_photon_feature(&found->hit, found->layer, wp_row_name(&found->hit, self->language), &found->address);
}

static bool passes(const Photon *self, const WpFound *found)
{
    g_autoptr(json_t) feature = feature_of(self, found);
    return wp_photon_feature_passes(feature, self->request->parameters, self->request->parameter_count);
}

static bool has_filters(const WpRequest *request)
{
    return wp_request_parameter(request, "osm_tag") || wp_request_parameter(request, "layer") ||
           wp_request_parameter(request, "countrycode");
}

static bool reply(const Photon *self, const WpFounds *answers)
{
    json_t *features = json_array();
    WP_FOR_EACH (found, answers)
        json_array_append_new(features, feature_of(self, found));
    return wp_reply_json(self->request, json_pack("{s:s, s:o}", "type", "FeatureCollection", "features", features));
}

static bool accept_found(const WpSearch *search, const WpFound *found)
{
    return passes(search->context, found);
}

bool wp_handle_photon_search(WpRequest *request, GError **error)
{
    g_auto(Photon) self = {.request = request};
    const char *text = wp_request_parameter(request, "q");
    if ((has_filters(request) && !wp_deadline_may_block(&request->deadline, error)) ||
        !read_common(&self, SEARCH_LIMIT, error))
        return false;
    g_auto(WpSearchAnswer) answer = {0};
    const WpSearch search = {.indexes = self.version->indexes,
                             .lexicon = &self.version->lexicon,
                             .text = text ? text : "",
                             .language = self.language,
                             .filter = self.query.filter,
                             .layers = (1U << WP_LAYER_END) - 1,
                             .origin = self.has_origin ? &self.query.origin : NULL,
                             .time = {.zone = self.version->manifest->time_zone,
                                      .regions = {wp_find_regional_calendar, (const void *)self.version->indexes}},
                             .limit = self.query.limit,
                             .accept = has_filters(request) ? accept_found : NULL,
                             .context = &self,
                             .deadline = &request->deadline};
    if (!wp_search(&search, &answer, error)) return false;
    /* Photon's reply cannot say that an answer is likely wrong. */
    for (size_t i = answer.found.count; i-- > 0;)
        if (answer.found.items[i].confidence < WP_CONFIDENCE_OF_A_GUESS) wp_vector_remove(&answer.found, i);
    return reply(&self, &answer.found);
}

/* Narrows a query to rows that could pass, so that a rare kind is found however many others are nearer. */
static void narrow(const WpRequest *request, WpFilter *all)
{
    g_autoptr(WpFilter) any = wp_filter_new(WP_FILTER_OR);
    bool wants_houses = !wp_request_parameter(request, "layer");
    for (const WpParameter *each = request->parameters; each < request->parameters + request->parameter_count; each++) {
        wants_houses |= g_str_equal(each->name, "layer") &&
                        (g_str_equal(each->value, "house") || g_str_equal(each->value, "other"));
        if (!g_str_equal(each->name, "osm_tag") || strchr("!:", *each->value) ||
            g_str_equal(each->value, "place:house"))
            continue;
        g_auto(GStrv) halves = g_strsplit(each->value, ":", 2);
        wp_filter_add(any, wp_filter_new_tag(halves[0], halves[1] && !strchr("!", *halves[1])
                                                            ? (const char *const *)halves + 1
                                                            : NULL));
    }
    const char *const usual[] = {"name", "addr:housenumber"}, *const larger[] = {"place", "admin_level"};
    for (int i = any->children ? 2 : 0; i < 2; i++)
        wp_filter_add(any, wp_filter_new_tag((wants_houses ? usual : larger)[i], NULL));
    wp_filter_add(all, g_steal_pointer(&any));
}

static int nearest_first(const void *left, const void *right)
{
    return wp_sort_key_compare(((const WpFound *)left)->hit.key, ((const WpFound *)right)->hit.key);
}

static WpFound found_at(const WpHit *hit, WpLayer layer)
{
    WpFound found = wp_found_of(hit->batch, hit->row, layer, WP_MATCH_PLACE);
    found.hit.key = hit->key;
    return found;
}

static bool list_nearest(const Photon *self, WpFounds *rows, GError **error)
{
    const bool is_filtered = has_filters(self->request);
    /* Unless it is asked for, a boundary would come before everything that is not right at the point. */
    for (WpLayer layer = 0; layer < (is_filtered ? WP_LAYER_END : WP_LAYER_BOUNDARIES); layer++) {
        g_auto(WpQuery) query = wp_query_of_all();
        query.origin = self->query.origin;
        query.radius_mm = self->query.radius_mm;
        query.limit = is_filtered ? REVERSE_ROWS : 4 * self->query.limit;
        if (layer == WP_LAYER_PLACES) narrow(self->request, query.filter);
        g_auto(WpHits) hits = {0};
        if (!wp_index_nearest(self->version->indexes[layer], &query, &hits, &self->request->deadline, error))
            return false;
        WP_FOR_EACH (hit, &hits.heap)
            wp_vector_push(rows, found_at(hit, layer));
    }
    wp_vector_sort(rows, nearest_first);
    return true;
}

bool wp_handle_photon_reverse(WpRequest *request, GError **error)
{
    g_auto(Photon) self = {.request = request};
    const char *radius = wp_request_parameter(request, "radius");
    double radius_km = 1;
    if (!read_common(&self, 1, error) ||
        (radius && !wp_parse_number("radius", radius, 0, RADIUS_MAX_KM, &radius_km, error)))
        return false;
    if (!self.has_origin) return wp_fail(error, WP_ERROR_INVALID, "lat and lon: give the point");
    self.query.radius_mm = wp_radius_mm(1000 * radius_km);
    const bool wants_more = self.query.limit > 1 || has_filters(request) || radius;
    g_auto(WpReverse) reverse = {0};
    WP_AUTO_VECTOR WpFounds answers = {0}, rows = {0};
    if (wants_more && (!wp_deadline_may_block(&request->deadline, error) || !list_nearest(&self, &rows, error)))
        return false;
    if (!has_filters(request) &&
        !wp_reverse_geocode(&(WpLocator){self.version->indexes, self.language, &request->deadline}, &self.query.origin,
                            &reverse, error))
        return false;
    if (reverse.found.batch && reverse.found.key.distance_mm <= self.query.radius_mm) {
        wp_vector_push(&answers, found_at(&reverse.found, reverse.layer));
        answers.items[0].address = reverse.address;
        answers.items[0].is_located = true;
    }
    const WpSearch search = {.indexes = self.version->indexes,
                             .language = self.language,
                             .limit = self.query.limit,
                             .accept = accept_found,
                             .context = &self,
                             .deadline = &request->deadline};
    return wp_search_add_rows(&search, &rows, &answers, error) && reply(&self, &answers);
}
