#include "ingest/gdal.h"
#include "base/sandbox.h"
#include "base/text.h"
#include "codec/unpack.h"
#include "codec/workbook/workbook.h"
#include "ingest/csv.h"
#include <fcntl.h>

enum { LAYERS_MAX = 50, MEMBERS_MAX = 1000, GROWTH_MAX = 200, LISTED_BYTES_MAX = 400 };
#define LEAST_MEMORY (UINT64_C(2) << 30) /* of addresses, most of which its libraries take */
#define LEAST_FILE_SIZE (UINT64_C(1) << 30)
#define LEAST_S 60.0
#define BYTES_PER_S 1e5
/* A feature that cannot be reprojected comes out with no geometry, and so is a bad row. */
#define HARMLESS                                                                                                       \
    "No SRS set on layer|Failed to reproject feature|[Rr]eprojection failed|^ERROR 1: (PROJ: )?(\\w+: )?(Point "       \
    "outside of|Invalid (lat|coord))"

/* The state of one conversion. */
typedef struct {
    const WpConversion *conversion;
    WpFormat format;
    char *folder, *input; /* the latter is relative to the former */
    GStrv environment;
    WpSandbox sandbox;
    bool needs_crs, is_in_degrees; /* with either, GDAL leaves the coordinates as they are */
} Gdal;

static void gdal_clear(Gdal *self)
{
    g_autoptr(GError) error = NULL;
    if (!wp_path_remove(self->folder, &error)) g_warning("%s", error->message);
    g_free(self->folder);
    g_free(self->input);
    g_strfreev(self->environment);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gdal, gdal_clear)

const char *wp_gdal_own_properties(WpFormat format)
{
    return format == WP_FORMAT_KML || format == WP_FORMAT_KMZ ? "altitudemode tessellate extrude visibility draworder"
                                                              : NULL;
}

static bool is_workbook(WpFormat format)
{
    return format == WP_FORMAT_XLSX || format == WP_FORMAT_ODS;
}

static char *path_of(const Gdal *self, const char *name)
{
    return g_build_filename(self->folder, name, NULL);
}

static WpFd create(const Gdal *self, const char *name, GError **error)
{
    g_autofree char *path = path_of(self, name);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) return wp_file_open(path, O_WRONLY | O_CREAT | O_EXCL, error);
    wp_error_set(error, WP_ERROR_INVALID, "the archive has two files called %s: send one at a time", name);
    return -1;
}

/* Only the last part of a member's name is used, so none can lead out of the folder. */
static bool unpack_shapefiles(const Gdal *self, GError **error)
{
    g_autoptr(WpUnpacker) unpacker = wp_unpacker_new(self->conversion->source, error);
    const char *name;
    for (unsigned count = 0; unpacker && wp_unpacker_next(unpacker, &name, error); count++) {
        if (!name) return true;
        if (count == MEMBERS_MAX)
            return wp_fail(error, WP_ERROR_TOO_LARGE, "the archive has over %d files, which is the limit", MEMBERS_MAX);
        g_autofree char *valid = g_strdelimit(g_utf8_make_valid(name, -1), "\\", '/'),
                        *base = g_path_get_basename(valid);
        char *ending = strrchr(base, '.');
        for (char *at = ending; at && *at; at++)
            *at = g_ascii_tolower(*at);
        if (!ending || !wp_words_contain(".shp .shx .dbf .prj .cpg", ending)) continue;
        g_auto(WpFd) file = create(self, base, error);
        for (WpSpan piece = {"", 1}; piece.size;)
            if (file < 0 || !wp_unpacker_read(unpacker, &piece, error) || !wp_file_write(file, piece, base, error))
                return false;
    }
    return false;
}

static bool check_shapefiles(const Gdal *self, GError **error)
{
    g_auto(GStrv) names = wp_folder_list(self->folder, error);
    for (char **name = names; name && *name; name++)
        for (int i = 0; i < 2 && g_str_has_suffix(*name, ".shp"); i++) {
            g_autofree char *other = g_strdup_printf("%.*s%s", (int)strlen(*name) - 3, *name, i ? "shx" : "dbf");
            if (!g_strv_contains((const char *const *)names, other))
                return wp_fail(error, WP_ERROR_INVALID,
                               "the zip lacks %s: it must hold a shapefile's .shp, .shx and .dbf", other);
        }
    return names != NULL;
}

/* A KMZ is copied as it is, and a packed file is unpacked. */
static bool copy_in(const Gdal *self, WpOpenFile *file, GError **error)
{
    if (self->format == WP_FORMAT_SHAPEFILE) return unpack_shapefiles(self, error) && check_shapefiles(self, error);
    g_auto(WpFd) copy = create(self, self->input, error);
    if (is_workbook(self->format))
        return copy >= 0 &&
               wp_workbook_copy_as_shown(self->conversion->source, copy, self->conversion->deadline, error);
    uint64_t offset = 0;
    do {
        if (copy < 0 || !wp_file_write(copy, wp_bytes_span(&file->head), self->input, error) ||
            !wp_deadline_check(self->conversion->deadline, error))
            return false;
        file->head.size = 0;
        if (file->text ? !wp_source_text_read(file->text, &file->head, error)
                       : !wp_source_read(self->conversion->source, offset, 1 << 20, &file->head, error))
            return false;
        offset += file->head.size;
    } while (file->head.size);
    return true;
}

static GStrv run_for_lines(const Gdal *self, const char *const *command, GError **error)
{
    g_autofree char *path = path_of(self, "listing");
    g_autoptr(GBytes) text =
        wp_sandbox_run(&self->sandbox, command, "listing", error) ? wp_file_read(path, error) : NULL;
    if (error && wp_error_is(*error, WP_ERROR_NOT_FOUND))
        g_prefix_error(error, "this format needs GDAL, from the package gdal-bin: ");
    g_autofree char *valid =
        text ? g_utf8_make_valid(wp_span_of_gbytes(text).data, (gssize)g_bytes_get_size(text)) : NULL;
    return valid ? g_strsplit(valid, "\n", -1) : NULL;
}

/* GDAL can only be told which drivers to leave out, so it is first asked which it has. */
static bool limit_drivers(Gdal *self, GError **error)
{
    const char *driver = (const char *const[]){"GPKG", "ESRI Shapefile", "FlatGeobuf", "LIBKML", "LIBKML",
                                               "GPX",  "XLSX",           "ODS"}[self->format - WP_FORMAT_GEOPACKAGE];
    g_auto(GStrv) lines = run_for_lines(self, (const char *[]){"ogr2ogr", "--formats", NULL}, error);
    if (!lines) return false;
    g_autoptr(GString) skipped = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        char *end = strstr(*line, " -");
        if (!end) continue;
        *end = '\0';
        const char *name = g_strstrip(*line);
        if (!g_str_equal(name, driver) && !g_str_equal(name, is_workbook(self->format) ? "CSV" : "GeoJSONSeq"))
            g_string_append_printf(skipped, "%s,", name);
    }
    self->environment = g_environ_setenv(self->environment, "GDAL_SKIP", skipped->str, true);
    if (self->conversion->options->encoding)
        self->environment =
            g_environ_setenv(self->environment, "SHAPE_ENCODING", self->conversion->options->encoding, true);
    self->sandbox.environment = (const char *const *)self->environment;
    return true;
}

/* The layers that can have places. ogrinfo lists each as "1: name (Point)", where the type may be missing. */
static GPtrArray *list_layers(const Gdal *self, GError **error)
{
    g_auto(GStrv) lines = run_for_lines(self, (const char *[]){"ogrinfo", "-ro", "-q", self->input, NULL}, error);
    g_autoptr(GRegex) pattern = g_regex_new(
        is_workbook(self->format) ? "^\\d+: (.*?)(?: \\((None)\\))?$"
                                  : "^\\d+: (.*?)(?: \\(((?:3D |Measured |Multi "
                                    "|Unknown|None|Point|Line|Poly|Geometry|Curve|Comp|Circ|Tri|TIN|Surf).*)\\))?$",
        0, 0, NULL);
    GPtrArray *layers = lines ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (char **line = lines; line && *line; line++) {
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *type = g_regex_match(pattern, *line, 0, &match) ? g_match_info_fetch(match, 2) : NULL;
        if (g_match_info_matches(match) && (is_workbook(self->format) || g_strcmp0(type, "None") != 0))
            g_ptr_array_add(layers, g_match_info_fetch(match, 1));
    }
    return layers;
}

static bool refuse_layers(const char *why, const GPtrArray *layers, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < layers->len && names->len < LISTED_BYTES_MAX; i++)
        g_string_append_printf(names, i ? ", %.80s" : "%.80s", (char *)layers->pdata[i]);
    return wp_fail(error, WP_ERROR_INVALID, "%s: choose with source_layer= from %s", why, names->str);
}

/* `layers` ends with NULL, and is empty for all of them. */
static bool translate(const Gdal *self, const char *const *layers, const char *output, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "ogr2ogr", "-f", is_workbook(self->format) ? "CSV" : "GeoJSONSeq", NULL);
    /* A sheet's own title rows and header are read by the rules for tables. */
    if (is_workbook(self->format))
        g_strv_builder_add_many(builder, "-lco", "STRING_QUOTING=IF_NEEDED", NULL);
    else
        g_strv_builder_add_many(builder, "-dim", "XY", "-nlt", "CONVERT_TO_LINEAR", NULL);
    if (!is_workbook(self->format) && (self->needs_crs || self->is_in_degrees))
        g_strv_builder_add_many(builder, "-a_srs", "None", NULL);
    else if (!is_workbook(self->format))
        g_strv_builder_add_many(builder, "-t_srs", "EPSG:4326", "-skipfailures", NULL);
    if (g_strcmp0(self->conversion->options->key, "fid") == 0) g_strv_builder_add(builder, "-preserve_fid");
    g_strv_builder_add_many(builder, "/vsistdout/", self->input, NULL);
    for (; *layers; layers++) {
        /* GDAL would take it for an option. */
        if (**layers == '-')
            return wp_fail(error, WP_ERROR_INVALID, "the layer \"%.80s\" begins with a dash: rename it", *layers);
        g_strv_builder_add(builder, *layers);
    }
    g_auto(GStrv) command = g_strv_builder_end(builder);
    return wp_sandbox_run(&self->sandbox, (const char *const *)command, output, error);
}

static bool open_result(const Gdal *self, const char *output, WpOpenFile *file, WpSource *converted, GError **error)
{
    g_autofree char *path = path_of(self, output);
    wp_open_file_clear(file);
    wp_source_clear(converted);
    file->format = is_workbook(self->format) ? WP_FORMAT_CSV : WP_FORMAT_GEOJSON;
    if (!wp_source_open(converted, path, error)) return false;
    if (!converted->size) return true;
    return wp_open_converted(converted, file, error);
}

/* Leaves those sheets in the list that have a header with a position. If none has, the widest is the one to refuse. */
static bool keep_sheets_with_places(const Gdal *self, GPtrArray *sheets, GError **error)
{
    g_autofree char *widest = NULL;
    for (unsigned i = sheets->len, most = 0; i-- > 0;) {
        g_auto(WpSource) converted = {.fd = -1};
        g_auto(WpOpenFile) file = {0};
        if (!translate(self, (const char *[]){sheets->pdata[i], NULL}, "sheet", error) ||
            !open_result(self, "sheet", &file, &converted, error))
            return false;
        if (wp_csv_has_places(wp_bytes_span(&file.head), self->conversion->options)) continue;
        g_auto(WpCsvLayout) guess = wp_csv_layout_guess(wp_bytes_span(&file.head));
        const unsigned width = guess.keys ? g_strv_length(guess.keys) : 0;
        g_autofree char *sheet = g_ptr_array_steal_index(sheets, i);
        if (width < most) continue;
        most = width;
        g_free(widest);
        widest = g_steal_pointer(&sheet);
    }
    if (!sheets->len) g_ptr_array_add(sheets, g_steal_pointer(&widest));
    return true;
}

/* ogrinfo prints a layer's system as WKT. A GeoPackage has two stand-ins for none, of which one is in degrees. */
static bool find_crs(Gdal *self, const char *layer, GError **error)
{
    if (self->needs_crs || is_workbook(self->format) || *layer == '-') return true;
    g_auto(GStrv) lines = run_for_lines(
        self, (const char *[]){"ogrinfo", "-ro", "-so", "-nomd", "-nocount", "-noextent", self->input, layer, NULL},
        error);
    if (!lines) return false;
    const char *wkt = "";
    for (char **line = lines; *line && line[1] && !*wkt; line++)
        if (g_str_equal(*line, "Layer SRS WKT:")) wkt = line[1];
    const bool is_local = g_str_has_prefix(wkt, "ENGCRS");
    self->needs_crs = is_local || g_str_equal(wkt, "(unknown)") || strstr(wkt, "\"Undefined geographic SRS\"");
    self->is_in_degrees = g_str_has_prefix(wkt, "GEOGCRS[\"WGS 84\"");
    return !is_local || self->conversion->options->crs ||
           wp_fail(
               error, WP_ERROR_INVALID,
               "the layer \"%.80s\" does not say which system its coordinates are in: name it, such as crs=EPSG:3067",
               layer);
}

static bool translate_chosen(Gdal *self, GError **error)
{
    const char *wanted = self->conversion->options->source_layer;
    if (!wanted && self->format == WP_FORMAT_GPX)
        return translate(self, (const char *[]){"waypoints", "routes", "tracks", NULL}, "result", error);
    if (!wanted && wp_gdal_own_properties(self->format))
        return translate(self, (const char *[]){NULL}, "result", error);
    g_autoptr(GPtrArray) layers = list_layers(self, error);
    if (!layers) return false;
    if (!layers->len) return wp_fail(error, WP_ERROR_INVALID, "the file has no layer with a geometry");
    if (wanted && !g_ptr_array_find_with_equal_func(layers, wanted, g_str_equal, NULL))
        return refuse_layers("the file has no such layer", layers, error);
    if (!wanted && layers->len > 1 && layers->len <= LAYERS_MAX && is_workbook(self->format) &&
        !keep_sheets_with_places(self, layers, error))
        return false;
    if (!wanted && layers->len > 1) return refuse_layers("several layers or sheets have places", layers, error);
    const char *chosen = wanted ? wanted : layers->pdata[0];
    return find_crs(self, chosen, error) && translate(self, (const char *[]){chosen, NULL}, "result", error);
}

bool wp_gdal_convert(const WpConversion *conversion, WpOpenFile *file, WpSource *converted, bool *needs_crs,
                     GError **error)
{
    static const char *const own_files[] = {"/usr/share/gdal", "/usr/share/proj", NULL};
    static const char *const settings[] = {"OGR_XLSX_HEADERS=DISABLE",
                                           "OGR_XLSX_FIELD_TYPES=STRING",
                                           "OGR_ODS_HEADERS=DISABLE",
                                           "OGR_ODS_FIELD_TYPES=STRING",
                                           "GDAL_DRIVER_PATH=disable",
                                           "OPENBLAS_NUM_THREADS=1",
                                           NULL};
    const WpFormat format = file->format;
    if ((format == WP_FORMAT_GEOPACKAGE || wp_gdal_own_properties(format)) && !wp_sandbox_confines_files())
        return wp_fail(error, WP_ERROR_FORBIDDEN,
                       "a %s file can refer to other files, and this kernel has no Landlock to stop that: convert it "
                       "to GeoJSON first",
                       wp_format_name(format));
    const uint64_t size = conversion->source->size;
    g_auto(Gdal) self = {
        .conversion = conversion,
        .format = format,
        .folder = g_build_filename(conversion->work_folder, "gdal", NULL),
        .input = format == WP_FORMAT_SHAPEFILE ? g_strdup(".") : g_strconcat("input.", wp_format_name(format), NULL),
        .environment = g_strdupv((char **)settings),
        .needs_crs = is_workbook(format) || (conversion->options->crs && !conversion->crs_is_inherited)};
    self.sandbox = (WpSandbox){.folder = self.folder,
                               .readable = own_files,
                               .environment = settings,
                               .harmless = HARMLESS,
                               .memory = MAX(conversion->memory, LEAST_MEMORY),
                               .file_size = MAX(GROWTH_MAX * size, LEAST_FILE_SIZE),
                               .seconds = LEAST_S + (double)size / BYTES_PER_S,
                               .deadline = conversion->deadline};
    /* A run that was killed may have left the folder. */
    if (!wp_path_remove(self.folder, error) || !wp_folder_make(self.folder, error) || !copy_in(&self, file, error) ||
        !limit_drivers(&self, error) || !translate_chosen(&self, error) ||
        !open_result(&self, "result", file, converted, error))
        return false;
    *needs_crs = self.needs_crs;
    return converted->size ||
           wp_fail(error, WP_ERROR_INVALID, "the file has no features. If it only links to others, send those");
}
