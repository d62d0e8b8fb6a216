#include "export/hbase_stale.h"

static bool advance_past_cell(void *next, const char *key G_GNUC_UNUSED, const char *column G_GNUC_UNUSED,
                              int64_t timestamp, GError **error)
{
    if (timestamp >= INT64_MAX - 1)
        return wp_fail(error, WP_ERROR_CONFLICT,
                       "a cell has the last possible timestamp, so nothing can replace it: drop the table");
    *(int64_t *)next = MAX(*(int64_t *)next, timestamp + 1);
    return true;
}

bool wp_hbase_next_timestamp(const WpExport *export, int64_t *timestamp, GError **error)
{
    *timestamp = g_get_real_time() / 1000;
    return wp_hbase_scan(export->targets->hbase, export->plan->table, advance_past_cell, timestamp, export->deadline,
                         error);
}

/* One pass over the table. */
typedef struct {
    const WpExport *export;
    int64_t timestamp;
    const char *column; /* in base64 */
    bool deletes;
    uint64_t new_rows, stale_cells;
    char *last_deleted;
} Sweep;

static bool visit(void *context, const char *key, const char *column, int64_t timestamp, GError **error)
{
    Sweep *sweep = context;
    const WpExport *export = sweep->export;
    if (timestamp >= sweep->timestamp) {
        sweep->new_rows += g_strcmp0(column, sweep->column) == 0;
        return true;
    }
    sweep->stale_cells++;
    if (!sweep->deletes || g_strcmp0(key, sweep->last_deleted) == 0) return true;
    g_free(sweep->last_deleted);
    sweep->last_deleted = g_strdup(key);
    return wp_hbase_delete_before(export->targets->hbase, export->plan->table, key, sweep->timestamp, export->deadline,
                                  error);
}

static bool run(Sweep *sweep, bool deletes, GError **error)
{
    const WpExport *export = sweep->export;
    sweep->deletes = deletes;
    sweep->new_rows = sweep->stale_cells = 0;
    const bool done = wp_hbase_scan(export->targets->hbase, export->plan->table, visit, sweep, export->deadline, error);
    g_clear_pointer(&sweep->last_deleted, g_free);
    return done;
}

bool wp_hbase_delete_stale(const WpExport *export, int64_t timestamp, const char *column, uint64_t rows, GError **error)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)column, strlen(column));
    Sweep sweep = {.export = export, .timestamp = timestamp, .column = encoded};
    if (!run(&sweep, false, error)) return false;
    if (sweep.new_rows < rows)
        return wp_fail(error, WP_ERROR_BACKEND,
                       "HBase shows only %" G_GUINT64_FORMAT " of the %" G_GUINT64_FORMAT
                       " new rows: check that its clock agrees with this machine's",
                       sweep.new_rows, rows);
    if (!sweep.stale_cells) return true;

    /* The gateway can report a deletion that it did not make, so the table is counted again. */
    if (!run(&sweep, true, error) || !run(&sweep, false, error)) return false;
    if (!sweep.stale_cells) return true;
    return wp_fail(error, WP_ERROR_BACKEND,
                   "the gateway did not delete %" G_GUINT64_FORMAT
                   " old cells, as happens before HBase 2.6 with keys that are not plain text",
                   sweep.stale_cells);
}
