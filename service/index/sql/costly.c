/* The deadline is checked between SQLite's steps. These built-in functions take the product of their arguments' lengths
 * within one step, so each gets a guard in front, which then runs the real one on a second connection. */
#include "index/sql/private.h"

#define WORK_MAX 2e8

/* A longer pattern goes to SQLite's own function, which has a limit for it. */
enum { SHORT_PATTERN = 1000 };

static const struct {
    const char *name;
    int arguments;
    const char *call;
} costly[WP_SQL_COSTLY] = {{"instr", 2, "SELECT instr(?, ?)"},  {"replace", 3, "SELECT replace(?, ?, ?)"},
                           {"trim", 2, "SELECT trim(?, ?)"},    {"ltrim", 2, "SELECT ltrim(?, ?)"},
                           {"rtrim", 2, "SELECT rtrim(?, ?)"},  {"like", 2, "SELECT like(?, ?)"},
                           {"like", 3, "SELECT like(?, ?, ?)"}, {"glob", 2, "SELECT glob(?, ?)"}};

void wp_sql_call_original(WpSqlRun *run, sqlite3_stmt **statement, const char *sql, sqlite3_context *context, int count,
                          sqlite3_value **arguments)
{
    if (!run->originals &&
        sqlite3_open_v2(":memory:", &run->originals, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK)
        sqlite3_limit(run->originals, SQLITE_LIMIT_LENGTH, WP_SQL_VALUE_MAX);
    if (!*statement) sqlite3_prepare_v2(run->originals, sql, -1, statement, NULL);
    int status = *statement ? SQLITE_OK : SQLITE_NOMEM;
    for (int i = 0; i < count && status == SQLITE_OK; i++)
        status = sqlite3_bind_value(*statement, i + 1, arguments[i]);
    if (status == SQLITE_OK) status = sqlite3_step(*statement);
    if (status == SQLITE_ROW)
        sqlite3_result_value(context, sqlite3_column_value(*statement, 0));
    else if (status == SQLITE_ERROR)
        sqlite3_result_error(context, sqlite3_errmsg(run->originals), -1);
    else
        sqlite3_result_error_code(context, status);
    sqlite3_reset(*statement);
}

/* LIKE is by far the commonest of them, and SQLite offers it as a C function too. */
static bool answer_like(sqlite3_context *context, sqlite3_value *pattern, sqlite3_value *text)
{
    if (sqlite3_value_type(pattern) != SQLITE_TEXT || sqlite3_value_bytes(pattern) > SHORT_PATTERN) return false;
    if (sqlite3_value_type(text) == SQLITE_NULL) return true;
    const char *wanted = (const char *)sqlite3_value_text(pattern),
               *given = sqlite3_value_type(text) == SQLITE_TEXT ? (const char *)sqlite3_value_text(text) : NULL;
    if (wanted && given) sqlite3_result_int(context, sqlite3_strlike(wanted, given, 0) == 0);
    return wanted && given;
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
    const size_t function = self - run->guards;
    if (count == 2 && g_str_equal(costly[function].name, "like") && answer_like(context, arguments[0], arguments[1]))
        return;
    wp_sql_call_original(run, &self->original, costly[function].call, context, count, arguments);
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
    sqlite3_finalize(run->extract_by_path);
    sqlite3_finalize(run->extract_by_key);
    sqlite3_close(run->originals);
}
