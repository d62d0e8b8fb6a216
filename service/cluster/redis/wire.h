/* The messages that carry an import through Redis. docs/architecture.md lists the keys that hold them.
 *
 * The producer sends files to the drains, first the parts and then the manifest, and the drains send acknowledgements
 * back. Each delivery of a file has a number. It is in the job's queue, or claimed by a drain that keeps a short-lived
 * key alive, or acknowledged. A delivery that is none of these is lost, whatever lost it, and its file goes again under
 * a new number. So a file may arrive twice, and no command needs to be certain of having run.
 *
 * Any client of the server could have written these values, so the parsers trust nothing. They leave their output alone
 * when they refuse. This module touches no socket. */
#pragma once
#include "base/bytes.h"
#include "model/names.h"

#define WP_REDIS_JOBS "waypost:jobs"
#define WP_REDIS_BLOCK_S "0.05"
#define WP_MANIFEST_NAME "manifest"

/* Identifies one import in Redis. Its keys begin with waypost:VERSION:. The key `ticket` holds this, and `news` holds
 * the acknowledgements. */
typedef struct {
    char job[WP_ID_MAX + 1], dataset[WP_NAME_MAX + 1], version[WP_ID_MAX + 1];
} WpTransfer;

WpTransfer wp_transfer_of(const char *job, const char *dataset, const char *version);
char *wp_transfer_key_prefix(const WpTransfer *transfer);

/* What an acknowledgement reports. */
typedef enum {
    WP_ACK_NONE,
    WP_ACK_STORED,  /* the store has all of the named part */
    WP_ACK_MISSING, /* the named file must be sent again */
    WP_ACK_COMMITTED,
    WP_ACK_FAILED, /* the text says why */
} WpAckType;

/* A drain's acknowledgement of one delivery. */
typedef struct {
    WpAckType type;
    char text[1024];
    int64_t worked_us, waited_us; /* by the drain, for this file */
    uint64_t delivery;            /* the number of the delivery that it answers, or 0 */
} WpAck;

WpAck wp_ack_of(WpAckType type, const char *text);

/* A delivery in a job's queue: "NUMBER NAME SIZE CRC". */
typedef struct {
    uint64_t number, size;
    uint32_t crc32;
    char name[WP_ID_MAX + 1];
} WpQueueEntry;

char *wp_queue_entry_format(uint64_t number, const char *name, WpSpan file);
WP_MUST_USE bool wp_queue_entry_parse(const char *line, WpQueueEntry *entry);

/* A chunk is the CRC-32 of its bytes, and then those. Appends them to the file so far, unless they are damaged, are
 * more than the entry has left, or complete a file that is not the entry's. */
WP_MUST_USE bool wp_chunk_take(const WpQueueEntry *entry, WpSpan chunk, WpBytes *file);

/* "DELIVERY TYPE WORKED_US WAITED_US TEXT" */
char *wp_ack_format(const WpAck *ack);
WP_MUST_USE bool wp_ack_parse(const char *line, WpAck *ack);

/* "VERSION DATASET JOB". All three are then safe in a path. */
WP_MUST_USE bool wp_transfer_parse(const char *line, WpTransfer *transfer);
