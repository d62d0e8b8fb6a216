#include "cluster/hive/client.h"
#include "base/threads.h"
#include "cluster/hive/discovery.h"

enum { WAIT_MS = 50 };
#define OPENING_S 8.0 /* how long a server may take to open a session, while others are left to try */

struct WpHive {
    WpHiveTarget target;
    WpHiveServer server; /* what all servers share, so it has no address */
    char *kerberos_service;
    _Atomic(const WpHiveDialect *) dialect;
    pthread_mutex_t mutex;
    pthread_cond_t returned;
    GQueue idle;
    unsigned in_use;
    /* The HOST:PORT of each server that timed out or opened no session, and has opened none since. */
    GHashTable *failed;
};

WpHive *wp_hive_new(const char *url, const WpCredentials *credentials, GError **error)
{
    g_autoptr(WpHive) hive = g_new(WpHive, 1);
    *hive = (WpHive){.server = {.http = wp_http_client_new(credentials), .credentials = credentials},
                     .mutex = PTHREAD_MUTEX_INITIALIZER,
                     .returned = PTHREAD_COND_INITIALIZER,
                     .failed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (!wp_hive_target_parse(&hive->target, url, error)) return NULL;
    /* A password beside --kerberos is for a gateway, or for LDAP. */
    const char *principal = hive->target.principal                            ? hive->target.principal
                            : credentials->kerberos && !hive->target.password ? "HTTP"
                                                                              : NULL;
    hive->server.kerberos_service = hive->kerberos_service =
        principal ? g_strndup(principal, strcspn(principal, "/@")) : NULL;
    return g_steal_pointer(&hive);
}

void wp_hive_free(WpHive *hive)
{
    g_queue_clear_full(&hive->idle, (GDestroyNotify)wp_hive_session_close);
    wp_http_client_free(hive->server.http);
    wp_hive_target_clear(&hive->target);
    g_hash_table_unref(hive->failed);
    g_free(hive->kerberos_service);
    g_free(hive);
}

const WpHiveTarget *wp_hive_target(const WpHive *hive)
{
    return &hive->target;
}

/* Removes and returns a random server, to spread the load. It prefers one that has not failed. */
static WpServerUrl take_candidate(WpHive *hive, WpServerUrls *candidates)
{
    WP_LOCKED(&hive->mutex);
    WpServerUrl *all = candidates->items;
    unsigned at = g_random_int_range(0, (int)candidates->count);
    for (unsigned turn = 0; turn < candidates->count && g_hash_table_contains(hive->failed, all[at].authority); turn++)
        at = (at + 1) % candidates->count;
    const WpServerUrl taken = all[at];
    wp_vector_remove(candidates, at);
    return taken;
}

static WpHiveSession *open_any(WpHive *hive, bool waits_for_slow, const WpDeadline *deadline, GError **error)
{
    g_auto(WpServerUrls) candidates = {0};
    if (!wp_hive_discover(&hive->target, &candidates, deadline, error)) return NULL;
    while (candidates.count) {
        WpHiveServer server = hive->server;
        server.address = take_candidate(hive, &candidates);
        g_autofree char *authority = g_strdup(server.address.authority);
        const WpDeadline limit = {.parent = deadline,
                                  .at_us = candidates.count && !waits_for_slow ? wp_seconds_from_now(OPENING_S) : 0};
        g_autoptr(GError) cause = NULL;
        WpHiveSession *session = wp_hive_session_open(&server, &limit, &cause);
        WP_LOCKED(&hive->mutex);
        if (session) {
            g_hash_table_remove(hive->failed, authority);
            g_clear_error(error);
            return session;
        }
        g_hash_table_add(hive->failed, g_steal_pointer(&authority));
        /* A dead server's error must not hide a live one's refusal, or its slowness. */
        if (!*error || wp_error_is(*error, WP_ERROR_UNAVAILABLE) || wp_error_is(cause, WP_ERROR_BACKEND)) {
            g_clear_error(error);
            *error = g_steal_pointer(&cause);
        }
        if (!candidates.count || !wp_deadline_check(deadline, NULL)) break;
    }
    return NULL;
}

static WpHiveSession *open_session(WpHive *hive, const WpDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(WpHiveSession) session = open_any(hive, false, deadline, &cause);
    /* None was quick, and a slow one is better than none. */
    if (wp_error_is(cause, WP_ERROR_TIMEOUT) && wp_deadline_check(deadline, NULL)) {
        g_clear_error(&cause);
        session = open_any(hive, true, deadline, &cause);
    }
    if (!session) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    const WpHiveDialect *dialect = wp_hive_session_dialect(session);
    hive->dialect = dialect;
    g_auto(GStrv) functions = wp_hive_dialect_functions(dialect);
    for (char **function = functions; *function; function++)
        if (!wp_hive_session_run(session, &(WpHiveStatement){.sql = *function}, &(bool){false}, deadline, &cause))
            break;
    /* Only the server's own refusal may be overlooked, or a hiccup would leave a session without them. */
    const bool refused = wp_error_is(cause, WP_ERROR_INVALID) || wp_error_is(cause, WP_ERROR_BACKEND);
    /* Under SQL-standard authorization only an admin may make macros, and only users' own SQL needs them. */
    if (cause && !(refused && (dialect->functions_optional || strstr(cause->message, "Permission denied")))) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    return g_steal_pointer(&session);
}

/* Takes one of the places in the pool, with its session if it has one. A ping need not wait for a place. */
static bool borrow(WpHive *hive, bool wait, WpHiveSession **session, const WpDeadline *deadline, GError **error)
{
    WP_LOCKED(&hive->mutex);
    while (wait && hive->in_use >= WP_HIVE_SESSIONS_MAX) {
        if (!wp_deadline_check(deadline, error))
            return wp_fail_prefixed(error, "all %d Hive sessions are busy: ", WP_HIVE_SESSIONS_MAX);
        wp_cond_wait_ms(&hive->returned, &hive->mutex, WAIT_MS);
    }
    hive->in_use++;
    /* Each session on a frozen server would cost a query its whole deadline. */
    GList *link = hive->idle.head;
    while (link && g_hash_table_contains(hive->failed, wp_hive_session_authority(link->data)))
        link = link->next;
    *session = link ? link->data : NULL;
    if (link) g_queue_delete_link(&hive->idle, link);
    return true;
}

static void give_back(WpHive *hive, WpHiveSession *session)
{
    pthread_mutex_lock(&hive->mutex);
    hive->in_use--;
    if (session) g_queue_push_head(&hive->idle, session);
    WpHiveSession *surplus = hive->idle.length > WP_HIVE_SESSIONS_MAX ? g_queue_pop_tail(&hive->idle) : NULL;
    pthread_cond_signal(&hive->returned);
    pthread_mutex_unlock(&hive->mutex);
    if (surplus) wp_hive_session_close(surplus);
}

static void mark_failed(WpHive *hive, const WpHiveSession *session)
{
    WP_LOCKED(&hive->mutex);
    g_hash_table_add(hive->failed, g_strdup(wp_hive_session_authority(session)));
}

/* Runs the statement, or pings if there is none. */
static bool use_session(WpHive *hive, const WpHiveStatement *statement, const WpDeadline *deadline, GError **error)
{
    WpHiveSession *session;
    if (!borrow(hive, statement != NULL, &session, deadline, error)) return false;
    g_autoptr(GError) cause = NULL;
    for (bool pooled = session != NULL, started = false;; pooled = false, g_clear_error(&cause)) {
        if (!session) session = open_session(hive, deadline, &cause);
        if (!session || (statement ? wp_hive_session_run(session, statement, &started, deadline, &cause)
                                   : wp_hive_session_ping(session, deadline, &cause)))
            break;
        /* After a fault in the statement, the session is still usable. After any other error it may not be. */
        if (wp_error_is(cause, WP_ERROR_INVALID) || wp_error_is(cause, WP_ERROR_NOT_FOUND)) break;
        if (!started && wp_error_is(cause, WP_ERROR_TIMEOUT)) mark_failed(hive, session);
        g_clear_pointer(&session, wp_hive_session_close);
        if (!pooled || started ||
            (!wp_error_is(cause, WP_ERROR_GONE) && !wp_error_is(cause, WP_ERROR_UNAVAILABLE) && statement))
            break;
    }
    give_back(hive, session);
    if (wp_error_is(cause, WP_ERROR_GONE)) cause->code = WP_ERROR_UNAVAILABLE;
    return !cause || wp_fail_with(error, &cause);
}

bool wp_hive_run(WpHive *hive, const WpHiveStatement *statement, const WpDeadline *deadline, GError **error)
{
    return use_session(hive, statement, deadline, error);
}

bool wp_hive_ping(WpHive *hive, const WpDeadline *deadline, GError **error)
{
    return use_session(hive, NULL, deadline, error);
}

bool wp_hive_try_server(const WpHive *hive, WpServerUrl *address, const WpDeadline *deadline, GError **error)
{
    WpHiveServer server = hive->server;
    server.address = *address;
    *address = (WpServerUrl){0};
    g_autoptr(WpHiveSession) session = wp_hive_session_open(&server, deadline, error);
    return session != NULL;
}

const WpHiveDialect *wp_hive_dialect(WpHive *hive, const WpDeadline *deadline, GError **error)
{
    return hive->dialect || wp_hive_ping(hive, deadline, error) ? hive->dialect : NULL;
}

char *wp_hive_token(WpHive *hive, const WpDeadline *deadline, GError **error)
{
    g_autoptr(GPtrArray) user = wp_hive_show(hive, 0, deadline, error, "SELECT logged_in_user()");
    WpHiveSession *session = NULL;
    if (!user || !borrow(hive, true, &session, deadline, error)) return NULL;
    if (!session) session = open_session(hive, deadline, error);
    char *token = session ? wp_hive_session_token(session, user->len ? user->pdata[0] : "", deadline, error) : NULL;
    give_back(hive, session);
    return token;
}
