#include "base/source_folder.h"
#include <fcntl.h>
#include <stdlib.h>

WpSourceParts *wp_source_open_parts(WpSource *source, const char *name, WpSourceParts settings)
{
    *source = (WpSource){.fd = -1, .name = g_utf8_make_valid(name, -1), .parts = g_memdup2(&settings, sizeof settings)};
    return source->parts;
}

bool wp_source_part_is_hidden(const char *name, bool *is_hidden, GError **error)
{
    *is_hidden = *name == '_' || *name == '.' || strstr(name, "/_") || strstr(name, "/.");
    return !(strstr(name, "_delta_log") || strstr(name, ".hoodie") || g_str_has_suffix(name, ".metadata.json")) ||
           wp_fail(error, WP_ERROR_INVALID,
                   "the folder is a Delta, Hudi or Iceberg table, whose files also have deleted rows: write its rows "
                   "to plain Parquet");
}

bool wp_source_add_part(WpSource *source, const char *name, uint64_t size, const char *stamp, GError **error)
{
    bool is_hidden;
    if (!wp_source_part_is_hidden(name, &is_hidden, error)) return false;
    if (is_hidden || !size) return true;
    if (source->parts->files.count == WP_SOURCE_PARTS_MAX || size > INT64_MAX - source->size)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "the folder has over %d files, which is the limit",
                       WP_SOURCE_PARTS_MAX);
    wp_vector_push(&source->parts->files, (WpSourcePart){g_strdup(name), g_strdup(stamp), size});
    source->size += size;
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const WpSourcePart *)a)->name, ((const WpSourcePart *)b)->name);
}

bool wp_source_end_parts(WpSource *source, GError **error)
{
    WpSourceParts *parts = source->parts;
    if (!parts->files.count) return wp_fail(error, WP_ERROR_INVALID, "there is no data at %s", parts->root);
    qsort(parts->files.items, parts->files.count, sizeof(WpSourcePart), by_name);
    return true;
}

static char *stamp_of(const struct stat *info)
{
    return g_strdup_printf("%ju %jd %jd.%ld", (uintmax_t)info->st_ino, (intmax_t)info->st_size,
                           (intmax_t)info->st_mtim.tv_sec, info->st_mtim.tv_nsec);
}

/* A folder can have more parts than a process may keep open. */
static bool read_local(const WpSourceParts *parts, const WpSourcePart *part, uint64_t offset, size_t size, WpBytes *out,
                       GError **error)
{
    g_autofree char *path = g_build_filename(parts->root, part->name, NULL);
    g_auto(WpFd) fd = wp_file_open(path, O_RDONLY | O_NONBLOCK, error);
    out->size = 0;
    if (fd < 0 || !wp_file_read_at(fd, wp_bytes_extend(out, size), size, offset, path, error)) return false;
    struct stat info;
    g_autofree char *stamp = fstat(fd, &info) == 0 ? stamp_of(&info) : NULL;
    return g_strcmp0(stamp, part->stamp) == 0 || wp_source_part_refuse_change(parts, part, error);
}

static bool add_folder(WpSource *source, const char *folder, unsigned depth, bool is_confined, GError **error)
{
    const char *root = source->parts->root;
    g_autofree char *whole = g_build_filename(root, folder, NULL), *inside = g_build_filename(root, "/", NULL);
    g_autoptr(GDir) names = g_dir_open(whole, 0, NULL);
    if (!names) return wp_fail_errno(error, "cannot read %s", whole);
    for (const char *each; (each = g_dir_read_name(names));) {
        g_autofree char *name = g_build_filename(folder, each, NULL), *path = g_build_filename(root, name, NULL);
        bool is_hidden;
        if (!wp_source_part_is_hidden(name, &is_hidden, error)) return false;
        if (is_hidden) continue;
        g_autofree char *real = realpath(path, NULL);
        if (is_confined && !(real && g_str_has_prefix(real, inside)))
            return wp_fail(error, WP_ERROR_FORBIDDEN, "%s is a link that leads out of its folder", path);
        struct stat info;
        if (!real || lstat(real, &info) != 0) return wp_fail_errno(error, "cannot read %s", path);
        if (S_ISDIR(info.st_mode) && depth == WP_SOURCE_DEPTH_MAX)
            return wp_fail(error, WP_ERROR_TOO_LARGE, "%s is over %d folders deep, which is the limit", path,
                           WP_SOURCE_DEPTH_MAX);
        g_autofree char *stamp = stamp_of(&info);
        if ((S_ISDIR(info.st_mode) && !add_folder(source, name, depth + 1, is_confined, error)) ||
            (S_ISREG(info.st_mode) && !wp_source_add_part(source, name, info.st_size, stamp, error)))
            return false;
    }
    return true;
}

bool wp_source_open_file_or_folder(WpSource *source, const char *path, bool is_confined, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) return wp_source_open(source, path, error);
    g_autofree char *name = g_path_get_basename(path);
    wp_source_open_parts(source, name, (WpSourceParts){.root = g_strdup(path), .read = read_local});
    return add_folder(source, "", 0, is_confined, error) && wp_source_end_parts(source, error);
}
