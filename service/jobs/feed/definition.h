/* What a feed was asked to do, from the JSON that it was PUT with. */
#pragma once
#include "jobs/queue.h"

/* Where a feed's data comes from. */
typedef enum { WP_FEED_REPLICATION, WP_FEED_URL, WP_FEED_FOLDER, WP_FEED_SERVER } WpFeedKind;

/* A checked definition. It starts as {0}, and borrows from its JSON. */
typedef struct {
    const char *dataset, *id;
    WpFeedKind kind;
    double every_s;
    const char *url;  /* of the file, or of the replication folder */
    char *folder;     /* its real path */
    int64_t sequence; /* the first diff to apply, or -1 */
    json_t *job;      /* the members that make its jobs */
    json_t *exports;  /* an array, or NULL */
} WpFeedDefinition;

/* It checks the source against this service's flags, and asks no server. */
WP_MUST_USE bool wp_feed_definition_read(WpFeedDefinition *feed, const char *dataset, json_t *json,
                                         const WpJobQueueSettings *settings, GError **error);
void wp_feed_definition_clear(WpFeedDefinition *feed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpFeedDefinition, wp_feed_definition_clear)

/* Begins the spec of one of its jobs. Except for a table, the caller then gives it its file. */
WP_MUST_USE bool wp_feed_job_spec(const WpFeedDefinition *feed, const WpImporter *importer, WpJobSpec *spec,
                                  GError **error);
