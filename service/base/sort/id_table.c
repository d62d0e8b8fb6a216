#include "base/sort/id_table.h"
#include "base/files.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

enum { SLICE_IDS = 1 << 16, NEARBY = 16 };

static void *map_zeros(size_t size, const char *folder, bool on_disk, GError **error)
{
    g_auto(WpFd) file = on_disk ? wp_file_temporary(folder, error) : -1;
    /* With the blocks taken now, a full disk is an error here and not a signal later. */
    if (on_disk && (file < 0 || ((errno = posix_fallocate(file, 0, (off_t)size)) &&
                                 !wp_fail_errno(error, "cannot write in %s", folder))))
        return NULL;
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, on_disk ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, file, 0);
    if (memory == MAP_FAILED) {
        wp_error_set_errno(error, "cannot map a table of ids");
        return NULL;
    }
    if (!on_disk) madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

bool wp_id_table_init(WpIdTable *table, WpSorter *ids, const char *folder, uint64_t memory, const WpDeadline *deadline,
                      GError **error)
{
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_sorter_cut(ids, SLICE_IDS, &slices, error)) return false;
    size_t most = 1;
    for (unsigned s = 0; s < slices.count; s++)
        most += slices.items[s].count;
    const size_t size = most * (sizeof(int64_t) + sizeof(uint64_t));
    int64_t *sorted = map_zeros(size, folder, size > memory, error);
    if (!sorted) return false;
    *table = (WpIdTable){.ids = sorted, .values = (uint64_t *)sorted + most, .count = 0, .mapped = size};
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
    if (table->ids) munmap(table->ids, table->mapped);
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
