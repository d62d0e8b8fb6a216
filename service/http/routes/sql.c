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
        wp_deadline_may_block(&request->deadline, error) ? wp_json_parse(wp_bytes_span(&request->body), error) : NULL;
    const char *sql = body ? read_statement(body, error) : NULL;
    if (!sql) return false;

    g_autoptr(GPtrArray) versions = wp_catalog_pin_all(api->catalog, &request->rights);
    WP_AUTO_VECTOR WP_VECTOR(WpIndex *) indexes = {0};
    for (unsigned i = 0; i < versions->len; i++) {
        const WpVersion *version = versions->pdata[i];
        if (engine == api->hive_engine && version->manifest->pending_changes &&
            strcasestr(sql, version->manifest->dataset))
            return wp_fail(
                error, WP_ERROR_BUSY,
                "Hive lacks the latest changes of %s until their checkpoint: ask again later, or add engine=local",
                version->manifest->dataset);
        for (WpLayer layer = 0; layer < version->manifest->layer_count; layer++)
            wp_vector_push(&indexes, version->indexes[layer]);
    }
    WpResultWriter result = wp_reply_result(request);
    if (!result.csv) wp_bytes_printf(result.out, "{\"engine\":\"%s\",", engine->name);
    if (!engine->sql(engine,
                     &(WpSqlCatalog){.indexes = indexes.items,
                                     .index_count = indexes.count,
                                     .regions = wp_region_sets_source(api->region_sets)},
                     sql, &result, &request->deadline, error))
        return false;
    wp_result_end(&result);
    if (!result.csv) wp_bytes_add_text(result.out, "}\n");
    return true;
}
