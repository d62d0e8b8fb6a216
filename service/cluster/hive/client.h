/* Statements on HiveServer2, over pooled sessions that have the macros of api/hive.sql. Any thread may call. */
#pragma once
#include "base/deadline.h"
#include "cluster/hive/dialect.h"
#include "cluster/hive/rows.h"
#include "cluster/hive/session.h"
#include "cluster/hive/target.h"
#include "net/credentials.h"
#include "net/server_url.h"

enum { WP_HIVE_SESSIONS_MAX = 16 };
#define WP_HIVE_DDL_S 300.0 /* the most that making or dropping a table may take */

typedef struct WpHive WpHive;

/* Takes what wp_hive_target_parse does. It borrows the login, and connects to nothing yet. */
WP_MUST_USE WpHive *wp_hive_new(const char *url, const WpCredentials *credentials, GError **error);
void wp_hive_free(WpHive *hive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpHive, wp_hive_free)

const WpHiveTarget *wp_hive_target(const WpHive *hive);

/* Asks the server only if no session was opened yet. */
WP_MUST_USE const WpHiveDialect *wp_hive_dialect(WpHive *hive, const WpDeadline *deadline, GError **error);

/* A new delegation token for whoever is logged in. */
WP_MUST_USE char *wp_hive_token(WpHive *hive, const WpDeadline *deadline, GError **error);

/* Runs a statement to its end, or cancels it when the deadline says so. If a pooled session turns out to be dead, the
 * statement starts again on a new one, so it must be safe to start twice. No row is ever handed over twice. */
WP_MUST_USE bool wp_hive_run(WpHive *hive, const WpHiveStatement *statement, const WpDeadline *deadline,
                             GError **error);

/* The same for a statement whose rows nobody wants. */
WP_MUST_USE bool wp_hive_execute(WpHive *hive, const WpDeadline *deadline, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* One column of a short result, as an array of strings. What does not exist has no rows. */
WP_MUST_USE GPtrArray *wp_hive_show(WpHive *hive, size_t column, const WpDeadline *deadline, GError **error,
                                    const char *format, ...) G_GNUC_PRINTF(5, 6);

/* What SHOW CREATE TABLE gives for a quoted name, on one line. It is empty if there is no such table or view. */
WP_MUST_USE char *wp_hive_show_create_table(WpHive *hive, const char *table, const WpDeadline *deadline,
                                            GError **error);

/* Makes the database, whose name was checked, unless it is there. */
WP_MUST_USE bool wp_hive_make_database(WpHive *hive, const char *database, const WpDeadline *deadline, GError **error);

/* Whether a session works. */
WP_MUST_USE bool wp_hive_ping(WpHive *hive, const WpDeadline *deadline, GError **error);

/* Logs in to one server that discovery found, and takes its address over. */
WP_MUST_USE bool wp_hive_try_server(const WpHive *hive, WpServerUrl *address, const WpDeadline *deadline,
                                    GError **error);

/* Appends clean text as a string literal. All text that reaches Hive goes through here. */
void wp_hive_add_literal(WpBytes *sql, WpSpan text);
