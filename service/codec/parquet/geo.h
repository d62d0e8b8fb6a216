/* The geometry of a Parquet file's rows, as GeoParquet 1 or the format's own types describe it. */
#pragma once
#include "codec/parquet/records.h"
#include "geo/geometry.h"

/* It starts as {0}, and borrows the fields. */
typedef struct {
    const WpParquetField *field;       /* NULL if the file names no geometry */
    const WpParquetField *x, *y;       /* its leaves, unless it is well-known binary */
    bool has_rings, has_lines;         /* in those leaves */
    const WpParquetField *covering[4]; /* the columns with its west, south, east and north, or NULL */
    char *crs;                         /* NULL for degrees, and otherwise a code such as EPSG:3067 or a mere name */
    GStrv names;                       /* of every column of geometries, and of their coverings */
} WpParquetGeo;

/* `wanted` is the name of a column of well-known binary or of a geometry, or NULL for the file's own choice. */
WP_MUST_USE bool wp_parquet_geo_find(WpParquetGeo *geo, const WpParquetMetadata *metadata, const char *wanted,
                                     GError **error);
void wp_parquet_geo_clear(WpParquetGeo *geo);

/* Takes the row's geometry, which has no paths for a null. Returns NULL, or the reason why the value is none. */
const char *wp_parquet_geo_take(const WpParquetGeo *geo, WpRecords *records, WpGeometry *geometry);

/* The west, south, east and north that the statistics give a row group. Each is NaN where it is unknown. */
void wp_parquet_geo_bounds(const WpParquetGeo *geo, const WpParquetGroup *group, double bounds[4]);
