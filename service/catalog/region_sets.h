/* The sets of regions in the store, kept parsed for as long as their files stay the same. Any thread may call. Each
 * call asks the store, so it may block. */
#pragma once
#include "geo/regions.h"
#include "storage/store.h"

typedef struct WpRegionSets WpRegionSets;

WpRegionSets *wp_region_sets_new(WpStore *store);
void wp_region_sets_free(WpRegionSets *sets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpRegionSets, wp_region_sets_free)

/* A new reference. */
WP_MUST_USE WpRegions *wp_region_sets_open(WpRegionSets *sets, const char *name, const WpDeadline *deadline,
                                           GError **error);

/* The stored GeoJSON. */
WP_MUST_USE GBytes *wp_region_sets_read(WpRegionSets *sets, const char *name, const WpDeadline *deadline,
                                        GError **error);

/* `labelled` is from wp_read_regions. Returns a reference to what was stored. */
WP_MUST_USE WpRegions *wp_region_sets_write(WpRegionSets *sets, const char *name, const json_t *labelled,
                                            const WpDeadline *deadline, GError **error);

WP_MUST_USE bool wp_region_sets_remove(WpRegionSets *sets, const char *name, const WpDeadline *deadline,
                                       GError **error);

/* The names, in order. */
WP_MUST_USE GStrv wp_region_sets_list(WpRegionSets *sets, const WpDeadline *deadline, GError **error);

/* The same sets, for code that only opens them. It lives as long as they do. */
WpRegionSource *wp_region_sets_source(WpRegionSets *sets);
