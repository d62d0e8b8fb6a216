#include "codec/parquet/records.h"
#include "base/text.h"
#include "codec/parquet/value_text.h"

void wp_records_open(WpRecords *self, const WpParquetInput *input, const WpParquetField *root,
                     const WpParquetGroup *group, uint64_t memory_max)
{
    self->pages.input = input;
    self->pages.memory_max = memory_max;
    self->root = root;
    self->group = group;
    while (self->columns.count < root->column_count)
        wp_vector_push(&self->columns, (WpRecordColumn){0});
    WP_FOR_EACH (column, &self->columns)
        column->is_open = column->is_copied = false;
}

void wp_records_clear(WpRecords *self)
{
    WP_FOR_EACH (column, &self->columns) {
        wp_column_clear(&column->reader);
        wp_bytes_clear(&column->copies);
    }
    wp_vector_clear(&self->columns);
    wp_bytes_clear(&self->pages.packed);
    wp_bytes_clear(&self->scratch);
    g_clear_error(&self->pages.failure);
    self->pages.memory = 0;
}

void wp_records_open_column(WpRecords *self, const WpParquetField *field)
{
    while (!wp_field_is_leaf(field))
        field++;
    WpRecordColumn *column = &self->columns.items[field->column];
    column->is_open = true;
    wp_column_open(&column->reader, &self->pages, field, &self->group->chunks[field->column]);
}

bool wp_records_check(WpRecords *self, bool is_at_end, GError **error)
{
    for (size_t i = 0; is_at_end && i < self->columns.count; i++) {
        WpRecordColumn *column = &self->columns.items[i];
        if (column->is_open && !column->reader.has_ended) wp_column_refuse(&column->reader);
    }
    return !self->pages.failure || wp_fail_with(error, &self->pages.failure);
}

/* A null, or an empty list, has one entry in each of its columns. */
static void skip(WpRecords *self, const WpParquetField *field)
{
    for (const WpParquetField *leaf = field; leaf < field + field->size; leaf++) {
        if (!wp_field_is_leaf(leaf)) continue;
        WpRecordColumn *column = &self->columns.items[leaf->column];
        wp_column_move(wp_records_column(self, leaf));
        if (column->is_copied) wp_bytes_add_byte(&column->copies, '\0');
    }
}

static void add_leaf(WpRecords *self, const WpParquetField *field, bool is_json, WpBytes *out)
{
    WpRecordColumn *column = &self->columns.items[field->column];
    WpSpan text = column->reader.value;
    bool is_bare = !is_json;
    if (!wp_value_is_clean_text(field, text)) {
        self->scratch.size = 0;
        is_bare |= wp_value_add_text(&self->scratch, field, text);
        text = wp_bytes_span(&self->scratch);
    }
    /* A row with this much text is refused anyway, so the rest need not be copied. */
    text.size = MIN(text.size, 2 * WP_RECORD_TEXT_MAX);
    if (is_bare)
        wp_bytes_add(out, text.data, text.size);
    else
        wp_json_add_string(out, text);
    if (column->is_copied) {
        wp_bytes_add(&column->copies, text.data, text.size);
        wp_bytes_add_byte(&column->copies, '\0');
    }
    wp_column_move(&column->reader);
}

static bool has_room(WpRecords *self, const WpBytes *out)
{
    return !self->pages.failure && (out->size <= WP_RECORD_TEXT_MAX || wp_fail(&self->pages.failure, WP_ERROR_TOO_LARGE,
                                                                               "the row is over the limit of 1 MiB"));
}

static bool add_field(WpRecords *self, const WpParquetField *field, bool is_json, WpBytes *out);

static void add_or_null(WpRecords *self, const WpParquetField *field, WpBytes *out)
{
    if (!add_field(self, field, true, out)) wp_bytes_add_text(out, "null");
}

static void add_struct(WpRecords *self, const WpParquetField *field, WpBytes *out)
{
    wp_bytes_add_byte(out, '{');
    const size_t start = out->size;
    WP_FOR_EACH_CHILD(member, field)
    {
        /* A member that is null is left out, which often halves the text. */
        const WpColumnReader *first = wp_records_column(self, member);
        if (member->repetition == WP_PARQUET_OPTIONAL && first->definition < member->definition) {
            skip(self, member);
            continue;
        }
        if (!has_room(self, out)) return;
        if (out->size > start) wp_bytes_add_byte(out, ',');
        wp_bytes_add(out, member->as_member.data, member->as_member.size);
        add_or_null(self, member, out);
    }
    wp_bytes_add_byte(out, '}');
}

static void add_entry(WpRecords *self, const WpParquetField *entry, WpBytes *out)
{
    const WpParquetField *key = entry + 1;
    const size_t start = out->size;
    add_or_null(self, key, out);
    if (out->data[start] != '"') {
        g_autofree char *text = g_strndup(out->data + start, out->size - start);
        out->size = start;
        wp_json_add_string(out, wp_span_of_text(text));
    }
    wp_bytes_add_byte(out, ':');
    add_or_null(self, key + key->size, out);
}

static void add_one(WpRecords *self, const WpParquetField *field, bool is_json, WpBytes *out)
{
    if (wp_field_is_leaf(field) && wp_column_has_value(wp_records_column(self, field)))
        add_leaf(self, field, is_json, out);
    else if (wp_field_is_leaf(field))
        wp_column_refuse(wp_records_column(self, field));
    else if (field->meaning == WP_FIELD_STRUCT)
        add_struct(self, field, out);
    else if (field->meaning == WP_FIELD_ENTRY)
        add_entry(self, field, out);
    else
        add_or_null(self, field + 1, out);
}

static bool add_field(WpRecords *self, const WpParquetField *field, bool is_json, WpBytes *out)
{
    const WpColumnReader *first = wp_records_column(self, field);
    const bool is_there = first->definition >= field->definition && !first->has_ended;
    if (!is_there) skip(self, field);
    if (field->repetition != WP_PARQUET_REPEATED) {
        if (is_there) add_one(self, field, is_json, out);
        return is_there;
    }
    wp_bytes_add_byte(out, field->meaning == WP_FIELD_ENTRY ? '{' : '[');
    for (bool has_more = is_there; has_more;) {
        add_one(self, field, true, out);
        has_more = first->repetition == field->depth && has_room(self, out);
        if (has_more) wp_bytes_add_byte(out, ',');
    }
    wp_bytes_add_byte(out, field->meaning == WP_FIELD_ENTRY ? '}' : ']');
    return true;
}

/* Whether the field's first column stands at the start of a row, as it must. A list can also lie in a null struct. */
static bool begins_row(WpRecords *self, const WpParquetField *field)
{
    WpColumnReader *first = wp_records_column(self, field);
    if (first->repetition) wp_column_refuse(first);
    if (field->repetition != WP_PARQUET_REPEATED || first->definition + 1 >= field->definition) return true;
    skip(self, field);
    return false;
}

bool wp_records_add_text(WpRecords *self, const WpParquetField *field, WpBytes *out)
{
    return begins_row(self, field) && add_field(self, field, false, out) && has_room(self, out);
}

bool wp_field_is_flat_map(const WpParquetField *field)
{
    return field->meaning == WP_FIELD_MAP && field->repetition != WP_PARQUET_REPEATED && field->size == 4 &&
           field[2].repetition != WP_PARQUET_REPEATED && field[3].repetition != WP_PARQUET_REPEATED;
}

void wp_records_add_tags(WpRecords *self, const WpParquetField *map, WpSpan prefix, WpBytes *tags)
{
    const WpColumnReader *keys = wp_records_column(self, map + 2), *values = wp_records_column(self, map + 3);
    if (!begins_row(self, map)) return;
    /* Entries that are null add no text, so they are counted. */
    size_t entries = 0;
    do {
        if (!wp_column_has_value(keys) || !wp_column_has_value(values)) {
            skip(self, map);
            continue;
        }
        const size_t start = tags->size;
        wp_bytes_add_u32(tags, 0);
        wp_bytes_add(tags, prefix.data, prefix.size);
        for (const WpParquetField *leaf = map + 2; leaf <= map + 3; leaf++) {
            add_leaf(self, leaf, false, tags);
            wp_bytes_add_byte(tags, '\0');
        }
        memcpy(tags->data + start, &(uint32_t){tags->size - start - 4}, 4);
    } while (keys->repetition && ++entries < WP_RECORD_TEXT_MAX && has_room(self, tags));
}
