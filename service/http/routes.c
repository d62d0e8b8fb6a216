#include "http/routes.h"
#include "base/text.h"
#include "http/reply.h"
#include "http/routes/handlers.h"

#define UPLOAD_MAX ((size_t)256 << 30)
#define UPLOAD WP_ACCESS_WRITE, wp_handle_job_submit, WP_POOL_WAIT, wp_begin_job_submit, UPLOAD_MAX

#define ITEM_EDIT WP_ACCESS_WRITE, wp_handle_item_edit, WP_POOL_LONG_WAIT, .takes_slashes = true
#define FILE_OPTIONS " key encoding delimiter quote source_layer"
#define TRAVEL " travel minutes network"
#define FILE_BODY WP_POOL_BULK, wp_request_spool, 1 << 30
#define JSON_BODY WP_POOL_WAIT, .body_max = JSON_BODY_MAX
#define PHOTON " lat lon limit lang osm_tag include exclude layer countrycode"
#define NOMINATIM " format addressdetails extratags namedetails polygon_geojson polygon_text accept-language"

/* These bodies are held in memory. The larger limit is for a feature or an SQL statement. */
enum { JSON_BODY_MAX = 64 << 10, TEXT_BODY_MAX = 1 << 20 };

static bool handle_preflight(WpRequest *request, GError **error G_GNUC_UNUSED)
{
    request->status = MHD_HTTP_NO_CONTENT;
    wp_reply_header(request, "Access-Control-Allow-Methods", "GET, HEAD, POST");
    wp_reply_header(request, "Access-Control-Allow-Headers", "Authorization, Content-Type");
    wp_reply_header(request, "Access-Control-Max-Age", "600");
    return true;
}

enum { UNKNOWN, PREFLIGHT, FIRST_MATCHED };

const WpRoute wp_routes[] = {
    [UNKNOWN] = {"*", "unknown", {NULL}, WP_ACCESS_OPEN},
    [PREFLIGHT] = {"OPTIONS", "*", {NULL}, WP_ACCESS_OPEN, handle_preflight},
    {"GET", "/healthz", {""}, WP_ACCESS_OPEN, wp_handle_health},
    {"GET",
     "/near",
     {"dataset engine f lat lon radius limit next geometry fields lang" TRAVEL, WP_AND_FILTERS},
     WP_ACCESS_READ,
     wp_handle_near},
    {"GET", "/count", {"dataset engine f lat lon radius by" TRAVEL, WP_AND_FILTERS}, WP_ACCESS_READ, wp_handle_count},
    {"GET",
     "/search",
     {"dataset f q housenumber street city postcode state country lat lon radius limit lang geometry fields" TRAVEL,
      WP_AND_FILTERS},
     WP_ACCESS_READ,
     wp_handle_search},
    {"GET", "/photon/{name}/api", {"q bbox" PHOTON, WP_OTHERS_IGNORED}, WP_ACCESS_READ, wp_handle_photon_search},
    {"GET", "/photon/{name}/reverse", {"radius" PHOTON, WP_OTHERS_IGNORED}, WP_ACCESS_READ, wp_handle_photon_reverse},
    {"GET",
     "/photon/{name}/structured",
     {"housenumber street district city county state postcode bbox" PHOTON, WP_OTHERS_IGNORED},
     WP_ACCESS_READ,
     wp_handle_photon_structured},
    {"GET", "/photon/{name}/status", {"", WP_OTHERS_IGNORED}, WP_ACCESS_READ, wp_handle_photon_status},
    {"GET",
     "/nominatim/{name}/search",
     {"q amenity street city county state postalcode country limit viewbox viewboxlbrt bounded countrycodes layer "
      "featureType featuretype exclude_place_ids" NOMINATIM,
      WP_OTHERS_IGNORED},
     WP_ACCESS_READ,
     wp_handle_nominatim_search},
    {"GET",
     "/nominatim/{name}/reverse",
     {"lat lon zoom layer" NOMINATIM, WP_OTHERS_IGNORED},
     WP_ACCESS_READ,
     wp_handle_nominatim_reverse},
    {"GET",
     "/nominatim/{name}/lookup",
     {"osm_ids" NOMINATIM, WP_OTHERS_IGNORED},
     WP_ACCESS_READ,
     wp_handle_nominatim_lookup},
    {"GET", "/nominatim/{name}/status", {"format", WP_OTHERS_IGNORED}, WP_ACCESS_READ, wp_handle_nominatim_status},
    {"GET", "/reverse", {"dataset lat lon geometry fields lang"}, WP_ACCESS_READ, wp_handle_reverse},
    {"GET", "/route", {"dataset from to" TRAVEL}, WP_ACCESS_READ, wp_handle_route},
    {"GET", "/isochrone", {"dataset lat lon" TRAVEL}, WP_ACCESS_READ, wp_handle_isochrone},
    {"GET", "/categories", {"dataset f lang"}, WP_ACCESS_READ, wp_handle_categories},
    {"GET", "/tiles/{name}/{z}/{x}/{y}", {"v fields lang", WP_AND_FILTERS}, WP_ACCESS_READ, wp_handle_tile},
    {"GET", "/tiles/{file}", {"v fields lang", WP_AND_FILTERS}, WP_ACCESS_READ, wp_handle_tilejson},
    {"GET",
     "/along",
     {"dataset engine f radius limit next geometry fields lang polyline precision", WP_AND_FILTERS},
     WP_ACCESS_READ,
     wp_handle_along},
    {"POST",
     "/along",
     {"dataset engine f radius limit next geometry fields lang", WP_AND_FILTERS},
     WP_ACCESS_READ,
     wp_handle_along,
     WP_POOL_COMPUTE,
     wp_request_spool,
     64 << 20},
    {"POST",
     "/near",
     {"dataset f radius limit geometry fields lang lat lon position" TRAVEL FILE_OPTIONS, WP_AND_FILTERS},
     WP_ACCESS_READ,
     wp_handle_near_file,
     FILE_BODY},
    {"POST",
     "/count",
     {"dataset f radius lat lon position" TRAVEL FILE_OPTIONS, WP_AND_FILTERS},
     WP_ACCESS_READ,
     wp_handle_count_file,
     FILE_BODY},
    {"POST",
     "/search",
     {"dataset f lang address min_confidence lat lon" TRAVEL FILE_OPTIONS, WP_AND_FILTERS},
     WP_ACCESS_READ,
     wp_handle_search_file,
     FILE_BODY},
    {"POST",
     "/reverse",
     {"dataset f lang min_confidence lat lon position" FILE_OPTIONS},
     WP_ACCESS_READ,
     wp_handle_reverse_file,
     FILE_BODY},
    {"GET",
     "/datasets/{name}/download",
     {"f lat lon radius geometry fields lang", WP_AND_FILTERS, .has_own_formats = true},
     WP_ACCESS_READ,
     wp_handle_download,
     WP_POOL_BULK},
    {"GET", "/collections/{name}/queryables", {"f"}, WP_ACCESS_READ, wp_handle_queryables},
    {"GET",
     "/collections/{name}/items",
     {"filter filter-lang filter-crs datetime f limit next geometry fields lang", WP_AND_FILTERS},
     WP_ACCESS_READ,
     wp_handle_items},
    {"GET",
     "/collections/{name}/items/{id}",
     {"f geometry hours_at tz holiday fields lang"},
     WP_ACCESS_READ,
     wp_handle_item,
     .takes_slashes = true},
    {"PUT", "/collections/{name}/items/{id}", {""}, ITEM_EDIT, .body_max = TEXT_BODY_MAX},
    {"PATCH", "/collections/{name}/items/{id}", {""}, ITEM_EDIT, .body_max = TEXT_BODY_MAX},
    {"DELETE", "/collections/{name}/items/{id}", {""}, ITEM_EDIT},
    {"GET", "/collections/{name}", {"f"}, WP_ACCESS_READ, wp_handle_collection},
    {"GET", "/collections", {"f"}, WP_ACCESS_READ, wp_handle_collection_list},
    {"GET", "/conformance", {"f"}, WP_ACCESS_OPEN, wp_handle_conformance},
    {"GET", "/datasets", {"f"}, WP_ACCESS_READ, wp_handle_dataset_list},
    {"GET", "/datasets/{name}", {""}, WP_ACCESS_READ, wp_handle_dataset},
    {"PATCH", "/datasets/{name}", {""}, WP_ACCESS_WRITE, wp_handle_dataset_patch, JSON_BODY},
    {"DELETE", "/datasets/{name}", {""}, WP_ACCESS_WRITE, wp_handle_dataset_delete, WP_POOL_WAIT},
    {"GET", "/datasets/{name}/versions", {"f"}, WP_ACCESS_READ, wp_handle_versions, WP_POOL_WAIT},
    {"POST", "/datasets/{name}/rollback", {""}, WP_ACCESS_WRITE, wp_handle_rollback, JSON_BODY},
    {"POST", "/datasets/{name}/checkpoint", {""}, WP_ACCESS_WRITE, wp_handle_checkpoint, JSON_BODY},
    {"POST", "/datasets/{name}/exports", {""}, WP_ACCESS_WRITE, wp_handle_export, JSON_BODY},
    {"PUT", "/datasets/{name}/feed", {""}, WP_ACCESS_WRITE, wp_handle_feed_put, JSON_BODY},
    {"GET", "/datasets/{name}/feed", {""}, WP_ACCESS_TRUSTED, wp_handle_feed, WP_POOL_WAIT},
    {"DELETE", "/datasets/{name}/feed", {""}, WP_ACCESS_WRITE, wp_handle_feed_delete, WP_POOL_WAIT},
    {"POST PUT", "/jobs", {"", WP_AND_IMPORT_OPTIONS}, UPLOAD},
    {"POST PUT", "/jobs/{file}", {"", WP_AND_IMPORT_OPTIONS}, UPLOAD},
    {"PUT", "/uploads/{file}", {""}, WP_ACCESS_WRITE, wp_handle_upload, WP_POOL_WAIT, wp_request_spool, UPLOAD_MAX},
    {"DELETE", "/uploads/{id}", {""}, WP_ACCESS_WRITE, wp_handle_upload_delete, WP_POOL_WAIT},
    {"GET", "/jobs", {"f"}, WP_ACCESS_TRUSTED, wp_handle_job_list, WP_POOL_WAIT},
    {"GET", "/jobs/{id}", {"wait"}, WP_ACCESS_TRUSTED, wp_handle_job, WP_POOL_WAIT},
    {"GET", "/jobs/{id}/bad_rows", {""}, WP_ACCESS_TRUSTED, wp_handle_bad_rows, WP_POOL_WAIT},
    {"DELETE", "/jobs/{id}", {""}, WP_ACCESS_WRITE, wp_handle_job_cancel, WP_POOL_WAIT},
    {"GET", "/regions", {"f"}, WP_ACCESS_READ, wp_handle_region_list, WP_POOL_WAIT},
    {"GET", "/regions/{name}", {""}, WP_ACCESS_READ, wp_handle_regions},
    {"PUT",
     "/regions/{name}",
     {"label encoding crs source_layer public"},
     WP_ACCESS_WRITE,
     wp_handle_regions_put,
     WP_POOL_BULK,
     wp_begin_regions_put,
     128 << 20},
    {"DELETE", "/regions/{name}", {""}, WP_ACCESS_WRITE, wp_handle_regions_delete, WP_POOL_WAIT},
    {"GET", "/iceberg/v1/config", {"", WP_OTHERS_IGNORED}, WP_ACCESS_READ, wp_handle_iceberg_config},
    {"GET", "/iceberg/v1/namespaces", {"parent", WP_OTHERS_IGNORED}, WP_ACCESS_READ, wp_handle_iceberg_namespaces},
    {"GET", "/iceberg/v1/namespaces/{namespace}", {"", WP_OTHERS_IGNORED}, WP_ACCESS_READ, wp_handle_iceberg_namespace},
    {"GET",
     "/iceberg/v1/namespaces/{namespace}/tables",
     {"", WP_OTHERS_IGNORED},
     WP_ACCESS_READ,
     wp_handle_iceberg_tables},
    {"GET",
     "/iceberg/v1/namespaces/{namespace}/tables/{name}",
     {"", WP_OTHERS_IGNORED},
     WP_ACCESS_READ,
     wp_handle_iceberg_table,
     WP_POOL_WAIT},
    {"POST", "/sql", {"engine f"}, WP_ACCESS_TRUSTED, wp_handle_sql, WP_POOL_BULK, .body_max = TEXT_BODY_MAX},
    {"GET", "/readyz", {""}, WP_ACCESS_OPEN, wp_handle_ready},
    {"GET", "/metrics", {""}, WP_ACCESS_READ, wp_handle_metrics},
    {"GET", "/openapi.yaml", {""}, WP_ACCESS_OPEN, wp_handle_asset},
    {"GET", "/openapi.json", {"f"}, WP_ACCESS_OPEN, wp_handle_openapi_json},
    {"GET", "/", {NULL}, WP_ACCESS_OPEN, wp_handle_page},
    {"GET", "/web/{file}", {""}, WP_ACCESS_OPEN, wp_handle_asset},
};
const size_t wp_route_count = G_N_ELEMENTS(wp_routes);

/* Copies what each {...} matches into the request. One slash at the end of the path is ignored. */
static bool match_path(WpRequest *request, const WpRoute *route)
{
    const char *path = request->path, *pattern = route->path;
    char *copy = request->segments;
    memset(request->captures, 0, sizeof request->captures);
    for (size_t captured = 0; *pattern;) {
        if (*pattern != '{') {
            if (*pattern++ != *path++) return false;
            continue;
        }
        const size_t size = route->takes_slashes && !strchr(pattern, '/') ? strlen(path) : strcspn(path, "/");
        if (!size) return false;
        request->captures[captured++] = copy;
        copy = mempcpy(copy, path, size);
        *copy++ = '\0';
        path += size;
        pattern = strchr(pattern, '}') + 1;
    }
    /* Older clients of Nominatim still add that ending. */
    return !*path || (path[0] == '/' && !path[1]) ||
           (g_str_equal(path, ".php") && g_str_has_prefix(route->path, "/nominatim/"));
}

bool wp_route_find(WpRequest *request, GError **error)
{
    const char *method = g_str_equal(request->method, "HEAD") ? "GET" : request->method;
    request->route = &wp_routes[g_str_equal(method, "OPTIONS") ? PREFLIGHT : UNKNOWN];
    if (request->route->handle) return true;
    const bool plausible =
        strlen(request->path) < WP_PATH_MAX - WP_CAPTURES_MAX && g_utf8_validate(request->path, -1, NULL);
    g_auto(WpBytes) allowed = {0};
    for (const WpRoute *route = wp_routes + FIRST_MATCHED; plausible && route < wp_routes + wp_route_count; route++) {
        if (!match_path(request, route)) continue;
        if (wp_words_contain(route->methods, method)) {
            request->route = route;
            return true;
        }
        wp_bytes_printf(&allowed, allowed.size ? " %s" : "%s", route->methods);
        if (wp_words_contain(route->methods, "GET")) wp_bytes_add_text(&allowed, " HEAD");
    }
    if (!allowed.size)
        return wp_fail(error, WP_ERROR_NOT_FOUND, "there is no route %.100s: /openapi.yaml lists them", request->path);
    g_auto(GStrv) methods = g_strsplit(wp_bytes_text(&allowed), " ", -1);
    g_autofree char *list = g_strjoinv(", ", methods);
    wp_reply_header(request, "Allow", list);
    return wp_fail(error, WP_ERROR_METHOD, "%s takes %s, not %.20s", request->path, list, request->method);
}
