#include "base/number.h"
#include "catalog/bind.h"
#include "codec/geojson.h"
#include "http/query_request.h"
#include "http/reply.h"
#include "http/reply_body.h"
#include "http/routes/handlers.h"
#include "http/travel.h"

/* The text after a prefix, or NULL if it has another. */
static const char *after(const char *text, const char *prefix)
{
    return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : NULL;
}

static bool group_by_category(const char *group, WpGroupCounts *counts, GError **error)
{
    counts->by_category = true;
    counts->category_group = *group ? wp_category_find(group) : WP_NO_CATEGORY;
    return !*group || counts->category_group < WP_CATEGORY_GROUPS ||
           wp_fail(error, WP_ERROR_INVALID,
                   "by: after categories: give a group such as food or poi, or nothing for all, not \"%.40s\"", group);
}

static bool read_grouping(WpRequest *request, WpVersion *version, const char *by, WpGroupCounts *counts, WpHits *cut,
                          GError **error)
{
    if (!*by)
        return wp_fail(error, WP_ERROR_INVALID,
                       "by: give a tag's key, regions:NAME, boundaries:LEVEL or categories:GROUP");
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    const char *regions = after(by, "regions:"), *level = after(by, "boundaries:"), *group = after(by, "categories:");
    if (group) return group_by_category(group, counts, error);
    if (level && !g_ascii_string_to_unsigned(level, 10, 1, 99, NULL, NULL))
        return wp_fail(error, WP_ERROR_INVALID, "by: after boundaries: give an admin_level such as 8, not \"%.20s\"",
                       level);
    if (level) return wp_version_group_by_boundaries(version, level, counts, cut, &request->deadline, error);
    if (!regions) {
        counts->key = by;
        return true;
    }
    counts->regions =
        wp_region_sets_open(request->api->region_sets, &request->rights, regions, &request->deadline, error);
    return counts->regions != NULL;
}

/* What the reply says. */
typedef struct {
    uint64_t count;
    const uint64_t *outside; /* NULL unless the groups are areas */
    const WpGroups *groups;  /* NULL without `by` */
    const WpHits *cut;       /* NULL unless the groups are boundaries */
} Answer;

static void add_cut(const WpHits *cut, WpBytes *out)
{
    wp_bytes_add_text(out, ",\"cut\":[");
    WP_FOR_EACH (hit, &cut->heap) {
        g_auto(WpBytes) id = {0};
        wp_feature_add_id(&id, hit->batch, hit->row);
        const WpSpan name = wp_batch_tag(hit->batch, hit->row, hit->batch->name_key);
        wp_bytes_printf(out, "%s{\"id\":\"%s\",\"value\":", hit == cut->heap.items ? "" : ",", wp_bytes_text(&id));
        wp_json_add_string(out, name.data ? name : wp_bytes_span(&id));
        wp_bytes_add_byte(out, '}');
    }
    wp_bytes_add_byte(out, ']');
}

static bool write_csv(WpRequest *request, const Answer *answer, GError **error)
{
    const WpGroups *groups = answer->groups;
    WpResultWriter result = wp_reply_csv(request, answer->cut ? "value count id" : "value count");
    for (unsigned i = 0; i < (groups ? groups->count : 1); i++) {
        const WpGroup group = groups ? groups->items[i] : (WpGroup){.count = answer->count};
        wp_result_text(&result, group.value);
        wp_result_fixed(&result, (int64_t)group.count, 0);
        if (group.id) wp_result_text(&result, wp_span_of_text(group.id));
        wp_result_end_row(&result);
        if (!wp_reply_spill(request, error)) return false;
    }
    return true;
}

static bool write_json(WpRequest *request, const WpQueryRequest *query_request, const Answer *answer, GError **error)
{
    const WpGroups *groups = answer->groups;
    WpBytes *out = &request->reply;
    wp_bytes_add_text(out, "{\"count\":");
    wp_number_add_integer(out, (int64_t)answer->count);
    wp_bytes_add_byte(out, ',');
    wp_query_request_add_members(query_request, out);
    if (answer->outside) wp_bytes_printf(out, ",\"outside\":%" G_GUINT64_FORMAT, *answer->outside);
    if (answer->cut) add_cut(answer->cut, out);
    if (groups) wp_bytes_add_text(out, ",\"groups\":[");
    for (unsigned i = 0; groups && i < groups->count; i++) {
        const WpGroup group = groups->items[i];
        wp_bytes_add_text(out, i ? ",\n{\"value\":" : "\n{\"value\":");
        wp_json_add_string(out, group.value);
        if (group.id) wp_bytes_printf(out, ",\"id\":\"%s\"", group.id);
        wp_bytes_add_text(out, ",\"count\":");
        wp_number_add_integer(out, (int64_t)group.count);
        wp_bytes_add_byte(out, '}');
        if (!wp_reply_spill(request, error)) return false;
    }
    wp_bytes_add_text(out, groups ? "]}\n" : "}\n");
    return true;
}

static bool count(WpRequest *request, WpQueryRequest *query_request, WpGroupCounts *counts, GError **error)
{
    const WpQuery *query = &query_request->query;
    if (!query_request->network)
        return query_request->engine->count(query_request->engine, query_request->version, query, counts,
                                            &request->deadline, error);
    g_auto(WpTrip) trip = {0};
    if (!wp_travel_begin(query_request, &query->origin, NULL, &trip, &request->deadline, error) ||
        !wp_trip_count(&trip, &query_request->version->datasets, query, counts, error))
        return false;
    wp_travel_note(request, query_request, &trip);
    return true;
}

bool wp_handle_count(WpRequest *request, GError **error)
{
    g_auto(WpQueryRequest) query_request = {0};
    if (!wp_query_request_read(request, &query_request, error) || !wp_travel_read(request, &query_request, error))
        return false;
    if (query_request.network && !(query_request.has_origin && wp_request_parameter(request, "minutes")))
        return wp_fail(error, WP_ERROR_INVALID, "%s: to count by travel, give lat, lon and minutes together",
                       query_request.has_origin ? "minutes" : "lat");
    if (!query_request.network && query_request.has_origin != query_request.has_radius)
        return wp_fail(error, WP_ERROR_INVALID, "%s: to count in a circle, give lat, lon and radius together",
                       query_request.has_origin ? "radius" : "lat");
    const char *by = wp_request_parameter(request, "by");
    g_auto(WpGroupCounts) counts = {0};
    g_auto(WpHits) cut = {0};
    if ((by && !read_grouping(request, query_request.version, by, &counts, &cut, error)) ||
        !count(request, &query_request, &counts, error))
        return false;
    WP_AUTO_VECTOR WpGroups groups = {0};
    if (by && !wp_group_counts_list(&counts, &groups, error)) return false;
    const Answer answer = {.count = counts.count,
                           .outside = counts.regions ? &counts.outside : NULL,
                           .groups = by ? &groups : NULL,
                           .cut = by && after(by, "boundaries:") ? &cut : NULL};
    return request->wants_csv ? write_csv(request, &answer, error)
                              : write_json(request, &query_request, &answer, error);
}
