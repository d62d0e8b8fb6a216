/* A dataset's history.json: the record of which versions Waypost began, keeps and has retired. Nothing else decides
 * what may be removed. This module touches no store. */
#pragma once
#include "base/json.h"
#include "base/uptime.h"
#include "model/names.h"

enum { WP_KEEP_VERSIONS_DEFAULT = 3, WP_KEEP_VERSIONS_MAX = 1000 };

/* A version passes through these in order. */
typedef enum {
    WP_VERSION_STARTED,    /* a job is writing it; once that job's lease is free, it is abandoned */
    WP_VERSION_COMMITTING, /* the same, once the job has every part and is about to write the manifest */
    WP_VERSION_KEPT,
    WP_VERSION_RETIRED, /* it is removed after the grace period */
    WP_VERSION_STATE_END,
} WpVersionState;

/* The record of one version. */
typedef struct {
    char version[WP_ID_MAX + 1];
    char replaced[WP_ID_MAX + 1]; /* the version that was current when this one was first published, or empty */
    WpVersionState state;
    enum { WP_ORIGIN_UNKNOWN, WP_ORIGIN_IMPORT, WP_ORIGIN_UPDATE } origin;
    int64_t turn; /* counts the dataset's publications, rollbacks included; 0 if this version had none */
    WpUptime retired;
} WpHistoryEntry;

/* The record of one dataset. It starts as {0}. */
typedef struct {
    WpHistoryEntry *entries; /* the oldest first */
    size_t count;
    unsigned keep;               /* the --keep-versions that a job last gave, or 0 */
    json_t *last_file;           /* what `serve FILE` or --if-changed last imported, or NULL */
    char current[WP_ID_MAX + 1]; /* from the file CURRENT; empty if that names nothing */
    bool outdated;               /* the stored record would let a version be removed that must stay */
    bool damaged;                /* the stored record could not be parsed */
} WpHistory;

void wp_history_clear(WpHistory *history);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpHistory, wp_history_clear)

/* Leaves the history empty if the text is damaged. */
WP_MUST_USE bool wp_history_parse(WpHistory *history, WpSpan text);
GBytes *wp_history_format(const WpHistory *history);

/* The entry lasts until the history changes. NULL if the version is not on record. */
WpHistoryEntry *wp_history_find(const WpHistory *history, const char *version);

/* Whether the record shows that the version was current at some time. */
bool wp_history_was_published(const WpHistory *history, const char *version);

/* Notes that a job is about to write the version. */
void wp_history_start(WpHistory *history, const char *version);

/* Keeps a version that is not on record. It goes before the first one with a later id. */
void wp_history_adopt(WpHistory *history, const char *version);

/* Makes the version the current one. Nothing is retired. */
void wp_history_publish(WpHistory *history, const char *version);

/* Puts `copy` in the place of the current version, which it retires. The other versions keep their order and state. */
void wp_history_substitute(WpHistory *history, const char *copy, WpUptime now);

/* Retires all but the `keep` versions that were published last, the current one, the latest whole import, and the ones
 * that those two replaced. The number is remembered, and 0 stands for the one that was last given. */
void wp_history_retire(WpHistory *history, unsigned keep, WpUptime now);

/* Drops a removed version from the record. */
void wp_history_forget(WpHistory *history, const char *version);

/* Where a rollback leads by default: to the version that the current one replaced, or else to the next older one that
 * is kept. With no current version, to the last that was. NULL if there is none. */
const char *wp_history_previous(const WpHistory *history);

static inline bool wp_version_is_unfinished(WpVersionState state)
{
    return state == WP_VERSION_STARTED || state == WP_VERSION_COMMITTING;
}
