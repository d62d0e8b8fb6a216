#include "world/countries.h"
#include "geo/shape.h"

const char *wp_country_at(WpPoint point)
{
    const WpBox spot = wp_box_of_point(point);
    for (const WpCountryPolygon *polygon = wp_country_polygons; polygon->shape; polygon++)
        if (wp_boxes_meet(polygon->box, spot) &&
            wp_shape_cover((const WpShape *)polygon->shape, spot) != WP_COVERAGE_NONE)
            return polygon->code;
    return NULL;
}
