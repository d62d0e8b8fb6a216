/* The ways and relations that are drawn through a point. */

#include "geo/corners.h"
#include "index/queries.h"

static void look_in_segment(const WpSegment *segment, const WpGoneRows *gone, WpTreeNode node, WpPoint point,
                            WpI64Vector ids[WP_KIND_ROW])
{
    if (!wp_box_contains(*wp_tree_node_bounds(segment, node), wp_box_of_point(point))) return;
    if (node.level) {
        for (WpTreeNode child = wp_tree_node_first_child(node); child.index < wp_tree_node_children_end(segment, node);
             child.index++)
            look_in_segment(segment, gone, child, point, ids);
        return;
    }
    const WpBatch *batch = &segment->batch;
    for (uint32_t row = wp_tree_node_first_row(node); row < wp_tree_node_end_row(segment, node); row++) {
        if (!wp_box_contains(wp_segment_row_box(segment, row), wp_box_of_point(point)) || wp_row_is_gone(gone, row))
            continue;
        const WpKind kind = wp_batch_kind(batch, row);
        const WpShape *shape = wp_batch_shape(batch, row);
        if ((kind == WP_KIND_WAY || kind == WP_KIND_RELATION) &&
            (!shape || wp_shape_has_corner(shape, point, &(uint32_t){0})))
            wp_vector_push(&ids[kind], wp_batch_id(batch, row));
    }
}

static bool look_beneath(WpIndex *index, const WpIndexNode *node, WpPoint point, WpI64Vector ids[WP_KIND_ROW],
                         const WpDeadline *deadline, GError **error)
{
    if (!wp_box_contains(node->bounds.box, wp_box_of_point(point))) return true;
    if (wp_index_node_is_segment(node)) {
        const WpSegment *segment = wp_index_segment(index, node, deadline, error);
        if (segment) look_in_segment(segment, wp_index_gone(index, segment->id), wp_segment_root(segment), point, ids);
        return segment != NULL;
    }
    const WpIndexNode *children = wp_index_children(index, node, deadline, error);
    for (uint32_t i = 0; children && i < node->child_count; i++)
        if (!look_beneath(index, &children[i], point, ids, deadline, error)) return false;
    return children != NULL;
}

bool wp_index_find_through(WpIndex *index, WpPoint point, WpI64Vector ids[WP_KIND_ROW], const WpDeadline *deadline,
                           GError **error)
{
    const WpIndexNode *root = wp_index_root(index);
    return !root || look_beneath(index, root, point, ids, deadline, error);
}
