/* Search, reverse geocoding and look-ups in the parameters of Nominatim, for the clients that were written for it. */
#include "base/number.h"
#include "base/text.h"
#include "codec/geojson.h"
#include "codec/nominatim/reply.h"
#include "http/geocoding.h"
#include "http/reply.h"
#include "http/routes/handlers.h"
#include "model/importance.h"
#include "model/parse.h"
#include "search/address.h"

#define OSM_LICENCE "Data © OpenStreetMap contributors, ODbL 1.0. https://osm.org/copyright"
#define LAYERS "address poi railway natural manmade"

enum {
    DEFAULT_LIMIT = 10,
    LOOKUP_MAX = 50,
    REVERSE_ROWS = 200,
    REACH_MM = 1000000,
    TOWN_REACH_MM = 15000000,
    QUARTER_REACH_MM = 2500000,
    ZOOM_MAX = 18
};

/* One request, with its reply so far. */
typedef struct {
    WpGeocoderRequest asked; /* it comes first, since it is the search's context */
    WpNominatimReply reply;
    char *licence;
    GStrv layers, countries, excluded; /* each is NULL if it was not given */
    unsigned min_rank, max_rank;
} Nominatim;

static void nominatim_clear(Nominatim *self)
{
    wp_nominatim_reply_clear(&self->reply);
    wp_geocoder_request_clear(&self->asked);
    g_free(self->licence);
    g_strfreev(self->layers);
    g_strfreev(self->countries);
    g_strfreev(self->excluded);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Nominatim, nominatim_clear)

static bool read_switch(const WpRequest *request, const char *name, bool fallback)
{
    const char *value = wp_request_parameter(request, name);
    return value ? !g_str_equal(value, "0") : fallback;
}

static GStrv read_list(const WpRequest *request, const char *name)
{
    const char *value = wp_request_parameter(request, name);
    g_autofree char *lower = g_ascii_strdown(value ? value : "", -1);
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    g_auto(GStrv) all = g_strsplit_set(lower, ", ", -1);
    for (char **item = all; *item; item++)
        if (**item) g_strv_builder_add(items, *item);
    return lower[strspn(lower, ", ")] ? g_strv_builder_end(items) : NULL;
}

/* Only a search leaves the address out unless it is asked for, and has JSON as its usual format. */
static bool read_common(Nominatim *self, bool is_search, GError **error)
{
    WpRequest *request = self->asked.request;
    const char *format = wp_request_parameter(request, "format");
    WpNominatimReply *reply = &self->reply;
    if (!wp_geocoder_request_open(&self->asked, "accept-language", DEFAULT_LIMIT, error)) return false;
    self->licence = wp_version_attribution(self->asked.version);
    reply->licence = !self->licence                                               ? ""
                     : g_str_equal(self->licence, "© OpenStreetMap contributors") ? OSM_LICENCE
                                                                                  : self->licence;
    reply->format = format ? wp_nominatim_format_named(format) : is_search ? WP_NOMINATIM_JSONV2 : WP_NOMINATIM_XML;
    reply->with_address = read_switch(request, "addressdetails", !is_search);
    reply->with_extratags = read_switch(request, "extratags", false);
    reply->with_names = read_switch(request, "namedetails", false);
    reply->with_geojson = read_switch(request, "polygon_geojson", false);
    reply->with_wkt = read_switch(request, "polygon_text", false);
    self->layers = read_list(request, "layer");
    self->max_rank = WP_RANK_HOUSE;
    for (char **layer = self->layers; layer && *layer; layer++)
        if (!wp_words_contain(LAYERS, *layer))
            return wp_fail(error, WP_ERROR_INVALID, "layer: give some of " LAYERS ", with commas between them");
    if (reply->format == WP_NOMINATIM_END)
        return wp_fail(error, WP_ERROR_INVALID, "format: give json, jsonv2, geojson, geocodejson or xml, not \"%.20s\"",
                       format);
    return !(reply->with_geojson || reply->with_wkt || self->layers) ||
           wp_deadline_may_block(&request->deadline, error);
}

static bool is_excluded(const Nominatim *self, const WpHit *hit)
{
    g_auto(WpBytes) osm_id = {0}, place_id = {0};
    if (!self->excluded) return false;
    wp_feature_add_id(&osm_id, hit->batch, hit->row);
    wp_number_add_integer(&place_id, wp_nominatim_place_id(hit));
    return g_strv_contains((const char *const *)self->excluded, wp_bytes_text(&osm_id)) ||
           g_strv_contains((const char *const *)self->excluded, wp_bytes_text(&place_id));
}

static bool is_wanted(const Nominatim *self, const WpHit *hit, WpLayer layer)
{
    const unsigned rank = wp_nominatim_rank(hit, layer);
    bool is_in_layer = !self->layers;
    for (char **name = self->layers; !is_in_layer && *name; name++)
        is_in_layer = wp_nominatim_is_in_layer(hit, layer, *name);
    return is_in_layer && self->min_rank <= rank && rank <= self->max_rank && !is_excluded(self, hit);
}

static bool accept_found(const WpSearch *search, const WpFound *found)
{
    const Nominatim *self = search->context;
    const WpSpan country = found->address.of[WP_ADDRESS_COUNTRYCODE];
    g_autofree char *code = g_ascii_strdown(country.size ? country.data : "", (gssize)country.size);
    return (!self->countries || g_strv_contains((const char *const *)self->countries, code)) &&
           is_wanted(self, &found->hit, found->layer);
}

/* Nominatim gives a town's boundary in place of its node, and clients take the outline from that. */
static void prefer_boundary(const WpReverse *around, WpNominatimSource *source)
{
    const char *name = wp_row_name(&source->hit, NULL);
    if (source->layer != WP_LAYER_PLACES || wp_nominatim_rank(&source->hit, source->layer) >= WP_RANK_STREET ||
        source->is_postcode)
        return;
    WP_FOR_EACH (boundary, &around->boundaries.heap) {
        if (g_strcmp0(name, wp_row_name(boundary, NULL)) != 0) continue;
        source->place = wp_batch_known(source->hit.batch, source->hit.row, WP_KEY_PLACE);
        source->hit = *boundary;
        source->layer = WP_LAYER_BOUNDARIES;
        source->extent = wp_batch_row_box(boundary->batch, boundary->row);
        return;
    }
}

/* Whether the point is within the reach of a town's node, and in the same boundary, which may be NULL. */
static bool lies_in(const WpHit *town, const WpHit *boundary)
{
    return town->key.distance_mm <= wp_importance(town->batch, town->row, WP_LAYER_PLACES).reach_mm &&
           (!boundary || wp_shape_cover(wp_batch_shape(boundary->batch, boundary->row),
                                        wp_box_of_point(town->batch->points[town->row])) != WP_COVERAGE_NONE);
}

static bool find_quarter(const WpLocator *locator, WpNominatimSource *source, GError **error)
{
    char *kinds[] = {"suburb", "quarter", "neighbourhood", "village", "hamlet", NULL};
    WpFilter quarter = {.type = WP_FILTER_TAG, .key = "place", .values = kinds};
    const WpQuery query = {.filter = &(WpFilter){.type = WP_FILTER_AND, .children = &quarter},
                           .origin = wp_origin_of(source->point),
                           .radius_mm = QUARTER_REACH_MM,
                           .limit = 1,
                           .after = {.distance_mm = -1}};
    g_auto(WpHits) hits = {0};
    if (wp_nominatim_rank(&source->hit, source->layer) < WP_RANK_STREET) return true;
    if (!wp_datasets_nearest(locator->datasets, WP_LAYER_PLACES, &query, &hits, locator->deadline, error)) return false;
    WP_FOR_EACH (hit, &hits.heap)
        if (lies_in(hit, wp_hits_count(source->boundaries) ? wp_hits_at(source->boundaries, 0) : NULL)) {
            source->quarter = wp_batch_known(hit->batch, hit->row, WP_KEY_PLACE);
            source->quarter_name = wp_row_name(hit, locator->language);
        }
    return true;
}

static bool add_place(Nominatim *self, const WpFound *found, bool may_be_boundary, GError **error)
{
    const WpLocator locator = wp_geocoder_request_locator(&self->asked);
    g_auto(WpReverse) around = {.found = found->hit, .layer = found->layer};
    if (!wp_locate_row(&locator, found->point, &around, error)) return false;
    WP_AUTO_VECTOR WP_VECTOR(const char *) names = {0};
    WP_FOR_EACH (boundary, &around.boundaries.heap)
        wp_vector_push(&names, wp_row_name(boundary, locator.language));
    /* Clients sort by it, so it never rises along the list. */
    const size_t count = self->reply.places.count;
    const double importance =
        CLAMP(wp_importance(found->hit.batch, found->hit.row, found->layer).notability / 2.5, 0.00001, 1);
    WpNominatimSource source = {.hit = found->hit,
                                .layer = found->layer,
                                .point = found->point,
                                .extent = found->extent,
                                .is_postcode = found->level == WP_MATCH_POSTCODE,
                                .name = wp_row_name(&found->hit, locator.language),
                                .address = found->is_located ? &found->address : &around.address,
                                .boundaries = &around.boundaries,
                                .boundary_names = names.items,
                                .importance =
                                    count ? MIN(importance, self->reply.places.items[count - 1].importance * 0.999)
                                          : MIN(importance, 0.999)};
    if (!find_quarter(&locator, &source, error)) return false;
    if (may_be_boundary) prefer_boundary(&around, &source);
    bool is_new = !is_excluded(self, &source.hit);
    WP_FOR_EACH (earlier, &self->reply.places)
        is_new &= earlier->hit.batch != source.hit.batch || earlier->hit.row != source.hit.row;
    if (is_new) wp_vector_push(&self->reply.places, wp_nominatim_place_of(&source));
    return true;
}

static bool send_reply(const Nominatim *self)
{
    WpRequest *request = self->asked.request;
    request->content_type = self->reply.format == WP_NOMINATIM_XML ? "text/xml; charset=utf-8" : WP_TYPE_JSON;
    wp_nominatim_reply_write(&self->reply, &request->reply);
    return true;
}

/* The corners may come in any order. Unless the box is `bounded`, answers near its middle only rank higher. */
static bool read_viewbox(Nominatim *self, GError **error)
{
    const WpRequest *request = self->asked.request;
    const char *text =
        wp_request_parameter(request, wp_request_parameter(request, "viewbox") ? "viewbox" : "viewboxlbrt");
    if (!text || !*text) return true;
    g_auto(GStrv) numbers = g_strsplit(self->reply.viewbox = text, ",", -1);
    WpBox box = WP_BOX_EMPTY;
    for (size_t i = 0; i < 4; i += 2) {
        double x, y;
        WpPoint corner;
        if (g_strv_length(numbers) != 4 || !wp_number_parse(wp_text_trim(wp_span_of_text(numbers[i])), &x) ||
            !wp_number_parse(wp_text_trim(wp_span_of_text(numbers[i + 1])), &y) ||
            !wp_point_from_degrees(CLAMP(x, -180, 180), CLAMP(y, -90, 90), &corner))
            return wp_fail(error, WP_ERROR_INVALID, "viewbox: give two corners, as LON,LAT,LON,LAT");
        box = wp_box_union(box, wp_box_of_point(corner));
    }
    self->asked.has_origin = true;
    self->asked.query.origin = wp_origin_of(wp_box_centre(box));
    if (!read_switch(request, "bounded", false)) return true;
    WpFilter *within = wp_filter_new(WP_FILTER_BOX);
    within->extent = (WpExtent){.boxes = {box}, .count = 1};
    wp_filter_add(self->asked.query.filter, within);
    return true;
}

static void read_feature_type(Nominatim *self)
{
    static const struct {
        const char *name;
        unsigned least, most;
    } types[] = {
        {"country", WP_RANK_COUNTRY, WP_RANK_COUNTRY}, {"state", 8, 8}, {"city", 14, 18}, {"settlement", 8, 20}};
    const WpRequest *request = self->asked.request;
    /* geopy spells it in lower case. */
    const char *asked =
        wp_request_parameter(request, wp_request_parameter(request, "featureType") ? "featureType" : "featuretype");
    for (size_t i = 0; asked && i < G_N_ELEMENTS(types); i++)
        if (g_str_equal(asked, types[i].name)) {
            self->min_rank = types[i].least;
            self->max_rank = types[i].most;
        }
}

/* XML links to the answers that follow. */
static bool send_search_reply(Nominatim *self)
{
    g_auto(WpBytes) excluded = {0}, url = {0};
    for (char **id = self->excluded; id && *id; id++)
        wp_bytes_printf(&excluded, excluded.size ? ",%s" : "%s", *id);
    WP_FOR_EACH (place, &self->reply.places)
        wp_bytes_printf(&excluded, "%s%" G_GINT64_FORMAT, excluded.size ? "," : "", place->place_id);
    self->reply.excluded = excluded.size ? wp_bytes_text(&excluded) : NULL;
    wp_request_add_url(self->asked.request, NULL, "exclude_place_ids", &url);
    if (excluded.size) {
        g_autofree char *escaped = g_uri_escape_string(self->reply.excluded, ",", false);
        wp_bytes_printf(&url, "&exclude_place_ids=%s", escaped);
    }
    self->reply.more_url = wp_bytes_text(&url);
    return send_reply(self);
}

bool wp_handle_nominatim_search(WpRequest *request, GError **error)
{
    /* Its places point into the answer. */
    g_auto(WpSearchAnswer) answer = {0};
    g_auto(Nominatim) self = {.asked.request = request,
                              .countries = read_list(request, "countrycodes"),
                              .excluded = read_list(request, "exclude_place_ids")};
    g_auto(WpBytes) parts = {0};
    const char *text = wp_request_parameter(request, "q"), *amenity = wp_request_parameter(request, "amenity");
    const WpSearchForm form =
        wp_request_join_address(request, "amenity street city county state postalcode country", &parts);
    if (!read_common(&self, true, error) || !read_viewbox(&self, error)) return false;
    if (text && parts.size)
        return wp_fail(error, WP_ERROR_INVALID, "q: give either q or the parts of an address, not both");
    read_feature_type(&self);
    WpSearch search = wp_geocoder_request_search(&self.asked);
    search.text = self.reply.query = text ? text : wp_bytes_text(&parts);
    search.form = text || (amenity && *amenity) ? WP_FORM_OF_ANYTHING : form;
    search.accept = self.layers || self.countries || self.excluded || self.min_rank ? accept_found : NULL;
    /* A text with no word in it finds nothing, and is no error there. */
    g_autoptr(GError) cause = NULL;
    if (!wp_search_without_guesses(&search, &answer, &cause) && !wp_error_is(cause, WP_ERROR_INVALID))
        return wp_fail_with(error, &cause);
    WP_FOR_EACH (found, &answer.found)
        if (!add_place(&self, found, true, error)) return false;
    return send_search_reply(&self);
}

/* Keeps the nearest wanted row of the layer in *best, if it is nearer than that or there is none. */
static bool find_nearest(const Nominatim *self, WpLayer layer, WpFilter *test, int64_t reach_mm, WpFound *best,
                         GError **error)
{
    const WpQuery query = {.filter = &(WpFilter){.type = WP_FILTER_AND, .children = test},
                           .origin = self->asked.query.origin,
                           .radius_mm = reach_mm,
                           .limit = self->layers || self->max_rank < WP_RANK_HOUSE ? REVERSE_ROWS : 1,
                           .only_areas = layer == WP_LAYER_BOUNDARIES,
                           .after = {.distance_mm = -1}};
    g_auto(WpHits) hits = {0};
    if (!wp_datasets_nearest(&self->asked.version->datasets, layer, &query, &hits, &self->asked.request->deadline,
                             error))
        return false;
    WP_FOR_EACH (hit, &hits.heap)
        if ((!best->hit.batch || hit->key.distance_mm < best->hit.key.distance_mm) && is_wanted(self, hit, layer))
            *best = wp_found_at(hit, layer);
    return true;
}

/* A town that is only a node counts if it is smaller than the boundary, lies in that, and is within its own reach. */
static bool find_area(const Nominatim *self, WpFound *best, GError **error)
{
    WpFound town = {0};
    WpFilter settlement = {
        .type = WP_FILTER_TAG,
        .key = "place",
        .values = (char *[]){"city", "town", "village", "suburb", "quarter", "hamlet", "neighbourhood", NULL}};
    if (!find_nearest(self, WP_LAYER_BOUNDARIES, NULL, 0, best, error) ||
        !find_nearest(self, WP_LAYER_PLACES, &settlement, TOWN_REACH_MM, &town, error))
        return false;
    if (town.hit.batch && lies_in(&town.hit, best->hit.batch ? &best->hit : NULL) &&
        (!best->hit.batch || wp_nominatim_rank(&town.hit, town.layer) > wp_nominatim_rank(&best->hit, best->layer)))
        *best = town;
    return true;
}

static bool find_at_point(const Nominatim *self, WpFound *best, GError **error)
{
    const WpLocator locator = wp_geocoder_request_locator(&self->asked);
    g_auto(WpReverse) reverse = {0};
    if (self->max_rank == WP_RANK_HOUSE && !wp_reverse_geocode(&locator, &self->asked.query.origin, &reverse, error))
        return false;
    if (reverse.found.batch && reverse.layer != WP_LAYER_BOUNDARIES && is_wanted(self, &reverse.found, reverse.layer))
        *best = wp_found_at(&reverse.found, reverse.layer);
    const bool wants_others = self->layers && (self->layers[1] || !g_str_equal(self->layers[0], "address"));
    if (self->max_rank == WP_RANK_HOUSE && wants_others &&
        !find_nearest(self, WP_LAYER_PLACES, &(WpFilter){.type = WP_FILTER_TAG, .key = "name"}, REACH_MM, best, error))
        return false;
    if (!best->hit.batch && self->max_rank >= WP_RANK_STREET &&
        !find_nearest(self, WP_LAYER_STREETS, NULL, REACH_MM, best, error))
        return false;
    return best->hit.batch || find_area(self, best, error);
}

bool wp_handle_nominatim_reverse(WpRequest *request, GError **error)
{
    static const uint8_t ranks[ZOOM_MAX + 1] = {4, 4, 4, 4, 4, 8, 10, 10, 12, 12, 16, 17, 18, 19, 22, 25, 26, 27, 30};
    g_auto(Nominatim) self = {.asked.request = request, .reply.is_reverse = true};
    const char *lat = wp_request_parameter(request, "lat"), *lon = wp_request_parameter(request, "lon"),
               *given = wp_request_parameter(request, "zoom");
    double zoom = ZOOM_MAX;
    if (!read_common(&self, false, error) || !wp_parse_origin(lat, lon, &self.asked.query.origin, error) ||
        (given && !wp_parse_number("zoom", given, -1000, 1000, &zoom, error)))
        return false;
    self.max_rank = ranks[(int)CLAMP(zoom, 0, ZOOM_MAX)];
    g_autofree char *query = g_strdup_printf("lat=%s&lon=%s&format=xml", lat, lon);
    self.reply.query = query;
    WpFound found = {0};
    return find_at_point(&self, &found, error) && (!found.hit.batch || add_place(&self, &found, true, error)) &&
           send_reply(&self);
}

bool wp_handle_nominatim_lookup(WpRequest *request, GError **error)
{
    g_auto(Nominatim) self = {.asked.request = request, .reply.more_url = ""};
    g_auto(GStrv) ids = read_list(request, "osm_ids");
    if (!read_common(&self, false, error)) return false;
    if (ids && g_strv_length(ids) > LOOKUP_MAX)
        return wp_fail(error, WP_ERROR_INVALID, "osm_ids: give at most %d", LOOKUP_MAX);
    for (char **text = ids; text && *text; text++) {
        WpKind kind;
        int64_t id;
        WpHit hit = {0};
        const bool is_id = wp_feature_parse_id(*text, &kind, &id) && kind != WP_KIND_ROW;
        for (int layer = WP_LAYER_END - 1; is_id && layer >= 0 && !hit.batch; layer--) {
            if (!wp_datasets_find(&self.asked.version->datasets, layer, kind, id, &hit, &request->deadline, error))
                return false;
            const WpFound found = hit.batch ? wp_found_at(&hit, layer) : (WpFound){0};
            if (hit.batch && !add_place(&self, &found, false, error)) return false;
        }
    }
    return send_reply(&self);
}

bool wp_handle_nominatim_status(WpRequest *request, GError **error)
{
    g_auto(WpGeocoderRequest) asked = {.request = request};
    if (!wp_geocoder_request_open(&asked, "accept-language", 1, error)) return false;
    if (g_strcmp0(wp_request_parameter(request, "format"), "json") != 0) {
        request->content_type = "text/plain; charset=utf-8";
        wp_bytes_add_text(&request->reply, "OK");
        return true;
    }
    g_autofree char *time = wp_geocoder_request_time(&asked);
    return wp_reply_json(request,
                         json_pack("{s:i, s:s, s:s*, s:s, s:s}", "status", 0, "message", "OK", "data_updated", time,
                                   "software_version", WAYPOST_VERSION, "database_version", WAYPOST_VERSION));
}
