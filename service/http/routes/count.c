#include "base/number.h"
#include "http/query_request.h"
#include "http/reply.h"
#include "http/reply_body.h"
#include "http/routes/handlers.h"

#define BY_REGIONS "regions:"

static bool read_grouping(WpRequest *request, const char *by, WpTally *tally, GError **error)
{
    if (!*by) return wp_fail(error, WP_ERROR_INVALID, "by: give a tag's key, or regions:NAME");
    if (!wp_watch_may_block(&request->watch, error)) return false;
    if (!g_str_has_prefix(by, BY_REGIONS)) {
        tally->key = by;
        return true;
    }
    tally->regions = wp_region_sets_open(request->api->region_sets, by + strlen(BY_REGIONS), &request->watch, error);
    return tally->regions != NULL;
}

static bool write_csv(WpRequest *request, uint64_t count, const WpGroups *groups, GError **error)
{
    WpGrid grid = wp_reply_csv(request, "value count");
    for (unsigned i = 0; i < (groups ? groups->count : 1); i++) {
        const WpGroup group = groups ? groups->items[i] : (WpGroup){.count = count};
        wp_grid_text(&grid, group.value);
        wp_grid_fixed(&grid, (int64_t)group.count, 0);
        wp_grid_end_row(&grid);
        if (!wp_reply_spill(request, error)) return false;
    }
    return true;
}

static bool write_json(WpRequest *request, const WpQuestion *question, uint64_t count, const WpGroups *groups,
                       GError **error)
{
    WpBytes *out = &request->reply;
    wp_bytes_add_text(out, "{\"count\":");
    wp_number_add_integer(out, (int64_t)count);
    wp_bytes_add_byte(out, ',');
    wp_question_add_members(question, out);
    if (groups) wp_bytes_add_text(out, ",\"groups\":[");
    for (unsigned i = 0; groups && i < groups->count; i++) {
        const WpGroup group = groups->items[i];
        wp_bytes_add_text(out, i ? ",\n{\"value\":" : "\n{\"value\":");
        wp_json_add_string(out, group.value);
        wp_bytes_add_text(out, ",\"count\":");
        wp_number_add_integer(out, (int64_t)group.count);
        wp_bytes_add_byte(out, '}');
        if (!wp_reply_spill(request, error)) return false;
    }
    wp_bytes_add_text(out, groups ? "]}\n" : "}\n");
    return true;
}

bool wp_handle_count(WpRequest *request, GError **error)
{
    g_auto(WpQuestion) question = {0};
    if (!wp_question_read(request, &question, error)) return false;
    if (question.has_origin != question.has_radius)
        return wp_fail(error, WP_ERROR_INVALID, "%s: to count in a circle, give lat, lon and radius together",
                       question.has_origin ? "radius" : "lat");
    const char *by = wp_request_parameter(request, "by");
    g_auto(WpTally) tally = {0};
    if ((by && !read_grouping(request, by, &tally, error)) ||
        !question.engine->count(question.engine, question.version, &question.query, &tally, &request->watch, error))
        return false;
    WP_AUTO_VECTOR WpGroups groups = {0};
    if (by && !wp_tally_groups(&tally, &groups, error)) return false;
    return request->wants_csv ? write_csv(request, tally.count, by ? &groups : NULL, error)
                              : write_json(request, &question, tally.count, by ? &groups : NULL, error);
}
