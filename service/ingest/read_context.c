#include "ingest/read_context.h"
#include "codec/unpack.h"
#include "geo/hilbert.h"

bool wp_read_add_place(const WpReadContext *input, unsigned thread, WpKind kind, int64_t id, WpPoint point, WpSpan tags,
                       GError **error)
{
    /* A file has a key once, but each place gets its own copy. */
    if (!wp_unpacked_size_check(input->source, input->tag_bytes[thread].bytes += tags.size, error))
        return wp_fail_within(error, "with each place's tags written out, ");
    WpPlace *place = wp_sorter_add(input->sorter, thread, wp_hilbert_key(point), sizeof *place + tags.size, error);
    if (!place) return false;
    *place = (WpPlace){.id = id, .point = point, .kind = kind, .tags_size = (uint32_t)tags.size};
    memcpy(place->tags, tags.data, tags.size);
    return true;
}

int wp_compare_places(const void *left, const void *right)
{
    const WpPlace *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (a->id > b->id) - (a->id < b->id);
}
