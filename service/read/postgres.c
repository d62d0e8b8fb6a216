#include "read/postgres.h"
#include "base/files.h"
#include "base/text.h"
#include "formats/table/header.h"
#include "net/postgres.h"
#include <fcntl.h>

enum { PIECE_SIZE = 1 << 20 };
enum { QUOTED_NAME, LOWER_NAME, TYPE };

static bool has_column(const PGresult *columns, const char *given, const char *usual)
{
    for (int i = 0; i < PQntuples(columns) && !given; i++)
        if (!strchr(PQgetvalue(columns, i, LOWER_NAME), ' ') &&
            wp_words_contain(usual, PQgetvalue(columns, i, LOWER_NAME)))
            return true;
    return given != NULL;
}

/* A shape with no reference system is taken to be in degrees. */
static void add_point(GString *list, const char *postgis, const char *column)
{
    g_autofree char *shape = g_strdup_printf("%s.ST_PointOnSurface(%s::%s.geometry)", postgis, column, postgis);
    g_autofree char *point = g_strdup_printf("CASE %s.ST_SRID(%s) WHEN 0 THEN %s ELSE %s.ST_Transform(%s, 4326) END",
                                             postgis, column, shape, postgis, shape);
    g_string_append_printf(list, ", %s.ST_Y(%s) AS lat, %s.ST_X(%s) AS lon", postgis, point, postgis, point);
}

/* Each with a comma before it. */
static char *list_columns(const PGresult *columns, const char *postgis, const json_t *options)
{
    bool located = has_column(columns, wp_json_text(options, "lat"), WP_USUAL_LAT) &&
                   has_column(columns, wp_json_text(options, "lon"), WP_USUAL_LON);
    GString *list = g_string_new(NULL);
    for (int i = 0; i < PQntuples(columns); i++) {
        const char *name = PQgetvalue(columns, i, QUOTED_NAME), *type = PQgetvalue(columns, i, TYPE);
        if (!postgis || !wp_words_contain("geometry geography", type)) {
            /* COPY would write a boolean as t or f. */
            g_string_append_printf(list, g_str_equal(type, "bool") ? ", %s::text" : ", %s", name);
        } else if (!located) {
            add_point(list, postgis, name);
            located = true;
        }
    }
    return g_string_free(list, FALSE);
}

static bool begin_copy(PGconn *connection, const char *table, const json_t *options, const WpWatch *watch,
                       GError **error)
{
    g_autofree char *quoted = wp_postgres_quote_table(table), *postgis = NULL;
    if (!wp_postgres_find_postgis(connection, &postgis, watch, error)) return false;
    g_autoptr(PGresult) columns = wp_postgres_ask(
        connection, watch, error,
        "BEGIN READ ONLY; SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3;"
        " SELECT quote_ident(attname), lower(attname), typname FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid"
        " WHERE attrelid = '%s'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
        quoted);
    if (!columns) return false;
    g_autofree char *list = list_columns(columns, postgis, options);
    if (!*list) return wp_fail(error, WP_ERROR_INVALID, "the table %s has no columns", table);
    return wp_postgres_do(connection, watch, error, "COPY (SELECT %s FROM %s) TO STDOUT (FORMAT csv, HEADER)", list + 1,
                          quoted);
}

bool wp_postgres_spool(const char *url, const char *table, const json_t *options, const char *path,
                       const WpWatch *watch, GError **error)
{
    g_autoptr(PGconn) connection = wp_postgres_connect(url, watch, error);
    if (!connection || !begin_copy(connection, table, options, watch, error)) return false;
    g_auto(WpFd) file = wp_file_open(path, O_WRONLY | O_CREAT | O_TRUNC, error);
    g_auto(WpBytes) piece = {0};
    do {
        piece.size = 0;
        if (file < 0 || !wp_postgres_copy_out(connection, &piece, PIECE_SIZE, watch, error) ||
            !wp_file_write(file, wp_bytes_span(&piece), path, error))
            return false;
    } while (piece.size >= PIECE_SIZE);
    return true;
}
