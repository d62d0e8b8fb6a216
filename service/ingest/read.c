#include "ingest/read.h"
#include "ingest/attempt.h"
#include "ingest/csv.h"
#include "ingest/features.h"
#include "ingest/gdal.h"
#include "ingest/inherit.h"
#include "ingest/later_rows.h"
#include "ingest/osm/osm.h"
#include "ingest/osm/updatable.h"
#include "ingest/osm/xml.h"
#include "ingest/parquet/parquet.h"
#include "ingest/stored_rows.h"
#include "ingest/update.h"

static bool read_osm_file(WpReadContext *input, WpOpenFile *file, GError **error)
{
    input->result.objects = wp_objects_name(input->options->rule.objects);
    input->result.has_layers = input->options->rule.objects == WP_OBJECTS_ALL;
    wp_read_add_attribution(input, "© OpenStreetMap contributors");
    g_auto(WpSource) converted = {.fd = -1};
    if (file->format == WP_FORMAT_OSM_CHANGE) return wp_read_updatable(input, NULL, file->text ? file : NULL, error);
    if (input->update.attempt) return wp_attempt_decline(input, "it is an extract", error);
    if (file->format == WP_FORMAT_OSM_XML && !wp_osm_xml_convert(input, file, &converted, error)) return false;
    if (input->base) wp_added_extract_inherit(input);
    const WpSource *extract = file->format == WP_FORMAT_PBF ? input->source : &converted;
    return input->options->updatable ? wp_read_updatable(input, extract, NULL, error)
                                     : wp_read_osm(input, extract, NULL, NULL, error);
}

static bool read_geojson(WpReadContext *input, WpOpenFile *file, const char *encoding, GError **error)
{
    g_autofree char *late_crs = NULL;
    if (!wp_read_features(input, file->text, &file->head, NULL, &late_crs, error)) return false;
    if (!late_crs) return true;
    wp_open_file_clear(file);
    return wp_open_file(file, input->source, encoding, error) &&
           wp_read_features(input, file->text, &file->head, NULL, &late_crs, error);
}

static bool read_converted(WpReadContext *input, WpOpenFile *file, GError **error)
{
    const WpImportOptions *given = input->options, *job_options = input->job_options;
    const WpSource *source = input->source;
    const char *unwanted = wp_gdal_own_properties(file->format);
    const WpConversion conversion = {.source = source,
                                     .options = given,
                                     .crs_is_inherited = wp_read_inherits(input, "crs"),
                                     .work_folder = input->work_folder,
                                     .memory = input->memory,
                                     .deadline = input->deadline};
    g_auto(WpSource) converted = {.fd = -1};
    bool needs_crs;
    if (!wp_gdal_convert(&conversion, file, &converted, &needs_crs, error)) return false;
    /* These describe what GDAL wrote. */
    WpImportOptions options[] = {*given, *job_options};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        options[i].delimiter = ',';
        options[i].unquoted = false;
        if (!needs_crs) options[i].crs = NULL;
    }
    input->options = &options[0];
    input->job_options = &options[1];
    g_autofree char *late_crs = NULL;
    input->source = &converted;
    input->is_converted = true;
    wp_progress_begin(input->progress, WP_STAGE_READ, converted.size);
    const bool read = file->format == WP_FORMAT_CSV
                          ? wp_read_csv(input, file->text, &file->head, error)
                          : wp_read_features(input, file->text, &file->head, unwanted, &late_crs, error);
    input->options = given;
    input->job_options = job_options;
    input->source = source;
    return read;
}

/* Text in another encoding is hardly ever valid UTF-8, unless it is all ASCII. The head may end inside a character. */
static bool is_surely_utf8(WpSpan head)
{
    const char *end;
    g_utf8_validate_len(head.data, head.size, &end);
    const char *at = head.data;
    while (at < end && !(*at & 0x80))
        at++;
    return at < end && head.data + head.size - end < 4;
}

/* A checkpoint is an update that brings nothing. */
static bool read_nothing(WpReadContext *input, GError **error)
{
    WpOpenFile none = {.format = wp_manifest_is_table(input->update.published) ? WP_FORMAT_CSV : WP_FORMAT_OSM_CHANGE};
    if (!wp_update_plan(input, none.format, error)) return false;
    if (none.format == WP_FORMAT_OSM_CHANGE) return read_osm_file(input, &none, error);
    input->progress->counts[WP_COUNT_PLACES] = input->base->places;
    return (input->stored = wp_stored_rows_open(input, error)) != NULL;
}

static bool read_later_files(WpReadContext *input, GError **error);

static bool read_by_content(WpReadContext *input, GError **error)
{
    g_auto(WpOpenFile) file = {0};
    wp_progress_begin(input->progress, WP_STAGE_READ, input->source->size);
    const char *encoding = input->options->encoding;
    if (!wp_open_file(&file, input->source, encoding, error)) return false;
    input->result.format = input->update.format ? input->update.format : wp_format_name(file.format);
    if (!wp_update_plan(input, file.format, error)) return false;
    if (!encoding && input->options->encoding && !is_surely_utf8(wp_bytes_span(&file.head))) {
        encoding = input->options->encoding;
        wp_open_file_clear(&file);
        if (!wp_open_file(&file, input->source, encoding, error)) return false;
    }
    input->encoding = encoding;
    if (wp_format_is_osm(file.format)) return read_osm_file(input, &file, error);

    if (input->base && !input->is_later_file &&
        (!(input->stored = wp_stored_rows_open(input, error)) || !read_later_files(input, error)))
        return false;
    if (file.format == WP_FORMAT_CSV) return wp_read_csv(input, file.text, &file.head, error);
    if (file.format == WP_FORMAT_GEOJSON) return read_geojson(input, &file, encoding, error);
    if (file.format == WP_FORMAT_PARQUET) return wp_read_parquet(input, error);
    return read_converted(input, &file, error);
}

static bool read_later_files(WpReadContext *input, GError **error)
{
    if (!input->update.later_files || !*input->update.later_files) return true;
    input->later = wp_later_rows_new(input);
    for (char **path = input->update.later_files; *path; path++) {
        WpProgress progress = {.stage = WP_STAGE_READ};
        g_auto(WpSource) source = {.fd = -1};
        g_auto(WpReadContext) later = {.source = &source,
                                       .threads = 1,
                                       .memory = input->memory,
                                       .work_folder = input->work_folder,
                                       .progress = &progress,
                                       .deadline = input->deadline,
                                       .options = input->job_options,
                                       .job_options = input->job_options,
                                       .update = input->update,
                                       .stored = input->stored,
                                       .later = input->later,
                                       .is_later_file = true};
        if (!wp_source_open(&source, *path, error) || !read_by_content(&later, error))
            return wp_fail_prefixed(error,
                                    "its rows must give way to those of %s: ", source.name ? source.name : *path);
    }
    return wp_later_rows_finish(input->later, input, error);
}

/* A download has only points unless it was asked for shapes, which is easy to forget. */
static bool check_shapes_stay(const WpReadContext *input, GError **error)
{
    const WpManifest *old = input->update.published;
    if (input->base || !input->result.is_download || input->options->force || !old ||
        !old->layers[WP_LAYER_PLACES].has_shapes)
        return true;
    for (unsigned thread = 0; thread < input->threads; thread++)
        if (input->tallies[thread].shapes) return true;
    return wp_fail(error, WP_ERROR_CONFLICT,
                   "%s has shapes, and this download has only their points: send it with mode=add, download it with "
                   "geometry=shape, or repeat the job with force=true (on the command line, --force)",
                   old->dataset);
}

static bool read_once(WpReadContext *input, GError **error)
{
    input->tallies = g_aligned_alloc0(input->threads, sizeof *input->tallies, _Alignof(WpReadTally));
    input->job_options = input->options;
    g_autoptr(GError) cause = NULL;
    const bool read = (input->update.is_checkpoint ? read_nothing : read_by_content)(input, &cause) &&
                      wp_inherited_check_fit(input, &cause) && check_shapes_stay(input, &cause) &&
                      (!input->stored || input->preview || wp_stored_rows_carry_over(input->stored, input, &cause)) &&
                      wp_source_complete_crc32(input->source, &input->source_sums, input->threads, input->deadline,
                                               &input->result.source_crc32, &cause);
    if (input->stored) {
        if (input->preview) input->preview->is_addition = true;
        g_free(input->result.name_column);
        input->result.name_column = g_strdup(wp_stored_rows_name_column(input->stored));
    }
    g_clear_pointer(&input->stored, wp_stored_rows_free);
    g_clear_pointer(&input->later, wp_later_rows_free);
    g_clear_pointer(&input->tallies, g_aligned_free);
    if (!read) wp_inherited_explain(input, &cause);
    /* A file that changes looks damaged, and the change is the cause to name. */
    if (!wp_error_is(cause, WP_ERROR_CANCELLED) && !wp_source_check_unchanged(input->source, error)) return false;
    return read || wp_fail_with(error, &cause);
}

bool wp_read_places(WpReadContext *input, GError **error)
{
    g_auto(WpKeyClashes) clashes = WP_NO_KEY_CLASHES;
    input->clashes = &clashes;
    const WpReadContext at_first = *input;
    g_autoptr(GError) cause = NULL;
    if (read_once(input, &cause)) return true;
    if (!wp_key_clashes_are_new(&clashes)) return wp_fail_with(error, &cause);
    clashes.are_settled = true;
    wp_read_context_clear(input);
    *input = at_first;
    wp_read_start_again(input);
    if (input->update.attempt) wp_log_attempt_clear(input->update.attempt);
    return read_once(input, error);
}
