#include "jobs/uploads.h"
#include "base/threads.h"
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    WpWorkFolder *folder;
    char *file_name;
    int64_t until_us;
} Upload;

static void upload_free(void *data)
{
    Upload *upload = data;
    wp_work_folder_remove(upload->folder);
    g_free(upload->file_name);
    g_free(upload);
}

void wp_uploads_clear(WpUploads *self)
{
    g_queue_clear_full(&self->kept, upload_free);
}

/* The mutex is held for these two. */
static void keep(WpUploads *self, Upload *upload)
{
    upload->until_us = wp_seconds_from_now(WP_UPLOAD_KEPT_S);
    g_queue_push_tail(&self->kept, upload);
}

static Upload *take(WpUploads *self, const char *id, GError **error)
{
    for (GList *link = self->kept.head; link; link = link->next) {
        Upload *upload = link->data;
        if (!g_str_equal(upload->folder->id, id)) continue;
        g_queue_delete_link(&self->kept, link);
        return upload;
    }
    wp_error_set(error, WP_ERROR_NOT_FOUND, "upload: there is no upload %.40s, or it has expired: send the file again",
                 id);
    return NULL;
}

void wp_uploads_add(WpUploads *self, WpWorkFolder *folder, const char *file_name)
{
    WP_LOCKED(&self->mutex);
    keep(self, g_memdup2(&(Upload){folder, g_strdup(file_name)}, sizeof(Upload)));
    if (self->kept.length > WP_UPLOADS_MAX) upload_free(g_queue_pop_head(&self->kept));
}

char *wp_uploads_lend(WpUploads *self, const char *id, const WpWorkFolder *folder, uint64_t *size, GError **error)
{
    WP_LOCKED(&self->mutex);
    Upload *upload = take(self, id, error);
    if (!upload) return NULL;
    keep(self, upload);
    g_autofree char *from = wp_work_folder_upload_path(upload->folder), *to = wp_work_folder_upload_path(folder);
    struct stat status;
    if (unlink(to) != 0 || link(from, to) != 0 || stat(to, &status) != 0) {
        wp_error_set_errno(error, "cannot link %s", from);
        return NULL;
    }
    *size = status.st_size;
    return g_strdup(upload->file_name);
}

bool wp_uploads_remove(WpUploads *self, const char *id, GError **error)
{
    WP_LOCKED(&self->mutex);
    Upload *upload = take(self, id, error);
    if (upload) upload_free(upload);
    return upload != NULL;
}

void wp_uploads_expire(WpUploads *self)
{
    WP_LOCKED(&self->mutex);
    while (self->kept.head && ((const Upload *)self->kept.head->data)->until_us < wp_now_us())
        upload_free(g_queue_pop_head(&self->kept));
}
