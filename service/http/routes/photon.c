/* Search and reverse geocoding in the parameters of Photon, for the clients that were written for it. */
#include "codec/photon.h"
#include "base/text.h"
#include "http/geocoding.h"
#include "http/reply.h"
#include "http/routes/handlers.h"
#include "model/filter_parameters.h"
#include "model/parse.h"
#include "search/address.h"
#include "search/reverse.h"
#include "search/search.h"

enum { SEARCH_LIMIT = 15, REVERSE_ROWS = 1000, RADIUS_MAX_KM = 5000 };

static bool check_categories(const WpRequest *request, GError **error)
{
    for (const WpParameter *each = request->parameters; each < request->parameters + request->parameter_count; each++)
        if (wp_words_contain("include exclude", each->name) &&
            !g_regex_match_simple("^[\\w-]+(\\.[\\w-]+)+(,[\\w-]+(\\.[\\w-]+)+)*$", each->value, 0, 0))
            return wp_fail(error, WP_ERROR_INVALID,
                           "%s: give categories such as osm.amenity.pharmacy, with commas between them", each->name);
    return true;
}

static bool read_common(WpGeocoderRequest *self, uint32_t default_limit, GError **error)
{
    WpRequest *request = self->request;
    const char *lat = wp_request_parameter(request, "lat"), *lon = wp_request_parameter(request, "lon"),
               *bbox = wp_request_parameter(request, "bbox");
    self->has_origin = lat || lon;
    return wp_geocoder_request_open(self, "lang", default_limit, error) && check_categories(request, error) &&
           (!self->has_origin || wp_parse_origin(lat, lon, &self->query.origin, error)) &&
           (!bbox || wp_filter_parse(&(WpFilterParser){.all = self->query.filter}, "bbox", bbox, error));
}

static json_t *feature_of(const WpGeocoderRequest *self, const WpFound *found)
{
    return wp_photon_feature(&found->hit, found->layer, wp_row_name(&found->hit, self->language), &found->address);
}

static bool passes(const WpGeocoderRequest *self, const WpFound *found)
{
    g_autoptr(json_t) feature = feature_of(self, found);
    return wp_photon_feature_passes(feature, self->request->parameters, self->request->parameter_count);
}

static bool has_filters(const WpRequest *request)
{
    return wp_request_parameter(request, "osm_tag") || wp_request_parameter(request, "layer") ||
           wp_request_parameter(request, "countrycode") || wp_request_parameter(request, "include") ||
           wp_request_parameter(request, "exclude");
}

static bool reply(const WpGeocoderRequest *self, const WpFounds *answers)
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

/* Adds the test that the rows of an `include` pass. Only OSM's tags are categories here. */
static void add_categories(const char *list, WpFilter *all)
{
    WpFilter *any = wp_filter_new(WP_FILTER_OR);
    g_auto(GStrv) categories = g_strsplit(list, ",", -1);
    for (char **category = categories; *category; category++) {
        g_auto(GStrv) labels = g_strsplit(*category, ".", 3);
        const bool may_be_house = g_str_equal(labels[1], "place") && (!labels[2] || g_str_equal(labels[2], "house"));
        if (may_be_house) wp_filter_add(any, wp_filter_new_tag("addr:housenumber", NULL));
        wp_filter_add(any, wp_filter_new_tag(labels[1], labels[2] ? (const char *const *)labels + 2 : NULL));
    }
    wp_filter_add(all, any);
}

static void add_includes(const WpRequest *request, WpFilter *all)
{
    for (const WpParameter *each = request->parameters; each < request->parameters + request->parameter_count; each++)
        if (g_str_equal(each->name, "include")) add_categories(each->value, all);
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
    if (!any->children && wp_request_parameter(request, "include")) return;
    for (int i = any->children ? 2 : 0; i < 2; i++)
        wp_filter_add(any, wp_filter_new_tag((wants_houses ? usual : larger)[i], NULL));
    wp_filter_add(all, g_steal_pointer(&any));
}

static int nearest_first(const void *left, const void *right)
{
    return wp_sort_key_compare(((const WpFound *)left)->hit.key, ((const WpFound *)right)->hit.key);
}

static bool list_nearest(const WpGeocoderRequest *self, WpFounds *rows, GError **error)
{
    const bool is_filtered = has_filters(self->request);
    /* Unless it is asked for, a boundary would come before everything that is not right at the point. */
    for (WpLayer layer = 0; layer < (is_filtered ? WP_LAYER_END : WP_LAYER_BOUNDARIES); layer++) {
        g_auto(WpQuery) query = wp_query_of_all();
        query.origin = self->query.origin;
        query.radius_mm = self->query.radius_mm;
        query.limit = is_filtered ? REVERSE_ROWS : 4 * self->query.limit;
        const char *bbox = wp_request_parameter(self->request, "bbox");
        if (bbox && !wp_filter_parse(&(WpFilterParser){.all = query.filter}, "bbox", bbox, error)) return false;
        add_includes(self->request, query.filter);
        if (layer == WP_LAYER_PLACES) narrow(self->request, query.filter);
        g_auto(WpHits) hits = {0};
        if (!wp_datasets_nearest(&self->version->datasets, layer, &query, &hits, &self->request->deadline, error))
            return false;
        WP_FOR_EACH (hit, &hits.heap)
            wp_vector_push(rows, wp_found_at(hit, layer));
    }
    wp_vector_sort(rows, nearest_first);
    return true;
}

/* Adds those of the rows that pass to the answers. */
static bool reply_rows(const WpGeocoderRequest *self, const WpFounds *rows, WpFounds *answers, GError **error)
{
    WpSearch search = wp_geocoder_request_search(self);
    search.accept = accept_found;
    return wp_search_add_rows(&search, rows, answers, error) && reply(self, answers);
}

static bool search_for(WpRequest *request, const char *text, WpSearchForm form, GError **error)
{
    g_auto(WpGeocoderRequest) self = {.request = request};
    if ((has_filters(request) && !wp_deadline_may_block(&request->deadline, error)) ||
        !read_common(&self, SEARCH_LIMIT, error))
        return false;
    if (!*text && wp_request_parameter(request, "include")) {
        WP_AUTO_VECTOR WpFounds answers = {0}, rows = {0};
        if (!self.has_origin)
            self.query.origin = wp_origin_of(wp_box_centre(self.version->manifest->layers[WP_LAYER_PLACES].box));
        return list_nearest(&self, &rows, error) && reply_rows(&self, &rows, &answers, error);
    }
    add_includes(request, self.query.filter);
    g_auto(WpSearchAnswer) answer = {0};
    WpSearch search = wp_geocoder_request_search(&self);
    search.text = text;
    search.form = form;
    search.accept = has_filters(request) ? accept_found : NULL;
    return wp_search_without_guesses(&search, &answer, error) && reply(&self, &answer.found);
}

bool wp_handle_photon_search(WpRequest *request, GError **error)
{
    const char *text = wp_request_parameter(request, "q");
    return search_for(request, text ? text : "", WP_FORM_OF_ANYTHING, error);
}

bool wp_handle_photon_structured(WpRequest *request, GError **error)
{
    g_auto(WpBytes) text = {0};
    const WpSearchForm form =
        wp_request_join_address(request, "housenumber street district city county state postcode", &text);
    if (!text.size) wp_request_join_address(request, "countrycode", &text);
    return text.size ? search_for(request, wp_bytes_text(&text), form, error)
                     : wp_fail(error, WP_ERROR_INVALID, "give some part of an address, such as street and city");
}

bool wp_handle_photon_reverse(WpRequest *request, GError **error)
{
    g_auto(WpGeocoderRequest) self = {.request = request};
    const char *radius = wp_request_parameter(request, "radius");
    double radius_km = 1;
    if (!read_common(&self, 1, error) ||
        (radius && !wp_parse_number("radius", radius, 0, RADIUS_MAX_KM, &radius_km, error)))
        return false;
    if (!self.has_origin) return wp_fail(error, WP_ERROR_INVALID, "lat and lon: give the point");
    self.query.radius_mm = wp_radius_mm(1000 * radius_km);
    const bool wants_more = self.query.limit > 1 || has_filters(request) || radius;
    g_auto(WpReverse) reverse = {0};
    const WpLocator locator = wp_geocoder_request_locator(&self);
    WP_AUTO_VECTOR WpFounds answers = {0}, rows = {0};
    if (wants_more && (!wp_deadline_may_block(&request->deadline, error) || !list_nearest(&self, &rows, error)))
        return false;
    if (!has_filters(request) && !wp_reverse_geocode(&locator, &self.query.origin, &reverse, error)) return false;
    if (reverse.found.batch && reverse.found.key.distance_mm <= self.query.radius_mm) {
        wp_vector_push(&answers, wp_found_at(&reverse.found, reverse.layer));
        answers.items[0].address = reverse.address;
        answers.items[0].is_located = true;
    }
    return reply_rows(&self, &rows, &answers, error);
}

bool wp_handle_photon_status(WpRequest *request, GError **error)
{
    g_auto(WpGeocoderRequest) self = {.request = request};
    if (!read_common(&self, 1, error)) return false;
    g_autofree char *time = wp_geocoder_request_time(&self);
    return wp_reply_json(request, json_pack("{s:s, s:s*}", "status", "Ok", "import_date", time));
}
