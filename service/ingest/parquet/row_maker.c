#include "ingest/parquet/row_maker.h"
#include "base/text.h"
#include "codec/geometry.h"

bool wp_row_maker_begin(WpRowMaker *self, const WpParquetTable *table, const WpReadContext *input, WpSpan folder_tags,
                        GError **error)
{
    self->table = table;
    self->input = input;
    self->folder_tags = folder_tags;
    self->locator = (WpCsvLocator){.layout = &table->layout,
                                   .columns = table->columns.count,
                                   .is_projected = input->options->crs && !wp_read_inherits(input, "crs"),
                                   .may_be_unplaced = input->stored || input->options->geocode,
                                   .geometry = self->locator.geometry};
    (void)wp_vector_reserve(&self->ranges, table->columns.count);
    (void)wp_vector_reserve(&self->cells, table->columns.count);
    if (!table->is_open_places) return true;
    wp_open_places_prepare(&table->open_places, &self->records);
    return self->categories.table || wp_category_mapper_open(&self->categories, input->deadline, error);
}

void wp_row_maker_clear(WpRowMaker *self)
{
    wp_records_clear(&self->records);
    wp_category_mapper_clear(&self->categories);
    wp_geometry_clear(&self->locator.geometry);
    wp_bytes_clear(&self->tags);
    wp_bytes_clear(&self->others);
    wp_bytes_clear(&self->entries);
    wp_vector_clear(&self->ranges);
    wp_vector_clear(&self->cells);
    g_clear_pointer(&self->fault, g_free);
}

/* The text is written where its tag will have it. As in any table, it is trimmed, and an empty one is no tag. */
static WpRange take_cell(WpRowMaker *self, const WpTableColumn *column)
{
    WpBytes *out = column->is_tag ? &self->tags : &self->others;
    const size_t start = out->size, first = start + 4 + column->key.size + 1;
    wp_bytes_extend(out, first - start);
    wp_records_add_text(&self->records, column->field, out);
    const WpSpan text = wp_text_trim((WpSpan){out->data + first, out->size - first});
    out->size = start;
    /* That is how pandas writes a missing number. */
    const bool is_real = column->field->type == WP_PARQUET_DOUBLE || column->field->type == WP_PARQUET_FLOAT;
    if (!text.size || (is_real && wp_span_equal(text, wp_span_of_text("NaN")))) return (WpRange){0};
    if (text.data != out->data + first) memmove(out->data + first, text.data, text.size);
    wp_bytes_add_u32(out, column->key.size + text.size + 2);
    wp_bytes_add(out, column->key.data, column->key.size + 1);
    out->size += text.size;
    wp_bytes_add_byte(out, '\0');
    return (WpRange){first, first + text.size};
}

/* Its values are treated as cells are, but a download's are exact. */
static void take_map(WpRowMaker *self, const WpTableColumn *column)
{
    self->entries.size = 0;
    wp_records_add_tags(&self->records, column->field, column->key, self->table->is_own ? &self->tags : &self->entries);
    for (WpSpan rest = wp_bytes_span(&self->entries), pair; wp_tags_next(&rest, &pair);) {
        const WpSpan value = wp_text_trim(wp_span_of_text(wp_pair_value(pair)));
        if (*pair.data && value.size) wp_tags_add(&self->tags, wp_span_of_text(pair.data), value);
    }
}

static WpSpan cell_at(const WpRowMaker *self, size_t column)
{
    const WpRange range = self->ranges.items[column];
    const WpSpan all = wp_bytes_span(self->table->columns.items[column].is_tag ? &self->tags : &self->others);
    return (WpSpan){all.data + range.first, range.end - range.first};
}

static void locate(WpRowMaker *self, WpRow *row)
{
    const WpParquetTable *table = self->table;
    WpCsvLocator *locator = &self->locator;
    if (table->geo.field) {
        row->fault = wp_parquet_geo_take(&table->geo, &self->records, &locator->geometry);
        locator->is_unplaced = locator->may_be_unplaced && !locator->geometry.paths.count;
    } else {
        for (size_t i = 0; i < table->columns.count; i++)
            self->cells.items[i] = cell_at(self, i);
        g_free(self->fault);
        row->fault = self->fault = wp_csv_locate(locator, self->cells.items, table->columns.count);
    }
    if (row->fault) wp_geometry_reset(&locator->geometry);
    row->geometry = locator->is_unplaced ? NULL : &locator->geometry;
}

/* A download has a row's shape beside its point, and its key beside its tags. */
static void take_own_columns(WpRowMaker *self, WpRow *row)
{
    const WpParquetTable *table = self->table;
    WpColumnReader *shape = table->own_shape ? wp_records_column(&self->records, table->own_shape) : NULL;
    if (shape && wp_column_has_value(shape) && row->geometry && row->geometry->positions.count == 1) {
        self->point = *row->geometry->positions.items;
        row->point = &self->point;
        row->keeps_point = true;
        row->fault = wp_wkb_read_geometry(shape->value, row->geometry);
    }
    if (shape) wp_column_move(shape);
    if (table->own_key) wp_records_add_text(&self->records, table->own_key, &self->others);
    const WpImportOptions *options = self->input->options;
    const char *tag = options->key && !(self->others.size && wp_read_inherits(self->input, "key"))
                          ? wp_tags_find(wp_bytes_span(&self->tags), options->key)
                          : NULL;
    row->key = tag ? wp_span_of_text(tag) : wp_bytes_span(&self->others);
}

bool wp_row_maker_next(WpRowMaker *self, WpRow *row, GError **error)
{
    const WpParquetTable *table = self->table;
    self->tags.size = self->others.size = 0;
    wp_bytes_add(&self->tags, self->folder_tags.data, self->folder_tags.size);
    for (size_t i = 0; i < table->columns.count; i++) {
        const WpTableColumn *column = &table->columns.items[i];
        if (column->is_map) take_map(self, column);
        self->ranges.items[i] = column->is_map ? (WpRange){0} : take_cell(self, column);
    }
    if (table->is_open_places)
        wp_open_places_add_tags(&table->open_places, &self->records, &self->categories, &self->tags);
    *row = (WpRow){.tags = &self->tags,
                   .columns = table->is_own || table->is_open_places ? NULL : &table->mentioned,
                   .is_own = table->is_own};
    locate(self, row);
    if (table->name != WP_NO_COLUMN) row->name = cell_at(self, table->name);
    if (table->key != WP_NO_COLUMN) row->key = cell_at(self, table->key);
    if (table->is_own) take_own_columns(self, row);
    return !self->records.pages.failure || wp_records_check(&self->records, false, error);
}
