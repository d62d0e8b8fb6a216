#include "ingest/ingest.h"
#include "cluster/redis/sink.h"
#include "codec/parquet/parquet.h"
#include "index/index.h"
#include "ingest/options.h"
#include "ingest/read.h"
#include "model/where.h"
#include "storage/versions.h"
#include <stdlib.h>

enum { PREFETCH_AHEAD = 12, ENCODING_BYTES_PER_ROW = 640, PILE_ALWAYS_TAKEN = 1 << 18 };

typedef struct {
    const WpImport *import;
    const WpReading *reading;

    GArray *slices;
    WpPartInfo *parts; /* a part that has no rows was not made yet */
    GPtrArray *tables; /* a WpTableBuilder for each thread */
} Pump;

static const WpTable *collect(const Pump *pump, size_t part, WpTableBuilder *table, GError **error)
{
    const WpSlice slice = g_array_index(pump->slices, WpSlice, part);
    g_autofree WpSortEntry *entries = wp_sorter_collect(pump->reading->sorter, slice, wp_compare_places);
    wp_table_builder_reset(table);
    for (size_t i = 0; i < slice.count; i++) {
        /* The records lie in the order they were read, which is all over memory. */
        const char *ahead = entries[MIN(i + PREFETCH_AHEAD, slice.count - 1)].record;
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + 64);
        const WpPlace *place = entries[i].record;
        if (!wp_table_builder_add(table, place->kind, place->id, place->point, wp_place_tags(place), error))
            return NULL;
    }
    return wp_table_builder_view(table);
}

static GBytes *make_part(Pump *pump, size_t part, unsigned thread, GError **error)
{
    const WpImport *import = pump->import;
    WpProgress *progress = import->progress;
    int64_t since_us = wp_now_us();
    const WpTable *table = collect(pump, part, pump->tables->pdata[thread], error);
    if (!table) return NULL;
    wp_progress_worked(progress, WP_STAGE_SORT, &since_us);
    g_autoptr(GBytes) parquet = wp_parquet_write(table);
    wp_progress_worked(progress, WP_STAGE_ENCODE, &since_us);
    WpPartInfo *info = &pump->parts[part];
    if (info->rows) return g_steal_pointer(&parquet); /* it is only being sent again */

    *info = (WpPartInfo){"", table->rows, wp_crc32(0, wp_span_of_gbytes(parquet)), g_bytes_get_size(parquet),
                         wp_table_box(table)};
    wp_cell_name(part, info->cell);
    progress->counts[WP_COUNT_REPEATED_KEYS] += wp_table_builder_repeated_keys(pump->tables->pdata[thread]);
    if (import->site->index_root) {
        g_autofree char *path =
            wp_segment_path(import->site->index_root, import->ticket.dataset, import->ticket.version, info->cell);
        if (!wp_segment_build(table, info->crc32, path, error)) return NULL;
        wp_progress_worked(progress, WP_STAGE_INDEX, &since_us);
    }
    progress->steps_done++;
    return g_steal_pointer(&parquet);
}

static GBytes *make_manifest(const Pump *pump)
{
    const WpImport *import = pump->import;
    g_autoptr(json_t) facts =
        json_pack("{s:s, s:s, s:{s:s, s:I, s:I}, s:s?, s:s, s:o, s:o}", "dataset", import->ticket.dataset, "version",
                  import->ticket.version, "source", "name", import->source->name, "size",
                  (json_int_t)import->source->size, "crc32", (json_int_t)pump->reading->source_crc32, "attribution",
                  pump->reading->attribution, "objects", pump->reading->objects, "options",
                  wp_options_for_tables(import->options), "counts", wp_progress_counts_json(import->progress));
    json_object_set_new(facts, "rule", json_integer(WP_PLACE_RULE_REVISION));
    json_object_set_new(facts, "forced", json_boolean(g_strcmp0(wp_json_text(import->options, "force"), "true") == 0));
    json_object_set_new(facts, "named_after_file", json_boolean(import->named_after_file));
    return wp_manifest_write(facts, pump->parts, pump->slices->len);
}

static GBytes *make_parcel(void *context, size_t part, unsigned thread, GError **error)
{
    Pump *pump = context;
    return part < pump->slices->len ? make_part(pump, part, thread, error) : make_manifest(pump);
}

static bool is_stored(void *context, const WpParcel *parcel, const WpWatch *watch)
{
    const WpImport *import = ((Pump *)context)->import;
    WpStore *store = import->site->store;
    g_autofree char *path = wp_part_path(import->ticket.dataset, import->ticket.version, parcel->name);
    /* By its bytes, since the file or the flags may have changed meanwhile. */
    g_autoptr(GBytes) stored = store->get(store, path, watch, NULL);
    return stored && g_bytes_equal(stored, parcel->bytes);
}

static int larger_first(const void *a, const void *b, void *slices)
{
    const size_t left = g_array_index((GArray *)slices, WpSlice, *(const size_t *)a).count;
    const size_t right = g_array_index((GArray *)slices, WpSlice, *(const size_t *)b).count;
    return (left < right) - (left > right);
}

/* The last few go largest first, so that the threads end together. The others keep to the curve, as spilled runs do. */
static size_t *order_parts(GArray *slices, unsigned threads)
{
    size_t *order = g_new(size_t, slices->len + 1);
    for (size_t part = 0; part < slices->len; part++)
        order[part] = part;
    const size_t last_few = MIN(slices->len, 5 * threads);
    qsort_r(order + slices->len - last_few, last_few, sizeof *order, larger_first, slices);
    return order;
}

/* Places on one spot cannot be cut into parts, and a part is encoded in memory. */
static bool check_piles(const GArray *slices, uint64_t most, GError **error)
{
    for (unsigned i = 0; i < slices->len; i++)
        if (g_array_index(slices, WpSlice, i).count > most)
            return wp_fail(error, WP_ERROR_TOO_LARGE,
                           "%zu places lie on one spot, and the limit is %" G_GUINT64_FORMAT
                           ": leave out rows with a stand-in such as 0,0, or raise --memory",
                           g_array_index(slices, WpSlice, i).count, most);
    return true;
}

bool wp_pump(const WpImport *import, WpBuffer *buffer, const WpWatch *watch, GError **error)
{
    const WpSite *site = import->site;
    /* Half is for the sorted places. The other is for reading, and then for the parts being encoded and buffered. */
    const uint64_t half = site->memory / 2, for_parts = half - MIN(half, site->buffer_size);
    const unsigned encoders = CLAMP(for_parts / ((uint64_t)site->part_rows * ENCODING_BYTES_PER_ROW), 1, site->threads);
    g_autoptr(WpSorter) sorter = wp_sorter_new(import->work_folder, half, site->threads);
    WpReading reading = {import->source,
                         sorter,
                         site->threads,
                         half,
                         import->work_folder,
                         import->progress,
                         watch,
                         import->options,
                         wp_options_objects(import->options)};
    g_autoptr(WpFilter) filter = import->where ? wp_filter_new(WP_FILTER_AND) : NULL;
    reading.filter = filter;
    unsigned position;
    Pump pump = {import, &reading};
    if ((filter && !wp_parse_where(import->where, filter, &position, error)) || !wp_read_places(&reading, error))
        return false;

    wp_progress_begin(import->progress, WP_STAGE_SORT, 0);
    g_autoptr(GArray) slices = pump.slices = wp_sorter_cut(sorter, site->part_rows, error);
    const uint64_t pile_max = MAX(for_parts / ENCODING_BYTES_PER_ROW, PILE_ALWAYS_TAKEN);
    if (!slices || !check_piles(slices, MAX(pile_max, site->part_rows), error)) return false;
    g_autofree WpPartInfo *parts = g_new0(WpPartInfo, slices->len);
    pump.parts = parts;
    g_autoptr(GPtrArray) tables = pump.tables = g_ptr_array_new_with_free_func((GDestroyNotify)wp_table_builder_free);
    while (tables->len < encoders)
        g_ptr_array_add(tables, wp_table_builder_new());
    wp_progress_begin(import->progress, WP_STAGE_ENCODE, slices->len);
    g_autofree size_t *order = order_parts(slices, encoders);
    const WpShipment shipment = {
        buffer, slices->len, order, encoders, make_parcel, import->resumed ? is_stored : NULL, &pump, import->progress};
    return wp_shipment_send(&shipment, watch, error);
}
