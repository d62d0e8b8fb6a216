/* A value for each of a known set of ids. It takes 16 bytes for each id, however large the ids are, and lies on disk
 * if that is more than its allowance. */
#pragma once
#include "base/deadline.h"
#include "base/sort/sorter.h"
#include "base/sort/zeros.h"

/* A sorted map from ids to 64-bit values. It starts as {0}. Threads may write the values of different ids at once. */
typedef struct {
    int64_t *ids;     /* rising */
    uint64_t *values; /* at first 0 */
    size_t count;
    WpZeroTable memory;
} WpIdTable;

/* An id as a sorter's key. */
static inline uint64_t wp_id_key(int64_t id)
{
    return (uint64_t)id ^ (uint64_t)1 << 63;
}

/* Takes the ids from a sorter whose keys they are, repeats allowed. */
WP_MUST_USE bool wp_id_table_init(WpIdTable *table, WpSorter *ids, const char *folder, uint64_t memory,
                                  const WpDeadline *deadline, GError **error);
void wp_id_table_clear(WpIdTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpIdTable, wp_id_table_clear)

/* The position of the first id that is not below this one. The search begins at `near`, and is quick if it ends close
 * by. */
size_t wp_id_table_seek(const WpIdTable *table, int64_t id, size_t near);

/* The id's value, or NULL. Moves *near to where it is or would be. */
static inline uint64_t *wp_id_table_find(const WpIdTable *table, int64_t id, size_t *near)
{
    /* Ids that are sought in order mostly lie between the same two. */
    const bool stays = *near && *near < table->count && table->ids[*near - 1] < id && id <= table->ids[*near];
    if (!stays) *near = wp_id_table_seek(table, id, *near);
    return *near < table->count && table->ids[*near] == id ? &table->values[*near] : NULL;
}
