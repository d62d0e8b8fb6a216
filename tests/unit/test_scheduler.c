#include "base/scheduler.h"
#include "unit.h"

enum { SLOTS = 2, LONG_TASKS = 24 };

/* A long one runs until it is released or cancelled. */
typedef struct {
    WpTask task;
    WpDeadline deadline;
    bool is_long;
    atomic_int runs, ends;
} Work;

static atomic_bool released;
static atomic_int running, most_running;

static bool run(void *data)
{
    Work *work = data;
    work->runs++;
    const int now = ++running;
    for (int most = most_running; now > most && !atomic_compare_exchange_weak(&most_running, &most, now);) {
    }
    while (work->is_long && !released && !work->deadline.cancelled)
        g_usleep(500);
    running--;
    return !work->is_long || released;
}

static void end(void *data)
{
    ((Work *)data)->ends++;
}

static WpScheduler *start(bool has_levels, unsigned max_queued)
{
    released = false;
    most_running = 0;
    return wp_scheduler_new((WpSchedulerSettings){
        .run = run, .end = end, .slots = SLOTS, .max_queued = max_queued, .has_levels = has_levels});
}

static bool push(WpScheduler *scheduler, Work *work, bool is_long, bool restarts)
{
    *work = (Work){.task = {.data = work, .restart = restarts ? &work->deadline : NULL}, .is_long = is_long};
    return wp_scheduler_push(scheduler, &work->task);
}

TEST(short_tasks_end_while_long_ones_fill_every_level)
{
    WpScheduler *scheduler = start(true, 100);
    Work slow[LONG_TASKS], quick;
    for (int i = 0; i < LONG_TASKS; i++) {
        assert_true(push(scheduler, &slow[i], true, i > 0));
        if (i % 4 != 3) continue;
        assert_true(push(scheduler, &quick, false, true));
        while (!quick.ends)
            g_usleep(500);
    }
    for (int i = 0; i < LONG_TASKS; i++)
        assert_int_equal(slow[i].ends, 0);
    released = true;
    wp_scheduler_free(scheduler);
    for (int i = 0; i < LONG_TASKS; i++)
        assert_int_equal(slow[i].ends, 1);
    assert_int_equal(slow[0].runs, 1);
    assert_true(most_running <= 2 * WP_SCHEDULER_LEVELS * SLOTS);
}

TEST(a_plain_queue_keeps_to_its_slots_and_its_length)
{
    WpScheduler *scheduler = start(false, 3);
    Work work[SLOTS + 4];
    for (int i = 0; i < SLOTS + 4; i++)
        assert_int_equal(push(scheduler, &work[i], true, true), i < SLOTS + 3);
    g_usleep(200000);
    released = true;
    wp_scheduler_free(scheduler);
    for (int i = 0; i < SLOTS + 3; i++)
        assert_true(work[i].runs == 1 && work[i].ends == 1);
    assert_true(most_running <= SLOTS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(short_tasks_end_while_long_ones_fill_every_level),
                                       cmocka_unit_test(a_plain_queue_keeps_to_its_slots_and_its_length)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
