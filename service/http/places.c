#include "http/places.h"
#include "codec/csv/places.h"
#include "codec/geojson.h"
#include "http/reply.h"
#include "http/reply_body.h"
#include "http/travel.h"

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
    const size_t count = wp_hits_count(page->hits);
    for (WpPrefetchStep step = 0; step < WP_PREFETCH_END; step++)
        for (size_t i = 0; i < MIN(count, PREFETCHED); i++)
            wp_feature_prefetch(wp_hits_at(page->hits, i)->batch, wp_hits_at(page->hits, i)->row, step);
    wp_bytes_reserve(out, MIN((count + 2) * USUAL_FEATURE_SIZE, WP_REPLY_LARGE));
    wp_query_request_begin_collection(request, query_request);
    if (page->is_ogc) wp_bytes_printf(out, "\"numberReturned\":%zu,", count);
    if (page->is_ogc && page->matched >= 0)
        wp_bytes_printf(out, "\"numberMatched\":%" G_GINT64_FORMAT ",", page->matched);
    wp_bytes_add_text(out, "\"links\":[");
    if (page->next) add_link(out, "next", next_url);
    if (page->is_ogc) {
        g_auto(WpBytes) own_url = {0};
        wp_request_add_url(request, NULL, "", &own_url);
        add_link(out, "self", &own_url);
    }
    wp_bytes_add_text(out, "],\"features\":[");
}

static bool begin_csv(WpRequest *request, const WpPlaceFormat *format, WpBytes *next_url, GError **error)
{
    g_auto(GStrv) columns = wp_csv_place_header(format, WP_CSV_ANSWER);
    WpResultWriter result = wp_reply_result(request);
    wp_result_header_list(&result, columns);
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

/* The rows of a page, and what follows them. */
typedef struct {
    WpReplySource source;
    WpHits hits;
    WpVersion *version; /* which the hits point into */
    size_t written;
    bool csv;
    WpPlaceFormat format;
} Rows;

static bool write_rows(WpReplySource *source, WpBytes *out, size_t size)
{
    Rows *rows = (Rows *)source;
    WpResultWriter result = {.out = out, .csv = true};
    for (; rows->written < wp_hits_count(&rows->hits); rows->written++) {
        if (out->size >= size) return true;
        const WpHit *hit = wp_hits_at(&rows->hits, rows->written);
        if (rows->csv) {
            wp_csv_add_place(&result, hit, &rows->format, WP_CSV_ANSWER);
            wp_result_end_row(&result);
        } else {
            wp_bytes_add_text(out, rows->written ? ",\n" : "\n");
            wp_feature_add(out, hit, &rows->format);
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
    wp_place_format_clear(&rows->format);
    g_free(rows);
}

bool wp_reply_places(WpRequest *request, WpQueryRequest *query_request, const WpPlacePage *page, GError **error)
{
    g_auto(WpBytes) next_url = {0};
    if (page->next) {
        wp_bytes_reserve(&next_url, USUAL_URL_SIZE);
        wp_query_request_add_next_url(request, query_request, page->next, &next_url);
    }
    if (!request->wants_csv) begin_geojson(request, query_request, page, &next_url);
    if (request->wants_csv && !begin_csv(request, &query_request->format, &next_url, error)) return false;
    Rows rows = {.source = {.write = write_rows, .free = rows_free, .memory = page->hits->heap.capacity},
                 .hits = *page->hits,
                 .csv = request->wants_csv,
                 .format = query_request->format};
    while (write_rows(&rows.source, &request->reply, WP_REPLY_LARGE)) {
        /* Rows of the index are only mapped. Rows from Hive take memory, so they must not wait for a slow client. */
        if (!rows.hits.fetched) {
            *page->hits = (WpHits){0};
            rows.version = wp_version_ref(query_request->version);
            query_request->format = (WpPlaceFormat){0};
            return wp_reply_stream(request, g_memdup2(&rows, sizeof rows), error);
        }
        if (!wp_reply_spill(request, error)) return false;
    }
    return true;
}

static bool find_nearest(WpRequest *request, WpQueryRequest *query_request, WpHits *hits, GError **error)
{
    const WpQuery *query = &query_request->query;
    if (!query_request->network)
        return query_request->engine->near(query_request->engine, query_request->version, query, hits,
                                           &request->deadline, error);
    g_auto(WpTrip) trip = {0};
    if (!wp_travel_begin(query_request, &query->origin, NULL, &trip, &request->deadline, error) ||
        !wp_trip_nearest(&trip, &query_request->version->datasets, query, hits, error))
        return false;
    wp_travel_note(request, query_request, &trip);
    return true;
}

bool wp_reply_nearest(WpRequest *request, WpQueryRequest *query_request, GError **error)
{
    if (query_request->has_cursor) query_request->query.after = query_request->cursor.after;
    query_request->query.after_dataset = query_request->cursor.after_dataset;
    g_auto(WpHits) hits = {0};
    if (!find_nearest(request, query_request, &hits, error)) return false;
    const bool is_full = wp_hits_count(&hits) == query_request->query.limit;
    const WpHit *last = is_full ? wp_hits_at(&hits, query_request->query.limit - 1) : NULL;
    const WpCursor next =
        last ? (WpCursor){.after = last->key,
                          .after_dataset = wp_datasets_number_of(&query_request->version->datasets, last->batch)}
             : (WpCursor){0};
    return wp_reply_places(request, query_request, &(WpPlacePage){.hits = &hits, .next = is_full ? &next : NULL},
                           error);
}
