#include "jobs/work_folder.h"
#include "places/names.h"
#include <fcntl.h>
#include <sys/file.h>

WpWorkFolder *wp_work_folder_take(const char *root, const char *id, GError **error)
{
    if (!wp_folder_make(root, error)) return NULL;
    /* Takers queue on the root, so that nobody finds a new folder before it is locked. */
    g_auto(WpFd) queue = wp_file_open(root, O_RDONLY, error);
    if (queue < 0) return NULL;
    flock(queue, LOCK_EX);
    g_autofree char *path = g_build_filename(root, id, NULL);
    g_auto(WpFd) lock = wp_folder_make(path, error) ? wp_file_open(path, O_RDONLY, error) : -1;
    if (lock < 0) return NULL;
    if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
        wp_error_set(error, WP_ERROR_BUSY, "job %s belongs to another process", id);
        return NULL;
    }
    WpWorkFolder *folder = g_new(WpWorkFolder, 1);
    *folder = (WpWorkFolder){g_strdup(id), g_steal_pointer(&path), wp_fd_steal(&lock)};
    return folder;
}

WpWorkFolder *wp_work_folder_new(const char *root, GError **error)
{
    g_autofree char *id = wp_id_new();
    return wp_work_folder_take(root, id, error);
}

void wp_work_folder_leave(WpWorkFolder *folder)
{
    wp_fd_close(&folder->lock);
    g_free(folder->id);
    g_free(folder->path);
    g_free(folder);
}

void wp_work_folder_remove(WpWorkFolder *folder)
{
    g_autoptr(GError) error = NULL;
    if (!wp_path_remove(folder->path, &error)) g_warning("%s", error->message);
    wp_work_folder_leave(folder);
}

char *wp_work_folder_upload_path(const WpWorkFolder *folder)
{
    return g_build_filename(folder->path, "upload", NULL);
}
