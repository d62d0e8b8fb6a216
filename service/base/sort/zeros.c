#include "base/sort/zeros.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

void *wp_zero_table_map(WpZeroTable *self, size_t size, const char *folder, uint64_t memory, GError **error)
{
    const bool on_disk = size > memory;
    g_auto(WpFd) file = on_disk ? wp_file_temporary(folder, error) : -1;
    if (on_disk && file < 0) return NULL;
    /* With the blocks taken now, a full disk is an error here and not a signal later. */
    if (on_disk && (errno = posix_fallocate(file, 0, (off_t)size)) != 0) {
        wp_error_set_errno(error, "cannot write in %s", folder);
        return NULL;
    }
    void *table = mmap(NULL, size, PROT_READ | PROT_WRITE, on_disk ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, file, 0);
    if (table == MAP_FAILED) {
        wp_error_set_errno(error, "cannot map a table of ids");
        return NULL;
    }
    if (!on_disk) madvise(table, size, MADV_HUGEPAGE);
    *self = (WpZeroTable){.bytes = table, .size = size, .file = wp_fd_steal(&file)};
    return table;
}

void wp_zero_table_clear(WpZeroTable *self)
{
    if (!self->bytes) return;
    munmap(self->bytes, self->size);
    wp_fd_close(&self->file);
    *self = (WpZeroTable){0};
}
