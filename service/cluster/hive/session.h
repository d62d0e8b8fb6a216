/* One HiveServer2 session, for one thread at a time. */
#pragma once
#include "cluster/hive/dialect.h"
#include "cluster/hive/rows.h"
#include "cluster/hive/rpc.h"

typedef struct WpHiveSession WpHiveSession;

/* A statement to run, and where its result goes. */
typedef struct {
    const char *sql;
    const char *const *settings; /* for this statement alone: keys and values in turn, then NULL; may be NULL */
    /* Gets each batch of rows, which lasts for the call. May be NULL. */
    bool (*take_rows)(void *context, const WpHiveRows *rows, GError **error);
    void *context;
    GStrvBuilder *column_names; /* filled if set */
    const char *database;       /* for names that have none, if set; a checked name */
} WpHiveStatement;

/* Takes the server's address over, and finds out its dialect. */
WP_MUST_USE WpHiveSession *wp_hive_session_open(WpHiveServer *server, const WpDeadline *deadline, GError **error);

/* Tells the server, but waits only a moment for it. */
void wp_hive_session_close(WpHiveSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpHiveSession, wp_hive_session_close)

const char *wp_hive_session_authority(const WpHiveSession *session);
const WpHiveDialect *wp_hive_session_dialect(const WpHiveSession *session);

/* A new delegation token. */
WP_MUST_USE char *wp_hive_session_token(WpHiveSession *session, const char *owner, const WpDeadline *deadline,
                                        GError **error);

WP_MUST_USE bool wp_hive_session_ping(WpHiveSession *session, const WpDeadline *deadline, GError **error);

/* Sets *started once the server has accepted the statement. */
WP_MUST_USE bool wp_hive_session_run(WpHiveSession *session, const WpHiveStatement *statement, bool *started,
                                     const WpDeadline *deadline, GError **error);
