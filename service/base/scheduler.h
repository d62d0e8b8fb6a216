/* Runs tasks on threads so that short ones never wait behind long ones, though nobody knows beforehand which is which.
 *
 * It is a multilevel feedback queue. Each level has the same number of slots, and a task begins at the first. Once it
 * has outrun its level's time slice and another task waits there, it moves to a later level. If none has a free slot,
 * it is cancelled, and waits to run again from its start. Any thread may call. */
#pragma once
#include "base/deadline.h"

enum { WP_SCHEDULER_LEVELS = 3 };

typedef struct WpScheduler WpScheduler;

/* One task. Its owner sets the first two members, and leaves it alone until `end` is called. */
typedef struct {
    void *data;
    WpDeadline *restart; /* the scheduler cancels this to preempt the task; NULL if it must not run twice */

    /* The rest is private. */
    WpScheduler *scheduler;
    GList link;
    unsigned level;
    int64_t began_us;
    bool preempted;
} WpTask;

/* How a scheduler runs its tasks. */
typedef struct {
    /* Returns false after a failure, which may be that the task was cancelled. */
    bool (*run)(void *data);
    /* Called once, after the last run. */
    void (*end)(void *data);
    unsigned slots, max_queued;
    bool has_levels; /* otherwise it is a plain queue, which suits tasks that wait more than they work */
} WpSchedulerSettings;

WpScheduler *wp_scheduler_new(WpSchedulerSettings settings);
/* False when `max_queued` tasks already wait. */
WP_MUST_USE bool wp_scheduler_push(WpScheduler *scheduler, WpTask *task);
/* Returns once every task has ended. */
void wp_scheduler_free(WpScheduler *scheduler);
