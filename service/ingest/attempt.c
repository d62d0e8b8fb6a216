#include "ingest/attempt.h"

bool wp_attempt_decline(const WpReadContext *input, const char *reason, GError **error)
{
    input->update.attempt->is_declined = true;
    return wp_fail(error, WP_ERROR_CONFLICT, "it needs a whole version, since %s", reason);
}

bool wp_attempt_check_size(const WpReadContext *input, uint64_t size, GError **error)
{
    return size <= input->update.attempt->room || wp_attempt_decline(input, "it is too large for the log", error);
}

bool wp_row_differs(const WpChangedRow *row, const WpHit *stored, WpBytes *tags)
{
    if (!stored->batch || row->is_removed) return stored->batch || !row->is_removed;
    const WpPlaceView old = wp_batch_place(stored->batch, stored->row, tags);
    return wp_place_digest(&old) != wp_place_digest(&row->place);
}

bool wp_attempt_add_row(const WpReadContext *input, const WpChangedRow *row, const WpHit *stored, GError **error)
{
    WpNewChange *change = &input->update.attempt->change;
    wp_new_change_add_row(change, row, stored->batch != NULL);
    return wp_attempt_check_size(input, wp_new_change_size(change), error);
}
