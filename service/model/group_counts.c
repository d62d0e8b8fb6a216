#include "model/group_counts.h"

enum { VALUES_MAX = 128 << 20 };

void wp_tally_reset(WpTally *tally)
{
    wp_dictionary_builder_clear(&tally->values);
    tally->count = tally->counts.count = 0;
    tally->overflowed = false;
}

void wp_tally_clear(WpTally *tally)
{
    wp_dictionary_builder_clear(&tally->values);
    wp_vector_clear(&tally->counts);
    wp_vector_clear(&tally->found);
    g_clear_pointer(&tally->regions, wp_regions_unref);
}

static uint64_t *count_of(WpTally *tally, uint32_t group)
{
    while (tally->counts.count <= group)
        wp_vector_push(&tally->counts, 0);
    return tally->counts.items + group;
}

bool wp_tally_add(WpTally *tally, WpBox box, WpSpan value, uint64_t count)
{
    if (tally->regions && !wp_regions_find(tally->regions, box, &tally->found)) return false;
    for (size_t i = 0; i < tally->found.count; i++)
        *count_of(tally, tally->found.items[i]) += count;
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

bool wp_tally_groups(WpTally *tally, WpGroups *groups, GError **error)
{
    if (tally->overflowed) {
        wp_error_set(error, WP_ERROR_INVALID, "by: the values are over the limit of %d, or of 128 MiB: add a filter",
                     WP_GROUPS_MAX);
        return false;
    }
    const WpDictionary values = wp_dictionary_view(&tally->values);
    for (uint32_t i = 0; i < (tally->regions ? wp_regions_count(tally->regions) : values.count); i++) {
        const WpGroup group = {tally->regions ? wp_span_of_text(wp_regions_label(tally->regions, i))
                                              : wp_dictionary_get(&values, i),
                               *count_of(tally, i)};
        wp_vector_push(groups, group);
    }
    wp_vector_sort(groups, largest_first);
    return true;
}
