/* Files that wait for their jobs, so that one upload serves both the previews and the import. They do not outlast the
 * process. Any thread may call. */
#pragma once
#include "jobs/work_folder.h"
#include <pthread.h>

enum { WP_UPLOADS_MAX = 16, WP_UPLOAD_KEPT_S = 3600 };

/* It starts with its mutex initialised. */
typedef struct {
    pthread_mutex_t mutex;
    GQueue kept; /* the one that was used last comes last */
} WpUploads;

void wp_uploads_clear(WpUploads *uploads);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpUploads, wp_uploads_clear)

/* Takes over a folder with an upload, whose id then names that. If there are too many, the oldest goes. */
void wp_uploads_add(WpUploads *uploads, WpWorkFolder *folder, const char *file_name);

/* Makes the file the upload in a job's own folder, and gives its name and its size. */
WP_MUST_USE char *wp_uploads_lend(WpUploads *uploads, const char *id, const WpWorkFolder *folder, uint64_t *size,
                                  GError **error);

WP_MUST_USE bool wp_uploads_remove(WpUploads *uploads, const char *id, GError **error);

/* Removes those that no job has used for too long. */
void wp_uploads_expire(WpUploads *uploads);
