#include "index/walk.h"
#include "base/processor.h"

WP_WITH_AVX2 void wp_walk_bound_rows(const WpOrigin *origin, const WpSegment *restrict segment, const uint32_t *rows,
                                     uint32_t count, WpRowBounds *restrict bounds)
{
    for (uint32_t i = 0; i < (count + WP_BOX_BATCH - 1) / WP_BOX_BATCH * WP_BOX_BATCH; i++)
        bounds->boxes[i] = wp_segment_row_box(segment, rows[MIN(i, count - 1)]);
    for (uint32_t done = 0; done < count; done += WP_BOX_BATCH) {
        wp_boxes_nearest(origin, bounds->boxes + done, bounds->nearest + done);
        wp_boxes_farthest(origin, bounds->boxes + done, bounds->farthest + done);
    }
}
