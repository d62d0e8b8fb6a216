/* How feeds lie in the store. Each of a feed's three files has one kind of writer, so none undoes another's change. */
#pragma once
#include "base/json.h"
#include "storage/store.h"

/* What the store has of one feed. It starts as {0}. */
typedef struct {
    json_t *definition; /* as it was PUT, with a new `id` each time; NULL if there is no feed */
    json_t *state;      /* what the runs of that definition have left; it is an object */
    bool paused;
} WpStoredFeed;

void wp_stored_feed_clear(WpStoredFeed *feed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpStoredFeed, wp_stored_feed_clear)

/* The names of the datasets that have feeds. */
WP_MUST_USE GStrv wp_feed_list(WpStore *store, const WpDeadline *deadline, GError **error);
WP_MUST_USE bool wp_feed_read(WpStore *store, const char *dataset, WpStoredFeed *feed, const WpDeadline *deadline,
                              GError **error);

/* Stores a definition, and ends any pause. */
WP_MUST_USE bool wp_feed_define(WpStore *store, const char *dataset, const json_t *definition,
                                const WpDeadline *deadline, GError **error);
WP_MUST_USE bool wp_feed_write_state(WpStore *store, const char *dataset, const WpStoredFeed *feed,
                                     const WpDeadline *deadline, GError **error);

/* These do nothing to a dataset that has no feed. */
WP_MUST_USE bool wp_feed_pause(WpStore *store, const char *dataset, const WpDeadline *deadline, GError **error);
WP_MUST_USE bool wp_feed_remove(WpStore *store, const char *dataset, const WpDeadline *deadline, GError **error);
