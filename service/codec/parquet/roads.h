/* The roads' layer as Parquet, and back. */
#pragma once
#include "codec/parquet/footer.h"
#include "codec/road.h"

/* The rows of one row group, as the pages of its columns. It starts as {0}. */
typedef struct {
    size_t rows, bytes;
    WpBytes pages[2 + WP_ROAD_COLUMNS];
    WpDictionaryBuilder tags;
    WpU32Vector tag_numbers;
    WpPageCompressor compressor;
} WpRoadGroup;

void wp_road_group_clear(WpRoadGroup *group);

void wp_road_group_add(WpRoadGroup *group, const WpRoadView *road);

/* It goes between wp_parquet_begin and wp_parquet_end, and empties the group, which has at least one row. */
void wp_parquet_add_roads(WpParquetContents *contents, WpRoadGroup *group, WpBytes *out);

/* Visits the rows of such a file in order. Any other bytes fail with WP_ERROR_DAMAGED. */
typedef bool (*WpRoadVisitor)(void *context, const WpRoadView *road, GError **error);
WP_MUST_USE bool wp_parquet_read_roads(WpSpan file, WpRoadVisitor visit, void *context, GError **error);
