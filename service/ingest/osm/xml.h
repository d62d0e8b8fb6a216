/* The reader for OSM XML, as the API, Overpass and JOSM write it, and for its diffs. */
#pragma once
#include "codec/pbf/shapes.h"
#include "ingest/format.h"
#include "ingest/read_context.h"

/* One object of a file. A node has one point, and a way has one for each of its nodes, or none. */
typedef struct {
    WpKind kind;
    int64_t id;
    int32_t version;   /* or 0 */
    int64_t timestamp; /* in a diff, in seconds since 1970; or 0 */
    bool is_deleted, is_created;

    const WpPbfObject *content;
} WpOsmObject;

typedef bool WpOsmCallback(void *context, const WpOsmObject *object, GError **error);

/* Hands over each object, and uses the file up. Only a diff has deleted ones. */
WP_MUST_USE bool wp_osm_xml_parse(const WpReadContext *input, WpOpenFile *file, WpOsmCallback *take, void *context,
                                  GError **error);

/* Rewrites an extract as a temporary PBF, which the passes can read backwards. */
WP_MUST_USE bool wp_osm_xml_convert(const WpReadContext *input, WpOpenFile *file, WpSource *pbf, GError **error);
