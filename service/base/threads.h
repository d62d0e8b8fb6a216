/* Locks, parallel loops and pools, on pthreads so that ThreadSanitizer sees them. */
#pragma once
#include "base/deadline.h"
#include <pthread.h>

/* Holds the mutex to the end of the enclosing block. */
#define WP_LOCKED(mutex)                                                                                               \
    pthread_mutex_t *G_PASTE(held_, __LINE__) __attribute__((cleanup(wp_mutex_leave), unused)) = wp_mutex_enter(mutex)

static inline pthread_mutex_t *wp_mutex_enter(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void wp_mutex_leave(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

/* The same for a lock that readers share. */
#define WP_READ_LOCKED(lock) WP_HOLD_RWLOCK(pthread_rwlock_rdlock, lock)
#define WP_WRITE_LOCKED(lock) WP_HOLD_RWLOCK(pthread_rwlock_wrlock, lock)
#define WP_HOLD_RWLOCK(take, lock)                                                                                     \
    pthread_rwlock_t *G_PASTE(held_, __LINE__) __attribute__((cleanup(wp_rwlock_leave), unused)) = (take(lock), lock)

static inline void wp_rwlock_leave(pthread_rwlock_t **lock)
{
    pthread_rwlock_unlock(*lock);
}

/* Waits for a signal, or that long. The caller checks its condition again either way. */
void wp_cond_wait_ms(pthread_cond_t *cond, pthread_mutex_t *mutex, int milliseconds);

/* For a thread that works now and then until it is stopped. Unlike wp_deadline_sleep, the pause does not wake up to
 * look at the deadline, so only wp_stop_pausing cuts it short. False once that has cancelled the deadline. */
bool wp_pause(const WpDeadline *deadline, int milliseconds);
void wp_stop_pausing(WpDeadline *deadline);

pthread_t wp_thread_start(void *(*run)(void *), void *data);

/* `thread` is below the loop's thread count, so it can choose scratch space. */
typedef bool (*WpLoopBody)(void *context, size_t item, unsigned thread, GError **error);

/* Runs the body on items 0 to count - 1, begun in that order, on the calling thread and threads - 1 more. After a
 * failure no further item begins, and the error is that of the lowest failed item. */
WP_MUST_USE bool wp_parallel_for(size_t count, unsigned threads, WpLoopBody body, void *context,
                                 const WpDeadline *deadline, GError **error);

/* The steps that one thread takes with each of its items. The last may be NULL. */
typedef struct {
    WpLoopBody prepare, commit, finish;
} WpLoopSteps;

/* The same loop for results that must come out in order. Only one thread at a time commits, and only after every
 * earlier item was committed. */
WP_MUST_USE bool wp_parallel_in_order(size_t count, unsigned threads, WpLoopSteps steps, void *context,
                                      const WpDeadline *deadline, GError **error);

/* Runs tasks in order of arrival, starting threads as they are needed. */
typedef struct WpThreadPool WpThreadPool;

WpThreadPool *wp_thread_pool_new(void (*run)(void *task), unsigned max_threads, unsigned max_queued);

/* False when max_queued tasks already wait. */
WP_MUST_USE bool wp_thread_pool_push(WpThreadPool *pool, void *task);

/* Returns once every task has run. */
void wp_thread_pool_free(WpThreadPool *pool);
