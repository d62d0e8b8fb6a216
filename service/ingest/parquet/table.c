#include "ingest/parquet/table.h"
#include "base/text.h"
#include "codec/csv/coordinate.h"
#include "codec/name_column.h"
#include "ingest/csv.h"
#include "ingest/inherit.h"
#include <math.h>

enum { SAMPLE_BYTES_MAX = 1 << 20 };

void wp_parquet_table_free(WpParquetTable *self)
{
    wp_parquet_metadata_clear(&self->schema);
    wp_parquet_geo_clear(&self->geo);
    wp_vector_clear(&self->columns);
    wp_csv_layout_clear(&self->layout);
    g_string_chunk_free(self->prefixes);
    g_hash_table_unref(self->mentioned.keys);
    g_free(self);
}

static void add_columns(WpParquetTable *self, const WpParquetField *field, const char *path, GPtrArray *headers)
{
    if (field->meaning != WP_FIELD_STRUCT || field->repetition == WP_PARQUET_REPEATED) {
        wp_vector_push(&self->columns,
                       (WpTableColumn){.field = field, .is_map = wp_field_is_flat_map(field), .is_tag = true});
        g_ptr_array_add(headers, g_strdup(path));
        return;
    }
    WP_FOR_EACH_CHILD(member, field)
    {
        g_autofree char *longer = g_strconcat(path, ".", member->name, NULL);
        add_columns(self, member, longer, headers);
    }
}

/* pandas stores the numbers that its rows had before they were filtered. */
static bool is_bookkeeping(const WpParquetTable *self, const WpParquetField *field)
{
    return g_strv_contains((const char *const *)self->geo.names, field->name) ||
           (g_str_has_prefix(field->name, "__index_level_") && field->type == WP_PARQUET_INT64);
}

static void list_columns(WpParquetTable *self)
{
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    WP_FOR_EACH_CHILD(field, self->schema.fields.items)
    if (self->is_own ? g_str_equal(field->name, "tags") : !is_bookkeeping(self, field))
        add_columns(self, field, field->name, headers);
    self->layout = wp_csv_layout_of_headers(headers);
    for (size_t i = 0; i < self->columns.count; i++) {
        WpTableColumn *column = &self->columns.items[i];
        const char *key = self->layout.keys[i];
        g_autofree char *text = !column->is_map            ? g_strdup(key)
                                : g_str_equal(key, "tags") ? g_strdup("")
                                                           : g_strconcat(key, ".", NULL);
        column->key = wp_span_of_text(g_string_chunk_insert(self->prefixes, text));
        g_hash_table_add(self->mentioned.keys, (char *)column->key.data);
    }
}

static const WpParquetField *binary_child(const WpParquetField *root, const char *name)
{
    const WpParquetField *field = wp_field_child(root, name);
    return field && wp_field_is_leaf(field) && field->type == WP_PARQUET_BYTE_ARRAY && !field->depth ? field : NULL;
}

WpParquetTable *wp_parquet_table_new(const WpReadContext *input, WpParquetMetadata *metadata, GError **error)
{
    g_autoptr(WpParquetTable) self = g_new(WpParquetTable, 1);
    *self = (WpParquetTable){.schema = *metadata,
                             .prefixes = g_string_chunk_new(1024),
                             .name = WP_NO_COLUMN,
                             .key = WP_NO_COLUMN,
                             .mentioned = {.keys = g_hash_table_new(g_str_hash, g_str_equal)}};
    *metadata = (WpParquetMetadata){.groups = metadata->groups};
    memset(&self->schema.groups, 0, sizeof self->schema.groups);
    const WpParquetField *root = self->schema.fields.items, *tags = wp_field_child(root, "tags");
    /* Another program may have filtered a download, and written it again. */
    self->is_own = tags && wp_field_is_flat_map(tags) && binary_child(root, "kind") && binary_child(root, "search") &&
                   binary_child(root, "geometry") && (self->schema.is_own || root->column_count == WP_COLUMN_END);
    if (!wp_parquet_geo_find(&self->geo, &self->schema, self->is_own ? "geometry" : input->job_options->position,
                             error))
        return NULL;
    if (self->is_own) {
        self->own_shape = binary_child(root, "shape");
        self->own_key = binary_child(root, "key");
        self->is_own = self->geo.field != NULL;
    } else if (input->job_options->lat || input->job_options->lon) {
        self->geo.field = NULL;
        g_clear_pointer(&self->geo.crs, g_free);
    }
    self->is_open_places = !self->is_own && wp_open_places_find(&self->open_places, root);
    list_columns(self);
    return g_steal_pointer(&self);
}

static void add_cell(WpBytes *head, WpSpan text, bool is_last)
{
    wp_bytes_add_byte(head, '"');
    for (size_t i = 0; i < text.size; i++)
        wp_bytes_add(head, text.data[i] == '"' ? "\"\"" : text.data + i, 1 + (text.data[i] == '"'));
    wp_bytes_add_text(head, is_last ? "\"\n" : "\",");
}

/* The first rows are written as CSV, so that they are judged as any other table's are. */
static bool take_sample(const WpParquetTable *self, WpRecords *records, WpBytes *head, WpNameSample *names,
                        GError **error)
{
    const size_t count = self->columns.count;
    for (size_t i = 0; i < count; i++)
        add_cell(head, wp_span_of_text(self->layout.keys[i]), i + 1 == count);
    g_auto(WpBytes) text = {0};
    for (uint64_t row = 0; row < (records ? records->group->rows : 1) && head->size < SAMPLE_BYTES_MAX; row++) {
        for (size_t i = 0; i < count; i++) {
            const WpParquetField *field = self->columns.items[i].field;
            text.size = 0;
            if (records && wp_field_is_leaf(field) && !field->depth) wp_records_add_text(records, field, &text);
            add_cell(head, wp_bytes_span(&text), i + 1 == count);
            wp_name_sample_add(names, self->layout.keys[i], wp_text_trim(wp_bytes_span(&text)));
        }
        if (!wp_name_sample_end_row(names)) break;
    }
    return !records || wp_records_check(records, false, error);
}

static bool find_position(WpParquetTable *self, const WpReadContext *input, WpSpan head, GError **error)
{
    g_auto(WpCsvLayout) found = {0};
    g_autoptr(GError) cause = NULL;
    const bool is_asked = input->job_options->lat || input->job_options->lon || input->job_options->position;
    if (!wp_table_find_layout(input, &found, head, &cause) && (is_asked || !wp_error_is(cause, WP_ERROR_NOT_FOUND)))
        return wp_fail_with(error, &cause);
    if (cause || found.offset || g_strv_length(found.keys) != self->columns.count) {
        g_autofree char *keys = g_strjoinv(", ", self->layout.keys);
        return wp_fail(error, WP_ERROR_INVALID,
                       "no column has a geometry or a position: name one with position=, or two with lat= and lon=. "
                       "The file has %.400s",
                       *keys ? keys : "none");
    }
    /* The sample's own keys are copies of these, and are freed with it. */
    GStrv own_keys = self->layout.keys;
    self->layout = found;
    self->layout.keys = own_keys;
    const WpCsvLayout *layout = &self->layout;
    const size_t used[] = {layout->coordinates[0], layout->coordinates[1], layout->hemispheres[0],
                           layout->hemispheres[1], layout->position};
    const char *const uses[] = {"lat", "lon", "hemisphere", "hemisphere", "position"};
    for (size_t i = 0; i < G_N_ELEMENTS(used); i++) {
        if (used[i] == WP_NO_COLUMN) continue;
        self->columns.items[used[i]].is_tag = false;
        g_hash_table_remove(self->mentioned.keys, layout->keys[used[i]]);
        wp_preview_note_column(input->preview, layout->keys[used[i]], uses[i]);
    }
    return true;
}

static bool choose_key(WpParquetTable *self, WpReadContext *input, WpRecords *sample, GError **error)
{
    const bool has_own_keys = self->own_key && sample && wp_column_has_value(wp_records_column(sample, self->own_key));
    const char *usual = has_own_keys ? "key" : self->is_open_places ? self->open_places.key : NULL;
    if (usual && !input->options->key && !wp_read_set_default(input, "key", usual, error)) return false;
    return !input->options->key || self->is_own ||
           wp_csv_find_column(&self->layout, "key", input->options->key, &self->key, error);
}

/* An update leaves the dataset's own column of names to the merge. */
static bool choose_name(WpParquetTable *self, WpReadContext *input, const WpNameSample *names, GError **error)
{
    const char *option = input->options->name;
    if (self->is_own || (input->stored && (!option || wp_read_inherits(input, "name")))) return true;
    const char *header = option ? option : input->result.name_column;
    /* These bring a tag called name by other means. */
    const bool has_names = self->is_open_places || g_hash_table_contains(self->mentioned.keys, "");
    if (!header && !has_names)
        header = wp_name_sample_choose(names, self->key == WP_NO_COLUMN ? NULL : self->layout.keys[self->key], true);
    /* A later part may lack the column that named the rows of the first. */
    if (!header || (!option && !g_strv_contains((const char *const *)self->layout.keys, header))) return true;
    if (!wp_csv_find_column(&self->layout, "name", header, &self->name, error)) return false;
    const char *key = self->layout.keys[self->name];
    if (!input->result.name_column) input->result.name_column = g_strdup(key);
    wp_preview_note_column(input->preview, key, "name");
    g_hash_table_add(self->mentioned.keys, "name");
    if (g_str_equal(key, "name")) self->name = WP_NO_COLUMN;
    return true;
}

bool wp_parquet_table_settle(WpParquetTable *self, WpReadContext *input, WpRecords *sample, GError **error)
{
    g_auto(WpBytes) head = {0};
    g_autoptr(WpNameSample) names = wp_name_sample_new();
    self->is_settled = true;
    for (size_t i = 0; i < self->columns.count; i++)
        wp_preview_note_column(input->preview, self->layout.keys[i], "tag");
    if (self->geo.field) wp_preview_note_column(input->preview, self->geo.field->name, "position");
    if (!choose_key(self, input, sample, error) || !take_sample(self, sample, &head, names, error) ||
        (!self->geo.field && !find_position(self, input, wp_bytes_span(&head), error)) ||
        !choose_name(self, input, names, error))
        return false;
    if (self->key != WP_NO_COLUMN) wp_preview_note_column(input->preview, self->layout.keys[self->key], "key");
    wp_read_add_attribution(input, self->is_open_places ? self->open_places.attribution
                                                        : wp_json_text(self->schema.notes, "attribution"));
    input->result.is_download |= self->is_own;
    return !input->options->geocode || input->options->address || input->result.address_keys ||
           wp_csv_address_keys(&self->layout, &input->result.address_keys, error);
}

static void bound_by_columns(const WpParquetField *lon, const WpParquetField *lat, const WpParquetGroup *group,
                             double bounds[4])
{
    for (size_t side = 0; lon && lat && wp_field_is_leaf(lon) && wp_field_is_leaf(lat) && side < 4; side++) {
        const WpColumnChunk *chunk = &group->chunks[(side % 2 ? lat : lon)->column];
        bounds[side] = side < 2 ? chunk->least[0] : chunk->most[0];
    }
}

bool wp_parquet_table_is_outside(const WpParquetTable *self, const WpParquetGroup *group, const WpExtent *extent)
{
    double bounds[4] = {NAN, NAN, NAN, NAN};
    const WpCsvLayout *layout = &self->layout;
    const WpParquetField *root = self->schema.fields.items;
    const size_t lat = layout->coordinates[WP_AXIS_LAT], lon = layout->coordinates[WP_AXIS_LON];
    /* A column that follows each coordinate may have its hemisphere, so the rows could be on either side. */
    const bool may_be_mirrored =
        lat != WP_NO_COLUMN &&
        (layout->is_negative[0] || layout->is_negative[1] || layout->hemispheres[0] != WP_NO_COLUMN ||
         layout->hemispheres[1] != WP_NO_COLUMN || (lat + 1 != lon && lon + 1 != lat));
    if (self->is_own)
        bound_by_columns(wp_field_child(root, "lon"), wp_field_child(root, "lat"), group, bounds);
    else if (self->geo.field && !self->geo.crs)
        wp_parquet_geo_bounds(&self->geo, group, bounds);
    else if (lat != WP_NO_COLUMN && lon != WP_NO_COLUMN && !may_be_mirrored)
        bound_by_columns(self->columns.items[lon].field, self->columns.items[lat].field, group, bounds);
    /* A covering of floats may have been rounded inwards, by up to this many degrees. */
    const double slack = 2e-5;
    if (!(bounds[0] >= -180 && bounds[2] <= 180 && bounds[1] >= -90 && bounds[3] <= 90 && bounds[1] <= bounds[3] &&
          bounds[0] <= 180 && bounds[2] >= -180))
        return false;
    /* With edges on the sphere, a west beyond the east crosses the antimeridian. */
    if (bounds[0] > bounds[2] && bounds[0] - bounds[2] <= 2 * slack) return false;
    const WpExtent own = wp_extent_from_degrees(MAX(bounds[0] - slack, -180), MAX(bounds[1] - slack, -90),
                                                MIN(bounds[2] + slack, 180), MIN(bounds[3] + slack, 90));
    for (int i = 0; i < (int)own.count; i++)
        if (wp_extent_cover(extent, own.boxes[i]) != WP_COVERAGE_NONE) return false;
    return true;
}
