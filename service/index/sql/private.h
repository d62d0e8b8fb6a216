/* What the files of the SQLite engine share. */
#pragma once
#include "index/sql/sql.h"
#include <sqlite3.h>

enum { WP_SQL_VALUE_MAX = 2 << 20, WP_SQL_COSTLY = 8, WP_SQL_TAGS_COLUMN = 6 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* Stands in for a costly SQLite function, and checks its arguments before it calls the original. */
typedef struct {
    struct WpSqlRun *run;
    sqlite3_stmt *original;
} WpSqlGuard;

/* A set of tag keys has a bit for each of the first that a statement names, and one for all the others. */
enum { WP_SQL_KEYS_MAX = 30, WP_SQL_UNKNOWN_KEY = 1 << WP_SQL_KEYS_MAX };

/* What a statement has read of one tag. */
typedef struct {
    char *key;
    uint64_t values, numbers;
    uint64_t widths; /* a bit for each count of whole digits among the numbers */
} WpSqlTagTally;

/* The tags whose text a statement puts in order. It starts as {0}. */
typedef struct {
    WpSqlTagTally tags[WP_SQL_KEYS_MAX];
    unsigned key_count;
    WpU32Vector orderings; /* for each sort, min, max or inequality, the set of keys whose values meet in it */
    uint32_t ordered_keys; /* the union of those sets */
} WpSqlOrder;

/* The row whose `tags` were read last, and their JSON. */
typedef struct {
    const WpBatch *batch;
    uint32_t row;
    WpBytes json;
} WpSqlLatestTags;

/* The state of one statement while it runs. */
typedef struct WpSqlRun {
    const WpSqlCatalog *catalog;
    const WpDeadline *deadline;
    GError *error;       /* why a table or a function failed, if one did */
    GHashTable *regions; /* by name, so that a statement sees one state of each set */
    WpSqlOrder order;
    sqlite3 *originals;
    WpSqlGuard guards[WP_SQL_COSTLY];
    WpSqlLatestTags latest_tags;
    sqlite3_stmt *extract_by_path, *extract_by_key;
} WpSqlRun;

/* Caps what SQLite allocates on this thread, until it is called with 0. Once the deadline says stop, large allocations
 * fail too, which ends a long chain of calls on long texts. */
void wp_sql_limit_memory(int64_t bytes, const WpDeadline *deadline);

/* Gives the result of a statement that calls one of SQLite's own functions, which Waypost has replaced. It is prepared
 * in `*statement` on a second connection, at its first use. */
void wp_sql_call_original(WpSqlRun *run, sqlite3_stmt **statement, const char *sql, sqlite3_context *context, int count,
                          sqlite3_value **arguments);

void wp_sql_add_tag_operator(sqlite3 *db, WpSqlRun *run);
void wp_sql_add_guards(sqlite3 *db, WpSqlRun *run);
void wp_sql_clear_guards(WpSqlRun *run);
/* Refuses a statement that compares a tag's text with a number, since SQLite would put all text above all numbers. It
 * also notes in `order` where the statement puts the text of tags in order. */
WP_MUST_USE bool wp_sql_check_comparisons(sqlite3 *db, sqlite3_stmt *statement, WpSqlOrder *order, GError **error);

/* The set that holds only this key. */
uint32_t wp_sql_key_bit(WpSqlOrder *order, const char *key);
void wp_sql_note_ordering(WpSqlOrder *order, uint32_t keys);
/* It must see each row whose tags the statement reads. */
void wp_sql_tally_row(WpSqlOrder *order, const WpBatch *batch, uint32_t row);
/* Fails if the rows so far show that numbers were ordered as text, or if an ordered tag's key is unknown. */
WP_MUST_USE bool wp_sql_check_order(const WpSqlOrder *order, GError **error);
void wp_sql_order_clear(WpSqlOrder *order);

void wp_sql_add_tables(sqlite3 *db, WpSqlRun *run);
void wp_sql_add_functions(sqlite3 *db, WpSqlRun *run);

/* A number, or text that is one. */
static inline bool wp_sql_number(sqlite3_value *value, double *number)
{
    const int type = sqlite3_value_numeric_type(value);
    *number = sqlite3_value_double(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}
