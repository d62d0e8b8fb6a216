/* Statements on HiveServer2, over pooled sessions that have the macros of api/hive.sql. Any thread may call. */
#pragma once
#include "base/watch.h"
#include "hive/rows.h"

enum { WP_HIVE_SESSIONS_MAX = 16 };

typedef struct WpHive WpHive;

typedef struct {
    const char *sql;
    const char *const *settings; /* for this statement alone: keys and values in turn, then NULL; may be NULL */
    /* Gets each batch of rows, which lasts for the call. May be NULL. */
    bool (*take_rows)(void *context, const WpHiveRows *rows, GError **error);
    void *context;
    GStrvBuilder *column_names; /* filled if set */
    const char *database;       /* for names that have none, if set; a checked name */
} WpHiveStatement;

/* Takes http://[USER:PASSWORD@]HOST:PORT/PATH. Connects to nothing yet. */
WP_MUST_USE WpHive *wp_hive_new(const char *url, GError **error);
void wp_hive_free(WpHive *hive);

/* Runs a statement to its end, or cancels it when the watch says so. If a pooled session turns out to be dead, the
 * statement starts again on a new one, so it must be safe to start twice. No row is ever handed over twice. */
WP_MUST_USE bool wp_hive_run(WpHive *hive, const WpHiveStatement *statement, const WpWatch *watch, GError **error);

/* Whether a session works. */
WP_MUST_USE bool wp_hive_ping(WpHive *hive, const WpWatch *watch, GError **error);

/* Appends clean text as a string literal. All text that reaches Hive goes through here. */
void wp_hive_add_literal(WpBytes *sql, WpSpan text);
