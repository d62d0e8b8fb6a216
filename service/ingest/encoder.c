#include "ingest/encoder.h"
#include "base/spool.h"
#include "codec/parquet/parquet.h"
#include "codec/parquet/roads.h"
#include "index/part_file.h"
#include "ingest/read_context.h"

/* A row group ends at either limit. Its segment is verified whole, so they are what a cold query reads at least. */
enum { GROUP_ROWS = 8192, GROUP_BYTES = 1 << 20 };

enum { COLLECTED_AT_ONCE = 1 << 15, PREFETCH_AHEAD = 12 };

typedef struct {
    const WpPartTask *task;
    WpBatchBuilder *builder;
    size_t rows, bytes; /* in the builder */
    WpSpool parquet;
    WpParquetContents contents;
    WpPartWriter index;
    WpRoadGroup roads;
    WpEdgeCutter *cutter; /* or NULL */
    uint64_t repeated_keys;
    int64_t since_us;
} Encoder;

static void encoder_clear(Encoder *self)
{
    wp_spool_clear(&self->parquet);
    wp_vector_clear(&self->contents.groups);
    wp_part_writer_clear(&self->index);
    wp_road_group_clear(&self->roads);
    g_clear_pointer(&self->cutter, wp_edge_cutter_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Encoder, encoder_clear)

static bool add_segment(Encoder *self, const WpBatch *batch, GError **error)
{
    const WpPartTask *task = self->task;
    WpSegment *segment = wp_part_writer_add(&self->index, batch, error);
    if (!segment) return false;
    segment->id = task->number << WP_SEGMENT_BITS | (self->index.entries.count - 1);
    if (task->terms && !wp_version_terms_add(task->terms, task->thread, task->layer, segment, error)) return false;
    wp_progress_worked(task->progress, WP_STAGE_INDEX, &self->since_us);
    return true;
}

static bool end_group(Encoder *self, GError **error)
{
    const WpPartTask *task = self->task;
    const WpBatch *batch = wp_batch_builder_view(self->builder);
    wp_progress_worked(task->progress, WP_STAGE_SORT, &self->since_us);
    wp_parquet_add(&self->contents, batch, &self->parquet.bytes);
    if (!wp_spool_spill(&self->parquet, error)) return false;
    wp_progress_worked(task->progress, WP_STAGE_ENCODE, &self->since_us);
    if (task->index_path && !add_segment(self, batch, error)) return false;
    self->repeated_keys += wp_batch_builder_repeated_keys(self->builder);
    wp_batch_builder_reset(self->builder);
    self->rows = self->bytes = 0;
    return wp_deadline_check(task->deadline, error);
}

static bool add_place(Encoder *self, const WpPlace *place, GError **error)
{
    const WpPlaceView view = wp_place_view(place);
    if (!wp_batch_builder_add(self->builder, &view, error)) return false;
    self->bytes += view.tags.size + view.key.size + place->shape_words * sizeof(uint32_t);
    return (++self->rows < GROUP_ROWS && self->bytes < GROUP_BYTES) || end_group(self, error);
}

static bool end_roads(Encoder *self, GError **error)
{
    wp_parquet_add_roads(&self->contents, &self->roads, &self->parquet.bytes);
    wp_progress_worked(self->task->progress, WP_STAGE_ENCODE, &self->since_us);
    return wp_spool_spill(&self->parquet, error) && wp_deadline_check(self->task->deadline, error);
}

static bool add_road(Encoder *self, const WpRoad *road, GError **error)
{
    const WpRoadView view = wp_road_view(road);
    WpPoint first;
    if (wp_twkb_begin((WpSpan[]){view.of[WP_ROAD_COLUMN_LINE]}, &first))
        self->contents.box = wp_box_union(self->contents.box, wp_box_of_point(first));
    wp_road_group_add(&self->roads, &view);
    return (!self->cutter || wp_edge_cutter_add(self->cutter, &view, error)) &&
           (self->roads.bytes < GROUP_BYTES || end_roads(self, error));
}

static bool add_piece(Encoder *self, WpSlice piece, GError **error)
{
    const bool is_roads = self->task->layer == WP_LAYER_ROADS;
    g_autofree WpSortEntry *entries =
        wp_sorter_collect(self->task->sorter, piece, is_roads ? wp_compare_roads : wp_compare_places);
    for (size_t i = 0; i < piece.count; i++) {
        /* The records lie in the order they were read, which is all over memory. */
        const char *ahead = entries[MIN(i + PREFETCH_AHEAD, piece.count - 1)].record;
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + 64);
        __builtin_prefetch(ahead + 128);
        if (!(is_roads ? add_road(self, entries[i].record, error) : add_place(self, entries[i].record, error)))
            return false;
    }
    return true;
}

static Encoder begin(const WpPartTask *task)
{
    Encoder self = {.task = task,
                    .parquet = {.folder = task->work_folder, .allowance = task->parquet_allowance, .file = -1},
                    .since_us = wp_now_us()};
    wp_parquet_begin(&self.contents, &self.parquet.bytes);
    self.contents.codec = task->codec;
    return self;
}

GBytes *wp_encode_part(const WpPartTask *task, WpBatchBuilder *builder, WpEncodedPart *encoded, GError **error)
{
    g_auto(Encoder) self = begin(task);
    wp_batch_builder_reset(self.builder = builder);
    if (task->index_path && !wp_part_writer_open(&self.index, task->index_path, error)) return NULL;
    if (task->layer == WP_LAYER_ROADS && task->network)
        self.cutter = wp_edge_cutter_new(task->network, task->thread, task->number);
    WP_AUTO_VECTOR WpSlices pieces = {0};
    wp_sorter_split(task->sorter, task->slice, COLLECTED_AT_ONCE, UINT64_MAX, &pieces);
    WP_FOR_EACH (piece, &pieces)
        if (!add_piece(&self, *piece, error)) return NULL;
    if ((self.rows && !end_group(&self, error)) || (self.roads.rows && !end_roads(&self, error)) ||
        (self.cutter && !wp_edge_cutter_flush(self.cutter, error)))
        return NULL;
    wp_parquet_end(&self.contents, &self.parquet.bytes);
    g_autoptr(GBytes) parquet = wp_spool_finish(&self.parquet, error);
    if (!parquet) return NULL;
    *encoded = (WpEncodedPart){.info = {.rows = self.contents.rows,
                                        .crc32 = wp_crc32(0, wp_span_of_gbytes(parquet)),
                                        .size = g_bytes_get_size(parquet),
                                        .box = self.contents.box,
                                        .shapes_box = self.contents.shapes_box},
                               .repeated_keys = self.repeated_keys};
    g_strlcpy(encoded->info.cell, task->cell, sizeof encoded->info.cell);
    /* If the index was deleted meanwhile, it is rebuilt from the store. */
    g_autoptr(GError) cause = NULL;
    const bool is_done = !task->index_path || wp_part_writer_finish(&self.index, &encoded->info, &cause) ||
                         wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &cause);
    return is_done ? g_steal_pointer(&parquet) : NULL;
}

GBytes *wp_encode_from_index(const WpPartTask *task, WpCheckedFile *index, const WpPartInfo *part, GError **error)
{
    g_auto(Encoder) self = begin(task);
    uint32_t count;
    const WpSegmentEntry *entries = wp_part_file_list(index, &count);
    for (uint32_t i = 0; i < count; i++) {
        g_autofree WpSegment *segment = wp_part_file_segment(index, i, entries[i].box, entries[i].rows);
        if (!segment) break;
        wp_parquet_add(&self.contents, &segment->batch, &self.parquet.bytes);
        if (!wp_spool_spill(&self.parquet, error) || !wp_deadline_check(task->deadline, error)) return NULL;
    }
    wp_parquet_end(&self.contents, &self.parquet.bytes);
    g_autoptr(GBytes) parquet = wp_spool_finish(&self.parquet, error);
    if (parquet && wp_crc32(0, wp_span_of_gbytes(parquet)) == part->crc32) return g_steal_pointer(&parquet);
    if (parquet)
        wp_error_set(error, WP_ERROR_DAMAGED, "part %s has gone from the store, and its index is damaged", part->cell);
    return NULL;
}
