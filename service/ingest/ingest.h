/* The reading side of an import: read, sort, encode and send. */
#pragma once
#include "base/source.h"
#include "cluster/redis/messages.h"
#include "model/progress.h"
#include "storage/storage.h"

/* One import. Everything is borrowed. */
typedef struct {
    const WpSite *site;
    WpTicket ticket;
    const WpSource *source;
    const json_t *options;
    const char *work_folder;
    WpProgress *progress;
    bool resumed;          /* the store may hold some of its parts */
    const char *where;     /* if set, it chooses among a table's rows */
    bool named_after_file; /* it may replace only a version from a file of the same name */
} WpImport;

/* Returns once a drain has committed. It builds the local index on the way if the site has one. */
WP_MUST_USE bool wp_pump(const WpImport *import, WpBuffer *buffer, const WpWatch *watch, GError **error);
