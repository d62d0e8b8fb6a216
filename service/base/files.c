#include "base/files.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

void wp_fd_close(WpFd *fd)
{
    if (*fd >= 0) close(wp_fd_steal(fd));
}

WpFd wp_file_open(const char *path, int flags, GError **error)
{
    const WpFd fd = open(path, flags | O_CLOEXEC, 0666);
    if (fd < 0) wp_error_set_errno(error, "cannot open %s", path);
    return fd;
}

WpFd wp_file_temporary(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "spill-XXXXXX", NULL);
    const WpFd fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0) wp_error_set_errno(error, "cannot make a file in %s", folder);
    if (fd >= 0) unlink(path);
    return fd;
}

bool wp_file_write(WpFd fd, WpSpan data, const char *path, GError **error)
{
    while (data.size) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(fd, data.data, data.size));
        if (written < 0) return wp_fail_errno(error, "cannot write %s", path);
        data = wp_span_after(data, written);
    }
    return true;
}

bool wp_file_write_at(WpFd fd, WpSpan data, uint64_t offset, const char *path, GError **error)
{
    for (size_t done = 0; done < data.size;) {
        const ssize_t written =
            TEMP_FAILURE_RETRY(pwrite(fd, data.data + done, data.size - done, (off_t)(offset + done)));
        if (written < 0) return wp_fail_errno(error, "cannot write %s", path);
        done += written;
    }
    return true;
}

bool wp_file_read_at(WpFd fd, void *out, size_t size, uint64_t offset, const char *path, GError **error)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got = TEMP_FAILURE_RETRY(pread(fd, (char *)out + done, size - done, (off_t)(offset + done)));
        if (got < 0) return wp_fail_errno(error, "cannot read %s", path);
        if (got == 0) return wp_fail(error, WP_ERROR_IO, "%s got shorter while it was being read", path);
        done += got;
    }
    return true;
}

GBytes *wp_file_read_range(const char *path, uint64_t offset, size_t size, GError **error)
{
    g_auto(WpFd) fd = wp_file_open(path, O_RDONLY, error);
    if (fd < 0) return NULL;
    struct stat info;
    if (fstat(fd, &info) != 0) {
        wp_error_set_errno(error, "cannot read %s", path);
        return NULL;
    }
    size = MIN(size, info.st_size - MIN(offset, (uint64_t)info.st_size));
    g_autofree char *content = g_malloc(size + 1);
    if (!wp_file_read_at(fd, content, size, offset, path, error)) return NULL;
    return g_bytes_new_take(g_steal_pointer(&content), size);
}

GBytes *wp_file_read(const char *path, GError **error)
{
    return wp_file_read_range(path, 0, SIZE_MAX, error);
}

GBytes *wp_file_map(const char *path, GError **error)
{
    g_auto(WpFd) fd = wp_file_open(path, O_RDONLY, error);
    return fd < 0 ? NULL : wp_fd_map(fd, path, error);
}

GBytes *wp_fd_map(WpFd fd, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, FALSE, &cause);
    if (!file) wp_error_set(error, WP_ERROR_IO, "cannot map %s: %s", path, cause->message);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

static bool write_whole(const char *path, const WpSpan *pieces, size_t count, bool durable, GError **error)
{
    g_auto(WpFd) fd = wp_file_open(path, O_WRONLY | O_CREAT | O_EXCL, error);
    if (fd < 0) return false;
    for (size_t i = 0; i < count; i++)
        if (!wp_file_write(fd, pieces[i], path, error)) return false;
    if (!durable) return true;
    if (fsync(fd) != 0) return wp_fail_errno(error, "cannot write %s", path);
    /* Queries read the index, so keeping a stored file in the page cache would only push the index out. */
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    return true;
}

bool wp_file_replace(const char *path, const WpSpan *pieces, size_t count, bool durable, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_strdup_printf("%s/" WP_DRAFT_PREFIX "%08x%08x", folder, g_random_int(), g_random_int());
    if (!wp_folder_make(folder, error)) return false;
    if (write_whole(draft, pieces, count, durable, error) &&
        (rename(draft, path) == 0 || wp_fail_errno(error, "cannot replace %s", path)))
        return !durable || wp_path_sync(folder, error);
    unlink(draft);
    return false;
}

bool wp_path_sync(const char *path, GError **error)
{
    g_auto(WpFd) fd = wp_file_open(path, O_RDONLY, error);
    return fd >= 0 && (fsync(fd) == 0 || wp_fail_errno(error, "cannot write %s", path));
}

static int remove_entry(const char *path, const struct stat *info G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                        struct FTW *position G_GNUC_UNUSED)
{
    return remove(path) != 0 && errno != ENOENT;
}

bool wp_path_remove(const char *path, GError **error)
{
    return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
           wp_fail_errno(error, "cannot remove %s", path);
}

bool wp_folder_make(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) return true;
    g_autofree char *parent = g_path_get_dirname(path);
    if (strcmp(parent, path) != 0 && !wp_folder_make(parent, error)) return false;
    if (mkdir(path, 0777) != 0 && errno != EEXIST) return wp_fail_errno(error, "cannot make the folder %s", path);
    return wp_path_sync(parent, error);
}

GStrv wp_folder_list(const char *path, GError **error)
{
    DIR *folder = opendir(path);
    if (!folder && errno != ENOENT && errno != ENOTDIR) {
        wp_error_set_errno(error, "cannot list %s", path);
        return NULL;
    }
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            g_strv_builder_add(names, entry->d_name);
    if (folder) closedir(folder);
    return g_strv_builder_end(names);
}

void wp_path_hide_from_others(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_mode & S_IRWXO) chmod(path, status.st_mode & ALLPERMS & ~S_IRWXO);
}
