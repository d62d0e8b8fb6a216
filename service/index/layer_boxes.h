/* Keeps the boxes around a layer's points and shapes exact while rows come and go. */
#pragma once
#include "index/index.h"

/* The boxes around some rows. */
typedef struct {
    WpBox points, shapes;
} WpLayerBoxes;

#define WP_LAYER_BOXES_EMPTY ((WpLayerBoxes){WP_BOX_EMPTY, WP_BOX_EMPTY})

static inline void wp_layer_boxes_add(WpLayerBoxes *boxes, WpPoint point, const WpShape *shape)
{
    boxes->points = wp_box_union(boxes->points, wp_box_of_point(point));
    if (shape) boxes->shapes = wp_box_union(boxes->shapes, shape->box);
}

/* Widens the layer's boxes by those of the rows that it gains. Returns false if they may now be too wide,
 * since the lost rows reached an edge. */
bool wp_layer_boxes_apply(WpLayerInfo *layer, WpLayerBoxes gained, WpLayerBoxes lost);

/* Finds them anew, from the layer's index with the changes. */
WP_MUST_USE bool wp_layer_boxes_measure(WpIndex *index, WpLayerInfo *layer, const WpDeadline *deadline, GError **error);
