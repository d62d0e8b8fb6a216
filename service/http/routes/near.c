#include "http/places.h"
#include "http/routes/handlers.h"

bool wp_handle_near(WpRequest *request, GError **error)
{
    if (!wp_request_parameter(request, "lat") && !wp_request_parameter(request, "lon"))
        return wp_fail(error, WP_ERROR_INVALID, "lat and lon: give the point, as in /near?lat=60.1699&lon=24.9384");
    g_auto(WpQuestion) question = {0};
    if (!wp_question_read(request, &question, error)) return false;
    const int64_t *cursor = question.cursor;
    if (question.has_cursor)
        question.query.after = (WpRank){.distance_mm = cursor[0], .kind = cursor[1], .id = cursor[2]};
    g_auto(WpHits) hits = {0};
    if (!question.engine->near(question.engine, question.version, &question.query, &hits, &request->watch, error))
        return false;
    const bool is_full = wp_hits_count(&hits) == question.query.limit;
    const WpRank last = is_full ? wp_hits_at(&hits, question.query.limit - 1)->rank : (WpRank){0};
    return wp_reply_places(request, &question,
                           &(WpPage){&hits, is_full ? (int64_t[]){last.distance_mm, last.kind, last.id} : NULL}, error);
}
