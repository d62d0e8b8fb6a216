/* A segment's file: a header, then each array of the WpSegment as it lies in memory. */
#include "index/segment.h"
#include "base/files.h"
#include <fcntl.h>
#include <sys/stat.h>

/* Change it with the layout, the hashes or the folding: files with another are rebuilt. */
#define MAGIC "WPINDEX2"

enum { ALIGNMENT = 64 };

typedef struct {
    uint32_t count, slot_count, seed, text_size;
} DictionaryShape;

/* The array sizes follow from these. */
typedef struct {
    char magic[8];
    uint64_t file_size;
    uint32_t part_crc32, body_crc32;
    uint32_t rows, tag_count, search_size, posting_count, common_count, name_key;
    DictionaryShape keys, pairs, items;
    uint32_t unused, header_crc32;
} Header;

typedef struct {
    const void **start;
    size_t size;
} Array;

enum { ARRAY_COUNT = 22 };

typedef struct {
    Array of[ARRAY_COUNT];
} Arrays;

#define ARRAY(field, count) ((Array){(const void **)&(field), (size_t)(count) * sizeof *(field)})
#define DICTIONARY(view, shape)                                                                                        \
    ARRAY((view).text, (shape).text_size), ARRAY((view).starts, (shape).count + 1L),                                   \
        ARRAY((view).slots, (shape).slot_count)

static Arrays arrays_of(WpSegment *segment, const Header *header)
{
    WpTable *table = &segment->table;
    const size_t rows = header->rows, terms = (size_t)header->keys.count + header->pairs.count + header->items.count;
    return (Arrays){{
        ARRAY(table->points, (rows + WP_HAVERSINE_BATCH - 1) / WP_HAVERSINE_BATCH * WP_HAVERSINE_BATCH),
        ARRAY(table->ids, rows),
        ARRAY(table->kinds, rows),
        ARRAY(table->tag_starts, rows + 1),
        ARRAY(table->tags, header->tag_count),
        ARRAY(table->search_starts, rows + 1),
        ARRAY(table->search, header->search_size),
        DICTIONARY(table->keys, header->keys),
        DICTIONARY(table->pairs, header->pairs),
        ARRAY(table->pair_facts, header->pairs.count),
        DICTIONARY(segment->items, header->items),
        ARRAY(segment->bounds, segment->level_starts[segment->levels]),
        ARRAY(segment->posting_starts, terms + 1),
        ARRAY(segment->postings, header->posting_count),
        ARRAY(segment->grams, wp_segment_gram_words(header->rows)),
        ARRAY(segment->common_pairs, header->common_count),
    }};
}

static size_t padding_after(size_t size)
{
    return -size % ALIGNMENT;
}

static uint32_t header_crc32(const Header *header)
{
    return wp_crc32(0, (WpSpan){(const char *)header, offsetof(Header, header_crc32)});
}

void wp_segment_lay_out(WpSegment *segment)
{
    uint32_t nodes = ((segment->table.rows - 1) >> WP_LEAF_BITS) + 1;
    for (segment->levels = 1;; segment->levels++, nodes = ((nodes - 1) >> WP_FANOUT_BITS) + 1) {
        segment->level_starts[segment->levels] = segment->level_starts[segment->levels - 1] + nodes;
        if (nodes == 1) return;
    }
}

static DictionaryShape shape_of(const WpDictionary *view)
{
    return (DictionaryShape){view->count, view->slot_count, view->seed, view->starts[view->count]};
}

static WpDictionary view_of(DictionaryShape shape)
{
    return (WpDictionary){.count = shape.count, .slot_count = shape.slot_count, .seed = shape.seed};
}

bool wp_segment_save(const WpSegment *segment, uint32_t part_crc32, const char *path, GError **error)
{
    static const char zeros[ALIGNMENT];
    const WpTable *table = &segment->table;
    Header header = {
        .magic = MAGIC,
        .file_size = sizeof header,
        .part_crc32 = part_crc32,
        .rows = table->rows,
        .tag_count = table->tag_starts[table->rows],
        .search_size = table->search_starts[table->rows],
        .posting_count = segment->posting_starts[table->keys.count + table->pairs.count + segment->items.count],
        .common_count = segment->common_count,
        .name_key = table->name_key,
        .keys = shape_of(&table->keys),
        .pairs = shape_of(&table->pairs),
        .items = shape_of(&segment->items),
    };
    const Arrays arrays = arrays_of((WpSegment *)segment, &header);
    WpSpan pieces[1 + 2 * ARRAY_COUNT] = {{(const char *)&header, sizeof header}};
    for (size_t i = 1; i < G_N_ELEMENTS(pieces); i++) {
        const Array array = arrays.of[(i - 1) / 2];
        pieces[i] = i % 2 ? (WpSpan){zeros, padding_after(header.file_size)} : (WpSpan){*array.start, array.size};
        header.file_size += pieces[i].size;
        if (pieces[i].size) header.body_crc32 = wp_crc32(header.body_crc32, pieces[i]);
    }
    header.header_crc32 = header_crc32(&header);
    /* Not durable: the checksums catch whatever a power cut leaves. */
    return wp_file_replace(path, pieces, G_N_ELEMENTS(pieces), false, error);
}

static bool header_fits(const Header *header, uint64_t file_size, const WpPartInfo *part)
{
    return memcmp(header->magic, MAGIC, sizeof header->magic) == 0 && header->header_crc32 == header_crc32(header) &&
           header->file_size == file_size && header->part_crc32 == part->crc32 && header->rows == part->rows;
}

uint64_t wp_segment_probe(const char *path, const WpPartInfo *part)
{
    g_auto(WpFd) fd = wp_file_open(path, O_RDONLY, NULL);
    struct stat info;
    Header header;
    return fd >= 0 && fstat(fd, &info) == 0 && wp_file_read_at(fd, &header, sizeof header, 0, path, NULL) &&
                   header_fits(&header, info.st_size, part)
               ? header.file_size
               : 0;
}

WpSegment *wp_segment_open(GBytes *file, const WpPartInfo *part)
{
    const WpSpan bytes = wp_span_of_gbytes(file);
    const Header *header = (const Header *)bytes.data;
    if (bytes.size < sizeof *header || !header_fits(header, bytes.size, part) ||
        wp_crc32(0, wp_span_after(bytes, sizeof *header)) != header->body_crc32)
        return NULL;

    WpSegment segment = {.table = {.rows = header->rows,
                                   .name_key = header->name_key,
                                   .keys = view_of(header->keys),
                                   .pairs = view_of(header->pairs)},
                         .items = view_of(header->items),
                         .common_count = header->common_count};
    wp_segment_lay_out(&segment);
    const Arrays arrays = arrays_of(&segment, header);
    size_t offset = sizeof *header;
    for (const Array *array = arrays.of; array < arrays.of + ARRAY_COUNT; offset += array++->size) {
        offset += padding_after(offset);
        if (offset + array->size > bytes.size) return NULL;
        *array->start = bytes.data + offset;
    }
    segment.file = g_bytes_ref(file);
    return g_memdup2(&segment, sizeof segment);
}

void wp_segment_free(WpSegment *segment)
{
    g_bytes_unref(segment->file);
    g_free(segment);
}
