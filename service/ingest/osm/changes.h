/* All the diffs of a dataset as one set, with only the newest version of each object. */
#pragma once
#include "base/sort/id_table.h"
#include "ingest/osm/xml.h"

/* A set of changes, from wp_osm_changes_init. Its files are temporary PBFs. */
typedef struct {
    const WpReadContext *input;
    WpSorter *gathered[WP_KIND_ROW];
    uint64_t turn;
    /* wp_osm_changes_finish sets the rest. */
    WpSource objects, deletions;
    WpIdTable versions[WP_KIND_ROW]; /* of both; each value is a version, perhaps with WP_CHANGE_IS_OLD */
} WpOsmChanges;

/* It marks a change that is older than the extract's own object. */
#define WP_CHANGE_IS_OLD (UINT64_C(1) << 32)

/* Whether a change replaces what came before it. One that has no version always does. */
static inline bool wp_change_wins(int32_t version, int32_t earlier)
{
    return !version || version >= earlier;
}

void wp_osm_changes_init(WpOsmChanges *changes, const WpReadContext *input);
void wp_osm_changes_clear(WpOsmChanges *changes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpOsmChanges, wp_osm_changes_clear)

/* These add changes after those so far: one of the two files of an earlier set, and a diff. */
WP_MUST_USE bool wp_osm_changes_add_pbf(WpOsmChanges *changes, const WpSource *pbf, bool are_deletions, GError **error);
WP_MUST_USE bool wp_osm_changes_add_diff(WpOsmChanges *changes, WpOpenFile *diff, GError **error);

WP_MUST_USE bool wp_osm_changes_finish(WpOsmChanges *changes, GError **error);
