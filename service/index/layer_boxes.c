#include "index/layer_boxes.h"

static bool may_shrink(WpBox box, WpBox gained, WpBox lost)
{
    return !wp_box_is_empty(lost) &&
           ((lost.west == box.west && gained.west > box.west) ||
            (lost.south == box.south && gained.south > box.south) ||
            (lost.east == box.east && gained.east < box.east) || (lost.north == box.north && gained.north < box.north));
}

static void set_boxes(WpLayerInfo *layer, WpLayerBoxes boxes)
{
    layer->box = boxes.points;
    layer->shapes_box = boxes.shapes;
    layer->has_shapes = !wp_box_is_empty(boxes.shapes);
}

bool wp_layer_boxes_apply(WpLayerInfo *layer, WpLayerBoxes gained, WpLayerBoxes lost)
{
    set_boxes(layer,
              (WpLayerBoxes){wp_box_union(layer->box, gained.points), wp_box_union(layer->shapes_box, gained.shapes)});
    return !may_shrink(layer->box, gained.points, lost.points) &&
           !may_shrink(layer->shapes_box, gained.shapes, lost.shapes);
}

static bool measure(WpIndex *index, const WpIndexNode *node, WpLayerBoxes *boxes, const WpDeadline *deadline,
                    GError **error)
{
    const WpLayerInfo *layer = wp_index_layer(index);
    const uint32_t part = node->first >> WP_SEGMENT_BITS;
    const bool is_whole = wp_index_node_rows(index, node) == node->rows;
    if (is_whole && part < layer->part_count && node->last - node->first + 1 == WP_PART_SEGMENTS_MAX) {
        *boxes = (WpLayerBoxes){wp_box_union(boxes->points, layer->parts[part].box),
                                wp_box_union(boxes->shapes, layer->parts[part].shapes_box)};
    } else if (is_whole && !layer->has_shapes) {
        boxes->points = wp_box_union(boxes->points, node->bounds.box);
    } else if (wp_index_node_is_segment(node)) {
        const WpSegment *segment = wp_index_segment(index, node, deadline, error);
        const WpGoneRows *gone = wp_index_gone(index, node->first);
        if (!segment) return false;
        for (uint32_t row = 0; row < segment->batch.rows; row++)
            if (!wp_row_is_gone(gone, row))
                wp_layer_boxes_add(boxes, segment->batch.points[row], wp_batch_shape(&segment->batch, row));
    } else {
        const WpIndexNode *children = wp_index_children(index, node, deadline, error);
        for (uint32_t i = 0; children && i < node->child_count; i++)
            if (!measure(index, &children[i], boxes, deadline, error)) return false;
        return children != NULL;
    }
    return true;
}

bool wp_layer_boxes_measure(WpIndex *index, WpLayerInfo *layer, const WpDeadline *deadline, GError **error)
{
    WpLayerBoxes boxes = WP_LAYER_BOXES_EMPTY;
    if (wp_index_root(index) && !measure(index, wp_index_root(index), &boxes, deadline, error)) return false;
    set_boxes(layer, boxes);
    return true;
}
