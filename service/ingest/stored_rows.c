#include "ingest/merge.h"
#include "base/sort/id_table.h"
#include "index/index.h"

enum { SLICE_ROWS = 1 << 16 };

/* The state of one merge. */
typedef struct {
    const WpReadContext *input;
    WpIdTable replacements; /* each value points to its WpReplacement */
    uint64_t carried, same;
} Merge;

bool wp_merge_note(const WpReadContext *input, WpSpan key, uint64_t digest, GError **error)
{
    WpReplacement *replacement =
        wp_sorter_add(input->replacements, 0, wp_id_key(wp_key_id(key)), sizeof *replacement + key.size + 1, error);
    if (!replacement) return false;
    replacement->digest = digest;
    *(char *)mempcpy(replacement->key, key.data, key.size) = '\0';
    return true;
}

static bool list_replacements(Merge *self, GError **error)
{
    const WpReadContext *input = self->input;
    for (size_t i = 0; i < json_array_size(input->update.deleted_keys); i++)
        if (!wp_merge_note(input, wp_span_of_text(json_string_value(json_array_get(input->update.deleted_keys, i))), 0,
                           error))
            return false;
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_id_table_init(&self->replacements, input->replacements, input->work_folder, input->memory / 4,
                          input->deadline, error) ||
        !wp_sorter_cut(input->replacements, SLICE_ROWS, &slices, error))
        return false;
    size_t near = 0;
    WP_FOR_EACH (slice, &slices) {
        g_autofree WpSortEntry *entries = wp_sorter_collect(input->replacements, *slice, NULL);
        for (size_t i = 0; i < slice->count; i++)
            *wp_id_table_find(&self->replacements, (int64_t)wp_id_key((int64_t)entries[i].key), &near) =
                (uintptr_t)entries[i].record;
    }
    return true;
}

static bool carry_segment(void *context, const WpSegment *segment, unsigned thread G_GNUC_UNUSED, GError **error)
{
    Merge *self = context;
    const WpBatch *batch = &segment->batch;
    g_auto(WpBytes) tags = {0};
    size_t near = 0;
    for (uint32_t row = 0; row < batch->rows; row++) {
        const WpPlaceView view = wp_batch_place(batch, row, &tags);
        const uint64_t *found = wp_id_table_find(&self->replacements, view.id, &near);
        const WpReplacement *replacement = found ? (const WpReplacement *)*found : NULL;
        if (replacement && !wp_span_equal(view.key, wp_span_of_text(replacement->key)))
            return wp_fail(error, WP_ERROR_INVALID,
                           "the key \"%s\" gets the same id as the dataset's key \"%.*s\": change it", replacement->key,
                           (int)view.key.size, view.key.data);
        self->same += replacement && replacement->digest == wp_place_digest(&view);
        if (replacement) continue;
        self->carried++;
        WpPlace *place = wp_sorter_add(self->input->sorters[WP_LAYER_PLACES], 0, wp_place_sort_key(&view),
                                       wp_place_record_size(&view), error);
        if (!place) return false;
        wp_place_record_write(place, &view);
    }
    return true;
}

bool wp_merge_rows(WpReadContext *input, const char *index_root, GError **error)
{
    const WpLayerInfo *layer = &input->base->layers[WP_LAYER_PLACES];
    WpIndex *index = wp_index_new(index_root, layer, input->update.store);
    Merge self = {.input = input};
    const bool merged =
        list_replacements(&self, error) && wp_index_visit(index, 1, carry_segment, &self, input->deadline, error);
    wp_id_table_clear(&self.replacements);
    wp_index_free(index);
    input->unchanged = self.same == input->progress->counts[WP_COUNT_PLACES] && self.same + self.carried == layer->rows;
    return merged;
}
