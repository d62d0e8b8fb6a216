#include "codec/csv/layout.h"
#include "base/number.h"
#include "base/text.h"

enum { HEADER_MAX = 128 << 10, GEONAMES_LAT = 4, GEONAMES_LON = 5 };

static const char *const geonames_keys[] = {
    "geonameid",    "name",         "asciiname", "alternatenames", "latitude",          "longitude",   "feature_class",
    "feature_code", "country_code", "cc2",       "admin1_code",    "admin2_code",       "admin3_code", "admin4_code",
    "population",   "elevation",    "dem",       "timezone",       "modification_date", NULL};

void wp_csv_layout_clear(WpCsvLayout *layout)
{
    g_clear_pointer(&layout->keys, g_strfreev);
}

bool wp_csv_refuse_encoding(uint64_t line, GError **error)
{
    return wp_fail(error, WP_ERROR_INVALID,
                   "line %" G_GUINT64_FORMAT
                   " is not UTF-8: name the file's encoding, such as encoding=windows-1252 or "
                   "encoding=utf-16",
                   line);
}

static char *key_of(WpSpan cell)
{
    g_autofree char *valid = g_utf8_make_valid(cell.data, (gssize)cell.size);
    return g_utf8_strdown(valid, -1);
}

static bool take_first_row(void *keys, uint64_t line, const WpSpan *cells, size_t count, GError **error G_GNUC_UNUSED)
{
    for (size_t i = 0; i < count && line == 0; i++)
        g_ptr_array_add(keys, key_of(cells[i]));
    return false; /* that is enough */
}

/* The row that begins the text, in lower case. None if it is blank or malformed. */
static GPtrArray *first_row(WpSpan text, WpCsvDialect dialect)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(WpCsvReader) reader = wp_csv_reader_new(dialect, 0, take_first_row, keys);
    if (wp_csv_reader_feed(reader, (WpSpan){text.data, MIN(text.size, HEADER_MAX)}, NULL) && text.size <= HEADER_MAX &&
        wp_csv_reader_feed(reader, (WpSpan){0}, NULL))
        g_assert(!keys->len);
    return keys;
}

static bool is_geonames(WpSpan text)
{
    g_autoptr(GPtrArray) cells = first_row(text, (WpCsvDialect){.delimiter = '\t'});
    double number;
    return cells->len == G_N_ELEMENTS(geonames_keys) - 1 &&
           g_ascii_string_to_unsigned(cells->pdata[0], 10, 1, UINT64_MAX, NULL, NULL) &&
           wp_number_parse(wp_span_of_text(cells->pdata[GEONAMES_LAT]), &number) &&
           wp_number_parse(wp_span_of_text(cells->pdata[GEONAMES_LON]), &number);
}

typedef struct {
    const char *option, *word, *usual;
    char *given;
    unsigned count, columns[2];
} Axis;

static void axis_clear(Axis *axis)
{
    g_free(axis->given);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Axis, axis_clear)

static bool find_axis(Axis *axis, const GPtrArray *keys)
{
    axis->count = 0;
    for (unsigned i = 0; i < keys->len && axis->count < 2; i++)
        if (axis->given ? g_str_equal(axis->given, keys->pdata[i]) : wp_words_contain(axis->usual, keys->pdata[i]))
            axis->columns[axis->count++] = i;
    return axis->count > 0;
}

static bool check_single(const Axis *axis, const GPtrArray *keys, uint64_t line, GError **error)
{
    return axis->count == 1 ||
           wp_fail(error, WP_ERROR_INVALID,
                   "line %" G_GUINT64_FORMAT ": both \"%s\" and \"%s\" could be the %s: choose with %s=, or rename one",
                   line, (char *)keys->pdata[axis->columns[0]], (char *)keys->pdata[axis->columns[1]], axis->word,
                   axis->option);
}

/* No column is lost: one without a name becomes column_3, and a second "note" becomes note_2. */
static GStrv distinct_keys(const GPtrArray *headers)
{
    GStrv keys = g_new0(char *, headers->len + 1);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    /* Counting from 2 each time would take seconds for thousands of columns of one name. */
    g_autoptr(GHashTable) last_copies = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree unsigned *copies = g_new(unsigned, headers->len);
    for (unsigned i = 0; i < headers->len; i++) {
        const char *header = headers->pdata[i], *stem = *header ? header : "column";
        const unsigned *last = g_hash_table_lookup(last_copies, stem);
        copies[i] = last ? *last : 1;
        keys[i] = *header ? g_strdup(header) : g_strdup_printf("column_%u", i + 1);
        while (g_hash_table_contains(taken, keys[i])) {
            g_free(keys[i]);
            keys[i] = g_strdup_printf("%s_%u", stem, ++copies[i]);
        }
        g_hash_table_add(taken, keys[i]);
        g_hash_table_insert(last_copies, (char *)stem, &copies[i]);
    }
    return keys;
}

static bool adopt_header(WpCsvLayout *layout, const GPtrArray *keys, const Axis *lat, const Axis *lon, GError **error)
{
    if (!check_single(lat, keys, layout->line, error) || !check_single(lon, keys, layout->line, error)) return false;
    if (keys->len > WP_COLUMNS_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "the table has %u columns, and the limit is %d", keys->len,
                       WP_COLUMNS_MAX);
    layout->lat = lat->columns[0];
    layout->lon = lon->columns[0];
    layout->keys = distinct_keys(keys);
    return layout->lat != layout->lon || wp_fail(error, WP_ERROR_INVALID, "lat= and lon= name the same column");
}

bool wp_csv_layout_find(WpCsvLayout *layout, WpSpan head, const WpCsvHints *hints, GError **error)
{
    g_auto(Axis) lat = {.option = "lat",
                        .word = "latitude",
                        .usual = WP_USUAL_LAT,
                        .given = hints->lat ? key_of(wp_text_trim(wp_span_of_text(hints->lat))) : NULL};
    g_auto(Axis) lon = {.option = "lon",
                        .word = "longitude",
                        .usual = WP_USUAL_LON,
                        .given = hints->lon ? key_of(wp_text_trim(wp_span_of_text(hints->lon))) : NULL};
    const char given[] = {hints->delimiter, '\0'}, *delimiters = hints->delimiter ? given : ",;\t|";
    *layout = (WpCsvLayout){.offset = wp_span_starts_with(head, "\xef\xbb\xbf") ? 3 : 0, .line = 1};
    for (; layout->line <= WP_HEADER_LINES_MAX && layout->offset < head.size; layout->line++) {
        const WpSpan rest = wp_span_after(head, layout->offset), line = {rest.data, wp_line_size(rest)};
        if (line.size <= HEADER_MAX && !wp_text_is_clean(line)) return wp_csv_refuse_encoding(layout->line, error);
        if (is_geonames(line)) {
            *layout = (WpCsvLayout){.dialect = {.delimiter = '\t'},
                                    .offset = layout->offset,
                                    .line = layout->line,
                                    .is_geonames = true,
                                    .keys = g_strdupv((char **)geonames_keys),
                                    .lat = GEONAMES_LAT,
                                    .lon = GEONAMES_LON};
            return true;
        }
        for (const char *delimiter = delimiters; *delimiter; delimiter++) {
            layout->dialect = (WpCsvDialect){.delimiter = *delimiter, .quoted = !hints->unquoted};
            g_autoptr(GPtrArray) keys = first_row(rest, layout->dialect);
            if (find_axis(&lat, keys) && find_axis(&lon, keys)) return adopt_header(layout, keys, &lat, &lon, error);
        }
        layout->offset += line.size;
    }
    return wp_fail(
        error, WP_ERROR_INVALID,
        "this is not an OSM PBF file, nor a table with a header, of up to 128 KiB and in its first %d lines, that "
        "names a latitude (%s) "
        "and a longitude (%s). Name the columns with lat= and lon=, and an unusual separator with delimiter=",
        WP_HEADER_LINES_MAX, lat.given ? lat.given : "lat, latitude, y",
        lon.given ? lon.given : "lon, lng, long, longitude, x");
}
