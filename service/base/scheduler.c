#include "base/scheduler.h"
#include "base/threads.h"

enum { REVIEW_MS = 20 };

static const int64_t slices_us[WP_SCHEDULER_LEVELS] = {100000, 2000000, INT64_MAX};

/* The tasks of one level, the oldest first. */
typedef struct {
    GQueue running, waiting;
} Level;

struct WpScheduler {
    WpSchedulerSettings settings;
    WpThreadPool *pool;

    pthread_mutex_t mutex; /* for what follows, and the tasks' private members */
    pthread_cond_t changed;
    Level levels[WP_SCHEDULER_LEVELS];
    unsigned waiting, unfinished;
    bool closing, has_reviewer;
    pthread_t reviewer; /* started when a task first has to wait */
};

static bool has_free_slot(const WpScheduler *self, unsigned level)
{
    return self->levels[level].running.length < self->settings.slots;
}

/* A slot that a long task has given up goes to the newest, which would otherwise wait for a slice of every long task
 * that came before it. */
static void fill_slots(WpScheduler *self, Level *level, bool newest_first)
{
    while (level->waiting.length && level->running.length < self->settings.slots) {
        GList *link = newest_first ? g_queue_pop_tail_link(&level->waiting) : g_queue_pop_head_link(&level->waiting);
        WpTask *task = link->data;
        self->waiting--;
        task->began_us = wp_now_us();
        g_queue_push_tail_link(&level->running, link);
        if (!wp_thread_pool_push(self->pool, task)) g_assert_not_reached();
    }
}

static void enqueue(WpScheduler *self, WpTask *task)
{
    Level *level = &self->levels[task->level];
    g_queue_push_tail_link(&level->waiting, &task->link);
    self->waiting++;
    fill_slots(self, level, false);
    if (level->waiting.length == 1) pthread_cond_broadcast(&self->changed);
}

/* Whether the task has left its slot. One that is preempted has no slot while it winds up. */
static bool demote(WpScheduler *self, WpTask *task, int64_t age_us, bool may_preempt)
{
    unsigned due = task->level;
    while (age_us > slices_us[due])
        due++;
    unsigned level = due;
    while (level > task->level && !has_free_slot(self, level))
        level--;
    if (level == task->level && !(may_preempt && task->restart)) return false;

    g_queue_unlink(&self->levels[task->level].running, &task->link);
    task->preempted = level == task->level;
    task->level = task->preempted ? due : level;
    if (task->preempted)
        task->restart->cancelled = true;
    else
        g_queue_push_tail_link(&self->levels[level].running, &task->link);
    return true;
}

/* Moves on the tasks of a level that have outrun its slice. The oldest get the free slots, so those that are preempted
 * have the least work to lose. */
static void review(WpScheduler *self, unsigned number)
{
    Level *level = &self->levels[number];
    const int64_t now_us = wp_now_us();
    for (int may_preempt = 0; may_preempt < 2; may_preempt++)
        for (GList *link = may_preempt ? level->running.tail : level->running.head, *next;
             link && level->waiting.length; link = next) {
            WpTask *task = link->data;
            const int64_t age_us = now_us - task->began_us;
            next = may_preempt ? link->prev : link->next;
            if (age_us > slices_us[number] && demote(self, task, age_us, may_preempt)) fill_slots(self, level, true);
        }
}

static void *keep_reviewing(void *data)
{
    WpScheduler *self = data;
    WP_LOCKED(&self->mutex);
    while (!self->closing || self->unfinished) {
        for (unsigned level = WP_SCHEDULER_LEVELS - 1; level-- > 0;)
            review(self, level);
        if (self->waiting)
            wp_cond_wait_ms(&self->changed, &self->mutex, REVIEW_MS);
        else
            pthread_cond_wait(&self->changed, &self->mutex);
    }
    return NULL;
}

/* Whether the task has ended. */
static bool leave_slot(WpScheduler *self, WpTask *task, bool is_done)
{
    WP_LOCKED(&self->mutex);
    if (task->preempted) {
        task->preempted = false;
        task->restart->cancelled = false;
        if (!is_done) {
            enqueue(self, task);
            return false;
        }
    } else {
        g_queue_unlink(&self->levels[task->level].running, &task->link);
        fill_slots(self, &self->levels[task->level], false);
    }
    if (!--self->unfinished && self->closing) pthread_cond_broadcast(&self->changed);
    return true;
}

static void run_task(void *data)
{
    WpTask *task = data;
    WpScheduler *self = task->scheduler;
    if (leave_slot(self, task, self->settings.run(task->data))) self->settings.end(task->data);
}

WpScheduler *wp_scheduler_new(WpSchedulerSettings settings)
{
    WpScheduler *self = g_new(WpScheduler, 1);
    /* Preempted tasks keep their threads until they notice, so there are spare ones. */
    const unsigned threads = settings.slots * (settings.has_levels ? 2 * WP_SCHEDULER_LEVELS : 1);
    *self = (WpScheduler){.settings = settings,
                          .pool = wp_thread_pool_new(run_task, threads, UINT_MAX),
                          .mutex = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};

    return self;
}

bool wp_scheduler_push(WpScheduler *self, WpTask *task)
{
    WP_LOCKED(&self->mutex);
    if (self->waiting >= self->settings.max_queued) return false;
    *task = (WpTask){.data = task->data, .restart = task->restart, .scheduler = self, .link = {.data = task}};
    self->unfinished++;
    enqueue(self, task);
    if (self->waiting && self->settings.has_levels && !self->has_reviewer) {
        self->reviewer = wp_thread_start(keep_reviewing, self);
        self->has_reviewer = true;
    }
    return true;
}

void wp_scheduler_free(WpScheduler *self)
{
    pthread_mutex_lock(&self->mutex);
    self->closing = true;
    pthread_cond_broadcast(&self->changed);
    while (self->unfinished)
        pthread_cond_wait(&self->changed, &self->mutex);
    pthread_mutex_unlock(&self->mutex);
    if (self->has_reviewer) pthread_join(self->reviewer, NULL);
    wp_thread_pool_free(self->pool);
    g_free(self);
}
