/* Labelled areas. Corners are rounded to seven decimals, as places are. Edges are straight in longitude and latitude,
 * and a border is inside. Any thread may call. */
#pragma once
#include "base/deadline.h"
#include "base/json.h"
#include "base/vector.h"
#include "geo/box.h"
#include "geo/shape.h"

enum { WP_REGION_VERTICES_MAX = 5000000 };
#define WP_NO_REGION UINT32_MAX

typedef struct WpRegions WpRegions;

/* From a GeoJSON FeatureCollection of MultiPolygons that each have the property "label". Features with one label are
 * one region. Regions are numbered in order of first sight. */
WP_MUST_USE WpRegions *wp_regions_new(const json_t *collection, GError **error);

/* These make sets that borrow their shapes. An empty set must be given its shapes and then be finished, before any
 * other call. */
WpRegions *wp_regions_of_shape(const char *label, const WpShape *shape);
WpRegions *wp_regions_new_empty(void);
void wp_regions_add_shape(WpRegions *regions, const char *label, const WpShape *shape);
void wp_regions_finish(WpRegions *regions);

WpRegions *wp_regions_ref(WpRegions *regions);
void wp_regions_unref(WpRegions *regions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpRegions, wp_regions_unref)

uint32_t wp_regions_count(const WpRegions *regions);
const char *wp_regions_label(const WpRegions *regions, uint32_t region);

/* WP_NO_REGION if there is none. */
uint32_t wp_regions_named(const WpRegions *regions, const char *label);

/* The box around the region. */
WpBox wp_regions_box(const WpRegions *regions, uint32_t region);

/* How much of the box the region holds. It may give WP_COVERAGE_SOME when unsure, but never for a point. */
WpCoverage wp_regions_cover(const WpRegions *regions, uint32_t region, WpBox box);

/* Replaces `found` with the regions that hold all of the box, rising. False if some region may hold only a
 * part of it, which never happens to a point. */
bool wp_regions_find(const WpRegions *regions, WpBox box, WpU32Vector *found);

/* The first region that holds the position, or WP_NO_REGION. */
uint32_t wp_regions_first_at(const WpRegions *regions, double lon, double lat);

/* Finds a stored set of regions by its name. */
typedef struct WpRegionSource {
    /* Returns a new reference. */
    WpRegions *(*open)(struct WpRegionSource *source, const char *name, const WpDeadline *deadline, GError **error);
} WpRegionSource;
