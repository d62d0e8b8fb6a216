#include "http/query_request.h"
#include "http/reply.h"
#include "http/routes/handlers.h"

static int commonest_first(const void *left, const void *right)
{
    const WpGroup *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : strcmp(a->id, b->id);
}

/* The counts are the lengths of the index's lists, so no row is read. */
static bool count_categories(WpIndex *index, WpGroups *groups, const WpDeadline *deadline, GError **error)
{
    WP_FOR_EACH (category, &wp_categories()->categories)
        wp_vector_push(groups, (WpGroup){.id = category->id});
    WP_AUTO_VECTOR WpSegments segments = {0};
    WP_AUTO_VECTOR WpChangedSegments changes = {0};
    if (!wp_index_segments(index, &segments, deadline, error) ||
        !wp_index_changed_segments(index, &changes, deadline, error))
        return false;
    WP_FOR_EACH (segment, &segments)
        for (size_t category = 0; category < groups->count; category++)
            groups->items[category].count += wp_segment_category_rows(*segment, category).count;
    WP_FOR_EACH (changed, &changes)
        for (size_t category = 0; category < groups->count; category++)
            groups->items[category].count +=
                wp_changed_segment_gain(changed, wp_segment_category_rows(changed->segment, category));
    wp_vector_sort(groups, commonest_first);
    return true;
}

bool wp_handle_categories(WpRequest *request, GError **error)
{
    g_auto(WpQueryRequest) query_request = {0};
    WP_AUTO_VECTOR WpGroups counts = {0};
    if (!wp_deadline_may_block(&request->deadline, error) || !wp_query_request_read(request, &query_request, error) ||
        !count_categories(wp_query_request_index(&query_request), &counts, &request->deadline, error))
        return false;
    const char *const *names = query_request.format.category_names;
    g_autoptr(json_t) presets = json_array(), groups = json_array();
    WP_FOR_EACH (each, &counts) {
        const WpCategory category = wp_category_find(each->id);
        const WpCategoryInfo *info = wp_category(category);
        const json_int_t count = (json_int_t)each->count;
        if (category < WP_CATEGORY_GROUPS)
            json_array_append_new(groups,
                                  json_pack("{s:s, s:s, s:I}", "id", info->id, "name", info->name, "count", count));
        else if (count)
            json_array_append_new(presets,
                                  json_pack("{s:s, s:s, s:s?, s:s?, s:I}", "id", info->id, "name",
                                            names ? names[category] : info->name, "group",
                                            info->group == WP_NO_CATEGORY ? NULL : wp_category(info->group)->id, "icon",
                                            info->icon, "count", count));
    }
    if (request->wants_csv) return wp_reply_list(request, "categories", presets, "id name group count");
    const WpManifest *manifest = query_request.version->manifest;
    return wp_reply_json(request, json_pack("{s:s, s:s, s:O, s:O}", "dataset", manifest->dataset, "version",
                                            manifest->label, "groups", groups, "categories", presets));
}
