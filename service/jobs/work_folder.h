/* A job's own folder, for its upload and its spills. It is locked while its process lives. */
#pragma once
#include "base/files.h"

/* The folder, and the lock that shows it to be in use. */
typedef struct {
    char *id, *path;
    WpFd lock;
} WpWorkFolder;

/* Makes the folder if need be. Fails with WP_ERROR_BUSY if it belongs to a running job. */
WP_MUST_USE WpWorkFolder *wp_work_folder_take(const char *root, const char *id, GError **error);

/* Under a new id. */
WP_MUST_USE WpWorkFolder *wp_work_folder_new(const char *root, GError **error);

/* Unlocks and frees it, but leaves its files for a later start. */
void wp_work_folder_release(WpWorkFolder *folder);

void wp_work_folder_remove(WpWorkFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpWorkFolder, wp_work_folder_remove)

char *wp_work_folder_upload_path(const WpWorkFolder *folder);

typedef bool WpWorkFolderTest(const WpWorkFolder *folder, void *context);

/* Removes the folders that no process holds, unless they are needed. What it cannot remove waits for the next time. */
void wp_work_folders_tidy(const char *root, WpWorkFolderTest *is_needed, void *context);
