/* Runs the feeds in the store when they are due. A lease keeps each to one service at a time. Any thread may call. */
#pragma once
#include "jobs/queue.h"

typedef struct WpFeeds WpFeeds;

/* It borrows what the arguments point to, and runs nothing until it is started. */
WpFeeds *wp_feeds_new(const WpJobQueueSettings *settings, WpJobQueue *jobs);
void wp_feeds_start(WpFeeds *feeds);
/* Interrupts the runs that are under way. */
void wp_feeds_free(WpFeeds *feeds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpFeeds, wp_feeds_free)

/* Checks the definition, and stores it in place of any other. Its first run is due at once. */
WP_MUST_USE bool wp_feeds_put(WpFeeds *feeds, const char *dataset, json_t *definition, const WpDeadline *deadline,
                              GError **error);
/* The feed as the API shows it. These two fail with WP_ERROR_NOT_FOUND if the dataset has none. */
WP_MUST_USE json_t *wp_feeds_get(WpFeeds *feeds, const char *dataset, const WpDeadline *deadline, GError **error);
WP_MUST_USE bool wp_feeds_remove(WpFeeds *feeds, const char *dataset, const WpDeadline *deadline, GError **error);

/* An array of all feeds in the same form, as they were a moment ago. It does not block. */
json_t *wp_feeds_list(WpFeeds *feeds);
