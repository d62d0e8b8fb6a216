/* Turns a source into a version: it reads the places, sorts them, encodes the parts and hands those to a sink. */
#pragma once
#include "base/source.h"
#include "codec/parquet/compression.h"
#include "ingest/budget.h"
#include "ingest/options.h"
#include "ingest/read_context.h"
#include "ingest/version_terms.h"
#include "model/filter.h"
#include "model/progress.h"
#include "storage/part_sink.h"

/* The input and the settings of one import. It borrows everything. */
typedef struct WpIngest {
    const WpSource *source;
    const WpImportOptions *options;
    const WpFilter *filter; /* if it is set, only the rows of a CSV file that pass it are places */
    WpUpdate update;        /* it names the version */

    bool *unchanged; /* it is set, and nothing is committed, if an update changes nothing */

    WpIngestLimits limits;
    WpParquetCodec codec;
    const char *work_folder;
    const char *index_root; /* if it is set, each part's index is built on the way */
    WpProgress *progress;
    const WpDeadline *deadline;
    /* Called once every part is made, and before the version is published. It may be NULL. */
    bool (*finish_index)(const struct WpIngest *ingest, WpSpan manifest, const WpVersionTerms *terms, GError **error);
} WpIngest;

/* Reads the whole source, stores nothing, and gives the `preview` of a job. A failure gives it too, as far as it came.
 */
WP_MUST_USE bool wp_ingest_preview(const WpIngest *ingest, json_t **preview, GError **error);

/* Works out what the source changes in the published dataset, and stores nothing. If that is nothing, the change stays
 * empty. It is no failure that the attempt is declined. */
WP_MUST_USE bool wp_ingest_change(const WpIngest *ingest, WpLogAttempt *attempt, GError **error);

/* Returns once the sink has committed the version. */
WP_MUST_USE bool wp_ingest(const WpIngest *ingest, WpPartSink *sink, GError **error);
