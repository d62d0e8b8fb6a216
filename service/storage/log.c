/* A log is a folder of pieces, each named by its offset. A store that can append has one, and any other has one for
 * each record. So a copy of either kind opens in both. */
#include "storage/log.h"

#include "base/text.h"
#include "base/threads.h"
#include "codec/log_record.h"

enum { NAME_DIGITS = 12 };

struct WpLog {
    WpStore *store;
    char *dataset, *folder;
    pthread_mutex_t updating; /* held while the store is read or written, and taken first */
    pthread_mutex_t mutex;    /* for those who only read `changes`, `head` and `size` */
    GPtrArray *buffers;       /* of GBytes, which the changes point into */
    WpChanges changes;
    uint32_t head;
    uint64_t size;
    uint64_t last_piece;   /* the offset of the one with the last record */
    const char *last_mark; /* of that record */
    bool is_named_durably; /* a killed writer may have left a piece whose name a power cut would lose */
};

WpLog *wp_log_new(WpStore *store, const char *dataset, const char *version)
{
    WpLog *log = g_new(WpLog, 1);
    *log = (WpLog){.store = store,
                   .dataset = g_strdup(dataset),
                   .folder = g_strdup_printf("%s/%s/log", dataset, version),
                   .updating = PTHREAD_MUTEX_INITIALIZER,
                   .mutex = PTHREAD_MUTEX_INITIALIZER,
                   .buffers = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
    return log;
}

void wp_log_free(WpLog *log)
{
    g_ptr_array_unref(log->buffers);
    wp_vector_clear(&log->changes);
    g_free(log->dataset);
    g_free(log->folder);
    g_free(log);
}

static char *piece_path(const WpLog *log, uint64_t offset)
{
    return g_strdup_printf("%s/%0*" G_GUINT64_FORMAT, log->folder, NAME_DIGITS, offset);
}

static bool refuse_damage(const WpLog *log, GError **error)
{
    return wp_fail(error, WP_ERROR_DAMAGED,
                   "%s is damaged after change %zu, at byte %" G_GUINT64_FORMAT ": restore it, cut it there to give up "
                   "the later changes, or import the file again",
                   log->folder, log->changes.count, log->size);
}

static bool are_in_sequence(size_t count, const WpChanges *changes)
{
    WP_FOR_EACH (change, changes)
        if (change->parent > count || (change->number && change->number != ++count)) return false;
    return true;
}

/* Takes the whole records from the bytes, which lie in this piece. The first `skipped` of them are known. */
static bool take_records(WpLog *log, uint64_t piece, GBytes *bytes, size_t skipped, GError **error)
{
    WP_AUTO_VECTOR WpChanges changes = {0};
    WpSpan rest = wp_span_after(wp_span_of_gbytes(bytes), skipped);
    for (bool is_first = true;; is_first = false) {
        const size_t before = rest.size;
        changes.count = 0;
        const WpRecordState state = wp_log_record_take(&rest, log->size, &changes);
        if (state == WP_RECORD_NONE) return true;
        if (state == WP_RECORD_DAMAGED || !are_in_sequence(log->changes.count, &changes))
            return refuse_damage(log, error);
        if (is_first) g_ptr_array_add(log->buffers, g_bytes_ref(bytes));
        log->last_piece = piece;
        log->last_mark = rest.data - WP_LOG_MARK_SIZE;
        WP_LOCKED(&log->mutex);
        log->size += before - rest.size;
        WP_FOR_EACH (change, &changes) {
            if (change->number) wp_vector_push(&log->changes, *change);
            log->head = change->number ? change->number : change->parent;
        }
    }
}

/* It begins with the last mark that is known, which shows that the piece is still the same. */
static bool read_rest_of_piece(WpLog *log, const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = piece_path(log, log->last_piece);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) bytes = log->store->get_range(log->store, path, log->size - log->last_piece - WP_LOG_MARK_SIZE,
                                                    SIZE_MAX, deadline, &cause);
    if (!bytes && !wp_error_is(cause, WP_ERROR_NOT_FOUND)) return wp_fail_with(error, &cause);
    if (!bytes || g_bytes_get_size(bytes) < WP_LOG_MARK_SIZE ||
        memcmp(g_bytes_get_data(bytes, NULL), log->last_mark, WP_LOG_MARK_SIZE) != 0)
        return wp_fail(error, WP_ERROR_GONE, "%s was replaced or removed while it was being read", log->folder);
    return take_records(log, log->last_piece, bytes, WP_LOG_MARK_SIZE, error);
}

bool wp_log_read(WpLog *log, const WpDeadline *deadline, GError **error)
{
    WP_LOCKED(&log->updating);
    g_auto(GStrv) names = log->store->list(log->store, log->folder, deadline, error);
    if (!names || (log->size && !read_rest_of_piece(log, deadline, error))) return false;
    wp_strv_sort(names);
    for (char **name = names; *name; name++) {
        uint64_t offset;
        if (strlen(*name) != NAME_DIGITS || !g_ascii_string_to_unsigned(*name, 10, 0, UINT64_MAX, &offset, NULL) ||
            (log->size && offset <= log->last_piece))
            continue;
        if (offset != log->size) return refuse_damage(log, error);
        g_autofree char *path = piece_path(log, offset);
        g_autoptr(GBytes) bytes = log->store->get(log->store, path, deadline, error);
        if (!bytes || !take_records(log, offset, bytes, 0, error)) return false;
    }
    return true;
}

WpLog *wp_log_open(WpStore *store, const char *dataset, const char *version, const WpDeadline *deadline, GError **error)
{
    g_autoptr(WpLog) log = wp_log_new(store, dataset, version);
    return wp_log_read(log, deadline, error) ? g_steal_pointer(&log) : NULL;
}

WpLogEnd wp_log_end(WpLog *log)
{
    WP_LOCKED(&log->mutex);
    return (WpLogEnd){.head = log->head, .count = log->changes.count, .size = log->size};
}

WpChange wp_log_change(WpLog *log, uint32_t number)
{
    WP_LOCKED(&log->mutex);
    return log->changes.items[number - 1];
}

bool wp_log_trace(WpLog *log, uint32_t from, uint32_t to, WpChanges *path)
{
    WP_LOCKED(&log->mutex);
    const WpChange *all = log->changes.items;
    size_t length = 0;
    uint32_t at = to;
    for (; at > from; at = all[at - 1].parent)
        length++;
    if (at != from) return false;
    WpChange *end = wp_vector_reserve(path, length) + length;
    for (at = to; at > from; at = all[at - 1].parent)
        *--end = all[at - 1];
    path->count += length;
    return true;
}

static bool write_record(WpLog *log, WpLease *lease, const WpChanges *changes, const WpDeadline *deadline,
                         GError **error)
{
    WpStore *store = log->store;
    WpBytes record = {0};
    if (changes->count) wp_log_record_add(&record, log->size, changes);

    g_autoptr(GBytes) bytes = wp_bytes_steal(&record);
    const WpSpan span = wp_span_of_gbytes(bytes);
    if (span.size > WP_LOG_RECORD_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "the changes are over the limit of 1 GiB");
    if (!log->is_named_durably && store->sync && !store->sync(store, log->folder, error)) return false;
    log->is_named_durably = true;

    const bool extends_piece = log->size && store->append;
    const uint64_t piece = extends_piece ? log->last_piece : log->size;
    g_autofree char *path = piece_path(log, piece);
    bool is_written = true;
    if (extends_piece)
        is_written = store->append(store, path, log->size - piece, span, error);
    else if (span.size)
        is_written = store->put_fenced(store, lease, path, span, deadline, error);
    if (!is_written) {
        log->is_named_durably = false;
        return false;
    }
    if (span.size) store->touch(store, log->dataset, deadline);
    return take_records(log, piece, bytes, 0, error);
}

bool wp_log_append(WpLog *log, WpLease *lease, WpChanges *changes, const WpDeadline *deadline, GError **error)
{
    WP_LOCKED(&log->updating);
    for (size_t i = 0; i < changes->count; i++) {
        changes->items[i].number = log->changes.count + 1 + i;
        changes->items[i].parent = i ? changes->items[i - 1].number : log->head;
    }
    return write_record(log, lease, changes, deadline, error);
}

bool wp_log_move_head(WpLog *log, WpLease *lease, uint32_t number, const WpDeadline *deadline, GError **error)
{
    WP_LOCKED(&log->updating);
    WpChange rollback = {.parent = number, .time = g_get_real_time() / G_USEC_PER_SEC};
    return write_record(log, lease, &(WpChanges){.items = &rollback, .count = number != log->head}, deadline, error);
}
