#include "http/query_request.h"
#include "http/reply.h"
#include "http/routes/handlers.h"

static const char *read_statement(json_t *body, GError **error)
{
    const char *sql = wp_json_text(body, "sql");
    if (!sql || json_object_size(body) != 1)
        wp_error_set(error, WP_ERROR_INVALID,
                     "sql: the body is {\"sql\": \"SELECT ...\"} and nothing else; engine and f go in the URL");
    else if (strlen(sql) > WP_SQL_MAX)
        wp_error_set(error, WP_ERROR_TOO_LARGE, "sql: the statement is over the limit of %d bytes", WP_SQL_MAX);
    else
        return sql;
    return NULL;
}

bool wp_handle_sql(WpRequest *request, GError **error)
{
    const WpApi *api = request->api;
    WpEngine *engine;
    if (!wp_engine_choose(request, wp_request_parameter(request, "engine"), &engine, error)) return false;
    if (engine == api->hive_engine && !(api->hive_sql && request->has_token))
        return wp_fail(error, WP_ERROR_FORBIDDEN,
                       "a SELECT can run code on the Hive server, so /sql reaches it only with --hive-sql and a token. "
                       "Add engine=local to use SQLite");
    g_autoptr(json_t) body =
        wp_watch_may_block(&request->watch, error) ? wp_json_parse(wp_bytes_span(&request->body), error) : NULL;
    const char *sql = body ? read_statement(body, error) : NULL;
    if (!sql) return false;

    g_autoptr(GPtrArray) versions = wp_catalog_pin_all(api->catalog);
    g_autofree WpIndex **indexes = g_new(WpIndex *, versions->len);
    for (unsigned i = 0; i < versions->len; i++)
        indexes[i] = ((WpVersion *)versions->pdata[i])->index;
    WpGrid grid = wp_reply_grid(request);
    if (!grid.csv) wp_bytes_printf(grid.out, "{\"engine\":\"%s\",", engine->name);
    if (!engine->sql(engine, &(WpSqlWorld){indexes, versions->len, wp_region_sets_source(api->region_sets)}, sql, &grid,
                     &request->watch, error))
        return false;
    wp_grid_end(&grid);
    if (!grid.csv) wp_bytes_add_text(grid.out, "}\n");
    return true;
}
