/* The log of the changes to one version, and a copy of it in memory. Each change builds on an earlier one or on the
 * version itself, so after a rollback they form a tree. The head is the current one. Any thread may call. */
#pragma once
#include "codec/change.h"
#include "storage/store.h"

typedef struct WpLog WpLog;

/* It reads nothing yet, and borrows the store. */
WpLog *wp_log_new(WpStore *store, const char *dataset, const char *version);
void wp_log_free(WpLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpLog, wp_log_free)

/* Reads what is new in the store. It fails with WP_ERROR_GONE if what it read before is no longer there, as after a
 * backup was restored. */
WP_MUST_USE bool wp_log_read(WpLog *log, const WpDeadline *deadline, GError **error);

/* Makes a log and reads it. */
WP_MUST_USE WpLog *wp_log_open(WpStore *store, const char *dataset, const char *version, const WpDeadline *deadline,
                               GError **error);

/* How far a log has been read. */
typedef struct {
    uint32_t head; /* the number of the current change, or 0 for the version itself */
    uint32_t count;
    uint64_t size;
} WpLogEnd;

WpLogEnd wp_log_end(WpLog *log);

/* The number is from 1 to the count. Here and below, sections live as long as the log. */
WpChange wp_log_change(WpLog *log, uint32_t number);

/* Appends the changes that lead from one to another, in order. If `to` does not build on `from`, it returns false, and
 * appends nothing. Every change builds on 0. */
bool wp_log_trace(WpLog *log, uint32_t from, uint32_t to, WpChanges *path);

/* These two are for the holder of the dataset's lease, who has read the log since taking that. They return once all
 * of the log is durable. The first puts the changes, which may be none, after the head, and numbers them. */
WP_MUST_USE bool wp_log_append(WpLog *log, WpLease *lease, WpChanges *changes, const WpDeadline *deadline,
                               GError **error);
WP_MUST_USE bool wp_log_move_head(WpLog *log, WpLease *lease, uint32_t number, const WpDeadline *deadline,
                                  GError **error);
