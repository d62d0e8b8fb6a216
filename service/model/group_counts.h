/* A count of places, in all and by tag value, by region or by category. */
#pragma once
#include "base/dictionary.h"
#include "geo/regions.h"
#include "model/batch.h"

enum { WP_GROUPS_MAX = 1000000 };

/* A tag's value, a region's label or a category's id, and how many places have it. */
typedef struct {
    WpSpan value;
    uint64_t count;
    const char *id; /* of a boundary, whose name is the value; otherwise NULL */
} WpGroup;

typedef WP_VECTOR(WpGroup) WpGroups;

/* The running result of a /count. It starts as {0} for no groups, or with one of `key`, `regions` and `by_category`
 * set. It takes the reference to the regions over. */
typedef struct {
    const char *key;
    WpRegions *regions;
    WpSpans region_names; /* for boundaries, whose labels are their ids; `data` is NULL for one with no name */
    bool by_category;
    WpCategory category_group; /* with `by_category`, only its presets count, or all for WP_NO_CATEGORY */
    uint64_t count, outside;   /* of all places, and of those in no region */
    WpDictionaryBuilder values;
    WP_VECTOR(uint64_t) counts; /* by value, region or category */
    WpU32Vector found;
    bool overflowed;
} WpGroupCounts;

void wp_group_counts_clear(WpGroupCounts *counts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpGroupCounts, wp_group_counts_clear)

/* Back to no places. */
void wp_group_counts_reset(WpGroupCounts *counts);

/* Adds places that lie in the box and have this value for the key; `data` is NULL where they have none. False, with
 * nothing added, if a border may cross the box. */
bool wp_group_counts_add(WpGroupCounts *counts, WpBox box, WpSpan value, uint64_t count);

/* Adds one place. `key` is the number that the batch has for the key, if there is one. */
void wp_group_counts_add_row(WpGroupCounts *counts, const WpBatch *batch, uint32_t row, uint32_t key);

/* Appends the groups, the largest first and then by value. Their texts belong to the counts. */
WP_MUST_USE bool wp_group_counts_list(WpGroupCounts *counts, WpGroups *groups, GError **error);
