#include "ingest/regions.h"
#include "codec/json_budget.h"
#include "codec/name_column.h"
#include "geo/assembler.h"
#include "geo/projection.h"
#include "geo/regions.h"
#include "ingest/features.h"
#include <math.h>

enum { FEATURE_COST = 6 * WP_COST_OBJECT, VERTEX_COST = WP_COST_ARRAY + 2 * WP_COST_VALUE, LISTED_BYTES_MAX = 400 };
#define EDGE_SLACK 1e-6

/* The state of reading one file. */
typedef struct {
    char *label; /* in lower case, or NULL */
    const char *crs;
    WpProjection *projection;
    uint64_t budget;
    bool has_label;
    WpBytes first_keys;
    json_t *features;
} Reader;

static void reader_clear(Reader *self)
{
    g_free(self->label);
    g_clear_pointer(&self->projection, wp_projection_free);
    wp_bytes_clear(&self->first_keys);
    json_decref(self->features);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static bool crosses_antimeridian(const WpXy *positions, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const double span = fabs(positions[(i + 1) % count].x - positions[i].x);
        if (fabs(positions[i].x) > 180 + EDGE_SLACK || (span > 180 && span < 360 - 2 * EDGE_SLACK)) return true;
    }
    return false;
}

/* Whether a later ring has a corner outside the first, so that it is no hole. */
static bool has_island(const WpPaths *rings)
{
    if (rings->paths.count < 2 || rings->paths.items[0].end > WP_SHAPE_POINTS_MAX) return false;
    WpPath outer = {.end = rings->paths.items[0].end, .role = WP_PATH_OUTER};
    const WpPaths first = {.points = {.items = rings->points.items, .count = outer.end},
                           .paths = {.items = &outer, .count = 1}};
    WP_AUTO_VECTOR WpU32Vector words = {0};
    const WpShape *shape = wp_shape_pack(&first, &words);
    for (size_t ring = 1; ring < rings->paths.count; ring++)
        for (uint32_t start = rings->paths.items[ring - 1].end, i = start;
             i < MIN(start + 3, rings->paths.items[ring].end); i++)
            if (wp_shape_cover(shape, wp_box_of_point(rings->points.items[i])) == WP_COVERAGE_NONE) return true;
    return false;
}

/* Starts a ring, and a polygon with it if it is an outer one. */
static json_t *add_ring(json_t *polygons, bool is_outer)
{
    json_t *ring = json_array();
    if (is_outer) json_array_append_new(polygons, json_array());
    json_array_append_new(json_array_get(polygons, json_array_size(polygons) - 1), ring);
    return ring;
}

static void add_assembled(json_t *polygons, const WpPaths *area)
{
    for (size_t path = 0; path < area->paths.count; path++) {
        json_t *ring = add_ring(polygons, area->paths.items[path].role == WP_PATH_OUTER);
        for (uint32_t i = wp_path_start(area->paths.items, path); i < area->paths.items[path].end; i++)
            json_array_append_new(ring, json_pack("[f, f]", wp_degrees(area->points.items[i].lon_e7),
                                                  wp_degrees(area->points.items[i].lat_e7)));
    }
}

/* A polygon keeps every digit, unless it has to be cut in two or taken apart. */
static bool add_polygon(json_t *polygons, const WpGeometry *geometry, size_t first, size_t end, GError **error)
{
    const WpPath *paths = geometry->paths.items;
    const WpXy *positions = geometry->positions.items;
    g_auto(WpPaths) rings = {0}, area = {0};
    if (paths[first].role == WP_PATH_LINE)
        return wp_fail(error, WP_ERROR_INVALID,
                       "it is a point or a line, and a region needs a Polygon or a MultiPolygon");
    if (!wp_geometry_add_paths(geometry, first, end, &rings))
        return wp_fail(error, WP_ERROR_INVALID,
                       "its coordinates are not longitude and latitude. If they are projected, name their system, such "
                       "as crs=EPSG:3067");
    bool crosses = false;
    for (size_t path = first; path < end; path++)
        crosses |=
            crosses_antimeridian(positions + wp_path_start(paths, path), paths[path].end - wp_path_start(paths, path));
    if (crosses || has_island(&rings)) {
        const bool assembled =
            rings.points.count <= WP_SHAPE_POINTS_MAX && wp_assemble_area(&rings, WP_FILL_EVEN_ODD, &area);
        add_assembled(polygons, &area);
        return assembled || wp_fail(error, WP_ERROR_INVALID,
                                    "its rings enclose nothing, or cannot be sorted out: repair it in a GIS");
    }
    for (size_t path = first; path < end; path++) {
        json_t *ring = add_ring(polygons, path == first);
        for (uint32_t i = wp_path_start(paths, path); i < paths[path].end; i++)
            json_array_append_new(ring, json_pack("[f, f]", positions[i].x, positions[i].y));
    }
    return true;
}

static bool add_feature(Reader *self, WpFeature *feature, GError **error)
{
    WpGeometry *geometry = &feature->geometry;
    const char *crs = self->crs;
    if (feature->fault) return wp_fail(error, WP_ERROR_INVALID, "%s", feature->fault);
    if (!wp_budget_spend(&self->budget,
                         FEATURE_COST + geometry->positions.count * VERTEX_COST +
                             geometry->paths.count * 2 * WP_COST_ARRAY + feature->tags.size,
                         error) ||
        (crs && !self->projection && !(self->projection = wp_projection_new(crs, error))))
        return false;
    if (self->projection) wp_projection_apply(self->projection, geometry);
    g_autoptr(json_t) polygons = json_array();
    for (size_t path = 0, end; path < geometry->paths.count; path = end)
        if (!add_polygon(polygons, geometry, path, end = wp_geometry_piece_end(geometry, path), error)) return false;
    for (WpSpan rest = wp_bytes_span(&feature->tags), pair;
         feature->number == 1 && wp_tags_next(&rest, &pair) && self->first_keys.size < LISTED_BYTES_MAX;)
        wp_bytes_printf(&self->first_keys, self->first_keys.size ? ", %.60s" : "%.60s", pair.data);
    g_autoptr(WpNameSample) names = wp_name_sample_new();
    for (WpSpan rest = wp_bytes_span(&feature->tags), pair; !self->label && wp_tags_next(&rest, &pair);)
        wp_name_sample_add(names, pair.data, wp_span_of_text(wp_pair_value(pair)));
    const WpSpan label =
        wp_feature_name(feature, self->label ? self->label : wp_name_sample_choose(names, NULL, false), NULL);
    self->has_label |= label.data != NULL;
    json_array_append_new(self->features,
                          json_pack("{s:s, s:{s:o}, s:{s:s, s:O}}", "type", "Feature", "properties", "label",
                                    label.size ? json_stringn(label.data, label.size)
                                               : json_sprintf("%" G_GUINT64_FORMAT, feature->number),
                                    "geometry", "type", "MultiPolygon", "coordinates", polygons));
    return true;
}

static bool take_feature(void *self, WpFeature *feature, GError **error)
{
    return add_feature(self, feature, error) ||
           wp_fail_prefixed(error, "feature %" G_GUINT64_FORMAT ": ", feature->number);
}

static bool skip_feature(void *context G_GNUC_UNUSED, WpFeature *feature G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

/* GeoJSON may name its system after its features. Any fault of the file is left to the real reading. */
static char *find_crs(const WpConversion *conversion)
{
    g_auto(WpOpenFile) file = {0};
    g_autoptr(WpGeojsonReader) features = wp_geojson_reader_new(WP_REGION_VERTICES_MAX, skip_feature, NULL);
    return wp_open_file(&file, conversion->source, conversion->options->encoding, NULL) &&
                   wp_features_stream(file.text, &file.head, features, NULL, conversion->deadline, NULL)
               ? g_strdup(wp_geojson_reader_crs(features))
               : NULL;
}

json_t *wp_read_regions(const WpConversion *conversion, const char *label, GError **error)
{
    g_auto(WpSource) converted = {.fd = -1};
    g_auto(WpOpenFile) file = {0};
    g_auto(Reader) reader = {
        .label = label ? g_utf8_strdown(label, -1) : NULL, .budget = conversion->memory, .features = json_array()};
    if (!wp_open_file(&file, conversion->source, conversion->options->encoding, error)) return NULL;
    if (file.format < WP_FORMAT_GEOJSON || file.format == WP_FORMAT_PARQUET || file.format >= WP_FORMAT_XLSX) {
        wp_error_set(error, WP_ERROR_INVALID,
                     "send polygons as GeoJSON, a zip of a shapefile, a GeoPackage, FlatGeobuf or KML, with curl -T");
        return NULL;
    }
    g_autofree char *own_crs =
        file.format == WP_FORMAT_GEOJSON && !conversion->options->crs ? find_crs(conversion) : NULL;
    if (file.format == WP_FORMAT_GEOJSON) reader.crs = own_crs ? own_crs : conversion->options->crs;
    g_autoptr(WpGeojsonReader) features = wp_geojson_reader_new(WP_REGION_VERTICES_MAX, take_feature, &reader);
    bool needs_crs = false;
    if (file.format != WP_FORMAT_GEOJSON && !wp_gdal_convert(conversion, &file, &converted, &needs_crs, error))
        return NULL;
    if (needs_crs) reader.crs = conversion->options->crs;
    if (!wp_features_stream(file.text, &file.head, features, NULL, conversion->deadline, error)) return NULL;
    if (!json_array_size(reader.features))
        wp_error_set(error, WP_ERROR_INVALID, "the file has no features");
    else if (label && !reader.has_label)
        wp_error_set(error, WP_ERROR_INVALID, "label: no feature has the field \"%.60s\". The first has %s", label,
                     reader.first_keys.size ? wp_bytes_text(&reader.first_keys) : "none");
    else
        return json_pack("{s:s, s:O}", "type", "FeatureCollection", "features", reader.features);
    return NULL;
}
