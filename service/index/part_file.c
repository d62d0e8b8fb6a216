#include "index/part_file.h"
#include "index/segment_file.h"
#include <xxhash.h>

/* Raise it with any change to the layouts, the hashes, the folding or the ranking: older files are then rebuilt. */
enum { INDEX_REVISION = 15 };

char *wp_part_file_path(const char *root, const char *dataset, const char *version, const char *cell)
{
    return g_strdup_printf("%s/%s/%s/%s.idx", root, dataset, version, cell);
}

uint64_t wp_index_identity(const WpPartInfo *parts, size_t count, uint64_t kind_of_file)
{
    uint64_t identity =
        XXH64((uint64_t[]){INDEX_REVISION, wp_categories_checksum()}, 2 * sizeof(uint64_t), kind_of_file);
    for (size_t i = 0; i < count; i++)
        identity = XXH64((uint64_t[]){parts[i].crc32, parts[i].rows}, 2 * sizeof(uint64_t), identity);
    return identity;
}

bool wp_part_writer_open(WpPartWriter *writer, const char *path, GError **error)
{
    return wp_checked_writer_open(&writer->file, path, error);
}

WpSegment *wp_part_writer_add(WpPartWriter *writer, const WpBatch *batch, GError **error)
{
    if (writer->entries.count == WP_PART_SEGMENTS_MAX) {
        wp_error_set(error, WP_ERROR_TOO_LARGE,
                     "one part has over %d row groups, which is the limit: fewer places may lie on one spot",
                     WP_PART_SEGMENTS_MAX);
        return NULL;
    }
    WpSegment *segment = wp_segment_build(&writer->builder, batch);
    WpSegmentEntry entry = {.offset = writer->file.size,
                            .rows = batch->rows,
                            .box = *wp_tree_node_bounds(segment, wp_segment_root(segment))};
    if (!wp_segment_write(segment, &writer->file, error)) return NULL;
    entry.size = writer->file.size - entry.offset;
    wp_vector_push(&writer->entries, entry);
    return segment;
}

bool wp_part_writer_finish(WpPartWriter *writer, const WpPartInfo *part, GError **error)
{
    const uint64_t count = writer->entries.count;
    uint64_t rows = 0;
    WP_FOR_EACH (entry, &writer->entries)
        rows += entry->rows;
    if (rows != part->rows)
        return wp_fail(error, WP_ERROR_DAMAGED, "part %s has %" G_GUINT64_FORMAT " rows, and the manifest says %u",
                       part->cell, rows, part->rows);
    return wp_checked_write(&writer->file, WP_SPAN_OF_VECTOR(&writer->entries), error) &&
           wp_checked_write(&writer->file, (WpSpan){(const char *)&count, sizeof count}, error) &&
           wp_checked_writer_finish(&writer->file, wp_index_identity(part, 1, 'p'), error);
}

void wp_part_writer_clear(WpPartWriter *writer)
{
    wp_checked_writer_clear(&writer->file);
    wp_vector_clear(&writer->entries);
    wp_segment_builder_clear(&writer->builder);
}

const WpSegmentEntry *wp_part_file_list(WpCheckedFile *file, uint32_t *count)
{
    const uint64_t *footer = WP_CHECKED_FOOTER(file, uint64_t);
    *count = footer && *footer <= WP_PART_SEGMENTS_MAX ? *footer : 0;
    return WP_CHECKED_ARRAY(file, WpSegmentEntry, file->size - sizeof *footer - *count * sizeof(WpSegmentEntry),
                            *count);
}

WpCheckedFile *wp_part_file_open(const char *path, const WpPartInfo *part)
{
    g_autoptr(WpCheckedFile) file = wp_checked_file_open(path, wp_index_identity(part, 1, 'p'));
    uint32_t count = 0;
    const WpSegmentEntry *entries = file ? wp_part_file_list(file, &count) : NULL;
    uint64_t rows = 0;
    for (uint32_t i = 0; entries && i < count; i++) {
        if (entries[i].rows > WP_SEGMENT_ROWS_MAX || entries[i].offset % WP_SEGMENT_ALIGNMENT ||
            wp_box_is_empty(entries[i].box) || !wp_box_contains(wp_part_bounds(part), entries[i].box))
            return NULL;
        rows += entries[i].rows;
    }
    return rows == part->rows ? g_steal_pointer(&file) : NULL;
}

WpSegment *wp_part_file_segment(WpCheckedFile *file, uint32_t number, WpBox box, uint64_t rows)
{
    uint32_t count;
    const WpSegmentEntry *entries = wp_part_file_list(file, &count);
    const char *bytes = number < count ? wp_checked_read(file, entries[number].offset, entries[number].size) : NULL;
    g_autofree WpSegment *segment =
        bytes ? wp_segment_open((WpSpan){bytes, entries[number].size}, file->is_trusted) : NULL;
    return segment && segment->batch.rows == rows &&
                   wp_box_contains(box, *wp_tree_node_bounds(segment, wp_segment_root(segment)))
               ? g_steal_pointer(&segment)
               : NULL;
}
