#include "jobs/journal.h"
#include "base/threads.h"
#include <sqlite3.h>

enum { BUSY_WAIT_MS = 10000 };

#define UNFINISHED "job ->> 'state' IN ('queued', 'running')"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

struct WpJournal {
    sqlite3 *db;
    char *path;
    pthread_mutex_t mutex;
};

/* Runs a statement with up to two parameters. The first column of each row is JSON, and goes into the result. */
static json_t *run(WpJournal *journal, const char *sql, const char *first, const char *second, GError **error)
{
    WP_LOCKED(&journal->mutex);
    g_autoptr(sqlite3_stmt) statement = NULL;
    g_autoptr(json_t) rows = json_array();
    int status = sqlite3_prepare_v2(journal->db, sql, -1, &statement, NULL);
    if (status == SQLITE_OK) {
        if (first) sqlite3_bind_text(statement, 1, first, -1, SQLITE_STATIC);
        if (second) sqlite3_bind_text(statement, 2, second, -1, SQLITE_STATIC);
        while ((status = sqlite3_step(statement)) == SQLITE_ROW)
            json_array_append_new(rows, json_loads((const char *)sqlite3_column_text(statement, 0), 0, NULL));
    }
    if (status == SQLITE_DONE) return g_steal_pointer(&rows);
    wp_error_set(error, WP_ERROR_IO, "the job journal %s: %s", journal->path, sqlite3_errmsg(journal->db));
    return NULL;
}

WpJournal *wp_journal_open(const char *path, GError **error)
{
    WpJournal *journal = g_new(WpJournal, 1);
    *journal = (WpJournal){NULL, g_strdup(path), PTHREAD_MUTEX_INITIALIZER};
    if (sqlite3_open(path, &journal->db) == SQLITE_OK && sqlite3_busy_timeout(journal->db, BUSY_WAIT_MS) == SQLITE_OK &&
        sqlite3_exec(
            journal->db,
            "PRAGMA synchronous = EXTRA;"
            "CREATE TABLE IF NOT EXISTS jobs"
            " (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, job_order TEXT NOT NULL, job TEXT NOT NULL);"
            "CREATE TRIGGER IF NOT EXISTS forget AFTER INSERT ON jobs BEGIN DELETE FROM jobs"
            " WHERE number <= new.number - 1000 AND NOT " UNFINISHED "; END",
            NULL, NULL, NULL) == SQLITE_OK)
        return journal;
    wp_error_set(error, WP_ERROR_IO, "cannot open the job journal %s: %s. Removing it loses only the list of jobs",
                 path, sqlite3_errmsg(journal->db));
    wp_journal_close(journal);
    return NULL;
}

void wp_journal_close(WpJournal *journal)
{
    sqlite3_close(journal->db);
    g_free(journal->path);
    g_free(journal);
}

bool wp_journal_write(WpJournal *journal, const json_t *order, const json_t *job, GError **error)
{
    g_auto(WpBytes) order_text = {0}, job_text = {0};
    wp_json_add(&order_text, order);
    wp_json_add(&job_text, job);
    g_autoptr(json_t) rows = run(journal,
                                 "INSERT INTO jobs (id, job_order, job) VALUES (?2 ->> 'id', ?1, ?2)"
                                 " ON CONFLICT (id) DO UPDATE SET job_order = ?1, job = ?2",
                                 wp_bytes_text(&order_text), wp_bytes_text(&job_text), error);
    return rows != NULL;
}

json_t *wp_journal_jobs(WpJournal *journal, const char *id, GError **error)
{
    return run(journal, "SELECT job FROM jobs WHERE ?1 IS NULL OR id = ?1 ORDER BY number DESC", id, NULL, error);
}

json_t *wp_journal_unfinished(WpJournal *journal, const char *id, GError **error)
{
    return run(journal,
               "SELECT json_object('id', id, 'order', json(job_order)) FROM jobs"
               " WHERE (?1 IS NULL OR id = ?1) AND " UNFINISHED " ORDER BY number",
               id, NULL, error);
}
