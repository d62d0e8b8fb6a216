#include "read/osm.h"
#include "base/threads.h"
#include "read/superseded.h"

/* What one blob says about the order of the file. */
typedef struct {
    int64_t first_id, last_id;
    bool has_nodes, has_others;
} Order;

typedef struct {
    const WpReading *reading;
    WpPbfBlock **blocks; /* by thread */
    Order *orders;       /* by blob */
    size_t blob_count;   /* how many are read */
    GPtrArray *superseded;
    atomic_bool disordered;
} Scan;

static bool ascends(const int64_t *ids, size_t count)
{
    bool ascending = true;
    for (size_t i = 1; i < count; i++)
        ascending &= ids[i - 1] < ids[i];
    return ascending;
}

static bool add_places(const Scan *scan, size_t blob, unsigned thread, const WpPbfNodes *nodes, GError **error)
{
    const GByteArray *superseded = scan->superseded ? scan->superseded->pdata[blob] : NULL;
    const int64_t *ids = (const int64_t *)nodes->ids.data;
    const int64_t *lons = (const int64_t *)nodes->lons.data, *lats = (const int64_t *)nodes->lats.data;
    WpPbfBlock *block = scan->blocks[thread];
    WpCounts counts = {{[WP_COUNT_NOT_NODES] = nodes->other_objects}};
    for (size_t node = 0; superseded && node < wp_pbf_nodes_count(nodes); node++)
        counts.of[WP_COUNT_SUPERSEDED] += wp_superseded_has(superseded, node);
    counts.of[WP_COUNT_UNTAGGED] = wp_pbf_nodes_count(nodes) - counts.of[WP_COUNT_SUPERSEDED];

    g_auto(WpBytes) tags = {0};
    for (size_t i = 0; i < WP_BYTES_COUNT(&nodes->tagged, WpPbfTagged); i++) {
        const WpPbfTagged tagged = ((const WpPbfTagged *)nodes->tagged.data)[i];
        if (superseded && wp_superseded_has(superseded, tagged.node)) continue;
        WpPoint point;
        const bool on_globe = wp_pbf_block_point(block, lons[tagged.node], lats[tagged.node], &point);
        counts.of[WP_COUNT_UNTAGGED]--;
        counts.of[on_globe ? WP_COUNT_PLACES : WP_COUNT_OUTSIDE_GLOBE]++;
        if (!on_globe) continue;
        tags.size = 0;
        if (!wp_pbf_block_tags(block, (const WpPbfTag *)nodes->tags.data + tagged.first, tagged.count, &tags,
                               &counts.of[WP_COUNT_REPAIRED_TEXT], error) ||
            !wp_reading_add(scan->reading, thread, WP_KIND_NODE, ids[tagged.node], point, wp_bytes_span(&tags), error))
            return false;
    }
    wp_progress_count(scan->reading->progress, &counts);
    return true;
}

static bool scan_blob(void *context, size_t blob, unsigned thread, GError **error)
{
    Scan *scan = context;
    if (scan->disordered && !scan->superseded) return true; /* this pass will be thrown away */
    int64_t since_us = wp_now_us();
    const WpPbfNodes *nodes = wp_pbf_block_load(scan->blocks[thread], blob, false, error);
    if (!nodes || !add_places(scan, blob, thread, nodes, error)) return false;

    const int64_t *ids = (const int64_t *)nodes->ids.data;
    const size_t count = wp_pbf_nodes_count(nodes);
    scan->orders[blob] = (Order){count ? ids[0] : 0, count ? ids[count - 1] : 0, count > 0, nodes->other_objects > 0};
    if (!ascends(ids, count)) scan->disordered = true;
    scan->reading->progress->steps_done++;
    wp_progress_worked(scan->reading->progress, WP_STAGE_READ, &since_us);
    return true;
}

static bool scan_blobs(Scan *scan, GError **error)
{
    const WpReading *reading = scan->reading;
    wp_sorter_reset(reading->sorter);
    wp_progress_forget_counts(reading->progress);
    wp_progress_begin(reading->progress, WP_STAGE_READ, scan->blob_count);
    return wp_parallel_for(scan->blob_count, reading->threads, scan_blob, scan, reading->watch, error);
}

/* Whether the ids rose throughout, and, if blobs were left unread, no node came after a way. */
static bool was_in_order(const Scan *scan, bool stopped_early)
{
    const Order *previous = NULL;
    bool past_nodes = false;
    for (const Order *order = scan->orders; order < scan->orders + scan->blob_count; order++) {
        if (order->has_nodes) {
            if ((previous && previous->last_id >= order->first_id) || (stopped_early && past_nodes)) return false;
            previous = order;
        }
        past_nodes |= order->has_others;
    }
    return !scan->disordered;
}

/* A blob that cannot be read counts as past them: if the scan needs it, the scan reports it. */
static bool is_past_nodes(WpPbfBlock *block, size_t blob)
{
    const WpPbfNodes *nodes = wp_pbf_block_load(block, blob, false, NULL);
    return !nodes || nodes->other_objects > 0;
}

/* The number of blobs up to and including the first with a way. Finding it ahead of the scan makes the result
 * independent of thread timing. */
static size_t count_node_blobs(WpPbfBlock *block, size_t blob_count)
{
    if (!blob_count || !is_past_nodes(block, blob_count - 1)) return blob_count;
    size_t low = 0, high = blob_count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (is_past_nodes(block, middle))
            high = middle;
        else
            low = middle + 1;
    }
    return low + 1;
}

bool wp_read_osm(const WpReading *reading, GError **error)
{
    g_autoptr(WpPbfFile) file = wp_pbf_file_open(reading->source, reading->watch, error);
    if (!file) return false;
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func((GDestroyNotify)wp_pbf_block_free);
    while (blocks->len < reading->threads)
        g_ptr_array_add(blocks, wp_pbf_block_new(file));
    const size_t all = file->blobs->len;
    g_autofree Order *orders = g_new0(Order, all + 1);
    Scan scan = {reading, (WpPbfBlock **)blocks->pdata, orders,
                 file->sorted ? count_node_blobs(blocks->pdata[0], all) : all};
    if (!scan_blobs(&scan, error)) return false;
    if (was_in_order(&scan, scan.blob_count < all)) return true;

    wp_sorter_reset(reading->sorter);
    g_autoptr(GPtrArray) superseded = wp_superseded_find(reading, scan.blocks, all, error);
    scan.superseded = superseded;
    scan.blob_count = all;
    return superseded && scan_blobs(&scan, error);
}
