#include "index/segment_file.h"
#include "base/files.h"
#include <fcntl.h>
#include <sys/stat.h>

/* Change it with the layout, the hashes or the folding: files with another are rebuilt. */
#define MAGIC "WPINDEX2"

enum { ALIGNMENT = 64 };

#define ARRAY(field, count) ((WpSegmentArray){(const void **)&(field), (size_t)(count) * sizeof *(field)})
#define DICTIONARY(view, shape)                                                                                        \
    ARRAY((view).text, (shape).text_size), ARRAY((view).starts, (shape).count + 1L),                                   \
        ARRAY((view).slots, (shape).slot_count)

WpSegmentArrays wp_segment_arrays(WpSegment *segment, const WpSegmentShape *shape)
{
    WpTable *table = &segment->table;
    const size_t rows = shape->rows, terms = (size_t)shape->keys.count + shape->pairs.count + shape->items.count;
    return (WpSegmentArrays){{
        ARRAY(table->points, (rows + WP_HAVERSINE_BATCH - 1) / WP_HAVERSINE_BATCH * WP_HAVERSINE_BATCH),
        ARRAY(table->ids, rows),
        ARRAY(table->kinds, rows),
        ARRAY(table->tag_starts, rows + 1),
        ARRAY(table->tags, shape->tag_count),
        ARRAY(table->search_starts, rows + 1),
        ARRAY(table->search, shape->search_size),
        DICTIONARY(table->keys, shape->keys),
        DICTIONARY(table->pairs, shape->pairs),
        ARRAY(table->pair_facts, shape->pairs.count),
        DICTIONARY(segment->items, shape->items),
        ARRAY(segment->bounds, segment->level_starts[segment->levels]),
        ARRAY(segment->posting_starts, terms + 1),
        ARRAY(segment->postings, shape->posting_count),
        ARRAY(segment->grams, wp_segment_gram_words(shape->rows)),
        ARRAY(segment->common_pairs, shape->common_count),
    }};
}

static size_t padding_after(size_t size)
{
    return -size % ALIGNMENT;
}

static uint32_t header_crc32(const WpSegmentHeader *header)
{
    return wp_crc32(0, (WpSpan){(const char *)header, offsetof(WpSegmentHeader, header_crc32)});
}

void wp_segment_lay_out(WpSegment *segment)
{
    uint32_t nodes = ((segment->table.rows - 1) >> WP_LEAF_BITS) + 1;
    for (segment->levels = 1;; segment->levels++, nodes = ((nodes - 1) >> WP_FANOUT_BITS) + 1) {
        segment->level_starts[segment->levels] = segment->level_starts[segment->levels - 1] + nodes;
        if (nodes == 1) return;
    }
}

static WpDictionaryShape shape_of(const WpDictionary *view)
{
    return (WpDictionaryShape){view->count, view->slot_count, view->seed, view->starts[view->count]};
}

static WpDictionary view_of(WpDictionaryShape shape)
{
    return (WpDictionary){.count = shape.count, .slot_count = shape.slot_count, .seed = shape.seed};
}

static WpSegmentShape measure(const WpSegment *segment)
{
    const WpTable *table = &segment->table;
    return (WpSegmentShape){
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
}

bool wp_segment_save(const WpSegment *segment, uint32_t part_crc32, const char *path, GError **error)
{
    static const char zeros[ALIGNMENT];
    WpSegmentHeader header = {
        .magic = MAGIC, .file_size = sizeof header, .part_crc32 = part_crc32, .shape = measure(segment)};
    const WpSegmentArrays arrays = wp_segment_arrays((WpSegment *)segment, &header.shape);
    WpSpan pieces[1 + 2 * WP_SEGMENT_ARRAYS] = {{(const char *)&header, sizeof header}};
    for (size_t i = 1; i < G_N_ELEMENTS(pieces); i++) {
        const WpSegmentArray array = arrays.of[(i - 1) / 2];
        pieces[i] = i % 2 ? (WpSpan){zeros, padding_after(header.file_size)} : (WpSpan){*array.start, array.size};
        header.file_size += pieces[i].size;
        if (pieces[i].size) header.body_crc32 = wp_crc32(header.body_crc32, pieces[i]);
    }
    header.header_crc32 = header_crc32(&header);
    /* Not durable: the checksums catch whatever a power cut leaves. */
    return wp_file_replace(path, pieces, G_N_ELEMENTS(pieces), false, error);
}

static bool header_fits(const WpSegmentHeader *header, uint64_t file_size, const WpPartInfo *part)
{
    return memcmp(header->magic, MAGIC, sizeof header->magic) == 0 && header->header_crc32 == header_crc32(header) &&
           header->file_size == file_size && header->part_crc32 == part->crc32 && header->shape.rows == part->rows;
}

uint64_t wp_segment_probe(const char *path, const WpPartInfo *part)
{
    g_auto(WpFd) fd = wp_file_open(path, O_RDONLY, NULL);
    struct stat info;
    WpSegmentHeader header;
    return fd >= 0 && fstat(fd, &info) == 0 && wp_file_read_at(fd, &header, sizeof header, 0, path, NULL) &&
                   header_fits(&header, info.st_size, part)
               ? header.file_size
               : 0;
}

WpSegment *wp_segment_open(GBytes *file, const WpPartInfo *part)
{
    const WpSpan bytes = wp_span_of_gbytes(file);
    const WpSegmentHeader *header = (const WpSegmentHeader *)bytes.data;
    if (bytes.size < sizeof *header || !header_fits(header, bytes.size, part) ||
        wp_crc32(0, wp_span_after(bytes, sizeof *header)) != header->body_crc32)
        return NULL;

    const WpSegmentShape *shape = &header->shape;
    WpSegment segment = {.table = {.rows = shape->rows,
                                   .name_key = shape->name_key,
                                   .keys = view_of(shape->keys),
                                   .pairs = view_of(shape->pairs)},
                         .items = view_of(shape->items),
                         .common_count = shape->common_count};
    wp_segment_lay_out(&segment);
    const WpSegmentArrays arrays = wp_segment_arrays(&segment, shape);
    size_t offset = sizeof *header;
    for (const WpSegmentArray *array = arrays.of; array < arrays.of + WP_SEGMENT_ARRAYS; offset += array++->size) {
        offset += padding_after(offset);
        if (offset + array->size > bytes.size) return NULL;
        *array->start = bytes.data + offset;
    }
    const WpSegmentShape measured = measure(&segment);
    if (memcmp(&measured, shape, sizeof measured) != 0 || !wp_segment_is_sound(&segment)) return NULL;
    segment.file = g_bytes_ref(file);
    return g_memdup2(&segment, sizeof segment);
}

void wp_segment_free(WpSegment *segment)
{
    g_bytes_unref(segment->file);
    g_free(segment);
}
