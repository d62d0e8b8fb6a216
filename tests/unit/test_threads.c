#include "base/threads.h"
#include "unit.h"

enum { ITEMS = 300 };

typedef struct {
    size_t failing_step, failing_item, committed;
    bool is_in_order;
} Loop;

static bool succeeds(const Loop *loop, size_t step, size_t item, GError **error)
{
    return step != loop->failing_step || item != loop->failing_item ||
           wp_fail(error, WP_ERROR_INVALID, "item %zu", item);
}

static bool prepare(void *loop, size_t item, unsigned thread G_GNUC_UNUSED, GError **error)
{
    g_usleep(item * 7919 % 100);
    return succeeds(loop, 0, item, error);
}

static bool commit(void *context, size_t item, unsigned thread G_GNUC_UNUSED, GError **error)
{
    Loop *loop = context;
    loop->is_in_order &= item == loop->committed;
    return succeeds(loop, 1, item, error) && ++loop->committed;
}

TEST(items_are_committed_in_order_and_none_after_a_failure)
{
    for (size_t step = 0; step < 3; step++) {
        Loop loop = {.failing_step = step, .failing_item = 200, .is_in_order = true};
        g_autoptr(GError) error = NULL;
        assert_int_equal(wp_parallel_in_order(ITEMS, 7, (WpLoopSteps){prepare, commit}, &loop, NULL, &error),
                         step == 2);
        assert_true(loop.is_in_order);
        assert_int_equal(loop.committed, step == 2 ? ITEMS : 200);
        if (error) assert_string_equal(error->message, "item 200");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(items_are_committed_in_order_and_none_after_a_failure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
