/* A file of points to ask about. It is read whole before the first answer, so that a bad file gets a clear error, and
 * waits on disk in a plain form. */
#pragma once
#include "base/deadline.h"
#include "base/source.h"
#include "geo/sphere.h"
#include "ingest/options.h"

enum { WP_BATCH_POINTS_MAX = 10000000 };

typedef struct WpPointFile WpPointFile;

/* One row of the file. Its texts last until the next block is read. */
typedef struct {
    uint64_t number; /* from 1 */
    WpOrigin origin;
    const char *key, *fault; /* each is empty if there is none */
    const char *cells;       /* a table's own, as CSV with no line end */
} WpBatchPoint;

typedef WP_VECTOR(WpBatchPoint) WpBatchPoints;

/* The source is a table or GeoJSON. */
WP_MUST_USE WpPointFile *wp_point_file_read(const WpSource *source, const WpImportOptions *options,
                                            const char *work_folder, const WpDeadline *deadline, GError **error);
void wp_point_file_free(WpPointFile *file);

/* The headers of a table, as they were written. GeoJSON has none. */
char *const *wp_point_file_headers(const WpPointFile *file);

/* Replaces the points with the next few thousand, or with none at the end. */
WP_MUST_USE bool wp_point_file_next(WpPointFile *file, WpBatchPoints *points, GError **error);
