#include "export/iceberg/snapshot.h"
#include "base/assets.h"
#include "codec/avro.h"
#include <xxhash.h>

/* The ids of some of the table's fields. The box's four follow one another. */
enum { LAT_ID = 3, LON_ID = 4, XMIN_ID = 15 };
enum { STATUS_ADDED = 1, CONTENT_DATA = 0, BRANCH_NULL = 0, BRANCH_VALUE = 1 };

json_t *wp_iceberg_schemas(void)
{
    return wp_json_parse(wp_asset("iceberg_schemas.json"), NULL);
}

char *wp_iceberg_file_path(const WpStore *store, const WpLayerInfo *layer, const char *ending)
{
    g_autofree char *version = wp_version_path(layer->manifest->dataset, layer->manifest->version),
                    *location = g_strconcat(store->url, "/", version, NULL);
    return g_strdup_printf("%s/_iceberg/%s-%016" G_GINT64_MODIFIER "x%s", version, wp_layer_name(layer->layer),
                           (uint64_t)XXH64(location, strlen(location), 0), ending);
}

bool wp_iceberg_file_put(WpStore *store, const char *path, WpSpan bytes, const WpDeadline *deadline, GError **error)
{
    WpFileInfo info;
    return (store->stat(store, path, &info, deadline, NULL) && info.size == bytes.size) ||
           store->put(store, path, bytes, deadline, error);
}

static void add_bound(WpBytes *out, int field, int32_t e7)
{
    wp_avro_add_long(out, field);
    wp_avro_add_bytes(out, (WpSpan){(const char *)&(double){wp_degrees(e7)}, sizeof(double)});
}

/* `of_points` and `of_shapes` are both the least corners or both the greatest. */
static void add_bounds(WpBytes *out, WpPoint of_points, const WpPoint *of_shapes)
{
    wp_avro_add_long(out, BRANCH_VALUE);
    wp_avro_add_long(out, of_shapes ? 6 : 2);
    add_bound(out, LAT_ID, of_points.lat_e7);
    add_bound(out, LON_ID, of_points.lon_e7);
    for (int side = 0; of_shapes && side < 4; side++)
        add_bound(out, XMIN_ID + side, side % 2 ? of_shapes->lat_e7 : of_shapes->lon_e7);
    wp_avro_add_long(out, 0);
}

/* The snapshot's id and sequence numbers are null, so they come from the manifest list. */
static void add_entry(WpBytes *out, const WpStore *store, const WpManifest *manifest, const WpPartInfo *part)
{
    g_autofree char *path = wp_part_path(manifest->dataset, manifest->version, part->cell),
                    *url = g_strconcat(store->url, "/", path, NULL);
    const int64_t start[] = {STATUS_ADDED, BRANCH_NULL, BRANCH_NULL, BRANCH_NULL, CONTENT_DATA};
    for (size_t i = 0; i < G_N_ELEMENTS(start); i++)
        wp_avro_add_long(out, start[i]);
    wp_avro_add_bytes(out, wp_span_of_text(url));
    wp_avro_add_bytes(out, wp_span_of_text("PARQUET"));
    wp_avro_add_long(out, part->rows);
    wp_avro_add_long(out, (int64_t)part->size);
    const WpBox points = part->box, all = wp_part_bounds(part);
    const bool has_shapes = !wp_box_is_empty(part->shapes_box);
    add_bounds(out, (WpPoint){points.west, points.south}, has_shapes ? &(WpPoint){all.west, all.south} : NULL);
    add_bounds(out, (WpPoint){points.east, points.north}, has_shapes ? &(WpPoint){all.east, all.north} : NULL);
    /* Engines trust an upper bound only where they know that there is no NaN, which they sort last. */
    const int reals[] = {LAT_ID, LON_ID, XMIN_ID, XMIN_ID + 1, XMIN_ID + 2, XMIN_ID + 3};
    wp_avro_add_long(out, BRANCH_VALUE);
    wp_avro_add_long(out, G_N_ELEMENTS(reals));
    for (size_t i = 0; i < G_N_ELEMENTS(reals); i++) {
        wp_avro_add_long(out, reals[i]);
        wp_avro_add_long(out, 0);
    }
    wp_avro_add_long(out, 0);
}

static GBytes *write_manifest(const WpStore *store, const WpLayerInfo *layer, const json_t *schemas)
{
    g_auto(WpBytes) entries = {0};
    for (size_t part = 0; part < layer->part_count; part++)
        add_entry(&entries, store, layer->manifest, &layer->parts[part]);
    g_autoptr(json_t) metadata =
        json_pack("{s:O, s:s, s:O, s:s, s:s, s:s, s:s, s:s}", "avro.schema", json_object_get(schemas, "manifest"),
                  "avro.codec", "null", "schema", json_object_get(schemas, "table"), "schema-id", "0", "partition-spec",
                  "[]", "partition-spec-id", "0", "format-version", "2", "content", "data");
    return wp_avro_file(metadata, layer->part_count, wp_bytes_span(&entries));
}

static GBytes *write_list(const WpLayerInfo *layer, const json_t *schemas, const char *manifest_url,
                          size_t manifest_size, int64_t id, int64_t sequence)
{
    g_auto(WpBytes) entry = {0};
    wp_avro_add_bytes(&entry, wp_span_of_text(manifest_url));
    const int64_t numbers[] = {(int64_t)manifest_size,
                               0,
                               CONTENT_DATA,
                               sequence,
                               sequence,
                               id,
                               (int64_t)layer->part_count,
                               0,
                               0,
                               (int64_t)layer->rows,
                               0,
                               0};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        wp_avro_add_long(&entry, numbers[i]);
    g_autoptr(json_t) metadata =
        json_pack("{s:O, s:s, s:o, s:o, s:s}", "avro.schema", json_object_get(schemas, "manifest_list"), "avro.codec",
                  "null", "snapshot-id", json_sprintf("%" G_GINT64_FORMAT, id), "sequence-number",
                  json_sprintf("%" G_GINT64_FORMAT, sequence), "format-version", "2");
    return wp_avro_file(metadata, layer->part_count > 0, wp_bytes_span(&entry));
}

json_t *wp_iceberg_snapshot(WpStore *store, const WpLayerInfo *layer, const WpDeadline *deadline, GError **error)
{
    const char *version = layer->manifest->version;
    /* JavaScript's numbers hold 53 bits. No snapshot builds on another, so any sequence number that stays will do. */
    const int64_t id = (int64_t)(XXH64(version, strlen(version), 0) >> 11),
                  time = MAX(wp_manifest_time(layer->manifest), 1);
    g_autoptr(json_t) schemas = wp_iceberg_schemas();
    g_autofree char *manifest_path = wp_iceberg_file_path(store, layer, "-manifest.avro"),
                    *list_path = wp_iceberg_file_path(store, layer, "-list.avro"),
                    *manifest_url = g_strconcat(store->url, "/", manifest_path, NULL);
    g_autoptr(GBytes) manifest = write_manifest(store, layer, schemas);
    g_autoptr(GBytes) list = write_list(layer, schemas, manifest_url, g_bytes_get_size(manifest), id, time);
    if (!wp_iceberg_file_put(store, manifest_path, wp_span_of_gbytes(manifest), deadline, error) ||
        !wp_iceberg_file_put(store, list_path, wp_span_of_gbytes(list), deadline, error))
        return NULL;
    uint64_t size = 0;
    for (size_t part = 0; part < layer->part_count; part++)
        size += layer->parts[part].size;
    return json_pack("{s:I, s:I, s:I, s:o, s:i, s:{s:s, s:s, s:o, s:o, s:o, s:s, s:s, s:s}}", "snapshot-id",
                     (json_int_t)id, "sequence-number", (json_int_t)time, "timestamp-ms", (json_int_t)time * 1000,
                     "manifest-list", json_sprintf("%s/%s", store->url, list_path), "schema-id", 0, "summary",
                     "operation", "overwrite", "waypost.version", version, "total-records",
                     json_sprintf("%" G_GUINT64_FORMAT, layer->rows), "total-data-files",
                     json_sprintf("%zu", layer->part_count), "total-files-size",
                     json_sprintf("%" G_GUINT64_FORMAT, size), "total-delete-files", "0", "total-position-deletes", "0",
                     "total-equality-deletes", "0");
}
