/* Binary heaps in vectors. The item that comes before all others is the vector's first. */
#pragma once
#include "base/vector.h"
#include <stdbool.h>

/* Defines an order by name, for the macros below. `is_before` is a function of two pointers to items. */
#define WP_DEFINE_HEAP(order, Type, is_before)                                                                         \
    G_GNUC_UNUSED static inline void order##_sift_up(typeof(Type) *items, size_t at, Type item)                        \
    {                                                                                                                  \
        for (; at && is_before(&item, &items[(at - 1) / 2]); at = (at - 1) / 2)                                        \
            items[at] = items[(at - 1) / 2];                                                                           \
        items[at] = item;                                                                                              \
    }                                                                                                                  \
    G_GNUC_UNUSED static inline Type order##_sift_down(typeof(Type) *items, size_t count, Type item)                   \
    {                                                                                                                  \
        const Type first = items[0];                                                                                   \
        size_t at = 0;                                                                                                 \
        for (size_t child; (child = 2 * at + 1) < count; at = child) {                                                 \
            child += child + 1 < count && is_before(&items[child + 1], &items[child]);                                 \
            if (!is_before(&items[child], &item)) break;                                                               \
            items[at] = items[child];                                                                                  \
        }                                                                                                              \
        items[at] = item;                                                                                              \
        return first;                                                                                                  \
    }

#define wp_heap_push(order, heap, item)                                                                                \
    ((void)wp_vector_reserve(heap, 1), order##_sift_up((heap)->items, (heap)->count++, item))

/* These two remove the first item and return it. The heap must not be empty. */
#define wp_heap_replace_first(order, heap, item) order##_sift_down((heap)->items, (heap)->count, item)
#define wp_heap_pop(order, heap) ((heap)->count--, wp_heap_replace_first(order, heap, (heap)->items[(heap)->count]))
