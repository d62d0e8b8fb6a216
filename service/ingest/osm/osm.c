/* Plans the passes. It first trusts that the file is in order, as nearly all are, and checks that on the way. */
#include "ingest/osm/osm.h"
#include "base/threads.h"
#include "ingest/osm/decoder.h"
#include "ingest/osm/reader.h"

/* The ways and the nodes' positions each get one of so many shares of the reader's memory. The rest is for changes. */
enum { SHARES = 4, RELATION_SHARES = 16 };

typedef struct {
    size_t first, end;
} Range;

typedef struct {
    WpOsmReader *reader;
    WpKind kind;
    size_t first_blob;
} Pass;

static void forget_passes(WpOsmReader *reader)
{
    for (WpKind kind = WP_KIND_WAY; kind < WP_OSM_KINDS; kind++)
        g_clear_pointer(&reader->shapes[kind], wp_sorter_free);
    g_clear_pointer(&reader->wanted_ways, wp_sorter_free);

    wp_id_table_clear(&reader->member_ways);
    wp_locations_clear(&reader->locations);
}

static bool open_file(WpOsmFile *self, const WpReadContext *input, const WpSource *pbf, GError **error)
{
    WpPbfFile *file = wp_pbf_file_open(pbf, input->deadline, error);
    if (!file) return false;
    *self = (WpOsmFile){.file = file,
                        .decoders = g_new(WpPbfDecoder *, input->threads),
                        .blobs = g_new0(WpBlobInfo, file->blobs.count + 1),
                        .blob_count = file->blobs.count};
    for (unsigned thread = 0; thread < input->threads; thread++)
        self->decoders[thread] = wp_osm_decoder_new(input, file);
    return true;
}

static void close_file(WpOsmFile *self, unsigned threads)
{
    if (!self->file) return;
    for (unsigned thread = 0; thread < threads; thread++)
        wp_pbf_decoder_free(self->decoders[thread]);
    for (size_t blob = 0; blob < self->blob_count; blob++)
        for (WpKind kind = 0; kind < WP_OSM_KINDS; kind++)
            g_clear_pointer(&self->blobs[blob].superseded[kind], g_byte_array_unref);
    g_free(self->decoders);
    g_free(self->blobs);
    wp_pbf_file_free(self->file);
}

static void reader_clear(WpOsmReader *reader)
{
    forget_passes(reader);
    close_file(&reader->extract, reader->input->threads);
    close_file(&reader->changed, reader->input->threads);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpOsmReader, reader_clear)

const WpPbfObjects *wp_osm_load(WpOsmReader *reader, size_t blob, unsigned thread, bool with_versions, GError **error)
{
    const WpPbfObjects *objects = wp_pbf_decoder_load(reader->current->decoders[thread], blob, with_versions, error);
    for (WpKind kind = 0; objects && kind < WP_OSM_KINDS; kind++)
        if (wp_pbf_object_count(objects, kind)) reader->current->blobs[blob].kinds |= 1U << kind;
    return objects;
}

static bool visit_blob(void *context, size_t item, unsigned thread, GError **error)
{
    const Pass *pass = context;
    WpOsmReader *reader = pass->reader;
    WpBlobInfo *blob = &reader->current->blobs[pass->first_blob + item];
    /* Until the file is deduplicated, a pass that has met disorder will be thrown away. */
    if ((reader->disordered && !reader->deduplicated) ||
        (reader->with_shapes && blob->kinds && !(blob->kinds & 1U << pass->kind)))
        return true;
    int64_t since_us = wp_now_us();
    const WpPbfObjects *objects = wp_osm_load(reader, pass->first_blob + item, thread, reader->changes != NULL, error);
    if (objects && reader->changes && !wp_osm_compare_with_changes(reader, blob, objects, pass->kind, thread, error))
        return false;
    if (!objects ||
        !(pass->kind == WP_KIND_NODE ? wp_osm_read_nodes(reader, blob, objects, thread, error)
                                     : wp_osm_read_shapes(reader, blob, objects, pass->kind, thread, error)))
        return false;
    blob->visited_for |= 1U << pass->kind;
    reader->input->progress->steps_done++;
    wp_progress_worked(reader->input->progress, WP_STAGE_READ, &since_us);
    return true;
}

static bool visit_blobs(WpOsmReader *reader, WpOsmFile *file, WpKind kind, Range blobs, GError **error)
{
    reader->current = file;
    const bool visited = wp_parallel_for(blobs.end - blobs.first, reader->input->threads, visit_blob,
                                         &(Pass){.reader = reader, .kind = kind, .first_blob = blobs.first},
                                         reader->input->deadline, error);
    reader->current = &reader->extract;
    return visited;
}

static bool run_pass(WpOsmReader *reader, WpKind kind, Range blobs, GError **error)
{
    const WpReadContext *input = reader->input;
    const uint64_t share = input->memory / (kind == WP_KIND_WAY ? SHARES : RELATION_SHARES);
    if (kind != WP_KIND_NODE) reader->shapes[kind] = wp_sorter_new(input->work_folder, share, input->threads);
    if (kind == WP_KIND_RELATION) {
        reader->wanted_ways = wp_sorter_new(input->work_folder, share, input->threads);
        wp_locations_init(&reader->locations, input->work_folder, input->memory / SHARES / 2, input->threads);
        reader->locations.has_roads = input->options->rule.roads;
    }
    if (!visit_blobs(reader, &reader->extract, kind, blobs, error) ||
        !visit_blobs(reader, &reader->changed, kind, (Range){.first = 0, .end = reader->changed.blob_count}, error))
        return false;
    if (kind == WP_KIND_NODE) return true;
    if (kind == WP_KIND_WAY)
        return wp_locations_build(&reader->locations, input->work_folder, share, input->deadline, error);
    g_autoptr(WpSorter) wanted = g_steal_pointer(&reader->wanted_ways);
    return wp_id_table_init(&reader->member_ways, wanted, input->work_folder, share, input->deadline, error);
}

static bool run_passes(WpOsmReader *reader, const Range ranges[WP_OSM_KINDS], GError **error)
{
    wp_progress_begin(reader->input->progress, WP_STAGE_READ,
                      reader->with_shapes ? reader->current->blob_count : ranges[WP_KIND_NODE].end);
    for (int kind = reader->with_shapes ? WP_KIND_RELATION : WP_KIND_NODE; kind >= WP_KIND_NODE; kind--)
        if (!run_pass(reader, kind, ranges[kind], error)) return false;
    return true;
}

/* Whether each kind's ids rose throughout, and its pass met every blob that has it. */
static bool was_in_order(const WpOsmReader *reader, WpKind kind, bool left_some_unread)
{
    const WpBlobInfo *previous = NULL;
    bool past_nodes = false;
    for (const WpBlobInfo *blob = reader->current->blobs; blob < reader->current->blobs + reader->current->blob_count;
         blob++) {
        if (blob->kinds & 1U << kind) {
            if (!(blob->visited_for & 1U << kind) || (previous && previous->ids[kind].high >= blob->ids[kind].low) ||
                (left_some_unread && past_nodes))
                return false;
            previous = blob;
        }
        past_nodes |= blob->kinds >> WP_KIND_WAY;
    }
    return !reader->disordered;
}

/* A blob that cannot be read counts as having them: if a pass needs it, the pass reports it. */
static bool has_kinds_from(WpOsmReader *reader, size_t blob, WpKind kind)
{
    return !wp_osm_load(reader, blob, 0, false, NULL) || reader->current->blobs[blob].kinds >> kind;
}

/* In an ordered file, the first blob with this kind or a later one. Finding it ahead of the passes makes the result
 * independent of thread timing. */
static size_t find_first(WpOsmReader *reader, WpKind kind)
{
    if (!reader->current->blob_count || !has_kinds_from(reader, reader->current->blob_count - 1, kind))
        return reader->current->blob_count;
    size_t low = 0, high = reader->current->blob_count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (has_kinds_from(reader, middle, kind))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool read_trusting_order(WpOsmReader *reader, bool declared_sorted, bool *held, GError **error)
{
    const size_t all = reader->current->blob_count;
    const size_t ways = reader->with_shapes || declared_sorted ? find_first(reader, WP_KIND_WAY) : all;
    const size_t relations = reader->with_shapes ? MAX(ways, find_first(reader, WP_KIND_RELATION)) : all;
    /* The blob in which one kind begins may also have the last of the kind before. */
    const Range ranges[] = {{0, MIN(ways + 1, all)}, {ways, MIN(relations + 1, all)}, {relations, all}};
    if (!run_passes(reader, ranges, error)) return false;
    *held = was_in_order(reader, WP_KIND_NODE, !reader->with_shapes && ranges[WP_KIND_NODE].end < all) &&
            (!reader->with_shapes ||
             (was_in_order(reader, WP_KIND_WAY, false) && was_in_order(reader, WP_KIND_RELATION, false)));
    return true;
}

static bool read_in_any_order(WpOsmReader *reader, GError **error)
{
    const Range all = {.first = 0, .end = reader->current->blob_count};
    forget_passes(reader);
    wp_read_start_again(reader->input);
    return wp_osm_find_superseded(reader, error) && run_passes(reader, (Range[]){all, all, all}, error);
}

static void list_blocks(const WpOsmFile *extract, WpBlockRanges *blocks)
{
    for (size_t i = 0; i < extract->blob_count; i++)
        for (WpKind kind = 0; kind < WP_OSM_KINDS; kind++) {
            const WpBlobInfo *info = &extract->blobs[i];
            const WpPbfBlob *blob = &extract->file->blobs.items[i];
            if ((info->kinds & info->visited_for) >> kind & 1)
                wp_vector_push(blocks, (WpBlockRange){.low = info->ids[kind].low,
                                                      .high = info->ids[kind].high,
                                                      .offset = blob->offset - blob->header_size,
                                                      .size = blob->header_size + blob->size,
                                                      .crc = blob->crc,
                                                      .kind = kind,
                                                      .is_sorted = !info->ids[kind].is_unsorted,
                                                      .file = WP_KEPT_EXTRACTS});
        }
}

bool wp_read_osm(WpReadContext *input, const WpSource *pbf, WpOsmChanges *changes, WpLookupTables *tables,
                 GError **error)
{
    /* The limit on unpacking goes by the PBF, which may be far larger than the job's own file. */
    WpReadContext of_pbf = *input;
    of_pbf.source = pbf;
    g_auto(WpOsmReader) reader = {.input = &of_pbf,
                                  .current = &reader.extract,
                                  .changes = changes,
                                  .tables = tables,
                                  .with_shapes = wp_place_rule_takes_shapes(&input->options->rule)};
    if (!open_file(&reader.extract, input, pbf, error) ||
        (changes && !open_file(&reader.changed, input, &changes->objects, error)))
        return false;
    const WpPbfFile *file = reader.extract.file;
    if (!input->base) {
        input->result.position.timestamp = file->timestamp;
        input->result.position.has_sequence = file->sequence >= 0;
        input->result.position.sequence = file->sequence;
        g_clear_pointer(&input->result.position.folder, g_free);
        if (file->sequence >= 0)
            input->result.position.folder = wp_replication_folder(file->replication_url ? file->replication_url : "");
    }
    bool in_order;
    if (!read_trusting_order(&reader, file->sorted, &in_order, error) ||
        (!in_order && !read_in_any_order(&reader, error)))
        return false;
    if (tables) list_blocks(&reader.extract, &tables->blocks);
    if (pbf == input->source) wp_pbf_file_list_sums(file, &input->source_sums);
    return !reader.with_shapes || wp_osm_assemble(&reader, input->memory / SHARES, error);
}
