/* HBase's REST gateway. Any thread may call. A call is repeated while the server is away, so it must be safe to repeat.
 */
#pragma once
#include "base/json.h"
#include "net/http_client.h"

typedef struct WpHbase WpHbase;

/* It borrows the login, and connects to nothing yet. */
WP_MUST_USE WpHbase *wp_hbase_new(const char *url, const WpCredentials *credentials, double retry_s, GError **error);
void wp_hbase_free(WpHbase *hbase);

const WpServerUrl *wp_hbase_address(const WpHbase *hbase);

/* Paths have no slash in front. A missing table is WP_ERROR_NOT_FOUND. */
WP_MUST_USE json_t *wp_hbase_get(WpHbase *hbase, const char *path, const WpDeadline *deadline, GError **error);
WP_MUST_USE bool wp_hbase_put(WpHbase *hbase, const char *path, WpSpan json, const WpDeadline *deadline,
                              GError **error);

/* It succeeds if the path does not exist. */
WP_MUST_USE bool wp_hbase_delete(WpHbase *hbase, const char *path, const WpDeadline *deadline, GError **error);

/* Adds a column family, and leaves the others as they are. */
WP_MUST_USE bool wp_hbase_add_family(WpHbase *hbase, const char *table, const char *family, const WpDeadline *deadline,
                                     GError **error);

/* One cell without its value. The texts are in base64, and last for the call. */
typedef bool WpHbaseCellCallback(void *context, const char *key, const char *column, int64_t timestamp, GError **error);

/* Gives the newest version of each cell, in the order of the keys. */
WP_MUST_USE bool wp_hbase_scan(WpHbase *hbase, const char *table, WpHbaseCellCallback *take, void *context,
                               const WpDeadline *deadline, GError **error);

/* Deletes the cells of a row that are older than the timestamp. The key is in base64. */
WP_MUST_USE bool wp_hbase_delete_before(WpHbase *hbase, const char *table, const char *key, int64_t timestamp,
                                        const WpDeadline *deadline, GError **error);
