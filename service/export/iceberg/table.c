#include "export/iceberg/table.h"
#include "export/iceberg/snapshot.h"

enum { LAST_COLUMN_ID = 18, LAST_PARTITION_ID = 999 };

/* The parts have no ids for their fields, so an engine finds them by name. */
static json_t *map_names(const json_t *type)
{
    if (json_object_get(type, "key-id"))
        return json_pack("[{s:O, s:[s]}, {s:O, s:[s]}]", "field-id", json_object_get(type, "key-id"), "names", "key",
                         "field-id", json_object_get(type, "value-id"), "names", "value");
    const json_t *fields = json_object_get(type, "fields");
    json_t *mapping = fields ? json_array() : NULL;
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        json_array_append_new(mapping, json_pack("{s:O, s:[O], s:o*}", "field-id", json_object_get(field, "id"),
                                                 "names", json_object_get(field, "name"), "fields",
                                                 map_names(json_object_get(field, "type"))));
    }
    return mapping;
}

static json_t *uuid_of(const char *name)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, name, -1);
    return json_sprintf("%.8s-%.4s-3%.3s-8%.3s-%.12s", hash, hash + 8, hash + 13, hash + 17, hash + 20);
}

/* The way to the current snapshot, for a query as of some time. One that was rolled back is not on it. */
static json_t *list_log(const json_t *snapshots, const json_t *current)
{
    json_t *log = json_array();
    for (size_t i = 0, last_ms = 0; i < json_array_size(snapshots); i++) {
        const json_t *snapshot = json_array_get(snapshots, i);
        last_ms = MAX(last_ms, (size_t)wp_json_integer(snapshot, "timestamp-ms"));
        json_array_append_new(log, json_pack("{s:O, s:I}", "snapshot-id", json_object_get(snapshot, "snapshot-id"),
                                             "timestamp-ms", (json_int_t)last_ms));
        if (snapshot == current) break;
    }
    return log;
}

static json_t *describe(const WpStore *store, const WpLayerInfo *layer, json_t *snapshots, const json_t *current)
{
    g_autoptr(json_t) schemas = wp_iceberg_schemas(), mapping = map_names(json_object_get(schemas, "table"));
    g_auto(WpBytes) mapping_text = {0};
    wp_json_add(&mapping_text, mapping);
    json_t *id = json_object_get(current, "snapshot-id"),
           *refs = json_pack("{s:{s:O, s:s}}", "main", "snapshot-id", id, "type", "branch");
    json_int_t latest = 0;
    for (size_t i = 0; i < json_array_size(snapshots); i++) {
        const json_t *snapshot = json_array_get(snapshots, i);
        latest = MAX(latest, wp_json_integer(snapshot, "sequence-number"));
        /* So an engine can ask for a version by Waypost's own name for it. */
        json_object_set_new(
            refs, wp_json_text(json_object_get(snapshot, "summary"), "waypost.version"),
            json_pack("{s:O, s:s}", "snapshot-id", json_object_get(snapshot, "snapshot-id"), "type", "tag"));
    }
    g_autofree char *location = g_strconcat(store->url, "/", layer->manifest->dataset, NULL),
                    *whole_name = g_strconcat(store->url, "/", layer->name, NULL);
    return json_pack("{s:i, s:o, s:s, s:I, s:I, s:i, s:[O], s:i, s:[{s:i, s:[]}], s:i, s:i, s:[{s:i, s:[]}], s:i, "
                     "s:{s:s, s:s*}, s:O, s:O, s:o, s:o, s:[]}",
                     "format-version", 2, "table-uuid", uuid_of(whole_name), "location", location,
                     "last-sequence-number", latest, "last-updated-ms", latest * 1000, "last-column-id", LAST_COLUMN_ID,
                     "schemas", json_object_get(schemas, "table"), "current-schema-id", 0, "partition-specs", "spec-id",
                     0, "fields", "default-spec-id", 0, "last-partition-id", LAST_PARTITION_ID, "sort-orders",
                     "order-id", 0, "fields", "default-sort-order-id", 0, "properties", "schema.name-mapping.default",
                     wp_bytes_text(&mapping_text), "waypost.attribution", layer->manifest->attribution,
                     "current-snapshot-id", id, "snapshots", snapshots, "refs", refs, "snapshot-log",
                     list_log(snapshots, current), "metadata-log");
}

/* Some engines load the metadata again from its file, and cache that by its name. */
static json_t *store_metadata(WpStore *store, const WpLayerInfo *layer, json_t *metadata, const WpDeadline *deadline,
                              GError **error)
{
    g_auto(WpBytes) text = {0};
    wp_json_add(&text, metadata);
    g_autofree char *ending = g_strdup_printf("-%08x.metadata.json", wp_crc32(0, wp_bytes_span(&text))),
                    *path = wp_iceberg_file_path(store, layer, ending);
    return wp_iceberg_file_put(store, path, wp_bytes_span(&text), deadline, error)
               ? json_pack("{s:o, s:O, s:{}}", "metadata-location", json_sprintf("%s/%s", store->url, path), "metadata",
                           metadata, "config")
               : NULL;
}

json_t *wp_iceberg_load_table(WpStore *store, const char *dataset, WpLayer layer, bool only_osm,
                              const WpDeadline *deadline, GError **error)
{
    g_auto(WpHistory) history = {0};
    g_autoptr(GPtrArray) kept = wp_history_read(store, dataset, &history, deadline, error)
                                    ? wp_versions_kept(store, dataset, &history, deadline, error)
                                    : NULL;
    if (!kept) return NULL;
    g_autoptr(json_t) snapshots = json_array();
    g_autoptr(WpManifest) published = NULL;
    const json_t *current = NULL;
    for (unsigned i = kept->len; i--;) {
        const bool is_current = g_str_equal(kept->pdata[i], history.current);
        g_autoptr(GError) cause = NULL;
        g_autoptr(WpManifest) manifest = wp_manifest_read(store, dataset, kept->pdata[i], deadline, &cause);
        if (!manifest && (is_current || !(wp_error_is_lost(cause) || wp_error_is(cause, WP_ERROR_CONFLICT)))) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        if (!manifest || layer >= manifest->layer_count || (only_osm && wp_manifest_is_table(manifest))) continue;
        json_t *snapshot = wp_iceberg_snapshot(store, &manifest->layers[layer], deadline, error);
        if (json_array_append_new(snapshots, snapshot) != 0) return NULL;
        if (is_current) current = snapshot;
        if (is_current) published = g_steal_pointer(&manifest);
    }
    if (!published) {
        wp_error_set(error, WP_ERROR_NOT_FOUND, "%s has no published %s", dataset, wp_layer_name(layer));
        return NULL;
    }
    g_autoptr(json_t) metadata = describe(store, &published->layers[layer], snapshots, current);
    return store_metadata(store, &published->layers[layer], metadata, deadline, error);
}
