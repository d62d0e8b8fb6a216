/* The records of a log. Each is one write: some changes between two copies of a mark, which holds its offset and
 * its checksum. */
#pragma once
#include "codec/change.h"

enum { WP_LOG_MARK_SIZE = 24, WP_LOG_RECORD_MAX = 1 << 30 };

/* Appends the record, which is to lie at this offset of the log. */
void wp_log_record_add(WpBytes *out, uint64_t offset, const WpChanges *changes);

/* What lies at the front of the rest of a log. */
typedef enum {
    WP_RECORD_WHOLE,
    WP_RECORD_NONE, /* nothing, or only what a crash has left of a write that never ended */
    WP_RECORD_DAMAGED
} WpRecordState;

/* `rest` goes from this offset to the end of the log, and is aligned to 8 bytes. It moves past a whole record,
 * whose changes are appended. */
WpRecordState wp_log_record_take(WpSpan *rest, uint64_t offset, WpChanges *changes);
