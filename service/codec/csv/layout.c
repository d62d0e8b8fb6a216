#include "codec/csv/layout.h"
#include "base/number.h"
#include "base/text.h"
#include "codec/csv/headers.h"

enum { HEADER_MAX = 128 << 10, GEONAMES_LAT = 4, GEONAMES_LON = 5, SAMPLED_ROWS = 20 };

static const WpCsvLayout empty_layout = {.coordinates = {WP_NO_COLUMN, WP_NO_COLUMN},
                                         .hemispheres = {WP_NO_COLUMN, WP_NO_COLUMN},
                                         .position = WP_NO_COLUMN,
                                         .tags = WP_NO_COLUMN};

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

/* Spreadsheets leave spaces that do not break around a header. */
static char *key_of(const char *header)
{
    g_autofree char *lower = g_utf8_strdown(header, -1);
    g_autoptr(GString) key = g_string_new(lower);
    g_string_replace(key, "\u00a0", " ", 0);
    return g_strdup(g_strstrip(key->str));
}

static bool take_first_row(void *keys, uint64_t line, const WpSpan *cells, size_t count, GError **error G_GNUC_UNUSED)
{
    for (size_t i = 0; i < count && line == 0; i++)
        g_ptr_array_add(keys, g_utf8_make_valid(cells[i].data, (gssize)cells[i].size));
    return false; /* stops the reader after the first row */
}

/* The row that begins the text. None if it is blank or malformed. */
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

/* No column is lost: one without a name becomes column_3, and a second "note" becomes note_2. */
static GStrv distinct_keys(const GPtrArray *headers)
{
    GStrv keys = g_new0(char *, headers->len + 1);
    g_autoptr(GPtrArray) lower = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < headers->len; i++)
        g_ptr_array_add(lower, key_of(headers->pdata[i]));
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    /* Counting from 2 each time would take seconds for thousands of columns of one name. */
    g_autoptr(GHashTable) last_copies = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree unsigned *copies = g_new(unsigned, headers->len);
    for (unsigned i = 0; i < headers->len; i++) {
        const char *header = lower->pdata[i], *stem = *header ? header : "column";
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

/* A row that may be the header. */
typedef struct {
    WpCsvLayout *layout;
    const WpCsvHints *hints;
    const GPtrArray *headers;
    WpHeaderMeaning *meanings;
    WpSpan below; /* the text after its first line */
} Candidate;

static bool is_called(const char *header, const char *wanted)
{
    g_autofree char *a = key_of(header), *b = key_of(wanted);
    return g_str_equal(a, b);
}

/* A column that an option names is the only one for its role. */
static void find_meanings(const Candidate *self)
{
    const char *given[WP_HEADER_OTHER + 1] = {[WP_HEADER_LAT] = self->hints->lat,
                                              [WP_HEADER_LON] = self->hints->lon,
                                              [WP_HEADER_POSITION] = self->hints->position,
                                              [WP_HEADER_LON_LAT] = self->hints->position};
    for (unsigned i = 0; i < self->headers->len; i++) {
        const WpHeaderMeaning own = wp_header_meaning(self->headers->pdata[i]);
        self->meanings[i] = given[own.role] ? (WpHeaderMeaning){.role = WP_HEADER_OTHER} : own;
        for (WpHeaderRole role = 0; role <= WP_HEADER_POSITION; role++)
            if (given[role] && is_called(self->headers->pdata[i], given[role]))
                self->meanings[i] = (WpHeaderMeaning){
                    .role = role == WP_HEADER_POSITION && own.role == WP_HEADER_LON_LAT ? own.role : role,
                    .subject = own.subject,
                    .is_negative = own.is_negative};
    }
}

static bool refuse_choice(const Candidate *self, size_t one, size_t other, const char *word, const char *option,
                          GError **error)
{
    return wp_fail(
        error, WP_ERROR_INVALID,
        "line %" G_GUINT64_FORMAT ": both \"%.80s\" and \"%.80s\" could be the %s: choose with %s, or rename one",
        self->layout->line, (char *)self->headers->pdata[one], (char *)self->headers->pdata[other], word, option);
}

/* Leaves the coordinates as they are if the row has no two that belong together. */
static bool choose_coordinates(const Candidate *self, GError **error)
{
    const bool any_pair = self->hints->lat || self->hints->lon;
    size_t *best = self->layout->coordinates, rival[2] = {WP_NO_COLUMN, WP_NO_COLUMN};
    unsigned best_rank = UINT_MAX;
    for (size_t lat = 0; lat < self->headers->len; lat++)
        for (size_t lon = 0; self->meanings[lat].role == WP_HEADER_LAT && lon < self->headers->len; lon++) {
            const WpHeaderMeaning a = self->meanings[lat], b = self->meanings[lon];
            const unsigned rank = 2 * (a.rank + b.rank) + (a.subject != b.subject);
            if (b.role != WP_HEADER_LON || (a.subject != b.subject && !any_pair) || rank > best_rank) continue;
            rival[WP_AXIS_LAT] = rival[WP_AXIS_LON] = WP_NO_COLUMN;
            size_t *pair = rank < best_rank ? best : rival;
            pair[WP_AXIS_LAT] = lat;
            pair[WP_AXIS_LON] = lon;
            best_rank = rank;
        }
    self->layout->may_be_sizes = best[0] != WP_NO_COLUMN && self->meanings[best[0]].rank >= WP_RANK_OF_A_SIZE;
    if (rival[0] == WP_NO_COLUMN) return true;
    const WpAxis axis = rival[WP_AXIS_LAT] != best[WP_AXIS_LAT] ? WP_AXIS_LAT : WP_AXIS_LON;
    return refuse_choice(self, best[axis], rival[axis], axis == WP_AXIS_LAT ? "latitude" : "longitude",
                         "lat= and lon=", error);
}

typedef bool CellTest(WpSpan cell);

static bool is_json_object(WpSpan cell)
{
    return wp_span_starts_with(cell, "{\"") || wp_span_equal(cell, wp_span_of_text("{}"));
}

static bool is_position(WpSpan cell)
{
    g_auto(WpGeometry) geometry = {0};
    return wp_position_parse(cell, false, &geometry);
}

static bool is_north_or_south(WpSpan cell)
{
    return wp_hemisphere_parse(cell, WP_AXIS_LAT) != 0;
}

static bool is_east_or_west(WpSpan cell)
{
    return wp_hemisphere_parse(cell, WP_AXIS_LON) != 0;
}

/* Whether the cell has a word with a number beside it, as a street address does. */
static bool may_be_street(WpSpan cell)
{
    g_autofree char *text = g_utf8_make_valid(cell.data, (gssize)MIN(cell.size, 200));
    return g_regex_match_simple("\\pL{3}\\.?,? \\d{1,4}\\b|^\\d{1,5}\\w?,? \\pL", text, 0, 0);
}

/* A search of one column's first rows. */
typedef struct {
    size_t column, rows;
    CellTest *test;
    bool found;
} Sample;

static bool sample_row(void *context, uint64_t line G_GNUC_UNUSED, const WpSpan *cells, size_t count,
                       GError **error G_GNUC_UNUSED)
{
    Sample *sample = context;
    sample->found = sample->column < count && sample->test(cells[sample->column]);
    return !sample->found && ++sample->rows < SAMPLED_ROWS;
}

/* A column called "location" is as often a town's name, and one called "We" a weekday, so its cells must show what it
 * is. */
static bool any_cell_passes(const Candidate *self, size_t column, CellTest *test)
{
    Sample sample = {.column = column, .test = test};
    g_autoptr(WpCsvReader) reader = wp_csv_reader_new(self->layout->dialect, 0, sample_row, &sample);
    if (wp_csv_reader_feed(reader, self->below, NULL) && wp_csv_reader_feed(reader, (WpSpan){0}, NULL)) return false;
    return sample.found;
}

static void choose_hemispheres(const Candidate *self)
{
    enum { TRIED_MAX = 8 };
    for (WpAxis axis = 0; axis < 2; axis++) {
        const size_t own = self->layout->coordinates[axis];
        self->layout->is_negative[axis] = self->meanings[own].is_negative;
        /* Of several, it is the one right after its coordinate. */
        for (size_t i = 0, tried = 0; i < self->headers->len && tried < TRIED_MAX; i++) {
            const WpHeaderMeaning meaning = self->meanings[i];
            if (meaning.role != WP_HEADER_HEMISPHERE ||
                (meaning.subject && meaning.subject != self->meanings[own].subject))
                continue;
            tried++;
            if ((self->layout->hemispheres[axis] == WP_NO_COLUMN || i == own + 1) &&
                any_cell_passes(self, i, axis == WP_AXIS_LAT ? is_north_or_south : is_east_or_west))
                self->layout->hemispheres[axis] = i;
        }
    }
}

/* Whole degrees alone would put a place up to 100 km off. */
static bool check_no_minutes(const Candidate *self, GError **error)
{
    const size_t lat = self->layout->coordinates[WP_AXIS_LAT];
    if (lat + 1 >= self->headers->len) return true;
    const char *next = self->headers->pdata[lat + 1];
    return wp_header_meaning(next).role != WP_HEADER_LAT || !strcasestr(next, "min") ||
           !strcasestr(self->headers->pdata[lat], "deg") ||
           wp_fail(error, WP_ERROR_INVALID,
                   "\"%.80s\" has the minutes of \"%.80s\": join each coordinate's degrees, minutes and seconds in one "
                   "column",
                   next, (char *)self->headers->pdata[lat]);
}

static bool choose_position(const Candidate *self, GError **error)
{
    enum { TRIED_MAX = 4 };
    size_t *best = &self->layout->position, rival = WP_NO_COLUMN;
    for (size_t i = 0, tried = 0; i < self->headers->len && tried < TRIED_MAX; i++) {
        const WpHeaderMeaning meaning = self->meanings[i];
        const unsigned best_rank = *best == WP_NO_COLUMN ? UINT_MAX : self->meanings[*best].rank;
        if ((meaning.role != WP_HEADER_POSITION && meaning.role != WP_HEADER_LON_LAT) || meaning.rank > best_rank)
            continue;
        tried++;
        if (!self->hints->position && !any_cell_passes(self, i, is_position)) continue;
        rival = meaning.rank == best_rank ? i : WP_NO_COLUMN;
        if (meaning.rank < best_rank) *best = i;
    }
    self->layout->lon_first = *best != WP_NO_COLUMN && self->meanings[*best].role == WP_HEADER_LON_LAT;
    return rival == WP_NO_COLUMN || refuse_choice(self, *best, rival, "position", "position=", error);
}

static bool recognise_own_csv(const Candidate *self)
{
    static const char *const first[] = {"id", "lat", "lon", "name"};
    WpCsvLayout *layout = self->layout;
    GPtrArray *headers = (GPtrArray *)self->headers;
    layout->begins_as_own = headers->len >= G_N_ELEMENTS(first);
    for (size_t i = 0; layout->begins_as_own && i < G_N_ELEMENTS(first); i++)
        layout->begins_as_own = g_str_equal(headers->pdata[i], first[i]);
    unsigned tags, lat, lon, wkt;
    if (self->hints->position || !g_ptr_array_find_with_equal_func(headers, "tags", g_str_equal, &tags) ||
        !g_ptr_array_find_with_equal_func(headers, "lat", g_str_equal, &lat) ||
        !g_ptr_array_find_with_equal_func(headers, "lon", g_str_equal, &lon))
        return false;
    const bool is_as_written =
        layout->begins_as_own &&
        (tags + 1 == headers->len || g_str_equal(headers->pdata[G_N_ELEMENTS(first)], "distance_m"));
    if (!(is_as_written || self->hints->has_no_tags_column) || !any_cell_passes(self, tags, is_json_object))
        return false;
    layout->tags = tags;
    layout->coordinates[WP_AXIS_LAT] = lat;
    layout->coordinates[WP_AXIS_LON] = lon;
    if (g_ptr_array_find_with_equal_func(headers, "wkt", g_str_equal, &wkt)) layout->position = wkt;
    layout->keys = distinct_keys(headers);
    return true;
}

/* What makes a row the header. */
typedef enum { BY_COORDINATES, BY_POSITION, BY_ADDRESS, BY_KEY } Evidence;

/* Half of a position would be stored as a tag, and move nothing. */
static bool try_key(const Candidate *self, GError **error)
{
    bool has_key = false;
    for (unsigned i = 0; i < self->headers->len; i++)
        has_key |= is_called(self->headers->pdata[i], self->hints->key);
    for (unsigned i = 0; has_key && i < self->headers->len; i++)
        if (self->meanings[i].role <= WP_HEADER_LON && self->meanings[i].rank == 0)
            return wp_fail(error, WP_ERROR_INVALID,
                           "the table has \"%.80s\", but not the other coordinate: give both, or neither",
                           (char *)self->headers->pdata[i]);
    if (has_key) self->layout->keys = distinct_keys(self->headers);
    return true;
}

static bool has_headers(const Candidate *self, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    bool has_all = true;
    for (char **name = names; *name && has_all; name++) {
        has_all = false;
        for (unsigned i = 0; i < self->headers->len; i++)
            has_all |= is_called(self->headers->pdata[i], *name);
    }
    return has_all;
}

/* Rows that have streets under some unknown header must not all land in the middle of their towns. */
static bool check_no_street(const Candidate *self, const WpAddressColumns *towns, GError **error)
{
    enum { TRIED_MAX = 64 };
    for (size_t i = 0; i < MIN(self->headers->len, TRIED_MAX); i++) {
        bool is_chosen = false;
        for (size_t k = 0; k < towns->count; k++)
            is_chosen |= towns->of[k] == i;
        if (!is_chosen && any_cell_passes(self, i, may_be_street))
            return wp_fail(
                error, WP_ERROR_INVALID,
                "no header names a street, but \"%.80s\" may have them: name the columns of the address with address=",
                (char *)self->headers->pdata[i]);
    }
    return true;
}

/* A title such as "Customer addresses" has none of the headers, so it is passed over. */
static bool try_address(const Candidate *self, GError **error)
{
    WpCsvLayout *layout = self->layout;
    if (self->hints->address) {
        if (has_headers(self, self->hints->address)) layout->keys = distinct_keys(self->headers);
        return true;
    }
    g_auto(GStrv) headers = g_new0(char *, self->headers->len + 1);
    for (unsigned i = 0; i < self->headers->len; i++)
        headers[i] = key_of(self->headers->pdata[i]);
    WpAddressColumns *address = &layout->address;
    if (!wp_address_columns_choose(headers, address, error) ||
        (address->count && !address->has_street && !check_no_street(self, address, error)))
        return false;
    if (address->count) layout->keys = distinct_keys(self->headers);
    return true;
}

/* Sets the keys if the row is a header. */
static bool try_header(WpCsvLayout *layout, WpSpan rest, const WpCsvHints *hints, Evidence evidence, GError **error)
{
    const bool by_position = evidence == BY_POSITION;
    layout->begins_as_own = false;
    g_autoptr(GPtrArray) headers = first_row(rest, layout->dialect);
    if (headers->len > WP_COLUMNS_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "the table has %u columns, and the limit is %d", headers->len,
                       WP_COLUMNS_MAX);
    g_autofree WpHeaderMeaning *meanings = g_new0(WpHeaderMeaning, headers->len + 1);
    const Candidate candidate = {.layout = layout,
                                 .hints = hints,
                                 .headers = headers,
                                 .meanings = meanings,
                                 .below = wp_span_after(rest, wp_line_size(rest))};
    if (evidence == BY_ADDRESS) return try_address(&candidate, error);
    if (recognise_own_csv(&candidate)) return true;
    find_meanings(&candidate);
    if (evidence == BY_KEY) return try_key(&candidate, error);
    if (!(by_position ? choose_position : choose_coordinates)(&candidate, error)) return false;
    if ((by_position ? layout->position : layout->coordinates[0]) == WP_NO_COLUMN) return true;
    layout->keys = distinct_keys(headers);
    if (by_position) return true;
    choose_hemispheres(&candidate);
    return check_no_minutes(&candidate, error);
}

/* A line that is cut at the wrong separator is one long header, which may have all the right words. */
static void order_delimiters(WpSpan line, char delimiters[5])
{
    char *end = delimiters;
    for (const char *usual = ",;\t|"; *usual; usual++)
        if (memchr(line.data, *usual, line.size)) *end++ = *usual;
    if (end == delimiters) *end++ = '\t';
    *end = '\0';
}

static bool find_header(WpCsvLayout *layout, WpSpan head, const WpCsvHints *hints, Evidence evidence, bool in_comments,
                        GError **error)
{
    *layout = empty_layout;
    layout->offset = wp_span_starts_with(head, WP_UTF8_BOM) ? strlen(WP_UTF8_BOM) : 0;
    layout->line = 1;
    for (; layout->line <= WP_HEADER_LINES_MAX && layout->offset < head.size; layout->line++) {
        const WpSpan rest = wp_span_after(head, layout->offset), line = {rest.data, wp_line_size(rest)};
        if (line.size <= HEADER_MAX && !wp_text_is_clean(line)) return wp_csv_refuse_encoding(layout->line, error);
        if (is_geonames(line)) {
            layout->dialect = (WpCsvDialect){.delimiter = '\t'};
            layout->is_geonames = true;
            layout->keys = g_strdupv((char **)geonames_keys);
            layout->coordinates[WP_AXIS_LAT] = GEONAMES_LAT;
            layout->coordinates[WP_AXIS_LON] = GEONAMES_LON;
            return true;
        }
        char delimiters[5] = {hints->delimiter};
        if (!hints->delimiter) order_delimiters(line, delimiters);
        for (const char *delimiter = delimiters; *delimiter && in_comments == (*line.data == '#'); delimiter++) {
            layout->dialect = (WpCsvDialect){.delimiter = *delimiter, .quoted = !hints->unquoted};
            if (!try_header(layout, rest, hints, evidence, error)) return false;
            if (layout->keys) return true;
        }
        layout->offset += line.size;
    }
    return true;
}

static void prefer_position(WpCsvLayout *layout, WpSpan head, const WpCsvHints *hints)
{
    WpCsvLayout other;
    if (!find_header(&other, head, hints, BY_POSITION, false, NULL) || !other.keys) {
        wp_csv_layout_clear(&other);
        return;
    }
    wp_csv_layout_clear(layout);
    *layout = other;
}

enum { TITLE_ROWS_MAX = 5 };

static unsigned count_filled(const GPtrArray *cells)
{
    unsigned count = 0;
    for (unsigned i = 0; i < cells->len; i++)
        count += *(const char *)cells->pdata[i] != '\0';
    return count;
}

WpCsvLayout wp_csv_layout_guess(WpSpan head)
{
    g_autoptr(GPtrArray) widest = g_ptr_array_new();
    for (int row = 0; row < TITLE_ROWS_MAX && head.size; row++, head = wp_span_after(head, wp_line_size(head))) {
        const WpSpan line = {head.data, wp_line_size(head)};
        char delimiters[5];
        order_delimiters(line, delimiters);
        for (const char *each = delimiters; *each && g_utf8_validate_len(line.data, line.size, NULL); each++) {
            g_autoptr(GPtrArray) cells = first_row(line, (WpCsvDialect){.delimiter = *each, .quoted = true});
            if (count_filled(cells) <= count_filled(widest)) continue;
            g_ptr_array_unref(widest);
            widest = g_steal_pointer(&cells);
        }
    }
    return count_filled(widest) > 1 ? wp_csv_layout_of_headers(widest) : (WpCsvLayout){0};
}

/* Says what is wrong with a text in which no header names a position. */
static bool refuse_no_position(WpSpan head, const WpCsvHints *hints, GError **error)
{
    if (hints->position)
        return wp_fail(error, WP_ERROR_NOT_FOUND, "position: the table has no column \"%.80s\"", hints->position);
    for (int row = 0; row < TITLE_ROWS_MAX && head.size && !hints->lat && !hints->lon; row++) {
        char delimiters[5];
        order_delimiters((WpSpan){head.data, wp_line_size(head)}, delimiters);
        g_autoptr(GPtrArray) headers = first_row(head, (WpCsvDialect){.delimiter = *delimiters, .quoted = true});
        for (unsigned i = 0; i < headers->len; i++)
            if (strlen(headers->pdata[i]) < 40 && wp_header_is_address(headers->pdata[i]))
                return wp_fail(error, WP_ERROR_NOT_FOUND,
                               "the table has addresses (\"%s\"), but no coordinates. Geocode it: import it with "
                               "geocode=DATASET, which names an extract of that area, or send it to POST /search. If "
                               "it has them under other headers, name those with lat= and lon=",
                               (char *)headers->pdata[i]);
        head = wp_span_after(head, wp_line_size(head));
    }
    return wp_fail(
        error, WP_ERROR_NOT_FOUND,
        "this is no file of places that Waypost knows, nor a table whose header names a latitude (%.80s) and a "
        "longitude (%.80s). Name the columns with lat= and lon=, or position=, and an unusual separator with "
        "delimiter=. A header has up to 128 KiB, and is among the first %d lines",
        hints->lat ? hints->lat : "lat, latitude, y", hints->lon ? hints->lon : "lon, lng, long, longitude, x",
        WP_HEADER_LINES_MAX);
}

static bool find_address_header(WpCsvLayout *layout, WpSpan head, const WpCsvHints *hints, GError **error)
{
    if (!find_header(layout, head, hints, BY_ADDRESS, false, error)) return false;
    if (layout->keys) return true;
    if (hints->address)
        return wp_fail(error, WP_ERROR_NOT_FOUND, "address: no header has all of the columns \"%.200s\"",
                       hints->address);
    return wp_fail(error, WP_ERROR_NOT_FOUND,
                   "no header names an address, a street or a town: name the columns with address=");
}

WpCsvLayout wp_csv_layout_of_headers(const GPtrArray *headers)
{
    WpCsvLayout layout = empty_layout;
    layout.keys = distinct_keys(headers);
    return layout;
}

bool wp_csv_layout_find(WpCsvLayout *layout, WpSpan head, const WpCsvHints *hints, GError **error)
{
    const bool names_axis = hints->lat || hints->lon;
    if (names_axis && hints->position)
        return wp_fail(error, WP_ERROR_INVALID, "give either position=, or lat= and lon=");
    if (hints->lat && hints->lon && is_called(hints->lat, hints->lon))
        return wp_fail(error, WP_ERROR_INVALID,
                       "lat= and lon= name the same column: for one that has both, give position=");
    if (hints->addresses == WP_ADDRESS_NEEDED) return find_address_header(layout, head, hints, error);
    /* A line that begins with # may be the header, but more often it only describes the one below. */
    for (int in_comments = 0; in_comments < 2 && !layout->keys; in_comments++)
        if ((!hints->position && !find_header(layout, head, hints, BY_COORDINATES, in_comments, error)) ||
            (!layout->keys && !names_axis && !find_header(layout, head, hints, BY_POSITION, in_comments, error)))
            return false;
    if (layout->keys && layout->may_be_sizes && !names_axis) prefer_position(layout, head, hints);
    if (!layout->keys && hints->key && !names_axis && !hints->position &&
        !find_header(layout, head, hints, BY_KEY, false, error))
        return false;
    if (!layout->keys && hints->addresses && !names_axis && !hints->position)
        return find_address_header(layout, head, hints, error);
    return layout->keys || refuse_no_position(head, hints, error);
}

bool wp_csv_find_column(const WpCsvLayout *layout, const char *option, const char *header, size_t *column,
                        GError **error)
{
    g_autofree char *key = key_of(header), *keys = g_strjoinv(", ", layout->keys);
    for (*column = 0; layout->keys[*column]; ++*column)
        if (g_str_equal(layout->keys[*column], key)) return true;
    return wp_fail(error, WP_ERROR_INVALID, "%s: the table has no column \"%.80s\". It has %.400s", option, header,
                   keys);
}

bool wp_csv_address_keys(const WpCsvLayout *layout, GStrv *keys, GError **error)
{
    WpAddressColumns columns = layout->address;
    const bool is_header = columns.count;
    if (!is_header && !wp_address_columns_choose(layout->keys, &columns, error)) return false;
    *keys = is_header || columns.has_street ? g_new0(char *, columns.count + 1) : NULL;
    for (size_t i = 0; *keys && i < columns.count; i++)
        (*keys)[i] = g_strdup(layout->keys[columns.of[i]]);
    return true;
}
