#include "ingest/read.h"
#include "codec/pbf/file.h"
#include "ingest/csv.h"
#include "ingest/osm/osm.h"

static bool read_by_content(WpReading *reading, GError **error)
{
    g_auto(WpBytes) start = {0};
    g_autofree WpTagTally *tallies = reading->tallies =
        g_aligned_alloc0(reading->threads, sizeof *tallies, _Alignof(WpTagTally));
    if (!wp_source_read(reading->source, 0, 4, &start, error)) return false;
    if (!start.size)
        return wp_fail(error, WP_ERROR_INVALID,
                       "the file is empty: check the download, and that curl has an @ before the file's name");
    if (!wp_pbf_begins(wp_bytes_span(&start))) return wp_read_table(reading, error);
    reading->objects = wp_import_options_objects(reading->options);
    reading->attribution = "© OpenStreetMap contributors";
    return wp_read_osm(reading, error);
}

bool wp_read_places(WpReading *reading, GError **error)
{
    g_autoptr(GError) cause = NULL;
    const bool read =
        read_by_content(reading, &cause) &&
        wp_source_crc32(reading->source, reading->threads, reading->watch, &reading->source_crc32, &cause);
    /* A file that changes looks damaged, and the change is the cause to name. */
    if (!wp_error_is(cause, WP_ERROR_CANCELLED) && !wp_source_check_unchanged(reading->source, error)) return false;
    return read || wp_fail_with(error, &cause);
}
