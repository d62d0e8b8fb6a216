#include "base/assets.h"
#include "base/threads.h"
#include "hive/session.h"

enum { WAIT_MS = 50 };

struct WpHive {
    WpHiveServer server;
    GStrv macros;
    pthread_mutex_t mutex;
    pthread_cond_t returned;
    GQueue idle;
    unsigned lent;
};

static GStrv read_macros(void)
{
    g_autoptr(GRegex) comment = g_regex_new("^--.*$", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *text = g_regex_replace_literal(comment, wp_asset_text("hive.sql"), -1, 0, "", 0, NULL);
    return g_strsplit(text, ";\n", -1);
}

WpHive *wp_hive_new(const char *url, GError **error)
{
    WpHive hive = {.mutex = PTHREAD_MUTEX_INITIALIZER, .returned = PTHREAD_COND_INITIALIZER};
    const WpAddress *address = &hive.server.address;
    if (!wp_address_parse(&hive.server.address, "hive", url, "http https", "http://host:10001/cliservice", error))
        return NULL;
    hive.server.url =
        g_strconcat(address->scheme, "://", address->authority, *address->path ? address->path : "/cliservice", NULL);
    hive.server.http = wp_http_client_new();
    hive.macros = read_macros();
    return g_memdup2(&hive, sizeof hive);
}

void wp_hive_free(WpHive *hive)
{
    g_queue_clear_full(&hive->idle, (GDestroyNotify)wp_hive_session_close);
    wp_http_client_free(hive->server.http);
    wp_address_clear(&hive->server.address);
    g_free(hive->server.url);
    g_strfreev(hive->macros);
    g_free(hive);
}

static WpHiveSession *open_session(const WpHive *hive, const WpWatch *watch, GError **error)
{
    g_autoptr(WpHiveSession) session = wp_hive_session_open(&hive->server, watch, error);
    bool started;
    for (char **macro = hive->macros; session && *macro; macro++)
        if ((*macro)[strspn(*macro, " \n")] &&
            !wp_hive_session_run(session, &(WpHiveStatement){*macro}, &started, watch, error))
            return NULL;
    return g_steal_pointer(&session);
}

/* Takes one of the places in the pool, with its session if it has one. A ping need not wait for a place. */
static bool borrow(WpHive *hive, bool wait, WpHiveSession **session, const WpWatch *watch, GError **error)
{
    WP_LOCKED(&hive->mutex);
    while (wait && hive->lent >= WP_HIVE_SESSIONS_MAX) {
        if (!wp_watch_check(watch, error))
            return wp_fail_within(error, "all %d Hive sessions are busy: ", WP_HIVE_SESSIONS_MAX);
        wp_cond_wait_ms(&hive->returned, &hive->mutex, WAIT_MS);
    }
    hive->lent++;
    *session = g_queue_pop_head(&hive->idle);
    return true;
}

static void give_back(WpHive *hive, WpHiveSession *session)
{
    WP_LOCKED(&hive->mutex);
    hive->lent--;
    if (session) g_queue_push_head(&hive->idle, session);
    pthread_cond_signal(&hive->returned);
}

/* Runs the statement, or pings if there is none. */
static bool use_session(WpHive *hive, const WpHiveStatement *statement, const WpWatch *watch, GError **error)
{
    WpHiveSession *session;
    if (!borrow(hive, statement != NULL, &session, watch, error)) return false;
    g_autoptr(GError) cause = NULL;
    for (bool pooled = session != NULL, started = false;; pooled = false, g_clear_error(&cause)) {
        if (!session) session = open_session(hive, watch, &cause);
        if (!session || (statement ? wp_hive_session_run(session, statement, &started, watch, &cause)
                                   : wp_hive_session_ping(session, watch, &cause)))
            break;
        /* After a fault in the statement the session is sound. After anything else, who knows. */
        if (wp_error_is(cause, WP_ERROR_INVALID) || wp_error_is(cause, WP_ERROR_NOT_FOUND)) break;
        g_clear_pointer(&session, wp_hive_session_close);
        if (!pooled || started ||
            (!wp_error_is(cause, WP_ERROR_GONE) && !wp_error_is(cause, WP_ERROR_UNAVAILABLE) && statement))
            break;
    }
    give_back(hive, session);
    if (wp_error_is(cause, WP_ERROR_GONE)) cause->code = WP_ERROR_UNAVAILABLE;
    return !cause || wp_fail_with(error, &cause);
}

bool wp_hive_run(WpHive *hive, const WpHiveStatement *statement, const WpWatch *watch, GError **error)
{
    return use_session(hive, statement, watch, error);
}

bool wp_hive_ping(WpHive *hive, const WpWatch *watch, GError **error)
{
    return use_session(hive, NULL, watch, error);
}
