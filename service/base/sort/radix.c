#include "base/sort/radix.h"
#include <glib.h>
#include <string.h>

enum { FEW = 16, DIGIT_BITS_MAX = 11 };

/* `to` may be `from`. */
static void insertion_sort(const WpSortEntry *from, WpSortEntry *to, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const WpSortEntry entry = from[i];
        size_t at = i;
        for (; at > 0 && to[at - 1].key > entry.key; at--)
            to[at] = to[at - 1];
        to[at] = entry;
    }
}

/* Sorts the entries into `to`, which is either `entries` or `spare`. The most significant digit goes first, from the
 * highest bit that differs, since places cluster and their keys share long prefixes. */
static void sort(WpSortEntry *entries, WpSortEntry *spare, WpSortEntry *to, size_t count)
{
    uint64_t differing = 0;
    for (size_t i = 1; count > FEW && i < count; i++)
        differing |= entries[i].key ^ entries[0].key;
    if (!differing) {
        insertion_sort(entries, to, count);
        return;
    }

    const int bits = MIN(DIGIT_BITS_MAX, (int)g_bit_storage(count)),
              shift = MAX(0, (int)g_bit_storage(differing) - bits);
    const size_t digits = (size_t)1 << bits;
    uint32_t ends[(1 << DIGIT_BITS_MAX) + 1];
    memset(ends, 0, (digits + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[(entries[i].key >> shift & (digits - 1)) + 1]++;
    for (size_t digit = 1; digit < digits; digit++)
        ends[digit] += ends[digit - 1];
    for (size_t i = 0; i < count; i++)
        spare[ends[entries[i].key >> shift & (digits - 1)]++] = entries[i];

    /* The small buckets between two large ones are nearly in order, and one pass finishes them all. */
    size_t done = 0;
    for (size_t digit = 0, start = 0; digit < digits; start = ends[digit++]) {
        if (ends[digit] - start <= FEW) continue;
        insertion_sort(spare + done, to + done, start - done);
        sort(spare + start, entries + start, to + start, ends[digit] - start);
        done = ends[digit];
    }
    insertion_sort(spare + done, to + done, count - done);
}

void wp_radix_sort(WpSortEntry *entries, size_t count)
{
    g_assert(count <= UINT32_MAX);
    /* A run's entries grow backwards, so records that were added in order need only be reversed. */
    size_t falling = 1;
    while (falling < count && entries[falling].key < entries[falling - 1].key)
        falling++;
    for (size_t i = 0; falling == count && i < count / 2; i++) {
        const WpSortEntry first = entries[i];
        entries[i] = entries[count - 1 - i];
        entries[count - 1 - i] = first;
    }
    if (falling >= count) return;
    g_autofree WpSortEntry *spare = count > FEW ? g_new(WpSortEntry, count) : NULL;
    sort(entries, spare, entries, count);
}
