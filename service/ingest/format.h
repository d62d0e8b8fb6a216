/* Tells the format of a file by its content. */
#pragma once
#include "ingest/text.h"

/* The formats that Waypost reads. Those from WP_FORMAT_GEOPACKAGE on go through GDAL. */
typedef enum {
    WP_FORMAT_PBF,
    WP_FORMAT_OSM_XML,
    WP_FORMAT_OSM_CHANGE,
    WP_FORMAT_CSV,
    WP_FORMAT_GEOJSON,
    WP_FORMAT_PARQUET,
    WP_FORMAT_GEOPACKAGE,
    WP_FORMAT_SHAPEFILE,
    WP_FORMAT_FLATGEOBUF,
    WP_FORMAT_KML,
    WP_FORMAT_KMZ,
    WP_FORMAT_GPX,
    WP_FORMAT_XLSX,
    WP_FORMAT_ODS
} WpFormat;

static inline bool wp_format_is_osm(WpFormat format)
{
    return format == WP_FORMAT_PBF || format == WP_FORMAT_OSM_XML || format == WP_FORMAT_OSM_CHANGE;
}

/* The name is also the usual extension of such a file. */
const char *wp_format_name(WpFormat format);

/* A file whose format is known. It starts as {0}. */
typedef struct {
    WpFormat format;
    WpSourceText *text; /* NULL for a PBF, for Parquet, and for a format that is a zip */
    WpBytes head;       /* what has been read of that */
} WpOpenFile;

/* Whatever is nothing else is taken for a table. A file that is known to be no use is refused, with what to send
 * instead. */
WP_MUST_USE bool wp_open_file(WpOpenFile *file, const WpSource *source, const char *encoding, GError **error);
/* Opens what GDAL has made of a file. `file` has only its format so far, which is CSV for a sheet. */
WP_MUST_USE bool wp_open_converted(const WpSource *converted, WpOpenFile *file, GError **error);
void wp_open_file_clear(WpOpenFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpOpenFile, wp_open_file_clear)
