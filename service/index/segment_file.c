#include "index/segment_file.h"

#define ARRAY(field, count) ((WpSegmentArray){(const void **)&(field), (size_t)(count) * sizeof *(field)})
/* The offsets into an empty array are all 0, and are not stored. */
#define OFFSETS(field, rows, total) ARRAY(field, (total) ? (rows) + 1 : 0)
#define DICTIONARY(view, sizes)                                                                                        \
    ARRAY((view).text, (sizes).text_size), ARRAY((view).starts, (sizes).count + 1L),                                   \
        ARRAY((view).slots, (sizes).slot_count)

WpSegmentArrays wp_segment_arrays(WpSegment *segment, const WpSegmentSizes *sizes)
{
    WpBatch *batch = &segment->batch;
    const size_t rows = sizes->rows,
                 terms = (size_t)sizes->keys.count + sizes->pairs.count + sizes->items.count + sizes->category_terms;
    return (WpSegmentArrays){.of = {
                                 ARRAY(batch->points, rows),
                                 ARRAY(batch->ids, rows),
                                 ARRAY(batch->kinds, rows),
                                 ARRAY(batch->tag_starts, rows + 1),
                                 ARRAY(batch->tags, sizes->tag_count),
                                 OFFSETS(batch->search_starts, rows, sizes->search_size),
                                 ARRAY(batch->search, sizes->search_size),
                                 OFFSETS(batch->shape_starts, rows, sizes->shape_words),
                                 ARRAY(batch->shapes, sizes->shape_words),
                                 OFFSETS(batch->row_key_starts, rows, sizes->row_keys_size),
                                 ARRAY(batch->row_keys, sizes->row_keys_size),
                                 ARRAY(batch->category_starts, rows + 1),
                                 ARRAY(batch->categories, sizes->category_count),
                                 DICTIONARY(batch->keys, sizes->keys),
                                 DICTIONARY(batch->pairs, sizes->pairs),
                                 ARRAY(batch->pair_info, sizes->pairs.count),
                                 DICTIONARY(segment->items, sizes->items),
                                 ARRAY(segment->bounds, segment->level_starts[segment->levels] + WP_BOX_BATCH),
                                 ARRAY(segment->row_boxes, sizes->shape_words ? rows : 0),
                                 ARRAY(segment->posting_starts, terms + 1),
                                 ARRAY(segment->postings, sizes->posting_count),
                                 ARRAY(segment->grams, wp_segment_gram_words(sizes->rows)),
                                 ARRAY(segment->common_pairs, sizes->common_count),

                             }};
}

void wp_segment_lay_out(WpSegment *segment)
{
    uint32_t nodes = ((segment->batch.rows - 1) >> WP_LEAF_BITS) + 1;
    for (segment->levels = 1;; segment->levels++, nodes = ((nodes - 1) >> WP_FANOUT_BITS) + 1) {
        segment->level_starts[segment->levels] = segment->level_starts[segment->levels - 1] + nodes;
        if (nodes == 1) return;
    }
}

static WpDictionarySizes sizes_of(const WpDictionary *view)
{
    return (WpDictionarySizes){.count = view->count,
                               .slot_count = view->slot_count,
                               .seed = view->seed,
                               .text_size = view->starts[view->count]};
}

static WpDictionary view_of(WpDictionarySizes sizes)
{
    return (WpDictionary){.count = sizes.count, .slot_count = sizes.slot_count, .seed = sizes.seed};
}

static WpSegmentSizes measure(const WpSegment *segment)
{
    const WpBatch *batch = &segment->batch;
    return (WpSegmentSizes){
        .rows = batch->rows,
        .tag_count = batch->tag_starts[batch->rows],
        .search_size = batch->search_starts[batch->rows],
        .posting_count = segment->posting_starts[wp_segment_tag_terms(segment) + segment->category_terms],
        .shape_words = batch->shape_starts[batch->rows],
        .category_count = batch->category_starts[batch->rows],
        .category_terms = segment->category_terms,
        .row_keys_size = batch->row_key_starts[batch->rows],
        .common_count = segment->common_count,
        .name_key = batch->name_key,
        .keys = sizes_of(&batch->keys),
        .pairs = sizes_of(&batch->pairs),
        .items = sizes_of(&segment->items),
    };
}

bool wp_segment_write(const WpSegment *segment, WpCheckedWriter *file, GError **error)
{
    const WpSegmentSizes sizes = measure(segment);
    const WpSegmentArrays arrays = wp_segment_arrays((WpSegment *)segment, &sizes);
    if (!wp_checked_write(file, (WpSpan){(const char *)&sizes, sizeof sizes}, error)) return false;
    for (const WpSegmentArray *array = arrays.of; array < arrays.of + WP_SEGMENT_ARRAYS; array++)
        if (!wp_checked_align(file, WP_SEGMENT_ALIGNMENT, error) ||
            !wp_checked_write(file, (WpSpan){*array->start, array->size}, error))
            return false;
    return wp_checked_align(file, WP_SEGMENT_ALIGNMENT, error);
}

WpSegment *wp_segment_open(WpSpan bytes, bool is_trusted)
{
    static uint32_t zeros[WP_SEGMENT_ROWS_MAX + 1];
    const WpSegmentSizes *sizes = (const WpSegmentSizes *)bytes.data;
    if (bytes.size < sizeof *sizes || !sizes->rows || sizes->rows > WP_SEGMENT_ROWS_MAX) return NULL;
    WpSegment segment = {.batch = {.rows = sizes->rows,
                                   .name_key = sizes->name_key,
                                   .keys = view_of(sizes->keys),
                                   .pairs = view_of(sizes->pairs)},
                         .items = view_of(sizes->items),
                         .common_count = sizes->common_count,
                         .has_shapes = sizes->shape_words,
                         .category_terms = sizes->category_terms};
    wp_segment_lay_out(&segment);
    const WpSegmentArrays arrays = wp_segment_arrays(&segment, sizes);
    size_t offset = sizeof *sizes;
    for (const WpSegmentArray *array = arrays.of; array < arrays.of + WP_SEGMENT_ARRAYS; offset += array++->size) {
        offset += -offset % WP_SEGMENT_ALIGNMENT;
        if (offset + array->size > bytes.size) return NULL;
        *array->start = array->size ? bytes.data + offset : (const char *)zeros;
    }
    const WpSegmentSizes measured = measure(&segment);
    return memcmp(&measured, sizes, sizeof measured) == 0 && (is_trusted || wp_segment_is_sound(&segment))
               ? g_memdup2(&segment, sizeof segment)
               : NULL;
}
