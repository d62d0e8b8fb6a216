#include "search/rank/same_place.h"

enum {
    STREET_GAP_M = 250,
    STREET_GAP_IN_TOWN_M = 2000,
    SAME_ADDRESS_M = 60,
    SAME_POSTCODE_M = 30000,
    SAME_SPOT_E7 = 1500
};

double wp_gap_m(WpBox a, WpBox b)
{
    const double metres_per_unit = WP_EARTH_RADIUS_M * M_PI / 180e7;
    const WpBox shared = wp_box_intersection(a, b);
    const double east = MAX((double)shared.west - shared.east, 0), north = MAX((double)shared.south - shared.north, 0);
    const float across = east > 0 ? cosf((float)(wp_degrees(a.south) * M_PI / 180)) : 0;
    return metres_per_unit * sqrt(east * east * across * across + north * north);
}

static bool are_same_text(const char *a, const char *b)
{
    return a && b ? g_ascii_strcasecmp(a, b) == 0 : a == b;
}

static const char *tag_of(const WpFound *row, WpKnownKey key)
{
    return wp_batch_known(row->hit.batch, row->hit.row, key);
}

static bool have_same_tag(const WpFound *a, const WpFound *b, WpKnownKey key)
{
    return are_same_text(tag_of(a, key), tag_of(b, key));
}

/* Whether a's shape has b's point in it, or for a node on its edge, next to it. */
static bool holds(const WpFound *a, const WpFound *b)
{
    const WpShape *shape = wp_batch_shape(a->hit.batch, a->hit.row);
    return shape && wp_shape_cover(shape, wp_box_widened(wp_box_of_point(b->point), SAME_SPOT_E7)) != WP_COVERAGE_NONE;
}

static bool is_town(const WpFound *row)
{
    return row->layer == WP_LAYER_BOUNDARIES || tag_of(row, WP_KEY_PLACE);
}

/* One may be mapped in more detail, as a pizzeria where the other is a restaurant. */
static bool are_same_kind(const WpFound *a, const WpFound *b)
{
    const char *first = wp_batch_category(a->hit.batch, a->hit.row).data,
               *second = wp_batch_category(b->hit.batch, b->hit.row).data;
    if (a->layer != b->layer) return is_town(a) && is_town(b);
    return first && second ? g_str_has_prefix(first, second) || g_str_has_prefix(second, first) : first == second;
}

/* An OSM id is the same in every extract, whereas each table numbers its own rows. */
static bool are_same_object(const WpHit *a, const WpHit *b)
{
    const WpKind kind = wp_batch_kind(a->batch, a->row);
    return wp_batch_id(a->batch, a->row) == wp_batch_id(b->batch, b->row) && kind == wp_batch_kind(b->batch, b->row) &&
           (kind != WP_KIND_ROW || g_strcmp0(a->batch->dataset, b->batch->dataset) == 0);
}

bool wp_may_be_one_street(const WpFound *a, const WpFound *b)
{
    return a->level == WP_MATCH_STREET && b->level == WP_MATCH_STREET &&
           wp_gap_m(a->extent, b->extent) <= STREET_GAP_IN_TOWN_M && have_same_tag(a, b, WP_KEY_NAME);
}

bool wp_are_one_place(const WpFound *a, const WpFound *b)
{
    const double gap_m = wp_gap_m(a->extent, b->extent);
    if (a->level == WP_MATCH_POSTCODE && b->level == a->level)
        return gap_m <= SAME_POSTCODE_M &&
               are_same_text(a->address.of[WP_ADDRESS_POSTCODE].data, b->address.of[WP_ADDRESS_POSTCODE].data);
    if (!wp_match_is_stored(a->level) || !wp_match_is_stored(b->level))
        return a->level == b->level && gap_m <= SAME_ADDRESS_M;
    if (gap_m > (a->layer == WP_LAYER_STREETS ? STREET_GAP_IN_TOWN_M : SAME_ADDRESS_M)) return false;
    if (are_same_object(&a->hit, &b->hit)) return true;
    if (!have_same_tag(a, b, WP_KEY_NAME)) return false;
    if (a->level == WP_MATCH_HOUSE && b->level == WP_MATCH_HOUSE)
        return have_same_tag(a, b, WP_KEY_ADDR_HOUSENUMBER) && have_same_tag(a, b, WP_KEY_ADDR_STREET);
    /* A street that a square or a river interrupts is still one street. */
    if (a->layer == WP_LAYER_STREETS && b->layer == WP_LAYER_STREETS)
        return gap_m <= STREET_GAP_M ||
               (a->is_located && b->is_located &&
                are_same_text(a->address.of[WP_ADDRESS_CITY].data, b->address.of[WP_ADDRESS_CITY].data));
    /* Two outlines with no name that touch are two places, as tennis courts are. */
    const bool may_be_one = tag_of(a, WP_KEY_NAME) || !wp_batch_shape(a->hit.batch, a->hit.row) ||
                            !wp_batch_shape(b->hit.batch, b->hit.row);
    return may_be_one && are_same_kind(a, b) && (holds(a, b) || holds(b, a));
}
