#include "ingest/csv.h"
#include "base/text.h"
#include "codec/csv/headers.h"
#include "codec/csv/layout.h"
#include "codec/csv/locator.h"
#include "codec/name_column.h"
#include "codec/result_writer.h"
#include "ingest/bad_rows.h"
#include "ingest/rows.h"
#include "ingest/stored_rows.h"

enum { LINES_PER_BYTE_MAX = 20, ANY_LINES_UP_TO = 1000000 };

/* The state of reading one table. */
typedef struct {
    WpReadContext *input;
    const WpCsvLayout *layout;
    WpRows *rows;
    size_t columns;
    size_t name, key, id; /* columns, or WP_NO_COLUMN */
    bool past_header, is_download, has_language;
    bool has_reasons;  /* it may be a job's bad rows, sent back */
    const char **uses; /* for each column that is no tag, what it is */
    WpSpan *keys;      /* the layout's, with their sizes */
    bool is_row_clean; /* every cell of the current row is UTF-8 with no NUL */
    WpRowColumns mentioned;

    WpBytes tags, repaired;
    WpCsvLocator locator;
} CsvImport;

static void table_clear(CsvImport *table)
{
    g_clear_pointer(&table->rows, wp_rows_free);
    wp_bytes_clear(&table->tags);
    wp_bytes_clear(&table->repaired);

    g_free(table->uses);
    g_free(table->keys);
    g_clear_pointer(&table->mentioned.keys, g_hash_table_unref);
    wp_geometry_clear(&table->locator.geometry);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CsvImport, table_clear)

/* The cells lie one after another, so one check serves them all, unless a character is split between two. */
static bool are_clean(const WpSpan *cells, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (cells[i].size && (*cells[i].data & 0xc0) == 0x80) return false;
    return wp_text_is_clean((WpSpan){cells[0].data, cells[count - 1].data + cells[count - 1].size - cells[0].data});
}

/* False for text that is not UTF-8. A NUL is UTF-8, and is repaired. */
static bool clean(CsvImport *table, WpSpan *cell)
{
    if (table->is_row_clean || wp_text_is_clean(*cell)) return true;
    for (WpSpan rest = *cell, stretch; wp_text_next_item(&rest, '\0', &stretch);)
        if (!wp_text_is_clean(stretch)) return false;
    table->repaired.size = 0;
    wp_text_add_repaired(&table->repaired, *cell);
    table->input->progress->counts[WP_COUNT_REPAIRED_TEXT]++;
    *cell = wp_bytes_span(&table->repaired);
    return true;
}

/* What a column is taken for. */
static const char *use_of(const CsvImport *table, size_t column)
{
    const WpCsvLayout *layout = table->layout;
    if (column == layout->coordinates[WP_AXIS_LAT] || column == layout->coordinates[WP_AXIS_LON])
        return column == layout->coordinates[WP_AXIS_LAT] ? "lat" : "lon";
    if (column == layout->hemispheres[WP_AXIS_LAT] || column == layout->hemispheres[WP_AXIS_LON]) return "hemisphere";
    if (column == layout->position) return "position";
    if (column == layout->tags) return "tags";
    const char *key = layout->keys[column];
    if (!table->is_download || !wp_words_contain(WP_CSV_OWN_COLUMNS, key)) return NULL;
    if (column == table->key && g_ascii_strcasecmp(key, table->input->options->key) != 0) return "nothing";
    /* With `fields`, a download has no column of tags, and only the dataset can tell it from another table. */
    return layout->tags != WP_NO_COLUMN || !wp_stored_rows_have_tag(table->input->stored, key) ? "nothing" : NULL;
}

/* A text loses its outer spaces in a cell, and may gain a guard against formulas. */
static bool cell_shows(WpSpan cell, const char *text)
{
    const WpSpan trimmed = wp_text_trim(wp_span_of_text(text ? text : ""));
    return text && (wp_span_equal(cell, trimmed) || wp_span_equal(wp_text_trim(wp_csv_unguard(cell)), trimmed));
}

/* A download with `lang` has a translation in the name's cell, which is no edit. */
static bool shows_translation(WpSpan cell, json_t *tags)
{
    const char *key;
    json_t *value;
    json_object_foreach (tags, key, value)
        if (g_str_has_prefix(key, "name:") && cell_shows(cell, json_string_value(value))) return true;
    return false;
}

/* Where a tag also has a column, the JSON has its exact text. But a cell that was edited since comes first. */
static char *merge_json_tags(CsvImport *table, WpSpan cell)
{
    g_autoptr(json_t) tags = cell.size ? wp_json_parse(cell, NULL) : json_object();
    if (!json_is_object(tags)) return g_strdup("tags is not a JSON object");
    g_autoptr(json_t) own_name = json_incref(json_object_get(tags, "name"));
    for (WpSpan rest = wp_bytes_span(&table->tags), pair; wp_tags_next(&rest, &pair);) {
        const WpSpan written = wp_span_of_text(wp_pair_value(pair)), value = wp_csv_unguard(written);
        if (!cell_shows(written, wp_json_text(tags, pair.data)))
            json_object_set_new(tags, pair.data, json_stringn(value.data, value.size));
    }
    const char *name = wp_tags_find(wp_bytes_span(&table->tags), "name");
    if (name && (own_name || table->has_language) && shows_translation(wp_span_of_text(name), tags))
        json_object_set(tags, "name", own_name ? own_name : json_null());
    table->tags.size = 0;
    const char *key;
    json_t *value;
    json_object_foreach (tags, key, value)
        if (json_is_string(value))
            wp_tags_add(&table->tags, wp_span_of_text(key), wp_span_of_text(json_string_value(value)));
    return NULL;
}

/* The cell as it is in the tags, where it has been repaired. */
static WpSpan value_of(const CsvImport *table, const WpSpan *cells, size_t count, size_t column)
{
    const WpSpan written = wp_csv_cell(cells, count, column),
                 cell = table->layout->tags == WP_NO_COLUMN ? written : wp_csv_unguard(written);
    if (table->is_row_clean) return cell;
    const char *repaired =
        wp_text_is_clean(cell) ? NULL : wp_tags_find(wp_bytes_span(&table->tags), table->layout->keys[column]);
    return repaired ? wp_span_of_text(repaired) : wp_text_is_clean(cell) ? cell : (WpSpan){"", 0};
}

/* A download has the key in `id` too. It may have put a guard before it, which only the dataset can tell from text. */
static WpSpan key_of(CsvImport *table, const WpSpan *cells, size_t count)
{
    WpSpan key = value_of(table, cells, count, table->key);
    if (!table->is_download) return table->has_reasons ? wp_csv_unguard(key) : key;
    if (!key.size && table->id != WP_NO_COLUMN) key = value_of(table, cells, count, table->id);
    const WpSpan written = wp_csv_cell(cells, count, table->key), plain = wp_csv_unguard(written);
    if (plain.size == written.size || !wp_text_is_clean(written)) return key;
    if (table->input->stored && wp_stored_rows_have_key(table->input->stored, written)) return written;
    return plain;
}

/* Gives NULL, or the reason why a download's row cannot be told from another. */
static const char *check_key(const CsvImport *table, const WpSpan *cells, size_t count, WpSpan *key)
{
    const WpStoredRows *stored = table->input->stored;
    if (table->key != table->id)
        return wp_stored_rows_resolve_key(stored, wp_csv_unguard(wp_csv_cell(cells, count, table->id)), key);
    /* Any table may begin as a download does, and its ids may be something else. */
    if (table->layout->tags != WP_NO_COLUMN || g_ascii_strcasecmp(table->input->options->key, "id") == 0 ||
        wp_stored_rows_have_key(stored, *key))
        return NULL;
    return "the table lacks the key's column, and no row has this id as its key";
}

static bool take_row(void *context, uint64_t line, const WpSpan *cells, size_t count, GError **error)
{
    CsvImport *table = context;
    const WpCsvLayout *layout = table->layout;
    if (!table->past_header) return table->past_header = true;
    table->is_row_clean = are_clean(cells, count);
    table->tags.size = 0;
    for (size_t i = 0; i < MIN(count, table->columns); i++) {
        WpSpan cell = cells[i];
        if (!clean(table, &cell)) return wp_csv_refuse_encoding(line, error);
        if (table->has_reasons && i + 1 == table->columns && wp_is_bad_row_reason(cell)) {
            table->input->has_old_reasons = true;
            continue;
        }
        if ((table->is_download || table->has_reasons) && layout->tags == WP_NO_COLUMN) cell = wp_csv_unguard(cell);
        if (cell.size && !table->uses[i]) wp_tags_add(&table->tags, table->keys[i], cell);
    }
    g_autofree char *fault = wp_csv_locate(&table->locator, cells, count);
    if (!fault && layout->tags != WP_NO_COLUMN) fault = merge_json_tags(table, wp_csv_cell(cells, count, layout->tags));
    WpRow row = {.line = line,
                 .tags = &table->tags,
                 .geometry = table->locator.is_unplaced ? NULL : &table->locator.geometry,
                 .point = table->locator.has_point ? &table->locator.point : NULL,
                 .fault = fault,
                 .columns = &table->mentioned,
                 .is_of_table = true,
                 .is_short = count < table->columns,
                 .is_own = layout->tags != WP_NO_COLUMN};
    if (table->name != WP_NO_COLUMN) row.name = value_of(table, cells, count, table->name);
    if (table->key != WP_NO_COLUMN) row.key = key_of(table, cells, count);
    if (!row.fault && table->is_download && table->input->stored) row.fault = check_key(table, cells, count, &row.key);
    return wp_rows_add(table->rows, &row, error);
}

/* Short lines would take minutes to reach the limit on unpacked bytes. */
static bool check_packed_lines(uint64_t lines, uint64_t packed_size, GError **error)
{
    return lines <= MAX(ANY_LINES_UP_TO, LINES_PER_BYTE_MAX * packed_size) ||
           wp_fail(error, WP_ERROR_TOO_LARGE,
                   "the file unpacks to over %d lines for each of its bytes, which is the limit: unpack it first",
                   LINES_PER_BYTE_MAX);
}

/* The state of a look at the first rows. */
typedef struct {
    const CsvImport *table;
    WpNameSample *names;
    bool past_header;
} Sampling;

static bool is_of_street_address(const WpCsvLayout *layout, size_t column)
{
    for (size_t i = 0; layout->address.has_street && i < layout->address.count; i++)
        if (layout->address.of[i] == column) return true;
    return false;
}

static bool sample_row(void *context, uint64_t line G_GNUC_UNUSED, const WpSpan *cells, size_t count,
                       GError **error G_GNUC_UNUSED)
{
    Sampling *self = context;
    const CsvImport *table = self->table;
    for (size_t i = 0; i < table->columns; i++)
        if (!table->uses[i] && !is_of_street_address(table->layout, i))
            wp_name_sample_add(self->names, table->layout->keys[i],
                               wp_csv_cell(cells, self->past_header ? count : 0, i));
    if (!self->past_header) return self->past_header = true;
    return wp_name_sample_end_row(self->names);
}

static size_t column_called(const CsvImport *table, const char *key)
{
    size_t column = 0;
    return key && wp_csv_find_column(table->layout, "", key, &column, NULL) ? column : WP_NO_COLUMN;
}

static size_t find_name_column(const CsvImport *table, WpSpan head)
{
    const WpCsvLayout *layout = table->layout;
    g_autoptr(WpNameSample) names = wp_name_sample_new();
    g_autoptr(WpCsvReader) reader =
        wp_csv_reader_new(layout->dialect, 0, sample_row,
                          &(Sampling){.table = table, .names = names, .past_header = layout->is_geonames});
    /* It ends early once there are enough rows, and leaves any fault to the real reading. */
    if (wp_csv_reader_feed(reader, wp_span_after(head, layout->offset), NULL) &&
        !wp_csv_reader_feed(reader, (WpSpan){0}, NULL))
        g_debug("the sample ends inside a row");
    return column_called(
        table, wp_name_sample_choose(names, table->key == WP_NO_COLUMN ? NULL : layout->keys[table->key], true));
}

static bool choose_name(CsvImport *table, WpSpan head, GError **error)
{
    WpReadContext *input = table->input;
    const char *option = input->options->name;
    const bool is_given = option && !wp_read_inherits(input, "name");
    table->name = WP_NO_COLUMN;
    if (is_given || (option && !input->stored && !table->is_download))
        return wp_csv_find_column(table->layout, "name", option, &table->name, error);
    if (!input->stored && !table->is_download) table->name = find_name_column(table, head);
    return true;
}

/* A dataset that is named by another column keeps its column called name as name_2. */
static void rename_spare_name(const CsvImport *table, WpCsvLayout *layout)
{
    const WpStoredRows *stored = table->input->stored;
    const size_t column = column_called(table, "name");
    const char *own = wp_stored_rows_name_column(stored);
    if (column == WP_NO_COLUMN || table->name != WP_NO_COLUMN || !own || g_str_equal(own, "name") ||
        !wp_stored_rows_have_tag(stored, "name_2") || column_called(table, "name_2") != WP_NO_COLUMN ||
        layout->tags != WP_NO_COLUMN || (layout->begins_as_own && column_called(table, own) == WP_NO_COLUMN))
        return;
    g_free(layout->keys[column]);
    layout->keys[column] = g_strdup("name_2");
}

/* A download covers every tag, in a column or in `tags`, unless somebody has deleted that tag's column. */
static bool list_mentioned(CsvImport *table, GError **error)
{
    const WpCsvLayout *layout = table->layout;
    WpRowColumns *mentioned = &table->mentioned;
    mentioned->is_all_except = layout->tags != WP_NO_COLUMN;
    for (size_t i = 0; !mentioned->is_all_except && i < table->columns; i++)
        if (!table->uses[i]) g_hash_table_add(mentioned->keys, g_strdup(layout->keys[i]));
    if (table->name != WP_NO_COLUMN && !mentioned->is_all_except) g_hash_table_add(mentioned->keys, g_strdup("name"));
    if (!mentioned->is_all_except || column_called(table, "distance_m") != WP_NO_COLUMN) return true;

    if (column_called(table, "name") == WP_NO_COLUMN) g_hash_table_add(mentioned->keys, g_strdup("name"));
    WpTagColumns columns = {0};
    const bool found = wp_stored_rows_columns(table->input->stored, &columns, error);
    WP_FOR_EACH (column, &columns)
        if (column_called(table, column->key) == WP_NO_COLUMN) g_hash_table_add(mentioned->keys, g_strdup(column->key));
    wp_tag_columns_clear(&columns);
    return found;
}

static bool choose_columns(CsvImport *table, WpCsvLayout *layout, WpSpan head, GError **error)
{
    WpReadContext *input = table->input;
    const char *key = input->options->key;
    table->is_download = layout->tags != WP_NO_COLUMN || (layout->begins_as_own && input->stored);
    if (table->is_download && input->stored && !wp_stored_rows_have_tag(input->stored, "wkt"))
        layout->position = column_called(table, "wkt");
    table->has_reasons = table->columns && g_str_has_prefix(layout->keys[table->columns - 1], WP_BAD_ROW_COLUMN);
    table->has_language = column_called(table, "category_name") != WP_NO_COLUMN;
    table->key = column_called(table, key);
    table->id = column_called(table, "id");
    if (key && table->key == WP_NO_COLUMN && table->is_download && table->id != WP_NO_COLUMN &&
        wp_read_inherits(input, "key"))
        table->key = table->id;
    else if (key && !wp_csv_find_column(layout, "key", key, &table->key, error))
        return false;
    /* A table may begin as a download does, and then have a column `id` that the dataset lacks. */
    if (layout->tags == WP_NO_COLUMN && table->key != table->id && layout->position == WP_NO_COLUMN)
        table->is_download = false;
    input->result.is_download = layout->tags != WP_NO_COLUMN;

    table->uses = g_new0(const char *, table->columns + 1);
    for (size_t i = 0; i < table->columns; i++)
        table->uses[i] = use_of(table, i);
    if (!choose_name(table, head, error)) return false;
    if (input->stored) rename_spare_name(table, layout);
    if (input->stored && !list_mentioned(table, error)) return false;

    const char *named_by = input->stored ? wp_stored_rows_name_column(input->stored) : NULL;
    const size_t name = table->name != WP_NO_COLUMN ? table->name : column_called(table, named_by);
    for (size_t i = 0; i < table->columns; i++)
        wp_preview_note_column(input->preview, layout->keys[i],
                               i == table->key  ? "key"
                               : i == name      ? "name"
                               : table->uses[i] ? table->uses[i]
                                                : "tag");
    /* A download has its names already, and the dataset that it replaces knows which column they are from. */
    const WpManifest *old = input->update.published;
    const char *earlier = old && table->is_download && !input->stored ? wp_json_text(old->json, "name_column") : NULL;
    if (table->name == WP_NO_COLUMN) {
        if (column_called(table, earlier) != WP_NO_COLUMN) input->result.name_column = g_strdup(earlier);
        return true;
    }
    input->result.name_column = g_strdup(layout->keys[table->name]);
    if (g_str_equal(input->result.name_column, "name")) table->name = WP_NO_COLUMN;
    return true;
}

static WpCsvHints hints_of(const WpImportOptions *options)
{
    return (WpCsvHints){.lat = options->lat,
                        .lon = options->lon,
                        .position = options->position,
                        .addresses = options->needs_address ? WP_ADDRESS_NEEDED
                                     : options->geocode     ? WP_ADDRESS_WILL_DO
                                                            : WP_ADDRESS_IGNORED,
                        .address = options->address,
                        .delimiter = options->delimiter,
                        .unquoted = options->unquoted};
}

bool wp_csv_find_layout(WpCsvLayout *layout, WpSpan head, const WpImportOptions *options, GError **error)
{
    const WpCsvHints hints = hints_of(options);
    return wp_csv_layout_find(layout, head, &hints, error);
}

/* The dataset's options describe its first file. They apply to a later one only if that has those columns, and is no
 * download. A file with no position at all may still change the rows that it has the keys of. */
static bool find_added_layout(const WpReadContext *input, WpCsvLayout *layout, WpSpan head, GError **error)
{
    WpCsvHints own = hints_of(input->job_options), inherited = hints_of(input->options);
    /* The key, and not the address, shows which row of such a file is its header. */
    own.addresses = inherited.addresses = WP_ADDRESS_IGNORED;
    own.has_no_tags_column = !wp_stored_rows_have_tag(input->stored, "tags");
    if (wp_csv_layout_find(layout, head, &own, NULL) && layout->tags != WP_NO_COLUMN) return true;
    WpCsvHints by_key = own, by_key_as_before = own;
    by_key.key = by_key_as_before.key = input->options->key;
    by_key_as_before.delimiter = inherited.delimiter;
    by_key_as_before.unquoted = inherited.unquoted;

    const WpCsvHints *attempts[] = {&inherited, &own, &by_key_as_before, &by_key};
    g_autoptr(GError) cause = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(attempts) && (!cause || wp_error_is(cause, WP_ERROR_NOT_FOUND)); i++) {
        wp_csv_layout_clear(layout);
        g_clear_error(&cause);
        if (wp_csv_layout_find(layout, head, attempts[i], &cause)) return true;
    }
    if (wp_error_is(cause, WP_ERROR_NOT_FOUND) && !own.lat && !own.lon && !own.position)
        g_prefix_error(&cause, "no header has the key \"%.80s\", and ", input->options->key);
    return wp_fail_with(error, &cause);
}

bool wp_table_find_layout(const WpReadContext *input, WpCsvLayout *layout, WpSpan head, GError **error)
{
    return input->stored ? find_added_layout(input, layout, head, error)
                         : wp_csv_find_layout(layout, head, input->options, error);
}

bool wp_csv_has_places(WpSpan head, const WpImportOptions *options)
{
    g_auto(WpCsvLayout) layout = {0};
    g_autoptr(GError) error = NULL;
    return wp_csv_find_layout(&layout, head, options, &error) || !wp_error_is(error, WP_ERROR_NOT_FOUND);
}

static bool read_rows(CsvImport *table, WpSourceText *text, WpBytes *head, GError **error)
{
    const WpReadContext *input = table->input;
    const WpCsvLayout *layout = table->layout;
    table->keys = g_new(WpSpan, table->columns + 1);
    for (size_t i = 0; i < table->columns; i++)
        table->keys[i] = wp_span_of_text(layout->keys[i]);
    g_autoptr(WpCsvReader) reader = wp_csv_reader_new(layout->dialect, layout->line, take_row, table);
    int64_t since_us = wp_now_us();
    for (WpSpan piece = wp_span_after(wp_bytes_span(head), layout->offset);; piece = wp_bytes_span(head)) {
        if (!wp_csv_reader_feed(reader, piece, error) ||
            !check_packed_lines(wp_csv_reader_line(reader), wp_source_text_position(text), error))
            return false;
        input->progress->steps_done = wp_source_text_position(text);
        wp_progress_worked(input->progress, WP_STAGE_READ, &since_us);
        if (!piece.size) return true;
        head->size = 0;
        if (!wp_deadline_check(input->deadline, error) || !wp_source_text_read(text, head, error)) return false;
    }
}

bool wp_read_csv(WpReadContext *input, WpSourceText *text, WpBytes *head, GError **error)
{
    g_auto(WpCsvLayout) layout = {0};
    if (!wp_table_find_layout(input, &layout, wp_bytes_span(head), error)) {
        /* Whoever previews the file can then choose among its columns. */
        g_auto(WpCsvLayout) guess = input->preview ? wp_csv_layout_guess(wp_bytes_span(head)) : (WpCsvLayout){0};
        for (char **key = guess.keys; key && *key; key++)
            wp_preview_note_column(input->preview, *key, "tag");
        return false;
    }
    if (input->options->geocode && !input->options->address &&
        !wp_csv_address_keys(&layout, &input->result.address_keys, error))
        return false;
    if (layout.is_geonames) wp_read_add_attribution(input, "GeoNames (CC BY 4.0)");
    g_auto(CsvImport) table = {.input = input,
                               .layout = &layout,
                               .columns = g_strv_length(layout.keys),
                               .past_header = layout.is_geonames,
                               .mentioned = {.keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)}};
    table.locator = (WpCsvLocator){.layout = &layout,
                                   .columns = table.columns,
                                   .is_projected = input->options->crs && !wp_read_inherits(input, "crs"),
                                   .may_be_unplaced = input->stored || input->options->geocode};
    if (!choose_columns(&table, &layout, wp_bytes_span(head), error) ||
        !(table.rows = wp_rows_new(input, "line", table.key != WP_NO_COLUMN, error)))
        return false;
    const bool is_read = read_rows(&table, text, head, error);
    return wp_rows_end_reading(table.rows, is_read, error) && wp_rows_finish(table.rows, &layout, error);
}
