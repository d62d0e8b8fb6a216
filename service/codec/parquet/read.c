/* Reads a part's kind, id, lat, lon, tags, key and shape. The other columns follow from those. */
#include "base/text.h"
#include "codec/geometry.h"
#include "codec/parquet/parquet.h"
#include "codec/parquet/records.h"
#include "codec/parquet/value_text.h"

/* A batch's tags and shapes take at most 1 GiB. */
#define PAGES_MAX ((uint64_t)3 << 30)

typedef struct {
    const WpParquetField *kind, *id, *lat, *lon, *tags, *key, *shape; /* the oldest parts lack the last two */
    WpRecords records;
    WpBytes packed_tags;
    WpPaths paths;
    WpU32Vector words;
} Reader;

static void reader_clear(Reader *self)
{
    wp_records_clear(&self->records);
    wp_bytes_clear(&self->packed_tags);
    wp_paths_clear(&self->paths);
    wp_vector_clear(&self->words);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static const WpParquetField *find(const WpParquetField *root, WpParquetColumn column)
{
    const WpParquetColumnType type = wp_parquet_column_type(column);
    const WpParquetField *field = wp_field_child(root, type.name);
    return field && wp_field_is_leaf(field) && field->type == type.type && field->repetition == type.repetition ? field
                                                                                                                : NULL;
}

static bool find_fields(Reader *self, const WpParquetField *root)
{
    *self = (Reader){.kind = find(root, WP_COLUMN_KIND),
                     .id = find(root, WP_COLUMN_ID),
                     .lat = find(root, WP_COLUMN_LAT),
                     .lon = find(root, WP_COLUMN_LON),
                     .tags = wp_field_child(root, "tags"),
                     .key = find(root, WP_COLUMN_KEY),
                     .shape = find(root, WP_COLUMN_SHAPE)};
    return self->kind && self->id && self->lat && self->lon && self->tags && wp_field_is_flat_map(self->tags);
}

/* `data` is NULL for a null. */
static WpSpan value_of(Reader *self, const WpParquetField *field)
{
    const WpColumnReader *column = field ? wp_records_column(&self->records, field) : NULL;
    return column && wp_column_has_value(column) ? column->value : (WpSpan){0};
}

static bool add_row(Reader *self, WpBatchBuilder *batch)
{
    self->packed_tags.size = 0;
    wp_records_add_tags(&self->records, self->tags, (WpSpan){0}, &self->packed_tags);
    const WpSpan id = value_of(self, self->id), lat = value_of(self, self->lat), lon = value_of(self, self->lon),
                 shape = value_of(self, self->shape);
    WpPlaceView place = {.kind = wp_kind_named(value_of(self, self->kind)),
                         .tags = wp_bytes_span(&self->packed_tags),
                         .key = value_of(self, self->key)};
    if (!id.data || !lat.data || !lon.data || place.kind == WP_KIND_COUNT || place.key.size > WP_ROW_KEY_MAX ||
        !wp_text_is_clean(place.key) || (shape.data && !wp_wkb_read(shape, &self->paths)))
        return false;
    place.id = (int64_t)wp_load_u64(id.data);
    if (shape.data) place.shape = wp_shape_pack(&self->paths, &self->words);
    if (!wp_point_from_degrees(wp_value_real(self->lon, lon), wp_value_real(self->lat, lat), &place.point) ||
        !wp_batch_builder_add(batch, &place, NULL))
        return false;
    const WpParquetField *const taken[] = {self->kind, self->id, self->lat, self->lon, self->key, self->shape};
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++)
        if (taken[i]) wp_column_move(wp_records_column(&self->records, taken[i]));
    return !self->records.pages.failure;
}

/* With a visitor, the batch is emptied after each row group. */
static bool read_groups(WpSpan file, WpBatchBuilder *batch, WpBatchVisitor visit, void *context, GError **error)
{
    const WpParquetInput input = {.size = file.size, .data = file.data};
    g_auto(WpParquetMetadata) metadata = {0};
    g_auto(Reader) reader = {0};
    if (!wp_span_starts_with(file, WP_PARQUET_MAGIC) || !wp_parquet_metadata_read(&metadata, &input, NULL) ||
        !find_fields(&reader, metadata.fields.items))
        return wp_fail(error, WP_ERROR_DAMAGED, "the Parquet footer is damaged");
    WP_FOR_EACH (group, &metadata.groups) {
        wp_records_open(&reader.records, &input, metadata.fields.items, group, PAGES_MAX);
        bool is_sound = group->rows <= WP_ROW_GROUP_ROWS;
        for (uint64_t row = 0; is_sound && row < group->rows; row++)
            is_sound = add_row(&reader, batch);
        if (!is_sound || !wp_records_check(&reader.records, true, NULL))
            return wp_fail(error, WP_ERROR_DAMAGED, "Parquet row group %td is damaged", group - metadata.groups.items);
        if (visit && !visit(context, wp_batch_builder_view(batch), error)) return false;
        if (visit) wp_batch_builder_reset(batch);
    }
    return true;
}

bool wp_parquet_read(WpSpan file, WpBatchBuilder *batch, GError **error)
{
    return read_groups(file, batch, NULL, NULL, error);
}

bool wp_parquet_read_groups(WpSpan file, WpBatchVisitor visit, void *context, GError **error)
{
    g_autoptr(WpBatchBuilder) batch = wp_batch_builder_new();
    return read_groups(file, batch, visit, context, error);
}
