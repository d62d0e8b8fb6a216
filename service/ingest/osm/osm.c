/* Plans the passes. It first trusts that the file is in order, as nearly all are, and checks that on the way. */
#include "ingest/osm/osm.h"
#include "base/threads.h"
#include "ingest/osm/reader.h"

/* Of the reading's memory, the share of each of: the ways, the wanted ids, and their table. */
enum { SHARES = 4, RELATION_SHARES = 16 };

typedef struct {
    size_t first, end;
} Range;

typedef struct {
    WpScan *scan;
    WpKind kind;
    size_t first_blob;
} Pass;

static void forget_passes(WpScan *scan)
{
    for (WpKind kind = WP_KIND_WAY; kind < WP_OSM_KINDS; kind++)
        g_clear_pointer(&scan->shapes[kind], wp_sorter_free);
    g_clear_pointer(&scan->wanted, wp_sorter_free);
    wp_id_table_clear(&scan->member_ways);
    wp_id_table_clear(&scan->locations);
}

static void scan_clear(WpScan *scan)
{
    forget_passes(scan);
    for (unsigned thread = 0; thread < scan->reading->threads; thread++)
        wp_pbf_block_free(scan->blocks[thread]);
    for (size_t blob = 0; blob < scan->blob_count; blob++)
        for (WpKind kind = 0; kind < WP_OSM_KINDS; kind++)
            g_clear_pointer(&scan->blobs[blob].superseded[kind], g_byte_array_unref);
    g_free(scan->blocks);
    g_free(scan->blobs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpScan, scan_clear)

const WpPbfObjects *wp_scan_load(WpScan *scan, size_t blob, unsigned thread, bool with_versions, GError **error)
{
    const WpPbfObjects *objects = wp_pbf_block_load(scan->blocks[thread], blob, with_versions, error);
    for (WpKind kind = 0; objects && kind < WP_OSM_KINDS; kind++)
        if (kind == WP_KIND_NODE ? wp_pbf_node_count(objects) : wp_pbf_shape_count(objects, kind))
            scan->blobs[blob].kinds |= 1U << kind;
    return objects;
}

static bool visit_blob(void *context, size_t item, unsigned thread, GError **error)
{
    const Pass *pass = context;
    WpScan *scan = pass->scan;
    WpBlobFacts *blob = &scan->blobs[pass->first_blob + item];
    /* Until the file is deduplicated, a pass that has met disorder will be thrown away. After, the kinds are known. */
    if (scan->deduplicated ? scan->with_shapes && !(blob->kinds & 1U << pass->kind) : scan->disordered) return true;
    int64_t since_us = wp_now_us();
    const WpPbfObjects *objects = wp_scan_load(scan, pass->first_blob + item, thread, false, error);
    if (!objects || !(pass->kind == WP_KIND_NODE ? wp_scan_nodes(scan, blob, objects, thread, error)
                                                 : wp_scan_shapes(scan, blob, objects, pass->kind, thread, error)))
        return false;
    blob->visited_for |= 1U << pass->kind;
    scan->reading->progress->steps_done++;
    wp_progress_worked(scan->reading->progress, WP_STAGE_READ, &since_us);
    return true;
}

static bool run_pass(WpScan *scan, WpKind kind, Range blobs, GError **error)
{
    const WpReading *reading = scan->reading;
    const uint64_t share = reading->memory / SHARES;
    if (kind != WP_KIND_NODE) {
        scan->shapes[kind] = wp_sorter_new(
            reading->work_folder, kind == WP_KIND_WAY ? share : reading->memory / RELATION_SHARES, reading->threads);
        scan->wanted = wp_sorter_new(reading->work_folder, share, reading->threads);
    }
    if (!wp_parallel_for(blobs.end - blobs.first, reading->threads, visit_blob, &(Pass){scan, kind, blobs.first},
                         reading->watch, error))
        return false;
    g_autoptr(WpSorter) wanted = g_steal_pointer(&scan->wanted);
    return !wanted ||
           wp_id_table_init(kind == WP_KIND_WAY ? &scan->locations : &scan->member_ways, wanted, reading->work_folder,
                            kind == WP_KIND_WAY ? share : reading->memory / RELATION_SHARES, reading->watch, error);
}

static bool run_passes(WpScan *scan, const Range ranges[WP_OSM_KINDS], GError **error)
{
    wp_progress_begin(scan->reading->progress, WP_STAGE_READ,
                      scan->with_shapes ? scan->blob_count : ranges[WP_KIND_NODE].end);
    for (int kind = scan->with_shapes ? WP_KIND_RELATION : WP_KIND_NODE; kind >= WP_KIND_NODE; kind--)
        if (!run_pass(scan, kind, ranges[kind], error)) return false;
    return true;
}

/* Whether each kind's ids rose throughout, and its pass met every blob that has it. */
static bool was_in_order(const WpScan *scan, WpKind kind, bool left_some_unread)
{
    const WpBlobFacts *previous = NULL;
    bool past_nodes = false;
    for (const WpBlobFacts *blob = scan->blobs; blob < scan->blobs + scan->blob_count; blob++) {
        if (blob->kinds & 1U << kind) {
            if (!(blob->visited_for & 1U << kind) || (previous && previous->ids[kind].last >= blob->ids[kind].first) ||
                (left_some_unread && past_nodes))
                return false;
            previous = blob;
        }
        past_nodes |= blob->kinds >> WP_KIND_WAY;
    }
    return !scan->disordered;
}

/* A blob that cannot be read counts as having them: if a pass needs it, the pass reports it. */
static bool has_kinds_from(WpScan *scan, size_t blob, WpKind kind)
{
    return !wp_scan_load(scan, blob, 0, false, NULL) || scan->blobs[blob].kinds >> kind;
}

/* In an ordered file, the first blob with this kind or a later one. Finding it ahead of the passes makes the result
 * independent of thread timing. */
static size_t find_first(WpScan *scan, WpKind kind)
{
    if (!scan->blob_count || !has_kinds_from(scan, scan->blob_count - 1, kind)) return scan->blob_count;
    size_t low = 0, high = scan->blob_count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (has_kinds_from(scan, middle, kind))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool read_trusting_order(WpScan *scan, bool declared_sorted, bool *held, GError **error)
{
    const size_t all = scan->blob_count;
    const size_t ways = scan->with_shapes || declared_sorted ? find_first(scan, WP_KIND_WAY) : all;
    const size_t relations = scan->with_shapes ? MAX(ways, find_first(scan, WP_KIND_RELATION)) : all;
    /* The blob in which one kind begins may also have the last of the kind before. */
    const Range ranges[] = {{0, MIN(ways + 1, all)}, {ways, MIN(relations + 1, all)}, {relations, all}};
    if (!run_passes(scan, ranges, error)) return false;
    *held =
        was_in_order(scan, WP_KIND_NODE, !scan->with_shapes && ranges[WP_KIND_NODE].end < all) &&
        (!scan->with_shapes || (was_in_order(scan, WP_KIND_WAY, false) && was_in_order(scan, WP_KIND_RELATION, false)));
    return true;
}

static bool read_in_any_order(WpScan *scan, GError **error)
{
    const Range all = {0, scan->blob_count};
    forget_passes(scan);
    wp_sorter_reset(scan->reading->sorter);
    wp_progress_forget_counts(scan->reading->progress);
    return wp_scan_find_superseded(scan, error) && run_passes(scan, (Range[]){all, all, all}, error);
}

bool wp_read_osm(const WpReading *reading, GError **error)
{
    g_autoptr(WpPbfFile) file = wp_pbf_file_open(reading->source, reading->watch, error);
    if (!file) return false;
    g_auto(WpScan) scan = {reading, g_new(WpPbfBlock *, reading->threads), g_new0(WpBlobFacts, file->blobs.count + 1),
                           file->blobs.count, !reading->options->nodes_only};
    for (unsigned thread = 0; thread < reading->threads; thread++)
        scan.blocks[thread] = wp_pbf_block_new(file, wp_place_rule_key_bits);
    bool in_order;
    return read_trusting_order(&scan, file->sorted, &in_order, error) &&
           (in_order || read_in_any_order(&scan, error)) && (!scan.with_shapes || wp_scan_assemble(&scan, error));
}
