/* Single WebHDFS operations, each tried once. Any thread may call. Paths are absolute.
 *
 * An error names the host and the remote exception. It is WP_ERROR_NOT_FOUND for a missing path, WP_ERROR_UNAVAILABLE
 * when trying again may help, and otherwise WP_ERROR_BACKEND. */
#pragma once
#include "base/json.h"
#include "net/http_client.h"

typedef struct WpWebHdfs WpWebHdfs;

/* Takes http://[USER@]NAMENODE:PORT/ROOT, or several with commas between: a call goes to the active one. It borrows the
 * login, and connects to nothing yet. */
WP_MUST_USE WpWebHdfs *wp_webhdfs_new(const char *urls, const WpCredentials *credentials, GError **error);
void wp_webhdfs_free(WpWebHdfs *hdfs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpWebHdfs, wp_webhdfs_free)

const char *wp_webhdfs_root(const WpWebHdfs *hdfs);

const WpServerUrls *wp_webhdfs_namenodes(const WpWebHdfs *hdfs);

/* Logs in to one of them. A standby gives WP_ERROR_UNAVAILABLE. */
WP_MUST_USE bool wp_webhdfs_try_namenode(WpWebHdfs *hdfs, unsigned number, const WpDeadline *deadline, GError **error);

/* An operation that the NameNode answers itself, such as "DELETE&recursive=true". An empty reply is {}. */
WP_MUST_USE json_t *wp_webhdfs_call(WpWebHdfs *hdfs, const char *method, const char *path, const char *operation,
                                    const WpDeadline *deadline, GError **error);

/* A hash of the listing as it was sent, or 0 for a missing folder. */
WP_MUST_USE bool wp_webhdfs_hash_listing(WpWebHdfs *hdfs, const char *path, uint64_t *hash, const WpDeadline *deadline,
                                         GError **error);

/* An array of FileStatus objects, empty for a missing folder. */
WP_MUST_USE json_t *wp_webhdfs_list(WpWebHdfs *hdfs, const char *path, const WpDeadline *deadline, GError **error);

/* Removes a file or a tree, if it is there. */
WP_MUST_USE bool wp_webhdfs_delete(WpWebHdfs *hdfs, const char *path, const WpDeadline *deadline, GError **error);

/* Sets the time of a file or a folder to now. */
WP_MUST_USE bool wp_webhdfs_touch(WpWebHdfs *hdfs, const char *path, const WpDeadline *deadline, GError **error);

/* Atomically, replacing any file there. HttpFS cannot replace one: that is WP_ERROR_CONFLICT, as is a missing source.
 */
WP_MUST_USE bool wp_webhdfs_rename(WpWebHdfs *hdfs, const char *from, const char *to, const WpDeadline *deadline,
                                   GError **error);

/* A failure can leave a shorter file. */
WP_MUST_USE bool wp_webhdfs_create(WpWebHdfs *hdfs, const char *path, WpSpan bytes, bool is_secret,
                                   const WpDeadline *deadline, GError **error);

WP_MUST_USE GBytes *wp_webhdfs_open(WpWebHdfs *hdfs, const char *path, const WpDeadline *deadline, GError **error);

/* Up to `size` bytes of a file, where SIZE_MAX stands for all the rest. */
WP_MUST_USE GBytes *wp_webhdfs_read(WpWebHdfs *hdfs, const char *path, uint64_t offset, size_t size,
                                    const WpDeadline *deadline, GError **error);

/* A new delegation token. */
WP_MUST_USE char *wp_webhdfs_token(WpWebHdfs *hdfs, const WpDeadline *deadline, GError **error);
