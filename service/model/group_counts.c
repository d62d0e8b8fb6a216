#include "model/group_counts.h"

enum { VALUES_MAX = 128 << 20 };

void wp_group_counts_reset(WpGroupCounts *counts)
{
    wp_dictionary_builder_clear(&counts->values);
    counts->count = counts->counts.count = 0;
    counts->overflowed = false;
}

void wp_group_counts_clear(WpGroupCounts *counts)
{
    wp_dictionary_builder_clear(&counts->values);
    wp_vector_clear(&counts->counts);
    wp_vector_clear(&counts->found);
    g_clear_pointer(&counts->regions, wp_regions_unref);
}

static uint64_t *count_of(WpGroupCounts *counts, uint32_t group)
{
    while (counts->counts.count <= group)
        wp_vector_push(&counts->counts, 0);
    return counts->counts.items + group;
}

bool wp_group_counts_add(WpGroupCounts *counts, WpBox box, WpSpan value, uint64_t count)
{
    if (counts->regions && !wp_regions_find(counts->regions, box, &counts->found)) return false;
    for (size_t i = 0; i < counts->found.count; i++)
        *count_of(counts, counts->found.items[i]) += count;
    if (value.data && !counts->overflowed) {
        *count_of(counts, wp_dictionary_intern(&counts->values, value)) += count;
        counts->overflowed = counts->values.count > WP_GROUPS_MAX || counts->values.text.size > VALUES_MAX;
    }
    counts->count += count;
    return true;
}

static int largest_first(const void *left, const void *right)
{
    const WpGroup *a = left, *b = right;
    if (a->count != b->count) return a->count < b->count ? 1 : -1;
    const int order = memcmp(a->value.data, b->value.data, MIN(a->value.size, b->value.size));
    return order ? order : a->value.size < b->value.size ? -1 : 1;
}

bool wp_group_counts_list(WpGroupCounts *counts, WpGroups *groups, GError **error)
{
    if (counts->overflowed) {
        wp_error_set(error, WP_ERROR_INVALID, "by: the values are over the limit of %d, or of 128 MiB: add a filter",
                     WP_GROUPS_MAX);
        return false;
    }
    const WpDictionary values = wp_dictionary_view(&counts->values);
    for (uint32_t i = 0; i < (counts->regions ? wp_regions_count(counts->regions) : values.count); i++) {
        const WpGroup group = {.value = counts->regions ? wp_span_of_text(wp_regions_label(counts->regions, i))
                                                        : wp_dictionary_get(&values, i),
                               .count = *count_of(counts, i)};
        wp_vector_push(groups, group);
    }
    wp_vector_sort(groups, largest_first);
    return true;
}
