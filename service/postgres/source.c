#include "postgres/source.h"
#include "base/files.h"
#include "base/number.h"
#include "base/text.h"
#include "codec/csv/headers.h"
#include "postgres/client.h"
#include <fcntl.h>

enum { PIECE_SIZE = 1 << 20, COLUMNS_SHOWN = 20 };

/* The fields of the query that lists a table's columns. */
enum { QUOTED_NAME, NAME, TYPE };

typedef struct {
    const char *option, *word, *usual, *header;
} Axis;

static const Axis axes[] = {{"lat", "latitude", WP_USUAL_LAT, WP_POSTGRES_LAT},
                            {"lon", "longitude", WP_USUAL_LON, WP_POSTGRES_LON}};

static bool is_named(const PGresult *columns, int column, const Axis *axis, const char *given)
{
    g_autofree char *name = g_utf8_strdown(PQgetvalue(columns, column, NAME), -1);
    g_autofree char *wanted = given ? g_utf8_strdown(given, -1) : NULL;
    return wanted ? g_str_equal(name, wanted) : wp_words_contain(axis->usual, name);
}

static bool is_shape(const PGresult *columns, int column)
{
    return wp_words_contain("geometry geography", PQgetvalue(columns, column, TYPE));
}

/* Beside a shape, x and y are seldom degrees. */
static bool names_coordinates(const PGresult *columns, const WpTableSource *source)
{
    if (source->lat || source->lon) return true;
    bool found[2] = {false};
    for (int axis = 0; axis < 2; axis++) {
        for (int i = 0; i < PQntuples(columns); i++)
            found[axis] |= PQgetlength(columns, i, NAME) > 1 && is_named(columns, i, &axes[axis], NULL);
    }
    return found[0] && found[1];
}

static bool find_column(const PGresult *columns, const Axis *axis, const WpTableSource *source, int *column,
                        GError **error)
{
    const char *table = source->table, *given = axis == &axes[0] ? source->lat : source->lon;
    g_autoptr(GString) names = g_string_new(NULL);
    *column = -1;
    for (int i = 0; i < PQntuples(columns); i++) {
        if (i < COLUMNS_SHOWN) g_string_append_printf(names, "%s %s", i ? "," : "", PQgetvalue(columns, i, NAME));
        if (!is_named(columns, i, axis, given)) continue;
        if (*column >= 0)
            return wp_fail(error, WP_ERROR_INVALID, "in %s, both %s and %s could be the %s: choose with \"%s\"", table,
                           PQgetvalue(columns, *column, NAME), PQgetvalue(columns, i, NAME), axis->word, axis->option);
        *column = i;
    }
    return *column >= 0 || wp_fail(error, WP_ERROR_INVALID, "%s has no %s: name its column with \"%s\". It has:%s",
                                   table, axis->word, axis->option, names->len ? names->str : " none");
}

/* A shape with no reference system is taken to be in degrees. */
static void add_point(GString *list, const char *postgis, const char *column)
{
    g_autofree char *shape = g_strdup_printf("%s.ST_PointOnSurface(%s::%s.geometry)", postgis, column, postgis);
    g_autofree char *point = g_strdup_printf("CASE %s.ST_SRID(%s) WHEN 0 THEN %s ELSE %s.ST_Transform(%s, 4326) END",
                                             postgis, column, shape, postgis, shape);
    g_string_append_printf(list, "%s.ST_Y(%s) AS " WP_POSTGRES_LAT ", %s.ST_X(%s) AS " WP_POSTGRES_LON, postgis, point,
                           postgis, point);
}

/* `coordinates` gets the numbers of the columns that give the position, or -1 if a shape does. */
static char *list_columns(const PGresult *columns, const char *postgis, const WpTableSource *source, int coordinates[2],
                          GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    int shape = 0;
    coordinates[0] = coordinates[1] = -1;
    while (shape < PQntuples(columns) && !(postgis && is_shape(columns, shape)))
        shape++;
    if (shape < PQntuples(columns) && !names_coordinates(columns, source))
        add_point(list, postgis, PQgetvalue(columns, shape, QUOTED_NAME));
    else
        for (int axis = 0; axis < 2; axis++) {
            if (!find_column(columns, &axes[axis], source, &coordinates[axis], error)) return NULL;
            g_string_append_printf(list, "%s%s AS %s", axis ? ", " : "",
                                   PQgetvalue(columns, coordinates[axis], QUOTED_NAME), axes[axis].header);
        }
    if (coordinates[0] >= 0 && coordinates[0] == coordinates[1]) {
        wp_error_set(error, WP_ERROR_INVALID, "\"lat\" and \"lon\" name the same column");
        return NULL;
    }
    for (int i = 0; i < PQntuples(columns); i++)
        if (i != coordinates[0] && i != coordinates[1] && !(postgis && is_shape(columns, i)))
            /* COPY would write a boolean as t or f. */
            g_string_append_printf(list, g_str_equal(PQgetvalue(columns, i, TYPE), "bool") ? ", %s::text" : ", %s",
                                   PQgetvalue(columns, i, QUOTED_NAME));
    return g_strdup(list->str);
}

/* The SQL for how far before the mark to begin. */
static char *overlap_of(const WpTableSource *source, bool is_time, GError **error)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    double amount;
    if (!wp_table_overlap(source, is_time, &amount, error)) return NULL;
    return g_strdup_printf(is_time ? "interval '1 second' * %s" : "%s", wp_number_format(digits, amount));
}

/* Finds the new mark, and returns the WHERE clause for the rows since the old one. */
static char *select_since(PGconn *connection, const PGresult *columns, const WpTableSource *source, WpTableCopy *copy,
                          const WpDeadline *deadline, GError **error)
{
    int at = 0;
    while (at < PQntuples(columns) && !g_str_equal(PQgetvalue(columns, at, NAME), source->since))
        at++;
    const char *type = at < PQntuples(columns) ? PQgetvalue(columns, at, TYPE) : "?";
    const bool is_time = wp_words_contain("timestamp timestamptz date", type);
    if (!is_time && !wp_words_contain("int2 int4 int8 numeric float8", type)) {
        wp_error_set(error, WP_ERROR_INVALID, "since: %s has no column \"%.80s\" with a time or a number",
                     source->table, source->since);
        return NULL;
    }
    const char *column = PQgetvalue(columns, at, QUOTED_NAME);
    g_autofree char *overlap = overlap_of(source, is_time, error), *table = wp_postgres_quote_table(source->table);
    /* A row that is dated in the future must not hide those that come before that day. */
    g_autofree char *past = is_time ? g_strdup_printf("WHERE %s <= now()", column) : g_strdup("");
    g_autoptr(PGresult) mark =
        overlap ? wp_postgres_ask(connection, deadline, error, "SELECT max(%s)::text FROM %s %s", column, table, past)
                : NULL;
    if (!mark) return NULL;
    if (!PQgetisnull(mark, 0, 0)) copy->mark = g_strdup(PQgetvalue(mark, 0, 0));
    char *literal = copy->old_mark ? PQescapeLiteral(connection, copy->old_mark, strlen(copy->old_mark)) : NULL;
    char *clause = literal ? g_strdup_printf("WHERE source.%s >= %s::%s - %s OR source.%s IS NULL", column, literal,
                                             type, overlap, column)
                           : g_strdup("");
    PQfreemem(literal);
    return clause;
}

static bool begin_copy(PGconn *connection, const WpTableSource *source, WpTableCopy *copy, const WpDeadline *deadline,
                       GError **error)
{
    g_autofree char *quoted = wp_postgres_quote_table(source->table), *postgis = NULL;
    if (!wp_postgres_find_postgis(connection, &postgis, deadline, error)) return false;
    g_autoptr(PGresult) columns = wp_postgres_ask(
        connection, deadline, error,
        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3;"
        " SELECT quote_ident(attname), attname, typname FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid"
        " WHERE attrelid = '%s'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
        quoted);
    if (!columns) return false;
    int coordinates[2];
    g_autofree char *list = list_columns(columns, postgis, source, coordinates, error);
    if (!list) return false;
    g_autofree char *since =
        source->since ? select_since(connection, columns, source, copy, deadline, error) : g_strdup("");
    if (!since) return false;
    /* A row's id is its position, and an UPDATE moves a row that nothing orders. */
    g_autoptr(PGresult) order =
        wp_postgres_ask(connection, deadline, error,
                        "SELECT 'ORDER BY ' || string_agg('source.' || quote_ident(attname), ', ' ORDER BY "
                        "array_position(conkey, attnum)), CASE count(*) WHEN 1 THEN min(attname::text) END"
                        " FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)"
                        " WHERE conrelid = '%s'::regclass AND contype = 'p'",
                        quoted);
    /* A key that is a coordinate is not copied under its own name. */
    for (int i = 0; order && !PQgetisnull(order, 0, 1) && i < PQntuples(columns); i++)
        if (g_str_equal(PQgetvalue(columns, i, NAME), PQgetvalue(order, 0, 1)) && !is_shape(columns, i) &&
            i != coordinates[0] && i != coordinates[1])
            copy->key = g_strdup(PQgetvalue(order, 0, 1));
    return order && wp_postgres_do(connection, deadline, error,
                                   "COPY (SELECT %s FROM %s AS source %s %s) TO STDOUT (FORMAT csv, HEADER)", list,
                                   quoted, since, PQgetvalue(order, 0, 0));
}

bool wp_postgres_spool(const char *url, const WpTableSource *source, WpTableCopy *copy, const WpDeadline *deadline,
                       GError **error)
{
    const char *path = copy->path;
    g_autoptr(PGconn) connection = wp_postgres_connect(url, deadline, error);
    if (!connection || !begin_copy(connection, source, copy, deadline, error)) return false;
    g_auto(WpFd) file = wp_file_open(path, O_WRONLY | O_CREAT | O_TRUNC, error);
    g_auto(WpBytes) piece = {0};
    do {
        piece.size = 0;
        if (file < 0 || !wp_postgres_copy_out(connection, &piece, PIECE_SIZE, deadline, error) ||
            !wp_file_write(file, wp_bytes_span(&piece), path, error))
            return false;
    } while (piece.size >= PIECE_SIZE);
    return true;
}
