#include "http/etag.h"
#include "base/text.h"
#include "http/reply.h"
#include "ingest/read_context.h"

static char *etag_of(const WpHit *row)
{
    g_auto(WpBytes) tags = {0};
    const WpPlaceView place = wp_batch_place(row->batch, row->row, &tags);
    return g_strdup_printf("\"%016" G_GINT64_MODIFIER "x\"", wp_place_digest(&place));
}

void wp_reply_row_etag(WpRequest *request, const WpHit *row)
{
    g_autofree char *etag = etag_of(row);
    wp_reply_header(request, "ETag", etag);
}

/* A proxy that compresses a reply makes its ETag weak, so a weak one matches too. */
static bool matches(const char *header, const WpHit *row)
{
    g_autofree char *etag = row->batch ? etag_of(row) : NULL;
    return etag && (wp_span_equal(wp_text_trim(wp_span_of_text(header)), wp_span_of_text("*")) || strstr(header, etag));
}

bool wp_request_check_conditions(const WpRequest *request, const WpHit *row, GError **error)
{
    const char *wanted = wp_request_header(request, "If-Match"),
               *unwanted = wp_request_header(request, "If-None-Match");
    if (wanted && !matches(wanted, row))
        return wp_fail(error, WP_ERROR_PRECONDITION, "If-Match: the row %s",
                       row->batch ? "has changed since you read it: GET it again" : "does not exist");
    if (unwanted && matches(unwanted, row))
        return wp_fail(error, WP_ERROR_PRECONDITION, "If-None-Match: such a row exists already");
    return true;
}
