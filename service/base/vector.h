/* Growing arrays that know their element type. The macros may evaluate their arguments more than once. */
#pragma once
#include <glib.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A vector starts as {0}. Set `count` to 0 to empty it and keep its memory. Growing may move `items`. */
#define WP_VECTOR(Type)                                                                                                \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

typedef WP_VECTOR(uint32_t) WpU32Vector;
typedef WP_VECTOR(int64_t) WpI64Vector;

/* Frees a local vector's memory at the end of its block, as g_auto does. */
#define WP_AUTO_VECTOR __attribute__((cleanup(wp_vector_free_items)))

/* Makes room for `extra` more items, and gives the first of them. They do not count until `count` is raised. */
#define wp_vector_reserve(vector, extra)                                                                               \
    ((void)(G_UNLIKELY((vector)->capacity - (vector)->count <= (size_t)(extra)) &&                                     \
            ((vector)->items = wp_vector_grow((vector)->items, &(vector)->capacity, (vector)->count + (extra),         \
                                              sizeof *(vector)->items))),                                              \
     &(vector)->items[(vector)->count])

#define wp_vector_push(vector, ...)                                                                                    \
    ((void)wp_vector_reserve(vector, 1), (vector)->items[(vector)->count] = __VA_ARGS__, (void)(vector)->count++)

/* Removes one item, and keeps the order of the others. */
#define wp_vector_remove(vector, index)                                                                                \
    ((void)memmove(&(vector)->items[index], &(vector)->items[(index) + 1],                                             \
                   ((vector)->count - 1 - (index)) * sizeof *(vector)->items),                                         \
     (void)(vector)->count--)

#define wp_vector_sort(vector, compare)                                                                                \
    ((vector)->count ? qsort((vector)->items, (vector)->count, sizeof *(vector)->items, compare) : (void)0)

/* Frees the memory, but nothing that the items own, and leaves the vector empty. */
#define wp_vector_clear(vector)                                                                                        \
    (g_free((vector)->items), (vector)->items = NULL, (void)((vector)->count = (vector)->capacity = 0))

/* A loop in which `item` points to each item in turn. */
#define WP_FOR_EACH(item, vector)                                                                                      \
    for (__auto_type(item) = (vector)->items; (item) && (item) < (vector)->items + (vector)->count; (item)++)

/* The two functions behind the macros. */
void *wp_vector_grow(void *items, size_t *capacity, size_t count, size_t item_size) __attribute__((returns_nonnull));

static inline void wp_vector_free_items(const void *vector)
{
    void *items;
    memcpy(&items, vector, sizeof items);
    g_free(items);
}
