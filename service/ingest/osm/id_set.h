/* Some ids, which many others are tested against. */
#pragma once

#include "base/sort/id_table.h"
#include "base/vector.h"

/* Sorts the ids, and drops the repeats. */
void wp_ids_sort(WpI64Vector *ids);

/* The position of the first of the sorted ids that is not below this one. */
static inline size_t wp_ids_seek(const WpI64Vector *ids, int64_t id)
{
    return wp_id_table_seek(&(WpIdTable){.ids = ids->items, .count = ids->count}, id, ids->count / 2);
}

enum { WP_ID_SET_BITS = 19 };

/* Sorted ids, with a bit for the hash of each, which spares nearly all other ids the search. */
typedef struct {
    const WpI64Vector *ids;
    uint8_t hashes[(1 << WP_ID_SET_BITS) / 8];
} WpIdSet;

/* It borrows the ids. */
WpIdSet *wp_id_set_new(const WpI64Vector *ids);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpIdSet, g_free)

static inline size_t wp_id_set_hash(int64_t id)
{
    return (uint64_t)id * UINT64_C(0x9e3779b97f4a7c15) >> (64 - WP_ID_SET_BITS);
}

static inline bool wp_id_set_has(const WpIdSet *set, int64_t id)
{
    if (!(set->hashes[wp_id_set_hash(id) / 8] >> wp_id_set_hash(id) % 8 & 1)) return false;
    const size_t at = wp_ids_seek(set->ids, id);
    return at < set->ids->count && set->ids->items[at] == id;
}
