#include "http/places.h"
#include "http/routes/handlers.h"

bool wp_handle_near(WpRequest *request, GError **error)
{
    if (!wp_request_parameter(request, "lat") && !wp_request_parameter(request, "lon"))
        return wp_fail(error, WP_ERROR_INVALID, "lat and lon: give the point, as in /near?lat=60.1699&lon=24.9384");
    g_auto(WpQuestion) question = {0};
    if (!wp_question_read(request, &question, error)) return false;
    if (question.has_cursor) question.query.after = question.cursor.after;
    g_auto(WpHits) hits = {0};
    if (!question.engine->near(question.engine, question.version, &question.query, &hits, &request->watch, error))
        return false;
    const bool is_full = wp_hits_count(&hits) == question.query.limit;
    const WpCursor next = {is_full ? wp_hits_at(&hits, question.query.limit - 1)->rank : (WpRank){0}};
    return wp_reply_places(request, &question, &(WpPage){&hits, is_full ? &next : NULL}, error);
}
