/* Converts the formats of other programs with GDAL's ogr2ogr, in a sandbox: features to GeoJSON in degrees, and a sheet
 * to CSV. */
#pragma once
#include "ingest/format.h"
#include "ingest/options.h"

/* What to convert, and within which limits. It borrows everything. */
typedef struct {
    const WpSource *source;
    const WpImportOptions *options;
    bool crs_is_inherited; /* then it is only for a file that names none */
    const char *work_folder;
    uint64_t memory;
    const WpDeadline *deadline;
} WpConversion;

/* `file` is the source, and is replaced with the result, whose bytes `converted` has. That starts as {.fd = -1}, and
 * has no name on disk. *needs_crs is set if the option `crs` is still to be applied. */
WP_MUST_USE bool wp_gdal_convert(const WpConversion *conversion, WpOpenFile *file, WpSource *converted, bool *needs_crs,
                                 GError **error);

/* The properties that GDAL makes up for this format, separated by spaces; or NULL. */
const char *wp_gdal_own_properties(WpFormat format);
