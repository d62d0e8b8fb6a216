/* The one tree that every filter parameter is parsed into. It is read-only once built. */
#pragma once
#include "places/table.h"

typedef enum {
    WP_FILTER_AND,
    WP_FILTER_TAG,  /* has `key`; with `values`, one of them is the value or a trimmed item of its ; list */
    WP_FILTER_TEXT, /* `search` contains `text`, which is folded */
    WP_FILTER_BOX,  /* lies in `extent` */
} WpFilterType;

typedef struct WpFilter {
    WpFilterType type;
    struct WpFilter *children, *next;
    char *key, *text;
    GStrv values;
    WpExtent extent;
} WpFilter;

WpFilter *wp_filter_new(WpFilterType type);
void wp_filter_free(WpFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpFilter, wp_filter_free)

/* Takes the child over. */
void wp_filter_add(WpFilter *parent, WpFilter *child);

/* The definition of what a filter means. Engines may take any short cut that agrees with it. */
bool wp_filter_matches(const WpFilter *filter, const WpTable *table, uint32_t row);

/* Whether the filter tests only where a place is. */
bool wp_filter_is_shape(const WpFilter *filter);

/* How much of the box a shape holds. SOME is always a safe answer. */
WpCover wp_filter_cover(const WpFilter *shape, WpBox box);

/* Whether some shape in the AND leaves out all of the box. */
bool wp_filter_excludes(const WpFilter *all, WpBox box);
