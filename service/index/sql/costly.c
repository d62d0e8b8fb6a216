/* The deadline is checked between SQLite's steps. These built-in functions take the product of their arguments' lengths
 * within one step, so each gets a guard in front, which then runs the real one on a second connection. */
#include "index/sql/private.h"

#define WORK_MAX 2e8

static const struct {
    const char *name;
    int arguments;
} costly[WP_SQL_COSTLY] = {{"instr", 2}, {"replace", 3}, {"trim", 2}, {"ltrim", 2},
                           {"rtrim", 2}, {"like", 2},    {"like", 3}, {"glob", 2}};

static sqlite3_stmt *prepare_original(WpSqlRun *run, size_t function)
{
    if (!run->originals &&
        sqlite3_open_v2(":memory:", &run->originals, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK)
        sqlite3_limit(run->originals, SQLITE_LIMIT_LENGTH, WP_SQL_VALUE_MAX);
    g_autofree char *sql =
        g_strdup_printf("SELECT %s(?, ?%s)", costly[function].name, costly[function].arguments == 3 ? ", ?" : "");
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(run->originals, sql, -1, &statement, NULL);
    return statement;
}

static void guard(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    WpSqlGuard *self = sqlite3_user_data(context);
    WpSqlRun *run = self->run;
    const double work = (double)sqlite3_value_bytes(arguments[0]) * sqlite3_value_bytes(arguments[1]);
    if (work > WORK_MAX) {
        sqlite3_result_error(
            context, "two texts are too long to search one for the other: their lengths may multiply to 200 million",
            -1);
        return;
    }
    if (work > WORK_MAX / 1000 && !wp_deadline_check(run->deadline, NULL)) {
        sqlite3_result_error_code(context, SQLITE_INTERRUPT);
        return;
    }
    if (!self->original) self->original = prepare_original(run, self - run->guards);
    int status = self->original ? SQLITE_OK : SQLITE_NOMEM;
    for (int i = 0; i < count && status == SQLITE_OK; i++)
        status = sqlite3_bind_value(self->original, i + 1, arguments[i]);
    if (status == SQLITE_OK) status = sqlite3_step(self->original);
    if (status == SQLITE_ROW)
        sqlite3_result_value(context, sqlite3_column_value(self->original, 0));
    else
        sqlite3_result_error_code(context, status);
    sqlite3_reset(self->original);
}

void wp_sql_add_guards(sqlite3 *db, WpSqlRun *run)
{
    for (size_t i = 0; i < WP_SQL_COSTLY; i++) {
        run->guards[i].run = run;
        sqlite3_create_function(db, costly[i].name, costly[i].arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                &run->guards[i], guard, NULL, NULL);
    }
}

void wp_sql_clear_guards(WpSqlRun *run)
{
    for (size_t i = 0; i < WP_SQL_COSTLY; i++)
        sqlite3_finalize(run->guards[i].original);
    sqlite3_close(run->originals);
}
