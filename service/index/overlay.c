#include "index/overlay.h"

#include "base/sort/radix.h"
#include "index/layer_boxes.h"
#include "index/queries.h"

/* A tier is merged with the new rows if it has at most FEW_ROWS, or at most so many times as many as they are. */
enum { FEW_ROWS = 32, GROWTH = 8 };
enum { SEGMENT_ROWS = 8192, SEGMENT_BYTES = 16 << 20 };

/* A row on its way into a tier. */
typedef struct {
    int64_t id;
    size_t turn;   /* of several with one id, the last counts */
    size_t offset; /* of its WpPlace among the records, or SIZE_MAX if it is removed */
    WpKind kind;
} Row;

typedef WP_VECTOR(Row) Rows;

/* The state of making one overlay. */
typedef struct {
    WpBytes records, tags;
    Rows rows[WP_LAYER_END];
    bool has_exact_boxes[WP_LAYER_END];
    const WpDeadline *deadline;
} Maker;

static void maker_clear(Maker *self)
{
    wp_bytes_clear(&self->records);
    wp_bytes_clear(&self->tags);
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        wp_vector_clear(&self->rows[layer]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Maker, maker_clear)

static void tier_clear(void *data)
{
    WpTier *tier = data;
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++) {
        WP_FOR_EACH (each, &tier->segments[layer]) {
            g_free((*each)->builder.segment.id_slots);
            wp_segment_builder_clear(&(*each)->builder);
            wp_batch_builder_free((*each)->batch);
            g_free(*each);
        }
        wp_vector_clear(&tier->segments[layer]);
        g_free(tier->trees[layer].nodes);
    }
    wp_cached_file_clear(&tier->lexicon);
}

void wp_overlay_free(WpOverlay *overlay)
{
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++) {
        g_clear_pointer(&overlay->indexes[layer], wp_index_free);
        wp_gone_clear(&overlay->layers[layer].gone);
    }
    for (unsigned tier = 0; tier < overlay->tier_count; tier++)
        g_atomic_rc_box_release_full(overlay->tiers[tier], tier_clear);
    g_free(overlay);
}

static void add_row(Maker *self, const WpChangedRow *changed)
{
    Rows *rows = &self->rows[changed->layer];
    const Row row = {.id = changed->place.id,
                     .kind = changed->place.kind,
                     .turn = rows->count,
                     .offset = changed->is_removed ? SIZE_MAX : self->records.size};
    wp_vector_push(rows, row);
    if (!changed->is_removed)
        wp_place_record_write(wp_bytes_extend(&self->records, (wp_place_record_size(&changed->place) + 7) / 8 * 8),
                              &changed->place);
}

static WpPlaceView place_of(const Maker *self, const Row *row)
{
    g_assert(self->records.data);
    return wp_place_view((const WpPlace *)(self->records.data + row->offset));
}

static bool read_rows(Maker *self, const WpChanges *changes, const WpManifest *manifest, GError **error)
{
    g_auto(WpShapeScratch) room = {0};
    WP_FOR_EACH (change, changes) {
        WpSpan rest = change->sections[WP_SECTION_ROWS];
        for (WpChangedRow row; wp_changed_row_take(&rest, &room, &row);)
            add_row(self, &row);
        if (rest.size)
            return wp_fail(error, WP_ERROR_DAMAGED,
                           "change %u in %s/%s/log is damaged: restore it, or import the file again", change->number,
                           manifest->dataset, manifest->version);
    }
    return true;
}

static int by_id_and_turn(const void *left, const void *right)
{
    const Row *a = left, *b = right;
    if (a->id != b->id) return a->id < b->id ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (a->turn > b->turn) - (a->turn < b->turn);
}

/* Marks what the rows replace as gone, and keeps only those that stay. It counts both into the layer. */
static bool replace_rows(Maker *self, WpIndex *index, WpGone *gone, WpLayerInfo *layer, GError **error)
{
    Rows *rows = &self->rows[layer->layer];
    WpLayerBoxes gained = WP_LAYER_BOXES_EMPTY, lost = WP_LAYER_BOXES_EMPTY;
    wp_vector_sort(rows, by_id_and_turn);
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const Row row = rows->items[i];
        if (i + 1 < rows->count && rows->items[i + 1].id == row.id && rows->items[i + 1].kind == row.kind) continue;
        WpHit old;
        if (!wp_index_find(index, row.kind, row.id, &old, self->deadline, error)) return false;
        if (old.batch) {
            wp_gone_add(gone, wp_segment_of(old.batch), old.row);
            wp_layer_boxes_add(&lost, old.batch->points[old.row], wp_batch_shape(old.batch, old.row));
            layer->rows--;
        }
        if (row.offset == SIZE_MAX) continue;
        const WpPlaceView place = place_of(self, &row);
        wp_layer_boxes_add(&gained, place.point, place.shape);
        rows->items[kept++] = row;
    }
    layer->rows += rows->count = kept;
    self->has_exact_boxes[layer->layer] = wp_layer_boxes_apply(layer, gained, lost);
    return true;
}

static void take_over_rows(Maker *self, const WpTier *tier, const WpLayerChanges layers[WP_LAYER_END])
{
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        WP_FOR_EACH (each, &tier->segments[layer]) {
            const WpSegment *segment = &(*each)->builder.segment;
            const WpGoneRows *gone = wp_gone_of(&layers[layer].gone, segment->id);
            for (uint32_t row = 0; row < segment->batch.rows; row++)
                if (!wp_row_is_gone(gone, row))
                    add_row(self, &(WpChangedRow){.layer = layer,
                                                  .place = wp_batch_place(&segment->batch, row, &self->tags)});
        }
}

static size_t count_rows(const Maker *self)
{
    size_t count = 0;
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        count += self->rows[layer].count;
    return count;
}

/* Returns how many of the earlier tiers stay. The rows of the others join the new ones. */
static unsigned merge_tiers(Maker *self, const WpOverlay *from, const WpLayerChanges layers[WP_LAYER_END])
{
    unsigned staying = from ? from->tier_count : 0;
    while (staying && count_rows(self) &&
           (staying == WP_TIERS_MAX || from->tiers[staying - 1]->rows <= MAX(FEW_ROWS, GROWTH * count_rows(self))))
        take_over_rows(self, from->tiers[--staying], layers);
    return staying;
}

static WpSortEntry *sort_rows(const Maker *self, const Rows *rows)
{
    WpSortEntry *sorted = g_new(WpSortEntry, rows->count + 1);
    for (size_t i = 0; i < rows->count; i++) {
        const WpPlaceView place = place_of(self, &rows->items[i]);
        sorted[i] =
            (WpSortEntry){.key = wp_place_sort_key(&place), .record = self->records.data + rows->items[i].offset};
    }
    wp_radix_sort(sorted, rows->count);
    for (size_t i = 0, ties; i < rows->count; i += ties)
        if ((ties = wp_count_ties(sorted + i, rows->count - i)) > 1)
            qsort(sorted + i, ties, sizeof *sorted, wp_compare_places);
    return sorted;
}

static bool build_layer(const Maker *self, WpTier *tier, const WpLayerInfo *layer, WpSegmentId first_id, GError **error)
{
    const Rows *rows = &self->rows[layer->layer];
    g_autofree WpSortEntry *sorted = sort_rows(self, rows);
    WP_AUTO_VECTOR WP_VECTOR(WpSegment *) segments = {0};
    for (size_t next = 0; next < rows->count;) {
        if (!wp_deadline_check(self->deadline, error)) return false;
        WpBuiltSegment *built = g_new0(WpBuiltSegment, 1);
        wp_vector_push(&tier->segments[layer->layer], built);
        built->batch = wp_batch_builder_new();
        wp_batch_builder_set_dataset(built->batch, layer->manifest->dataset);
        for (size_t bytes = 0, end = MIN(next + SEGMENT_ROWS, rows->count); next < end && bytes < SEGMENT_BYTES;
             next++) {
            const WpPlaceView place = wp_place_view(sorted[next].record);
            if (!wp_batch_builder_add(built->batch, &place, error)) return false;
            bytes += wp_place_record_size(&place);
        }
        WpSegment *segment = wp_segment_build(&built->builder, wp_batch_builder_view(built->batch));
        segment->id = first_id + segments.count;
        wp_vector_push(&segments, segment);
    }
    if (segments.count > WP_PART_SEGMENTS_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "the changes have too many rows to index");
    tier->trees[layer->layer] = wp_segment_tree_of(segments.items, segments.count);
    return true;
}

static bool add_tier(const Maker *self, WpOverlay *overlay, WpIndex *const indexes[WP_LAYER_END],
                     const WpManifest *manifest, GError **error)
{
    const unsigned number = overlay->tier_count++;
    WpTier *tier = overlay->tiers[number] = g_atomic_rc_box_new0(WpTier);
    tier->rows = count_rows(self);
    tier->lexicon = (WpCachedFile){.path = g_build_filename(wp_index_folder(indexes[0]), "changes", NULL),
                                   .is_in_memory = true,
                                   .mutex = PTHREAD_MUTEX_INITIALIZER};
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        if (!build_layer(self, tier, &manifest->layers[layer], wp_index_tier_start(indexes[layer], number), error))
            return false;
    return true;
}

WpOverlay *wp_overlay_new(WpIndex *const indexes[WP_LAYER_END], const WpOverlay *from, const WpChanges *changes,
                          WpManifest *manifest, const WpDeadline *deadline, GError **error)
{
    g_autoptr(WpOverlay) overlay = g_new0(WpOverlay, 1);
    g_auto(Maker) self = {.deadline = deadline};

    if (!read_rows(&self, changes, manifest, error)) return NULL;
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++) {

        if (from) overlay->layers[layer].gone = wp_gone_copy(&from->layers[layer].gone);
        if (!replace_rows(&self, indexes[layer], &overlay->layers[layer].gone, &manifest->layers[layer], error))
            return NULL;
    }
    manifest->places = manifest->layers[WP_LAYER_PLACES].rows;

    const unsigned staying = merge_tiers(&self, from, overlay->layers);
    for (; overlay->tier_count < staying; overlay->tier_count++)
        overlay->tiers[overlay->tier_count] = g_atomic_rc_box_acquire(from->tiers[overlay->tier_count]);
    if (count_rows(&self) && !add_tier(&self, overlay, indexes, manifest, error)) return NULL;

    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++) {
        WpLayerChanges *own = &overlay->layers[layer];
        for (; own->tier_count < overlay->tier_count; own->tier_count++)
            own->tiers[own->tier_count] = overlay->tiers[own->tier_count]->trees[layer];
        wp_gone_forget_from(&own->gone, wp_index_tier_start(indexes[layer], staying));
        wp_gone_finish(&own->gone);
        WpIndex *index = overlay->indexes[layer] =
            wp_index_new_over(wp_index_base(indexes[layer]), &manifest->layers[layer], own, deadline, error);
        if (!index ||
            (!self.has_exact_boxes[layer] && !wp_layer_boxes_measure(index, &manifest->layers[layer], deadline, error)))
            return NULL;
    }
    return g_steal_pointer(&overlay);
}
