/* The sets of regions in the store, kept parsed for as long as their files stay the same. Any thread may call. Each
 * call asks the store, so it may block. */
#pragma once
#include "geo/regions.h"
#include "model/rights.h"
#include "storage/store.h"

typedef struct WpRegionSets WpRegionSets;

WpRegionSets *wp_region_sets_new(WpStore *store);
void wp_region_sets_free(WpRegionSets *sets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpRegionSets, wp_region_sets_free)

/* A new reference. Here and below, a set that the rights do not allow is like one that does not exist. */
WP_MUST_USE WpRegions *wp_region_sets_open(WpRegionSets *sets, const WpReadRights *rights, const char *name,
                                           const WpDeadline *deadline, GError **error);

/* The stored GeoJSON. */
WP_MUST_USE GBytes *wp_region_sets_read(WpRegionSets *sets, const WpReadRights *rights, const char *name,
                                        const WpDeadline *deadline, GError **error);

/* `labelled` is from wp_read_regions. Returns a reference to what was stored. With no visibility, a set that is
 * replaced keeps its own. */
WP_MUST_USE WpRegions *wp_region_sets_write(WpRegionSets *sets, const char *name, const json_t *labelled,
                                            WpVisibility visibility, const WpDeadline *deadline, GError **error);

WP_MUST_USE bool wp_region_sets_remove(WpRegionSets *sets, const char *name, const WpDeadline *deadline,
                                       GError **error);

/* The names, in order. */
WP_MUST_USE GStrv wp_region_sets_list(WpRegionSets *sets, const WpReadRights *rights, const WpDeadline *deadline,
                                      GError **error);

/* Whether the set is public. */
WP_MUST_USE bool wp_region_sets_is_public(WpRegionSets *sets, const char *name, bool *is_public,
                                          const WpDeadline *deadline, GError **error);

/* The sets that one caller may read, for code that only opens them. It borrows its members. */
typedef struct {
    WpRegionSource source;
    WpRegionSets *sets;
    const WpReadRights *rights;
} WpReadableRegions;

WpReadableRegions wp_region_sets_readable(WpRegionSets *sets, const WpReadRights *rights);
/* The same for all of the sets. It lives as long as they do. */
WpRegionSource *wp_region_sets_source(WpRegionSets *sets);
