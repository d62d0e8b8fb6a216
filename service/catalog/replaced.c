#include "catalog/replaced.h"

/* Whether the later state comes from the earlier one by every change in between, and so with no rollback. */
static bool follows(const WpVersion *later, const WpVersion *earlier)
{
    const WpManifest *to = later->manifest, *from = earlier->manifest;
    WP_AUTO_VECTOR WpChanges path = {0};
    return later->base == earlier->base && wp_log_trace(later->base->log, from->change, to->change, &path) &&
           path.count == to->change - from->change;
}

static bool continues(const WpReplacedRun *run, const WpVersion *state, bool was_public)
{
    return run->was_public == was_public && run->last_change + 1 == state->manifest->change &&
           wp_now_us() - run->since_us <= G_USEC_PER_SEC && follows(state, run->first);
}

void wp_replaced_add(WpReplaced *replaced, WpVersion *state, const WpVersion *next, bool was_public, int64_t until_us)
{
    if (!replaced->count || !continues(&replaced->items[replaced->count - 1], state, was_public))
        wp_vector_push(
            replaced,
            (WpReplacedRun){.first = wp_version_ref(state), .since_us = wp_now_us(), .was_public = was_public});
    WpReplacedRun *run = &replaced->items[replaced->count - 1];
    /* Another service may have served the states that this one has passed over. */
    run->last_change = next && follows(next, state) ? next->manifest->change - 1 : state->manifest->change;
    run->until_us = until_us;
}

void wp_replaced_forget(WpReplaced *replaced, int64_t now_us)
{
    while (replaced->count && replaced->items[0].until_us < now_us) {
        wp_version_unref(replaced->items[0].first);
        wp_vector_remove(replaced, 0);
    }
}

WpVersion *wp_replaced_find(const WpReplaced *replaced, const WpLabel *label, bool only_public)
{
    WP_FOR_EACH (run, replaced)
        if (g_str_equal(run->first->manifest->version, label->version) &&
            label->change >= run->first->manifest->change && label->change <= run->last_change &&
            (run->was_public || !only_public))
            return run->first;
    return NULL;
}
