/* What one change to a dataset holds. docs/format.md describes the bytes. */
#pragma once
#include "codec/pbf/shapes.h"
#include "geo/paths.h"
#include "model/place.h"

/* The sections of a change. */
typedef enum {
    WP_SECTION_NOTE,    /* JSON with what the manifest gains; an edit has none */
    WP_SECTION_ROWS,    /* all that serving the change takes */
    WP_SECTION_OBJECTS, /* the OSM objects of a diff, which later diffs and the checkpoint need */
    WP_SECTION_LINKS,   /* an array of WpLink */
    WP_SECTION_END
} WpSection;

/* A change, whose sections belong to somebody else and are aligned to 8 bytes. */
typedef struct {
    uint32_t number; /* from 1; or 0 for a rollback, which only goes to `parent` */
    uint32_t parent; /* the change that it builds on, or 0 for the version itself */
    int64_t time;    /* in seconds since 1970 */
    uint64_t places; /* that the dataset has after it */
    WpSpan sections[WP_SECTION_END];
} WpChange;

typedef WP_VECTOR(WpChange) WpChanges;

/* A change while it is worked out. It starts as {0}. */
typedef struct {
    WpBytes sections[WP_SECTION_END];
    int64_t gained[WP_LAYER_END]; /* the new rows, less those that go */
} WpNewChange;

void wp_new_change_clear(WpNewChange *change);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpNewChange, wp_new_change_clear)

size_t wp_new_change_size(const WpNewChange *change);

/* The change as it follows a state with so many places. It has no number yet. */
WpChange wp_new_change_view(const WpNewChange *change, uint64_t places_before);

/* A row that a change brings or removes. Of a removed one, only the kind and the id count. */
typedef struct {
    WpLayer layer;
    bool is_removed;
    WpPlaceView place;
} WpChangedRow;

/* `existed` says whether the layer had a row with this id. */
void wp_new_change_add_row(WpNewChange *change, const WpChangedRow *row, bool existed);

/* Room for the shape of the row in hand. It starts as {0}. */
typedef struct {
    WpPaths paths;
    WpU32Vector words;
} WpShapeScratch;

void wp_shape_scratch_clear(WpShapeScratch *room);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpShapeScratch, wp_shape_scratch_clear)

/* Takes the next row from the front of a section. False at the end, or at damage: then the section is not empty. */
bool wp_changed_row_take(WpSpan *section, WpShapeScratch *room, WpChangedRow *row);

/* One version of an OSM object. After `refs` come a byte for each of a relation's members, and the packed tags. */
typedef struct {
    int64_t id;
    int32_t version; /* or 0 */
    int32_t floor;   /* with no version, the highest that it has replaced */
    WpPoint point;   /* of a node */
    uint32_t ref_count, tags_size;
    uint8_t kind, is_deleted;
    uint8_t is_created;    /* its diff calls it new */
    uint8_t is_in_extract; /* as opposed to a diff */
    int64_t refs[];
} WpObjectRecord;

/* These measure and write the record of an object with this content. The sizes in `head` need not be set. */
size_t wp_object_record_size(const WpPbfObject *content);
void wp_object_record_write(WpObjectRecord *record, WpObjectRecord head, const WpPbfObject *content);

/* It points into the record, and must not be cleared. */
WpPbfObject wp_object_record_content(const WpObjectRecord *record);

size_t wp_object_record_stored_size(const WpObjectRecord *record);
/* Whether the two have the same position, parts and tags. */
bool wp_object_records_agree(const WpObjectRecord *a, const WpObjectRecord *b);
typedef WP_VECTOR(const WpObjectRecord *) WpObjectRecords;
/* As wp_changed_row_take, but it gives NULL for false. */
const WpObjectRecord *wp_object_record_take(WpSpan *section);

/* Says that a way or a relation has a part which its stored shape does not show: a member way, or a node that is
 * missing or is no corner of the shape. */
typedef struct {
    int64_t part, whole;
    uint32_t part_kind, whole_kind;
} WpLink;
typedef WP_VECTOR(WpLink) WpLinks;

/* Whether its objects and its links can be read safely. Its rows are checked as they are taken. */
bool wp_change_is_sound(const WpChange *change);
