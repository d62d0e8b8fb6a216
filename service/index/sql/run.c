#include "index/sql/private.h"

enum { STEPS_BETWEEN_CHECKS = 500 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)

static int authorize(void *data G_GNUC_UNUSED, int action, const char *first, const char *second,
                     const char *database G_GNUC_UNUSED, const char *view G_GNUC_UNUSED)
{
    if (action == SQLITE_FUNCTION)
        return g_str_equal(second, "load_extension") || g_str_equal(second, "fts3_tokenizer") ? SQLITE_DENY : SQLITE_OK;
    /* Declaring a virtual table's columns is asked about as an update of the schema, which never runs. */
    const bool declares = action == SQLITE_UPDATE && g_str_equal(first, "sqlite_master");
    return declares || action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ? SQLITE_OK
                                                                                                      : SQLITE_DENY;
}

static int check_deadline(void *data)
{
    WpSqlRun *run = data;
    return run->error || !wp_deadline_check(run->deadline, &run->error);
}

static void restrict_connection(sqlite3 *db, WpSqlRun *run)
{
    /* Sorts stay in memory, where the limit sees them. */
    sqlite3_exec(db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
    sqlite3_drop_modules(db, (const char *[]){"json_each", "json_tree", NULL});
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    /* Otherwise a misspelt "column" would pass for a string. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    /* The deadline is checked between steps, so no one function call may take long. */
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, WP_SQL_VALUE_MAX);
    wp_sql_add_guards(db, run);
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, check_deadline, run);
    sqlite3_set_authorizer(db, authorize, NULL);
}

static bool fail_from_sqlite(sqlite3 *db, WpSqlRun *run, GError **error)
{
    const int status = sqlite3_errcode(db);
    if (check_deadline(run)) return wp_fail_with(error, &run->error);
    if (status == SQLITE_NOMEM)
        return wp_fail(error, WP_ERROR_INVALID, "sql: the statement needs more than the limit of 256 MiB of memory");
    return wp_fail(error, WP_ERROR_INVALID, "sql: %s%s", sqlite3_errmsg(db),
                   status == SQLITE_AUTH     ? ": only a SELECT may run"
                   : status == SQLITE_TOOBIG ? ": one value may take 2 MiB of memory"
                                             : "");
}

static void write_cell(sqlite3_stmt *statement, int column, WpResultWriter *result)
{
    const int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL) wp_result_null(result);
    if (type == SQLITE_INTEGER) wp_result_fixed(result, sqlite3_column_int64(statement, column), 0);
    if (type == SQLITE_FLOAT) wp_result_real(result, sqlite3_column_double(statement, column));
    if (type != SQLITE_TEXT && type != SQLITE_BLOB) return;
    const char *bytes = sqlite3_column_blob(statement, column);
    (type == SQLITE_TEXT ? wp_result_text : wp_result_binary)(
        result, (WpSpan){bytes ? bytes : "", sqlite3_column_bytes(statement, column)});
}

static bool execute(sqlite3 *db, WpSqlRun *run, const char *sql, WpResultWriter *result, GError **error)
{
    g_autoptr(sqlite3_stmt) statement = NULL, second = NULL;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, &sql) != SQLITE_OK) return fail_from_sqlite(db, run, error);
    if (!statement || !sqlite3_stmt_readonly(statement) || !sqlite3_column_count(statement))
        return wp_fail(error, WP_ERROR_INVALID, "sql: give one SELECT statement; nothing may be written");
    if (sqlite3_prepare_v2(db, sql, -1, &second, NULL) != SQLITE_OK || second)
        return wp_fail(error, WP_ERROR_INVALID, "sql: give only one statement");
    if (!wp_sql_check_comparisons(db, statement, &run->order, error) || !wp_sql_check_order(&run->order, error))
        return false;

    const int columns = sqlite3_column_count(statement);
    for (int column = 0; column < columns; column++)
        wp_result_text(result, wp_span_of_text(sqlite3_column_name(statement, column)));
    wp_result_end_row(result);
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        for (int column = 0; column < columns; column++) {
            write_cell(statement, column, result);
            if (!wp_result_check(result, error)) return false;
        }
        wp_result_end_row(result);
    }
    if (status != SQLITE_DONE) return fail_from_sqlite(db, run, error);
    return wp_sql_check_order(&run->order, error) && wp_result_check(result, error);
}

bool wp_sql_run(const WpSqlCatalog *catalog, const char *sql, WpResultWriter *result, const WpDeadline *deadline,
                GError **error)
{
    g_autoptr(GHashTable) regions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)wp_regions_unref);
    WpSqlRun run = {.catalog = catalog, .deadline = deadline, .regions = regions};
    g_autoptr(sqlite3) db = NULL;
    if (sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return fail_from_sqlite(db, &run, error);
    restrict_connection(db, &run);
    wp_sql_add_tables(db, &run);
    wp_sql_add_functions(db, &run);
    wp_sql_add_tag_operator(db, &run);
    wp_sql_limit_memory(WP_SQL_MEMORY_MAX, deadline);
    const bool done = execute(db, &run, sql, result, error);
    wp_sql_limit_memory(0, NULL);
    wp_sql_clear_guards(&run);
    wp_sql_order_clear(&run.order);
    wp_bytes_clear(&run.latest_tags.json);
    g_clear_error(&run.error);
    return done;
}
