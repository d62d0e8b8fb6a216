/* Every match of a query, as one file. It is read from the index a page at a time, as the client takes it. */
#include "codec/csv/layout.h"
#include "codec/csv/places.h"
#include "codec/geojson.h"
#include "codec/geopackage.h"
#include "codec/parquet/parquet.h"
#include "http/query_request.h"
#include "http/reply.h"
#include "http/reply_body.h"
#include "http/routes/handlers.h"

/* Encoding a row group takes several times its size, and the largest shapes come together at the end. */
enum { PAGE_ROWS = 1024, GROUP_BYTES_MAX = 2 << 20 };

typedef enum { AS_GEOJSON, AS_GEOJSONSEQ, AS_CSV, AS_PARQUET, AS_GEOPACKAGE, AS_END } FileFormat;

static const struct {
    const char *name, *ending, *type;
} formats[AS_END] = {{"geojson", "geojson", WP_TYPE_GEOJSON},
                     {"geojsonseq", "geojsons", "application/geo+json-seq"},
                     {"csv", "csv", WP_TYPE_CSV},
                     {"parquet", "parquet", WP_TYPE_PARQUET},
                     {"gpkg", "gpkg", "application/geopackage+sqlite3"}};

/* The state of one download. */
typedef struct {
    WpReplySource source;
    WpQueryRequest asked;
    FileFormat format;
    WpRowOrder position;
    bool is_last_page;
    WpHits page;
    size_t taken; /* of the page */
    uint64_t rows;
    WpParquetContents parquet;
} Download;

static void download_free(WpReplySource *source)
{
    Download *self = (Download *)source;
    wp_query_request_clear(&self->asked);
    wp_hits_clear(&self->page);
    wp_vector_clear(&self->parquet.groups);
    g_free(self);
}

/* NULL at the end, and after a failure. */
static const WpHit *next_row(Download *self)
{
    if (self->taken == wp_hits_count(&self->page) && !self->is_last_page) {
        bool more = false;
        self->taken = self->page.heap.count = 0;
        if (!wp_index_list(wp_query_request_index(&self->asked), &self->asked.query, &self->position, &more,
                           &self->page, &self->source.deadline, &self->source.error))
            self->page.heap.count = 0;
        self->is_last_page = !more;
    }
    return self->taken < wp_hits_count(&self->page) ? wp_hits_at(&self->page, self->taken++) : NULL;
}

static bool write_text(WpReplySource *source, WpBytes *out, size_t size)
{
    Download *self = (Download *)source;
    WpResultWriter csv = {.out = out, .csv = true};
    for (const WpHit *hit; (hit = next_row(self));) {
        if (self->format == AS_CSV) {
            wp_csv_add_place(&csv, hit, &self->asked.format, WP_CSV_DOWNLOAD);
            wp_result_end_row(&csv);
        } else {
            wp_bytes_add_text(out, self->format == AS_GEOJSONSEQ ? "\x1e" : self->rows++ ? ",\n" : "\n");
            wp_feature_add(out, hit, &self->asked.format);
            if (self->format == AS_GEOJSONSEQ) wp_bytes_add_byte(out, '\n');
        }
        if (out->size >= size) return true;
    }
    if (self->format == AS_GEOJSON) wp_bytes_add_text(out, "]}\n");
    return false;
}

/* Each piece is one row group. */
static bool write_parquet(WpReplySource *source, WpBytes *out, size_t size G_GNUC_UNUSED)
{
    Download *self = (Download *)source;
    g_autoptr(WpBatchBuilder) group = wp_batch_builder_new();
    g_auto(WpBytes) tags = {0};
    const WpHit *hit = NULL;
    for (size_t rows = 0, bytes = 0; rows < WP_ROW_GROUP_ROWS && bytes < GROUP_BYTES_MAX && (hit = next_row(self));
         rows++) {
        const WpPlaceView place = wp_batch_place(hit->batch, hit->row, &tags);
        bytes += tags.size + (place.shape ? wp_shape_words(place.shape) * sizeof(uint32_t) : 0);
        if (!wp_batch_builder_add(group, &place, &source->error)) return false;
    }
    wp_parquet_add(&self->parquet, wp_batch_builder_view(group), out);
    if (!hit) wp_parquet_end(&self->parquet, out);
    return hit != NULL;
}

static bool fill_geopackage(Download *self, const char *path, GError **error)
{
    const WpLayerInfo *layer = wp_index_layer(wp_query_request_index(&self->asked));
    g_autoptr(WpGeopackage) package =
        wp_geopackage_new(path, layer->name, layer->manifest->attribution, &self->asked.format, error);
    struct stat info;
    for (const WpHit *hit; package && (hit = next_row(self));) {
        if (!wp_geopackage_add(package, hit, error)) return false;
        if (++self->rows % PAGE_ROWS == 0 && stat(path, &info) == 0 && (uint64_t)info.st_size > WP_REPLY_DISK_MAX)
            return wp_fail(error, WP_ERROR_INVALID,
                           "f: a GeoPackage is over the limit of 4 GiB: ask for less, or for parquet or geojsonseq");
    }
    return self->source.error ? wp_fail_with(error, &self->source.error)
                              : package && wp_geopackage_finish(package, error);
}

/* SQLite writes its file in no order, so this one is sent only when it is whole. */
static bool reply_geopackage(WpRequest *request, Download *self, GError **error)
{
    g_autoptr(WpWorkFolder) folder =
        wp_request_hold_file(request, error) ? wp_work_folder_new(request->api->work_root, error) : NULL;
    if (!folder) return false;
    g_autofree char *path = g_build_filename(folder->path, "download.gpkg", NULL);
    g_auto(WpSource) file = {.fd = -1};
    return fill_geopackage(self, path, error) && wp_source_open(&file, path, error) &&
           wp_reply_file(request, wp_fd_steal(&file.fd), file.size, error);
}

static bool read_download(WpRequest *request, Download *self, GError **error)
{
    const char *name = wp_request_parameter(request, "f");
    while (name && self->format < AS_END && !g_str_equal(name, formats[self->format].name))
        self->format++;
    if (self->format == AS_END)
        return wp_fail(error, WP_ERROR_INVALID, "f: give csv, geojson, geojsonseq, parquet or gpkg, not \"%.20s\"",
                       name);
    if (self->format == AS_PARQUET &&
        (wp_request_parameter(request, "fields") || wp_request_parameter(request, "lang")))
        return wp_fail(error, WP_ERROR_INVALID, "fields and lang are not for parquet, which has the stored columns");
    if (!wp_query_request_read(request, &self->asked, error)) return false;
    if (self->asked.has_origin != self->asked.has_radius)
        return wp_fail(error, WP_ERROR_INVALID, "radius: for a circle, give lat, lon and radius together");
    self->asked.query.limit = PAGE_ROWS;
    return (self->format != AS_CSV && self->format != AS_GEOPACKAGE) ||
           wp_query_request_use_columns(request, &self->asked,
                                        self->format == AS_CSV ? WP_CSV_OWN_COLUMNS : WP_GEOPACKAGE_COLUMNS, error);
}

static void begin_file(WpRequest *request, Download *self)
{
    if (self->format == AS_GEOJSON)
        wp_query_request_begin_features(request, &self->asked, "name",
                                        json_string(wp_index_layer(wp_query_request_index(&self->asked))->name));
    if (self->format == AS_PARQUET) wp_parquet_begin(&self->parquet, &request->reply);
    self->parquet.attribution = self->asked.version->manifest->attribution;
    if (self->format != AS_CSV) return;
    g_auto(GStrv) header = wp_csv_place_header(&self->asked.format, WP_CSV_DOWNLOAD);
    /* Without a byte-order mark, Excel reads it in the system's code page. */
    wp_bytes_add_text(&request->reply, WP_UTF8_BOM);
    wp_result_header_list(&(WpResultWriter){.out = &request->reply, .csv = true}, header);
}

bool wp_handle_download(WpRequest *request, GError **error)
{
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    Download *self = g_new(Download, 1);
    *self = (Download){.source = {.free = download_free,
                                  .blocks = true,
                                  .memory = 2 * PAGE_ROWS * sizeof(WpHit),
                                  .deadline = {.parent = &request->deadline}}};
    const bool read = read_download(request, self, error);
    if (read) {
        g_autofree char *disposition =
            g_strdup_printf("attachment; filename=\"%s.%s\"",
                            wp_index_layer(wp_query_request_index(&self->asked))->name, formats[self->format].ending);
        wp_reply_header(request, "Content-Disposition", disposition);
        request->content_type = formats[self->format].type;
        /* The whole may take longer than a query. It still ends when the client leaves. */
        request->deadline.at_us = 0;
    }
    if (!read || self->format == AS_GEOPACKAGE) {
        const bool done = read && reply_geopackage(request, self, error);
        download_free(&self->source);
        return done;
    }
    self->source.write = self->format == AS_PARQUET ? write_parquet : write_text;
    begin_file(request, self);
    return wp_reply_stream(request, &self->source, error);
}
