#include "jobs/feed/replication_state.h"

enum { STATE_MAX = 64 << 10 };

bool wp_replication_fetch(const WpFeedRun *run, int64_t number, const char *ending, const char *path, uint64_t size_max,
                          GError **error)
{
    const int n = (int)number;
    g_autofree char *name = n < 0
                                ? g_strdup(ending)
                                : g_strdup_printf("%03d/%03d/%03d.%s", n / 1000000, n / 1000 % 1000, n % 1000, ending),
                    *url = wp_url_in_folder(run->feed->url, name);
    g_auto(WpDownload) download = {.url = url, .path = path, .size_max = size_max};
    return wp_download(&run->settings->importer->fetch, &download, run->deadline, error);
}

/* It is a Java properties file, in which a backslash stands before each colon. */
static char *property_of(GBytes *file, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("^%s\\s*=\\s*(\\S+)", name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const WpSpan text = wp_span_of_gbytes(file);
    g_autofree char *value = g_regex_match_full(regex, text.data, (gssize)text.size, 0, 0, &match, NULL)
                                 ? g_match_info_fetch(match, 1)
                                 : NULL;
    GString *plain = g_string_new(value);
    g_string_replace(plain, "\\", "", 0);
    return g_string_free(plain, false);
}

/* A negative number stands for the latest. */
static bool read_state(const WpFeedRun *run, const WpWorkFolder *folder, int64_t number, WpReplicationState *state,
                       GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, "state.txt", NULL);
    if (!wp_path_remove(path, error) || !wp_replication_fetch(run, number, "state.txt", path, STATE_MAX, error))
        return false;
    g_autoptr(GBytes) file = wp_file_read(path, error);
    if (!file) return false;
    g_autofree char *sequence = property_of(file, "sequenceNumber"), *timestamp = property_of(file, "timestamp");
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(timestamp, NULL);
    state->timestamp = time ? g_date_time_to_unix(time) : 0;
    return g_ascii_string_to_signed(sequence, 10, 0, INT32_MAX, &state->sequence, NULL) ||
           wp_fail(error, WP_ERROR_BACKEND, "state.txt has no sequenceNumber, so this is no replication folder");
}

bool wp_replication_read_latest(const WpFeedRun *run, const WpWorkFolder *folder, WpReplicationState *latest,
                                GError **error)
{
    return read_state(run, folder, -1, latest, error);
}

/* A binary search. Servers remove their oldest files, so a state that is missing counts as too early. */
bool wp_replication_find_start(const WpFeedRun *run, const WpWorkFolder *folder, WpReplicationState latest,
                               int64_t timestamp, int64_t *next, GError **error)
{
    bool is_found = latest.timestamp && latest.timestamp <= timestamp;
    int64_t before = is_found ? latest.sequence : -1, after = latest.sequence;
    while (after - before > 1) {
        const int64_t middle = before + (after - before) / 2;
        WpReplicationState state = {0};
        g_autoptr(GError) cause = NULL;
        if (!read_state(run, folder, middle, &state, &cause) && !wp_error_is(cause, WP_ERROR_NOT_FOUND))
            return wp_fail_with(error, &cause);
        if (state.timestamp > timestamp) {
            after = middle;
        } else {
            before = middle;
            is_found = state.timestamp != 0;
        }
    }
    *next = before + 1;
    return is_found ||
           wp_fail(error, WP_ERROR_BACKEND,
                   "this is not the folder that the extract's header names, and it has no state.txt from before "
                   "the extract: give the first diff's number as sequence, or import a newer extract");
}
