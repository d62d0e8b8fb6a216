#include "model/manifest.h"

#define PART_SIZE_MAX ((int64_t)16 << 30) /* beyond any real part, and small enough to add up */

json_t *wp_box_json(WpBox box)
{
    if (wp_box_is_empty(box)) return json_null();
    return json_pack("[f, f, f, f]", wp_degrees(box.west), wp_degrees(box.south), wp_degrees(box.east),
                     wp_degrees(box.north));
}

/* The member that lists each layer's parts. */
static const char *const part_lists[WP_STORED_LAYER_END] = {"parts", "streets", "boundaries", "roads"};

void wp_cell_name(WpLayer layer, size_t part, char cell[WP_ID_MAX + 1])
{
    g_snprintf(cell, WP_ID_MAX + 1, "%c%05zu", "csbr"[layer], part);
}

WpPartInfo wp_part_describe(WpLayer layer, size_t part, const WpBatch *batch, GBytes *parquet)
{
    WpPartInfo info = {.rows = batch->rows,
                       .crc32 = wp_crc32(0, wp_span_of_gbytes(parquet)),
                       .size = g_bytes_get_size(parquet),
                       .box = wp_batch_box(batch),
                       .shapes_box = wp_batch_shapes_box(batch)};
    wp_cell_name(layer, part, info.cell);
    return info;
}

WpLayer wp_cell_layer(const char *cell)
{
    if (*cell == 'r') return WP_LAYER_ROADS;
    if (*cell == 's') return WP_LAYER_STREETS;
    return *cell == 'b' ? WP_LAYER_BOUNDARIES : WP_LAYER_PLACES;
}

size_t wp_cell_part(const char *cell)
{
    return *cell && g_ascii_isdigit(cell[1]) ? g_ascii_strtoull(cell + 1, NULL, 10) : SIZE_MAX;
}

GBytes *wp_manifest_write(json_t *members, const WpPartInfo *parts, size_t part_count, WpLayer layer_count)
{
    g_autoptr(json_t) root = json_pack("{s:i}", "format", WP_FORMAT_VERSION);
    json_object_update_missing(root, members);
    for (WpLayer layer = 0; layer < MIN(layer_count, WP_LAYER_END); layer++)
        json_object_set_new(root, part_lists[layer], json_array());
    for (const WpPartInfo *part = parts; part && part < parts + part_count; part++)
        json_array_append_new(json_object_get(root, part_lists[wp_cell_layer(part->cell)]),
                              json_pack("{s:s, s:I, s:o, s:o, s:I, s:I}", "cell", part->cell, "rows",
                                        (json_int_t)part->rows, "bbox", wp_box_json(part->box), "shapes_bbox",
                                        wp_box_json(part->shapes_box), "size", (json_int_t)part->size, "crc32",
                                        (json_int_t)part->crc32));
    return wp_json_to_line(root);
}

static bool parse_box(json_t *json, WpBox *box)
{
    double west, south, east, north;
    WpPoint low, high;
    if (json_unpack(json, "[F, F, F, F]", &west, &south, &east, &north) != 0 || west > east || south > north ||
        !wp_point_from_degrees(west, south, &low) || !wp_point_from_degrees(east, north, &high))
        return false;
    *box = (WpBox){low.lon_e7, low.lat_e7, high.lon_e7, high.lat_e7};
    return true;
}

static bool parse_part(json_t *json, WpLayer layer, WpPartInfo *part)
{
    const char *cell;
    json_int_t rows, size, crc;
    if (json_unpack(json, "{s:s, s:I, s:I, s:I}", "cell", &cell, "rows", &rows, "size", &size, "crc32", &crc) != 0 ||
        !wp_id_is_valid(cell) || wp_cell_layer(cell) != layer || rows < 1 || rows > INT32_MAX || size < 0 ||
        size > PART_SIZE_MAX)
        return false;
    *part = (WpPartInfo){.rows = (uint32_t)rows, .crc32 = (uint32_t)crc, .size = size, .shapes_box = WP_BOX_EMPTY};
    g_strlcpy(part->cell, cell, sizeof part->cell);
    json_t *shapes_box = json_object_get(json, "shapes_bbox");
    return parse_box(json_object_get(json, "bbox"), &part->box) &&
           (!json_is_array(shapes_box) || parse_box(shapes_box, &part->shapes_box));
}

static bool parse_layers(WpManifest *manifest)
{
    size_t total = 1;
    for (WpLayer layer = 0; layer < WP_STORED_LAYER_END; layer++)
        total += json_array_size(json_object_get(manifest->json, part_lists[layer]));
    manifest->parts = g_new(WpPartInfo, total);
    for (WpLayer layer = 0; layer < WP_STORED_LAYER_END; layer++) {
        const json_t *list = json_object_get(manifest->json, part_lists[layer]);
        WpLayerInfo *info = &manifest->layers[layer];
        *info = (WpLayerInfo){.manifest = manifest,
                              .layer = layer,
                              .parts = manifest->parts + manifest->part_count,
                              .box = WP_BOX_EMPTY,
                              .shapes_box = WP_BOX_EMPTY};
        if (json_array_size(list) > WP_PARTS_MAX) return false;
        if (json_is_array(list) && layer == WP_LAYER_ROADS) manifest->has_roads = true;
        if (json_is_array(list) && layer != WP_LAYER_ROADS) manifest->layer_count = layer + 1;
        for (; info->part_count < json_array_size(list); info->part_count++) {
            WpPartInfo *part = &manifest->parts[manifest->part_count++];
            if (!parse_part(json_array_get(list, info->part_count), layer, part)) return false;
            info->rows += part->rows;
            info->box = wp_box_union(info->box, part->box);
            info->shapes_box = wp_box_union(info->shapes_box, part->shapes_box);
            info->has_shapes |= !wp_box_is_empty(part->shapes_box);
            manifest->parquet_size += part->size;
        }
    }
    manifest->places = manifest->layers[WP_LAYER_PLACES].rows;
    return true;
}

void wp_manifest_rename(WpManifest *manifest, const char *dataset, const char *version)
{
    json_object_update_new(manifest->json, json_pack("{s:s, s:s}", "dataset", dataset, "version", version));
    manifest->dataset = wp_json_text(manifest->json, "dataset");
    manifest->version = wp_json_text(manifest->json, "version");
    wp_label_format(manifest->version, 0, manifest->label);
    for (WpLayer layer = 0; layer < WP_STORED_LAYER_END; layer++)
        g_snprintf(manifest->layers[layer].name, sizeof manifest->layers[layer].name, layer ? "%s__%s" : "%s",
                   manifest->dataset, wp_layer_name(layer));
}

static bool parse_fields(WpManifest *manifest)
{
    json_t *parts;
    json_int_t size, crc;
    if (json_unpack(manifest->json, "{s:s, s:s, s:s, s:{s:I, s:I}, s:o}", "dataset", &manifest->dataset, "version",
                    &manifest->version, "objects", &manifest->objects, "source", "size", &size, "crc32", &crc, "parts",
                    &parts) != 0 ||
        !json_is_array(parts))
        return false;
    manifest->attribution = wp_json_text(manifest->json, "attribution");
    const char *source_name = wp_json_text(json_object_get(manifest->json, "source"), "name");
    manifest->source_name = source_name ? source_name : "";
    manifest->update_name = wp_json_text(json_object_get(manifest->json, "update"), "name");
    manifest->kept = json_object_get(manifest->json, "kept");
    manifest->position = wp_feed_position_of_json(json_object_get(manifest->json, "position"));
    manifest->keyed = json_is_true(json_object_get(manifest->json, "keyed"));
    manifest->forced = json_is_true(json_object_get(manifest->json, "forced"));
    manifest->named_after_file = json_is_true(json_object_get(manifest->json, "named_after_file"));
    const json_t *is_public = json_object_get(manifest->json, "public");
    if (is_public) manifest->visibility = json_is_true(is_public) ? WP_VISIBILITY_PUBLIC : WP_VISIBILITY_PRIVATE;
    manifest->source_size = size;
    manifest->time_zone = wp_json_text(json_object_get(manifest->json, "options"), "tz");
    manifest->checkpoint_of = wp_json_text(manifest->json, "checkpoint_of");
    return true;
}

WpManifest *wp_manifest_copy(const WpManifest *manifest, json_t *json)
{
    g_autoptr(WpManifest) copy = g_memdup2(manifest, sizeof *manifest);
    copy->json = json;
    copy->is_copy = true;
    copy->position = (WpFeedPosition){0};
    for (WpLayer layer = 0; layer < WP_STORED_LAYER_END; layer++)
        copy->layers[layer].manifest = copy;
    return parse_fields(copy) ? g_steal_pointer(&copy) : NULL;
}

WpManifest *wp_manifest_parse(WpSpan text, GError **error)
{
    g_autoptr(WpManifest) manifest = g_new0(WpManifest, 1);
    manifest->json = wp_json_parse(text, NULL);
    const int64_t format = wp_json_integer(manifest->json, "format");
    manifest->format = format;
    if (format > WP_FORMAT_VERSION) {
        wp_error_set(error, WP_ERROR_CONFLICT,
                     "it is stored in format %" G_GINT64_FORMAT ", and this Waypost knows up to %d: upgrade Waypost",
                     format, WP_FORMAT_VERSION);
        return NULL;
    }
    if (format < 1 || !parse_fields(manifest) || !wp_name_is_valid(manifest->dataset) ||
        !wp_id_is_valid(manifest->version) || !parse_layers(manifest)) {
        wp_error_set(error, WP_ERROR_DAMAGED, "manifest.json is damaged: restore it, or import the file again");
        return NULL;
    }
    wp_manifest_rename(manifest, manifest->dataset, manifest->version);
    return g_steal_pointer(&manifest);
}

void wp_manifest_free(WpManifest *manifest)
{
    wp_feed_position_clear(&manifest->position);
    json_decref(manifest->json);
    if (!manifest->is_copy) g_free(manifest->parts);
    g_free(manifest);
}

char *wp_replication_folder(const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    if (!uri || !g_uri_get_host(uri)) return g_strdup("");
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
    const char *path = g_uri_get_path(uri);
    const int port = g_uri_get_port(uri), size = (int)strlen(path) - g_str_has_suffix(path, "/");
    if (port < 0 || port == 80 || port == 443) return g_strdup_printf("%s%.*s", host, size, path);
    return g_strdup_printf("%s:%d%.*s", host, port, size, path);
}

int64_t wp_manifest_time(const WpManifest *manifest)
{
    g_autofree char *created = wp_id_time(manifest->version);
    g_autoptr(GDateTime) time = created ? g_date_time_new_from_iso8601(created, NULL) : NULL;
    return MAX(manifest->changed_at, time ? g_date_time_to_unix(time) : 0);
}
