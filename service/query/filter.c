#include "query/filter.h"
#include "base/text.h"

WpFilter *wp_filter_new(WpFilterType type)
{
    WpFilter *filter = g_new0(WpFilter, 1);
    filter->type = type;
    return filter;
}

void wp_filter_free(WpFilter *filter)
{
    for (WpFilter *child = filter->children, *next; child; child = next) {
        next = child->next;
        wp_filter_free(child);
    }
    g_free(filter->key);
    g_free(filter->text);
    g_strfreev(filter->values);
    g_free(filter);
}

void wp_filter_add(WpFilter *parent, WpFilter *child)
{
    WpFilter **end = &parent->children;
    while (*end)
        end = &(*end)->next;
    *end = child;
}

static bool is_one_of(WpSpan text, GStrv values)
{
    for (; *values; values++)
        if (wp_span_equal(text, wp_span_of_text(*values))) return true;
    return false;
}

static bool has_tag(const WpFilter *filter, const WpTable *table, uint32_t row)
{
    WpSpan value = wp_table_tag(table, row, wp_dictionary_find(&table->keys, wp_span_of_text(filter->key)));
    if (!value.data) return false;
    if (!filter->values || is_one_of(value, filter->values)) return true;
    for (WpSpan item; wp_text_next_item(&value, ';', &item);)
        if (is_one_of(item, filter->values)) return true;
    return false;
}

bool wp_filter_matches(const WpFilter *filter, const WpTable *table, uint32_t row)
{
    switch (filter->type) {
    case WP_FILTER_AND:
        for (const WpFilter *child = filter->children; child; child = child->next)
            if (!wp_filter_matches(child, table, row)) return false;
        return true;
    case WP_FILTER_TAG:
        return has_tag(filter, table, row);
    case WP_FILTER_TEXT: {
        const WpSpan search = wp_table_search(table, row);
        return search.data && memmem(search.data, search.size, filter->text, strlen(filter->text));
    }
    case WP_FILTER_BOX:
        return wp_extent_cover(&filter->extent, wp_box_of_point(table->points[row])) == WP_COVER_ALL;
    }
    g_assert_not_reached();
}

bool wp_filter_is_shape(const WpFilter *filter)
{
    return filter->type == WP_FILTER_BOX;
}

WpCover wp_filter_cover(const WpFilter *shape, WpBox box)
{
    return wp_extent_cover(&shape->extent, box);
}

bool wp_filter_excludes(const WpFilter *all, WpBox box)
{
    for (const WpFilter *filter = all->children; filter; filter = filter->next)
        if (wp_filter_is_shape(filter) && wp_filter_cover(filter, box) == WP_COVER_NONE) return true;
    return false;
}
