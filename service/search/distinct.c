/* A real place is often mapped as several objects, and should come once. */
#include "search/distinct.h"
#include "search/reverse.h"

/* In units of 1e-7 degrees, which are about a centimetre. */
enum { STREET_GAP_E7 = 20000, SAME_ADDRESS_E7 = 10000, SAME_SPOT_E7 = 1500 };

static WpSpan name_of(const WpFound *row)
{
    const WpSpan name = wp_batch_tag(row->hit.batch, row->hit.row, row->hit.batch->name_key);
    return name.data ? name : (WpSpan){"", 0};
}

static bool are_same_text(WpSpan a, WpSpan b)
{
    return a.size == b.size && (!a.size || g_ascii_strncasecmp(a.data, b.data, a.size) == 0);
}

static bool have_same_tag(const WpFound *a, const WpFound *b, WpKnownKey key)
{
    return g_strcmp0(wp_batch_known(a->hit.batch, a->hit.row, key), wp_batch_known(b->hit.batch, b->hit.row, key)) == 0;
}

static bool are_within(const WpFound *a, const WpFound *b, int64_t gap_e7)
{
    const WpBox shared =
        wp_box_intersection(wp_batch_row_box(a->hit.batch, a->hit.row), wp_batch_row_box(b->hit.batch, b->hit.row));
    return (int64_t)shared.west - shared.east <= gap_e7 && (int64_t)shared.south - shared.north <= gap_e7;
}

/* Whether a's shape has b's point in it, or for a node on its edge, next to it. */
static bool holds(const WpFound *a, const WpFound *b)
{
    const WpShape *shape = wp_batch_shape(a->hit.batch, a->hit.row);
    const WpPoint point = b->hit.batch->points[b->hit.row];
    const WpBox around = {point.lon_e7 - SAME_SPOT_E7, point.lat_e7 - SAME_SPOT_E7, point.lon_e7 + SAME_SPOT_E7,
                          point.lat_e7 + SAME_SPOT_E7};
    return shape && wp_shape_cover(shape, around) != WP_COVERAGE_NONE;
}

static bool is_town(const WpFound *row)
{
    return row->layer == WP_LAYER_BOUNDARIES || wp_batch_known(row->hit.batch, row->hit.row, WP_KEY_PLACE);
}

/* One may be mapped in more detail, as a pizzeria where the other is a restaurant. */
static bool are_same_kind(const WpFound *a, const WpFound *b)
{
    const char *first = wp_batch_category(a->hit.batch, a->hit.row).data,
               *second = wp_batch_category(b->hit.batch, b->hit.row).data;
    if (a->layer != b->layer) return is_town(a) && is_town(b);
    return first && second ? g_str_has_prefix(first, second) || g_str_has_prefix(second, first) : first == second;
}

static bool are_one_place(const WpFound *a, const WpFound *b)
{
    if (wp_batch_id(a->hit.batch, a->hit.row) == wp_batch_id(b->hit.batch, b->hit.row) &&
        wp_batch_kind(a->hit.batch, a->hit.row) == wp_batch_kind(b->hit.batch, b->hit.row))
        return true;
    if (!are_same_text(name_of(a), name_of(b))) return false;
    if (a->by_address && b->by_address)
        return are_within(a, b, SAME_ADDRESS_E7) && have_same_tag(a, b, WP_KEY_ADDR_HOUSENUMBER) &&
               have_same_tag(a, b, WP_KEY_ADDR_STREET);
    if (a->layer == WP_LAYER_STREETS && b->layer == WP_LAYER_STREETS) return are_within(a, b, STREET_GAP_E7);
    /* Two outlines with no name that touch are two places, as tennis courts are. */
    const bool may_be_one =
        name_of(a).size || !wp_batch_shape(a->hit.batch, a->hit.row) || !wp_batch_shape(b->hit.batch, b->hit.row);
    return may_be_one && are_same_kind(a, b) && (holds(a, b) || holds(b, a));
}

/* Marks the rows that are joined to this street, way by way. */
static void mark_street(const WpFounds *rows, size_t first, bool *taken)
{
    WP_AUTO_VECTOR WpU32Vector waiting = {0};
    wp_vector_push(&waiting, first);
    while (waiting.count) {
        const WpFound *way = &rows->items[waiting.items[--waiting.count]];
        for (size_t i = first + 1; i < rows->count; i++)
            if (!taken[i] && rows->items[i].layer == WP_LAYER_STREETS &&
                are_within(way, &rows->items[i], STREET_GAP_E7) && are_one_place(way, &rows->items[i])) {
                taken[i] = true;
                wp_vector_push(&waiting, i);
            }
    }
}

/* A street that a square or a river interrupts is still one street. */
static bool is_street_listed(const WpFounds *answers, const WpFound *street)
{
    const WpSpan city = street->address.of[WP_ADDRESS_CITY];
    WP_FOR_EACH (answer, answers)
        if (answer->layer == WP_LAYER_STREETS && are_same_text(name_of(answer), name_of(street)) &&
            are_same_text(answer->address.of[WP_ADDRESS_CITY], city) && are_within(answer, street, 10 * STREET_GAP_E7))
            return true;
    return false;
}

bool wp_search_add_distinct(const WpSearch *search, const WpFounds *rows, WpFounds *answers, GError **error)
{
    g_autofree bool *taken = g_new0(bool, rows->count + 1);
    for (size_t i = 0; i < rows->count && answers->count < search->limit; i++) {
        WpFound row = rows->items[i];
        for (size_t answer = 0; answer < answers->count && !taken[i]; answer++)
            taken[i] = are_one_place(&answers->items[answer], &row);
        if (taken[i]) continue;
        if (!wp_locate_row(search->indexes, &row.hit, row.layer, &row.address, search->deadline, error)) return false;
        if (search->accept && !search->accept(search, &row)) continue;
        if (row.layer == WP_LAYER_STREETS) mark_street(rows, i, taken);
        if (row.layer == WP_LAYER_STREETS && is_street_listed(answers, &row)) continue;
        row.hit.key.distance_mm =
            search->origin ? wp_batch_distance_mm(row.hit.batch, row.hit.row, search->origin) : -1;
        wp_vector_push(answers, row);
    }
    return true;
}
