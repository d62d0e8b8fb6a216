/* A version in a temporary folder, made from batches. */
#pragma once
#include "base/files.h"
#include "catalog/version.h"
#include "codec/parquet/parquet.h"
#include "places.h"
#include "storage/versions.h"

/* It starts as {0}. */
typedef struct {
    char *folder;
    WpStore *store;
    WpVersion *version;
    WP_VECTOR(WpPartInfo) parts;
} Stored;

/* Adds a part, which has a row group for each so many rows. */
static inline void stored_add_part(Stored *stored, const WpBatch *batch, uint32_t group_rows)
{
    if (!stored->folder) {
        stored->folder = g_dir_make_tmp("waypost-XXXXXX", NULL);
        stored->store = wp_folder_store_new(stored->folder);
    }
    WpParquetContents contents;
    WpBytes file = {0};
    g_auto(WpBytes) tags = {0};
    g_autoptr(WpBatchBuilder) group = wp_batch_builder_new();
    wp_parquet_begin(&contents, &file);
    for (uint32_t row = 0; row < batch->rows; row++) {
        const WpPlaceView place = wp_batch_place(batch, row, &tags);
        assert_true(wp_batch_builder_add(group, &place, NULL));
        if ((row + 1) % group_rows && row + 1 < batch->rows) continue;
        wp_parquet_add(&contents, wp_batch_builder_view(group), &file);
        wp_batch_builder_reset(group);
    }
    wp_parquet_end(&contents, &file);
    g_autoptr(GBytes) parquet = wp_bytes_steal(&file);
    const WpPartInfo info = wp_part_describe(WP_LAYER_PLACES, stored->parts.count, batch, parquet);
    wp_vector_push(&stored->parts, info);
    g_autofree char *path = wp_part_path("sample", "1", info.cell);
    assert_true(stored->store->put(stored->store, path, wp_span_of_gbytes(parquet), NULL, NULL));
}

/* Opens the version, whose index is not built yet. */
static inline void stored_open(Stored *stored)
{
    g_autoptr(json_t) members = json_pack("{s:s, s:s, s:s, s:{s:i, s:i}}", "dataset", "sample", "version", "1",
                                          "objects", "all", "source", "size", 0, "crc32", 0);
    g_autoptr(GBytes) text = wp_manifest_write(members, stored->parts.items, stored->parts.count, 1);
    g_autofree char *path = wp_manifest_path("sample", "1"),
                    *index_root = g_build_filename(stored->folder, "index", NULL);
    assert_true(stored->store->put(stored->store, path, wp_span_of_gbytes(text), NULL, NULL));
    stored->version = wp_version_open(stored->store, index_root, "sample", "1", NULL, NULL);
    assert_non_null(stored->version);
}

static inline void stored_clear(Stored *stored)
{
    wp_version_unref(stored->version);
    stored->store->free(stored->store);
    assert_true(wp_path_remove(stored->folder, NULL));
    g_free(stored->folder);
    wp_vector_clear(&stored->parts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stored, stored_clear)
