#include "catalog/bind.h"
#include "codec/geojson.h"
#include "index/queries.h"
#include "search/reverse.h"

bool wp_version_check_layer(const WpVersion *version, WpLayer layer, const char *what, GError **error)
{
    WP_FOR_EACH (member, &version->members)
        if (layer < (*member)->manifest->layer_count) return true;
    if (layer < version->manifest->layer_count) return true;
    return wp_fail(error, WP_ERROR_INVALID,
                   "%s: %s has no %s. They come from importing an OpenStreetMap extract with objects=all", what,
                   version->manifest->dataset, wp_layer_name(layer));
}

/* NULL for a row that is a point, a line or a cut outline. */
static const WpShape *area_of(const WpHit *hit)
{
    const WpShape *shape = wp_batch_shape(hit->batch, hit->row);
    return shape && wp_shape_has_area(shape) ? shape : NULL;
}

static bool bind_within(WpVersion *version, WpFilter *within, const WpDeadline *deadline, GError **error)
{
    WpHit hit = {0};
    for (unsigned i = 0; i < version->datasets.count && !(hit.batch && area_of(&hit)); i++) {
        const WpVersion *member = wp_version_member(version, i);
        WpHit own = {0};
        /* The boundaries are searched first, since they are the fewest. */
        for (int layer = WP_LAYER_END - 1; layer >= 0 && !own.batch; layer--)
            if (!wp_index_find_feature(member->indexes[layer], within->text, member->manifest->keyed, &own, deadline,
                                       error))
                return false;
        if (own.batch) hit = own;
    }
    if (!hit.batch)
        return wp_fail(error, WP_ERROR_NOT_FOUND, "within: %s has no place or boundary %.40s",
                       version->manifest->dataset, within->text);
    const WpShape *area = area_of(&hit);
    if (!area)
        return wp_fail(
            error, WP_ERROR_INVALID, "within: %s has no area, since it is %s", within->text,
            wp_batch_shape(hit.batch, hit.row)
                ? "a line, or an outline that is cut at the edge of the extract: use a larger extract, or PUT /regions"
                : "only a point");
    within->regions = wp_regions_of_shape(within->text, area);
    within->extent = (WpExtent){.boxes = {area->box}, .count = 1};
    return true;
}

WpTimeParameters wp_version_time_parameters(const WpVersion *version)
{
    const char *zone = version->manifest->time_zone;
    WP_FOR_EACH (member, &version->members)
        if (g_strcmp0((*member)->manifest->time_zone, zone) != 0) zone = NULL;
    return (WpTimeParameters){.zone = zone, .regions = {wp_find_regional_calendar, &version->datasets}};
}

/* A filter is refused only if every dataset refuses it, since one may have a tag that the others lack. */
static bool check_filter(const WpDatasets *datasets, const WpQuery *query, const WpDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    for (unsigned i = datasets->count; i-- > 0 && (!cause || wp_error_is(cause, WP_ERROR_INVALID));) {
        g_clear_error(&cause);
        if (wp_index_check_filter(datasets->of[i].indexes[query->layer], query->filter, deadline, &cause)) return true;
    }
    return wp_fail_with(error, &cause);
}

bool wp_version_bind_query(WpVersion *version, WpQuery *query, const WpDeadline *deadline, GError **error)
{
    WpTimeParameters *time = &query->time_parameters;
    const WpTimeParameters own = wp_version_time_parameters(version);
    if (!time->zone) time->zone = own.zone;
    time->regions = own.regions;
    if (!wp_version_check_layer(version, query->layer, "layer", error) || !wp_query_set_time(query, error))
        return false;
    for (WpFilter *filter = query->filter->children; filter; filter = filter->next)
        if (wp_filter_is_unbound(filter) && !bind_within(version, filter, deadline, error)) return false;
    return check_filter(&version->datasets, query, deadline, error);
}

static bool is_same_object(const WpHit *a, const WpHit *b)
{
    return wp_batch_id(a->batch, a->row) == wp_batch_id(b->batch, b->row) &&
           wp_batch_kind(a->batch, a->row) == wp_batch_kind(b->batch, b->row);
}

/* A boundary that several datasets have is listed once. A whole outline takes the place of a cut one. */
static void add_boundaries(WpHits *all, const WpHits *more)
{
    const size_t earlier = wp_hits_count(all);
    WP_FOR_EACH (hit, &more->heap) {
        size_t at = 0;
        while (at < earlier && !is_same_object(wp_hits_at(all, at), hit))
            at++;
        if (at == earlier)
            wp_vector_push(&all->heap, *hit);
        else if (!area_of(wp_hits_at(all, at)))
            *wp_hits_at(all, at) = *hit;
    }
}

bool wp_version_group_by_boundaries(WpVersion *version, const char *level, WpGroupCounts *counts, WpHits *cut,
                                    const WpDeadline *deadline, GError **error)
{
    if (!wp_version_check_layer(version, WP_LAYER_BOUNDARIES, "by", error)) return false;
    g_auto(WpQuery) query = wp_query_of_all();
    query.limit = UINT32_MAX;
    wp_filter_add(query.filter, wp_filter_new_tag("admin_level", (const char *[]){level, NULL}));
    g_auto(WpHits) hits = {0};
    for (unsigned i = 0; i < version->datasets.count; i++) {
        g_auto(WpHits) own = {0};
        if (!wp_index_list(version->datasets.of[i].indexes[WP_LAYER_BOUNDARIES], &query, &(WpRowOrder){0},
                           &(bool){false}, &own, deadline, error))
            return false;
        add_boundaries(&hits, &own);
    }
    counts->regions = wp_regions_new_empty();
    WP_FOR_EACH (hit, &hits.heap) {
        if (!area_of(hit)) {
            wp_vector_push(&cut->heap, *hit);
            continue;
        }
        g_auto(WpBytes) id = {0};
        wp_feature_add_id(&id, hit->batch, hit->row);
        wp_regions_add_shape(counts->regions, wp_bytes_text(&id), area_of(hit));
        wp_vector_push(&counts->region_names, wp_batch_tag(hit->batch, hit->row, hit->batch->name_key));
    }
    wp_regions_finish(counts->regions);
    return true;
}
