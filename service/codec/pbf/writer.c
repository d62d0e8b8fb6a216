/* The field numbers are those of osm.proto. */
#include "codec/pbf/writer.h"
#include "base/dictionary.h"
#include "base/varint.h"
#include <libdeflate.h>

enum { BLOCK_SIZE = 1 << 20, LISTED_BLOCK_SIZE = 16 << 10 };

enum { BLOB_HEADER_TYPE = 1, BLOB_HEADER_SIZE = 3, BLOB_RAW_SIZE = 2, BLOB_ZLIB = 3, HEADER_REQUIRED_FEATURES = 4 };
enum { BLOCK_TABLE = 1, BLOCK_GROUPS = 2, TABLE_STRINGS = 1, GROUP_NODES = 1, GROUP_WAYS = 3, GROUP_RELATIONS = 4 };
enum { OBJECT_ID = 1, OBJECT_KEYS = 2, OBJECT_VALUES = 3, OBJECT_INFO = 4, INFO_VERSION = 1 };
enum { NODE_LAT = 8, NODE_LON = 9, WAY_REFS = 8, WAY_LATS = 9, WAY_LONS = 10 };
enum { RELATION_ROLES = 8, RELATION_MEMBERS = 9, RELATION_TYPES = 10 };

/* The objects of one kind that are not written yet. */
typedef struct {
    WpDictionaryBuilder strings;
    WpBytes group;
    int64_t first_id, last_id;
} Block;

struct WpPbfWriter {
    WpFd file;
    struct libdeflate_compressor *zlib;
    bool has_header;
    Block blocks[WP_KIND_ROW];
    WpBytes message, list;
    WpBlockRanges *ranges; /* or NULL */
    WpBlockRange latest;   /* has the file, and where the latest blob lies */
};

WpPbfWriter *wp_pbf_writer_new(WpFd file)
{
    WpPbfWriter *writer = g_new0(WpPbfWriter, 1);
    writer->file = file;
    writer->zlib = libdeflate_alloc_compressor(1);
    return writer;
}

void wp_pbf_writer_free(WpPbfWriter *writer)
{
    for (Block *block = writer->blocks; block < writer->blocks + WP_KIND_ROW; block++) {
        wp_dictionary_builder_clear(&block->strings);
        wp_bytes_clear(&block->group);
    }
    wp_bytes_clear(&writer->message);
    wp_bytes_clear(&writer->list);
    libdeflate_free_compressor(writer->zlib);
    g_free(writer);
}

void wp_pbf_writer_list_blocks(WpPbfWriter *writer, WpBlockRanges *ranges, uint8_t file)
{
    writer->ranges = ranges;
    writer->latest = (WpBlockRange){.file = file, .is_sorted = true};
}

static void add_number(WpBytes *out, unsigned field, uint64_t value)
{
    wp_varint_add(out, field << 3);
    wp_varint_add(out, value);
}

static void add_bytes(WpBytes *out, unsigned field, WpSpan bytes)
{
    wp_varint_add(out, field << 3 | 2);
    wp_varint_add(out, bytes.size);
    wp_bytes_add(out, bytes.data, bytes.size);
}

/* Moves the list into the message. */
static void end_list(WpPbfWriter *writer, unsigned field)
{
    if (writer->list.size) add_bytes(&writer->message, field, wp_bytes_span(&writer->list));
    writer->list.size = 0;
}

static bool write_blob(WpPbfWriter *writer, const char *type, WpSpan content, GError **error)
{
    g_auto(WpBytes) blob = {0}, header = {0};
    g_auto(WpBytes) packed = {0};
    const size_t room = libdeflate_zlib_compress_bound(writer->zlib, content.size);
    char *out = wp_bytes_reserve(&packed, room);
    add_number(&blob, BLOB_RAW_SIZE, content.size);
    add_bytes(&blob, BLOB_ZLIB,
              (WpSpan){out, libdeflate_zlib_compress(writer->zlib, content.data, content.size, out, room)});
    wp_bytes_add_u32(&header, 0);
    add_bytes(&header, BLOB_HEADER_TYPE, wp_span_of_text(type));
    add_number(&header, BLOB_HEADER_SIZE, blob.size);
    memcpy(header.data, &(uint32_t){GUINT32_TO_BE(header.size - sizeof(uint32_t))}, sizeof(uint32_t));
    writer->latest.offset += writer->latest.size;
    writer->latest.size = header.size + blob.size;
    writer->latest.crc = wp_crc32(wp_crc32(0, wp_bytes_span(&header)), wp_bytes_span(&blob));
    return wp_file_write(writer->file, wp_bytes_span(&header), "a temporary PBF", error) &&
           wp_file_write(writer->file, wp_bytes_span(&blob), "a temporary PBF", error);
}

static bool write_block(WpPbfWriter *writer, Block *block, GError **error)
{
    g_auto(WpBytes) table = {0}, content = {0};
    add_bytes(&content, HEADER_REQUIRED_FEATURES, wp_span_of_text("OsmSchema-V0.6"));
    if (!writer->has_header && !write_blob(writer, "OSMHeader", wp_bytes_span(&content), error)) return false;
    writer->has_header = true;
    if (!block->group.size) return true;
    const WpDictionary strings = wp_dictionary_view(&block->strings);
    for (uint32_t i = 0; i < strings.count; i++)
        add_bytes(&table, TABLE_STRINGS, wp_dictionary_get(&strings, i));
    content.size = 0;
    add_bytes(&content, BLOCK_TABLE, wp_bytes_span(&table));
    add_bytes(&content, BLOCK_GROUPS, wp_bytes_span(&block->group));
    wp_dictionary_builder_clear(&block->strings);
    block->group.size = 0;
    if (!write_blob(writer, "OSMData", wp_bytes_span(&content), error)) return false;
    writer->latest.kind = block - writer->blocks;
    writer->latest.low = block->first_id;
    writer->latest.high = block->last_id;
    if (writer->ranges) wp_vector_push(writer->ranges, writer->latest);
    return true;
}

static void add_parts(WpPbfWriter *writer, WpKind kind, Block *block, const WpPbfObject *object)
{
    WP_FOR_EACH (member, &object->members)
        wp_varint_add(&writer->list, wp_dictionary_intern(&block->strings, wp_span_of_text(wp_member_role(*member))));
    end_list(writer, RELATION_ROLES);
    for (size_t i = 0; i < object->refs.count; i++)
        wp_varint_add(&writer->list, wp_zigzag_encode((int64_t)((uint64_t)object->refs.items[i] -
                                                                (i ? object->refs.items[i - 1] : 0))));
    end_list(writer, kind == WP_KIND_WAY ? WAY_REFS : RELATION_MEMBERS);
    WP_FOR_EACH (member, &object->members)
        wp_varint_add(&writer->list, *member == WP_MEMBER_NODE ? 0 : *member == WP_MEMBER_RELATION ? 2 : 1);
    end_list(writer, RELATION_TYPES);
    for (unsigned is_lon = 0; is_lon < 2; is_lon++) {
        int64_t before = 0;
        WP_FOR_EACH (point, &object->points) {
            const int64_t e7 = is_lon ? point->lon_e7 : point->lat_e7;
            wp_varint_add(&writer->list, wp_zigzag_encode(e7 - before));
            before = e7;
        }
        end_list(writer, is_lon ? WAY_LONS : WAY_LATS);
    }
}

bool wp_pbf_writer_add(WpPbfWriter *writer, WpKind kind, int64_t id, int32_t version, const WpPbfObject *object,
                       GError **error)
{
    Block *block = &writer->blocks[kind];
    if (!block->group.size) block->first_id = id;
    block->last_id = id;
    wp_dictionary_intern(&block->strings, wp_span_of_text(""));
    writer->message.size = 0;
    add_number(&writer->message, OBJECT_ID, kind == WP_KIND_NODE ? wp_zigzag_encode(id) : (uint64_t)id);
    for (unsigned is_value = 0; is_value < 2; is_value++) {
        for (WpSpan rest = wp_bytes_span(&object->tags), pair; wp_tags_next(&rest, &pair);)
            wp_varint_add(&writer->list,
                          wp_dictionary_intern(&block->strings,
                                               wp_span_of_text(pair.data + (is_value ? strlen(pair.data) + 1 : 0))));
        end_list(writer, is_value ? OBJECT_VALUES : OBJECT_KEYS);
    }
    if (version) add_number(&writer->list, INFO_VERSION, version);
    end_list(writer, OBJECT_INFO);
    if (kind == WP_KIND_NODE) {
        add_number(&writer->message, NODE_LAT, wp_zigzag_encode(object->points.items->lat_e7));
        add_number(&writer->message, NODE_LON, wp_zigzag_encode(object->points.items->lon_e7));
    } else {
        add_parts(writer, kind, block, object);
    }
    add_bytes(&block->group,
              kind == WP_KIND_NODE  ? GROUP_NODES
              : kind == WP_KIND_WAY ? GROUP_WAYS
                                    : GROUP_RELATIONS,
              wp_bytes_span(&writer->message));
    return block->group.size + block->strings.text.size < (writer->ranges ? LISTED_BLOCK_SIZE : BLOCK_SIZE) ||
           write_block(writer, block, error);
}

bool wp_pbf_writer_flush(WpPbfWriter *writer, GError **error)
{
    for (Block *block = writer->blocks; block < writer->blocks + WP_KIND_ROW; block++)
        if (!write_block(writer, block, error)) return false;
    return true;
}
