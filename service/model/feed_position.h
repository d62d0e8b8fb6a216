/* How far a dataset's sources have been read. It is in the manifest, so it is committed together with the data. */
#pragma once
#include "base/json.h"

/* A file that was fetched from a URL. It is all 0 if there is none. */
typedef struct {
    int64_t feed; /* a digest of the URL and the options */
    int64_t size, crc32;
} WpDownloadStamp;

/* The high-water mark up to which a table on another server has been copied. `since` and `where` may be NULL. */
typedef struct {
    char *table, *since, *where;
    bool is_of_hive;
    char *value; /* of `since`; NULL if there is no mark */
} WpTableMark;

/* It starts as {0}, and owns its members. */
typedef struct {
    bool has_sequence, has_first_sequence;
    int64_t sequence;       /* of the last OSM diff */
    char *folder;           /* in which that was counted, or NULL */
    int64_t first_sequence; /* at which a feed was told to begin */
    int64_t timestamp;      /* of the OSM data, in seconds since 1970, or 0 */
    WpTableMark mark;
    WpDownloadStamp download;
    GHashTable *files; /* the stamp of each file of a folder by its name, or NULL */
} WpFeedPosition;

void wp_feed_position_clear(WpFeedPosition *position);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpFeedPosition, wp_feed_position_clear)

/* The JSON may be NULL. A member that is not as it should be counts as missing. */
WpFeedPosition wp_feed_position_of_json(const json_t *json);
json_t *wp_feed_position_json(const WpFeedPosition *position);

/* Overwrites each member that is set in `news`, and keeps the others. */
void wp_feed_position_update(WpFeedPosition *position, const WpFeedPosition *news);
bool wp_feed_position_equal(const WpFeedPosition *a, const WpFeedPosition *b);

void wp_feed_position_add_file(WpFeedPosition *position, const char *name, const char *stamp);

WpDownloadStamp wp_download_stamp_of_json(const json_t *json);
json_t *wp_download_stamp_json(WpDownloadStamp stamp);

static inline bool wp_download_stamp_equal(WpDownloadStamp a, WpDownloadStamp b)
{
    return a.feed == b.feed && a.size == b.size && a.crc32 == b.crc32;
}
