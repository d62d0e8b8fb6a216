#include "ingest/osm/id_set.h"

static int ascending(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

void wp_ids_sort(WpI64Vector *ids)
{
    wp_vector_sort(ids, ascending);
    size_t kept = 0;
    WP_FOR_EACH (id, ids)
        if (!kept || *id != ids->items[kept - 1]) ids->items[kept++] = *id;
    ids->count = kept;
}

WpIdSet *wp_id_set_new(const WpI64Vector *ids)
{
    WpIdSet *set = g_new0(WpIdSet, 1);
    set->ids = ids;
    WP_FOR_EACH (id, ids)
        set->hashes[wp_id_set_hash(*id) / 8] |= 1 << wp_id_set_hash(*id) % 8;
    return set;
}
