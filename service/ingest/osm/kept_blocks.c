#include "ingest/osm/kept_blocks.h"
#include "base/threads.h"
#include "codec/located_way.h"
#include "ingest/attempt.h"
#include "ingest/osm/decoder.h"
#include "ingest/osm/links.h"

enum { CACHE_SHARES = 4 };
G_STATIC_ASSERT(sizeof(WpBlockRange) == 40);

/* One thread's scratch space. */
typedef struct {
    WpPbfInflater *inflater;
    WpPbfDecoder *decoder;
    WpPbfObject content;
} Worker;

struct WpKeptBlocks {
    const WpReadContext *input;
    GBytes *table;
    const WpBlockRange *ranges;
    size_t count;
    Worker *workers;
    GPtrArray *records;
    WpSpan *unpacked; /* for each block. The nodes of a diff mostly share a block with the other nodes of their ways. */
    _Atomic uint64_t records_size, unpacked_size;
};

WpKeptBlocks *wp_kept_blocks_open(const WpReadContext *input, GError **error)
{
    const json_t *file = json_object_get(input->base->kept, wp_kept_name(WP_KEPT_BLOCKS));
    const WpCrcRange all = {.size = wp_json_integer(file, "size"), .crc = wp_json_integer(file, "crc32")};
    GBytes *table =
        file || wp_attempt_decline(input, "the blocks of its extract are not listed yet", error)
            ? wp_kept_get_range(input->update.store, input->base, WP_KEPT_BLOCKS, all, input->deadline, error)
            : NULL;
    if (!table) return NULL;
    WpKeptBlocks *self = g_new(WpKeptBlocks, 1);
    const size_t count = all.size / sizeof(WpBlockRange);
    *self = (WpKeptBlocks){.input = input,
                           .table = table,
                           .ranges = g_bytes_get_data(table, NULL),
                           .count = count,
                           .workers = g_new(Worker, input->threads),
                           .records = g_ptr_array_new_with_free_func(g_free),
                           .unpacked = g_new0(WpSpan, count)};
    for (unsigned thread = 0; thread < input->threads; thread++)
        self->workers[thread] = (Worker){.inflater = wp_pbf_inflater_new(), .decoder = wp_osm_decoder_new(input, NULL)};
    return self;
}

void wp_kept_blocks_free(WpKeptBlocks *self)
{
    for (Worker *worker = self->workers; worker < self->workers + self->input->threads; worker++) {
        wp_pbf_inflater_free(worker->inflater);
        wp_pbf_decoder_free(worker->decoder);
        wp_pbf_object_clear(&worker->content);
    }
    for (size_t block = 0; block < self->count; block++)
        g_free((void *)self->unpacked[block].data);
    g_free(self->unpacked);
    g_free(self->workers);
    g_ptr_array_unref(self->records);
    g_bytes_unref(self->table);
    g_free(self);
}

/* The numbers of the blocks that may have some of the ids. WP_KEPT_CHANGES stands for every file of objects. */
static WpU32Vector choose_blocks(const WpKeptBlocks *self, WpKind kind, WpKeptFile file, const WpI64Vector *ids)
{
    WpU32Vector chosen = {0};
    for (uint32_t block = 0; ids->count && block < self->count; block++) {
        const WpBlockRange *range = &self->ranges[block];
        const bool has_objects = range->file <= WP_KEPT_FLOORS || range->file == WP_KEPT_EXTRACTS;
        if (range->kind != kind || (has_objects ? WP_KEPT_CHANGES : range->file) != file) continue;
        const size_t at = wp_ids_seek(ids, range->low);
        if (at < ids->count && ids->items[at] <= range->high) wp_vector_push(&chosen, block);
    }
    return chosen;
}

static GBytes *read_block(const WpKeptBlocks *self, const WpBlockRange *range, GError **error)
{
    const WpReadContext *input = self->input;
    return wp_kept_get_range(input->update.store, input->base, range->file,
                             (WpCrcRange){range->offset, range->size, range->crc}, input->deadline, error);
}

static const WpPbfObjects *load(WpKeptBlocks *self, uint32_t number, Worker *worker, GError **error)
{
    const WpBlockRange *range = &self->ranges[number];
    WpSpan block = self->unpacked[number];
    if (!block.data) {
        g_autoptr(GBytes) stored = read_block(self, range, error);
        if (!stored || !wp_pbf_inflate_bytes(worker->inflater, wp_span_of_gbytes(stored), &block, error)) return NULL;
        if (range->kind == WP_KIND_NODE &&
            atomic_fetch_add(&self->unpacked_size, block.size) + block.size <= self->input->memory / CACHE_SHARES)
            self->unpacked[number] = (WpSpan){g_memdup2(block.data, block.size + WP_PBF_SLACK), block.size};
    }
    return wp_pbf_decoder_load_block(worker->decoder, block, true, error);
}

/* One look-up of objects. */
typedef struct {
    WpKeptBlocks *blocks;
    const WpIdSet *wanted;
    const uint32_t *chosen;
    WpBytes *found; /* the records in each of those blocks */
} Search;

/* A damaged object gets the id 0 here, and is reported if it is read. */
static int64_t id_at(const Worker *worker, const WpPbfObjects *objects, WpKind kind, size_t index)
{
    if (kind == WP_KIND_NODE) return objects->ids.items[index];
    WpPbfObjectInfo info;
    return wp_pbf_peek(worker->decoder, wp_pbf_shape_at(objects, kind, index), false, &info, NULL) ? info.id : 0;
}

static WpU32Vector find_positions(const Worker *worker, const WpPbfObjects *objects, const WpBlockRange *range,
                                  const WpIdSet *wanted)
{
    WpU32Vector positions = {0};
    const uint32_t count = wp_pbf_object_count(objects, range->kind);
    for (uint32_t at = 0; !range->is_sorted && at < count; at++)
        if (wp_id_set_has(wanted, id_at(worker, objects, range->kind, at))) wp_vector_push(&positions, at);
    const WpI64Vector *ids = wanted->ids;
    for (size_t i = wp_ids_seek(ids, range->low), at = 0;
         range->is_sorted && i < ids->count && ids->items[i] <= range->high; i++) {
        for (size_t left = count - at; left; left /= 2)
            at += id_at(worker, objects, range->kind, at + left / 2) < ids->items[i] ? left - left / 2 : 0;
        if (at < count && id_at(worker, objects, range->kind, at) == ids->items[i]) wp_vector_push(&positions, at);
    }
    return positions;
}

static bool search_objects(const Search *search, size_t item, unsigned thread, GError **error)
{
    WpKeptBlocks *self = search->blocks;
    Worker *worker = &self->workers[thread];
    const WpBlockRange *range = &self->ranges[search->chosen[item]];
    const WpPbfObjects *objects = load(self, search->chosen[item], worker, error);
    if (!objects) return false;
    WP_AUTO_VECTOR WpU32Vector positions = find_positions(worker, objects, range, search->wanted);
    WP_FOR_EACH (position, &positions) {
        WpPbfObjectInfo info;
        if (!wp_pbf_object_read(worker->decoder, range->kind, *position, &info, &worker->content, error)) return false;
        const WpObjectRecord head = {.id = info.id,
                                     .version = info.version,
                                     .kind = range->kind,
                                     .is_deleted = range->file == WP_KEPT_DELETIONS,
                                     .is_in_extract = range->file == WP_KEPT_EXTRACTS};
        const WpPbfObject *content = head.is_deleted ? &(WpPbfObject){0} : &worker->content;
        wp_object_record_write(wp_bytes_extend(&search->found[item], wp_object_record_size(content)), head, content);
    }
    return true;
}

static bool search_members(const Search *search, size_t item, GError **error)
{
    g_autoptr(GBytes) stored = read_block(search->blocks, &search->blocks->ranges[search->chosen[item]], error);
    return stored && (wp_located_ways_read(wp_span_of_gbytes(stored), search->wanted->ids, &search->found[item]) ||
                      wp_fail(error, WP_ERROR_DAMAGED,
                              "the kept members are damaged: restore them, or import the extract again"));
}

static bool search_block(void *context, size_t item, unsigned thread, GError **error)
{
    const Search *search = context;
    WpKeptBlocks *self = search->blocks;
    if (self->ranges[search->chosen[item]].file == WP_KEPT_MEMBERS ? !search_members(search, item, error)
                                                                   : !search_objects(search, item, thread, error))
        return false;
    self->records_size += search->found[item].size;
    return self->records_size <= self->input->memory / 2 ||
           wp_fail(error, WP_ERROR_TOO_LARGE, "the objects that it bears on would not fit the memory");
}

bool wp_kept_blocks_find_objects(WpKeptBlocks *self, WpKeptFile file, WpKind kind, const WpIdSet *ids,
                                 WpKeptObjectTaker *take, void *context, GError **error)
{
    const WpReadContext *input = self->input;
    WP_AUTO_VECTOR WpU32Vector chosen = choose_blocks(self, kind, file, ids->ids);
    g_autofree WpBytes *found = g_new0(WpBytes, chosen.count + 1);
    const bool is_read = wp_parallel_for(
        chosen.count, input->threads, search_block,
        &(Search){.blocks = self, .wanted = ids, .chosen = chosen.items, .found = found}, input->deadline, error);
    input->update.attempt->is_declined |= self->records_size > input->memory / 2;
    for (size_t i = 0; i < chosen.count; i++) {
        g_ptr_array_add(self->records, found[i].data);
        WpSpan rest = wp_bytes_span(&found[i]);
        for (const WpObjectRecord *record; is_read && (record = wp_object_record_take(&rest));)
            take(context, (WpObjectRecord *)record, self->ranges[chosen.items[i]].file);
    }
    return is_read;
}

bool wp_kept_blocks_find_links(WpKeptBlocks *self, WpKind kind, const WpIdSet *parts, WpLinks *links, GError **error)
{
    WP_AUTO_VECTOR WpU32Vector chosen = choose_blocks(self, kind, WP_KEPT_LINKS, parts->ids);
    WP_AUTO_VECTOR WpLinks all = {0};
    WP_FOR_EACH (block, &chosen) {
        g_autoptr(GBytes) stored = read_block(self, &self->ranges[*block], error);
        all.count = 0;
        if (!stored || !wp_links_unpack(wp_span_of_gbytes(stored), &all, error)) return false;
        WP_FOR_EACH (link, &all)
            if (wp_id_set_has(parts, link->part)) wp_vector_push(links, *link);
    }
    return true;
}
