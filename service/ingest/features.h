/* The reader for GeoJSON, which is also what other GIS files are converted to. */
#pragma once
#include "codec/geojson_reader.h"
#include "ingest/read_context.h"
#include "ingest/text.h"

/* Hands each feature to the callback. `head` is what has been read of the text, and is used up. The progress may be
 * NULL. */
WP_MUST_USE bool wp_features_stream(WpSourceText *text, WpBytes *head, WpGeojsonReader *reader, WpProgress *progress,
                                    const WpDeadline *deadline, GError **error);

/* The value of the property that names a feature, which is `wanted` unless that is NULL. `data` is NULL if there is
 * none. Unless `key` is NULL, it is set to the property's. */
WpSpan wp_feature_name(const WpFeature *feature, const char *wanted, const char **key);

/* Properties with the `unwanted` keys, which are separated by spaces, are left out. If the file names its reference
 * system only after its features, this sets *crs to that, for the caller to free, and has read nothing. The caller then
 * opens the file anew, and calls again. */
WP_MUST_USE bool wp_read_features(WpReadContext *input, WpSourceText *text, WpBytes *head, const char *unwanted,
                                  char **crs, GError **error);
