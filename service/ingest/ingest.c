#include "ingest/ingest.h"
#include "base/threads.h"
#include "index/part_file.h"
#include "ingest/describe.h"
#include "ingest/encoder.h"
#include "ingest/read.h"
#include "model/place_rule.h"
#include "travel/network.h"
#include <malloc.h>
#include <stdlib.h>

/* The sorted places give back their disk a range at a time. Each run must still have a long stretch in each range. */
enum { RANGES_MAX = 12, MEMORY_PER_RANGE = 2 << 20 };

/* Makes the parts from the sorted places. */
typedef struct {
    WpPartSource source;
    const WpIngest *ingest;
    WpBudget budget;
    WpPartSink *sink;
    WpSorter *const *sorters;
    WpSlices slices; /* one for each part, layer after layer */
    size_t layer_ends[WP_STORED_LAYER_END];
    WpPartInfo *parts;
    WpVersionTerms terms;                 /* only if the index is to be finished */
    WpNetworkParts network;               /* the same, and only if there are roads */
    atomic_size_t roads_done;             /* of their parts */
    size_t *order;                        /* in which the parts are begun */
    WP_VECTOR(WpBatchBuilder *) builders; /* one for each thread */

    pthread_mutex_t mutex;   /* for the rest, while parts are made */
    WpCheckedFile **indexes; /* by part, once it is made */
    size_t released;         /* so many parts have left their sorters */
} PartMaker;

static void part_maker_clear(PartMaker *maker)
{
    WP_FOR_EACH (builder, &maker->builders)
        wp_batch_builder_free(*builder);
    wp_vector_clear(&maker->builders);
    for (size_t part = 0; maker->indexes && part < maker->slices.count; part++)
        g_clear_pointer(&maker->indexes[part], wp_checked_file_free);
    g_free((void *)maker->indexes);
    wp_vector_clear(&maker->slices);
    g_free(maker->parts);
    g_free(maker->order);
    wp_version_terms_clear(&maker->terms);
    wp_network_parts_clear(&maker->network);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PartMaker, part_maker_clear)

static WpLayer layer_of(const PartMaker *maker, size_t part)
{
    WpLayer layer = WP_LAYER_PLACES;
    while (part >= maker->layer_ends[layer])
        layer++;
    return layer;
}

static GBytes *encode(const PartMaker *maker, size_t part, unsigned thread, bool with_index, WpEncodedPart *encoded,
                      GError **error)
{
    const WpIngest *ingest = maker->ingest;
    const WpLayer layer = layer_of(maker, part);
    char cell[WP_ID_MAX + 1];
    wp_cell_name(layer, part, cell);
    g_autofree char *path =
        with_index && layer != WP_LAYER_ROADS
            ? wp_part_file_path(ingest->index_root, ingest->options->dataset, ingest->update.version, cell)
            : NULL;
    const WpPartTask task = {.sorter = maker->sorters[layer],
                             .slice = maker->slices.items[part],
                             .cell = cell,
                             .codec = ingest->codec,
                             .work_folder = ingest->work_folder,
                             .parquet_allowance = maker->budget.each_part,
                             .index_path = path,
                             .terms = ingest->finish_index ? &maker->terms : NULL,
                             .network = with_index && ingest->finish_index ? &maker->network : NULL,
                             .layer = layer,
                             .number = part - (layer ? maker->layer_ends[layer - 1] : 0),
                             .thread = thread,
                             .progress = ingest->progress,
                             .deadline = ingest->deadline};
    if (!with_index && maker->indexes[part])
        return wp_encode_from_index(&task, maker->indexes[part], &maker->parts[part], error);
    return wp_encode_part(&task, maker->builders.items[thread], encoded, error);
}

static GBytes *encode_again(WpPartSource *source, size_t part, GError **error)
{
    return encode((PartMaker *)source, part, 0, false, &(WpEncodedPart){0}, error);
}

static WpLayerInfo roads_of(const PartMaker *maker)
{
    const size_t first = maker->layer_ends[WP_LAYER_ROADS - 1];
    return (WpLayerInfo){.parts = maker->parts + first, .part_count = maker->slices.count - first};
}

/* It does not wait for the rest of the index, since the other parts can then use the memory that it frees. */
static bool write_network(PartMaker *maker, GError **error)
{
    const WpIngest *ingest = maker->ingest;
    g_autofree char *folder =
        g_build_filename(ingest->index_root, ingest->options->dataset, ingest->update.version, NULL);
    const WpLayerInfo roads = roads_of(maker);
    WpNetworkCache network;
    wp_network_cache_init(&network, folder, &roads, NULL);
    network.source.parts = &maker->network;
    const bool is_written = wp_cached_file_get(&network.file, wp_network_write, &network.source, maker->budget.threads,
                                               ingest->deadline, error);
    wp_network_cache_clear(&network);
    wp_network_parts_clear(&maker->network);
    return is_written;
}

/* A part that goes missing can be encoded again from its index, so the later parts and the lexicon can have the
 * sorters' disk and memory. A file that is open outlasts its removal. */
static void release_sorted(PartMaker *maker, size_t finished)
{
    enum { MAPPINGS_MAX = 8192 }; /* the kernel allows a process only eight times as many */
    const WpIngest *ingest = maker->ingest;
    const size_t count = maker->layer_ends[WP_LAYER_END - 1];
    if (!ingest->index_root || !ingest->finish_index || count > MAPPINGS_MAX || finished >= count) return;
    g_autofree char *path = wp_part_file_path(ingest->index_root, ingest->options->dataset, ingest->update.version,
                                              maker->parts[finished].cell);
    WpCheckedFile *index = wp_part_file_open(path, &maker->parts[finished]);
    WP_LOCKED(&maker->mutex);
    maker->indexes[finished] = index;
    while (maker->released < count && maker->indexes[maker->released]) {
        const WpLayer layer = layer_of(maker, maker->released++);
        if (maker->released == maker->layer_ends[layer])
            wp_sorter_reset(maker->sorters[layer]);
        else
            wp_sorter_release_before(maker->sorters[layer], maker->slices.items[maker->released].first_key);
    }
}

static bool make_part(void *context, size_t turn, unsigned thread, GError **error)
{
    PartMaker *maker = context;
    const WpIngest *ingest = maker->ingest;
    const size_t part = maker->order[turn];
    WpEncodedPart encoded = {0};
    GBytes *parquet = encode(maker, part, thread, ingest->index_root != NULL, &encoded, error);
    if (!parquet) return false;
    maker->parts[part] = encoded.info;
    ingest->progress->counts[WP_COUNT_REPEATED_KEYS] += encoded.repeated_keys;
    ingest->progress->steps_done++;
    const bool ends_roads =
        layer_of(maker, part) == WP_LAYER_ROADS && ++maker->roads_done == roads_of(maker).part_count;
    if (!maker->sink->put(maker->sink, maker->parts[part].cell, parquet, error)) return false;
    release_sorted(maker, part);
    return !ends_roads || !ingest->finish_index || write_network(maker, error);
}

static int larger_first(const void *a, const void *b, void *context)
{
    const WpSlice *slices = context;
    const size_t left = slices[*(const size_t *)a].count, right = slices[*(const size_t *)b].count;
    return (left < right) - (left > right);
}

/* The roads go first. The last few go largest first, so that the threads end together. The others keep to the curve, as
 * spilled runs do. */
static size_t *order_parts(const WpSlices *slices, size_t first_road, unsigned threads)
{
    size_t *order = g_new(size_t, slices->count + 1);
    for (size_t part = 0; part < slices->count; part++)
        order[part] = (first_road + part) % slices->count;
    const size_t last_few = MIN(first_road, 5 * threads);
    qsort_r(order + slices->count - last_few, last_few, sizeof *order, larger_first, slices->items);
    return order;
}

/* Places on one spot cannot be cut into parts, and are put in order in memory. */
static bool check_part_sizes(const WpSlices *slices, uint64_t most, GError **error)
{
    if (slices->count > WP_PARTS_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE,
                       "the places would make over %d parts, which is the limit: raise --part-rows", WP_PARTS_MAX);
    WP_FOR_EACH (slice, slices)
        if (slice->count > most)
            return wp_fail(error, WP_ERROR_TOO_LARGE,
                           "%zu places lie on one spot, and the limit is %" G_GUINT64_FORMAT
                           ": leave out rows with a stand-in such as 0,0, or raise --memory",
                           slice->count, most);
    return true;
}

static void begin_terms(PartMaker *maker)
{
    uint64_t rows[WP_STORED_LAYER_END] = {0};
    for (size_t part = 0; part < maker->slices.count; part++)
        rows[layer_of(maker, part)] += maker->slices.items[part].count;
    WpBuildLimits limits = {
        .folder = maker->ingest->work_folder, .threads = maker->budget.threads, .memory = maker->budget.terms};
    wp_version_terms_init(&maker->terms, rows, limits);
    limits.memory = maker->budget.network;
    if (rows[WP_LAYER_ROADS]) wp_network_parts_init(&maker->network, limits);
}

static WpReadContext context_of(const WpIngest *ingest)
{
    const WpBudget budget = wp_budget_of(ingest->limits);
    return (WpReadContext){.source = ingest->source,
                           .threads = budget.threads,
                           .memory = budget.reading,
                           .work_folder = ingest->work_folder,
                           .progress = ingest->progress,
                           .deadline = ingest->deadline,
                           .options = ingest->options,
                           .update = ingest->update,
                           .filter = ingest->filter};
}

bool wp_ingest_preview(const WpIngest *ingest, json_t **json, GError **error)
{
    g_auto(WpPreview) preview = {.columns = json_object(), .rows = json_array(), .mutex = PTHREAD_MUTEX_INITIALIZER};
    g_auto(WpReadContext) input = context_of(ingest);
    input.preview = &preview;
    const bool is_read = wp_read_places(&input, error);
    if (input.result.format) *json = wp_preview_json(&preview, input.result.format, ingest->progress);
    return is_read;
}

bool wp_ingest_change(const WpIngest *ingest, WpLogAttempt *attempt, GError **error)
{
    g_auto(WpReadContext) input = context_of(ingest);
    input.update.attempt = attempt;
    g_autoptr(GError) cause = NULL;
    if (!wp_read_places(&input, &cause)) {
        g_debug("%s: %s", ingest->source->name, cause->message);
        return attempt->is_declined || wp_fail_with(error, &cause);
    }
    if (!attempt->job || !wp_new_change_size(&attempt->change)) return true;
    g_autoptr(json_t) note = wp_describe_change(&input);
    wp_json_add(&attempt->change.sections[WP_SECTION_NOTE], note);
    return true;
}

static void *load_categories(void *unused G_GNUC_UNUSED)
{
    wp_categories();
    return NULL;
}

/* The categories are first needed for the parts, and take as long to load as a small file takes to read. */
static bool read_and_load_categories(WpReadContext *input, GError **error)
{
    const pthread_t loader = wp_thread_start(load_categories, NULL);
    const bool is_read = wp_read_places(input, error);
    pthread_join(loader, NULL);
    return is_read;
}

bool wp_ingest(const WpIngest *ingest, WpPartSink *sink, GError **error)
{
    WpBudget budget = wp_budget_of(ingest->limits);
    /* The option may yet be inherited, but the sorters are needed first. */
    const WpManifest *published = ingest->update.published;
    if (ingest->options->rule.roads || (published && published->has_roads)) wp_budget_make_room_for_roads(&budget);
    const unsigned threads = budget.threads;
    const int64_t start_us = wp_now_us();
    g_autoptr(WpSorter) sorter = wp_sorter_new(ingest->work_folder, budget.sorters[WP_LAYER_PLACES], threads);
    wp_sorter_spill_by_range(sorter, MIN(budget.sorters[WP_LAYER_PLACES] / threads / MEMORY_PER_RANGE, RANGES_MAX));
    g_autoptr(WpSorter) streets = wp_sorter_new(ingest->work_folder, budget.sorters[WP_LAYER_STREETS], threads);
    g_autoptr(WpSorter) boundaries = wp_sorter_new(ingest->work_folder, budget.sorters[WP_LAYER_BOUNDARIES], threads);
    g_autoptr(WpSorter) roads = wp_sorter_new(ingest->work_folder, budget.sorters[WP_LAYER_ROADS], threads);
    g_auto(WpReadContext) input = context_of(ingest);
    memcpy(input.sorters, (WpSorter *[]){sorter, streets, boundaries, roads}, sizeof input.sorters);
    if (!read_and_load_categories(&input, error)) return false;
    if (input.result.unchanged) return *ingest->unchanged = true;

    /* The parts get the reader's share of the memory, which the allocator would otherwise keep. */

    malloc_trim(0);
    wp_progress_begin(ingest->progress, WP_STAGE_SORT, 0);
    g_auto(PartMaker) maker = {.source = {.encode = encode_again},
                               .ingest = ingest,
                               .budget = budget,
                               .sink = sink,
                               .sorters = input.sorters,
                               .mutex = PTHREAD_MUTEX_INITIALIZER};
    for (WpLayer layer = 0; layer < WP_STORED_LAYER_END; layer++) {
        if (!wp_sorter_cut(input.sorters[layer], ingest->limits.part_rows, &maker.slices, error)) return false;
        maker.layer_ends[layer] = maker.slices.count;
    }
    if (!check_part_sizes(&maker.slices, budget.rows_on_one_spot, error)) return false;

    if (ingest->finish_index) begin_terms(&maker);
    while (maker.builders.count < threads)
        wp_vector_push(&maker.builders, wp_batch_builder_new());
    maker.source.parts = maker.parts = g_new0(WpPartInfo, maker.slices.count);
    maker.indexes = g_new0(WpCheckedFile *, maker.slices.count);
    maker.order = order_parts(&maker.slices, maker.layer_ends[WP_LAYER_ROADS - 1], threads);
    wp_progress_begin(ingest->progress, WP_STAGE_ENCODE, maker.slices.count);
    if (!wp_parallel_for(maker.slices.count, threads, make_part, &maker, ingest->deadline, error)) return false;
    g_autoptr(json_t) members = wp_describe_version(&input);
    if (input.options->rule.roads && !g_str_equal(input.result.objects, "rows"))
        json_object_set_new(members, "roads", json_array());
    json_object_set_new(members, "writing_ms", json_integer((wp_now_us() - start_us) / 1000));
    g_autoptr(GBytes) manifest =
        wp_manifest_write(members, maker.parts, maker.slices.count, input.result.has_layers ? WP_LAYER_END : 1);
    /* The index gets the memory that the encoders had. */
    malloc_trim(0);
    return (!ingest->finish_index || ingest->finish_index(ingest, wp_span_of_gbytes(manifest), &maker.terms, error)) &&
           sink->commit(sink, manifest, &maker.source, error);
}
