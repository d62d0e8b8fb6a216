#include "ingest/read_context.h"
#include "codec/unpack.h"
#include "geo/hilbert.h"

bool wp_read_add_place(const WpReadContext *input, unsigned thread, WpLayer layer, const WpPlaceView *view,
                       GError **error)
{
    const size_t words = view->shape ? wp_shape_words(view->shape) : 0;
    const size_t size = words ? wp_place_shape_offset(view->tags.size) + words * sizeof(uint32_t) : view->tags.size;
    /* A file has a key or a way once, but each place gets its own copy. */
    if (!wp_unpacked_size_check(input->source, input->tag_bytes[thread].bytes += size, error))
        return wp_fail_within(error, "with each place's tags written out, ");
    WpPlace *place =
        wp_sorter_add(input->sorters[layer], thread, wp_hilbert_key(view->point), sizeof *place + size, error);
    if (!place) return false;
    *place = (WpPlace){.id = view->id,
                       .point = view->point,
                       .kind = view->kind,
                       .shape_words = words,
                       .tags_size = (uint32_t)view->tags.size};
    memcpy(place->tags, view->tags.data, view->tags.size);
    if (words) memcpy(place->tags + wp_place_shape_offset(view->tags.size), view->shape, words * sizeof(uint32_t));
    return true;
}

int wp_compare_places(const void *left, const void *right)
{
    const WpPlace *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (a->id > b->id) - (a->id < b->id);
}
