/* The messages that carry an import through Redis. docs/cluster.md lists the keys that hold them.
 *
 * The producer sends files to the drains, first the parts and then the manifest, and the drains send acknowledgements
 * back. Each sending of a file has a number. It is in the job's queue, or claimed by a drain that keeps a short-lived
 * key alive, or acknowledged. A sending that is none of these is lost, whatever lost it, and its file goes again under
 * a new number. So a file may arrive twice, and no command needs to be certain of having run.
 *
 * Any client of the server could have written these values, so the parsers trust nothing. They leave their output alone
 * when they refuse. This module touches no socket. */
#pragma once
#include "base/bytes.h"
#include "model/names.h"

#define WP_REDIS_JOBS "waypost:jobs"
#define WP_REDIS_BLOCK_S "0.05"
#define WP_MANIFEST_PARCEL "manifest"

/* Names one import's passage through Redis. Its keys begin with waypost:VERSION:. */
typedef struct {
    char job[WP_ID_MAX + 1], dataset[WP_NAME_MAX + 1], version[WP_ID_MAX + 1];
} WpTicket;

WpTicket wp_ticket_of(const char *job, const char *dataset, const char *version);
char *wp_ticket_key_prefix(const WpTicket *ticket);

typedef enum {
    WP_NEWS_NONE,
    WP_NEWS_STORED,  /* the store has all of the named part */
    WP_NEWS_MISSING, /* the named file must be sent again */
    WP_NEWS_COMMITTED,
    WP_NEWS_FAILED, /* the text says why */
} WpNewsType;

/* A drain's acknowledgement of one sending. */
typedef struct {
    WpNewsType type;
    char text[1024];
    int64_t worked_us, waited_us; /* by the drain, for this file */
    uint64_t sending;             /* the number of the sending that it answers, or 0 */
} WpNews;

WpNews wp_news_of(WpNewsType type, const char *text);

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

/* "SENDING TYPE WORKED_US WAITED_US TEXT" */
char *wp_news_format(const WpNews *news);
WP_MUST_USE bool wp_news_parse(const char *line, WpNews *news);

/* "VERSION DATASET JOB". All three are then safe in a path. */
WP_MUST_USE bool wp_ticket_parse(const char *line, WpTicket *ticket);
