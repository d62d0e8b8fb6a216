/* manifest.json: what a version holds and where it came from. docs/format.md describes it. */
#pragma once
#include "base/json.h"
#include "geo/box.h"
#include "model/names.h"

enum { WP_FORMAT_VERSION = 1 };

/* What the manifest says of one Parquet file. */
typedef struct {
    char cell[WP_ID_MAX + 1];
    uint32_t rows, crc32;
    uint64_t size;
    WpBox box;
} WpPartInfo;

/* A parsed manifest. The strings belong to `json`. `attribution` may be NULL. */
typedef struct {
    json_t *json;
    const char *dataset, *version, *attribution, *objects, *source_name;
    bool forced;           /* it may replace a version with over twice its places */
    bool named_after_file; /* it may replace only a version from a file of the same name */
    uint64_t source_size;
    uint32_t source_crc32;
    WpPartInfo *parts; /* in curve order */
    size_t part_count;
    uint64_t places, parquet_size;
    WpBox box;
} WpManifest;

/* `members` is an object with everything but the format and the parts. */
GBytes *wp_manifest_write(json_t *members, const WpPartInfo *parts, size_t part_count);

/* Fails with WP_ERROR_DAMAGED, or with WP_ERROR_CONFLICT for a newer format. */
WP_MUST_USE WpManifest *wp_manifest_parse(WpSpan text, GError **error);
void wp_manifest_free(WpManifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpManifest, wp_manifest_free)

/* [west, south, east, north] in degrees, or null for an empty box. */
json_t *wp_box_json(WpBox box);

/* The name of the cell that holds the part with this number. */
void wp_cell_name(size_t part, char name[WP_ID_MAX + 1]);
