/* A folder of OSM diffs, laid out as Osmosis does: state.txt has the last number, and diff 4321 is 000/004/321.osc.gz.
 */
#include "jobs/feed/run.h"
#include <stdio.h>

enum { STATE_MAX = 64 << 10, DIFFS_MAX = 10000 };

/* What state.txt says. */
typedef struct {
    int64_t sequence, timestamp; /* the latter is 0 if it is not given */
} Latest;

static bool fetch(const WpFeedRun *run, const char *name, const char *path, uint64_t size_max, GError **error)
{
    g_autofree char *url = wp_url_in_folder(run->feed->url, name);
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

static bool read_latest(const WpFeedRun *run, const WpWorkFolder *folder, Latest *latest, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, "state.txt", NULL);
    g_autoptr(GBytes) file = fetch(run, "state.txt", path, STATE_MAX, error) ? wp_file_read(path, error) : NULL;
    if (!file) return false;
    g_autofree char *sequence = property_of(file, "sequenceNumber"), *timestamp = property_of(file, "timestamp");
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(timestamp, NULL);
    latest->timestamp = time ? g_date_time_to_unix(time) : 0;
    return g_ascii_string_to_signed(sequence, 10, 0, INT32_MAX, &latest->sequence, NULL) ||
           wp_fail(error, WP_ERROR_BACKEND, "state.txt has no sequenceNumber, so this is no replication folder");
}

/* The feed's own `sequence` counts until a version records that it began there. */
bool wp_feed_next_sequence(const WpFeedRun *run, int64_t *next, GError **error)
{
    const json_t *applied = wp_feed_position(run, "sequence"), *first = wp_feed_position(run, "first_sequence");
    if (!run->published || !run->published->kept)
        return wp_fail(error, WP_ERROR_INVALID,
                       "%s has no kept extract to apply diffs to: import it with updatable=true", run->feed->dataset);
    const bool is_given =
        run->feed->sequence >= 0 && !(applied && first && json_integer_value(first) == run->feed->sequence);
    *next = is_given ? run->feed->sequence : MIN(json_integer_value(applied), INT32_MAX) + 1;
    return is_given || applied ||
           wp_fail(error, WP_ERROR_INVALID,
                   "sequence: the extract's header does not say which diff comes next, so give its number");
}

/* Downloads diffs in order into `paths`, up to the first that fails. */
static void fetch_diffs(const WpFeedRun *run, const WpWorkFolder *folder, int64_t next, int64_t last, GPtrArray *paths,
                        GError **error)
{
    for (int number = (int)next; number <= last && number - next < DIFFS_MAX; number++) {
        g_autofree char *name =
            g_strdup_printf("%03d/%03d/%03d.osc.gz", number / 1000000, number / 1000 % 1000, number % 1000);
        g_autofree char *path = g_strdup_printf("%s/%d.osc.gz", folder->path, number);
        if (!fetch(run, name, path, WP_DOWNLOAD_MAX, error)) {
            if (wp_error_is(*error, WP_ERROR_NOT_FOUND))
                g_prefix_error(error,
                               "there is a gap in the sequence: diff %d is missing, and the last is %" G_GINT64_FORMAT
                               ". If it does not come, import a newer extract. ",
                               number, last);
            return;
        }
        g_ptr_array_add(paths, g_steal_pointer(&path));
    }
}

bool wp_feed_pull_replication(WpFeedRun *run, GError **error)
{
    g_autoptr(WpWorkFolder) folder = wp_work_folder_new(run->settings->work_root, error);
    Latest latest;
    int64_t next;
    if (!folder || !wp_feed_next_sequence(run, &next, error) || !read_latest(run, folder, &latest, error)) return false;
    /* Diffs that changed nothing made no version, so only the state knows of them. */
    const int64_t recorded = next;
    const json_t *idle = json_object_get(run->state, "idle");
    if (idle && wp_json_integer(idle, "from") == recorded) next = wp_json_integer(idle, "next");
    if (latest.sequence < next - 1)
        return wp_fail(error, WP_ERROR_BACKEND,
                       "the folder ends at diff %" G_GINT64_FORMAT ", and the dataset needs diff %" G_GINT64_FORMAT
                       " next: check that it is the extract's own folder",
                       latest.sequence, next);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(0, g_free, true);
    g_autoptr(GError) gap = NULL;
    fetch_diffs(run, folder, next, latest.sequence, paths, &gap);
    if (!paths->len) return !gap || wp_fail_with(error, &gap);

    const int64_t reached = next + paths->len - 1;
    g_auto(WpJobSpec) spec = {.kind = WP_JOB_UPLOAD,
                              .source_name = g_path_get_basename(paths->pdata[0]),
                              .wants_diff = true,
                              .more_diffs = g_strdupv((char **)paths->pdata + 1)};
    spec.position = json_pack("{s:I, s:o*, s:o*}", "sequence", (json_int_t)reached, "first_sequence",
                              run->feed->sequence < 0 ? NULL : json_integer(run->feed->sequence), "timestamp",
                              reached == latest.sequence ? json_integer(latest.timestamp) : NULL);
    g_autofree char *upload = wp_work_folder_upload_path(folder);
    struct stat info;
    if (stat(paths->pdata[0], &info) != 0 || rename(paths->pdata[0], upload) != 0)
        return wp_fail_errno(error, "cannot move a diff to %s", upload);
    spec.upload_size = info.st_size;
    if (!gap && reached < latest.sequence) run->again_in_s = 0;
    if (!wp_feed_job_spec(run->feed, run->settings->importer, &spec, error) ||
        !wp_feed_run_job(run, g_steal_pointer(&folder), &spec, error))
        return false;
    json_object_del(run->state, "idle");
    if (json_integer_value(wp_feed_position(run, "sequence")) != reached)
        json_object_set_new(run->state, "idle",
                            json_pack("{s:I, s:I}", "from", (json_int_t)recorded, "next", (json_int_t)reached + 1));
    return !gap || wp_fail_with(error, &gap);
}
