/* One run of a feed, and what its kinds of source share.
 *
 * How far a source has been applied is the `position` in the dataset's manifest, so it is committed with the data. The
 * feed's own state holds only what made no version, and losing it costs no more than a second look. */
#pragma once
#include "jobs/feed/definition.h"

/* What a run works with. It borrows everything but `version`. */
typedef struct {
    const WpJobQueueSettings *settings;
    WpJobQueue *jobs;
    const WpFeedDefinition *feed;
    json_t *state;
    const WpDeadline *deadline;
    WpVersion *version;          /* the published state, or NULL */
    const WpManifest *published; /* its manifest */
    bool progressed;             /* a job of this run was done */
    double again_in_s;           /* a source sets it to be looked at sooner than usual */
} WpFeedRun;

static inline const WpFeedPosition *wp_feed_position(const WpFeedRun *run)
{
    static const WpFeedPosition start;
    return run->published ? &run->published->position : &start;
}

/* Runs a job, and then reads `published` again. It takes the folder and the contents of the spec over. */
WP_MUST_USE bool wp_feed_run_job(WpFeedRun *run, WpWorkFolder *folder, WpJobSpec *spec, GError **error);

/* The number of the diff that a replication feed needs next, or -1 if that must be found by time. It goes only by
 * `feed` and `published`. */
WP_MUST_USE bool wp_feed_next_sequence(const WpFeedRun *run, int64_t *next, GError **error);

/* Each applies what is new in one kind of source. */
WP_MUST_USE bool wp_feed_pull_replication(WpFeedRun *run, GError **error);
WP_MUST_USE bool wp_feed_pull_url(WpFeedRun *run, GError **error);
WP_MUST_USE bool wp_feed_pull_folder(WpFeedRun *run, GError **error);

/* Pulls the source, and then runs each export that does not have the published rows yet. */
WP_MUST_USE bool wp_feed_run(WpFeedRun *run, GError **error);
