#include "index/segment.h"

uint16_t wp_all_rows[WP_SEGMENT_ROWS_MAX];

__attribute__((constructor)) static void number_rows(void)
{
    for (size_t row = 0; row < WP_SEGMENT_ROWS_MAX; row++)
        wp_all_rows[row] = row;
}
