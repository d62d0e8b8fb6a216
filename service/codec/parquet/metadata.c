/* The numbers of the structs' fields are those of parquet.thrift. */
#include "codec/parquet/metadata.h"
#include "base/text.h"
#include "codec/thrift/compact.h"
#include <math.h>
#include <xxhash.h>

enum { TAIL_SIZE = 8, DECIMAL_DIGITS_MAX = 76 };
/* The fields of FileMetaData, SchemaElement, RowGroup, ColumnChunk, ColumnMetaData and Statistics. */
enum { FILE_SCHEMA = 2, FILE_ROW_GROUPS = 4, FILE_KEY_VALUES = 5, FILE_CREATED_BY = 6 };
enum {
    ELEMENT_TYPE = 1,
    ELEMENT_LENGTH = 2,
    ELEMENT_REPETITION = 3,
    ELEMENT_NAME = 4,
    ELEMENT_CHILDREN = 5,
    ELEMENT_CONVERTED_TYPE = 6,
    ELEMENT_SCALE = 7,
    ELEMENT_LOGICAL_TYPE = 10
};
enum { GROUP_COLUMNS = 1, GROUP_ROWS = 3 };
enum { CHUNK_FILE_PATH = 1, CHUNK_META = 3, CHUNK_CRYPTO = 8 };
enum {
    META_CODEC = 4,
    META_VALUES = 5,
    META_COMPRESSED_SIZE = 7,
    META_DATA_OFFSET = 9,
    META_DICTIONARY_OFFSET = 11,
    META_STATISTICS = 12,
    META_GEO_STATISTICS = 17
};
enum { STATISTICS_OLD_MAX = 1, STATISTICS_OLD_MIN = 2, STATISTICS_MAX = 5, STATISTICS_MIN = 6 };

#define ENCRYPTED_MAGIC "PARE"

bool wp_parquet_begins(WpSpan head)
{
    /* A table's first header could begin with the same four letters, but hardly goes on with a control character. */
    return head.size >= TAIL_SIZE &&
           (wp_span_starts_with(head, WP_PARQUET_MAGIC) || wp_span_starts_with(head, ENCRYPTED_MAGIC)) &&
           (head.data[4] == 0x15 || !wp_text_is_clean((WpSpan){head.data, TAIL_SIZE}));
}

bool wp_parquet_input_read(const WpParquetInput *input, uint64_t offset, size_t size, WpBytes *buffer, WpSpan *bytes,
                           GError **error)
{
    if (offset > input->size || size > input->size - offset)
        return wp_fail(error, WP_ERROR_DAMAGED, "the Parquet file is damaged: it points beyond its end");
    if (!input->data && !input->read(input->context, offset, size, buffer, error)) return false;
    *bytes = input->data ? (WpSpan){input->data + offset, size} : wp_bytes_span(buffer);
    return true;
}

const WpParquetField *wp_field_child(const WpParquetField *field, const char *name)
{
    if (!field || !name) return NULL;
    WP_FOR_EACH_CHILD(child, field)
    if (g_str_equal(child->name, name)) return child;
    return NULL;
}

void wp_parquet_metadata_clear(WpParquetMetadata *metadata)
{
    WP_FOR_EACH (field, &metadata->fields) {
        g_free(field->name);
        wp_bytes_clear(&field->as_member);
        g_free(field->crs);
    }
    wp_vector_clear(&metadata->fields);
    g_clear_pointer(&metadata->notes, json_decref);
    WP_FOR_EACH (group, &metadata->groups)
        g_free(group->chunks);
    wp_vector_clear(&metadata->groups);
}

static char *text_of(const WpThrift *value, int field)
{
    const WpSpan bytes = wp_thrift_bytes(value, field);
    return g_utf8_make_valid(bytes.data, (gssize)bytes.size);
}

/* The older annotation, ConvertedType. */
static void take_converted_type(WpParquetField *field, const WpThrift *element)
{
    static const struct {
        WpFieldMeaning meaning;
        uint32_t decimals;
    } types[] = {{WP_FIELD_TEXT},     {WP_FIELD_MAP},          {WP_FIELD_MAP},          {WP_FIELD_WRAPPER},
                 {WP_FIELD_TEXT},     {WP_FIELD_DECIMAL},      {WP_FIELD_DATE},         {WP_FIELD_TIME, 3},
                 {WP_FIELD_TIME, 6},  {WP_FIELD_TIMESTAMP, 3}, {WP_FIELD_TIMESTAMP, 6}, {WP_FIELD_UNSIGNED},
                 {WP_FIELD_UNSIGNED}, {WP_FIELD_UNSIGNED},     {WP_FIELD_UNSIGNED},     {WP_FIELD_PLAIN},
                 {WP_FIELD_PLAIN},    {WP_FIELD_PLAIN},        {WP_FIELD_PLAIN},        {WP_FIELD_TEXT}};
    const uint64_t number = wp_thrift_integer(element, ELEMENT_CONVERTED_TYPE);
    if (number >= G_N_ELEMENTS(types)) return;
    field->meaning = types[number].meaning;
    field->decimals =
        field->meaning == WP_FIELD_DECIMAL ? MAX(0, wp_thrift_integer(element, ELEMENT_SCALE)) : types[number].decimals;
    field->is_utc = true;
}

/* The newer annotation, LogicalType, of which one member is set. */
static void take_logical_type(WpParquetField *field, const WpThrift *type)
{
    static const WpFieldMeaning meanings[] = {
        [1] = WP_FIELD_TEXT,      [2] = WP_FIELD_MAP,      [3] = WP_FIELD_WRAPPER, [4] = WP_FIELD_TEXT,
        [5] = WP_FIELD_DECIMAL,   [6] = WP_FIELD_DATE,     [7] = WP_FIELD_TIME,    [8] = WP_FIELD_TIMESTAMP,
        [10] = WP_FIELD_UNSIGNED, [12] = WP_FIELD_TEXT,    [14] = WP_FIELD_UUID,   [15] = WP_FIELD_FLOAT16,
        [17] = WP_FIELD_GEOMETRY, [18] = WP_FIELD_GEOMETRY};
    if (!type || (size_t)type->field >= G_N_ELEMENTS(meanings) || !meanings[type->field]) return;
    field->meaning = meanings[type->field];
    if (field->meaning == WP_FIELD_UNSIGNED && wp_thrift_integer(type, 2)) field->meaning = WP_FIELD_PLAIN;
    if (field->meaning == WP_FIELD_DECIMAL) field->decimals = wp_thrift_integer(type, 1);
    if (field->meaning == WP_FIELD_GEOMETRY && wp_thrift_bytes(type, 1).size) field->crs = text_of(type, 1);
    if (field->meaning != WP_FIELD_TIME && field->meaning != WP_FIELD_TIMESTAMP) return;
    const WpThrift *unit = wp_thrift_item(wp_thrift_field(type, 2), 0);
    field->decimals = unit ? 3 * CLAMP(unit->field, 1, 3) : 3;
    field->is_utc = wp_thrift_integer(type, 1) == 1;
}

static bool suits_type(const WpParquetField *field)
{
    const bool is_integer = field->type == WP_PARQUET_INT32 || field->type == WP_PARQUET_INT64;
    switch (field->meaning) {
    case WP_FIELD_TEXT:
    case WP_FIELD_GEOMETRY:
        return field->type >= WP_PARQUET_BYTE_ARRAY;
    case WP_FIELD_DECIMAL:
        return (is_integer || field->type >= WP_PARQUET_BYTE_ARRAY) && field->decimals <= DECIMAL_DIGITS_MAX;
    case WP_FIELD_UUID:
    case WP_FIELD_FLOAT16:
        return field->type == WP_PARQUET_FIXED && field->width == (field->meaning == WP_FIELD_UUID ? 16 : 2);
    default:
        return is_integer && wp_field_is_leaf(field);
    }
}

static bool finish_leaf(WpParquetField *field, const WpThrift *element)
{
    const int64_t type = wp_thrift_integer(element, ELEMENT_TYPE), length = wp_thrift_integer(element, ELEMENT_LENGTH);
    if (type < 0 || type > WP_PARQUET_FIXED || (type == WP_PARQUET_FIXED && (length < 1 || length > INT32_MAX)))
        return false;
    field->type = (int)type;
    field->width = type == WP_PARQUET_FIXED ? length : (const uint8_t[]){1, 4, 8, 12, 4, 8, 0}[type];
    field->column_count = 1;
    if (!suits_type(field)) field->meaning = WP_FIELD_PLAIN;
    return true;
}

/* Older writers left out a level of lists, and the format has rules that tell their files apart. */
static void finish_group(WpParquetField *field)
{
    WpParquetField *child = field + 1;
    if (wp_field_is_leaf(field) || child->size + 1 != field->size || child->repetition != WP_PARQUET_REPEATED)
        field->meaning = WP_FIELD_STRUCT;
    if (field->meaning == WP_FIELD_STRUCT || child->meaning != WP_FIELD_STRUCT) {
        if (field->meaning == WP_FIELD_MAP) field->meaning = WP_FIELD_WRAPPER;
        return;
    }
    unsigned members = 0;
    WP_FOR_EACH_CHILD(member, child)
    members++;
    if (field->meaning == WP_FIELD_MAP && members == 2) {
        child->meaning = WP_FIELD_ENTRY;
        return;
    }
    field->meaning = WP_FIELD_WRAPPER;
    g_autofree char *tuple = g_strconcat(field->name, "_tuple", NULL);
    if (members == 1 && child[1].repetition != WP_PARQUET_REPEATED && !g_str_equal(child->name, "array") &&
        !g_str_equal(child->name, tuple))
        child->meaning = WP_FIELD_WRAPPER;
}

/* Appends the next element of the schema, and its descendants. The vector has room for them all. */
static bool take_field(WpParquetMetadata *self, const WpThrift *elements, const WpParquetField *parent, unsigned depth)
{
    const size_t number = self->fields.count;
    const WpThrift *element = wp_thrift_item(elements, number);
    const int64_t repetition = parent ? wp_thrift_integer(element, ELEMENT_REPETITION) : WP_PARQUET_REQUIRED,
                  children = wp_thrift_integer(element, ELEMENT_CHILDREN);
    if (!element || depth > WP_PARQUET_DEPTH_MAX || repetition < 0 || repetition > WP_PARQUET_REPEATED) return false;
    WpParquetField *field = &self->fields.items[self->fields.count++];
    *field = (WpParquetField){.name = text_of(element, ELEMENT_NAME), .repetition = (int)repetition, .size = 1};
    wp_json_add_string(&field->as_member, wp_span_of_text(field->name));
    wp_bytes_add_byte(&field->as_member, ':');
    if (parent) {
        field->definition = parent->definition + (repetition != WP_PARQUET_REQUIRED);
        field->depth = parent->depth + (repetition == WP_PARQUET_REPEATED);
        field->column = parent->column + parent->column_count;
        take_converted_type(field, element);
        take_logical_type(field, wp_thrift_item(wp_thrift_field(element, ELEMENT_LOGICAL_TYPE), 0));
    }
    if (children <= 0) return !parent || finish_leaf(field, element);
    for (int64_t i = 0; i < children; i++) {
        const size_t child = self->fields.count;
        if (!take_field(self, elements, field, depth + 1)) return false;
        field->column_count += self->fields.items[child].column_count;
    }
    field->size = self->fields.count - number;
    finish_group(field);
    return true;
}

static uint64_t digest_of(const WpParquetMetadata *self)
{
    uint64_t digest = self->is_own;
    WP_FOR_EACH (field, &self->fields) {
        const uint32_t numbers[] = {field->meaning,  field->type, field->repetition, field->width,
                                    field->decimals, field->size, field->is_utc};
        digest = XXH64(numbers, sizeof numbers, XXH64(field->name, strlen(field->name), digest));
    }
    return digest;
}

static double statistic(const WpThrift *statistics, int field, int older_field, int type)
{
    const WpSpan bytes = wp_thrift_bytes(statistics, wp_thrift_field(statistics, field) ? field : older_field);
    float single = NAN;
    double value = NAN;
    if (type == WP_PARQUET_FLOAT && bytes.size == sizeof single) memcpy(&single, bytes.data, sizeof single);
    if (type == WP_PARQUET_DOUBLE && bytes.size == sizeof value) memcpy(&value, bytes.data, sizeof value);
    return type == WP_PARQUET_FLOAT ? single : value;
}

static WpColumnChunk chunk_of(const WpThrift *meta, const WpParquetField *field)
{
    /* Some writers give 0 for a dictionary that is not there, and some for the data pages of an empty column. */
    const int64_t data = wp_thrift_integer(meta, META_DATA_OFFSET),
                  dictionary = wp_thrift_integer(meta, META_DICTIONARY_OFFSET);
    const WpThrift *statistics = wp_thrift_field(meta, META_STATISTICS),
                   *box = wp_thrift_field(wp_thrift_field(meta, META_GEO_STATISTICS), 1);
    WpColumnChunk chunk = {.offset = dictionary > 0 && (dictionary < data || !data) ? dictionary : data,
                           .size = wp_thrift_integer(meta, META_COMPRESSED_SIZE),
                           .values = wp_thrift_integer(meta, META_VALUES),
                           .codec = (int)wp_thrift_integer(meta, META_CODEC),
                           .least = {statistic(statistics, STATISTICS_MIN, STATISTICS_OLD_MIN, field->type), NAN},
                           .most = {statistic(statistics, STATISTICS_MAX, STATISTICS_OLD_MAX, field->type), NAN}};
    for (int axis = 0; axis < 2; axis++) {
        const WpThrift *least = wp_thrift_field(box, 1 + 2 * axis), *most = wp_thrift_field(box, 2 + 2 * axis);
        if (least) chunk.least[axis] = least->real;
        if (most) chunk.most[axis] = most->real;
    }
    return chunk;
}

static bool refuse_footer(GError **error)
{
    return wp_fail(error, WP_ERROR_DAMAGED, "the Parquet footer is damaged");
}

static bool refuse_encryption(GError **error)
{
    return wp_fail(error, WP_ERROR_INVALID, "Waypost does not read Parquet with encryption: write it again without");
}

static bool take_group(WpParquetMetadata *self, const WpThrift *group, uint64_t file_size, GError **error)
{
    const WpThrift *columns = wp_thrift_field(group, GROUP_COLUMNS);
    const int64_t rows = wp_thrift_integer(group, GROUP_ROWS);
    if (wp_thrift_count(columns) != self->fields.items->column_count || rows < 0 || rows > UINT32_MAX)
        return refuse_footer(error);
    if (!rows || !wp_thrift_count(columns)) return true;
    WpColumnChunk *chunks = g_new(WpColumnChunk, columns->count);
    wp_vector_push(&self->groups, (WpParquetGroup){rows, chunks});
    WP_FOR_EACH (field, &self->fields) {
        if (!wp_field_is_leaf(field)) continue;
        const WpThrift *column = &columns->items[field->column];
        if (wp_thrift_field(column, CHUNK_CRYPTO)) return refuse_encryption(error);
        if (wp_thrift_bytes(column, CHUNK_FILE_PATH).size)
            return wp_fail(error, WP_ERROR_INVALID,
                           "Waypost does not read Parquet with columns in other files: name the folder of its parts");
        const WpColumnChunk chunk = chunks[field->column] = chunk_of(wp_thrift_field(column, CHUNK_META), field);
        if (chunk.offset > file_size || chunk.size > file_size - chunk.offset || chunk.values > INT64_MAX ||
            chunk.values < (uint64_t)rows)
            return refuse_footer(error);
    }
    return true;
}

static bool take_footer(WpParquetMetadata *self, const WpThrift *footer, uint64_t file_size, GError **error)
{
    const WpThrift *elements = wp_thrift_field(footer, FILE_SCHEMA), *groups = wp_thrift_field(footer, FILE_ROW_GROUPS),
                   *notes = wp_thrift_field(footer, FILE_KEY_VALUES);
    (void)wp_vector_reserve(&self->fields, wp_thrift_count(elements));
    if (!take_field(self, elements, NULL, 0)) return refuse_footer(error);
    if (self->fields.items->column_count > WP_PARQUET_COLUMNS_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "the Parquet file has over %d columns, which is the limit",
                       WP_PARQUET_COLUMNS_MAX);
    self->is_own = wp_span_starts_with(wp_thrift_bytes(footer, FILE_CREATED_BY), "waypost ");
    self->schema_digest = digest_of(self);
    self->notes = json_object();
    for (uint32_t i = 0; i < wp_thrift_count(notes); i++) {
        g_autofree char *key = text_of(&notes->items[i], 1), *value = text_of(&notes->items[i], 2);
        json_object_set_new(self->notes, key, json_string(value));
    }
    for (uint32_t i = 0; i < wp_thrift_count(groups); i++)
        if (!take_group(self, &groups->items[i], file_size, error)) return false;
    return true;
}

bool wp_parquet_metadata_read(WpParquetMetadata *self, const WpParquetInput *input, GError **error)
{
    g_auto(WpBytes) buffer = {0};
    WpSpan bytes;
    if (input->size < TAIL_SIZE + strlen(WP_PARQUET_MAGIC)) return refuse_footer(error);
    if (!wp_parquet_input_read(input, input->size - TAIL_SIZE, TAIL_SIZE, &buffer, &bytes, error)) return false;
    const size_t size = wp_load_u32(bytes.data);
    if (wp_span_starts_with(wp_span_after(bytes, 4), ENCRYPTED_MAGIC)) return refuse_encryption(error);
    if (!wp_span_starts_with(wp_span_after(bytes, 4), WP_PARQUET_MAGIC))
        return wp_fail(error, WP_ERROR_DAMAGED, "it has no Parquet footer: it is cut short, or is not Parquet");
    if (size > input->size - TAIL_SIZE) return refuse_footer(error);
    if (size > WP_PARQUET_FOOTER_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "the Parquet footer is over the limit of 64 MiB: split the file");
    if (!wp_parquet_input_read(input, input->size - TAIL_SIZE - size, size, &buffer, &bytes, error)) return false;
    g_auto(WpThrift) footer = {0};
    size_t room = WP_COMPACT_VALUES_MAX;
    if (wp_compact_read(&bytes, &footer, &room)) return take_footer(self, &footer, input->size, error);
    return room ? refuse_footer(error)
                : wp_fail(error, WP_ERROR_TOO_LARGE,
                          "the Parquet footer has over %d entries, which is the limit: write larger row groups",
                          WP_COMPACT_VALUES_MAX);
}
