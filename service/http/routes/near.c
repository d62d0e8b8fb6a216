#include "formats/geojson.h"
#include "http/question.h"
#include "http/reply.h"
#include "http/routes/handlers.h"

enum { USUAL_FEATURE_SIZE = 400 };

static void add_links(WpRequest *request, const WpQuestion *question, const WpHits *hits)
{
    WpBytes *out = &request->reply;
    wp_bytes_add_text(out, ",\"links\":[");
    if (wp_hits_count(hits) == question->query.limit) {
        g_auto(WpBytes) url = {0};
        wp_bytes_reserve(&url, 256);
        wp_question_add_next_url(request, question, wp_hits_at(hits, wp_hits_count(hits) - 1)->rank, &url);
        wp_bytes_add_text(out, "{\"rel\":\"next\",\"href\":");
        wp_json_add_string(out, wp_bytes_span(&url));
        wp_bytes_add_byte(out, '}');
    }
    wp_bytes_add_byte(out, ']');
}

static void write_geojson(WpRequest *request, const WpQuestion *question, const WpHits *hits)
{
    WpBytes *out = &request->reply;
    const char *attribution = question->version->manifest->attribution;
    request->content_type = WP_TYPE_GEOJSON;
    wp_bytes_reserve(out, (wp_hits_count(hits) + 2) * USUAL_FEATURE_SIZE);
    wp_bytes_add_text(out, "{\"type\":\"FeatureCollection\",");
    wp_question_add_members(question, out);
    wp_bytes_add_text(out, ",\"attribution\":");
    if (attribution)
        wp_json_add_string(out, wp_span_of_text(attribution));
    else
        wp_bytes_add_text(out, "null");
    add_links(request, question, hits);
    wp_bytes_add_text(out, ",\"features\":[");
    for (size_t i = 0; i < wp_hits_count(hits); i++) {
        const WpHit *hit = wp_hits_at(hits, i);
        wp_bytes_add_text(out, i ? ",\n" : "\n");
        wp_feature_add(out, hit->table, hit->row, hit->rank.distance_mm);
    }
    wp_bytes_add_text(out, "]}\n");
}

static void write_csv(WpRequest *request, const WpQuestion *question, const WpHits *hits)
{
    WpGrid grid = wp_reply_csv(request, "id lat lon name distance_m tags");
    g_auto(WpBytes) text = {0};
    for (size_t i = 0; i < wp_hits_count(hits); i++, wp_grid_end_row(&grid)) {
        const WpHit *hit = wp_hits_at(hits, i);
        const WpTable *table = hit->table;
        text.size = 0;
        wp_feature_add_id(&text, table, hit->row);
        wp_grid_text(&grid, wp_bytes_span(&text));
        wp_grid_fixed(&grid, table->points[hit->row].lat_e7, 7);
        wp_grid_fixed(&grid, table->points[hit->row].lon_e7, 7);
        wp_grid_text(&grid, wp_table_tag(table, hit->row, table->name_key));
        wp_grid_fixed(&grid, hit->rank.distance_mm, 3);
        text.size = 0;
        wp_feature_add_tags(&text, table, hit->row);
        wp_grid_text(&grid, wp_bytes_span(&text));
    }
    if (wp_hits_count(hits) < question->query.limit) return;
    text.size = 0;
    wp_bytes_add_byte(&text, '<');
    wp_question_add_next_url(request, question, wp_hits_at(hits, wp_hits_count(hits) - 1)->rank, &text);
    wp_bytes_add_text(&text, ">; rel=\"next\"");
    wp_reply_header(request, "Link", wp_bytes_text(&text));
}

bool wp_handle_near(WpRequest *request, GError **error)
{
    g_auto(WpQuestion) question = {0};
    if (!wp_request_parameter(request, "lat") && !wp_request_parameter(request, "lon"))
        return wp_fail(error, WP_ERROR_INVALID, "lat and lon: give the point, as in /near?lat=60.1699&lon=24.9384");
    g_auto(WpHits) hits = {0};
    if (!wp_question_read(request, &question, error) ||
        !question.engine->near(question.engine, question.version, &question.query, &hits, &request->watch, error))
        return false;
    (request->wants_csv ? write_csv : write_geojson)(request, &question, &hits);
    return true;
}
