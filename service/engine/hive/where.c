/* A query as Hive's SQL. */
#include "base/text.h"
#include "engine/hive/private.h"

#define SPACES "[ \\t\\n\\f\\r]*"

void wp_hive_add_double(double value, WpBytes *sql)
{
    /* Without the D it would be a DECIMAL, and without the brackets a minus after a minus would begin a comment. */
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    wp_bytes_printf(sql, "(%sD)", g_ascii_dtostr(text, sizeof text, value));
}

static void add_between(const char *column, int32_t low_e7, int32_t high_e7, WpBytes *sql)
{
    wp_bytes_printf(sql, "%s >= ", column);
    wp_hive_add_double(wp_degrees(low_e7), sql);
    wp_bytes_printf(sql, " AND %s <= ", column);
    wp_hive_add_double(wp_degrees(high_e7), sql);
}

/* Bare columns against constants, which is what lets Parquet skip row groups. */
static void add_extent(const WpExtent *extent, WpBytes *sql)
{
    for (unsigned i = 0; i < extent->count; i++) {
        wp_bytes_add_text(sql, i ? " OR (" : "((");
        add_between("lat", extent->boxes[i].south, extent->boxes[i].north, sql);
        wp_bytes_add_text(sql, " AND ");
        add_between("lon", extent->boxes[i].west, extent->boxes[i].east, sql);
        wp_bytes_add_byte(sql, ')');
    }
    wp_bytes_add_byte(sql, ')');
}

static void add_tag_value(const char *key, WpBytes *sql)
{
    wp_bytes_add_text(sql, "tags[");
    wp_hive_add_literal(sql, wp_span_of_text(key));
    wp_bytes_add_byte(sql, ']');
}

/* Java's regular expression for exactly this character. */
static void add_pattern_character(const char *at, WpBytes *pattern)
{
    wp_bytes_printf(pattern, g_ascii_isalnum(*at) ? "%c" : "\\x{%x}", g_utf8_get_char(at));
}

static void add_tag(const WpFilter *tag, WpBytes *sql)
{
    wp_bytes_add_byte(sql, '(');
    add_tag_value(tag->key, sql);
    wp_bytes_add_text(sql, tag->values ? " IN (" : " IS NOT NULL");
    g_auto(WpBytes) items = {0};
    for (GStrv value = tag->values; value && *value; value++) {
        wp_hive_add_literal(sql, wp_span_of_text(*value));
        wp_bytes_add_text(sql, value[1] ? ", " : ")");
        if (strchr(*value, ';')) continue; /* it can only be a whole value */
        if (items.size) wp_bytes_add_byte(&items, '|');
        for (const char *at = *value; *at; at = g_utf8_next_char(at))
            add_pattern_character(at, &items);
    }
    if (items.size) {
        g_autofree char *pattern =
            g_strdup_printf("(?s)\\A(?:.*;)?" SPACES "(?:%s)" SPACES "(?:;.*)?\\z", wp_bytes_text(&items));
        wp_bytes_add_text(sql, " OR ");
        add_tag_value(tag->key, sql);
        wp_bytes_add_text(sql, " RLIKE ");
        wp_hive_add_literal(sql, wp_span_of_text(pattern));
    }
    wp_bytes_add_byte(sql, ')');
}

static void add_filter(const WpFilter *filter, WpBytes *sql)
{
    switch (filter->type) {
    case WP_FILTER_AND:
        for (const WpFilter *child = filter->children; child; child = child->next) {
            wp_bytes_add_text(sql, " AND ");
            add_filter(child, sql);
        }
        break;
    case WP_FILTER_TAG:
        add_tag(filter, sql);
        break;
    case WP_FILTER_TEXT:
        /* Not LIKE, which cannot express a backslash before a wildcard. */
        wp_bytes_add_text(sql, *filter->text ? "instr(search, " : "search IS NOT NULL");
        if (!*filter->text) break;
        wp_hive_add_literal(sql, wp_span_of_text(filter->text));
        wp_bytes_add_text(sql, ") > 0");
        break;
    case WP_FILTER_BOX:
        add_extent(&filter->extent, sql);
        break;
    }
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

static void add_cells(const WpHiveBand *band, double from, double to, WpBytes *sql)
{
    /* No cell has an empty name. It keeps the list from being empty, so that Hive is asked even then. */
    wp_bytes_add_text(sql, " WHERE cell IN (''");
    for (const WpPartInfo *part = band->manifest->parts; part < band->manifest->parts + band->manifest->part_count;
         part++) {
        const WpBounds bounds = wp_bounds_of(part->box);
        if (wp_bounds_nearest(&bounds, &band->query->origin) <= to &&
            wp_bounds_farthest(&bounds, &band->query->origin) >= from &&
            !wp_filter_excludes(band->query->filter, part->box))
            wp_bytes_printf(sql, ", '%s'", part->cell);
    }
    wp_bytes_add_byte(sql, ')');
}

void wp_hive_add_source(const WpHiveEngine *self, const WpHiveBand *band, WpBytes *sql)
{
    const WpOrigin *origin = &band->query->origin;
    const double from = wp_ring_at(band->from_mm).below, to = wp_ring_at(band->to_mm).above;
    wp_bytes_add_text(sql, " FROM ");
    wp_hive_add_table(self, band->manifest, sql);
    add_cells(band, from, to, sql);
    if (band->to_mm < WP_ANYWHERE_MM) {
        const WpExtent extent = wp_extent_around(origin, band->to_mm);
        wp_bytes_add_text(sql, " AND ");
        add_extent(&extent, sql);
    }
    add_filter(band->query->filter, sql);
    if (band->from_mm <= 0 && band->to_mm >= WP_ANYWHERE_MM) return;
    wp_bytes_add_text(sql, " AND ");
    wp_hive_add_haversine(origin, sql);
    wp_bytes_add_text(sql, " BETWEEN ");
    wp_hive_add_double(MIN(from, 2), sql);
    wp_bytes_add_text(sql, " AND ");
    wp_hive_add_double(MIN(to, 2), sql);
}
