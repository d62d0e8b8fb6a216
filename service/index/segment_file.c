#include "index/segment_file.h"
#include "base/files.h"
#include <fcntl.h>
#include <sys/stat.h>

/* Change it with the layout, the hashes or the folding: files with another are rebuilt. */
#define MAGIC "WPINDEX6"

enum { ALIGNMENT = 64 };

#define ARRAY(field, count) ((WpSegmentArray){(const void **)&(field), (size_t)(count) * sizeof *(field)})
#define DICTIONARY(view, sizes)                                                                                        \
    ARRAY((view).text, (sizes).text_size), ARRAY((view).starts, (sizes).count + 1L),                                   \
        ARRAY((view).slots, (sizes).slot_count)

WpSegmentArrays wp_segment_arrays(WpSegment *segment, const WpSegmentSizes *sizes)
{
    WpBatch *batch = &segment->batch;
    const size_t rows = sizes->rows,
                 terms = (size_t)sizes->keys.count + sizes->pairs.count + sizes->items.count + sizes->category_terms;
    return (WpSegmentArrays){
        .of = {
            ARRAY(batch->points, (rows + WP_HAVERSINE_BATCH - 1) / WP_HAVERSINE_BATCH * WP_HAVERSINE_BATCH),
            ARRAY(batch->ids, rows),
            ARRAY(batch->kinds, rows),
            ARRAY(batch->tag_starts, rows + 1),
            ARRAY(batch->tags, sizes->tag_count),
            ARRAY(batch->search_starts, rows + 1),
            ARRAY(batch->search, sizes->search_size),
            ARRAY(batch->shape_starts, rows + 1),
            ARRAY(batch->shapes, sizes->shape_words),
            ARRAY(batch->row_key_starts, rows + 1),
            ARRAY(batch->row_keys, sizes->row_keys_size),
            ARRAY(batch->category_starts, rows + 1),
            ARRAY(batch->categories, sizes->category_count),
            DICTIONARY(batch->keys, sizes->keys),
            DICTIONARY(batch->pairs, sizes->pairs),
            ARRAY(batch->pair_info, sizes->pairs.count),
            DICTIONARY(segment->items, sizes->items),
            ARRAY(segment->bounds, segment->level_starts[segment->levels]),
            ARRAY(segment->posting_starts, terms + 1),
            ARRAY(segment->postings, sizes->posting_count),
            ARRAY(segment->grams, wp_segment_gram_words(sizes->rows)),
            ARRAY(segment->words.text, sizes->word_text_size),
            ARRAY(segment->words.starts, sizes->word_count + 1L),
            ARRAY(segment->words.pair_starts, sizes->word_count + 1L),
            ARRAY(segment->words.pairs, sizes->word_pair_count),
            ARRAY(segment->common_pairs, sizes->common_count),
            ARRAY(segment->rows_by_id, rows),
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
    uint32_t nodes = ((segment->batch.rows - 1) >> WP_LEAF_BITS) + 1;
    for (segment->levels = 1;; segment->levels++, nodes = ((nodes - 1) >> WP_FANOUT_BITS) + 1) {
        segment->level_starts[segment->levels] = segment->level_starts[segment->levels - 1] + nodes;
        if (nodes == 1) return;
    }
}

static WpDictionarySizes sizes_of(const WpDictionary *view)
{
    return (WpDictionarySizes){.count = view->count,
                               .slot_count = view->slot_count,
                               .seed = view->seed,
                               .text_size = view->starts[view->count]};
}

static WpDictionary view_of(WpDictionarySizes sizes)
{
    return (WpDictionary){.count = sizes.count, .slot_count = sizes.slot_count, .seed = sizes.seed};
}

static WpSegmentSizes measure(const WpSegment *segment)
{
    const WpBatch *batch = &segment->batch;
    return (WpSegmentSizes){
        .rows = batch->rows,
        .tag_count = batch->tag_starts[batch->rows],
        .search_size = batch->search_starts[batch->rows],
        .posting_count = segment->posting_starts[wp_segment_tag_terms(segment) + segment->category_terms],
        .shape_words = batch->shape_starts[batch->rows],
        .category_count = batch->category_starts[batch->rows],
        .category_terms = segment->category_terms,
        .row_keys_size = batch->row_key_starts[batch->rows],
        .word_count = segment->words.count,
        .word_text_size = segment->words.starts[segment->words.count],
        .word_pair_count = segment->words.pair_starts[segment->words.count],
        .common_count = segment->common_count,
        .name_key = batch->name_key,
        .keys = sizes_of(&batch->keys),
        .pairs = sizes_of(&batch->pairs),
        .items = sizes_of(&segment->items),
    };
}

bool wp_segment_save(const WpSegment *segment, uint32_t part_crc32, const char *path, GError **error)
{
    static const char zeros[ALIGNMENT];
    WpSegmentHeader header = {.magic = MAGIC,
                              .file_size = sizeof header,
                              .part_crc32 = part_crc32,
                              .sizes = measure(segment),
                              .categories_checksum = wp_categories_checksum()};
    const WpSegmentArrays arrays = wp_segment_arrays((WpSegment *)segment, &header.sizes);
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
           header->file_size == file_size && header->part_crc32 == part->crc32 && header->sizes.rows == part->rows &&
           header->categories_checksum == wp_categories_checksum();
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

    const WpSegmentSizes *sizes = &header->sizes;
    WpSegment segment = {.batch = {.rows = sizes->rows,
                                   .name_key = sizes->name_key,
                                   .keys = view_of(sizes->keys),
                                   .pairs = view_of(sizes->pairs)},
                         .items = view_of(sizes->items),
                         .common_count = sizes->common_count,
                         .category_terms = sizes->category_terms,
                         .words = {.count = sizes->word_count}};
    wp_segment_lay_out(&segment);
    const WpSegmentArrays arrays = wp_segment_arrays(&segment, sizes);
    size_t offset = sizeof *header;
    for (const WpSegmentArray *array = arrays.of; array < arrays.of + WP_SEGMENT_ARRAYS; offset += array++->size) {
        offset += padding_after(offset);
        if (offset + array->size > bytes.size) return NULL;
        *array->start = bytes.data + offset;
    }
    const WpSegmentSizes measured = measure(&segment);
    if (memcmp(&measured, sizes, sizeof measured) != 0 || !wp_segment_is_sound(&segment)) return NULL;
    segment.file = g_bytes_ref(file);
    return g_memdup2(&segment, sizeof segment);
}

void wp_segment_free(WpSegment *segment)
{
    g_bytes_unref(segment->file);
    g_free(segment);
}
