/* Short cuts for statements about tables. */
#include "cluster/hive/client.h"

bool wp_hive_execute(WpHive *hive, const WpDeadline *deadline, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sql = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return wp_hive_run(hive, &(WpHiveStatement){.sql = sql}, deadline, error);
}

typedef struct {
    GPtrArray *lines;
    size_t column;
} Listing;

static bool take_lines(void *context, const WpHiveRows *rows, GError **error G_GNUC_UNUSED)
{
    const Listing *listing = context;
    for (size_t row = 0; row < rows->count; row++) {
        const WpSpan text = wp_hive_value(rows, row, listing->column).bytes;
        g_ptr_array_add(listing->lines, g_strndup(text.data, text.size));
    }
    return true;
}

GPtrArray *wp_hive_show(WpHive *hive, size_t column, const WpDeadline *deadline, GError **error, const char *format,
                        ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sql = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) cause = NULL;
    if (wp_hive_run(hive,
                    &(WpHiveStatement){
                        .sql = sql, .take_rows = take_lines, .context = &(Listing){.lines = lines, .column = column}},
                    deadline, &cause) ||
        wp_error_is(cause, WP_ERROR_NOT_FOUND))
        return g_steal_pointer(&lines);
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

char *wp_hive_show_create_table(WpHive *hive, const char *table, const WpDeadline *deadline, GError **error)
{
    g_autoptr(GPtrArray) lines = wp_hive_show(hive, 0, deadline, error, "SHOW CREATE TABLE %s", table);
    if (!lines) return NULL;
    g_ptr_array_add(lines, NULL);
    return g_strjoinv(" ", (char **)lines->pdata);
}

bool wp_hive_make_database(WpHive *hive, const char *database, const WpDeadline *deadline, GError **error)
{
    /* Only if it is missing: a user may have a database without the right to make one. */
    g_autoptr(GPtrArray) found = wp_hive_show(hive, 0, deadline, error, "SHOW DATABASES LIKE '%s'", database);
    return found && (g_ptr_array_find_with_equal_func(found, database, g_str_equal, NULL) ||
                     wp_hive_execute(hive, deadline, error, "CREATE DATABASE IF NOT EXISTS `%s`", database));
}
