#include "index/cached_file.h"

enum { WAIT_MS = 5, MEMORY_PER_THREAD = 8 << 20 };

/* The memory for building a file, unless an import has more to spare. The build spills to disk beyond that. */
enum { BUILD_MEMORY = 32 << 20 };

void wp_cached_file_clear(WpCachedFile *cached)
{
    if (cached->file) wp_checked_file_free(cached->file);
    g_free(cached->path);
}

bool wp_cached_file_try(WpCachedFile *cached, WpCheckedFile **file, const WpDeadline *deadline, GError **error)
{
    if (!cached->was_tried && !cached->is_in_memory) {
        if (!wp_deadline_may_block(deadline, error)) return false;
        WpCheckedFile *opened = wp_checked_file_open(cached->path, cached->identity);
        if (opened && !atomic_compare_exchange_strong(&cached->file, &(WpCheckedFile *){NULL}, opened))
            wp_checked_file_free(opened);
        cached->was_tried = true;
    }
    *file = cached->file;
    if (*file && (*file)->damaged) *file = NULL;
    return true;
}

static WpCheckedFile *build(WpCachedFile *cached, WpContentWriter write, void *context, unsigned threads,
                            const WpDeadline *deadline, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(cached->path);
    const uint64_t memory = MAX(cached->memory, BUILD_MEMORY);
    const WpBuildLimits limits = {
        .folder = folder, .threads = MIN(threads, memory / MEMORY_PER_THREAD), .memory = memory};
    g_auto(WpCheckedWriter) writer = {0};
    if (cached->is_in_memory) {
        if (!wp_folder_make(folder, error) || !write(context, &writer, limits, deadline, error)) return NULL;
        cached->file = wp_checked_writer_keep(&writer);
        return cached->file;
    }
    if (!wp_checked_writer_open(&writer, cached->path, error) || !write(context, &writer, limits, deadline, error) ||
        !wp_checked_writer_finish(&writer, cached->identity, error))
        return NULL;
    WpCheckedFile *file = wp_checked_file_open(cached->path, cached->identity);
    if (file)
        file->replaced = atomic_exchange(&cached->file, file);
    else
        wp_error_set(error, WP_ERROR_DAMAGED, "%s does not read back as it was written", cached->path);
    return file;
}

WpCheckedFile *wp_cached_file_get(WpCachedFile *cached, WpContentWriter write, void *context, unsigned threads,
                                  const WpDeadline *deadline, GError **error)
{
    WpCheckedFile *file = NULL;
    if (!wp_cached_file_try(cached, &file, deadline, error) || file || !wp_deadline_may_block(deadline, error))
        return file;
    /* Another thread may be building it for longer than this one can wait. */
    while (pthread_mutex_trylock(&cached->mutex) != 0)
        if (!wp_deadline_sleep(deadline, WAIT_MS, error)) return NULL;
    if (wp_cached_file_try(cached, &file, deadline, error) && !file)
        file = build(cached, write, context, threads, deadline, error);
    pthread_mutex_unlock(&cached->mutex);
    return file;
}

bool wp_cached_file_complete(WpCachedFile *cached, WpContentWriter write, void *context, unsigned threads,
                             uint64_t *size, const WpDeadline *deadline, GError **error)
{
    g_autoptr(WpCheckedFile) probed = cached->was_tried ? NULL : wp_checked_file_open(cached->path, cached->identity);
    const WpCheckedFile *file = probed ? probed : wp_cached_file_get(cached, write, context, threads, deadline, error);
    if (file) *size += g_bytes_get_size(file->mapping);
    return file != NULL;
}
