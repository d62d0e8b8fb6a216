/* Local files. Every failure names the path. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

/* Begins the name of a file that is still being written. Hive and Spark ignore it. */
#define WP_DRAFT_PREFIX ".draft-"

/* A descriptor, or -1, that g_auto closes. */
typedef int WpFd;
void wp_fd_close(WpFd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpFd, wp_fd_close)

static inline WpFd wp_fd_steal(WpFd *fd)
{
    const WpFd stolen = *fd;
    *fd = -1;
    return stolen;
}

WP_MUST_USE WpFd wp_file_open(const char *path, int flags, GError **error);

/* A file with no name, which is gone once it is closed and unmapped. */
WP_MUST_USE WpFd wp_file_temporary(const char *folder, GError **error);

WP_MUST_USE bool wp_file_write(WpFd fd, WpSpan data, const char *path, GError **error);
WP_MUST_USE bool wp_file_write_at(WpFd fd, WpSpan data, uint64_t offset, const char *path, GError **error);

/* Reads exactly `size` bytes. */
WP_MUST_USE bool wp_file_read_at(WpFd fd, void *out, size_t size, uint64_t offset, const char *path, GError **error);

WP_MUST_USE GBytes *wp_file_read(const char *path, GError **error);

/* Up to `size` bytes from the offset on. */
WP_MUST_USE GBytes *wp_file_read_range(const char *path, uint64_t offset, size_t size, GError **error);

/* The whole file, mapped. Only for files that are replaced by rename: a shrinking mapping kills the process. */
WP_MUST_USE GBytes *wp_file_map(const char *path, GError **error);
WP_MUST_USE GBytes *wp_fd_map(WpFd fd, const char *path, GError **error);

/* Writes the pieces under another name, then renames. A durable file survives a power cut, new folders included. */
WP_MUST_USE bool wp_file_replace(const char *path, const WpSpan *pieces, size_t count, bool durable, GError **error);

/* Takes every right from users outside its owner and group, if this process may. */
void wp_path_hide_from_others(const char *path);

/* Flushes a file or a folder to disk. */
WP_MUST_USE bool wp_path_sync(const char *path, GError **error);

/* Removes a file or a tree, following no link. A missing path is fine. */
WP_MUST_USE bool wp_path_remove(const char *path, GError **error);

/* Makes the folder and its parents, durably. */
WP_MUST_USE bool wp_folder_make(const char *path, GError **error);

/* The names in a folder, none for a missing one. */
WP_MUST_USE GStrv wp_folder_list(const char *path, GError **error);
