/* What the passes over a PBF share.
 *
 * Unless only nodes are wanted, the file is read backwards: relations, to learn which ways they need; ways, to learn
 * which nodes they need; then nodes. So each blob is inflated once, and only the nodes that are needed are kept. */
#pragma once
#include "base/sort/id_table.h"
#include "codec/pbf/shapes.h"
#include "ingest/osm/changes.h"
#include "ingest/osm/locations.h"
#include "ingest/read_context.h"
#include "model/place_rule.h"

#define WP_OSM_KINDS (WP_KIND_RELATION + 1)

/* What the passes so far have learnt of one blob. */
typedef struct {
    unsigned kinds, visited_for; /* a bit for each WpKind that it has, and for each pass that read it */
    struct {
        int64_t low, high;
        bool is_unsorted;
    } ids[WP_OSM_KINDS];
    GByteArray *superseded[WP_OSM_KINDS]; /* a bit for each object, where another version of some object wins */
} WpBlobInfo;

/* One PBF file that the passes go through. */
typedef struct {
    WpPbfFile *file;
    WpPbfDecoder **decoders; /* by thread */
    WpBlobInfo *blobs;
    size_t blob_count;
} WpOsmFile;

/* The state of reading an extract with its changes. */
typedef struct {
    const WpReadContext *input;
    WpOsmFile extract, changed;
    WpOsmFile *current;            /* one of those two */
    WpOsmChanges *changes;         /* or NULL */
    struct WpLookupTables *tables; /* or NULL */
    bool with_shapes, deduplicated;
    atomic_bool disordered;

    WpSorter *shapes[WP_OSM_KINDS]; /* WpShapeRecords by id: the ways and relations that are needed */
    WpSorter *wanted_ways;          /* the ids that the relations ask for */
    WpIdTable member_ways;          /* each value points to its WpShapeRecord */
    WpLocations locations;
} WpOsmReader;

/* A way or a relation while it waits for its nodes. After `refs` come a way's points if it is `located`, or a
 * byte with the WpMemberType of each of a relation's members; then the packed tags. */
typedef struct {
    int64_t id;
    uint32_t ref_count, tags_size;
    uint8_t layers; /* a bit for each WpLayer; none for a way that is only a member */
    uint8_t form;   /* a WpShapeForm */
    bool located, is_changed, is_member;
    bool is_road; /* or, for a relation, a turn restriction */
    int64_t refs[];
} WpShapeRecord;

static inline const char *wp_shape_extras(const WpShapeRecord *shape)
{
    return (const char *)(shape->refs + shape->ref_count);
}

static inline WpSpan wp_shape_tags(const WpShapeRecord *shape, WpKind kind)
{
    const size_t each = kind == WP_KIND_RELATION ? 1 : shape->located ? sizeof(WpPoint) : 0;
    return (WpSpan){wp_shape_extras(shape) + each * shape->ref_count, shape->tags_size};
}

/* The counter of a layer's rows. */
static inline WpImportCounter wp_layer_counter(WpLayer layer)
{
    static const WpImportCounter counters[] = {WP_COUNT_PLACES, WP_COUNT_STREETS, WP_COUNT_BOUNDARIES};
    return counters[layer];
}

/* Whether a way's nodes make a ring. */
static inline bool wp_refs_are_closed(const int64_t *refs, size_t count)
{
    return count >= 4 && refs[0] == refs[count - 1];
}

static inline bool wp_is_superseded(const WpBlobInfo *blob, WpKind kind, size_t object)
{
    const GByteArray *bits = blob->superseded[kind];
    return bits && object / 8 < bits->len && bits->data[object / 8] >> object % 8 & 1;
}

/* Notes the id of a blob's object, given in turn. */
static inline void wp_blob_note_id(WpBlobInfo *blob, WpKind kind, size_t object, int64_t id)
{
    __auto_type ids = &blob->ids[kind];
    ids->is_unsorted = object && (ids->is_unsorted || id <= ids->high);
    ids->low = object ? MIN(ids->low, id) : id;
    ids->high = object ? MAX(ids->high, id) : id;
}

/* Loads a blob, and notes which kinds it has. */
WP_MUST_USE const WpPbfObjects *wp_osm_load(WpOsmReader *reader, size_t blob, unsigned thread, bool with_versions,
                                            GError **error);

/* Each handles one kind of object in the blob that this thread has loaded, and notes the order of their ids. */
WP_MUST_USE bool wp_osm_read_nodes(WpOsmReader *reader, WpBlobInfo *blob, const WpPbfObjects *objects, unsigned thread,
                                   GError **error);
WP_MUST_USE bool wp_osm_read_shapes(WpOsmReader *reader, WpBlobInfo *blob, const WpPbfObjects *objects, WpKind kind,
                                    unsigned thread, GError **error);

/* Reads every blob, and marks the objects that another version of themselves replaces. Of equal versions, one that is a
 * place stays, and of those the last in the file. */
WP_MUST_USE bool wp_osm_find_superseded(WpOsmReader *reader, GError **error);

/* Marks the objects of this kind in the loaded blob that lose: in the extract to a change, and among the changes to the
 * extract, which must have been through this first. Nodes need their versions loaded. */
WP_MUST_USE bool wp_osm_compare_with_changes(WpOsmReader *reader, WpBlobInfo *blob, const WpPbfObjects *objects,
                                             WpKind kind, unsigned thread, GError **error);

/* Adds a place, a street or a boundary, unless `bbox` or the bounds of the extracts leave it out, and counts it.
 * `is_changed` says that it comes from a diff. */
WP_MUST_USE bool wp_osm_add_place(const WpOsmReader *reader, unsigned thread, WpLayer layer, const WpPlaceView *place,
                                  bool is_changed, WpImportCounts *counts, GError **error);

/* Turns the shapes into places, once the nodes are located. The memory is for positions that are on disk. */
WP_MUST_USE bool wp_osm_assemble(const WpOsmReader *reader, uint64_t memory, GError **error);
