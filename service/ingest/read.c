#include "ingest/read.h"
#include "ingest/csv.h"
#include "ingest/features.h"
#include "ingest/gdal.h"
#include "ingest/osm/osm.h"
#include "ingest/osm/updatable.h"
#include "ingest/osm/xml.h"
#include "ingest/update.h"

static bool read_osm_file(WpReadContext *input, WpOpenFile *file, GError **error)
{
    input->objects = wp_objects_name(input->options->rule.objects);
    input->has_layers = input->options->rule.objects == WP_OBJECTS_ALL;
    input->attribution = "© OpenStreetMap contributors";
    g_auto(WpSource) converted = {.fd = -1};
    if (file->format == WP_FORMAT_OSM_CHANGE) return wp_read_updatable(input, NULL, file, error);
    if (file->format == WP_FORMAT_OSM_XML && !wp_osm_xml_convert(input, file, &converted, error)) return false;
    const WpSource *extract = file->format == WP_FORMAT_PBF ? input->source : &converted;
    return input->options->updatable ? wp_read_updatable(input, extract, NULL, error)
                                     : wp_read_osm(input, extract, NULL, error);
}

static bool read_converted(WpReadContext *input, WpOpenFile *file, GError **error)
{
    const WpImportOptions *asked = input->options;
    const WpSource *source = input->source;
    const char *unwanted = wp_gdal_own_properties(file->format);
    const WpConversion conversion = {.source = source,
                                     .options = asked,
                                     .work_folder = input->work_folder,
                                     .memory = input->memory,
                                     .deadline = input->deadline};
    g_auto(WpSource) converted = {.fd = -1};
    if (!wp_gdal_convert(&conversion, file, &converted, error)) return false;
    /* These describe what GDAL wrote. */
    WpImportOptions options = *asked;
    options.delimiter = ',';
    options.unquoted = false;
    if (file->format == WP_FORMAT_GEOJSON) options.crs = NULL;
    input->options = &options;
    input->source = &converted;
    wp_progress_begin(input->progress, WP_STAGE_READ, converted.size);
    const bool read = file->format == WP_FORMAT_CSV ? wp_read_csv(input, file->text, &file->head, error)
                                                    : wp_read_features(input, file->text, &file->head, unwanted, error);
    input->options = asked;
    input->source = source;
    return read;
}

static bool read_by_content(WpReadContext *input, GError **error)
{
    g_autofree WpTagBytes *tag_bytes = input->tag_bytes =
        g_aligned_alloc0(input->threads, sizeof *tag_bytes, _Alignof(WpTagBytes));
    g_auto(WpOpenFile) file = {0};
    wp_progress_begin(input->progress, WP_STAGE_READ, input->source->size);
    const bool has_encoding = input->options->encoding != NULL;
    if (!wp_open_file(&file, input->source, input->options->encoding, error)) return false;
    input->format = input->update.format ? input->update.format : wp_format_name(file.format);
    if (!wp_update_plan(input, file.format, error)) return false;
    if (!has_encoding && input->options->encoding) {
        wp_open_file_clear(&file);
        if (!wp_open_file(&file, input->source, input->options->encoding, error)) return false;
    }
    if (file.format <= WP_FORMAT_OSM_CHANGE) return read_osm_file(input, &file, error);
    if (file.format == WP_FORMAT_CSV) return wp_read_csv(input, file.text, &file.head, error);
    if (file.format == WP_FORMAT_GEOJSON) return wp_read_features(input, file.text, &file.head, NULL, error);
    return read_converted(input, &file, error);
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
