/* The values that the Redis buffer keeps under its keys. Any client of that server could have written them, so the
 * readers trust nothing. They leave their output alone when they refuse. No socket is touched here. */
#pragma once
#include "cluster/redis/messages.h"

/* A sending in a job's queue: "NUMBER NAME SIZE CRC". */
typedef struct {
    uint64_t number, size;
    uint32_t crc32;
    char name[WP_ID_MAX + 1];
} WpQueueEntry;

char *wp_queue_entry_format(uint64_t number, const char *name, WpSpan parcel);
WP_MUST_USE bool wp_queue_entry_parse(const char *line, WpQueueEntry *entry);

/* A chunk is the CRC-32 of its bytes, and then those. Appends them to the parcel so far, unless they are damaged, are
 * more than the entry has left, or complete a parcel that is not the entry's. */
WP_MUST_USE bool wp_chunk_take(const WpQueueEntry *entry, WpSpan chunk, WpBytes *parcel);

/* "RECEIPT TYPE WORKED_US WAITED_US TEXT" */
char *wp_news_format(const WpNews *news);
WP_MUST_USE bool wp_news_parse(const char *line, WpNews *news);

/* "VERSION DATASET JOB". All three are then safe in a path. */
WP_MUST_USE bool wp_ticket_parse(const char *line, WpTicket *ticket);
