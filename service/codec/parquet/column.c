#include "codec/parquet/column.h"
#include "codec/parquet/compression.h"
#include "codec/thrift/compact.h"

/* A batch of Waypost's own can have 1 GiB of tags in one page. A header is small unless it has long statistics. */
enum { PAGE_MAX = (1 << 30) + (1 << 20), USUAL_HEADER = 256, HEADER_MAX = 16 << 20, HEADER_VALUES_MAX = 256 };

/* The fields of a page's header and of the structs within it, as in parquet.thrift. */
enum {
    PAGE_TYPE = 1,
    PAGE_SIZE_PLAIN = 2,
    PAGE_SIZE_PACKED = 3,
    PAGE_CRC = 4,
    PAGE_V1 = 5,
    PAGE_DICTIONARY = 7,
    PAGE_V2 = 8
};
enum { VALUE_COUNT = 1 };
enum { V1_ENCODING = 2, V1_DEFINITION_ENCODING = 3, V1_REPETITION_ENCODING = 4 };
enum { V2_ENCODING = 4, V2_DEFINITION_SIZE = 5, V2_REPETITION_SIZE = 6, V2_IS_COMPRESSED = 7 };

void wp_column_clear(WpColumnReader *self)
{
    wp_bytes_clear(&self->page);
    wp_bytes_clear(&self->dictionary_page);
    wp_bytes_clear(&self->joined);
    wp_bytes_clear(&self->levels[0]);
    wp_bytes_clear(&self->levels[1]);
    wp_vector_clear(&self->dictionary);
}

static void end(WpColumnReader *self)
{
    self->has_ended = true;
    self->repetition = self->definition = 0;
    self->left_in_chunk = self->left_in_page = 0;
    self->value = (WpSpan){0};
}

void wp_column_refuse(WpColumnReader *self)
{
    if (!self->source->failure)
        wp_error_set(&self->source->failure, WP_ERROR_DAMAGED, "the Parquet column \"%.80s\" is damaged",
                     self->field->name);
    end(self);
}

static inline bool take(WpSpan *bytes, size_t size, WpSpan *item)
{
    if (size > bytes->size) return false;
    *item = (WpSpan){bytes->data, size};
    *bytes = wp_span_after(*bytes, size);
    return true;
}

static inline bool take_sized(WpSpan *bytes, WpSpan *item)
{
    WpSpan size;
    return take(bytes, 4, &size) && take(bytes, wp_load_u32(size.data), item);
}

static bool read_header(WpColumnReader *self, WpThrift *header)
{
    WpPageSource *source = self->source;
    const uint64_t rest = source->input->size - self->offset;
    for (size_t size = USUAL_HEADER; size <= HEADER_MAX; size *= 16) {
        WpSpan bytes;
        if (!wp_parquet_input_read(source->input, self->offset, MIN(size, rest), &source->packed, &bytes,
                                   &source->failure))
            return false;
        wp_thrift_clear(header);
        if (!wp_compact_read(&bytes, header, &(size_t){HEADER_VALUES_MAX})) continue;
        self->offset += MIN(size, rest) - bytes.size;
        return true;
    }
    return false;
}

/* Empties the buffer, and lets it take so many bytes. */
static bool make_room(WpColumnReader *self, WpBytes *buffer, uint64_t size)
{
    WpPageSource *source = self->source;
    buffer->size = 0;
    if (size < buffer->capacity) return true;
    source->memory -= MIN(source->memory, buffer->capacity);
    wp_bytes_clear(buffer);
    if (source->memory + size > source->memory_max)
        return wp_fail(&source->failure, WP_ERROR_TOO_LARGE,
                       "the pages of one Parquet row group take over %" G_GUINT64_FORMAT
                       " MiB together, which is the limit: write smaller row groups, or raise --memory",
                       source->memory_max >> 20);
    /* Pages are alike in size, so doubling would waste half. */
    buffer->capacity = size + size / 16 + 1;
    buffer->data = g_malloc(buffer->capacity);
    source->memory += buffer->capacity;
    return true;
}

/* The first `plain` bytes of the page are not compressed. */
static bool read_body(WpColumnReader *self, const WpThrift *header, uint64_t plain, WpBytes *page)
{
    WpPageSource *source = self->source;
    const uint64_t size = wp_thrift_integer(header, PAGE_SIZE_PLAIN),
                   packed_size = wp_thrift_integer(header, PAGE_SIZE_PACKED);
    WpSpan packed;
    if (size > PAGE_MAX || packed_size > PAGE_MAX || plain > MIN(size, packed_size) ||
        !wp_page_check_codec(self->codec, &source->failure) ||
        !wp_page_can_hold(self->codec, packed_size - plain, size - plain) ||
        !wp_parquet_input_read(source->input, self->offset, packed_size, &source->packed, &packed, &source->failure) ||
        !make_room(self, page, size))
        return false;
    self->offset += packed_size;
    if (wp_thrift_field(header, PAGE_CRC) && (uint32_t)wp_thrift_integer(header, PAGE_CRC) != wp_crc32(0, packed))
        return false;
    wp_bytes_add(page, packed.data, plain);
    page->size = size;
    return plain == size ||
           wp_page_decompress(self->codec, wp_span_after(packed, plain), page->data + plain, size - plain);
}

static bool read_dictionary(WpColumnReader *self, const WpThrift *header)
{
    if (!read_body(self, header, 0, &self->dictionary_page)) return false;
    self->dictionary.count = 0;
    WpSpan rest = wp_bytes_span(&self->dictionary_page), text;
    for (int64_t left = wp_thrift_integer(wp_thrift_field(header, PAGE_DICTIONARY), VALUE_COUNT);
         left > 0 && !self->field->width; left--) {
        wp_vector_push(&self->dictionary, rest.data - self->dictionary_page.data);
        if (!take_sized(&rest, &text)) return false;
    }
    return true;
}

/* The oldest writers packed levels with the highest bit first. They are rewritten in today's encoding. */
static bool take_bit_packed(WpColumnReader *self, unsigned bits, WpBytes *out, WpSpan *levels)
{
    WpSpan packed;
    if (!take(&self->rest, (self->left_in_page * bits + 7) / 8, &packed)) return false;
    enum { GROUP = 8 };
    out->size = 0;
    for (size_t first = 0; first < self->left_in_page; first += GROUP) {
        uint32_t values[GROUP] = {0};
        for (size_t bit = first * bits; bit < MIN(first + GROUP, self->left_in_page) * bits; bit++)
            values[bit / bits - first] = values[bit / bits - first] << 1 | (packed.data[bit / 8] >> (7 - bit % 8) & 1);
        wp_hybrid_encode(out, values, GROUP, bits);
    }
    *levels = wp_bytes_span(out);
    return true;
}

/* Takes the repetition levels, which come first, or the definition levels. */
static bool take_levels(WpColumnReader *self, const WpThrift *details, bool is_v2, bool of_definitions)
{
    const uint32_t highest = of_definitions ? self->field->definition : self->field->depth;
    WpHybridReader *reader = of_definitions ? &self->definitions : &self->repetitions;
    *reader = (WpHybridReader){.bits = g_bit_storage(highest)};
    if (is_v2)
        return take(&self->rest, wp_thrift_integer(details, of_definitions ? V2_DEFINITION_SIZE : V2_REPETITION_SIZE),
                    &reader->rest);
    if (!highest) return true;
    return wp_thrift_integer(details, of_definitions ? V1_DEFINITION_ENCODING : V1_REPETITION_ENCODING) ==
                   WP_PARQUET_BIT_PACKED
               ? take_bit_packed(self, reader->bits, &self->levels[of_definitions], &reader->rest)
               : take_sized(&self->rest, &reader->rest);
}

static bool begin_deltas(WpColumnReader *self, WpDeltaReader *reader)
{
    return wp_delta_begin(reader, self->rest) && wp_delta_find_end(*reader, &self->rest);
}

static bool begin_values(WpColumnReader *self)
{
    const int type = self->field->type;
    self->position = self->joined.size = 0;
    self->indexes = (WpHybridReader){.bits = 1};
    self->deltas = self->prefixes = (WpDeltaReader){0};
    /* A page of nulls may have no bytes for its values. */
    const bool is_empty = !self->rest.size;
    switch (self->encoding) {
    case WP_PARQUET_PLAIN:
        return true;
    case WP_PARQUET_PLAIN_DICTIONARY:
    case WP_PARQUET_RLE_DICTIONARY:
        self->encoding = WP_PARQUET_RLE_DICTIONARY;
        if (!is_empty) self->indexes = (WpHybridReader){wp_span_after(self->rest, 1), (uint8_t)*self->rest.data};
        return self->indexes.bits <= 32 && type != WP_PARQUET_BOOLEAN;
    case WP_PARQUET_RLE:
        return type == WP_PARQUET_BOOLEAN && (is_empty || take_sized(&self->rest, &self->indexes.rest));
    case WP_PARQUET_DELTA_BINARY_PACKED:
        return (type == WP_PARQUET_INT32 || type == WP_PARQUET_INT64) &&
               (is_empty || wp_delta_begin(&self->deltas, self->rest));
    case WP_PARQUET_DELTA_LENGTH_BYTE_ARRAY:
        return type == WP_PARQUET_BYTE_ARRAY && (is_empty || begin_deltas(self, &self->deltas));
    case WP_PARQUET_DELTA_BYTE_ARRAY:
        return type >= WP_PARQUET_BYTE_ARRAY &&
               (is_empty || (begin_deltas(self, &self->prefixes) && begin_deltas(self, &self->deltas)));
    case WP_PARQUET_BYTE_STREAM_SPLIT:
        return self->field->width && type != WP_PARQUET_BOOLEAN;
    default:
        return wp_fail(&self->source->failure, WP_ERROR_INVALID,
                       "Waypost does not read the Parquet encoding number %d, which the column \"%.80s\" has",
                       self->encoding, self->field->name);
    }
}

/* A data page of version 2 never compresses its levels, and may not compress its values either. */
static uint64_t count_plain_bytes(const WpThrift *header, const WpThrift *details)
{
    if (!wp_thrift_integer(details, V2_IS_COMPRESSED)) return wp_thrift_integer(header, PAGE_SIZE_PLAIN);
    return (uint64_t)wp_thrift_integer(details, V2_DEFINITION_SIZE) +
           (uint64_t)wp_thrift_integer(details, V2_REPETITION_SIZE);
}

static bool read_data(WpColumnReader *self, const WpThrift *header, bool is_v2)
{
    const WpThrift *details = wp_thrift_field(header, is_v2 ? PAGE_V2 : PAGE_V1);
    const uint64_t count = wp_thrift_integer(details, VALUE_COUNT),
                   plain = is_v2 ? count_plain_bytes(header, details) : 0;
    if (count > MIN(self->left_in_chunk, INT32_MAX) || !read_body(self, header, plain, &self->page)) return false;
    self->left_in_chunk -= self->left_in_page = count;
    self->encoding = (int)wp_thrift_integer(details, is_v2 ? V2_ENCODING : V1_ENCODING);
    self->rest = wp_bytes_span(&self->page);
    return !count ||
           (take_levels(self, details, is_v2, false) && take_levels(self, details, is_v2, true) && begin_values(self));
}

static bool read_page(WpColumnReader *self)
{
    g_auto(WpThrift) header = {0};
    if (self->source->failure || !read_header(self, &header)) return false;
    const int64_t type = wp_thrift_integer(&header, PAGE_TYPE);
    if (type == WP_PARQUET_DATA_PAGE || type == WP_PARQUET_DATA_PAGE_V2)
        return read_data(self, &header, type == WP_PARQUET_DATA_PAGE_V2);
    return type == WP_PARQUET_DICTIONARY_PAGE && read_dictionary(self, &header);
}

static inline bool take_from_dictionary(WpColumnReader *self)
{
    const size_t width = self->field->width;
    uint32_t index;
    if (!wp_hybrid_next(&self->indexes, &index) ||
        (width ? (index + (size_t)1) * width > self->dictionary_page.size : index >= self->dictionary.count))
        return false;
    const char *at = self->dictionary_page.data + (width ? index * width : self->dictionary.items[index]);
    self->value = width ? (WpSpan){at, width} : (WpSpan){at + 4, wp_load_u32(at)};
    return true;
}

static bool take_prefixed(WpColumnReader *self)
{
    uint64_t shared, size;
    WpSpan suffix;
    if (!wp_delta_next(&self->prefixes, &shared) || !wp_delta_next(&self->deltas, &size) ||
        (uint32_t)shared > self->joined.size || !take(&self->rest, (uint32_t)size, &suffix))
        return false;
    self->joined.size = (uint32_t)shared;
    wp_bytes_add(&self->joined, suffix.data, suffix.size);
    self->value = wp_bytes_span(&self->joined);
    return !self->field->width || self->value.size == self->field->width;
}

static bool take_byte_stream_split(WpColumnReader *self)
{
    const size_t width = self->field->width, count = self->rest.size / width;
    if (self->position == count) return false;
    char *value = wp_bytes_reserve(&self->joined, width);
    for (size_t i = 0; i < width; i++)
        value[i] = self->rest.data[i * count + self->position];
    self->position++;
    self->value = (WpSpan){value, width};
    return true;
}

static bool take_rarer_value(WpColumnReader *self)
{
    self->value = (WpSpan){(const char *)&self->number, self->field->width};
    uint32_t bit;
    switch (self->encoding) {
    case WP_PARQUET_PLAIN:
        if (self->position / 8 == self->rest.size) return false;
        self->number = wp_bits_at(self->rest, self->position++, 1);
        return true;
    case WP_PARQUET_RLE:
        if (!wp_hybrid_next(&self->indexes, &bit)) return false;
        self->number = bit;
        return true;
    case WP_PARQUET_DELTA_BINARY_PACKED:
        return wp_delta_next(&self->deltas, &self->number);
    case WP_PARQUET_DELTA_LENGTH_BYTE_ARRAY:
        return wp_delta_next(&self->deltas, &self->number) && take(&self->rest, (uint32_t)self->number, &self->value);
    case WP_PARQUET_DELTA_BYTE_ARRAY:
        return take_prefixed(self);
    default:
        return take_byte_stream_split(self);
    }
}

static inline bool take_value(WpColumnReader *self)
{
    const WpParquetField *field = self->field;
    if (self->encoding == WP_PARQUET_RLE_DICTIONARY) return take_from_dictionary(self);
    if (self->encoding != WP_PARQUET_PLAIN || field->type == WP_PARQUET_BOOLEAN) return take_rarer_value(self);
    return field->width ? take(&self->rest, field->width, &self->value) : take_sized(&self->rest, &self->value);
}

/* False at the end of the column. */
static bool find_entries(WpColumnReader *self)
{
    /* A row has asked for more than there is. */
    if (self->has_ended) wp_column_refuse(self);
    while (!self->left_in_page && self->left_in_chunk)
        if (!read_page(self)) wp_column_refuse(self);
    if (!self->left_in_page) end(self);
    return self->left_in_page;
}

void wp_column_move(WpColumnReader *self)
{
    if (G_UNLIKELY(!self->left_in_page) && !find_entries(self)) return;
    const WpParquetField *field = self->field;
    self->left_in_page--;
    if (G_UNLIKELY(
            (field->depth && !wp_hybrid_next(&self->repetitions, &self->repetition)) ||
            (field->definition && !wp_hybrid_next(&self->definitions, &self->definition)) ||
            (self->definition >= field->definition && (self->definition > field->definition || !take_value(self)))))
        wp_column_refuse(self);
}

void wp_column_open(WpColumnReader *self, WpPageSource *source, const WpParquetField *field, const WpColumnChunk *chunk)
{
    end(self);
    self->has_ended = false;
    self->source = source;
    self->field = field;
    self->offset = chunk->offset;
    self->left_in_chunk = chunk->values;
    self->codec = chunk->codec;
    self->dictionary.count = self->dictionary_page.size = 0;
    wp_column_move(self);
}
