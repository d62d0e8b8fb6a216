/* An aggregate starts a Tez job, which takes seconds. So rows are fetched and counted here, unless they are many. */
#include "base/text.h"
#include "cluster/hive/engine/private.h"

enum { FETCH_ROWS_MAX = 100000 };

typedef struct {
    WpHiveEngine *engine;
    WpHiveBand band;
    WpTally *tally;
    uint64_t rows;
} Count;

static bool read_value(const WpHiveRows *rows, size_t row, size_t column, WpSpan *value, GError **error)
{
    const WpHiveValue cell = wp_hive_value(rows, row, column);
    *value = cell.type == WP_HIVE_TEXT ? cell.bytes : (WpSpan){0};
    return wp_text_is_clean(cell.bytes) || wp_fail(error, WP_ERROR_BACKEND, "Hive gave text that is not UTF-8");
}

static bool take_places(void *context, const WpHiveRows *rows, GError **error)
{
    Count *count = context;
    count->rows += rows->count;
    for (size_t row = 0; row < rows->count; row++) {
        WpPoint point;
        WpSpan value;
        if (!wp_hive_read_point(rows, row, 0, &point, error) || !read_value(rows, row, 2, &value, error)) return false;
        if (wp_hive_band_holds(&count->band, point)) wp_tally_add(count->tally, wp_box_of_point(point), value, 1);
    }
    return true;
}

static bool take_sums(void *context, const WpHiveRows *rows, GError **error)
{
    for (size_t row = 0; row < rows->count; row++) {
        WpSpan value;
        if (!read_value(rows, row, 1, &value, error)) return false;
        wp_tally_add(((Count *)context)->tally, WP_BOX_WORLD, value, wp_hive_value(rows, row, 0).integer);
    }
    return true;
}

typedef enum { FETCH_SOME, FETCH_ALL, FETCH_EDGE, SUM_INSIDE } Step;

static bool run_step(Count *count, Step step, const WpWatch *watch, GError **error)
{
    const char *key = count->tally->key;
    g_auto(WpBytes) sql = {0};
    wp_bytes_add_text(&sql, step == SUM_INSIDE ? "SELECT count(id)" : "SELECT lat, lon");
    if (key) {
        wp_bytes_add_text(&sql, ", ");
        wp_hive_add_tag_value(key, &sql);
    }
    wp_hive_add_source(count->engine, &count->band, &sql);
    if (step >= FETCH_EDGE && count->band.to_mm < WP_ANYWHERE_MM) {
        wp_bytes_add_text(&sql, " AND ");
        wp_hive_add_haversine(&count->band.query->origin, &sql);
        wp_bytes_add_text(&sql, step == FETCH_EDGE ? " >= " : " < ");
        wp_hive_add_double(wp_ring_at(count->band.to_mm).below, &sql);
    }
    if (step == FETCH_SOME) wp_bytes_printf(&sql, " LIMIT %d", FETCH_ROWS_MAX + 1);
    if (step == SUM_INSIDE && key) {
        wp_bytes_add_text(&sql, " GROUP BY ");
        wp_hive_add_tag_value(key, &sql);
    }
    const WpHiveStatement statement = {wp_bytes_text(&sql), NULL, step == SUM_INSIDE ? take_sums : take_places, count};
    return wp_hive_select(count->engine, &count->band, statement, watch, error);
}

static bool needs_polygons(const WpQuery *query, const WpTally *tally)
{
    for (const WpFilter *filter = query->filter->children; filter; filter = filter->next)
        if (filter->type == WP_FILTER_WITHIN) return true;
    return tally->regions != NULL;
}

bool wp_hive_count(WpEngine *engine, WpVersion *version, const WpQuery *query, WpTally *tally, const WpWatch *watch,
                   GError **error)
{
    if (!wp_watch_may_block(watch, error)) return false;
    Count count = {(WpHiveEngine *)engine, {version->manifest, query, 0, query->radius_mm}, tally};
    if (needs_polygons(query, tally)) return run_step(&count, FETCH_ALL, watch, error);
    const bool has_edge = query->radius_mm < WP_ANYWHERE_MM;
    if (has_edge || query->filter->children || version->manifest->places <= FETCH_ROWS_MAX) {
        if (!run_step(&count, FETCH_SOME, watch, error)) return false;
        if (count.rows <= FETCH_ROWS_MAX) return true;
        wp_tally_reset(tally);
    }
    /* Tez counts what is surely inside the circle. What lies within a hair of its edge is decided here. */
    return run_step(&count, SUM_INSIDE, watch, error) && (!has_edge || run_step(&count, FETCH_EDGE, watch, error));
}
