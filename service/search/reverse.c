#include "search/reverse.h"
#include "base/text.h"
#include "search/address.h"

enum {
    ADDRESS_REACH_MM = 50000,
    OWN_STREET_REACH_MM = 150000,
    STREET_REACH_MM = 1000000,
    TOWN_REACH_MM = 25000000,
    BOUNDARIES_MAX = 64
};

/* One question about a position. */
typedef struct {
    const WpLocator *locator;
    WpOrigin origin;
} Lookup;

/* The tests are a list of filters, or NULL. */
static bool find_near(const Lookup *lookup, WpLayer layer, WpFilter *tests, int64_t reach_mm, uint32_t limit,
                      WpHits *hits, GError **error)
{
    /* A boundary that is cut at the edge of the extract has only lines. */
    const WpQuery query = {.filter = &(WpFilter){.type = WP_FILTER_AND, .children = tests},
                           .origin = lookup->origin,
                           .radius_mm = reach_mm,
                           .limit = limit,
                           .only_areas = layer == WP_LAYER_BOUNDARIES,
                           .after = {.distance_mm = -1}};
    return wp_datasets_nearest(lookup->locator->datasets, layer, &query, hits, lookup->locator->deadline, error);
}

/* Leaves the hit as it is if there is none. */
static bool find_nearest(const Lookup *lookup, WpLayer layer, WpFilter *tests, int64_t reach_mm, WpHit *hit,
                         GError **error)
{
    g_auto(WpHits) hits = {0};
    if (!find_near(lookup, layer, tests, reach_mm, 1, &hits, error)) return false;
    if (wp_hits_count(&hits)) *hit = *wp_hits_at(&hits, 0);
    return true;
}

static bool find_boundaries(const Lookup *lookup, WpHits *hits, GError **error)
{
    return find_near(lookup, WP_LAYER_BOUNDARIES, NULL, 0, BOUNDARIES_MAX, hits, error);
}

static bool name_nearest_town(const Lookup *lookup, WpReverse *reverse, GError **error)
{
    WpHit *town = &reverse->town;
    WpFilter towns = {.type = WP_FILTER_TAG, .key = "place", .values = (char *[]){"city", "town", "village", NULL}},
             named = {.type = WP_FILTER_TAG, .key = "name", .next = &towns};
    if (!find_nearest(lookup, WP_LAYER_PLACES, &towns, TOWN_REACH_MM, town, error)) return false;
    /* Nearly every town has a name, and asking for one makes the search slower. */
    if (town->batch && !wp_row_name(town, NULL) &&
        !find_nearest(lookup, WP_LAYER_PLACES, &named, TOWN_REACH_MM, town, error))
        return false;
    const char *name = town->batch ? wp_row_name(town, lookup->locator->language) : NULL;
    if (name) reverse->address.of[WP_ADDRESS_CITY] = wp_span_of_text(name);
    return true;
}

static bool find_address(const Lookup *lookup, bool is_in_a_town, WpReverse *reverse, GError **error)
{
    WpSpan *parts = reverse->address.of;
    reverse->address = wp_address_of(&reverse->found, reverse->layer, &reverse->boundaries, lookup->locator->language);
    WpHit street = {0};
    /* In Japan a house is numbered within its block. */
    if (parts[WP_ADDRESS_HOUSENUMBER].data && !parts[WP_ADDRESS_STREET].data &&
        !wp_batch_known(reverse->found.batch, reverse->found.row, WP_KEY_ADDR_BLOCK_NUMBER) &&
        !find_nearest(lookup, WP_LAYER_STREETS, NULL, OWN_STREET_REACH_MM, &street, error))
        return false;
    if (street.batch) parts[WP_ADDRESS_STREET] = wp_batch_tag(street.batch, street.row, street.batch->name_key);
    return parts[WP_ADDRESS_CITY].data || !is_in_a_town || name_nearest_town(lookup, reverse, error);
}

bool wp_reverse_geocode(const WpLocator *locator, const WpOrigin *origin, WpReverse *reverse, GError **error)
{
    const Lookup lookup = {locator, *origin};
    WpHit *found = &reverse->found;
    if (!find_boundaries(&lookup, &reverse->boundaries, error) ||
        !find_nearest(&lookup, WP_LAYER_PLACES, &(WpFilter){.type = WP_FILTER_TAG, .key = "addr:housenumber"},
                      ADDRESS_REACH_MM, found, error))
        return false;
    if (!found->batch) {
        reverse->layer = WP_LAYER_STREETS;
        if (!find_nearest(&lookup, WP_LAYER_STREETS, NULL, STREET_REACH_MM, found, error)) return false;
    }
    if (!found->batch && wp_hits_count(&reverse->boundaries)) {
        reverse->layer = WP_LAYER_BOUNDARIES;
        *found = *wp_hits_at(&reverse->boundaries, 0);
    }
    return !found->batch || find_address(&lookup, true, reverse, error);
}

bool wp_locate_row(const WpLocator *locator, WpPoint point, WpReverse *reverse, GError **error)
{
    const Lookup lookup = {locator, wp_origin_of(point)};
    const WpHit *row = &reverse->found;
    WpHits *boundaries = &reverse->boundaries;
    if (!find_boundaries(&lookup, boundaries, error)) return false;
    /* A country does not lie in the village that its point is in. */
    const WpShape *shape = wp_batch_shape(row->batch, row->row);
    const char *place = wp_batch_known(row->batch, row->row, WP_KEY_PLACE);
    const uint32_t area = place && wp_words_contain("country state region province", place) ? UINT32_MAX
                          : shape ? wp_load_u32(&shape->area_m2)
                                  : 0;
    while (wp_hits_count(boundaries) > (area == UINT32_MAX) && wp_hits_at(boundaries, 0)->key.area < area)
        wp_vector_remove(&boundaries->heap, 0);
    return find_address(&lookup, reverse->layer != WP_LAYER_BOUNDARIES && area != UINT32_MAX, reverse, error);
}

bool wp_streets_beside(const WpLocator *locator, WpPoint point, uint32_t limit, WpHits *hits, GError **error)
{
    return find_near(&(Lookup){locator, wp_origin_of(point)}, WP_LAYER_STREETS, NULL, OWN_STREET_REACH_MM, limit, hits,
                     error);
}

/* If the boundaries cannot be read, the region is unknown, and the hours then say so. */
const WpCalendar *wp_find_regional_calendar(const void *datasets, WpPoint point)
{
    g_auto(WpHits) boundaries = {0};
    if (!find_boundaries(
            &(Lookup){&(WpLocator){.datasets = datasets, .deadline = &(WpDeadline){0}}, wp_origin_of(point)},
            &boundaries, NULL))
        return NULL;
    WP_FOR_EACH (boundary, &boundaries.heap) {
        const char *code = wp_batch_known(boundary->batch, boundary->row, WP_KEY_ISO_SUBDIVISION);
        const WpCalendar *calendar = code ? wp_calendar_find(code) : NULL;
        if (calendar) return calendar;
    }
    return NULL;
}
