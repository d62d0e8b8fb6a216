#include "ingest/points.h"
#include "base/json.h"
#include "base/text.h"
#include "codec/csv/locator.h"
#include "codec/result_writer.h"
#include "codec/unpack.h"
#include "ingest/csv.h"
#include "ingest/features.h"
#include "ingest/format.h"
#include "ingest/outliers.h"
#include "search/geocode.h"

enum { BLOCK_SIZE = 256 << 10 };

/* A block has records of a WpXy and then the key, the fault, the address and the cells, each with a NUL. */
struct WpPointFile {
    WpFd blocks;
    WpU32Vector block_sizes;
    WpBytes block;
    WpPositionCensus census;
    GStrv headers;
    bool has_addresses;
    uint64_t count, size;
    size_t blocks_given;
    uint64_t points_given, size_given;
};

/* The state of reading the source. */
typedef struct {
    WpPointFile *file;
    const WpSource *source;
    const WpImportOptions *options;
    WpCellForm form;
    WpCsvLocator locator;
    size_t key_column;
    char *key_property; /* or NULL */
    bool has_features, has_key;
    GStrv address_keys; /* or NULL */
    WpBytes cells, tags, address;
} PointReader;

void wp_point_file_free(WpPointFile *file)
{
    wp_fd_close(&file->blocks);
    wp_vector_clear(&file->block_sizes);
    wp_bytes_clear(&file->block);
    g_strfreev(file->headers);
    g_free(file);
}

char *const *wp_point_file_headers(const WpPointFile *file)
{
    static char *const none[] = {NULL};
    return file->headers ? file->headers : none;
}

static bool flush(const PointReader *self, GError **error)
{
    WpPointFile *file = self->file;
    const WpSpan block = wp_bytes_span(&file->block);
    if (block.size) wp_vector_push(&file->block_sizes, block.size);
    file->block.size = 0;
    return wp_unpacked_size_check(self->source, file->size += block.size, error) &&
           wp_file_write(file->blocks, block, "the points", error);
}

/* A row with an address has no geometry. */
static bool add_point(PointReader *self, const WpGeometry *geometry, WpSpan key, const char *fault, GError **error)
{
    WpPointFile *file = self->file;
    if (++file->count > WP_BATCH_POINTS_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "the file has over %d points, which is the limit",
                       WP_BATCH_POINTS_MAX);
    if (!fault && geometry && geometry->positions.count != 1) fault = "it is not a point";
    const WpXy position = fault || !geometry ? (WpXy){0} : geometry->positions.items[0];
    if (!fault && geometry) wp_census_add(&file->census, position);
    wp_bytes_add(&file->block, &position, sizeof position);
    const WpSpan texts[] = {key, wp_span_of_text(fault ? fault : ""), wp_bytes_span(&self->address),
                            wp_bytes_span(&self->cells)};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        wp_text_add_repaired(&file->block, texts[i]);
        wp_bytes_add_byte(&file->block, '\0');
    }
    return file->block.size < BLOCK_SIZE || flush(self, error);
}

static void add_member(PointReader *self, const char *name, WpSpan value)
{
    if (self->form.is_csv || !self->form.reserved) return;
    const bool clashes = wp_words_contain(self->form.reserved, name);
    g_autofree char *own = g_strconcat(clashes ? "tag_" : "", name, NULL);
    wp_bytes_add_byte(&self->cells, ',');
    wp_json_add_string(&self->cells, wp_span_of_text(own));
    wp_bytes_add_byte(&self->cells, ':');
    wp_json_add_string(&self->cells, value);
}

static bool take_feature(void *context, WpFeature *feature, GError **error)
{
    PointReader *self = context;
    const char *key = self->key_property ? wp_tags_find(wp_bytes_span(&feature->tags), self->key_property) : NULL;
    self->has_features = true;
    self->has_key |= key || (feature->id.size && g_strcmp0(self->key_property, "id") == 0);
    const bool needs_address = self->options->needs_address;
    self->cells.size = 0;
    for (WpSpan rest = wp_bytes_span(&feature->tags), pair; wp_tags_next(&rest, &pair);)
        add_member(self, pair.data, wp_span_of_text(wp_pair_value(pair)));
    if (needs_address) wp_geocode_text(&self->address, wp_bytes_span(&feature->tags), self->address_keys);
    return add_point(self, needs_address ? NULL : &feature->geometry,
                     key ? wp_span_of_text(key) : wp_bytes_span(&feature->id), feature->fault, error);
}

static bool take_row(void *context, uint64_t line, const WpSpan *cells, size_t count, GError **error)
{
    PointReader *self = context;
    const size_t columns = self->locator.columns;
    if (!self->file->headers) {
        self->file->headers = g_new0(char *, columns + 1);
        for (size_t i = 0; i < columns; i++)
            self->file->headers[i] =
                g_utf8_make_valid(wp_csv_cell(cells, count, i).data, (gssize)wp_csv_cell(cells, count, i).size);
        return true;
    }
    WpResultWriter row = {.out = &self->cells, .csv = true};
    const WpCsvLayout *layout = self->locator.layout;
    const bool needs_address = self->options->needs_address;
    self->cells.size = self->tags.size = 0;
    for (size_t i = 0; i < columns; i++) {
        const WpSpan cell = wp_csv_cell(cells, count, i);
        if (!wp_text_is_clean(cell) && !memchr(cell.data, '\0', cell.size)) return wp_csv_refuse_encoding(line, error);
        if (self->form.is_csv) wp_result_text(&row, cell.size ? cell : (WpSpan){0});
        /* A header that is empty or repeated has a key of its own. */
        add_member(self,
                   g_ascii_strncasecmp(self->file->headers[i], layout->keys[i], strlen(layout->keys[i])) == 0 ||
                           !g_str_is_ascii(layout->keys[i])
                       ? self->file->headers[i]
                       : layout->keys[i],
                   cell);
        if (needs_address && cell.size && wp_text_is_clean(cell))
            wp_tags_add(&self->tags, wp_span_of_text(layout->keys[i]), cell);
    }
    if (needs_address) wp_geocode_text(&self->address, wp_bytes_span(&self->tags), self->address_keys);
    g_autofree char *fault = wp_csv_locate(&self->locator, cells, count);
    return add_point(self, needs_address ? NULL : &self->locator.geometry, wp_csv_cell(cells, count, self->key_column),
                     fault, error);
}

static bool read_table(PointReader *self, WpOpenFile *open, const WpImportOptions *options, const WpDeadline *deadline,
                       GError **error)
{
    g_auto(WpCsvLayout) layout = {0};
    if (!wp_csv_find_layout(&layout, wp_bytes_span(&open->head), options, error) ||
        (options->key && !wp_csv_find_column(&layout, "key", options->key, &self->key_column, error))) {
        if (wp_error_is(*error, WP_ERROR_NOT_FOUND)) (*error)->code = WP_ERROR_INVALID;
        return false;
    }
    self->locator = (WpCsvLocator){
        .layout = &layout, .columns = g_strv_length(layout.keys), .may_be_unplaced = options->needs_address};
    if (options->needs_address && !self->address_keys && !wp_csv_address_keys(&layout, &self->address_keys, error))
        return false;
    if (layout.is_geonames) self->file->headers = g_strdupv(layout.keys);
    g_autoptr(WpCsvReader) reader = wp_csv_reader_new(layout.dialect, layout.line, take_row, self);
    for (WpSpan piece = wp_span_after(wp_bytes_span(&open->head), layout.offset);; piece = wp_bytes_span(&open->head)) {
        if (!wp_csv_reader_feed(reader, piece, error)) return false;
        if (!piece.size) return true;
        open->head.size = 0;
        if (!wp_deadline_check(deadline, error) || !wp_source_text_read(open->text, &open->head, error)) return false;
    }
}

static bool read_points(PointReader *self, const WpConversion *conversion, GError **error)
{
    const WpImportOptions *options = conversion->options;
    const WpDeadline *deadline = conversion->deadline;
    g_auto(WpSource) converted = {.fd = -1};
    g_auto(WpOpenFile) open = {0};
    if (!wp_open_file(&open, self->source, options->encoding, error)) return false;
    if (open.format == WP_FORMAT_XLSX || open.format == WP_FORMAT_ODS) {
        WpImportOptions of_sheet = *options;
        of_sheet.delimiter = ',';
        of_sheet.unquoted = false;
        return wp_gdal_convert(conversion, &open, &converted, &(bool){false}, error) &&
               read_table(self, &open, &of_sheet, deadline, error);
    }
    if (open.format == WP_FORMAT_CSV) return read_table(self, &open, options, deadline, error);
    if (open.format != WP_FORMAT_GEOJSON)
        return wp_fail(error, WP_ERROR_INVALID, "send the rows as CSV, a workbook or GeoJSON, not as %s",
                       wp_format_name(open.format));
    g_autoptr(WpGeojsonReader) reader = wp_geojson_reader_new(WP_SHAPE_POINTS_MAX, take_feature, self);
    if (!wp_features_stream(open.text, &open.head, reader, NULL, deadline, error)) return false;
    const char *crs = wp_geojson_reader_crs(reader);
    return !crs || wp_fail(error, WP_ERROR_INVALID, "the points are in %.20s: send them in degrees", crs);
}

WpPointFile *wp_point_file_read(const WpConversion *conversion, WpCellForm form, GError **error)
{
    const WpImportOptions *options = conversion->options;
    WpPointFile *file = g_new(WpPointFile, 1);
    *file = (WpPointFile){.blocks = wp_file_temporary(conversion->work_folder, error),
                          .has_addresses = options->needs_address};
    g_autofree char *key_property = options->key ? g_utf8_strdown(options->key, -1) : NULL;
    PointReader reader = {.file = file,
                          .source = conversion->source,
                          .options = options,
                          .form = form,
                          .address_keys = options->address ? wp_address_keys_parse(options->address) : NULL,
                          .key_column = WP_NO_COLUMN,
                          .key_property = key_property};
    const bool read = file->blocks >= 0 && read_points(&reader, conversion, error) && flush(&reader, error) &&
                      wp_census_check(&file->census, false, error) &&
                      (!key_property || !reader.has_features || reader.has_key ||
                       wp_fail(error, WP_ERROR_INVALID, "key: no feature has the property \"%.80s\"", options->key));
    wp_geometry_clear(&reader.locator.geometry);
    wp_bytes_clear(&reader.cells);
    wp_bytes_clear(&reader.tags);
    g_strfreev(reader.address_keys);
    wp_bytes_clear(&reader.address);
    if (!read) g_clear_pointer(&file, wp_point_file_free);
    return file;
}

/* Judges the position as an import would. */
static void place_point(const WpPointFile *file, WpXy position, WpBatchPoint *point)
{
    if (*point->fault || file->has_addresses) return;
    if (wp_position_may_be_outlier(position)
            ? wp_census_resolve(&file->census, &(WpPositionCensus){0}, position, &point->point)
            : wp_point_from_degrees(position.x, position.y, &point->point))
        point->origin = wp_origin_at(position.x > 180 ? position.x - 360 : position.x, position.y);
    else
        point->fault = position.x || position.y ? "it is outside the globe" : WP_REASON_AT_ZERO;
}

bool wp_point_file_next(WpPointFile *file, WpBatchPoints *points, GError **error)
{
    points->count = file->block.size = 0;
    if (file->blocks_given == file->block_sizes.count) return true;
    const size_t size = file->block_sizes.items[file->blocks_given++];
    const char *at = wp_bytes_extend(&file->block, size), *end = at + size;
    if (!wp_file_read_at(file->blocks, file->block.data, size, file->size_given, "the points", error)) return false;
    file->size_given += size;
    while (at < end) {
        WpXy position;
        WpBatchPoint point = {.number = ++file->points_given, .key = at + sizeof position};
        memcpy(&position, at, sizeof position);
        point.fault = point.key + strlen(point.key) + 1;
        point.address = point.fault + strlen(point.fault) + 1;
        point.cells = point.address + strlen(point.address) + 1;
        at = point.cells + strlen(point.cells) + 1;
        place_point(file, position, &point);
        wp_vector_push(points, point);
    }
    return true;
}
