/* Places as GeoJSON (RFC 7946), written straight into a buffer. */
#pragma once
#include "base/json.h"
#include "codec/place_format.h"
#include "model/address.h"
#include "model/batch.h"
#include "world/hours/hours.h"

/* n123, w45, r6, or a row's key or else its bare number. */
void wp_feature_add_id(WpBytes *out, const WpBatch *batch, uint32_t row);

/* Reads any of those but a key. */
bool wp_feature_parse_id(const char *text, WpKind *kind, int64_t *id);

/* A row's text is three look-ups away. Taking each step for many rows before the next lets their waits overlap. */
typedef enum {
    WP_PREFETCH_TAGS,
    WP_PREFETCH_PAIRS,
    WP_PREFETCH_STARTS,
    WP_PREFETCH_TEXT,
    WP_PREFETCH_END
} WpPrefetchStep;
void wp_feature_prefetch(const WpBatch *batch, uint32_t row, WpPrefetchStep step);

void wp_geojson_add_point(WpBytes *out, WpPoint point);

/* The tags as a JSON object. */
void wp_feature_add_tags(WpBytes *out, const WpBatch *batch, uint32_t row);

void wp_feature_add(WpBytes *out, const WpHit *hit, const WpPlaceFormat *format);

/* Appends the members "travel_s" and "travel_m", each after a comma. */
void wp_geojson_add_travel(WpBytes *out, int32_t ms, int32_t cm);

/* Adds a member to the properties of the feature that was just written. It takes the value over. */
void wp_feature_add_property(WpBytes *out, const char *name, json_t *value);
void wp_feature_add_text(WpBytes *out, const char *name, WpSpan text);
void wp_feature_add_address(WpBytes *out, const WpPostalAddress *address);
void wp_feature_add_match(WpBytes *out, const char *level, unsigned confidence_percent);

/* The row's shape as well-known text, or its point if it has none. */
void wp_feature_add_wkt(WpBytes *out, const WpBatch *batch, uint32_t row);
