/* Places as GeoJSON (RFC 7946), written straight into a buffer. */
#pragma once
#include "places/table.h"

/* n123, w45, r6, or a row's bare number. */
void wp_feature_add_id(WpBytes *out, const WpTable *table, uint32_t row);

bool wp_feature_parse_id(const char *text, WpKind *kind, int64_t *id);

/* The tags as a JSON object. */
void wp_feature_add_tags(WpBytes *out, const WpTable *table, uint32_t row);

/* A negative distance is left out. */
void wp_feature_add(WpBytes *out, const WpTable *table, uint32_t row, int64_t distance_mm);
