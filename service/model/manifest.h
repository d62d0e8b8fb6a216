/* manifest.json: what a version holds and where it came from. docs/format.md describes it. */
#pragma once
#include "base/json.h"
#include "model/batch.h"
#include "model/feed_position.h"
#include "model/names.h"
#include "model/rights.h"

enum { WP_FORMAT_VERSION = 3, WP_PARTS_MAX = (1 << 20) - 8 /* of a layer */ };

/* What the manifest says of one Parquet file. */
typedef struct {
    char cell[WP_ID_MAX + 1];
    uint32_t rows, crc32;
    uint64_t size;
    WpBox box;        /* around its points */
    WpBox shapes_box; /* around its shapes, and empty if it has none */
} WpPartInfo;

typedef struct WpManifest WpManifest;

/* One layer of a version. It lives as long as its manifest. */
typedef struct {
    const WpManifest *manifest;
    WpLayer layer;
    /* The name of its table and collection. It is the dataset's name for the places, or such as NAME__streets. */
    char name[WP_NAME_MAX + sizeof "__boundaries"];
    const WpPartInfo *parts; /* in curve order */
    size_t part_count;
    uint64_t rows;
    WpBox box; /* around its points */
    WpBox shapes_box;
    bool has_shapes;
} WpLayerInfo;

/* A parsed manifest. The strings belong to `json`, and those that say so may be NULL. */
struct WpManifest {
    json_t *json;
    unsigned format;
    const char *dataset, *version, *objects, *source_name;
    const char *attribution; /* or NULL */
    const char *time_zone;   /* or NULL */
    const char *update_name; /* what was applied to the version before, or NULL if this one replaced that */
    json_t *kept;            /* the OSM data that later updates need, or NULL */
    WpFeedPosition position;
    bool keyed;              /* its rows have keys, and so lasting ids */
    bool forced;             /* it may replace a version with over twice its places */
    bool named_after_file;   /* it may replace only a version from a file of the same name */
    WpVisibility visibility; /* what its job asked for */
    uint64_t source_size;
    WpPartInfo *parts; /* of all layers, one layer after the other */
    size_t part_count;
    WpLayerInfo layers[WP_STORED_LAYER_END];
    WpLayer layer_count; /* 1 unless streets and boundaries were read */
    bool has_roads;
    uint64_t places, parquet_size;
    const char *checkpoint_of; /* the label of the state whose rows it has, if it is a checkpoint; otherwise NULL */

    /* A copy describes the version with changes from its log. Its parts are still the version's, and its layers'
     * numbers are those after the changes. */
    bool is_copy;
    char label[WP_LABEL_MAX + 1];
    uint32_t change, pending_changes; /* the last one's number, and how many they are */
    int64_t changed_at;               /* the last one's time, in seconds since 1970, or 0 */
};

/* `members` is an object with everything but the format and the parts. Those of the first `layer_count` layers are
 * added. If roads were read, it has an empty list for theirs. */
GBytes *wp_manifest_write(json_t *members, const WpPartInfo *parts, size_t part_count, WpLayer layer_count);

/* Fails with WP_ERROR_DAMAGED, or with WP_ERROR_CONFLICT for a newer format. */
WP_MUST_USE WpManifest *wp_manifest_parse(WpSpan text, GError **error);
void wp_manifest_free(WpManifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpManifest, wp_manifest_free)

/* A copy with other JSON, which it takes over. It borrows the parts. NULL if that JSON is no manifest's. */
WpManifest *wp_manifest_copy(const WpManifest *manifest, json_t *json);

/* Gives it the names of the folders that it was found in, which may have been copied or renamed. */
void wp_manifest_rename(WpManifest *manifest, const char *dataset, const char *version);

/* Describes the Parquet of a batch. Parts are numbered through all layers. */
WpPartInfo wp_part_describe(WpLayer layer, size_t part, const WpBatch *batch, GBytes *parquet);

/* A cell's name is a letter for its layer, and then the number of its part. */
void wp_cell_name(WpLayer layer, size_t part, char cell[WP_ID_MAX + 1]);
WpLayer wp_cell_layer(const char *cell);
size_t wp_cell_part(const char *cell);

/* When it last changed, in seconds since 1970, or 0 if its id does not say. */
int64_t wp_manifest_time(const WpManifest *manifest);

/* Whether its places are the rows of a table or a GIS file, as opposed to OSM data. */
static inline bool wp_manifest_is_table(const WpManifest *manifest)
{
    return g_str_equal(manifest->objects, "rows");
}

/* The box around a part's points and shapes. */
static inline WpBox wp_part_bounds(const WpPartInfo *part)
{
    return wp_box_union(part->box, part->shapes_box);
}

/* How a `position` names the folder of diffs at this URL: by its host and path, and empty for what is no URL. */
char *wp_replication_folder(const char *url);

/* [west, south, east, north] in degrees, or null for an empty box. */
json_t *wp_box_json(WpBox box);
