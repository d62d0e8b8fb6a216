#include "base/number.h"
#include "http/query_request.h"
#include "http/reply.h"
#include "http/reply_body.h"
#include "http/routes/handlers.h"

#define BY_REGIONS "regions:"

static bool read_grouping(WpRequest *request, const char *by, WpGroupCounts *counts, GError **error)
{
    if (!*by) return wp_fail(error, WP_ERROR_INVALID, "by: give a tag's key, or regions:NAME");
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    if (!g_str_has_prefix(by, BY_REGIONS)) {
        counts->key = by;
        return true;
    }
    counts->regions =
        wp_region_sets_open(request->api->region_sets, by + strlen(BY_REGIONS), &request->deadline, error);
    return counts->regions != NULL;
}

static bool write_csv(WpRequest *request, uint64_t count, const WpGroups *groups, GError **error)
{
    WpResultWriter result = wp_reply_csv(request, "value count");
    for (unsigned i = 0; i < (groups ? groups->count : 1); i++) {
        const WpGroup group = groups ? groups->items[i] : (WpGroup){.count = count};
        wp_result_text(&result, group.value);
        wp_result_fixed(&result, (int64_t)group.count, 0);
        wp_result_end_row(&result);
        if (!wp_reply_spill(request, error)) return false;
    }
    return true;
}

static bool write_json(WpRequest *request, const WpQueryRequest *query_request, uint64_t count, const WpGroups *groups,
                       GError **error)
{
    WpBytes *out = &request->reply;
    wp_bytes_add_text(out, "{\"count\":");
    wp_number_add_integer(out, (int64_t)count);
    wp_bytes_add_byte(out, ',');
    wp_query_request_add_members(query_request, out);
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
    g_auto(WpQueryRequest) query_request = {0};
    if (!wp_query_request_read(request, &query_request, error)) return false;
    if (query_request.has_origin != query_request.has_radius)
        return wp_fail(error, WP_ERROR_INVALID, "%s: to count in a circle, give lat, lon and radius together",
                       query_request.has_origin ? "radius" : "lat");
    const char *by = wp_request_parameter(request, "by");
    g_auto(WpGroupCounts) counts = {0};
    if ((by && !read_grouping(request, by, &counts, error)) ||
        !query_request.engine->count(query_request.engine, query_request.version, &query_request.query, &counts,
                                     &request->deadline, error))
        return false;
    WP_AUTO_VECTOR WpGroups groups = {0};
    if (by && !wp_group_counts_list(&counts, &groups, error)) return false;
    return request->wants_csv ? write_csv(request, counts.count, by ? &groups : NULL, error)
                              : write_json(request, &query_request, counts.count, by ? &groups : NULL, error);
}
