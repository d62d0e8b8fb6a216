#include "base/threads.h"

void wp_cond_wait_ms(pthread_cond_t *cond, pthread_mutex_t *mutex, int milliseconds)
{
    const int64_t until_us = g_get_real_time() + milliseconds * 1000L;
    pthread_cond_timedwait(cond, mutex,
                           &(struct timespec){until_us / G_USEC_PER_SEC, until_us % G_USEC_PER_SEC * 1000});
}

static pthread_mutex_t pause_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t some_pause_stopped = PTHREAD_COND_INITIALIZER;

bool wp_pause(const WpDeadline *deadline, int milliseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    const int64_t nanoseconds = until.tv_nsec + milliseconds * INT64_C(1000000);
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    WP_LOCKED(&pause_mutex);
    while (!deadline->cancelled &&
           pthread_cond_clockwait(&some_pause_stopped, &pause_mutex, CLOCK_MONOTONIC, &until) == 0) {
    }
    return !deadline->cancelled;
}

void wp_stop_pausing(WpDeadline *deadline)
{
    WP_LOCKED(&pause_mutex);
    deadline->cancelled = true;
    pthread_cond_broadcast(&some_pause_stopped);
}

pthread_t wp_thread_start(void *(*run)(void *), void *data)
{
    pthread_t thread;
    const int cause = pthread_create(&thread, NULL, run, data);
    if (cause) g_error("cannot start a thread: %s", g_strerror(cause));
    return thread;
}

typedef struct {
    size_t count;
    WpLoopBody body;
    void *context;
    const WpDeadline *deadline;
    atomic_size_t next_item;
    atomic_uint next_thread;
    pthread_mutex_t mutex;
    GError *error;
    size_t failed_item;
} Loop;

static void *run_loop(void *data)
{
    Loop *loop = data;
    const unsigned thread = loop->next_thread++;
    for (size_t item; (item = loop->next_item++) < loop->count;) {
        g_autoptr(GError) error = NULL;
        if (wp_deadline_check(loop->deadline, &error) && loop->body(loop->context, item, thread, &error)) continue;
        loop->next_item = loop->count;
        WP_LOCKED(&loop->mutex);
        if (loop->error && loop->failed_item < item) continue;
        g_clear_error(&loop->error);
        loop->error = g_steal_pointer(&error);
        loop->failed_item = item;
    }
    return NULL;
}

bool wp_parallel_for(size_t count, unsigned threads, WpLoopBody body, void *context, const WpDeadline *deadline,
                     GError **error)
{
    Loop loop = {
        .count = count, .body = body, .context = context, .deadline = deadline, .mutex = PTHREAD_MUTEX_INITIALIZER};
    threads = MIN(threads, count);
    g_autofree pthread_t *others = g_new(pthread_t, threads);
    for (unsigned i = 1; i < threads; i++)
        others[i] = wp_thread_start(run_loop, &loop);
    run_loop(&loop);
    for (unsigned i = 1; i < threads; i++)
        pthread_join(others[i], NULL);
    return !loop.error || wp_fail_with(error, &loop.error);
}

typedef struct {
    WpLoopSteps steps;
    void *context;
    const WpDeadline *deadline;
    pthread_mutex_t mutex;
    pthread_cond_t turn_passed;
    size_t turn;
    bool has_failed;
} OrderedLoop;

/* Returns whether every earlier item was committed. */
static bool await_turn(OrderedLoop *loop, size_t item)
{
    WP_LOCKED(&loop->mutex);
    while (loop->turn < item)
        pthread_cond_wait(&loop->turn_passed, &loop->mutex);
    return !loop->has_failed;
}

static void pass_turn(OrderedLoop *loop, bool has_failed)
{
    WP_LOCKED(&loop->mutex);
    loop->has_failed |= has_failed;
    loop->turn++;
    pthread_cond_broadcast(&loop->turn_passed);
}

/* An item that fails still takes its turn, or the later ones would wait for ever. */
static bool take_steps(void *context, size_t item, unsigned thread, GError **error)
{
    OrderedLoop *loop = context;
    const bool is_prepared =
        wp_deadline_check(loop->deadline, error) && loop->steps.prepare(loop->context, item, thread, error);
    const bool may_commit = await_turn(loop, item);
    const bool has_failed = !is_prepared || (may_commit && !loop->steps.commit(loop->context, item, thread, error));
    pass_turn(loop, has_failed);
    if (has_failed) return false;
    return !may_commit || !loop->steps.finish || loop->steps.finish(loop->context, item, thread, error);
}

bool wp_parallel_in_order(size_t count, unsigned threads, WpLoopSteps steps, void *context, const WpDeadline *deadline,
                          GError **error)
{
    OrderedLoop loop = {.steps = steps,
                        .context = context,
                        .deadline = deadline,
                        .mutex = PTHREAD_MUTEX_INITIALIZER,
                        .turn_passed = PTHREAD_COND_INITIALIZER};
    return wp_parallel_for(count, threads, take_steps, &loop, NULL, error);
}

struct WpThreadPool {
    void (*run)(void *task);
    unsigned max_threads, max_queued;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    GQueue tasks;
    unsigned started, idle;
    bool closing;
    pthread_t threads[];
};

static void *next_task(WpThreadPool *pool)
{
    WP_LOCKED(&pool->mutex);
    pool->idle++;
    while (!pool->tasks.length && !pool->closing)
        pthread_cond_wait(&pool->changed, &pool->mutex);
    pool->idle--;
    return g_queue_pop_head(&pool->tasks);
}

static void *run_tasks(void *data)
{
    WpThreadPool *pool = data;
    for (void *task; (task = next_task(pool));)
        pool->run(task);
    return NULL;
}

WpThreadPool *wp_thread_pool_new(void (*run)(void *task), unsigned max_threads, unsigned max_queued)
{
    WpThreadPool *pool = g_malloc(sizeof *pool + max_threads * sizeof(pthread_t));
    *pool = (WpThreadPool){.run = run,
                           .max_threads = max_threads,
                           .max_queued = max_queued,
                           .mutex = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER};
    return pool;
}

bool wp_thread_pool_push(WpThreadPool *pool, void *task)
{
    WP_LOCKED(&pool->mutex);
    if (pool->tasks.length >= pool->max_queued) return false;
    g_queue_push_tail(&pool->tasks, task);
    if (pool->tasks.length > pool->idle && pool->started < pool->max_threads)
        pool->threads[pool->started++] = wp_thread_start(run_tasks, pool);
    pthread_cond_signal(&pool->changed);
    return true;
}

void wp_thread_pool_free(WpThreadPool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    pool->closing = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->mutex);
    for (unsigned i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i], NULL);
    g_free(pool);
}
