#include "base/sort/radix.h"
#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum { FEW = 32, DIGIT_BITS_MAX = 11 };

static void insertion_sort(WpSortEntry *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const WpSortEntry entry = entries[i];
        size_t at = i;
        for (; at > 0 && entries[at - 1].key > entry.key; at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

/* Most significant digit first, from the highest bit that differs: places cluster, so their keys share long prefixes.
 */
static void sort(WpSortEntry *entries, WpSortEntry *spare, size_t count)
{
    if (count <= FEW) {
        insertion_sort(entries, count);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= entries[i].key ^ entries[0].key;
    if (!differing) return;
    const int bits = MIN(DIGIT_BITS_MAX, (int)g_bit_storage(count)),
              shift = MAX(0, (int)g_bit_storage(differing) - bits);
    const size_t digits = (size_t)1 << bits;

    size_t ends[(1 << DIGIT_BITS_MAX) + 1];
    memset(ends, 0, (digits + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[(entries[i].key >> shift & (digits - 1)) + 1]++;
    for (size_t digit = 1; digit < digits; digit++)
        ends[digit] += ends[digit - 1];
    for (size_t i = 0; i < count; i++)
        spare[ends[entries[i].key >> shift & (digits - 1)]++] = entries[i];
    memcpy(entries, spare, count * sizeof *entries);

    for (size_t digit = 0, start = 0; digit < digits; start = ends[digit++])
        if (ends[digit] - start > 1) sort(entries + start, spare, ends[digit] - start);
}

void wp_radix_sort(WpSortEntry *entries, size_t count)
{
    /* A run of records that came in the order of their keys has its entries the other way round. */
    size_t falling = 1;
    while (falling < count && entries[falling].key < entries[falling - 1].key)
        falling++;
    for (size_t i = 0; falling == count && i < count / 2; i++) {
        const WpSortEntry first = entries[i];
        entries[i] = entries[count - 1 - i];
        entries[count - 1 - i] = first;
    }
    if (falling >= count) return;
    g_autofree WpSortEntry *spare = g_new(WpSortEntry, count);
    sort(entries, spare, count);
}
