#include "codec/geopackage.h"
#include "codec/geojson.h"
#include "codec/geometry.h"
#include <sqlite3.h>

struct WpGeopackage {
    sqlite3 *db;
    sqlite3_stmt *insert;
    const WpPlaceFormat *format;
    WpBox box;
    WpBytes geometry, id, tags;
};

/* The file is thrown away after any failure, so it needs no journal. The three systems are those that every GeoPackage
 * must have. */
static const char metadata[] =
    "PRAGMA page_size = 16384; PRAGMA application_id = 0x47504B47; PRAGMA user_version = 10200;"
    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
    "CREATE TABLE gpkg_spatial_ref_sys (srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY, organization TEXT "
    "NOT NULL,"
    " organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT);"
    "INSERT INTO gpkg_spatial_ref_sys VALUES ('Undefined Cartesian', -1, 'NONE', -1, 'undefined', NULL),"
    " ('Undefined geographic', 0, 'NONE', 0, 'undefined', NULL), ('WGS 84', 4326, 'EPSG', 4326,"
    " 'GEOGCS[\"WGS 84\",DATUM[\"WGS_1984\",SPHEROID[\"WGS 84\",6378137,298.257223563]],PRIMEM[\"Greenwich\",0],"
    "UNIT[\"degree\",0.0174532925199433],AUTHORITY[\"EPSG\",\"4326\"]]', NULL);"
    "CREATE TABLE gpkg_contents (table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE,"
    " description TEXT DEFAULT '', last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),"
    " min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE, srs_id INTEGER REFERENCES gpkg_spatial_ref_sys (srs_id));"
    "CREATE TABLE gpkg_geometry_columns (table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents (table_name),"
    " column_name TEXT NOT NULL, geometry_type_name TEXT NOT NULL, srs_id INTEGER NOT NULL REFERENCES "
    "gpkg_spatial_ref_sys (srs_id),"
    " z TINYINT NOT NULL, m TINYINT NOT NULL, PRIMARY KEY (table_name, column_name));";

static bool fail(const WpGeopackage *self, GError **error)
{
    return wp_fail(error, WP_ERROR_IO, "cannot write the GeoPackage: %s", sqlite3_errmsg(self->db));
}

/* It takes the text over. */
static bool run(const WpGeopackage *self, char *sql, GError **error)
{
    const int status = sqlite3_exec(self->db, sql, NULL, NULL, NULL);
    sqlite3_free(sql);
    return status == SQLITE_OK || fail(self, error);
}

static bool create_layer(WpGeopackage *self, const char *layer, const char *description, GError **error)
{
    const WpPlaceFormat *format = self->format;
    const char *type = format->with_shapes ? "GEOMETRY" : "POINT";
    sqlite3_str *sql = sqlite3_str_new(NULL), *insert = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql,
                        "%s INSERT INTO gpkg_contents (table_name, data_type, identifier, description, srs_id) VALUES "
                        "(%Q, 'features', %Q, %Q, 4326);"
                        "INSERT INTO gpkg_geometry_columns VALUES (%Q, 'geom', %Q, 4326, 0, 0);"
                        "CREATE TABLE \"%w\" (fid INTEGER PRIMARY KEY NOT NULL, geom %s, id TEXT, name TEXT%s%s",
                        metadata, layer, layer, description ? description : "", layer, type, layer, type,
                        format->has_own_category ? "" : ", category TEXT",
                        format->category_names ? ", category_name TEXT" : "");
    WP_FOR_EACH (column, &format->columns)
        sqlite3_str_appendf(sql, ", \"%w\" %s", column->name,
                            (const char *[]){"INTEGER", "REAL", "TEXT"}[column->type]);
    sqlite3_str_appendall(sql, wp_place_has_tags_member(format) ? ", tags TEXT)" : ")");
    sqlite3_str_appendf(insert, "INSERT INTO \"%w\" VALUES (NULL, ?, ?, ?", layer);
    for (size_t left = format->columns.count + !format->has_own_category + !!format->category_names +
                       wp_place_has_tags_member(format);
         left; left--)
        sqlite3_str_appendall(insert, ", ?");
    sqlite3_str_appendall(insert, ")");
    const bool created =
        run(self, sqlite3_str_finish(sql), error) &&
        (sqlite3_prepare_v2(self->db, sqlite3_str_value(insert), -1, &self->insert, NULL) == SQLITE_OK ||
         fail(self, error));
    sqlite3_free(sqlite3_str_finish(insert));
    return created;
}

WpGeopackage *wp_geopackage_new(const char *path, const char *layer, const char *description,
                                const WpPlaceFormat *format, GError **error)
{
    g_autoptr(WpGeopackage) self = g_new(WpGeopackage, 1);
    *self = (WpGeopackage){.format = format, .box = WP_BOX_EMPTY};
    /* These prefixes belong to SQLite and to the format. */
    g_autofree char *name =
        g_strconcat(g_str_has_prefix(layer, "sqlite_") || g_str_has_prefix(layer, "gpkg") ? "layer_" : "", layer, NULL);
    if (sqlite3_open_v2(path, &self->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK) {
        fail(self, error);
        return NULL;
    }
    return create_layer(self, name, description, error) ? g_steal_pointer(&self) : NULL;
}

void wp_geopackage_free(WpGeopackage *package)
{
    sqlite3_finalize(package->insert);
    sqlite3_close(package->db);
    wp_bytes_clear(&package->geometry);
    wp_bytes_clear(&package->id);
    wp_bytes_clear(&package->tags);
    g_free(package);
}

/* A column's type turns the text into a number. */
static void bind(WpGeopackage *self, int *parameter, WpSpan text)
{
    ++*parameter;
    if (text.data) sqlite3_bind_text(self->insert, *parameter, text.data, (int)text.size, SQLITE_STATIC);
}

bool wp_geopackage_add(WpGeopackage *package, const WpHit *hit, GError **error)
{
    /* "GP", version 0, little-endian with no envelope, and the system's id. */
    static const char header[] = {'G', 'P', 0, 1, (char)(4326 % 256), 4326 / 256, 0, 0};
    const WpPlaceFormat *format = package->format;
    const WpBatch *batch = hit->batch;
    const WpShape *shape = format->with_shapes ? wp_batch_shape(batch, hit->row) : NULL;
    package->geometry.size = package->id.size = package->tags.size = 0;
    wp_bytes_add(&package->geometry, header, sizeof header);
    if (shape)
        wp_wkb_add(&package->geometry, shape, 0);
    else
        wp_wkb_add_point(&package->geometry, batch->points[hit->row], 0);
    package->box = wp_box_union(package->box, shape ? shape->box : wp_box_of_point(batch->points[hit->row]));
    int parameter = 1;
    /* Most cells are NULL, and one call for them all is quicker than one for each. */
    sqlite3_clear_bindings(package->insert);
    sqlite3_bind_blob(package->insert, parameter, package->geometry.data, (int)package->geometry.size, SQLITE_STATIC);
    wp_feature_add_id(&package->id, batch, hit->row);
    bind(package, &parameter, wp_bytes_span(&package->id));
    bind(package, &parameter, wp_place_name(format, batch, hit->row));
    if (!format->has_own_category) bind(package, &parameter, wp_batch_category(batch, hit->row));
    if (format->category_names) bind(package, &parameter, wp_place_category_name(format, batch, hit->row));
    WpSpan cells[WP_TAG_COLUMNS_MAX];
    wp_place_cells(format, batch, hit->row, cells);
    for (size_t i = 0; i < format->columns.count; i++)
        bind(package, &parameter, cells[i]);
    if (format->tags != WP_TAGS_LEFT_OUT) {
        wp_feature_add_tags(&package->tags, batch, hit->row);
        bind(package, &parameter, wp_bytes_span(&package->tags));
    }
    return (sqlite3_step(package->insert) == SQLITE_DONE && sqlite3_reset(package->insert) == SQLITE_OK) ||
           fail(package, error);
}

bool wp_geopackage_finish(WpGeopackage *package, GError **error)
{
    const WpBox box = package->box;
    return (wp_box_is_empty(box) ||
            run(package,
                sqlite3_mprintf(
                    "UPDATE gpkg_contents SET min_x = %d / 1e7, min_y = %d / 1e7, max_x = %d / 1e7, max_y = %d / 1e7",
                    box.west, box.south, box.east, box.north),
                error)) &&
           run(package, sqlite3_mprintf("COMMIT"), error);
}
