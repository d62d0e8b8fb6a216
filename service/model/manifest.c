#include "model/manifest.h"

#define PART_SIZE_MAX ((int64_t)16 << 30) /* beyond any real part, and small enough to add up */

json_t *wp_box_json(WpBox box)
{
    if (wp_box_is_empty(box)) return json_null();
    return json_pack("[f, f, f, f]", wp_degrees(box.west), wp_degrees(box.south), wp_degrees(box.east),
                     wp_degrees(box.north));
}

GBytes *wp_manifest_write(json_t *members, const WpPartInfo *parts, size_t part_count)
{
    g_autoptr(json_t) root = json_pack("{s:i}", "format", WP_FORMAT_VERSION);
    json_object_update(root, members);
    json_t *list = json_array();
    json_object_set_new(root, "parts", list);
    for (size_t i = 0; i < part_count; i++)
        json_array_append_new(list, json_pack("{s:s, s:I, s:o, s:I, s:I}", "cell", parts[i].cell, "rows",
                                              (json_int_t)parts[i].rows, "bbox", wp_box_json(parts[i].box), "size",
                                              (json_int_t)parts[i].size, "crc32", (json_int_t)parts[i].crc32));
    WpBytes text = {0};
    wp_json_add(&text, root);
    wp_bytes_add_byte(&text, '\n');
    return wp_bytes_steal(&text);
}

static bool parse_part(json_t *json, WpPartInfo *part)
{
    const char *cell;
    json_int_t rows, size, crc;
    double west, south, east, north;
    WpPoint low, high;
    if (json_unpack(json, "{s:s, s:I, s:I, s:I, s:[F, F, F, F]}", "cell", &cell, "rows", &rows, "size", &size, "crc32",
                    &crc, "bbox", &west, &south, &east, &north) != 0 ||
        !wp_id_is_valid(cell) || rows < 1 || rows > INT32_MAX || size < 0 || size > PART_SIZE_MAX || west > east ||
        south > north || !wp_point_from_degrees(west, south, &low) || !wp_point_from_degrees(east, north, &high))
        return false;
    *part = (WpPartInfo){.cell = "",
                         .rows = (uint32_t)rows,
                         .crc32 = (uint32_t)crc,
                         .size = size,
                         .box = {low.lon_e7, low.lat_e7, high.lon_e7, high.lat_e7}};
    g_strlcpy(part->cell, cell, sizeof part->cell);
    return true;
}

static bool parse_fields(WpManifest *manifest)
{
    json_t *parts;
    json_int_t size, crc;
    if (json_unpack(manifest->json, "{s:s, s:s, s:s, s:{s:I, s:I}, s:o}", "dataset", &manifest->dataset, "version",
                    &manifest->version, "objects", &manifest->objects, "source", "size", &size, "crc32", &crc, "parts",
                    &parts) != 0 ||
        !wp_name_is_valid(manifest->dataset) || !wp_id_is_valid(manifest->version) || !json_is_array(parts))
        return false;
    manifest->attribution = wp_json_text(manifest->json, "attribution");
    const char *source_name = wp_json_text(json_object_get(manifest->json, "source"), "name");
    manifest->source_name = source_name ? source_name : "";
    manifest->forced = json_is_true(json_object_get(manifest->json, "forced"));
    manifest->named_after_file = json_is_true(json_object_get(manifest->json, "named_after_file"));
    manifest->source_size = size;
    manifest->source_crc32 = (uint32_t)crc;
    manifest->part_count = json_array_size(parts);
    manifest->parts = g_new(WpPartInfo, manifest->part_count);
    manifest->box = WP_BOX_EMPTY;
    for (size_t i = 0; i < manifest->part_count; i++) {
        WpPartInfo *part = &manifest->parts[i];
        if (!parse_part(json_array_get(parts, i), part)) return false;
        manifest->places += part->rows;
        manifest->parquet_size += part->size;
        manifest->box = wp_box_union(manifest->box, part->box);
    }
    return true;
}

WpManifest *wp_manifest_parse(WpSpan text, GError **error)
{
    g_autoptr(WpManifest) manifest = g_new0(WpManifest, 1);
    manifest->json = wp_json_parse(text, NULL);
    const int64_t format = wp_json_integer(manifest->json, "format");
    if (format > WP_FORMAT_VERSION)
        wp_error_set(error, WP_ERROR_CONFLICT,
                     "it is stored in format %" G_GINT64_FORMAT ", and this Waypost knows up to %d: upgrade Waypost",
                     format, WP_FORMAT_VERSION);
    else if (format < 1 || !parse_fields(manifest))
        wp_error_set(error, WP_ERROR_DAMAGED, "manifest.json is damaged: restore it, or import the file again");
    else
        return g_steal_pointer(&manifest);
    return NULL;
}

void wp_manifest_free(WpManifest *manifest)
{
    json_decref(manifest->json);
    g_free(manifest->parts);
    g_free(manifest);
}

void wp_cell_name(size_t part, char name[WP_ID_MAX + 1])
{
    g_snprintf(name, WP_ID_MAX + 1, "c%05zu", part);
}
