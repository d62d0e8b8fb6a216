#include "codec/parquet/parquet.h"
#include "fuzz.h"
#include "index/part_file.h"
#include "storage/versions.h"

enum { ROWS = 150, ROWS_ACROSS = 12, STEP_E7 = 2500000 }; /* a tree of three levels, and two blocks of names */

static void add_tag(WpBytes *tags, const char *key, const char *value)
{
    if (value) wp_tags_add(tags, wp_span_of_text(key), wp_span_of_text(value));
}

/* The lists' lengths share no factor, so the rows mix them. */
static void add_row(WpBatchBuilder *builder, int row)
{
    static const char *const names[] = {"Café Ærø", NULL, "a", "A_b%", "say \"hi\"\\\n", "", "東京 😀"};
    static const char *const amenities[] = {"cafe", "bar", NULL, "cafe; bar", "bar;bar"};
    static const char *const levels[] = {"1", "-2.5", "x", NULL};
    g_auto(WpBytes) tags = {0};
    add_tag(&tags, "name", names[row % G_N_ELEMENTS(names)]);
    add_tag(&tags, "amenity", amenities[row % G_N_ELEMENTS(amenities)]);
    add_tag(&tags, "level", levels[row % G_N_ELEMENTS(levels)]);
    add_tag(&tags, "x y", row == ROWS - 1 ? "last" : NULL);
    const WpPoint point = {(row % ROWS_ACROSS - 2) * STEP_E7, (row / ROWS_ACROSS - 2) * STEP_E7};
    g_auto(WpPaths) paths = {0};
    WP_AUTO_VECTOR WpU32Vector words = {0};
    for (int corner = 0; corner < 4; corner++)
        wp_paths_add_point(&paths,
                           (WpPoint){point.lon_e7 + (corner == 1) * STEP_E7, point.lat_e7 + (corner == 2) * STEP_E7});
    wp_paths_end(&paths, row % 2 ? WP_PATH_OUTER : WP_PATH_LINE);
    const WpPlaceView place = {.kind = row / 3 % WP_KIND_COUNT,
                               .id = row,
                               .point = point,
                               .tags = wp_bytes_span(&tags),
                               .shape = row % 11 ? NULL : wp_shape_pack(&paths, &words)};
    g_assert(wp_batch_builder_add(builder, &place, NULL));
}

static void store_part(Sample *made)
{
    g_autoptr(GBytes) part = wp_parquet_write(made->batch, WP_PARQUET_ZSTD);
    const WpSpan bytes = wp_span_of_gbytes(part);
    const WpPartInfo info = wp_part_describe(WP_LAYER_PLACES, 0, made->batch, part);
    g_autoptr(json_t) members = json_pack("{s:s, s:s, s:s, s:{s:i, s:i}}", "dataset", "sample", "version", "1",
                                          "objects", "all", "source", "size", 0, "crc32", 0);
    g_autoptr(GBytes) manifest = wp_manifest_write(members, &info, 1, 1);
    made->manifest = wp_manifest_parse(wp_span_of_gbytes(manifest), NULL);
    g_autofree char *path = wp_part_path("sample", "1", "c00000");
    g_assert(made->manifest && made->store->put(made->store, path, bytes, NULL, NULL));
}

const Sample *sample(void)
{
    static Sample made;
    if (made.batch) return &made;
    g_random_set_seed(1); /* the dictionaries' seeds, so that a finding can be repeated */
    WpBatchBuilder *builder = wp_batch_builder_new();
    for (int row = 0; row < ROWS; row++)
        add_row(builder, row);
    g_autofree char *store = scratch_path("store");
    made = (Sample){.batch = wp_batch_builder_view(builder),
                    .manifest = NULL,
                    .store = wp_folder_store_new(store),
                    .index_root = scratch_path("index")};
    made.segment_path = wp_part_file_path(made.index_root, "sample", "1", "c00000");
    store_part(&made);
    return &made;
}
