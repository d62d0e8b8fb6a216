#include "jobs/journal.h"
#include "base/files.h"
#include "base/threads.h"
#include "jobs/record.h"
#include <errno.h>
#include <sqlite3.h>

enum { BUSY_WAIT_MS = 10000, UNWRITTEN_MAX = 1000 };

#define UNFINISHED "job ->> 'state' IN ('queued', 'running')"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

struct WpJournal {
    sqlite3 *db;
    char *path;
    pthread_mutex_t mutex;
    json_t *unwritten; /* by id, the [record, job] of each ended job that the disk has refused so far */
};

/* Runs a statement with up to two parameters. The first column of each row is JSON, and goes into the result.
 * This, write_job and write_unwritten need the mutex held. */
static json_t *run(WpJournal *journal, const char *sql, const char *first, const char *second, GError **error)
{
    g_autoptr(sqlite3_stmt) statement = NULL;
    g_autoptr(json_t) rows = json_array();
    errno = 0;
    int status = sqlite3_prepare_v2(journal->db, sql, -1, &statement, NULL);
    if (status == SQLITE_OK) {
        if (first) sqlite3_bind_text(statement, 1, first, -1, SQLITE_STATIC);
        if (second) sqlite3_bind_text(statement, 2, second, -1, SQLITE_STATIC);
        while ((status = sqlite3_step(statement)) == SQLITE_ROW)
            json_array_append_new(rows, json_loads((const char *)sqlite3_column_text(statement, 0), 0, NULL));
    }
    if (status == SQLITE_DONE) return g_steal_pointer(&rows);
    /* SQLite calls a file that the disk fails to read malformed, and one that it fails to find read-only. */
    wp_error_set(error, WP_ERROR_IO, "the job journal %s: %s", journal->path,
                 errno == EIO ? g_strerror(EIO) : sqlite3_errmsg(journal->db));
    return NULL;
}

WpJournal *wp_journal_open(const char *path, GError **error)
{
    WpJournal *journal = g_new(WpJournal, 1);
    *journal = (WpJournal){.path = g_strdup(path), .mutex = PTHREAD_MUTEX_INITIALIZER, .unwritten = json_object()};
    if (sqlite3_open(path, &journal->db) == SQLITE_OK && sqlite3_busy_timeout(journal->db, BUSY_WAIT_MS) == SQLITE_OK &&
        sqlite3_exec(
            journal->db,
            "PRAGMA synchronous = EXTRA;"
            "CREATE TABLE IF NOT EXISTS jobs"
            " (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, job_order TEXT NOT NULL, job TEXT NOT NULL);"
            "CREATE TRIGGER IF NOT EXISTS forget AFTER INSERT ON jobs BEGIN DELETE FROM jobs"
            " WHERE number <= new.number - 1000 AND NOT " UNFINISHED "; END",
            NULL, NULL, NULL) == SQLITE_OK) {
        wp_path_hide_from_others(path); /* a job's URL may hold a password */
        return journal;
    }
    wp_error_set(error, WP_ERROR_IO,
                 "cannot open the job journal %s: %s. Removing it loses the list of jobs, and any unfinished one", path,
                 sqlite3_errmsg(journal->db));
    wp_journal_close(journal);
    return NULL;
}

static bool write_job(WpJournal *journal, const json_t *record, const json_t *job, GError **error)
{
    g_auto(WpBytes) record_text = {0}, job_text = {0};
    wp_json_add(&record_text, record);
    wp_json_add(&job_text, job);
    g_autoptr(json_t) rows = run(journal,
                                 "INSERT INTO jobs (id, job_order, job) VALUES (?2 ->> 'id', ?1, ?2)"
                                 " ON CONFLICT (id) DO UPDATE SET job_order = ?1, job = ?2",
                                 wp_bytes_text(&record_text), wp_bytes_text(&job_text), error);
    return rows != NULL;
}

static bool write_unwritten(WpJournal *journal, GError **error)
{
    for (void *first; (first = json_object_iter(journal->unwritten));) {
        const json_t *pair = json_object_iter_value(first);
        if (!write_job(journal, json_array_get(pair, 0), json_array_get(pair, 1), error)) return false;
        json_object_del(journal->unwritten, json_object_iter_key(first));
    }
    return true;
}

void wp_journal_close(WpJournal *journal)
{
    write_unwritten(journal, NULL);
    sqlite3_close(journal->db);
    json_decref(journal->unwritten);
    g_free(journal->path);
    g_free(journal);
}

bool wp_journal_write(WpJournal *journal, const WpJob *job, GError **error)
{
    g_autoptr(json_t) record = wp_job_record(job), shown = wp_job_json(job);
    WP_LOCKED(&journal->mutex);
    write_unwritten(journal, NULL);
    return write_job(journal, record, shown, error);
}

void wp_journal_end(WpJournal *journal, const WpJob *job)
{
    WP_LOCKED(&journal->mutex);
    if (json_object_size(journal->unwritten) < UNWRITTEN_MAX)
        json_object_set_new(journal->unwritten, job->id, json_pack("[o, o]", wp_job_record(job), wp_job_json(job)));
    g_autoptr(GError) error = NULL;
    if (!write_unwritten(journal, &error)) g_warning("%s", error->message);
}

json_t *wp_journal_jobs(WpJournal *journal, const char *id, GError **error)
{
    WP_LOCKED(&journal->mutex);
    write_unwritten(journal, NULL);
    json_t *jobs =
        run(journal, "SELECT job FROM jobs WHERE ?1 IS NULL OR id = ?1 ORDER BY number DESC", id, NULL, error);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const char *its_id = wp_json_text(json_array_get(jobs, i), "id");
        const json_t *pair = its_id ? json_object_get(journal->unwritten, its_id) : NULL;
        if (pair) json_array_set_new(jobs, i, json_deep_copy(json_array_get(pair, 1)));
    }
    return jobs;
}

json_t *wp_journal_unfinished(WpJournal *journal, const char *id, GError **error)
{
    WP_LOCKED(&journal->mutex);
    return run(journal,
               "SELECT json_object('id', id, 'record', json(job_order)) FROM jobs"
               " WHERE (?1 IS NULL OR id = ?1) AND " UNFINISHED " ORDER BY number",
               id, NULL, error);
}

void wp_journal_requeue(WpJournal *journal, const char *id, bool died)
{
    WP_LOCKED(&journal->mutex);
    json_decref(run(journal,
                    "UPDATE jobs SET job = json_set(job, '$.state', 'queued'),"
                    " job_order = json_set(job_order, '$.deaths', coalesce(job_order ->> 'deaths', 0) + ?2)"
                    " WHERE id = ?1 AND job ->> 'state' = 'running'",
                    id, died ? "1" : "0", NULL));
}
