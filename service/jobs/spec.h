/* What a job was asked to do. */
#pragma once
#include "export/plan.h"
#include "ingest/options.h"
#include "model/feed_position.h"
#include "postgres/source.h"

/* Where an import's source comes from, or that the job is a checkpoint or an export. */
typedef enum {
    WP_JOB_UPLOAD,
    WP_JOB_PATH,
    WP_JOB_URL,
    WP_JOB_POSTGRESQL,
    WP_JOB_HIVE,
    WP_JOB_HDFS,
    WP_JOB_S3,
    WP_JOB_EDITS,
    WP_JOB_CHECKPOINT,
    WP_JOB_EXPORT
} WpJobKind;

/* Where a dataset's name came from, which decides what the job may replace. */
typedef enum {
    WP_NAME_GIVEN,       /* anything */
    WP_NAME_FROM_SOURCE, /* only a dataset whose source had the same name */
    WP_NAME_DEFAULT,     /* nothing, since the upload had no name */
} WpNameOrigin;

/* A checked request for an import or an export. It starts as {0}, and owns all that it points to. */
typedef struct {
    WpJobKind kind;
    WpImportOptions options; /* an export has only the dataset */
    WpNameOrigin name_origin;
    char *source_name;      /* what the user called the file or the table; NULL for an export */
    bool from_command_line; /* its path is trusted, and it is not run again after a restart */
    bool if_changed;        /* its file is remembered, as unchanged.h describes */

    /* Each kind has its own of these. */
    uint64_t upload_offset, upload_size; /* where the file lies in the request's body */
    char *path, *url;
    WpTableSource table;
    WpExportPlan export;
    /* The rest is for the jobs of feeds and edits, which are not resumed after a restart. */
    char *feed;               /* the id of the feed's definition, which must still be in force */
    bool depends_on_position; /* the job is void unless the dataset is still at `from_position` */
    WpFeedPosition from_position;
    WpFeedPosition position; /* what the dataset's position gains */
    bool wants_diff;
    GStrv more_diffs, later_files;
    json_t *deleted_keys;
    /* Appends the edits' features as GeoJSON, and appends to `deleted_keys`. It is called with the lease held. */
    bool (*write_edits)(void *edits, WpBytes *features, json_t *deleted_keys, GError **error);
    void *edits;
} WpJobSpec;

void wp_job_spec_clear(WpJobSpec *spec);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpJobSpec, wp_job_spec_clear)

/* Names the dataset after a file or a table, unless the options name it. For a NULL file, and one from which no name
 * can be made, it takes the `fallback`. It returns false if that is needed and is NULL. A file that is named
 * as a diff must then be one. */
bool wp_job_spec_name_dataset(WpJobSpec *spec, const char *file_name, const char *fallback);

/* Makes it a job of edits, or a checkpoint. The service starts these itself, and they take every option from the
 * dataset. */
WP_MUST_USE bool wp_job_spec_set_internal(WpJobSpec *spec, WpJobKind kind, const char *dataset, GError **error);
/* Whether it says that it builds on the dataset, and so replaces nothing. A diff under another name is found out later.
 */
bool wp_job_spec_is_update(const WpJobSpec *spec);

/* Makes it an import of a PostgreSQL or Hive table, with the options that it has so far. `json` has `from`, `table`,
 * and perhaps `where`, `since` and `overlap`. */
WP_MUST_USE bool wp_job_spec_set_table(WpJobSpec *spec, const json_t *json, GError **error);
