/* A user's own statement. The check here stops mistakes; it is no sandbox, since a SELECT can call any Java method. */
#include "base/text.h"
#include "cluster/hive/engine/private.h"

/* Past a comment or a quoted stretch at `at`, or `at` itself if none begins there. */
static const char *skip_comment_or_quoted(const char *at)
{
    if (g_str_has_prefix(at, "--")) return at + strcspn(at, "\r\n");
    if (g_str_has_prefix(at, "/*")) return strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : strchr(at, '\0');
    if (!strchr("'\"`", *at)) return at;
    const char *end = at + 1;
    while (*end && *end != *at)
        end += *end == '\\' && *at != '`' && end[1] ? 2 : 1;
    return *end ? end + 1 : end;
}

/* The statement without a final semicolon, which Hive would not parse. */
static char *check_read_only(const char *sql, GError **error)
{
    const char *fault = strstr(sql, "${") ? "Hive would expand ${...}, even in a string: write the $ as \\u0024" : NULL;
    const char *semicolon = NULL;
    bool begun = false;
    for (const char *at = sql, *end; *at && !fault; at = MAX(end, at + 1)) {
        end = skip_comment_or_quoted(at);
        if (g_ascii_isspace(*at) || (end > at && (*at == '-' || *at == '/'))) continue;
        if (semicolon) fault = "give only one statement";
        if (*at == ';') semicolon = at;
        if (end > at || *at == '(') continue;
        while (g_ascii_isalnum(*end) || *end == '_')
            end++;
        g_autofree char *word = g_ascii_strup(at, end - at);
        if (begun ? g_str_equal(word, "INSERT") : !wp_words_contain("SELECT WITH", word))
            fault = "only a SELECT may run";
        begun = true;
    }
    if (begun && !fault) return g_strndup(sql, semicolon ? (size_t)(semicolon - sql) : strlen(sql));
    wp_error_set(error, WP_ERROR_INVALID, "sql: %s", fault ? fault : "give one SELECT statement");
    return NULL;
}

typedef struct {
    WpResultWriter *writer;
    GStrvBuilder *names;
} Result;

static void write_names(const Result *result)
{
    if (result->writer->rows) return;
    g_auto(GStrv) names = g_strv_builder_end(result->names);
    for (char **name = names; *name; name++)
        wp_result_text(result->writer, wp_span_of_text(*name));
    wp_result_end_row(result->writer);
}

static bool take_rows(void *context, const WpHiveRows *rows, GError **error)
{
    WpResultWriter *writer = ((Result *)context)->writer;
    write_names(context);
    for (size_t row = 0; row < rows->count; row++) {
        for (size_t column = 0; column < rows->column_count; column++) {
            const WpHiveValue value = wp_hive_value(rows, row, column);
            if (value.type == WP_HIVE_NULL) wp_result_null(writer);
            if (value.type == WP_HIVE_BOOLEAN) wp_result_boolean(writer, value.integer);
            if (value.type == WP_HIVE_INTEGER) wp_result_fixed(writer, value.integer, 0);
            if (value.type == WP_HIVE_REAL) wp_result_real(writer, value.real);
            if (value.type == WP_HIVE_TEXT) wp_result_text(writer, value.bytes);
            if (value.type == WP_HIVE_BINARY) wp_result_binary(writer, value.bytes);
        }
        wp_result_end_row(writer);
        if (!wp_result_check(writer, error)) return false;
    }
    return true;
}

bool wp_hive_sql(WpEngine *engine, const WpSqlCatalog *catalog G_GNUC_UNUSED, const char *sql, WpResultWriter *writer,
                 const WpDeadline *deadline, GError **error)
{
    static const char *const settings[] = {"hive.resultset.use.unique.column.names", "false", "hive.fetch.task.caching",
                                           "false", NULL};
    const WpHiveEngine *self = (WpHiveEngine *)engine;
    g_autofree char *checked = check_read_only(sql, error);
    if (!checked) return false;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GError) cause = NULL;
    Result result = {.writer = writer, .names = names};
    if (!wp_hive_run(self->hive,
                     &(WpHiveStatement){.sql = checked,
                                        .settings = settings,
                                        .take_rows = take_rows,
                                        .context = &result,
                                        .column_names = names,
                                        .database = self->database},
                     deadline, &cause)) {
        if (wp_error_is(cause, WP_ERROR_NOT_FOUND)) cause->code = WP_ERROR_INVALID;
        return wp_fail_with(error, &cause);
    }
    write_names(&result);
    return true;
}
