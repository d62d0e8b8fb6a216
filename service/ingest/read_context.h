/* What the reader of every file format is given, and how it hands its places to the sorter. */
#pragma once
#include "base/sort/sorter.h"
#include "base/source.h"
#include "codec/change.h"
#include "codec/road.h"
#include "index/index.h"
#include "ingest/key_clashes.h"
#include "ingest/options.h"
#include "ingest/preview.h"
#include "model/filter.h"
#include "model/manifest.h"
#include "model/place.h"
#include "model/progress.h"
#include "storage/store.h"

/* What one thread has read. */
typedef struct {
    _Alignas(64) uint64_t bytes; /* of tags and shapes, for the limit on unpacking; a cache line to each thread */
    uint64_t places, places_in_zone, shapes;
} WpReadTally;

typedef struct WpStoredRows WpStoredRows;
typedef struct WpLaterRows WpLaterRows;

/* An attempt to store an update as a change in the log, with no new version. The caller sets `job` and `room`. */
typedef struct {
    const char *job; /* or NULL for edits, which have no note */
    uint64_t room;   /* the most bytes that the change may have */
    WpNewChange change;
    bool is_declined; /* the update needs a whole version after all */
} WpLogAttempt;

static inline void wp_log_attempt_clear(WpLogAttempt *attempt)
{
    wp_new_change_clear(&attempt->change);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpLogAttempt, wp_log_attempt_clear)

/* What an import needs in order to build on the dataset as it is. It starts as {0}, and borrows everything. */
typedef struct {
    WpStore *store;                 /* NULL in a process that has none */
    const char *version;            /* the one being made */
    const WpManifest *published;    /* with the changes in its log, or NULL */
    WpIndex *const *indexes;        /* of that, by layer; NULL if its log is damaged */
    WpChanges pending;              /* those changes */
    WpLogAttempt *attempt;          /* or NULL */
    bool is_checkpoint;             /* the source is empty, and the version is written all the same */
    const WpFeedPosition *position; /* what the manifest's `position` gains, or NULL */
    bool named_after_file;          /* the version may replace only one from a file of the same name */
    bool wants_diff;                /* any other file is refused */
    bool skips_old_diffs;           /* they are no error, since a feed brought them */
    GStrv later_files;         /* the paths of files that were added already and must win over the source, or NULL */
    GStrv more_diffs;          /* the paths of diffs to apply after the source, or NULL */
    json_t *deleted_keys;      /* an array, if the source is edits of single features; otherwise NULL */
    const char *bad_rows_path; /* where to save the rows that are left out, or NULL */
    struct WpAddressSource *addresses; /* for `geocode`; NULL in a process that has no store */
    const char *format;                /* what to call the source's format in place of its file's, or NULL */
} WpUpdate;

/* What reading has found out about the source, for the manifest. */
typedef struct {
    bool unchanged; /* an update would give the very version that it builds on */
    const char *format;
    uint32_t source_crc32;
    const char *objects; /* what the places are */
    char *attribution;   /* or NULL */
    bool has_layers;     /* streets and boundaries were looked for */
    bool keyed;          /* the rows have keys */
    bool is_download;    /* Waypost wrote the file */
    char *name_column;   /* the one column that names the rows, or NULL */
    GStrv address_keys;  /* of the columns that `geocode` goes by, or NULL */
    json_t *kept;        /* the OSM data that later updates need, or NULL */
    json_t *new_diff;    /* how `kept` lists the source, if that is a diff and is new there; or NULL */
    WpFeedPosition position;
} WpReadResult;

/* One reading of a file. The caller sets the first group of members, and afterwards reads `result`. */
typedef struct {
    const WpSource *source;
    const WpImportOptions *options; /* wp_read_places points it to `inherited` */
    WpUpdate update;
    const WpFilter *filter;                 /* if set, only a CSV file's rows that pass it are places */
    WpSorter *sorters[WP_STORED_LAYER_END]; /* made for `threads` */
    WpPreview *preview;                     /* for a dry run, which like an attempt has no sorters; otherwise NULL */
    unsigned threads;
    uint64_t memory;
    const char *work_folder;
    WpProgress *progress;
    const WpDeadline *deadline;

    WpReadResult result;

    /* The rest is what wp_read_places shares with the readers. */
    const WpImportOptions *job_options; /* without the inherited ones */
    WpImportOptions inherited;
    const WpManifest *base; /* the published version, if this updates that */
    WpStoredRows *stored;   /* for an update of rows, those of `base` */
    WpLaterRows *later;     /* what the update's `later_files` have, or NULL */
    bool is_later_file;     /* the source is one of those, so its rows are only noted there */
    bool adds_extract;      /* to `base` */
    const char *encoding;   /* that the source is read in, or NULL */
    bool has_old_reasons;   /* its table is the bad rows of another job */
    bool is_converted;      /* the source is what GDAL made of the file */
    WpBox zone;             /* where an inherited `tz` is known to hold */
    WpReadTally *tallies;
    WpKeyClashes *clashes;
    WpCrcRanges source_sums; /* checksums that a reader made on its way, which spare a second pass */
} WpReadContext;

void wp_read_context_clear(WpReadContext *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpReadContext, wp_read_context_clear)

/* Whether the option comes from the dataset, as opposed to the job. */
static inline bool wp_read_inherits(const WpReadContext *input, const char *option)
{
    return wp_parameters_find(&input->options->given, option) &&
           !wp_parameters_find(&input->job_options->given, option);
}

/* Adds to the result's attribution, unless that has it already. The text may be NULL. */
void wp_read_add_attribution(WpReadContext *input, const char *attribution);

/* Forgets the places so far, so that the source can be read again. */
void wp_read_start_again(const WpReadContext *input);

/* Whether `bbox` keeps it: a place by its point, and a street or a boundary by its shape. */
static inline bool wp_read_is_in_bbox(const WpReadContext *input, WpLayer layer, WpPoint point, const WpShape *shape)
{
    const WpExtent *bbox = &input->options->bbox;
    return !bbox->count ||
           wp_extent_cover(bbox, layer != WP_LAYER_PLACES && shape ? shape->box : wp_box_of_point(point)) !=
               WP_COVERAGE_NONE;
}

/* Adds a place to a layer's sorter, as a WpPlace under its sort key. */
WP_MUST_USE bool wp_read_add_place(const WpReadContext *input, unsigned thread, WpLayer layer, const WpPlaceView *view,
                                   GError **error);

/* The same for the roads, with the key given. */
WP_MUST_USE bool wp_read_add_road(const WpReadContext *input, unsigned thread, uint64_t key, const WpRoadView *view,
                                  GError **error);
