/* All the diffs of a dataset as one set, with only the newest version of each object. */
#pragma once
#include "base/sort/id_table.h"
#include "codec/pbf/file.h"
#include "ingest/osm/bounds.h"
#include "ingest/osm/xml.h"
#include "storage/kept.h"

/* A range of changes. A change's turn is its number in the order in which the changes were added. */
typedef struct {
    uint64_t first, end;
} WpTurns;

/* A set of changes, from wp_osm_changes_init. Its files are temporary PBFs. */
typedef struct {
    const WpReadContext *input;
    WpSorter *gathered[WP_KIND_ROW];
    uint64_t turn;
    uint64_t job_from;  /* the turn at which the job's own diffs begin */
    uint64_t size;      /* of those, in an attempt */
    int64_t old_before; /* a diff whose objects are all older than this time is left out */

    int64_t diff_newest;
    WP_VECTOR(WpTurns) left_out;
    WpBounds *bounds;
    uint64_t added_from; /* where the job's own extract begins among the joined ones, or UINT64_MAX */
    /* wp_osm_changes_finish sets the rest. */
    bool has_effect; /* the job's own diffs change the set */
    WpSource objects, deletions;
    WpBlockRanges blocks;            /* of the files */
    WpIdTable versions[WP_KIND_ROW]; /* of both; each value is a version, with the bits below */
} WpOsmChanges;

/* It marks a change that is older than the extract's own object. */
#define WP_CHANGE_IS_OLD (UINT64_C(1) << 32)
/* It marks an object with a negative id that the job's own diff creates. */
#define WP_CHANGE_IS_UNSAVED (UINT64_C(1) << 33)
/* A change with no version has a floor from this bit up: the highest version that it has replaced. Only a change above
 * that replaces it in turn. */
enum { WP_CHANGE_FLOOR_SHIFT = 34, WP_CHANGE_FLOOR_MAX = (1 << 30) - 1 };

static inline uint64_t wp_change_raise_floor(uint64_t value, int32_t version)
{
    const uint64_t floor = MAX(value >> WP_CHANGE_FLOOR_SHIFT, (uint64_t)CLAMP(version, 0, WP_CHANGE_FLOOR_MAX));
    return (value & ((UINT64_C(1) << WP_CHANGE_FLOOR_SHIFT) - 1)) | floor << WP_CHANGE_FLOOR_SHIFT;
}

/* Whether a change replaces what came before it. One that has no version always does. */
static inline bool wp_change_wins(int32_t version, int32_t earlier)
{
    return !version || version >= earlier;
}

/* The same between two changes, where `earlier` may be NULL. */
static inline bool wp_change_replaces(const WpObjectRecord *change, const WpObjectRecord *earlier, int32_t floor)
{
    return (!change->version || change->version > floor) &&
           (!earlier || wp_change_wins(change->version, earlier->version));
}

/* Whether it makes a difference that a change replaces `earlier`, which may be NULL. */
static inline bool wp_change_has_effect(const WpObjectRecord *change, const WpObjectRecord *earlier)
{
    return !earlier || change->version != earlier->version || change->is_deleted != earlier->is_deleted ||
           (!change->is_deleted && !wp_object_records_agree(change, earlier));
}

/* Fails if the change creates an object with a negative id that stands for another one. */
WP_MUST_USE bool wp_change_check_unsaved(const WpObjectRecord *change, const WpObjectRecord *earlier, GError **error);

void wp_osm_changes_init(WpOsmChanges *changes, const WpReadContext *input);
void wp_osm_changes_clear(WpOsmChanges *changes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpOsmChanges, wp_osm_changes_clear)

/* These add changes after those so far: the three files of an earlier set, the changes in the log, and then diffs. */
WP_MUST_USE bool wp_osm_changes_add_pbf(WpOsmChanges *changes, const WpSource *pbf, WpKeptFile file, GError **error);
WP_MUST_USE bool wp_osm_changes_add_logged(WpOsmChanges *changes, const WpChange *logged, GError **error);
/* An old diff is left out, and then *newest is set to the time of its newest object. Otherwise that is 0. */
WP_MUST_USE bool wp_osm_changes_add_diff(WpOsmChanges *changes, WpOpenFile *diff, int64_t *newest, GError **error);

/* In place of finishing: appends all versions of the objects of one kind, by id and then in turn. */
WP_MUST_USE bool wp_osm_changes_list(WpOsmChanges *changes, WpKind kind, WpObjectRecords *records, GError **error);
WP_MUST_USE bool wp_osm_changes_finish(WpOsmChanges *changes, GError **error);

/* Once the extracts are read: writes the floors to a temporary PBF, as objects that have only an id and a version. */
WP_MUST_USE bool wp_osm_changes_write_floors(WpOsmChanges *changes, WpSource *pbf, GError **error);

/* Always false. Editors number the objects that they have not uploaded from -1 down, anew in each file. */
bool wp_refuse_shared_id(WpKind kind, int64_t id, GError **error);
