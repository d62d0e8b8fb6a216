/* PostgreSQL through libpq, with every wait under a deadline. One thread at a time uses a connection. An error never
 * has the URL. */
#pragma once
#include "base/bytes.h"
#include "base/deadline.h"
#include <libpq-fe.h>

/* Closing rolls back, and from PostgreSQL 14 on also ends a statement that waits for a lock. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGconn, PQfinish)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

WP_MUST_USE bool wp_postgres_check_url(const char *url, GError **error);

/* Fails if a password would travel to another machine that is not verified. */
bool wp_postgres_check_privacy(const char *url, GError **error);

/* WP_ERROR_UNAVAILABLE if the server does not answer, and WP_ERROR_BACKEND if it refuses. */
WP_MUST_USE PGconn *wp_postgres_connect(const char *url, const WpDeadline *deadline, GError **error);

/* Runs statements, and gives the last one's result. A COPY returns once it has begun. WP_ERROR_BUSY is a
 * lock_timeout that ran out. */
WP_MUST_USE PGresult *wp_postgres_ask(PGconn *connection, const WpDeadline *deadline, GError **error,
                                      const char *format, ...) G_GNUC_PRINTF(4, 5);

/* The same where nobody wants the result. */
#define wp_postgres_do(...) wp_postgres_done(wp_postgres_ask(__VA_ARGS__))

static inline bool wp_postgres_done(PGresult *result)
{
    const bool done = result != NULL;
    PQclear(result);
    return done;
}

/* Sends data for a COPY FROM STDIN. An empty span ends it. */
WP_MUST_USE bool wp_postgres_copy_in(PGconn *connection, WpSpan data, const WpDeadline *deadline, GError **error);

/* Appends rows of a COPY TO STDOUT until `out` has `size` bytes. With fewer, it has ended. */
WP_MUST_USE bool wp_postgres_copy_out(PGconn *connection, WpBytes *out, size_t size, const WpDeadline *deadline,
                                      GError **error);

/* Whether it is NAME or SCHEMA.NAME, in ASCII letters, digits and underscores. */
bool wp_postgres_is_table_name(const char *name);

/* Such a name in quotes, so that its case counts and it may be a keyword. */
char *wp_postgres_quote_table(const char *name);

/* Sets *schema to the quoted schema of PostGIS, or to NULL if the database lacks it. */
WP_MUST_USE bool wp_postgres_find_postgis(PGconn *connection, char **schema, const WpDeadline *deadline,
                                          GError **error);
