#include "base/files.h"
#include "model/names.h"
#include "storage/store.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct {
    WpStore store;
    char *root;
} Folder;

typedef struct {
    WpLease lease;
    WpFd file;
} Lease;

static char *locate(WpStore *store, const char *path)
{
    return g_build_filename(((Folder *)store)->root, path, NULL);
}

static bool put(WpStore *store, const char *path, WpSpan bytes, const WpDeadline *deadline, GError **error)
{
    g_autofree char *full = locate(store, path);
    if (g_str_has_prefix(path, WP_FEEDS_FOLDER "/")) {
        g_autofree char *folder = locate(store, WP_FEEDS_FOLDER);
        if (!wp_folder_make(folder, error)) return false;
        wp_path_hide_from_others(folder);
    }
    return wp_deadline_check(deadline, error) && wp_file_replace(full, &bytes, 1, true, error);
}

static GBytes *get(WpStore *store, const char *path, const WpDeadline *deadline G_GNUC_UNUSED, GError **error)
{
    g_autofree char *full = locate(store, path);
    return wp_file_read(full, error); /* a mapping would crash the process when a backup is copied over the file */
}

static GBytes *get_range(WpStore *store, const char *path, uint64_t offset, size_t size,
                         const WpDeadline *deadline G_GNUC_UNUSED, GError **error)
{
    g_autofree char *full = locate(store, path);
    return wp_file_read_range(full, offset, size, error);
}

static bool append(WpStore *store, const char *path, uint64_t offset, WpSpan bytes, GError **error)
{
    g_autofree char *full = locate(store, path);
    g_auto(WpFd) file = wp_file_open(full, O_WRONLY, error);
    if (file < 0) return false;
    /* What a crash has left must be gone for good first, or a second crash could mix it with the new bytes. */
    if ((uint64_t)lseek(file, 0, SEEK_END) > offset && (ftruncate(file, (off_t)offset) != 0 || fsync(file) != 0))
        return wp_fail_errno(error, "cannot write %s", full);
    if (wp_file_write_at(file, bytes, offset, full, error) &&
        (fdatasync(file) == 0 || wp_fail_errno(error, "cannot write %s", full)))
        return true;
    if (ftruncate(file, (off_t)offset) != 0) g_debug("%s keeps the bytes of a write that failed", full);
    return false;
}

static void touch(WpStore *store, const char *dataset, const WpDeadline *deadline G_GNUC_UNUSED)
{
    g_autofree char *full = locate(store, dataset);
    utimensat(AT_FDCWD, full, NULL, 0);
}

static bool stat_file(WpStore *store, const char *path, WpFileInfo *info, const WpDeadline *deadline G_GNUC_UNUSED,
                      GError **error)
{
    g_autofree char *full = locate(store, path);
    struct stat status;
    if (stat(full, &status) != 0) return wp_fail_errno(error, "cannot find %s", full);
    *info = (WpFileInfo){.size = status.st_size,
                         .modified_us = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000};
    return true;
}

static GStrv list(WpStore *store, const char *path, const WpDeadline *deadline G_GNUC_UNUSED, GError **error)
{
    g_autofree char *full = locate(store, path);
    return wp_folder_list(full, error);
}

static uint64_t stamp_of(DIR *root, const char *dataset, const char *file)
{
    char path[2 * NAME_MAX];
    stpcpy(stpcpy(path, dataset), file);
    struct stat status;
    if (fstatat(dirfd(root), path, &status, 0) != 0) status = (struct stat){.st_size = errno};
    const uint64_t stamp[] = {status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return XXH3_64bits_withSeed(path, strlen(path), XXH3_64bits(stamp, sizeof stamp));
}

static bool take_fingerprint(WpStore *store, uint64_t *fingerprint, const WpDeadline *deadline G_GNUC_UNUSED,
                             GError **error)
{
    const char *root = ((Folder *)store)->root;
    DIR *folder = opendir(root);
    *fingerprint = 0;
    if (!folder) return errno == ENOENT || wp_fail_errno(error, "cannot list %s", root);
    for (const struct dirent *entry; (entry = readdir(folder));)
        *fingerprint += stamp_of(folder, entry->d_name, "/" WP_CURRENT_FILE) + stamp_of(folder, entry->d_name, "") +
                        stamp_of(folder, entry->d_name, "/" WP_VISIBILITY_FILE);
    closedir(folder);
    return true;
}

static bool remove_tree(WpStore *store, const char *path, const WpDeadline *deadline G_GNUC_UNUSED, GError **error)
{
    g_autofree char *full = locate(store, path), *parent = g_path_get_dirname(full);
    return wp_path_remove(full, error) && (!g_file_test(parent, G_FILE_TEST_IS_DIR) || wp_path_sync(parent, error));
}

/* Contents are synced before they get their names, so only folders can lag. */
static bool sync_folders(const char *folder, GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR) || g_file_test(folder, G_FILE_TEST_IS_SYMLINK)) return true;
    g_auto(GStrv) names = wp_folder_list(folder, error);
    for (char **name = names; name && *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (!sync_folders(path, error)) return false;
    }
    return names && wp_path_sync(folder, error);
}

static bool sync_tree(WpStore *store, const char *path, GError **error)
{
    g_autofree char *full = locate(store, path), *ancestor = g_strconcat("/", path, NULL);
    if (!sync_folders(full, error)) return false;
    for (char *slash; (slash = strrchr(ancestor, '/'));) {
        *slash = '\0';
        g_autofree char *parent = locate(store, ancestor);
        if (g_file_test(parent, G_FILE_TEST_IS_DIR) && !wp_path_sync(parent, error)) return false;
    }
    g_autofree char *above_root = g_path_get_dirname(((Folder *)store)->root);
    return wp_path_sync(above_root, error);
}

static void release(WpLease *lease)
{
    wp_fd_close(&((Lease *)lease)->file);
    g_free(lease);
}

/* Holders keep a shared lock on a file that has their job's id, so whoever can lock it alone finds it free. */
static bool lock_lease_file(WpFd file, const char *path, const char *dataset, const char *job, GError **error)
{
    char holder[WP_ID_MAX + 1] = "";
    if (flock(file, LOCK_EX | LOCK_NB) == 0) {
        if (ftruncate(file, 0) != 0) return wp_fail_errno(error, "cannot write %s", path);
        if (!wp_file_write(file, wp_span_of_text(job), path, error)) return false;
    } else if (errno != EWOULDBLOCK || read(file, holder, WP_ID_MAX) < 0) {
        return wp_fail_errno(error, "cannot lock %s", path);
    } else if (!g_str_equal(holder, job)) {
        return wp_fail(error, WP_ERROR_BUSY, "job %s is writing %s", holder, dataset);
    }
    return flock(file, LOCK_SH | LOCK_NB) == 0 || wp_fail(error, WP_ERROR_BUSY, "%s is locked", dataset);
}

static WpLease *lease(WpStore *store, const char *dataset, const char *job, const WpDeadline *deadline G_GNUC_UNUSED,
                      GError **error)
{
    g_autofree char *folder = locate(store, "_leases"), *path = g_build_filename(folder, dataset, NULL);
    if (!wp_folder_make(folder, error)) return NULL;
    /* Going from an exclusive lock to a shared one is not atomic, so takers queue on the folder. */
    g_auto(WpFd) queue = wp_file_open(folder, O_RDONLY, error);
    g_auto(WpFd) file = queue < 0 ? -1 : wp_file_open(path, O_RDWR | O_CREAT, error);
    if (file < 0) return NULL;
    if (TEMP_FAILURE_RETRY(flock(queue, LOCK_EX)) != 0) {
        wp_error_set_errno(error, "cannot lock %s", folder);
        return NULL;
    }
    if (!lock_lease_file(file, path, dataset, job, error)) return NULL;
    Lease *taken = g_new(Lease, 1);
    *taken = (Lease){.lease = {.release = release}, .file = wp_fd_steal(&file)};
    return &taken->lease;
}

/* A lock on a file lasts as long as its process, so these leases cannot be lost. */
static bool put_fenced(WpStore *store, WpLease *held G_GNUC_UNUSED, const char *path, WpSpan bytes,
                       const WpDeadline *deadline, GError **error)
{
    return put(store, path, bytes, deadline, error);
}

static bool remove_fenced(WpStore *store, WpLease *held G_GNUC_UNUSED, const char *path, const WpDeadline *deadline,
                          GError **error)
{
    return remove_tree(store, path, deadline, error);
}

static void folder_free(WpStore *store)
{
    g_free(store->url);
    g_free(((Folder *)store)->root);
    g_free(store);
}

WpStore *wp_folder_store_new(const char *root)
{
    Folder *folder = g_new(Folder, 1);
    *folder = (Folder){.store = {.put = put,
                                 .get = get,
                                 .get_range = get_range,
                                 .append = append,
                                 .touch = touch,
                                 .stat = stat_file,
                                 .list = list,
                                 .fingerprint = take_fingerprint,
                                 .remove = remove_tree,
                                 .lease = lease,
                                 .put_fenced = put_fenced,
                                 .remove_fenced = remove_fenced,
                                 .free = folder_free,
                                 .kind = "folder",
                                 .url = g_strconcat("file://", root, NULL),
                                 .sync = sync_tree},
                       .root = g_strdup(root)};
    return &folder->store;
}
