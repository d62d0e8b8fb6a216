/* `tags ->> 'KEY'`. SQLite's own operator would parse the JSON of every row. It would also take a key such as
 * names.primary or 2020 for a path, and find nothing. */
#include "index/sql/private.h"

/* These two are for JSON that was not just read, as after a sort. SQLite reads a path or a plain word rightly. Any
 * other key of an object is looked for as it is written, and is taken for a path only in nested JSON. */
static const char by_path[] = "SELECT ?1 ->> ?2";
static const char by_key[] =
    "SELECT CASE WHEN json_type(?1) <> 'object' THEN ?1 ->> ?2 ELSE coalesce((SELECT value FROM json_each(?1)"
    " WHERE key = ?2), (SELECT ?1 ->> ?2 FROM json_each(?1) WHERE atom IS NULL AND type <> 'null')) END";

/* `data` is NULL unless the value is text. */
static WpSpan text_of(sqlite3_value *value)
{
    const char *text = sqlite3_value_type(value) == SQLITE_TEXT ? (const char *)sqlite3_value_text(value) : NULL;
    return (WpSpan){text, text ? sqlite3_value_bytes(value) : 0};
}

static void extract(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    WpSqlRun *run = sqlite3_user_data(context);
    const WpSqlLatestTags *latest = &run->latest_tags;
    const WpSpan json = text_of(arguments[0]), key = text_of(arguments[1]);
    if (!json.size || !key.size || *key.data == '$' || !wp_span_equal(json, wp_bytes_span(&latest->json))) {
        const bool is_path = !key.size || *key.data == '$' || strspn(key.data, G_CSET_a_2_z "_:") == key.size;
        wp_sql_call_original(run, is_path ? &run->extract_by_path : &run->extract_by_key, is_path ? by_path : by_key,
                             context, count, arguments);
        return;
    }
    const WpSpan value = wp_batch_tag(latest->batch, latest->row, wp_dictionary_find(&latest->batch->keys, key));
    sqlite3_result_text(context, value.data, (int)value.size, SQLITE_STATIC);
}

void wp_sql_add_tag_operator(sqlite3 *db, WpSqlRun *run)
{
    sqlite3_create_function(db, "->>", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, run, extract, NULL, NULL);
}
