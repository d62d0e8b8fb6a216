/* Depth-first through every node that may hold a match. */
#include "index/queries.h"
#include "index/walk.h"

typedef struct {
    const WpQuery *query;
    WpRing ring;
    WpVisitor *visitor;
} Scan;

static WpCover circle_cover(const Scan *scan, const WpBounds *bounds)
{
    if (scan->query->radius_mm >= WP_ANYWHERE_MM) return WP_COVER_ALL;
    if (wp_bounds_nearest(bounds, &scan->query->origin) > scan->ring.above) return WP_COVER_NONE;
    return wp_bounds_farthest(bounds, &scan->query->origin) < scan->ring.below ? WP_COVER_ALL : WP_COVER_SOME;
}

static uint32_t keep_in_circle(const Scan *scan, const WpTable *table, uint32_t *rows, uint32_t count)
{
    double haversines[WP_SIEVE_ROWS_MAX];
    wp_walk_estimate(&scan->query->origin, table, rows, count, haversines);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool inside = haversines[i] <= scan->ring.above;
        if (G_UNLIKELY(inside & (haversines[i] >= scan->ring.below)))
            inside = wp_distance_mm(&scan->query->origin, table->points[rows[i]]) <= scan->query->radius_mm;
        rows[kept] = rows[i];
        kept += inside;
    }
    return kept;
}

/* What a parent has already settled for all of its rows. */
typedef struct {
    WpCover circle;
    bool all_match;
} Settled;

static bool visit(Scan *scan, const WpSieve *sieve, WpNode node, Settled settled, GError **error)
{
    const WpSegment *segment = sieve->segment;
    const WpBounds *bounds = wp_node_bounds(segment, node);
    WpVisitor *visitor = scan->visitor;
    const uint32_t end_row = wp_node_end_row(segment, node), size = end_row - wp_node_first_row(node);
    if (visitor->done || end_row <= visitor->from.row) return true;
    if (settled.circle != WP_COVER_ALL) settled.circle = circle_cover(scan, bounds);
    if (settled.circle == WP_COVER_NONE) return true;
    const WpLook look = settled.all_match ? (WpLook){size, true, node.level == 0, -1} : wp_sieve_look(sieve, node);
    if (!look.at_most || (look.exact && settled.circle == WP_COVER_ALL && visitor->take_box &&
                          visitor->take_box(visitor, bounds->box, look.at_most)))
        return true;
    if (look.listable) {
        uint32_t rows[WP_SIEVE_ROWS_MAX], count = wp_sieve_list(sieve, node, look, rows);
        if (settled.circle != WP_COVER_ALL) count = keep_in_circle(scan, &segment->table, rows, count);
        if (!wp_work_spend(&visitor->meter, look.at_most, error)) return false;
        visitor->take_rows(visitor, bounds->box, &segment->table, rows, count);
        return true;
    }
    settled.all_match = look.exact && look.at_most == size;
    wp_walk_prefetch(segment, node, settled.all_match);
    const uint32_t end = wp_node_children_end(segment, node);
    for (WpNode child = wp_node_first_child(node); child.index < end; child.index++)
        if (!visit(scan, sieve, child, settled, error)) return false;
    return wp_work_spend(&visitor->meter, 1 << WP_FANOUT_BITS, error);
}

bool wp_index_scan(WpIndex *index, const WpQuery *query, WpVisitor *visitor, const WpWatch *watch, GError **error)
{
    Scan scan = {query, wp_ring_at(query->radius_mm), visitor};
    visitor->meter = (WpWorkMeter){watch};
    const WpManifest *manifest = wp_index_manifest(index);
    for (uint32_t part = visitor->from.part; part < manifest->part_count && !visitor->done;
         visitor->from = (WpPosition){++part}) {
        const WpBounds *bounds = wp_index_part_bounds(index, part);
        const WpCover cover = circle_cover(&scan, bounds);
        if (cover == WP_COVER_NONE || wp_filter_excludes(query->filter, bounds->box)) continue;
        if (cover == WP_COVER_ALL && !query->filter->children && visitor->take_box &&
            visitor->take_box(visitor, bounds->box, manifest->parts[part].rows))
            continue;
        const WpSegment *segment = wp_index_segment(index, part, watch, error);
        if (!segment) return false;
        g_auto(WpSieve) sieve = {0};
        wp_sieve_init(&sieve, segment, query->filter, &visitor->meter);
        if (!wp_work_spend(&visitor->meter, 1, error) ||
            !visit(&scan, &sieve, wp_segment_root(segment), (Settled){cover}, error))
            return false;
    }
    return true;
}
