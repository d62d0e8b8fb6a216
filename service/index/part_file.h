/* The file with one part's index: a segment for each row group, then the list of those. */
#pragma once
#include "index/build.h"
#include "index/segment.h"
#include "model/manifest.h"

/* Where one segment lies, in the file and on the globe. */
typedef struct {
    uint64_t offset, size, rows;
    WpBox box;
} WpSegmentEntry;

/* A part's file that is being written. It starts as {0}. */
typedef struct {
    WpCheckedWriter file;
    WP_VECTOR(WpSegmentEntry) entries;
    WpSegmentBuilder builder;
} WpPartWriter;

/* Where a part's file lies under the folder of all indexes. */
char *wp_part_file_path(const char *root, const char *dataset, const char *version, const char *cell);

WP_MUST_USE bool wp_part_writer_open(WpPartWriter *writer, const char *path, GError **error);

/* The batches must be the part's row groups, so that a file which is built again has the same segments. The segment is
 * valid until the batch or the writer changes, and has no id yet. */
WP_MUST_USE WpSegment *wp_part_writer_add(WpPartWriter *writer, const WpBatch *batch, GError **error);
WP_MUST_USE bool wp_part_writer_finish(WpPartWriter *writer, const WpPartInfo *part, GError **error);
void wp_part_writer_clear(WpPartWriter *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpPartWriter, wp_part_writer_clear)

/* The identity of any index file that is derived from these parts. */
uint64_t wp_index_identity(const WpPartInfo *parts, size_t count, uint64_t kind_of_file);

/* NULL unless it is this part's file, with a sound list. */
WpCheckedFile *wp_part_file_open(const char *path, const WpPartInfo *part);

/* The list of an open file. */
const WpSegmentEntry *wp_part_file_list(WpCheckedFile *file, uint32_t *count);

/* Verifies one segment. NULL if it is damaged, or does not keep to the box and the rows that are expected. */
WpSegment *wp_part_file_segment(WpCheckedFile *file, uint32_t number, WpBox box, uint64_t rows);
