#include "base/number.h"
#include "http/question.h"
#include "http/routes/handlers.h"

bool wp_handle_count(WpRequest *request, GError **error)
{
    g_auto(WpQuestion) question = {0};
    if (!wp_question_read(request, &question, error)) return false;
    if (question.has_origin != question.has_radius)
        return wp_fail(error, WP_ERROR_INVALID, "%s: to count in a circle, give lat, lon and radius together",
                       question.has_origin ? "radius" : "lat");
    uint64_t count;
    if (!question.engine->count(question.engine, question.version, &question.query, &count, &request->watch, error))
        return false;
    WpBytes *out = &request->reply;
    wp_bytes_add_text(out, "{\"count\":");
    wp_number_add_integer(out, (int64_t)count);
    wp_bytes_add_byte(out, ',');
    wp_question_add_members(&question, out);
    wp_bytes_add_text(out, "}\n");
    return true;
}
