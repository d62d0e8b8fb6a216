#include "codec/shapefile.h"
#include "base/text.h"
#include "codec/json_budget.h"
#include "codec/rings.h"
#include "codec/unpack.h"
#include "geo/regions.h"
#include <fcntl.h>
#include <shapefil.h>

/* A feature is held twice: as it was read, and labelled. */
enum { FEATURE_COST = 12 * WP_COST_OBJECT, VERTEX_COST = WP_COST_ARRAY + 2 * WP_COST_VALUE };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SHPInfo, SHPClose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DBFInfo, DBFClose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SHPObject, SHPDestroyObject)

static bool copy_out(WpUnpacker *unpacker, const char *path, GError **error)
{
    g_auto(WpFd) file = wp_file_open(path, O_WRONLY | O_CREAT, error);
    for (WpSpan piece;
         file >= 0 && wp_unpacker_read(unpacker, &piece, error) && wp_file_write(file, piece, path, error);)
        if (!piece.size) return true;
    return false;
}

/* Writes the layer's files as STEM.shp and so on. The archive's own names never become paths. */
static bool unpack(const WpSource *zip, const char *stem, GError **error)
{
    g_autoptr(WpUnpacker) unpacker = wp_unpacker_new(zip, error);
    for (const char *name; unpacker && wp_unpacker_next(unpacker, &name, error);) {
        if (!name) return true;
        g_autofree char *ending = g_ascii_strdown(strrchr(name, '.') ? strrchr(name, '.') : "", -1);
        g_autofree char *path = g_strconcat(stem, ending, NULL);
        if (!wp_words_contain(".shp .shx .dbf .prj .cpg", ending)) continue;
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return wp_fail(error, WP_ERROR_INVALID, "the zip has several shapefiles: send one at a time");
        if (!copy_out(unpacker, path, error)) return false;
    }
    return false;
}

static bool check_unprojected(const char *stem, GError **error)
{
    g_autofree char *path = g_strconcat(stem, ".prj", NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL) || (!strstr(text, "PROJCS") && !strstr(text, "PROJCRS")))
        return true;
    return wp_fail(error, WP_ERROR_INVALID,
                   "the shapefile is projected, and regions are in longitude and latitude: convert it with "
                   "`ogr2ogr -t_srs EPSG:4326 out.geojson FILE.shp`");
}

/* The iconv name for a .cpg's words, or for the code page byte in the table's header. */
static char *encoding_of(const char *code_page)
{
    if (!code_page) return g_strdup("UTF-8");
    g_autofree char *name = g_strstrip(g_strdup(code_page + (g_str_has_prefix(code_page, "ANSI") ? 4 : 0)));
    if (g_str_has_prefix(name, "LDID/")) return g_strdup(wp_words_contain("LDID/87 LDID/3", name) ? "CP1252" : "UTF-8");
    if (g_str_has_prefix(name, "8859")) return g_strconcat("ISO-8859-", name + 4 + (name[4] == '-'), NULL);
    return g_str_equal(name, "65001") ? g_strdup("UTF-8") : g_strconcat(g_ascii_isdigit(*name) ? "CP" : "", name, NULL);
}

static bool may_label(const char *field, const char *label)
{
    return label ? g_ascii_strcasecmp(field, label) == 0
                 : g_ascii_strcasecmp(field, "name") == 0 || g_str_equal(field, "label");
}

static json_t *read_properties(DBFHandle table, int record, const char *encoding, const char *label, bool all)
{
    json_t *properties = json_object();
    for (int field = 0; field < DBFGetFieldCount(table); field++) {
        char name[XBASE_FLDNAME_LEN_READ + 1];
        DBFGetFieldInfo(table, field, name, NULL, NULL);
        if (!all && !may_label(name, label)) continue;
        const char *raw = DBFReadStringAttribute(table, record, field);
        g_autofree char *key = g_utf8_make_valid(name, -1),
                        *text = g_convert(raw ? raw : "", -1, "UTF-8", encoding, NULL, NULL, NULL);
        /* False marks text in another encoding, which matters only if this is the label. */
        json_object_set_new(properties, key,
                            text && g_utf8_validate(text, -1, NULL) ? json_string(text) : json_false());
    }
    return properties;
}

static void ignore_message(const char *message G_GNUC_UNUSED)
{
}

static bool read_features(const char *stem, const WpShapefileOptions *options, json_t *features, GError **error)
{
    SAHooks hooks;
    SASetupDefaultHooks(&hooks);
    hooks.Error = ignore_message;
    g_autofree char *path = g_strconcat(stem, ".shp", NULL);
    g_autoptr(SHPInfo) shapes = SHPOpenLL(path, "rb", &hooks);
    g_autoptr(DBFInfo) table = DBFOpenLL(path, "rb", &hooks);
    if (!shapes || !table || DBFGetRecordCount(table) != shapes->nRecords)
        return wp_fail(error, WP_ERROR_INVALID, "the zip must hold a shapefile's .shp, .shx and .dbf, all whole");
    if (shapes->nShapeType != SHPT_POLYGON && shapes->nShapeType != SHPT_POLYGONZ &&
        shapes->nShapeType != SHPT_POLYGONM)
        return wp_fail(error, WP_ERROR_INVALID, "the shapefile's shapes are %s, and regions are polygons",
                       SHPTypeName(shapes->nShapeType));
    g_autofree char *own_encoding = encoding_of(DBFGetCodePage(table));
    const char *encoding = options->encoding ? options->encoding : own_encoding;
    size_t vertices = 0;
    uint64_t budget = options->memory;
    for (int record = 0; record < shapes->nRecords; record++) {
        if (!wp_deadline_check(options->deadline, error)) return false;
        if (DBFIsRecordDeleted(table, record)) continue;
        g_autoptr(SHPObject) shape = SHPReadObject(shapes, record);
        if (!shape) return wp_fail(error, WP_ERROR_INVALID, "shape %d is damaged", record + 1);
        if ((vertices += shape->nVertices) > WP_REGION_VERTICES_MAX)
            return wp_fail(error, WP_ERROR_TOO_LARGE,
                           "the polygons have over %d vertices, which is the limit: simplify them",
                           WP_REGION_VERTICES_MAX);
        if (!wp_budget_spend(&budget,
                             FEATURE_COST + (uint64_t)shape->nVertices * VERTEX_COST +
                                 (uint64_t)shape->nParts * 2 * WP_COST_ARRAY,
                             error))
            return false;
        json_t *polygons = wp_rings_nest(shape->padfX, shape->padfY, shape->nVertices, shape->panPartStart,
                                         shape->nParts, options->deadline, error);
        if (!polygons) return false;
        json_t *properties = read_properties(table, record, encoding, options->label, !json_array_size(features));
        json_array_append_new(features, json_pack("{s:o, s:{s:s, s:o}}", "properties", properties, "geometry", "type",
                                                  "MultiPolygon", "coordinates", polygons));
    }
    return true;
}

json_t *wp_shapefile_read(const WpSource *zip, const WpShapefileOptions *options, GError **error)
{
    g_autofree char *stem = g_build_filename(options->folder, "layer", NULL);
    g_autoptr(json_t) collection = json_pack("{s:s, s:[]}", "type", "FeatureCollection", "features");
    return unpack(zip, stem, error) && check_unprojected(stem, error) &&
                   read_features(stem, options, json_object_get(collection, "features"), error)
               ? g_steal_pointer(&collection)
               : NULL;
}
