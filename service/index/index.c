#include "index/index.h"
#include "base/files.h"
#include "base/threads.h"
#include "codec/parquet/parquet.h"
#include "index/segment_file.h"
#include "storage/versions.h"

typedef struct {
    WpSphereBox bounds;
    _Atomic(WpSegment *) segment;
    pthread_mutex_t loading;
    atomic_bool failed;
} Part;

struct WpIndex {
    char *root, *folder;
    const WpLayerInfo *layer;
    WpStore *store;
    Part parts[];
};

char *wp_segment_path(const char *root, const char *dataset, const char *version, const char *cell)
{
    return g_strdup_printf("%s/%s/%s/%s.idx", root, dataset, version, cell);
}

WpIndex *wp_index_new(const char *root, const WpLayerInfo *layer, WpStore *store)
{
    WpIndex *index = g_malloc(sizeof *index + layer->part_count * sizeof(Part));
    *index = (WpIndex){.root = g_strdup(root),
                       .folder = g_build_filename(root, layer->manifest->dataset, layer->manifest->version, NULL),
                       .layer = layer,
                       .store = store};
    for (size_t i = 0; i < layer->part_count; i++)
        index->parts[i] =
            (Part){.bounds = wp_sphere_box_of(wp_part_reach(&layer->parts[i])), .loading = PTHREAD_MUTEX_INITIALIZER};
    return index;
}

void wp_index_free(WpIndex *index)
{
    for (size_t i = 0; i < index->layer->part_count; i++)
        if (index->parts[i].segment) wp_segment_free(index->parts[i].segment);
    g_free(index->root);
    g_free(index->folder);
    g_free(index);
}

const WpLayerInfo *wp_index_layer(const WpIndex *index)
{
    return index->layer;
}

const char *wp_index_folder(const WpIndex *index)
{
    return index->folder;
}

const WpSphereBox *wp_index_part_bounds(const WpIndex *index, size_t part)
{
    return &index->parts[part].bounds;
}

static char *path_of(const WpIndex *index, size_t part)
{
    const WpManifest *manifest = index->layer->manifest;
    return wp_segment_path(index->root, manifest->dataset, manifest->version, index->layer->parts[part].cell);
}

static bool rebuild(const WpIndex *index, size_t part, const char *path, const WpDeadline *deadline, GError **error)
{
    const WpPartInfo *info = &index->layer->parts[part];
    g_autoptr(GBytes) parquet =
        wp_part_read(index->store, index->layer->manifest, info - index->layer->manifest->parts, deadline, error);
    g_autoptr(WpBatchBuilder) builder = wp_batch_builder_new();
    if (!parquet || !wp_parquet_read(wp_span_of_gbytes(parquet), builder, error)) return false;
    const WpBatch *batch = wp_batch_builder_view(builder);
    if (batch->rows != info->rows)
        return wp_fail(error, WP_ERROR_DAMAGED, "part %s has %u rows, and the manifest says %u", info->cell,
                       batch->rows, info->rows);
    return wp_segment_build(batch, info->crc32, path, error);
}

static WpSegment *load(const char *path, const WpPartInfo *info, GError **error)
{
    g_autoptr(GBytes) file = wp_file_map(path, error);
    WpSegment *segment = file ? wp_segment_open(file, info) : NULL;
    if (file && !segment) wp_error_set(error, WP_ERROR_DAMAGED, "%s does not read back as it was written", path);
    return segment;
}

const WpSegment *wp_index_segment(WpIndex *index, size_t part, const WpDeadline *deadline, GError **error)
{
    Part *slot = &index->parts[part];
    if (G_LIKELY(slot->segment)) return slot->segment;
    if (!wp_deadline_may_block(deadline, error) || !wp_deadline_check(deadline, error)) return NULL;
    WP_LOCKED(&slot->loading);
    g_autofree char *path = path_of(index, part);
    const WpPartInfo *info = &index->layer->parts[part];
    if (!slot->segment) slot->segment = load(path, info, NULL);
    if (!slot->segment && rebuild(index, part, path, deadline, error)) slot->segment = load(path, info, error);
    slot->failed = !slot->segment;
    return slot->segment;
}

const WpSegment *wp_index_loaded_segment(const WpIndex *index, size_t part)
{
    return index->parts[part].segment;
}

bool wp_index_retry(WpIndex *index, const WpDeadline *deadline, GError **error)
{
    for (size_t part = 0; part < index->layer->part_count; part++)
        if (index->parts[part].failed && !wp_index_segment(index, part, deadline, error)) return false;
    return true;
}

typedef struct {
    WpIndex *index;
    const WpDeadline *deadline;
    _Atomic uint64_t size;
} Completion;

static bool complete_part(void *context, size_t part, unsigned thread G_GNUC_UNUSED, GError **error)
{
    Completion *completion = context;
    WpIndex *index = completion->index;
    g_autofree char *path = path_of(index, part);
    const uint64_t size = wp_segment_probe(path, &index->layer->parts[part]);
    const WpSegment *built = size ? NULL : wp_index_segment(index, part, completion->deadline, error);
    completion->size += built ? g_bytes_get_size(built->file) : size;
    return size || built;
}

bool wp_index_complete(WpIndex *index, unsigned threads, uint64_t *size, const WpDeadline *deadline, GError **error)
{
    Completion completion = {.index = index, .deadline = deadline};
    if (!wp_parallel_for(index->layer->part_count, threads, complete_part, &completion, deadline, error)) return false;
    *size = completion.size;
    return true;
}
