/* A file of points or addresses to ask about. It is read whole before the first answer, so that a bad file gets a clear
 * error, and waits on disk in a plain form. */
#pragma once

#include "geo/sphere.h"
#include "ingest/gdal.h"

enum { WP_BATCH_POINTS_MAX = 10000000 };

typedef struct WpPointFile WpPointFile;

/* One row of the file. Its texts last until the next block is read. */
typedef struct {
    uint64_t number; /* from 1 */
    WpOrigin origin;
    WpPoint point;
    const char *key, *fault, *address; /* each is empty if there is none */
    const char *cells; /* its own, as CSV with no line end, or as members of JSON that each begin with a comma */
} WpBatchPoint;

typedef WP_VECTOR(WpBatchPoint) WpBatchPoints;

/* How the rows' own cells are kept. */
typedef struct {
    bool is_csv;
    const char *reserved; /* for JSON, the names that they may not have; NULL to leave them out */
} WpCellForm;

/* The source is a table, a workbook or GeoJSON. */
WP_MUST_USE WpPointFile *wp_point_file_read(const WpConversion *conversion, WpCellForm form, GError **error);
void wp_point_file_free(WpPointFile *file);

/* The headers of a table, as they were written. GeoJSON has none. */
char *const *wp_point_file_headers(const WpPointFile *file);

/* Replaces the points with the next few thousand, or with none at the end. */
WP_MUST_USE bool wp_point_file_next(WpPointFile *file, WpBatchPoints *points, GError **error);
