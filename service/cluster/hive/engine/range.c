/* Where a query looks, as Hive's SQL. */
#include "cluster/hive/engine/private.h"

void wp_hive_add_double(double value, WpBytes *sql)
{
    /* Without the D it would be a DECIMAL, and without the brackets a minus after a minus would begin a comment. */
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    wp_bytes_printf(sql, "(%sD)", g_ascii_dtostr(text, sizeof text, value));
}

static void add_overlap(const char *low, const char *high, int32_t low_e7, int32_t high_e7, WpBytes *sql)
{
    wp_bytes_printf(sql, "%s >= ", high);
    wp_hive_add_double(wp_degrees(low_e7), sql);
    wp_bytes_printf(sql, " AND %s <= ", low);
    wp_hive_add_double(wp_degrees(high_e7), sql);
}

/* Bare columns against constants, which is what lets Parquet skip row groups. */
static void add_boxes(const WpExtent *extent, bool of_shapes, WpBytes *sql)
{
    for (unsigned i = 0; i < extent->count; i++) {
        const WpBox box = extent->boxes[i];
        wp_bytes_add_text(sql, i ? " OR (" : "((");
        add_overlap(of_shapes ? "bbox.ymin" : "lat", of_shapes ? "bbox.ymax" : "lat", box.south, box.north, sql);
        wp_bytes_add_text(sql, " AND ");
        add_overlap(of_shapes ? "bbox.xmin" : "lon", of_shapes ? "bbox.xmax" : "lon", box.west, box.east, sql);
        wp_bytes_add_byte(sql, ')');
    }
    wp_bytes_add_byte(sql, ')');
}

void wp_hive_add_extent(const WpExtent *extent, bool by_shape, WpBytes *sql)
{
    wp_bytes_add_text(sql, by_shape ? "(" : "");
    add_boxes(extent, false, sql);
    if (!by_shape) return;
    wp_bytes_add_text(sql, " OR ");
    add_boxes(extent, true, sql);
    wp_bytes_add_byte(sql, ')');
}

void wp_hive_add_haversine(const WpOrigin *origin, WpBytes *sql)
{
    wp_bytes_add_text(sql, "(pow(sin(radians(lat - ");
    wp_hive_add_double(origin->lat, sql);
    wp_bytes_add_text(sql, ") / 2), 2) + ");
    wp_hive_add_double(origin->lat_angle.cos, sql);
    wp_bytes_add_text(sql, " * cos(radians(lat)) * pow(sin(radians(lon - ");
    wp_hive_add_double(origin->lon, sql);
    wp_bytes_add_text(sql, ") / 2), 2))");
}

bool wp_hive_range_touches(const WpHiveRange *range, const WpPartInfo *part)
{
    const WpBox box = wp_part_bounds(part);
    const WpSphereBox bounds = wp_sphere_box_of(box);
    const WpOrigin *origin = &range->query->origin;
    return wp_sphere_box_nearest(&bounds, origin) <= wp_haversine_range_at(range->to_mm).above &&
           wp_sphere_box_farthest(&bounds, origin) >= wp_haversine_range_at(range->from_mm).below &&
           !wp_filter_excludes(range->query->filter, box);
}

static void add_cells(const WpHiveRange *range, WpBytes *sql)
{
    /* No cell has an empty name. It keeps the list from being empty, so that Hive is asked even then. */
    wp_bytes_add_text(sql, " WHERE cell IN (''");
    for (const WpPartInfo *part = range->layer->parts; part < range->layer->parts + range->layer->part_count; part++)
        if (wp_hive_range_touches(range, part)) wp_bytes_printf(sql, ", '%s'", part->cell);
    wp_bytes_add_byte(sql, ')');
}

void wp_hive_add_from_where(const WpHiveEngine *self, const WpHiveRange *range, WpBytes *sql)
{
    const WpOrigin *origin = &range->query->origin;
    const double from = wp_haversine_range_at(range->from_mm).below, to = wp_haversine_range_at(range->to_mm).above;
    wp_bytes_add_text(sql, " FROM ");
    wp_hive_tables_add_name(self->tables, range->layer, sql);
    add_cells(range, sql);
    if (range->to_mm < WP_ANYWHERE_MM) {
        const WpExtent extent = wp_extent_around(origin, range->to_mm);
        wp_bytes_add_text(sql, " AND ");
        wp_hive_add_extent(&extent, range->layer->has_shapes, sql);
    }
    if (range->query->filter->children) {
        wp_bytes_add_text(sql, " AND ");
        wp_hive_add_filter(range->query->filter, range->layer->has_shapes, sql);
    }
    if (range->from_mm <= 0 && range->to_mm >= WP_ANYWHERE_MM) return;
    wp_bytes_add_text(sql, range->layer->has_shapes ? " AND (bbox.xmin IS NOT NULL OR " : " AND (");
    wp_hive_add_haversine(origin, sql);
    wp_bytes_add_text(sql, " BETWEEN ");
    wp_hive_add_double(MIN(from, 2), sql);
    wp_bytes_add_text(sql, " AND ");
    wp_hive_add_double(MIN(to, 2), sql);
    wp_bytes_add_byte(sql, ')');
}

bool wp_hive_range_contains(const WpHiveRange *range, WpPoint point)
{
    const int64_t distance_mm = wp_distance_mm(&range->query->origin, point);
    return distance_mm >= range->from_mm && distance_mm <= range->to_mm &&
           !wp_filter_excludes(range->query->filter, wp_box_of_point(point));
}
