#include "codec/parquet/geo.h"
#include "base/text.h"
#include "codec/geometry.h"
#include "codec/parquet/value_text.h"
#include <math.h>

static const char *const sides[] = {"xmin", "ymin", "xmax", "ymax"};

void wp_parquet_geo_clear(WpParquetGeo *geo)
{
    g_free(geo->crs);
    g_strfreev(geo->names);
}

static char *unless_degrees(char *code)
{
    if (!wp_words_contain("OGC:CRS84 EPSG:4326 EPSG:4979 EPSG:0", code)) return code;
    g_free(code);
    return NULL;
}

static char *crs_of_projjson(const json_t *crs)
{
    const json_t *id = json_object_get(crs, "id"), *code = json_object_get(id, "code");
    const char *authority = wp_json_text(id, "authority"), *name = wp_json_text(crs, "name");
    if (authority && json_is_string(code))
        return unless_degrees(g_strconcat(authority, ":", json_string_value(code), NULL));
    if (authority)
        return unless_degrees(g_strdup_printf("%s:%" JSON_INTEGER_FORMAT, authority, json_integer_value(code)));
    return name && g_str_has_prefix(name, "WGS 84") && g_strcmp0(wp_json_text(crs, "type"), "GeographicCRS") == 0
               ? NULL
               : g_strdup(name ? name : "a system with no name");
}

static char *crs_of_text(const WpParquetMetadata *metadata, const char *text)
{
    if (g_str_has_prefix(text, "srid:")) return unless_degrees(g_strconcat("EPSG:", text + strlen("srid:"), NULL));
    const char *noted =
        g_str_has_prefix(text, "projjson:") ? wp_json_text(metadata->notes, text + strlen("projjson:")) : NULL;
    g_autoptr(json_t) json = wp_json_parse(wp_span_of_text(noted ? noted : text), NULL);
    return json_is_object(json) ? crs_of_projjson(json) : unless_degrees(g_strdup(text));
}

static bool is_real(const WpParquetField *field)
{
    return field && wp_field_is_leaf(field) && (field->type == WP_PARQUET_FLOAT || field->type == WP_PARQUET_DOUBLE);
}

static bool is_binary(const WpParquetField *field)
{
    return field && wp_field_is_leaf(field) && field->type == WP_PARQUET_BYTE_ARRAY && !field->depth &&
           (field->meaning == WP_FIELD_PLAIN || field->meaning == WP_FIELD_GEOMETRY);
}

static const json_t *covering_of(const json_t *description, size_t side)
{
    return json_object_get(json_object_get(json_object_get(description, "covering"), "bbox"), sides[side]);
}

/* GeoParquet 1.0 has no word for a covering, but its larger files have one under the name that 1.1 suggests. */
static void find_covering(WpParquetGeo *geo, const WpParquetField *root, const json_t *description, bool is_only)
{
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
        const json_t *path = covering_of(description, side);
        const WpParquetField *field =
            path || !is_only ? root : wp_field_child(wp_field_child(root, "bbox"), sides[side]);
        for (size_t i = 0; i < json_array_size(path); i++)
            field = wp_field_child(field, json_string_value(json_array_get(path, i)));
        geo->covering[side] = is_real(field) ? field : NULL;
    }
}

static bool find_leaves(WpParquetGeo *geo, const char *encoding)
{
    const WpParquetField *point = geo->field;
    while (point->meaning == WP_FIELD_WRAPPER)
        point++;
    geo->x = wp_field_child(point, "x");
    geo->y = wp_field_child(point, "y");
    geo->has_rings = g_str_has_suffix(encoding, "polygon");
    geo->has_lines = geo->has_rings || g_str_has_suffix(encoding, "linestring");
    return is_real(geo->x) && is_real(geo->y) && geo->x->depth >= (unsigned)geo->has_lines + geo->has_rings;
}

static const WpParquetField *choose(const WpParquetField *root, const json_t *geo, const char *wanted)
{
    const WpParquetField *primary = wanted ? NULL : wp_field_child(root, wp_json_text(geo, "primary_column")),
                         *usual = NULL;
    WP_FOR_EACH_CHILD(field, root)
    {
        const bool is_declared = json_object_get(json_object_get(geo, "columns"), field->name) ||
                                 (field->meaning == WP_FIELD_GEOMETRY && is_binary(field));
        if (!primary && is_declared && (!wanted || g_ascii_strcasecmp(field->name, wanted) == 0)) primary = field;
        /* Spark and others write well-known binary with no description. */
        g_autofree char *lower = g_ascii_strdown(field->name, -1);
        if (!usual && is_binary(field) &&
            (wanted ? g_ascii_strcasecmp(lower, wanted) == 0
                    : wp_words_contain("geometry geom wkb wkb_geometry the_geom", lower)))
            usual = field;
    }
    return primary ? primary : usual;
}

static GStrv list_names(const WpParquetGeo *geo, const WpParquetField *root, const json_t *columns)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    WP_FOR_EACH_CHILD(field, root)
    {
        const json_t *description = json_object_get(columns, field->name), *path = covering_of(description, 0);
        const bool covers =
            geo->covering[0] > field && geo->covering[0] < field + field->size && field->column_count <= 6;
        if (description || covers || field == geo->field || field->meaning == WP_FIELD_GEOMETRY)
            g_strv_builder_add(names, field->name);
        if (json_array_size(path) > 1 && json_is_string(json_array_get(path, 0)))
            g_strv_builder_add(names, json_string_value(json_array_get(path, 0)));
    }
    return g_strv_builder_end(names);
}

bool wp_parquet_geo_find(WpParquetGeo *geo, const WpParquetMetadata *metadata, const char *wanted, GError **error)
{
    const WpParquetField *root = metadata->fields.items;
    const char *text = wp_json_text(metadata->notes, "geo");
    g_autoptr(json_t) json = text ? wp_json_parse(wp_span_of_text(text), error) : NULL;
    if (text && !json) return wp_fail_prefixed(error, "the file's GeoParquet description: ");
    geo->field = choose(root, json, wanted);
    const json_t *columns = json_object_get(json, "columns"),
                 *description = geo->field ? json_object_get(columns, geo->field->name) : NULL,
                 *crs = json_object_get(description, "crs");
    if (geo->field) find_covering(geo, root, description, json_object_size(columns) <= 1);
    geo->names = list_names(geo, root, columns);
    if (!geo->field) return true;

    const char *named = json_is_string(crs) ? json_string_value(crs) : geo->field->crs,
               *encoding = wp_json_text(description, "encoding");
    geo->crs = json_is_object(crs) ? crs_of_projjson(crs) : named ? crs_of_text(metadata, named) : NULL;
    return (!encoding || g_str_equal(encoding, "WKB") ? is_binary(geo->field) : find_leaves(geo, encoding)) ||
           wp_fail(error, WP_ERROR_INVALID, "the column \"%.80s\" does not have geometries in the encoding %.40s",
                   geo->field->name, encoding ? encoding : "WKB");
}

/* The level at which a position repeats says whether it begins a new polygon, a new ring or line, or neither. */
static const char *take_leaves(const WpParquetGeo *geo, WpRecords *records, WpGeometry *geometry)
{
    WpColumnReader *x = wp_records_column(records, geo->x), *y = wp_records_column(records, geo->y);
    const uint32_t depth = geo->x->depth;
    WpPathRole role = geo->has_rings ? WP_PATH_OUTER : WP_PATH_LINE;
    size_t entries = 0;
    do {
        const WpXy position = wp_column_has_value(x) && wp_column_has_value(y)
                                  ? (WpXy){wp_value_real(geo->x, x->value), wp_value_real(geo->y, y->value)}
                                  : (WpXy){NAN, NAN};
        if (!isnan(position.x) && entries < WP_SHAPE_POINTS_MAX) wp_vector_push(&geometry->positions, position);
        entries++;
        wp_column_move(x);
        wp_column_move(y);
        if (geo->has_lines && x->repetition == depth) continue;
        wp_geometry_end(geometry, role);
        if (geo->has_rings) role = x->repetition + 1 == depth ? WP_PATH_HOLE : WP_PATH_OUTER;
    } while (x->repetition && entries < 16 * WP_SHAPE_POINTS_MAX);
    if (x->repetition) wp_column_refuse(x);
    return entries > WP_SHAPE_POINTS_MAX ? WP_TOO_MANY_POSITIONS : NULL;
}

const char *wp_parquet_geo_take(const WpParquetGeo *geo, WpRecords *records, WpGeometry *geometry)
{
    wp_geometry_reset(geometry);
    if (geo->x) return take_leaves(geo, records, geometry);
    WpColumnReader *column = wp_records_column(records, geo->field);
    const char *fault = wp_column_has_value(column) ? wp_wkb_read_geometry(column->value, geometry) : NULL;
    wp_column_move(column);
    return fault;
}

void wp_parquet_geo_bounds(const WpParquetGeo *geo, const WpParquetGroup *group, double bounds[4])
{
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
        const size_t axis = side % 2;
        const WpParquetField *field = geo->covering[side] ? geo->covering[side] : axis ? geo->y : geo->x;
        const WpColumnChunk *chunk = &group->chunks[(field ? field : geo->field)->column];
        bounds[side] = (side < 2 ? chunk->least : chunk->most)[field ? 0 : axis];
    }
}
