/* How far an import is, what became of the objects it read, and where its time went. Any thread may use it. */
#pragma once
#include "base/json.h"
#include <stdatomic.h>

/* What can become of an object that an import reads. */
typedef enum {
    WP_COUNT_PLACES,
    /* Skipped objects. With the places, they add up to the objects read. */
    WP_COUNT_UNTAGGED,
    WP_COUNT_OUTSIDE_GLOBE,
    WP_COUNT_OUTSIDE_BBOX,
    WP_COUNT_OUTSIDE_EXTRACT,
    WP_COUNT_SUPERSEDED,
    WP_COUNT_NOT_NODES,
    WP_COUNT_NOT_PLACES,
    WP_COUNT_NO_NODES,
    WP_COUNT_BAD_ROWS,
    /* Remarks on places that were kept. */
    WP_COUNT_REPAIRED_TEXT,
    WP_COUNT_REPEATED_KEYS,
    WP_COUNT_INCOMPLETE,
    /* The rows of the other layers. An object that is only there also counts among the skipped ones. */
    WP_COUNT_STREETS,
    WP_COUNT_BOUNDARIES,
    WP_COUNT_ROADS,
    WP_COUNT_END,
    WP_COUNT_FIRST_REMARK = WP_COUNT_REPAIRED_TEXT,
} WpImportCounter;

/* One thread's counts, before they are added to a WpProgress. */
typedef struct {
    uint64_t of[WP_COUNT_END];
} WpImportCounts;

/* The steps of an import, in order. */
typedef enum {
    WP_STAGE_READ,
    WP_STAGE_SORT,
    WP_STAGE_ENCODE,
    WP_STAGE_INDEX,
    WP_STAGE_BUFFER,
    WP_STAGE_STORE,
    WP_STAGE_PUBLISH,
    WP_STAGE_DOWNLOAD, /* it comes first, but only in a job for a URL */
    WP_STAGE_END,
} WpStage;

enum { WP_BAD_ROWS_SHOWN = 10 };

/* One job's counts, stage and timings. It starts as {0}. Times are summed over threads. */
typedef struct {
    _Atomic uint64_t counts[WP_COUNT_END];
    _Atomic int64_t worked_us[WP_STAGE_END], waited_us[WP_STAGE_END];
    _Atomic WpStage stage;
    atomic_bool has_download;
    _Atomic uint64_t steps, steps_done;
    _Atomic uint32_t inherited; /* a bit for each row of the table of options that the job has from its dataset */
    struct {
        uint64_t line;
        char reason[256];
    } bad_rows[WP_BAD_ROWS_SHOWN];
} WpProgress;

const char *wp_stage_name(WpStage stage);

/* Enters a stage that will take so many steps. */
void wp_progress_begin(WpProgress *progress, WpStage stage, uint64_t steps);

/* Adds the time since *since_us to the stage's work, and moves *since_us to now. */
void wp_progress_worked(WpProgress *progress, WpStage stage, int64_t *since_us);

void wp_progress_count(WpProgress *progress, const WpImportCounts *counts);
/* Counts it, and keeps the first few. Only one thread may call this. */
void wp_progress_bad_row(WpProgress *progress, uint64_t line, const char *reason);

void wp_progress_forget_counts(WpProgress *progress);
/* From what wp_progress_counts_json made. */
void wp_progress_restore_counts(WpProgress *progress, const json_t *counts);

/* From 0 to 1, for the whole import. */
double wp_progress_fraction(const WpProgress *progress);

json_t *wp_progress_counts_json(const WpProgress *progress);
json_t *wp_progress_stages_json(const WpProgress *progress);
json_t *wp_progress_bad_rows_json(const WpProgress *progress);
