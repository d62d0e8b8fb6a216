/* Multipart uploads, which show nothing until they are completed, and can be aborted by anybody until then. */
#pragma once
#include "cluster/s3/client.h"

/* One upload. It starts with `s3` and `key` set. */
typedef struct {
    WpS3 *s3;
    const char *key;
    char *id;
    WpBytes parts; /* as the request that completes it lists them */
} WpS3Upload;

void wp_s3_upload_clear(WpS3Upload *upload);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpS3Upload, wp_s3_upload_clear)

/* Begins it, and sends all of the bytes. */
WP_MUST_USE bool wp_s3_upload_send(WpS3Upload *upload, WpSpan bytes, const WpDeadline *deadline, GError **error);

/* These two try once. An upload that is gone needs no aborting. */
WP_MUST_USE bool wp_s3_upload_complete(const WpS3Upload *upload, const WpDeadline *deadline, GError **error);
bool wp_s3_upload_abort(WpS3 *s3, const char *key, const char *id, const WpDeadline *deadline, GError **error);
