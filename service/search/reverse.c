#include "search/reverse.h"
#include "base/text.h"
#include "index/queries.h"
#include "search/address.h"

enum { ADDRESS_REACH_MM = 50000, STREET_REACH_MM = 1000000, TOWN_REACH_MM = 25000000, BOUNDARIES_MAX = 64 };

/* One question about a position. */
typedef struct {
    WpIndex *const *indexes;
    const WpOrigin *origin;
    const WpDeadline *deadline;
} Lookup;

/* It takes the filter over, which may be NULL. */
static bool find_near(const Lookup *lookup, WpLayer layer, WpFilter *filter, int64_t reach_mm, uint32_t limit,
                      WpHits *hits, GError **error)
{
    g_auto(WpQuery) query = wp_query_of_all();
    query.origin = *lookup->origin;
    query.radius_mm = reach_mm;
    query.limit = limit;
    /* A boundary that is cut at the edge of the extract has only lines. */
    query.only_areas = layer == WP_LAYER_BOUNDARIES;
    if (filter) wp_filter_add(query.filter, filter);
    return wp_index_nearest(lookup->indexes[layer], &query, hits, lookup->deadline, error);
}

/* Leaves the hit as it is if there is none. */
static bool find_nearest(const Lookup *lookup, WpLayer layer, WpFilter *filter, int64_t reach_mm, WpHit *hit,
                         GError **error)
{
    g_auto(WpHits) hits = {0};
    if (!find_near(lookup, layer, filter, reach_mm, 1, &hits, error)) return false;
    if (wp_hits_count(&hits)) *hit = *wp_hits_at(&hits, 0);
    return true;
}

static bool find_boundaries(const Lookup *lookup, WpHits *hits, GError **error)
{
    return find_near(lookup, WP_LAYER_BOUNDARIES, NULL, 0, BOUNDARIES_MAX, hits, error);
}

static bool name_nearest_town(const Lookup *lookup, WpPostalAddress *address, GError **error)
{
    WpHit town = {0};
    /* Nearly every town has a name, and asking for one makes the search slower. */
    for (int with_name = 0; with_name <= (town.batch && !wp_batch_known(town.batch, town.row, WP_KEY_NAME));
         with_name++) {
        WpFilter *towns = wp_filter_new(WP_FILTER_AND);
        wp_filter_add(towns, wp_filter_new_tag("place", (const char *[]){"city", "town", "village", NULL}));
        if (with_name) wp_filter_add(towns, wp_filter_new_tag("name", NULL));
        if (!find_nearest(lookup, WP_LAYER_PLACES, towns, TOWN_REACH_MM, &town, error)) return false;
    }
    if (town.batch) address->of[WP_ADDRESS_CITY] = wp_batch_tag(town.batch, town.row, town.batch->name_key);
    return true;
}

bool wp_reverse_geocode(WpIndex *const *indexes, const WpOrigin *origin, WpReverse *reverse, const WpDeadline *deadline,
                        GError **error)
{
    const Lookup lookup = {.indexes = indexes, .origin = origin, .deadline = deadline};
    WpHit *found = &reverse->found;
    if (!find_boundaries(&lookup, &reverse->boundaries, error) ||
        !find_nearest(&lookup, WP_LAYER_PLACES, wp_filter_new_tag("addr:housenumber", NULL), ADDRESS_REACH_MM, found,
                      error))
        return false;
    if (!found->batch) {
        reverse->layer = WP_LAYER_STREETS;
        if (!find_nearest(&lookup, WP_LAYER_STREETS, NULL, STREET_REACH_MM, found, error)) return false;
    }
    if (!found->batch && wp_hits_count(&reverse->boundaries)) {
        reverse->layer = WP_LAYER_BOUNDARIES;
        *found = *wp_hits_at(&reverse->boundaries, 0);
    }
    if (!found->batch) return true;
    reverse->address = wp_address_of(found, reverse->layer, &reverse->boundaries);
    return reverse->address.of[WP_ADDRESS_CITY].data || name_nearest_town(&lookup, &reverse->address, error);
}

bool wp_locate_row(WpIndex *const *indexes, const WpHit *row, WpLayer layer, WpPostalAddress *address,
                   const WpDeadline *deadline, GError **error)
{
    const WpPoint point = row->batch->points[row->row];
    const WpOrigin origin = wp_origin_at(wp_degrees(point.lon_e7), wp_degrees(point.lat_e7));
    const Lookup lookup = {.indexes = indexes, .origin = &origin, .deadline = deadline};
    g_auto(WpHits) boundaries = {0};
    if (!find_boundaries(&lookup, &boundaries, error)) return false;
    /* A country does not lie in the village that its point is in. */
    const WpShape *shape = wp_batch_shape(row->batch, row->row);
    const char *place = wp_batch_known(row->batch, row->row, WP_KEY_PLACE);
    const uint32_t area = place && wp_words_contain("country state region province", place) ? UINT32_MAX
                          : shape ? wp_load_u32(&shape->area_m2)
                                  : 0;
    while (wp_hits_count(&boundaries) > (area == UINT32_MAX) && wp_hits_at(&boundaries, 0)->key.area < area)
        wp_vector_remove(&boundaries.heap, 0);
    *address = wp_address_of(row, layer, &boundaries);
    const bool is_in_a_town = layer != WP_LAYER_BOUNDARIES && area != UINT32_MAX;
    return address->of[WP_ADDRESS_CITY].data || !is_in_a_town || name_nearest_town(&lookup, address, error);
}
