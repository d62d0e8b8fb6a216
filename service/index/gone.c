#include "index/gone.h"
#include "base/processor.h"

WP_WITH_AVX2 uint32_t wp_gone_between(const WpGoneRows *gone, uint32_t first, uint32_t end)
{
    uint32_t count = 0;
    for (uint32_t word = first / 64; gone && word * 64 < end; word++) {
        uint64_t bits = gone->bits[word];
        if (word == first / 64) bits &= UINT64_MAX << first % 64;
        if (word == end / 64) bits &= ~(UINT64_MAX << end % 64);
        count += __builtin_popcountll(bits);
    }
    return count;
}

uint32_t wp_gone_among(const WpGoneRows *gone, WpPostings list)
{
    if (!gone || !list.count) return 0;
    const uint32_t first = list.rows[0], end = list.rows[list.count - 1] + 1;
    if (end - first == list.count) return wp_gone_between(gone, first, end);
    uint32_t count = 0;
    for (uint32_t i = 0; i < list.count; i++)
        count += gone->bits[list.rows[i] / 64] >> list.rows[i] % 64 & 1;
    return count;
}

/* The position of the first segment whose id is not below this one. */
static size_t seek(const WpGone *gone, uint64_t segment)
{
    size_t at = 0;
    for (size_t count = gone->count; count; count /= 2)
        at += gone->items[at + count / 2].segment < segment ? count - count / 2 : 0;
    return at;
}

void wp_gone_forget_from(WpGone *gone, WpSegmentId first)
{
    while (gone->count && gone->items[gone->count - 1].segment >= first)
        g_atomic_rc_box_release(gone->items[--gone->count].rows);
}

void wp_gone_clear(WpGone *gone)
{
    wp_gone_forget_from(gone, 0);
    wp_vector_clear(gone);
}

WpGone wp_gone_copy(const WpGone *gone)
{
    WpGone copy = {0};
    WP_FOR_EACH (each, gone)
        wp_vector_push(
            &copy,
            (WpGoneSegment){.segment = each->segment, .is_shared = true, .rows = g_atomic_rc_box_acquire(each->rows)});
    return copy;
}

void wp_gone_add(WpGone *gone, const WpSegment *segment, uint32_t row)
{
    const size_t at = seek(gone, segment->id);
    if (at == gone->count || gone->items[at].segment != segment->id) {
        (void)wp_vector_reserve(gone, 1);
        memmove(gone->items + at + 1, gone->items + at, (gone->count++ - at) * sizeof *gone->items);
        gone->items[at] = (WpGoneSegment){.segment = segment->id, .rows = g_atomic_rc_box_new0(WpGoneRows)};
    }
    WpGoneSegment *own = &gone->items[at];
    if (own->is_shared) {
        WpGoneRows *shared = own->rows;
        own->rows = g_atomic_rc_box_dup(sizeof *shared, shared);
        own->is_shared = false;
        g_atomic_rc_box_release(shared);
    }
    own->rows->count += !wp_row_is_gone(own->rows, row);
    own->rows->bits[row / 64] |= (uint64_t)1 << row % 64;
}

void wp_gone_finish(WpGone *gone)
{
    uint64_t total = 0;
    WP_FOR_EACH (each, gone)
        each->total = total += each->rows->count;
}

const WpGoneRows *wp_gone_of(const WpGone *gone, WpSegmentId segment)
{
    const size_t at = seek(gone, segment);
    return at < gone->count && gone->items[at].segment == segment ? gone->items[at].rows : NULL;
}

static uint64_t count_before(const WpGone *gone, uint64_t segment)
{
    const size_t at = seek(gone, segment);
    return at ? gone->items[at - 1].total : 0;
}

uint64_t wp_gone_count(const WpGone *gone, WpSegmentId first, WpSegmentId last)
{
    return count_before(gone, (uint64_t)last + 1) - count_before(gone, first);
}
