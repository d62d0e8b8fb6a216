#include "geo/corners.h"

typedef struct {
    WpEdgeSearch search;
    const WpShape *shape;
    WpPoint point;
    uint32_t *index;
} CornerSearch;

static bool is_at(const CornerSearch *self, uint32_t index)
{
    if (index >= self->shape->point_count ||
        !wp_point_equal(wp_shape_point(wp_shape_points(self->shape), index), self->point))
        return false;
    *self->index = index;
    return true;
}

static void visit_edge(WpEdgeSearch *search, WpEdge edge G_GNUC_UNUSED, uint32_t path G_GNUC_UNUSED, uint32_t index)
{
    if (is_at((CornerSearch *)search, index) || is_at((CornerSearch *)search, index + 1)) search->limit = 0;
}

bool wp_shape_has_corner(const WpShape *shape, WpPoint point, uint32_t *near)
{
    CornerSearch self = {.search = {.window = wp_box_of_point(point), .visit = visit_edge, .limit = 1},
                         .shape = shape,
                         .point = point,
                         .index = near};
    if (is_at(&self, *near + 1) || is_at(&self, *near - 1) || is_at(&self, *near)) return true;
    wp_shape_search(shape, &self.search);
    return self.search.limit == 0;
}
