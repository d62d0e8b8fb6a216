#include "base/sort/merge.h"
#include "base/heap.h"

static inline bool comes_before(const WpStretch *a, const WpStretch *b)
{
    return a->first->key < b->first->key;
}
WP_DEFINE_HEAP(lowest_first, WpStretch, comes_before)

bool wp_stretches_merge(const WpStretches *stretches, WpEntryVisitor visit, void *context, GError **error)
{
    WP_AUTO_VECTOR WpStretches heap = {0};
    WP_FOR_EACH (stretch, stretches)
        wp_heap_push(lowest_first, &heap, *stretch);
    while (heap.count) {
        WpStretch top = heap.items[0];
        if (!visit(context, top.run, *top.first, error)) return false;
        if (top.end - top.first > WP_SORT_PREFETCH_AHEAD)
            __builtin_prefetch(wp_run_locate(top.run, top.first[WP_SORT_PREFETCH_AHEAD]).record);
        if (++top.first == top.end)
            wp_heap_pop(lowest_first, &heap);
        else
            wp_heap_replace_first(lowest_first, &heap, top);
    }
    return true;
}
