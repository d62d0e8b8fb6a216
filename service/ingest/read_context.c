#include "ingest/read_context.h"
#include "codec/unpack.h"
#include "geo/hilbert.h"
#include <xxhash.h>

void wp_read_context_clear(WpReadContext *input)
{
    wp_import_options_clear(&input->inherited);
    g_free(input->result.name_column);
    g_strfreev(input->result.address_keys);
    json_decref(input->result.kept);
    wp_vector_clear(&input->source_sums);
    wp_feed_position_clear(&input->result.position);
}

void wp_read_start_again(const WpReadContext *input)
{
    if (input->preview)
        wp_preview_forget_rows(input->preview);
    else if (!input->reads_later)
        wp_sorter_reset(input->sorters[WP_LAYER_PLACES]);
    wp_progress_forget_counts(input->progress);
}

uint64_t wp_place_digest(const WpPlaceView *view)
{
    const uint64_t digest = XXH64(view->tags.data, view->tags.size, wp_load_u64(&view->point));
    return (view->shape ? XXH64(view->shape, wp_shape_words(view->shape) * sizeof(uint32_t), digest) : digest) | 1;
}

uint64_t wp_place_sort_key(const WpPlaceView *view)
{
    return view->shape ? wp_hilbert_key_of_shape(view->point, view->shape->box) : wp_hilbert_key(view->point);
}

size_t wp_place_record_size(const WpPlaceView *view)
{
    const size_t text = view->tags.size + view->key.size;
    return sizeof(WpPlace) +
           (view->shape ? wp_place_shape_offset(text) + wp_shape_words(view->shape) * sizeof(uint32_t) : text);
}

void wp_place_record_write(WpPlace *place, const WpPlaceView *view)
{
    const size_t words = view->shape ? wp_shape_words(view->shape) : 0;
    *place = (WpPlace){.id = view->id,
                       .point = view->point,
                       .kind = view->kind,
                       .shape_words = words,
                       .tags_size = view->tags.size,
                       .key_size = view->key.size};
    memcpy(place->tags, view->tags.data, view->tags.size);
    if (view->key.size) memcpy(place->tags + view->tags.size, view->key.data, view->key.size);
    if (words) memcpy((void *)wp_place_shape(place), view->shape, words * sizeof(uint32_t));
}

bool wp_read_add_place(const WpReadContext *input, unsigned thread, WpLayer layer, const WpPlaceView *view,
                       GError **error)
{
    const size_t size = wp_place_record_size(view);
    WpReadTally *tally = &input->tallies[thread];
    tally->places++;
    tally->shapes += view->shape != NULL;
    tally->places_in_zone += wp_box_contains(input->zone, wp_box_of_point(view->point));
    /* A file has a key or a way once, but each place gets its own copy. */
    if (!wp_unpacked_size_check(input->source, tally->bytes += size - sizeof(WpPlace), error))
        return wp_fail_within(error, "with each place's tags written out, ");
    if (input->preview) {
        if (layer == WP_LAYER_PLACES) wp_preview_add_row(input->preview, view);
        return true;
    }
    WpPlace *place = wp_sorter_add(input->sorters[layer], thread, wp_place_sort_key(view), size, error);
    if (place) wp_place_record_write(place, view);
    return place != NULL;
}

int wp_compare_places(const void *left, const void *right)
{
    const WpPlace *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (a->id > b->id) - (a->id < b->id);
}
