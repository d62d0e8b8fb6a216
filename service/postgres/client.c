#include "postgres/client.h"
#include <poll.h>

enum { POLL_MS = 50, CONNECT_S = 10 };

#define LOCK_NOT_AVAILABLE "55P03"

bool wp_postgres_check_url(const char *url, GError **error)
{
    /* libpq's own message would repeat the password. */
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    const bool valid = options && *url;
    PQconninfoFree(options);
    return valid || wp_fail(error, WP_ERROR_INVALID,
                            "--postgresql: give a URL such as postgresql://USER:PASSWORD@HOST/DATABASE, with any "
                            "password percent-encoded");
}

static bool fail_with_text(WpErrorCode code, const char *text, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)strcspn(text, "\n"));
    return wp_fail(error, code, "PostgreSQL: %.500s", valid);
}

static bool fail_broken(PGconn *connection, GError **error)
{
    return fail_with_text(WP_ERROR_UNAVAILABLE, PQerrorMessage(connection), error);
}

static bool await_socket(PGconn *connection, short events, const WpDeadline *deadline, GError **error)
{
    while (wp_deadline_check(deadline, error))
        if (poll(&(struct pollfd){PQsocket(connection), events}, 1, POLL_MS) > 0) return true;
    return wp_fail_prefixed(error, "PostgreSQL: ");
}

/* Waits until the server has said more, or can take more. */
static bool await_progress(PGconn *connection, short events, const WpDeadline *deadline, GError **error)
{
    if (PQsocket(connection) < 0) return fail_broken(connection, error);
    return await_socket(connection, events, deadline, error) &&
           (PQconsumeInput(connection) || fail_broken(connection, error));
}

static bool flush(PGconn *connection, const WpDeadline *deadline, GError **error)
{
    int unsent;
    while ((unsent = PQflush(connection)) == 1)
        if (!await_progress(connection, POLLIN | POLLOUT, deadline, error)) return false;
    return unsent == 0 || fail_broken(connection, error);
}

static bool check_result(const PGresult *result, GError **error)
{
    if (PQresultStatus(result) != PGRES_FATAL_ERROR) return true;
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY),
               *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
    if (!message) return fail_with_text(WP_ERROR_UNAVAILABLE, PQresultErrorMessage(result), error);
    g_autofree char *text = g_strjoin(". ", message, detail, NULL);
    const bool locked = g_strcmp0(PQresultErrorField(result, PG_DIAG_SQLSTATE), LOCK_NOT_AVAILABLE) == 0;
    return fail_with_text(locked ? WP_ERROR_BUSY : WP_ERROR_BACKEND, text, error);
}

static PGresult *await_result(PGconn *connection, const WpDeadline *deadline, GError **error)
{
    g_autoptr(PGresult) last = NULL;
    if (!flush(connection, deadline, error)) return NULL;
    while (PQresultStatus(last) != PGRES_COPY_IN && PQresultStatus(last) != PGRES_COPY_OUT) {
        while (PQisBusy(connection))
            if (!await_progress(connection, POLLIN, deadline, error)) return NULL;
        PGresult *next = PQgetResult(connection);
        if (!next) break;
        PQclear(last);
        last = next;
        if (PQstatus(connection) == CONNECTION_BAD) break;
    }
    return check_result(last, error) ? g_steal_pointer(&last) : NULL;
}

PGresult *wp_postgres_ask(PGconn *connection, const WpDeadline *deadline, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sql = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (PQsendQuery(connection, sql)) return await_result(connection, deadline, error);
    fail_broken(connection, error);
    return NULL;
}

static void ignore_notice(void *context G_GNUC_UNUSED, const char *message G_GNUC_UNUSED)
{
}

static const char *option_of(const PQconninfoOption *options, const char *keyword)
{
    for (; options && options->keyword; options++)
        if (g_str_equal(options->keyword, keyword) && options->val && *options->val) return options->val;
    return NULL;
}

enum { HOSTS, ADDRESSES, PORTS, LIST_COUNT };

/* The lists of a URL with several servers. Each is NULL, or has one item for all, or has one for each. */
typedef struct {
    char *lists[LIST_COUNT];
    unsigned skipped, count; /* of the servers in the URL */
} Servers;

static const char *const list_names[LIST_COUNT] = {"host", "hostaddr", "port"};
static const char *const list_defaults[LIST_COUNT] = {"/var/run/postgresql", "", "5432"};

static void servers_clear(Servers *servers)
{
    for (size_t i = 0; i < G_N_ELEMENTS(list_names); i++)
        g_clear_pointer(&servers->lists[i], g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Servers, servers_clear)

/* libpq leaves the time limit to a caller that polls, and so stays at a silent server. This takes that server off the
 * lists, and returns whether another is left to try. */
static bool skip_server(PGconn *connection, Servers *servers)
{
    PQconninfoOption *options = PQconninfo(connection);
    GStrv items[G_N_ELEMENTS(list_names)];
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++) {
        const char *list = option_of(options, list_names[i]);
        items[i] = g_strsplit(list ? list : "", ",", -1);
    }
    PQconninfoFree(options);
    GStrv hosts = *items[HOSTS] ? items[HOSTS] : items[ADDRESSES];
    const unsigned count = g_strv_length(hosts), ports = g_strv_length(items[PORTS]);
    unsigned stuck = 0;
    while (stuck < count &&
           !(g_str_equal(hosts[stuck], PQhost(connection)) &&
             (ports != count || !*items[PORTS][stuck] || g_str_equal(items[PORTS][stuck], PQport(connection)))))
        stuck++;
    servers_clear(servers);
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++) {
        if (stuck < count && g_strv_length(items[i]) == count) {
            g_free(items[i][stuck]);
            memmove(items[i] + stuck, items[i] + stuck + 1, (count - stuck) * sizeof(char *));
            /* An empty value would not override the URL's list. */
            const bool is_empty = count == 2 && !*items[i][0];
            servers->lists[i] = is_empty ? g_strdup(list_defaults[i]) : g_strjoinv(",", items[i]);
        }
        g_strfreev(items[i]);
    }
    servers->count = MAX(servers->count, count);
    return stuck < count && ++servers->skipped < servers->count;
}

static double connect_timeout_s(PGconn *connection)
{
    PQconninfoOption *options = PQconninfo(connection);
    const char *text = option_of(options, "connect_timeout");
    const double seconds = text ? g_ascii_strtod(text, NULL) : 0;
    PQconninfoFree(options);
    return seconds > 0 ? seconds : CONNECT_S;
}

/* Sets *is_silent if a server did not answer in time. */
static bool shake_hands(PGconn *connection, bool *is_silent, const WpDeadline *deadline, GError **error)
{
    const double timeout_s = connect_timeout_s(connection);
    WpDeadline time_limit = {.parent = deadline};
    g_autofree char *server = NULL;
    bool reached = false;
    PostgresPollingStatusType step =
        PQstatus(connection) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    for (; step != PGRES_POLLING_OK; step = PQconnectPoll(connection)) {
        if (step == PGRES_POLLING_FAILED) {
            const char *reason = PQerrorMessage(connection);
            const bool refused = reached && !strstr(reason, "the database system is"); /* starting, or stopping */
            return fail_with_text(refused ? WP_ERROR_BACKEND : WP_ERROR_UNAVAILABLE, reason, error);
        }
        /* libpq moves on by itself from a server that refuses, and the next one has its own time. */
        char *current = g_strconcat(PQhost(connection), ":", PQport(connection), NULL);
        if (g_strcmp0(current, server) != 0) time_limit.at_us = wp_seconds_from_now(timeout_s);
        g_free(server);
        server = current;
        reached |= PQstatus(connection) == CONNECTION_AWAITING_RESPONSE;
        if (await_socket(connection, step == PGRES_POLLING_READING ? POLLIN : POLLOUT, &time_limit, NULL)) continue;
        *is_silent = wp_deadline_check(deadline, error);
        return *is_silent && wp_fail(error, WP_ERROR_UNAVAILABLE, "PostgreSQL: no answer in %g s", timeout_s);
    }
    return PQsetnonblocking(connection, 1) == 0 || fail_broken(connection, error);
}

static PGconn *connect_to_any(const char *url, const WpDeadline *deadline, GError **error)
{
    g_auto(Servers) servers = {0};
    for (;;) {
        g_autoptr(PGconn) connection =
            PQconnectStartParams((const char *[]){"dbname", "client_encoding", "fallback_application_name", "host",
                                                  "hostaddr", "port", NULL},
                                 (const char *[]){url, "UTF8", "waypost", servers.lists[HOSTS],
                                                  servers.lists[ADDRESSES], servers.lists[PORTS], NULL},
                                 1);
        PQsetNoticeProcessor(connection, ignore_notice, NULL);
        g_autoptr(GError) cause = NULL;
        bool is_silent = false;
        if (shake_hands(connection, &is_silent, deadline, &cause)) return g_steal_pointer(&connection);
        if (is_silent && skip_server(connection, &servers)) continue;
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
}

static const char *option_or_default(const PQconninfoOption *given, const PQconninfoOption *defaults,
                                     const char *keyword)
{
    const char *value = option_of(given, keyword);
    return value ? value : option_of(defaults, keyword);
}

bool wp_postgres_check_privacy(const char *url, GError **error)
{
    PQconninfoOption *given = PQconninfoParse(url, NULL), *defaults = PQconndefaults();
    const char *password = option_or_default(given, defaults, "password");
    const char *sslmode = option_or_default(given, defaults, "sslmode");
    const char *host = option_or_default(given, defaults, "host");
    const char *hostaddr = option_or_default(given, defaults, "hostaddr");
    const char *passfile = option_or_default(given, defaults, "passfile");
    g_autofree char *hosts = g_strconcat(host ? host : "", ",", hostaddr, NULL),
                    *pgpass = g_build_filename(g_get_home_dir(), ".pgpass", NULL);
    const bool has_password = password || g_file_test(passfile ? passfile : pgpass, G_FILE_TEST_EXISTS);
    const bool is_private = !has_password || (sslmode && g_str_has_prefix(sslmode, "verify-")) ||
                            g_regex_match_simple("^((localhost|127(\\.\\d+){3}|::1|[/@][^,]*|)(,|$))+$", hosts, 0, 0);
    PQconninfoFree(given);
    PQconninfoFree(defaults);
    return is_private || wp_fail(error, WP_ERROR_BACKEND,
                                 "the password would go to another machine without a check of who that is: add "
                                 "sslmode=verify-full to the URL, and give its CA with --ca-file");
}

PGconn *wp_postgres_connect(const char *url, const WpDeadline *deadline, GError **error)
{
    g_autoptr(PGconn) connection = connect_to_any(url, deadline, error);
    if (!connection) return NULL;
    /* The server then notices that we are gone, even after a kill. PQcancel would block on a silent server. Older
     * servers lack the setting. */
    g_autoptr(GError) cause = NULL;
    if (wp_postgres_do(connection, deadline, &cause, "SET client_connection_check_interval = 500") ||
        wp_error_is(cause, WP_ERROR_BACKEND))
        return g_steal_pointer(&connection);
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

bool wp_postgres_copy_in(PGconn *connection, WpSpan data, const WpDeadline *deadline, GError **error)
{
    const int queued =
        data.size ? PQputCopyData(connection, data.data, (int)data.size) : PQputCopyEnd(connection, NULL);
    if (queued != 1) return fail_broken(connection, error);
    return data.size ? flush(connection, deadline, error) : wp_postgres_done(await_result(connection, deadline, error));
}

bool wp_postgres_copy_out(PGconn *connection, WpBytes *out, size_t size, const WpDeadline *deadline, GError **error)
{
    while (out->size < size) {
        char *row = NULL;
        const int length = PQgetCopyData(connection, &row, 1);
        if (length == -1) return wp_postgres_done(await_result(connection, deadline, error));
        if (length < 0) return fail_broken(connection, error);
        if (length == 0 && !await_progress(connection, POLLIN, deadline, error)) return false;
        wp_bytes_add(out, row, length);
        PQfreemem(row);
    }
    return wp_deadline_check(deadline, error);
}

bool wp_postgres_is_table_name(const char *name)
{
    return g_regex_match_simple("^[A-Za-z_]\\w{0,62}(\\.[A-Za-z_]\\w{0,62})?\\z", name, 0, 0) && g_str_is_ascii(name);
}

char *wp_postgres_quote_table(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, ".", 2);
    g_autofree char *joined = g_strjoinv("\".\"", parts);
    return g_strconcat("\"", joined, "\"", NULL);
}

bool wp_postgres_find_postgis(PGconn *connection, char **schema, const WpDeadline *deadline, GError **error)
{
    g_autoptr(PGresult) found = wp_postgres_ask(
        connection, deadline, error, "SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'postgis'");
    *schema = PQntuples(found) ? g_strdup(PQgetvalue(found, 0, 0)) : NULL;
    return found != NULL;
}
