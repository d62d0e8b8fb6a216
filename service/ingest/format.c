#include "ingest/format.h"
#include "base/text.h"
#include "codec/parquet/metadata.h"
#include "codec/pbf/file.h"
#include "codec/unpack.h"

enum { SNIFFED_BYTES = 16 << 10, MEMBERS_MAX = 10000 };

#define SEND "send an OpenStreetMap extract, a table, GeoJSON, Parquet, a GeoPackage or another GIS file of places"

const char *wp_format_name(WpFormat format)
{
    return (const char *const[]){"pbf", "osm", "osc", "csv", "geojson", "parquet", "gpkg",
                                 "shp", "fgb", "kml", "kmz", "gpx",     "xlsx",    "ods"}[format];
}

void wp_open_file_clear(WpOpenFile *file)
{
    g_clear_pointer(&file->text, wp_source_text_free);
    wp_bytes_clear(&file->head);
}

/* Leaves the format as it is for an archive that only wraps a file. */
static bool look_into_archive(const WpSource *source, WpFormat *format, GError **error)
{
    g_autoptr(WpUnpacker) unpacker = wp_unpacker_new(source, error);
    const char *name = "?";
    unsigned kmls = 0, others = 0;
    bool has_root = false; /* which links to the other KMLs */
    for (unsigned seen = 0; *name && *format == WP_FORMAT_CSV && seen < MEMBERS_MAX; seen++) {
        if (!unpacker || !wp_unpacker_next(unpacker, &name, error)) return false;
        if (!name) break;
        g_autofree char *lower = g_ascii_strdown(name, -1);
        if (g_str_has_prefix(lower, "word/") || g_str_has_prefix(lower, "ppt/"))
            return wp_fail(error, WP_ERROR_INVALID, "this is a Word or PowerPoint document: " SEND);
        if (g_str_has_prefix(lower, "xl/")) *format = WP_FORMAT_XLSX;
        if (g_str_equal(lower, "content.xml")) *format = WP_FORMAT_ODS;
        if (g_str_has_suffix(lower, ".shp")) *format = WP_FORMAT_SHAPEFILE;
        has_root |= g_str_equal(lower, "doc.kml");
        kmls += g_str_has_suffix(lower, ".kml");
        others += strrchr(lower, '.') && wp_words_contain(".csv .tsv .geojson .gpx .gpkg .xlsx", strrchr(lower, '.'));
    }
    if (!kmls || *format != WP_FORMAT_CSV) return true;
    *format = WP_FORMAT_KMZ;
    return (!others && (kmls == 1 || has_root)) ||
           wp_fail(error, WP_ERROR_INVALID, "the archive has a KML and other files of places: send one at a time");
}

/* The name of the first element, in lower case and without its prefix. NULL if the text does not begin as XML does. */
static char *root_element(const char *text)
{
    if (*text != '<') return NULL;
    for (const char *at = text; (at = strchr(at, '<'));) {
        if (g_str_has_prefix(at, "<!--") && strstr(at, "-->")) at = strstr(at, "-->");
        if (!g_ascii_isalpha(*++at)) continue;
        const size_t size = strcspn(at, " \t\r\n/>");
        const char *colon = memchr(at, ':', size);
        return colon ? g_ascii_strdown(colon + 1, at + size - colon - 1) : g_ascii_strdown(at, (gssize)size);
    }
    return NULL;
}

static bool detect_xml(const char *root, const char *text, WpFormat *format, GError **error)
{
    *format = g_str_equal(root, "osm")         ? WP_FORMAT_OSM_XML
              : g_str_equal(root, "osmchange") ? WP_FORMAT_OSM_CHANGE
              : g_str_equal(root, "kml")       ? WP_FORMAT_KML
              : g_str_equal(root, "gpx")       ? WP_FORMAT_GPX
                                               : WP_FORMAT_CSV;
    if (g_str_equal(root, "svg")) return wp_fail(error, WP_ERROR_INVALID, "this is an image (SVG): " SEND);
    if (wp_words_contain("html head body", root))
        return wp_fail(
            error, WP_ERROR_INVALID,
            "this is an HTML page, not a file of places: the download probably failed, so fetch the file again");
    return *format != WP_FORMAT_CSV || (!g_str_has_prefix(text, "<?xml") && !strstr(text, "</")) ||
           wp_fail(
               error, WP_ERROR_INVALID,
               "this is XML with the root <%.40s>, and of XML Waypost reads OSM, KML and GPX: convert it to GeoJSON",
               root);
}

static bool has_at(WpSpan head, size_t offset, WpSpan mark)
{
    return head.size >= offset + mark.size && memcmp(head.data + offset, mark.data, mark.size) == 0;
}

static bool refuse_image(WpSpan head, GError **error)
{
    static const struct {
        size_t offset;
        WpSpan mark;
        const char *name;
    } images[] = {{0, {"\x89PNG", 4}, "PNG"},        {0, {"\xff\xd8\xff", 3}, "JPEG"}, {0, {"II*\0", 4}, "TIFF"},
                  {0, {"MM\0*", 4}, "TIFF"},         {0, {"GIF87a", 6}, "GIF"},        {0, {"GIF89a", 6}, "GIF"},
                  {8, {"WEBPVP8", 7}, "WebP"},       {4, {"ftyphei", 7}, "HEIC"},      {4, {"ftyphev", 7}, "HEIC"},
                  {4, {"ftypmif1", 8}, "HEIF"},      {4, {"ftypmsf1", 8}, "HEIF"},     {4, {"ftypavi", 7}, "AVIF"},
                  {4, {"jP  \r\n", 6}, "JPEG 2000"}, {4, {"JXL \r\n", 6}, "JPEG XL"}};
    const char *name = wp_span_starts_with(head, "BM") && has_at(head, 6, (WpSpan){"\0\0\0\0", 4}) ? "BMP" : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++)
        if (has_at(head, images[i].offset, images[i].mark)) name = images[i].name;
    if (name) return wp_fail(error, WP_ERROR_INVALID, "this is an image (%s): " SEND, name);
    return !has_at(head, 4, (WpSpan){"ftyp", 4}) || head.data[0] ||
           wp_fail(error, WP_ERROR_INVALID, "this is a video or a recording: " SEND);
}

static bool refuse_known_mistake(WpSpan head, GError **error)
{
    if (!refuse_image(head, error)) return false;
    static const struct {
        const char *start;
        size_t size;
        const char *message;
    } mistakes[] = {
        {"%PDF-", 5, "this is a PDF: " SEND},

        {"\0\0\x27\x0a", 4,
         "this is a lone .shp or .shx: send a zip of the shapefile, with its .shp, .shx, .dbf and .prj"},
        {"version https://git-lfs", 23, "this is a Git LFS pointer, not the file: run `git lfs pull`"},
        {"\xd0\xcf\x11\xe0", 4, "this is an old Excel (xls) workbook, or one with a password: save it as xlsx or CSV"},
        {"PAR1\x15", 5, "this is Parquet inside a packing, which it does not need: unpack it first"},
        {"PK\3\4", 4, "this is a zip inside another packing: unpack it first"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
        if (head.size >= mistakes[i].size && memcmp(head.data, mistakes[i].start, mistakes[i].size) == 0)
            return wp_fail(error, WP_ERROR_INVALID, "%s", mistakes[i].message);
    return !memmem(head.data, MIN(head.size, 32), "OSMHeader", strlen("OSMHeader")) ||
           wp_fail(error, WP_ERROR_INVALID,
                   "this is a PBF that was packed again, or damaged at offset 0: unpack it, and with curl use "
                   "--data-binary");
}

static bool detect_by_head(WpSpan head, WpFormat *format, GError **error)
{
    if (wp_span_starts_with(head, WP_UTF8_BOM)) head = wp_span_after(head, 3);
    g_autofree char *text = g_strchug(g_strndup(head.data, MIN(head.size, SNIFFED_BYTES))), *root = root_element(text);
    const bool is_list = *text == '[' && text[1 + strspn(text + 1, " \t\r\n")] == '{';
    if (wp_span_starts_with(head, "SQLite format 3")) *format = WP_FORMAT_GEOPACKAGE;
    if (wp_span_starts_with(head, "fgb\3")) *format = WP_FORMAT_FLATGEOBUF;
    if (*text == '{' || *text == '\x1e' || is_list) *format = WP_FORMAT_GEOJSON;
    return root ? detect_xml(root, text, format, error) : refuse_known_mistake(head, error);
}

bool wp_open_file(WpOpenFile *file, const WpSource *source, const char *encoding, GError **error)
{
    file->format = WP_FORMAT_PARQUET;
    if (source->parts) return true;
    if (!wp_source_read(source, 0, 16, &file->head, error)) return false;
    if (wp_parquet_begins(wp_bytes_span(&file->head))) return true;
    if (!file->head.size)
        return wp_fail(error, WP_ERROR_INVALID,
                       "the file is empty: check the download, and that curl has an @ before the file's name");
    const WpSpan start = wp_bytes_span(&file->head);
    if (!refuse_image(start, error)) return false;
    const bool is_shp = start.size >= 4 && memcmp(start.data, "\0\0\x27\x0a", 4) == 0,
               is_utf32 = start.size >= 4 && memcmp(start.data, "\0\0\xfe\xff", 4) == 0;
    file->format = wp_pbf_begins(start) && !is_shp && !is_utf32 ? WP_FORMAT_PBF : WP_FORMAT_CSV;
    file->head.size = 0;
    if (file->format == WP_FORMAT_CSV && !look_into_archive(source, &file->format, error)) return false;
    if (file->format != WP_FORMAT_CSV) return true;
    file->text = wp_source_text_open(source, encoding, error);
    return file->text && wp_source_text_read_head(file->text, &file->head, error) &&
           detect_by_head(wp_bytes_span(&file->head), &file->format, error);
}

bool wp_open_converted(const WpSource *converted, WpOpenFile *file, GError **error)
{
    file->text = wp_source_text_open(converted, NULL, error);
    if (!file->text || !wp_source_text_read_head(file->text, &file->head, error)) return false;
    /* Without the header that GDAL makes up, lines are numbered as the sheet's rows are. */
    const char *end = file->format == WP_FORMAT_CSV ? memchr(file->head.data, '\n', file->head.size) : NULL;
    if (end) memmove(file->head.data, end + 1, file->head.size -= end + 1 - file->head.data);
    return true;
}
