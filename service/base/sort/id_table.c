#include "base/sort/id_table.h"

enum { SLICE_IDS = 1 << 16, NEARBY = 16 };

bool wp_id_table_init(WpIdTable *table, WpSorter *ids, const char *folder, uint64_t memory, const WpDeadline *deadline,
                      GError **error)
{
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_sorter_cut(ids, SLICE_IDS, &slices, error)) return false;
    size_t most = 1;
    for (unsigned s = 0; s < slices.count; s++)
        most += slices.items[s].count;
    const size_t size = most * (sizeof(int64_t) + sizeof(uint64_t));
    WpZeroTable zeros;
    int64_t *sorted = wp_zero_table_map(&zeros, size, folder, memory, error);
    if (!sorted) return false;
    *table = (WpIdTable){.ids = sorted, .values = (uint64_t *)sorted + most, .count = 0, .memory = zeros};
    for (unsigned s = 0; s < slices.count; s++) {
        if (!wp_deadline_check(deadline, error)) return false;
        const WpSlice slice = slices.items[s];
        g_autofree WpSortEntry *entries = wp_sorter_collect(ids, slice, NULL);
        for (size_t i = 0; i < slice.count; i++)
            if (!i || entries[i].key != entries[i - 1].key)
                sorted[table->count++] = (int64_t)wp_id_key((int64_t)entries[i].key);
    }
    return true;
}

void wp_id_table_clear(WpIdTable *table)
{
    wp_zero_table_clear(&table->memory);
    *table = (WpIdTable){0};
}

size_t wp_id_table_seek(const WpIdTable *table, int64_t id, size_t near)
{
    const int64_t *ids = table->ids;
    size_t low = near > NEARBY ? near - NEARBY : 0, high = MIN(near + NEARBY, table->count);
    if (low && ids[low] >= id) {
        high = low;
        low = 0;
    } else if (high < table->count && ids[high] < id) {
        low = high;
        high = table->count;
    }
    for (size_t count = high - low; count; count /= 2)
        low += ids[low + count / 2] < id ? count - count / 2 : 0;
    return low;
}
