/* One job's channel between the reading side and its drains: in memory, or in Redis.
 *
 * Parcels go one way, under a cap in bytes: the parts, and last the manifest. News comes back. A parcel may be lost or
 * arrive twice, so the reading side keeps its parts until it hears of the commit. Any thread may call. */
#pragma once
#include "base/bytes.h"
#include "base/deadline.h"
#include "model/names.h"

#define WP_MANIFEST_PARCEL "manifest"

typedef struct {
    char job[WP_ID_MAX + 1], dataset[WP_NAME_MAX + 1], version[WP_ID_MAX + 1];
} WpTicket;

static inline WpTicket wp_ticket_of(const char *job, const char *dataset, const char *version)
{
    WpTicket ticket = {0};
    g_strlcpy(ticket.job, job, sizeof ticket.job);
    g_strlcpy(ticket.dataset, dataset, sizeof ticket.dataset);
    g_strlcpy(ticket.version, version, sizeof ticket.version);
    return ticket;
}

typedef struct {
    char name[WP_ID_MAX + 1]; /* a cell, or WP_MANIFEST_PARCEL */
    GBytes *bytes;
    uint64_t receipt; /* set by `claim`, for the news that answers it */
} WpParcel;

typedef enum {
    WP_NEWS_NONE,
    WP_NEWS_STORED,  /* the store has all of the named part */
    WP_NEWS_MISSING, /* the named parcel must be sent again */
    WP_NEWS_COMMITTED,
    WP_NEWS_FAILED, /* the text says why */
} WpNewsType;

typedef struct {
    WpNewsType type;
    char text[1024];
    int64_t worked_us, waited_us; /* by the drain, for this parcel */
    uint64_t receipt;
} WpNews;

typedef struct WpBuffer WpBuffer;

struct WpBuffer {
    /* The reading side. `send` may take the parcel's bytes over. It waits while the buffer is full, and adds that time
     * to *waited_us; `hear` waits briefly, and may give WP_NEWS_NONE. */
    bool (*send)(WpBuffer *buffer, WpParcel *parcel, int64_t *waited_us, const WpWatch *watch, GError **error);
    bool (*hear)(WpBuffer *buffer, WpNews *news, const WpWatch *watch, GError **error);
    /* Ends the job for every drain, and drops what it left in the buffer. */
    void (*close)(WpBuffer *buffer);

    /* A drain. `claim` waits for a whole parcel, and fails with WP_ERROR_GONE once the job has ended. */
    bool (*claim)(WpBuffer *buffer, WpParcel *parcel, const WpWatch *watch, GError **error);
    void (*tell)(WpBuffer *buffer, const WpNews *news);

    void (*free)(WpBuffer *buffer);
};

static inline void wp_buffer_free(WpBuffer *buffer)
{
    buffer->free(buffer);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpBuffer, wp_buffer_free)

static inline void wp_parcel_clear(WpParcel *parcel)
{
    g_clear_pointer(&parcel->bytes, g_bytes_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpParcel, wp_parcel_clear)

/* Passes parcels by reference. One larger than the cap goes alone. */
WpBuffer *wp_memory_buffer_new(uint64_t cap);
