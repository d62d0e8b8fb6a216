#include "base/sort/merge.h"
#include "base/heap.h"

/* The entries of one run that are still to be visited. */
typedef struct {
    WpStretch rest;
    GCompareFunc compare_ties;
} Cursor;

static inline bool comes_before(const Cursor *a, const Cursor *b)
{
    if (a->rest.first->key != b->rest.first->key || !a->compare_ties) return a->rest.first->key < b->rest.first->key;
    const WpSortEntry left = wp_run_locate(a->rest.run, *a->rest.first),
                      right = wp_run_locate(b->rest.run, *b->rest.first);
    return a->compare_ties(&left, &right) < 0;
}
WP_DEFINE_HEAP(lowest_first, Cursor, comes_before)

bool wp_stretches_merge(const WpStretches *stretches, GCompareFunc compare_ties, WpEntryVisitor visit, void *context,
                        GError **error)
{
    WP_AUTO_VECTOR WP_VECTOR(Cursor) heap = {0};
    WP_FOR_EACH (stretch, stretches)
        wp_heap_push(lowest_first, &heap, ((Cursor){*stretch, compare_ties}));
    while (heap.count) {
        Cursor top = heap.items[0];
        if (!visit(context, top.rest.run, *top.rest.first, error)) return false;
        if (top.rest.end - top.rest.first > WP_SORT_PREFETCH_AHEAD)
            __builtin_prefetch(wp_run_locate(top.rest.run, top.rest.first[WP_SORT_PREFETCH_AHEAD]).record);
        if (++top.rest.first == top.rest.end)
            wp_heap_pop(lowest_first, &heap);
        else
            wp_heap_replace_first(lowest_first, &heap, top);
    }
    return true;
}
