#include "base/vector.h"

enum { FIRST_BYTES = 64 };

void *wp_vector_grow(void *items, size_t *capacity, size_t count, size_t item_size)
{
    *capacity = MAX(MAX(2 * *capacity, count + 1), FIRST_BYTES / item_size);
    return g_realloc_n(items, *capacity, item_size);
}
