#include "cluster/s3/upload.h"
#include "codec/flat_xml.h"

/* S3 takes up to 10,000 parts, of at least 5 MiB but for the last. */
enum { PART_SIZE = 16 << 20, PARTS_MAX = 10000 };

void wp_s3_upload_clear(WpS3Upload *self)
{
    g_free(self->id);
    wp_bytes_clear(&self->parts);
}

static char *query_of(const char *id, unsigned part)
{
    g_autofree char *escaped = g_uri_escape_string(id, NULL, false);
    return part ? g_strdup_printf("partNumber=%u&uploadId=%s", part, escaped) : g_strconcat("uploadId=", escaped, NULL);
}

bool wp_s3_upload_send(WpS3Upload *self, WpSpan bytes, const WpDeadline *deadline, GError **error)
{
    g_auto(WpS3Reply) reply = {0};
    if (!wp_s3_call(self->s3, (WpS3Call){"POST", self->key, "uploads=", {"", 0}}, &reply, deadline, error))
        return false;
    self->id = g_strdup(wp_flat_xml_text(reply.xml, "UploadId"));
    if (!self->id)
        return wp_fail(error, WP_ERROR_BACKEND, "%s: it does not take multipart uploads", wp_s3_url(self->s3));
    const size_t part_size = MAX(PART_SIZE, bytes.size / PARTS_MAX + 1);
    wp_bytes_add_text(&self->parts, "<CompleteMultipartUpload>");
    for (unsigned part = 1; part == 1 || bytes.size; part++) {
        const WpSpan piece = {bytes.data, MIN(bytes.size, part_size)};
        g_autofree char *query = query_of(self->id, part);
        if (!wp_s3_call(self->s3, (WpS3Call){"PUT", self->key, query, piece}, &reply, deadline, error)) return false;
        const char *etag = wp_json_text(reply.http.headers, "etag");
        g_autofree char *item =
            g_markup_printf_escaped("<Part><PartNumber>%u</PartNumber><ETag>%s</ETag></Part>", part, etag ? etag : "");
        wp_bytes_add_text(&self->parts, item);
        bytes = wp_span_after(bytes, piece.size);
    }
    wp_bytes_add_text(&self->parts, "</CompleteMultipartUpload>");
    return true;
}

bool wp_s3_upload_complete(const WpS3Upload *self, const WpDeadline *deadline, GError **error)
{
    g_autofree char *query = query_of(self->id, 0);
    return wp_s3_call(self->s3,
                      (WpS3Call){"POST", self->key, query, wp_bytes_span(&self->parts), .is_tried_once = true}, NULL,
                      deadline, error);
}

bool wp_s3_upload_abort(WpS3 *s3, const char *key, const char *id, const WpDeadline *deadline, GError **error)
{
    g_autofree char *query = query_of(id, 0);
    g_autoptr(GError) cause = NULL;
    return wp_s3_call(s3, (WpS3Call){"DELETE", key, query, .is_tried_once = true}, NULL, deadline, &cause) ||
           wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &cause);
}
