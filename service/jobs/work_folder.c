#include "jobs/work_folder.h"
#include "model/names.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* The root is locked while a folder is made, so that tidying cannot remove a new one before it has its own lock. */
static WpFd lock_root(const char *root, GError **error)
{
    g_auto(WpFd) root_lock = wp_folder_make(root, error) ? wp_file_open(root, O_RDONLY, error) : -1;
    return root_lock >= 0 &&
                   (TEMP_FAILURE_RETRY(flock(root_lock, LOCK_EX)) == 0 || wp_fail_errno(error, "cannot lock %s", root))
               ? wp_fd_steal(&root_lock)
               : -1;
}

static WpWorkFolder *lock_folder(const char *path, GError **error)
{
    g_auto(WpFd) lock = wp_file_open(path, O_RDONLY, error);
    if (lock < 0) return NULL;
    if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK)
            wp_error_set(error, WP_ERROR_BUSY, "%s belongs to another process", path);
        else
            wp_error_set_errno(error, "cannot lock %s", path);
        return NULL;
    }
    WpWorkFolder *folder = g_new(WpWorkFolder, 1);
    *folder = (WpWorkFolder){.id = g_path_get_basename(path), .path = g_strdup(path), .lock = wp_fd_steal(&lock)};
    return folder;
}

WpWorkFolder *wp_work_folder_take(const char *root, const char *id, GError **error)
{
    g_auto(WpFd) root_lock = lock_root(root, error);
    g_autofree char *path = g_build_filename(root, id, NULL);
    return root_lock >= 0 && wp_folder_make(path, error) ? lock_folder(path, error) : NULL;
}

WpWorkFolder *wp_work_folder_new(const char *root, GError **error)
{
    g_autofree char *id = wp_id_new(), *path = g_build_filename(root, id, NULL);
    WpWorkFolder *folder = wp_work_folder_take(root, id, error);
    if (!folder) rmdir(path);
    return folder;
}

void wp_work_folders_tidy(const char *root, WpWorkFolderTest *is_needed, void *context)
{
    g_auto(WpFd) root_lock = lock_root(root, NULL);
    g_auto(GStrv) ids = root_lock < 0 ? NULL : wp_folder_list(root, NULL);
    for (char **id = ids; id && *id; id++) {
        g_autofree char *path = g_build_filename(root, *id, NULL);
        WpWorkFolder *folder = wp_id_is_generated(*id) ? lock_folder(path, NULL) : NULL;
        if (folder) (is_needed(folder, context) ? wp_work_folder_release : wp_work_folder_remove)(folder);
    }
}

void wp_work_folder_release(WpWorkFolder *folder)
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
    wp_work_folder_release(folder);
}

char *wp_work_folder_upload_path(const WpWorkFolder *folder)
{
    return g_build_filename(folder->path, "upload", NULL);
}
