/* An aggregate starts a Tez job, which takes seconds. So positions are fetched and counted here, unless they are many.
 */
#include "engine/hive/private.h"

enum { FETCH_ROWS_MAX = 100000 };

typedef struct {
    const WpQuery *query;
    uint64_t rows, count;
} Tally;

static bool take_points(void *context, const WpHiveRows *rows, GError **error)
{
    Tally *tally = context;
    tally->rows += rows->count;
    for (size_t row = 0; row < rows->count; row++) {
        WpPoint point;
        if (!wp_hive_read_point(rows, row, 0, &point, error)) return false;
        tally->count += wp_distance_mm(&tally->query->origin, point) <= tally->query->radius_mm;
    }
    return true;
}

static bool take_sum(void *context, const WpHiveRows *rows, GError **error G_GNUC_UNUSED)
{
    ((Tally *)context)->count += wp_hive_value(rows, 0, 0).integer;
    return true;
}

/* Counts in Tez what is surely inside the circle, and here what lies within a hair of its edge. */
static bool count_many(WpHiveEngine *self, const WpHiveBand *band, Tally *tally, const WpWatch *watch, GError **error)
{
    const bool has_edge = band->to_mm < WP_ANYWHERE_MM;
    for (int edge = 0; edge <= has_edge; edge++) {
        g_auto(WpBytes) sql = {0};
        wp_bytes_add_text(&sql, edge ? "SELECT lat, lon" : "SELECT count(id)");
        wp_hive_add_source(self, band, &sql);
        if (has_edge) {
            wp_bytes_add_text(&sql, " AND ");
            wp_hive_add_haversine(&band->query->origin, &sql);
            wp_bytes_add_text(&sql, edge ? " >= " : " < ");
            wp_hive_add_double(wp_ring_at(band->to_mm).below, &sql);
        }
        const WpHiveStatement statement = {wp_bytes_text(&sql), NULL, edge ? take_points : take_sum, tally};
        if (!wp_hive_select(self, band->manifest, statement, watch, error)) return false;
    }
    return true;
}

bool wp_hive_count(WpEngine *engine, WpVersion *version, const WpQuery *query, uint64_t *count, const WpWatch *watch,
                   GError **error)
{
    WpHiveEngine *self = (WpHiveEngine *)engine;
    if (!wp_watch_may_block(watch, error)) return false;
    const WpHiveBand band = {version->manifest, query, 0, query->radius_mm};
    const bool all = !query->filter->children && query->radius_mm >= WP_ANYWHERE_MM;
    Tally tally = {query, all ? version->manifest->places : 0};
    if (tally.rows <= FETCH_ROWS_MAX) {
        g_auto(WpBytes) sql = {0};
        wp_bytes_add_text(&sql, "SELECT lat, lon");
        wp_hive_add_source(self, &band, &sql);
        wp_bytes_printf(&sql, " LIMIT %d", FETCH_ROWS_MAX + 1);
        tally.rows = 0;
        if (!wp_hive_select(self, band.manifest, (WpHiveStatement){wp_bytes_text(&sql), NULL, take_points, &tally},
                            watch, error))
            return false;
    }
    if (tally.rows > FETCH_ROWS_MAX) {
        tally.count = 0;
        if (!count_many(self, &band, &tally, watch, error)) return false;
    }
    *count = tally.count;
    return true;
}
