#include "ingest/read.h"
#include "codec/pbf/file.h"
#include "ingest/csv.h"
#include "ingest/osm/osm.h"

static bool read_by_content(WpReadContext *input, GError **error)
{
    g_auto(WpBytes) start = {0};
    g_autofree WpTagBytes *tag_bytes = input->tag_bytes =
        g_aligned_alloc0(input->threads, sizeof *tag_bytes, _Alignof(WpTagBytes));
    if (!wp_source_read(input->source, 0, 4, &start, error)) return false;
    if (!start.size)
        return wp_fail(error, WP_ERROR_INVALID,
                       "the file is empty: check the download, and that curl has an @ before the file's name");
    if (!wp_pbf_begins(wp_bytes_span(&start))) return wp_read_csv(input, error);
    input->objects = wp_objects_name(input->options->rule.objects);
    input->has_layers = input->options->rule.objects == WP_OBJECTS_ALL;
    input->attribution = "© OpenStreetMap contributors";
    return wp_read_osm(input, error);
}

bool wp_read_places(WpReadContext *input, GError **error)
{
    g_autoptr(GError) cause = NULL;
    const bool read = read_by_content(input, &cause) &&
                      wp_source_crc32(input->source, input->threads, input->deadline, &input->source_crc32, &cause);
    /* A file that changes looks damaged, and the change is the cause to name. */
    if (!wp_error_is(cause, WP_ERROR_CANCELLED) && !wp_source_check_unchanged(input->source, error)) return false;
    return read || wp_fail_with(error, &cause);
}
