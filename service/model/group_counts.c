#include "model/group_counts.h"

enum { VALUES_MAX = 128 << 20 };

void wp_tally_reset(WpTally *tally)
{
    wp_dictionary_builder_clear(&tally->values);
    tally->count = tally->counts.size = 0;
    tally->overflowed = false;
}

void wp_tally_clear(WpTally *tally)
{
    wp_dictionary_builder_clear(&tally->values);
    wp_bytes_clear(&tally->counts);
    wp_bytes_clear(&tally->found);
    g_clear_pointer(&tally->regions, wp_regions_unref);
}

static uint64_t *count_of(WpTally *tally, uint32_t group)
{
    while (WP_BYTES_COUNT(&tally->counts, uint64_t) <= group)
        WP_BYTES_PUSH(&tally->counts, uint64_t, 0);
    return (uint64_t *)tally->counts.data + group;
}

bool wp_tally_add(WpTally *tally, WpBox box, WpSpan value, uint64_t count)
{
    if (tally->regions && !wp_regions_find(tally->regions, box, &tally->found)) return false;
    for (size_t i = 0; i < WP_BYTES_COUNT(&tally->found, uint32_t); i++)
        *count_of(tally, ((const uint32_t *)tally->found.data)[i]) += count;
    if (value.data && !tally->overflowed) {
        *count_of(tally, wp_dictionary_intern(&tally->values, value)) += count;
        tally->overflowed = tally->values.count > WP_GROUPS_MAX || tally->values.text.size > VALUES_MAX;
    }
    tally->count += count;
    return true;
}

static int largest_first(const void *left, const void *right)
{
    const WpGroup *a = left, *b = right;
    if (a->count != b->count) return a->count < b->count ? 1 : -1;
    const int order = memcmp(a->value.data, b->value.data, MIN(a->value.size, b->value.size));
    return order ? order : a->value.size < b->value.size ? -1 : 1;
}

GArray *wp_tally_groups(WpTally *tally, GError **error)
{
    if (tally->overflowed) {
        wp_error_set(error, WP_ERROR_INVALID, "by: the values are over the limit of %d, or of 128 MiB: add a filter",
                     WP_GROUPS_MAX);
        return NULL;
    }
    const WpDictionary values = wp_dictionary_view(&tally->values);
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(WpGroup));
    for (uint32_t i = 0; i < (tally->regions ? wp_regions_count(tally->regions) : values.count); i++) {
        const WpGroup group = {tally->regions ? wp_span_of_text(wp_regions_label(tally->regions, i))
                                              : wp_dictionary_get(&values, i),
                               *count_of(tally, i)};
        g_array_append_val(groups, group);
    }
    g_array_sort(groups, largest_first);
    return groups;
}
