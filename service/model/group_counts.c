#include "model/group_counts.h"

enum { VALUES_MAX = 128 << 20 };

void wp_group_counts_reset(WpGroupCounts *counts)
{
    wp_dictionary_builder_clear(&counts->values);
    counts->count = counts->outside = counts->counts.count = 0;
    counts->overflowed = false;
}

void wp_group_counts_clear(WpGroupCounts *counts)
{
    wp_dictionary_builder_clear(&counts->values);
    wp_vector_clear(&counts->counts);
    wp_vector_clear(&counts->found);
    wp_vector_clear(&counts->region_names);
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
    if (!counts->found.count) counts->outside += count;
    if (value.data && !counts->overflowed) {
        *count_of(counts, wp_dictionary_intern(&counts->values, value)) += count;
        counts->overflowed = counts->values.count > WP_GROUPS_MAX || counts->values.text.size > VALUES_MAX;
    }
    counts->count += count;
    return true;
}

void wp_group_counts_add_row(WpGroupCounts *counts, const WpBatch *batch, uint32_t row, uint32_t key)
{
    wp_group_counts_add(counts, wp_box_of_point(batch->points[row]),
                        counts->key ? wp_batch_tag(batch, row, key) : (WpSpan){0}, 1);
    if (!counts->by_category ||
        (counts->category_group != WP_NO_CATEGORY && !wp_batch_has_category(batch, row, counts->category_group)))
        return;
    const WpCategoryList categories = wp_batch_categories(batch, row);
    for (size_t i = 0; i < categories.count; i++)
        ++*count_of(counts, categories.items[i]);
}

static void list_categories(WpGroupCounts *counts, WpGroups *groups)
{
    const WpCategory wanted = counts->category_group;
    for (size_t category = WP_CATEGORY_GROUPS; category < counts->counts.count; category++) {
        const WpCategoryInfo *preset = wp_category(category);
        const bool is_wanted = wanted == WP_NO_CATEGORY || preset->group == wanted ||
                               (wanted == WP_CATEGORY_POI && preset->group != WP_NO_CATEGORY);
        if (is_wanted && counts->counts.items[category])
            wp_vector_push(groups,
                           (WpGroup){.value = wp_span_of_text(preset->id), .count = counts->counts.items[category]});
    }
}

static int largest_first(const void *left, const void *right)
{
    const WpGroup *a = left, *b = right;
    if (a->count != b->count) return a->count < b->count ? 1 : -1;
    const int order = memcmp(a->value.data, b->value.data, MIN(a->value.size, b->value.size));
    if (order) return order;
    return a->value.size == b->value.size ? g_strcmp0(a->id, b->id) : a->value.size < b->value.size ? -1 : 1;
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
        WpGroup group = {.value = counts->regions ? wp_span_of_text(wp_regions_label(counts->regions, i))
                                                  : wp_dictionary_get(&values, i),
                         .count = *count_of(counts, i)};
        if (i < counts->region_names.count) {
            group.id = group.value.data;
            if (counts->region_names.items[i].data) group.value = counts->region_names.items[i];
        }
        wp_vector_push(groups, group);
    }
    if (counts->by_category) list_categories(counts, groups);
    wp_vector_sort(groups, largest_first);
    return true;
}
