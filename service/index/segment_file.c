#include "index/segment_file.h"

#define ARRAY(field, items)                                                                                            \
    ((WpSegmentArray){.start = (const void **)&(field), .count = (items), .size = (size_t)(items) * sizeof *(field)})
#define PACKED(field, items)                                                                                           \
    ((WpSegmentArray){.start = (const void **)&(field).bytes, .packed = &(field), .count = (items)})
#define STRINGS(view, sizes) ARRAY((view).text, (sizes).text_size), PACKED((view).starts, (sizes).count + 1L)

WpSegmentArrays wp_segment_arrays(WpSegment *segment, const WpSegmentSizes *sizes)
{
    WpBatch *batch = &segment->batch;
    const size_t rows = sizes->rows,
                 terms = (size_t)sizes->keys.count + sizes->pair_count + sizes->items.count + sizes->category_terms;
    WpSegmentArrays arrays = {.of = {
                                  ARRAY(batch->points, rows),
                                  PACKED(batch->ids, rows),
                                  PACKED(batch->kinds, rows),
                                  PACKED(batch->tag_starts, rows + 1),
                                  PACKED(batch->tags, sizes->tag_count),
                                  PACKED(batch->search_starts, rows + 1),
                                  ARRAY(batch->search, sizes->search_size),
                                  PACKED(batch->shape_starts, rows + 1),
                                  ARRAY(batch->shapes, sizes->shape_words),
                                  PACKED(batch->row_key_starts, rows + 1),
                                  ARRAY(batch->row_keys, sizes->row_keys_size),
                                  PACKED(batch->category_starts, rows),
                                  ARRAY(batch->categories, sizes->categories_size),
                                  STRINGS(batch->keys, sizes->keys),
                                  PACKED(batch->keys.slots.ids, sizes->keys.slot_count),
                                  STRINGS(batch->values, sizes->values),
                                  PACKED(batch->pairs, sizes->pair_count),
                                  PACKED(batch->pair_slots.ids, sizes->pair_slot_count),
                                  STRINGS(segment->items, sizes->items),
                                  PACKED(segment->items.slots.ids, sizes->items.slot_count),
                                  ARRAY(segment->bounds, segment->level_starts[segment->levels] + WP_BOX_BATCH),
                                  ARRAY(segment->reaches, sizes->shape_words ? rows : 0),
                                  PACKED(segment->posting_starts, terms + 1),
                                  ARRAY(segment->postings, sizes->posting_count),
                                  PACKED(segment->grams, wp_segment_gram_words(sizes->rows)),
                                  ARRAY(segment->common_pairs, sizes->common_count),
                              }};
    for (size_t i = 0; i < WP_SEGMENT_ARRAYS; i++)
        if (arrays.of[i].packed && sizes->bits[i])
            arrays.of[i].size = wp_packed_size(arrays.of[i].count, sizes->bits[i]);
    return arrays;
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
                               .slot_count = view->slots.count,
                               .seed = view->seed,
                               .text_size = wp_packed_at(view->starts, view->count)};
}

static WpDictionary view_of(WpDictionarySizes sizes)
{
    return (WpDictionary){.count = sizes.count, .slots = {.count = sizes.slot_count}, .seed = sizes.seed};
}

/* All but the widths. */
static WpSegmentSizes measure(const WpSegment *segment)
{
    const WpBatch *batch = &segment->batch;
    return (WpSegmentSizes){
        .first_id = batch->first_id,
        .rows = batch->rows,
        .tag_count = wp_packed_at(batch->tag_starts, batch->rows),
        .search_size = wp_packed_at(batch->search_starts, batch->rows),
        .posting_count = wp_packed_at(segment->posting_starts, wp_segment_tag_terms(segment) + segment->category_terms),
        .shape_words = wp_packed_at(batch->shape_starts, batch->rows),
        .categories_size = batch->categories_size,
        .category_terms = segment->category_terms,
        .row_keys_size = wp_packed_at(batch->row_key_starts, batch->rows),
        .common_count = segment->common_count,
        .name_key = batch->name_key,
        .pair_count = batch->pair_count,
        .pair_slot_count = batch->pair_slots.count,
        .value_shift = batch->value_shift,
        .keys = sizes_of(&batch->keys),
        .values = sizes_of(&batch->values),
        .items = sizes_of(&segment->items),
    };
}

bool wp_segment_write(const WpSegment *segment, WpCheckedWriter *file, GError **error)
{
    WpSegmentSizes sizes;
    memset(&sizes, 0, sizeof sizes);
    const WpSegmentSizes measured = measure(segment);
    memcpy(&sizes, &measured, offsetof(WpSegmentSizes, bits));
    const WpSegmentArrays arrays = wp_segment_arrays((WpSegment *)segment, &sizes);
    for (size_t i = 0; i < WP_SEGMENT_ARRAYS; i++)
        if (arrays.of[i].packed) sizes.bits[i] = wp_packed_bits_needed(*arrays.of[i].packed, arrays.of[i].count);
    if (!wp_checked_write(file, (WpSpan){(const char *)&sizes, sizeof sizes}, error)) return false;
    g_auto(WpBytes) packed = {0};
    for (size_t i = 0; i < WP_SEGMENT_ARRAYS; i++) {
        const WpSegmentArray array = arrays.of[i];
        packed.size = 0;
        if (sizes.bits[i]) wp_packed_add(&packed, *array.packed, array.count, sizes.bits[i]);
        if (!wp_checked_align(file, WP_SEGMENT_ALIGNMENT, error) ||
            !wp_checked_write(file, array.packed ? wp_bytes_span(&packed) : (WpSpan){*array.start, array.size}, error))
            return false;
    }
    return wp_checked_align(file, WP_SEGMENT_ALIGNMENT, error);
}

/* An array of no bits takes no room, so the size of the file alone does not bound the counts. */
static bool sizes_are_sound(const WpSegmentSizes *sizes)
{
    for (size_t i = 0; i < WP_SEGMENT_ARRAYS; i++)
        if (sizes->bits[i] != wp_packed_width(sizes->bits[i])) return false;
    const uint64_t tags_max = (uint64_t)sizes->keys.count * sizes->rows;
    return sizes->rows && sizes->rows <= WP_SEGMENT_ROWS_MAX && sizes->value_shift <= 32 &&
           sizes->keys.count <= sizes->keys.text_size && sizes->values.count <= sizes->values.text_size &&
           sizes->items.count <= sizes->items.text_size && sizes->tag_count <= MIN(tags_max, sizes->posting_count) &&
           sizes->pair_count <= (uint64_t)sizes->keys.count * sizes->values.count &&
           sizes->pair_count <= INT32_MAX / 2 && sizes->keys.slot_count == 2 * sizes->keys.count + 1 &&
           sizes->pair_slot_count == 2 * sizes->pair_count + 1 &&
           sizes->items.slot_count == 2 * sizes->items.count + 1 && !sizes->values.slot_count &&
           sizes->category_terms <= WP_NO_CATEGORY;
}

WpSegment *wp_segment_open(WpSpan bytes, bool is_trusted)
{
    static const uint64_t zeros[1];
    const WpSegmentSizes *sizes = (const WpSegmentSizes *)bytes.data;
    if (bytes.size < sizeof *sizes || !sizes_are_sound(sizes)) return NULL;
    WpSegment segment = {.batch = {.rows = sizes->rows,
                                   .first_id = sizes->first_id,
                                   .name_key = sizes->name_key,
                                   .pair_count = sizes->pair_count,
                                   .value_shift = sizes->value_shift,
                                   .categories_size = sizes->categories_size,
                                   .keys = view_of(sizes->keys),
                                   .values = view_of(sizes->values),
                                   .pair_slots = {.count = sizes->pair_slot_count}},
                         .items = view_of(sizes->items),
                         .common_count = sizes->common_count,
                         .has_shapes = sizes->shape_words,
                         .category_terms = sizes->category_terms};
    wp_segment_lay_out(&segment);
    const WpSegmentArrays arrays = wp_segment_arrays(&segment, sizes);
    size_t offset = sizeof *sizes;
    for (size_t i = 0; i < WP_SEGMENT_ARRAYS; offset += arrays.of[i++].size) {
        const WpSegmentArray array = arrays.of[i];
        offset += -offset % WP_SEGMENT_ALIGNMENT;
        if (offset + array.size > bytes.size) return NULL;
        *array.start = array.size ? bytes.data + offset : (const char *)zeros;
        if (array.packed) array.packed->bits = sizes->bits[i];
    }
    const WpSegmentSizes measured = measure(&segment);
    return memcmp(&measured, sizes, offsetof(WpSegmentSizes, bits)) == 0 &&
                   (is_trusted || wp_segment_is_sound(&segment))
               ? g_memdup2(&segment, sizeof segment)
               : NULL;
}
