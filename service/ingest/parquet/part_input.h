/* The bytes of one Parquet file of a source. A remote row group is fetched in a few large requests, and not by pages.
 */
#pragma once
#include "base/source.h"
#include "codec/parquet/metadata.h"

/* One thread's state. It starts as WP_PART_INPUT_OF(...), and must not move once it is open. */
typedef struct {
    const WpSource *source;
    const char *work_folder;
    WpFd copy; /* of the bytes from `first` to `end` */
    uint64_t first, end;
    const WpSourcePart *part; /* NULL for a source that is one local file */
    WpParquetInput bytes;
} WpPartInput;

#define WP_PART_INPUT_OF(the_source, folder)                                                                           \
    ((WpPartInput){.source = (the_source), .work_folder = (folder), .copy = -1})

void wp_part_input_open(WpPartInput *input, size_t part);
void wp_part_input_clear(WpPartInput *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpPartInput, wp_part_input_clear)

/* The stretch of the file that has the group's columns. */
void wp_parquet_group_range(const WpParquetGroup *group, size_t columns, uint64_t *first, uint64_t *end);

/* Gets ready for the reading of a row group. */
WP_MUST_USE bool wp_part_input_fetch(WpPartInput *input, const WpParquetGroup *group, size_t columns, GError **error);

/* Always false. Puts the part's name before the error, and makes damage the fault of the input. */
bool wp_part_input_explain(const WpPartInput *input, GError **error);
