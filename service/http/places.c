#include "http/places.h"
#include "base/number.h"
#include "codec/geojson.h"
#include "http/reply.h"
#include "http/reply_body.h"

enum { USUAL_FEATURE_SIZE = 400, USUAL_URL_SIZE = 256, PREFETCHED = 32 };

static void add_link(WpBytes *out, const char *relation, const WpBytes *url)
{
    wp_bytes_add_text(out, out->data[out->size - 1] == '[' ? "{\"rel\":\"" : ",{\"rel\":\"");
    wp_bytes_add_text(out, relation);
    wp_bytes_add_text(out, "\",\"type\":\"" WP_TYPE_GEOJSON "\",\"href\":");
    wp_json_add_string(out, wp_bytes_span(url));
    wp_bytes_add_byte(out, '}');
}

static void begin_geojson(WpRequest *request, const WpQueryRequest *query_request, const WpPlacePage *page,
                          const WpBytes *next_url)
{
    WpBytes *out = &request->reply;
    const char *attribution = query_request->version->manifest->attribution;
    const size_t count = wp_hits_count(page->hits);
    for (WpPrefetchStep step = 0; step < WP_PREFETCH_END; step++)
        for (size_t i = 0; i < MIN(count, PREFETCHED); i++)
            wp_feature_prefetch(wp_hits_at(page->hits, i)->batch, wp_hits_at(page->hits, i)->row, step);
    request->content_type = WP_TYPE_GEOJSON;
    wp_bytes_reserve(out, MIN((count + 2) * USUAL_FEATURE_SIZE, WP_REPLY_LARGE));
    wp_bytes_add_text(out, "{\"type\":\"FeatureCollection\",");
    wp_query_request_add_members(query_request, out);
    wp_bytes_add_text(out, ",\"attribution\":");
    if (attribution)
        wp_json_add_string(out, wp_span_of_text(attribution));
    else
        wp_bytes_add_text(out, "null");
    if (page->is_ogc) wp_bytes_printf(out, ",\"numberReturned\":%zu", count);
    if (page->is_ogc && page->matched >= 0) wp_bytes_printf(out, ",\"numberMatched\":%" G_GINT64_FORMAT, page->matched);
    wp_bytes_add_text(out, ",\"links\":[");
    if (page->next) add_link(out, "next", next_url);
    if (page->is_ogc) {
        g_auto(WpBytes) own_url = {0};
        wp_request_add_url(request, NULL, "", &own_url);
        add_link(out, "self", &own_url);
    }
    wp_bytes_add_text(out, "],\"features\":[");
}

static bool begin_csv(WpRequest *request, const WpQuery *query, WpBytes *next_url, GError **error)
{
    g_autofree char *columns = g_strconcat("id lat lon name distance_m tags", query->with_shapes ? " wkt" : "",
                                           query->time.day ? " hours_state hours_until" : "", NULL);
    wp_reply_csv(request, columns);
    if (!next_url->size) return true;
    if ((int64_t)next_url->size > wp_request_header_room(request))
        return wp_fail(
            error, WP_ERROR_URL_TOO_LONG,
            "the request and the Link header for its next page are over the limit of 30 KiB together: shorten the "
            "query, or use f=json, whose link is in the body");
    g_autofree char *link = g_strdup_printf("<%s>; rel=\"next\"", wp_bytes_text(next_url));
    wp_reply_header(request, "Link", link);
    return true;
}

static void add_csv_row(WpBytes *out, const WpHit *hit, bool with_shape, const WpLocalTime *time, WpBytes *text)
{
    WpResultWriter result = {.out = out, .csv = true};
    const WpBatch *batch = hit->batch;
    text->size = 0;
    wp_feature_add_id(text, batch, hit->row);
    wp_result_text(&result, wp_bytes_span(text));
    wp_result_fixed(&result, batch->points[hit->row].lat_e7, 7);
    wp_result_fixed(&result, batch->points[hit->row].lon_e7, 7);
    wp_result_text(&result, wp_batch_tag(batch, hit->row, batch->name_key));
    if (hit->key.distance_mm < 0)
        wp_result_null(&result);
    else
        wp_result_fixed(&result, hit->key.distance_mm, 3);
    text->size = 0;
    wp_feature_add_tags(text, batch, hit->row);
    wp_result_text(&result, wp_bytes_span(text));
    if (with_shape) {
        text->size = 0;
        wp_feature_add_wkt(text, batch, hit->row);
        wp_result_text(&result, wp_bytes_span(text));
    }
    if (time->day) {
        WpLocalTime until;
        wp_result_text(&result,
                       wp_span_of_text(wp_hours_state_name(wp_hours_state(wp_batch_text(batch, hit->row, WP_HOURS_KEY),
                                                                          time, batch->points[hit->row], &until))));
        text->size = 0;
        if (until.day) wp_local_time_add(text, &until);
        wp_result_text(&result, until.day ? wp_bytes_span(text) : (WpSpan){0});
    }
    wp_result_end_row(&result);
}

/* The rows of a page, and what follows them. */
typedef struct {
    WpReplySource source;
    WpHits hits;
    WpVersion *version; /* which the hits point into */
    size_t written;
    bool csv, with_shapes;
    WpLocalTime time; /* day 0 for none */
} Rows;

static bool write_rows(WpReplySource *source, WpBytes *out, size_t size)
{
    Rows *rows = (Rows *)source;
    g_auto(WpBytes) text = {0};
    for (; rows->written < wp_hits_count(&rows->hits); rows->written++) {
        if (out->size >= size) return true;
        const WpHit *hit = wp_hits_at(&rows->hits, rows->written);
        if (rows->csv) {
            add_csv_row(out, hit, rows->with_shapes, &rows->time, &text);
        } else {
            wp_bytes_add_text(out, rows->written ? ",\n" : "\n");
            wp_feature_add(out, hit->batch, hit->row, hit->key.distance_mm, rows->with_shapes);
            if (rows->time.day) wp_feature_add_hours(out, hit->batch, hit->row, &rows->time);
        }
    }
    if (!rows->csv) wp_bytes_add_text(out, "]}\n");
    return false;
}

static void rows_free(WpReplySource *source)
{
    Rows *rows = (Rows *)source;
    wp_hits_clear(&rows->hits);
    wp_version_unref(rows->version);
    g_clear_pointer(&rows->time.zone, g_time_zone_unref);
    g_free(rows);
}

bool wp_reply_places(WpRequest *request, const WpQueryRequest *query_request, const WpPlacePage *page, GError **error)
{
    g_auto(WpBytes) next_url = {0};
    if (page->next) {
        wp_bytes_reserve(&next_url, USUAL_URL_SIZE);
        wp_query_request_add_next_url(request, query_request, page->next, &next_url);
    }
    if (!request->wants_csv) begin_geojson(request, query_request, page, &next_url);
    if (request->wants_csv && !begin_csv(request, &query_request->query, &next_url, error)) return false;
    Rows rows = {.source = {.write = write_rows, .free = rows_free, .memory = page->hits->heap.capacity},
                 .hits = *page->hits,
                 .csv = request->wants_csv,
                 .with_shapes = query_request->query.with_shapes,
                 .time = query_request->query.time};
    while (write_rows(&rows.source, &request->reply, WP_REPLY_LARGE)) {
        /* Rows of the index are only mapped. Rows from Hive take memory, so they must not wait for a slow client. */
        if (!rows.hits.fetched) {
            *page->hits = (WpHits){0};
            rows.version = wp_version_ref(query_request->version);
            if (rows.time.zone) g_time_zone_ref(rows.time.zone);
            return wp_reply_stream(request, g_memdup2(&rows, sizeof rows), error);
        }
        if (!wp_reply_spill(request, error)) return false;
    }
    return true;
}
