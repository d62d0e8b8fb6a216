#include "cluster/hive/dialect.h"
#include "base/assets.h"

static const WpHiveDialect hive = {.name = "Hive",
                                   .tags_as_json = "tags",
                                   .table_name_column = 0,
                                   .define_function = "CREATE TEMPORARY MACRO",
                                   .function_body = "",
                                   .exports = true};

/* Spark writes a map with nothing escaped, and has functions in SQL only from version 4 on. */
static const WpHiveDialect spark = {.name = "Spark",
                                    .tags_as_json = "to_json(tags)",
                                    .table_name_column = 1,
                                    .define_function = "CREATE TEMPORARY FUNCTION",
                                    .function_body = "RETURN",
                                    .functions_optional = true};

const WpHiveDialect *wp_hive_dialect_of(WpSpan system)
{
    return wp_span_starts_with(system, "Spark") ? &spark : &hive;
}

GStrv wp_hive_dialect_functions(const WpHiveDialect *dialect)
{
    g_autoptr(GRegex) macro = g_regex_new("^CREATE TEMPORARY MACRO ([^)]*\\))([^;]*);", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GStrvBuilder) statements = g_strv_builder_new();
    g_autoptr(GMatchInfo) found = NULL;
    for (g_regex_match(macro, wp_asset_text("hive.sql"), 0, &found); g_match_info_matches(found);
         g_match_info_next(found, NULL)) {
        g_autofree char *head = g_match_info_fetch(found, 1), *body = g_match_info_fetch(found, 2);
        g_autofree char *statement = g_strjoin(" ", dialect->define_function, head, dialect->function_body, body, NULL);
        g_strv_builder_add(statements, statement);
    }
    return g_strv_builder_end(statements);
}

bool wp_hive_says_missing(WpSpan sql_state, const char *message)
{
    static const char *const marks[] = {"[Error 10001]", "[Error 10072]", "[TABLE_OR_VIEW_NOT_FOUND]",
                                        "[SCHEMA_NOT_FOUND]"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (strstr(message, marks[i])) return true;
    return wp_span_starts_with(sql_state, "42S02") || wp_span_starts_with(sql_state, "42P01");
}
