/* A count of places, in all and by tag value or by region. */
#pragma once
#include "base/dictionary.h"
#include "geo/regions.h"

enum { WP_GROUPS_MAX = 1000000 };

/* A tag's value or a region's label, and how many places have it. */
typedef struct {
    WpSpan value;
    uint64_t count;
} WpGroup;

typedef WP_VECTOR(WpGroup) WpGroups;

/* The running result of a /count. It starts as {key}, as {.regions} with a reference that it takes over, or as {0} for
 * no groups. */
typedef struct {
    const char *key;
    WpRegions *regions;
    uint64_t count;
    WpDictionaryBuilder values;
    WP_VECTOR(uint64_t) counts; /* by value or region */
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

/* Appends the groups, the largest first and then by value. Their texts belong to the counts. */
WP_MUST_USE bool wp_group_counts_list(WpGroupCounts *counts, WpGroups *groups, GError **error);
