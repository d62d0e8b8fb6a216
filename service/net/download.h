/* Fetches a file from a URL that --fetch-from allows. No message has a URL's login or query. Any thread may call. */
#pragma once
#include "base/deadline.h"
#include "base/files.h"
#include "model/progress.h"

#define WP_DOWNLOAD_MAX (UINT64_C(256) << 30)

/* What may be fetched, and how patiently. */
typedef struct {
    GStrv prefixes;        /* or NULL, for nothing */
    const char *ca_file;   /* or NULL. Its authorities are trusted as well as the system's. */
    unsigned first_byte_s; /* how long a server may take to begin the file */
    unsigned stall_s;      /* how long it may take to connect, or pause after that */
} WpFetchPolicy;

/* One download. The caller sets the first members, and the others start as 0. */
typedef struct {
    const char *url, *path;
    uint64_t size_max;
    const char *known_tag, *known_time; /* from an earlier download, or NULL */
    WpProgress *progress;               /* or NULL */
    bool unchanged;                     /* the server says that it is as it was then, and sent nothing */
    char *tag, *time;                   /* its ETag and Last-Modified, or NULL */
} WpDownload;

void wp_download_clear(WpDownload *download);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpDownload, wp_download_clear)

/* The prefixes in a list of --fetch-from's values. */
WP_MUST_USE GStrv wp_fetch_prefixes_parse(const char *list, GError **error);

/* Fails with WP_ERROR_FORBIDDEN unless the URL has a prefix's scheme, host and port, and begins with its path's
 * segments. */
WP_MUST_USE bool wp_fetch_check(const WpFetchPolicy *policy, const char *url, GError **error);

/* Writes the file to `path`. Each redirect is checked before it is followed. A 404 is WP_ERROR_NOT_FOUND. */
WP_MUST_USE bool wp_download(const WpFetchPolicy *policy, WpDownload *download, const WpDeadline *deadline,
                             GError **error);

/* These take a URL that has passed the check. The first gives it without its login and query. */
char *wp_url_shown(const char *url);
/* The last segment of its path, as clean text; it may be empty. */
char *wp_url_file_name(const char *url);
/* The URL of a file in that folder, with the same login and query. */
char *wp_url_in_folder(const char *url, const char *relative_path);
