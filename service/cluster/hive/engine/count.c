/* An aggregate starts a Tez job, which takes seconds. So rows are fetched and counted here, unless they are many. */
#include "base/text.h"
#include "cluster/hive/engine/private.h"

enum { FETCH_ROWS_MAX = 100000 };

typedef struct {
    WpHiveEngine *engine;
    WpHiveRange range;
    WpGroupCounts *counts;
    uint64_t rows;
    bool measures_shapes; /* the circle's edge is tested against shapes, which only C can do */
} Count;

static bool read_value(const WpHiveRows *rows, size_t row, size_t column, WpSpan *value, GError **error)
{
    const WpHiveValue cell = wp_hive_value(rows, row, column);
    *value = cell.type == WP_HIVE_TEXT ? cell.bytes : (WpSpan){0};
    return wp_text_is_clean(cell.bytes) || wp_fail(error, WP_ERROR_BACKEND, "Hive gave text that is not UTF-8");
}

static bool take_points(void *context, const WpHiveRows *rows, GError **error)
{
    Count *count = context;
    count->rows += rows->count;
    for (size_t row = 0; row < rows->count; row++) {
        WpPoint point;
        WpSpan value;
        if (!wp_hive_read_point(rows, row, 0, &point, error) || !read_value(rows, row, 2, &value, error)) return false;
        if (wp_hive_range_contains(&count->range, point))
            wp_group_counts_add(count->counts, wp_box_of_point(point), value, 1);
    }
    return true;
}

static bool take_sums(void *context, const WpHiveRows *rows, GError **error)
{
    for (size_t row = 0; row < rows->count; row++) {
        WpSpan value;
        if (!read_value(rows, row, 1, &value, error)) return false;
        wp_group_counts_add(((Count *)context)->counts, WP_BOX_WORLD, value, wp_hive_value(rows, row, 0).integer);
    }
    return true;
}

static bool take_places(void *context, const WpHiveRows *rows, GError **error)
{
    const Count *count = context;
    const WpQuery *query = count->range.query;
    WpGroupCounts *counts = count->counts;
    g_autoptr(WpBatchBuilder) builder = wp_batch_builder_new();
    if (!wp_hive_read_places(rows, builder, error)) return false;
    const WpBatch *batch = wp_batch_builder_view(builder);
    const uint32_t key = counts->key ? wp_dictionary_find(&batch->keys, wp_span_of_text(counts->key)) : WP_ABSENT;
    for (uint32_t row = 0; row < batch->rows; row++)
        if (wp_filter_matches(query->filter, batch, row, &(WpWorkMeter){0}) &&
            wp_batch_distance_mm(batch, row, &query->origin) <= query->radius_mm)
            wp_group_counts_add_row(counts, batch, row, key);
    return true;
}

/* Fetches whole places and counts them here: all the candidates, or only those that have a shape. */
static bool count_places(Count *count, bool only_shapes, const WpDeadline *deadline, GError **error)
{
    const WpHiveDialect *dialect = wp_hive_dialect(count->engine->hive, deadline, error);
    if (!dialect) return false;
    g_auto(WpBytes) sql = {0};
    wp_hive_add_place_columns(dialect,
                              count->counts->key || count->counts->by_category || count->range.query->filter->children,
                              false, count->measures_shapes, &sql);
    wp_hive_add_from_where(count->engine, &count->range, &sql);
    if (only_shapes) wp_bytes_add_text(&sql, " AND bbox.xmin IS NOT NULL");
    return wp_hive_select(count->engine, &count->range,
                          (WpHiveStatement){.sql = wp_bytes_text(&sql), .take_rows = take_places, .context = count},
                          deadline, error);
}

typedef enum {
    FETCH_SOME, /* fetches up to one row over FETCH_ROWS_MAX, which shows whether there are more */
    FETCH_ALL,
    FETCH_EDGE, /* fetches the rows so near the circle's edge that Hive's rounding could misjudge them */
    SUM_INSIDE, /* lets Hive count the rows that are surely inside the circle */
} Step;

static bool run_step(Count *count, Step step, const WpDeadline *deadline, GError **error)
{
    const char *key = count->counts->key;
    g_auto(WpBytes) sql = {0};
    wp_bytes_add_text(&sql, step == SUM_INSIDE ? "SELECT count(id)" : "SELECT lat, lon");
    if (key) {
        wp_bytes_add_text(&sql, ", ");
        wp_hive_add_tag_value(key, &sql);
    }
    wp_hive_add_from_where(count->engine, &count->range, &sql);
    if (count->measures_shapes) wp_bytes_add_text(&sql, " AND bbox.xmin IS NULL");
    if (step >= FETCH_EDGE && count->range.to_mm < WP_ANYWHERE_MM) {
        wp_bytes_add_text(&sql, " AND ");
        wp_hive_add_haversine(&count->range.query->origin, &sql);
        wp_bytes_add_text(&sql, step == FETCH_EDGE ? " >= " : " < ");
        wp_hive_add_double(wp_haversine_range_at(count->range.to_mm).below, &sql);
    }
    if (step == FETCH_SOME) wp_bytes_printf(&sql, " LIMIT %d", FETCH_ROWS_MAX + 1);
    if (step == SUM_INSIDE && key) {
        wp_bytes_add_text(&sql, " GROUP BY ");
        wp_hive_add_tag_value(key, &sql);
    }
    const WpHiveStatement statement = {
        .sql = wp_bytes_text(&sql), .take_rows = step == SUM_INSIDE ? take_sums : take_points, .context = count};
    return wp_hive_select(count->engine, &count->range, statement, deadline, error);
}

static bool has_filter(const WpQuery *query, WpFilterType type)
{
    for (const WpFilter *filter = query->filter->children; filter; filter = filter->next)
        if (filter->type == type) return true;
    return false;
}

/* Counts the rows that are measured by their points, and not by their shapes. */
static bool count_points(Count *count, const WpDeadline *deadline, GError **error)
{
    const WpQuery *query = count->range.query;
    if (count->counts->regions || has_filter(query, WP_FILTER_WITHIN))
        return run_step(count, FETCH_ALL, deadline, error);
    const bool has_edge = query->radius_mm < WP_ANYWHERE_MM;
    if (has_edge || query->filter->children || count->range.layer->rows <= FETCH_ROWS_MAX) {
        if (!run_step(count, FETCH_SOME, deadline, error)) return false;
        if (count->rows <= FETCH_ROWS_MAX) return true;
        wp_group_counts_reset(count->counts);
    }
    /* Tez counts what is surely inside the circle. What lies within a hair of its edge is decided here. */
    return run_step(count, SUM_INSIDE, deadline, error) && (!has_edge || run_step(count, FETCH_EDGE, deadline, error));
}

bool wp_hive_count(WpEngine *engine, WpVersion *version, const WpQuery *query, WpGroupCounts *counts,
                   const WpDeadline *deadline, GError **error)
{
    if (!wp_deadline_may_block(deadline, error)) return false;
    const WpLayerInfo *layer = &version->manifest->layers[query->layer];
    Count count = {.engine = (WpHiveEngine *)engine,
                   .range = {.layer = layer, .query = query, .from_mm = 0, .to_mm = query->radius_mm},
                   .counts = counts,
                   .measures_shapes = layer->has_shapes && query->radius_mm < WP_ANYWHERE_MM};
    if (counts->by_category || has_filter(query, WP_FILTER_CATEGORY) || has_filter(query, WP_FILTER_OPEN))
        return count_places(&count, false, deadline, error);
    return count_points(&count, deadline, error) &&
           (!count.measures_shapes || count_places(&count, true, deadline, error));
}
