/* A feed from a folder of OSM diffs. */
#include "jobs/feed/replication_state.h"
#include "jobs/feed/run.h"
#include <stdio.h>

enum { DIFFS_MAX = 10000 };

/* Whether the dataset's `sequence` is a number of this feed's folder. Each folder counts on its own. */
static bool counts_in_own_folder(const WpFeedRun *run)
{
    const WpFeedPosition *position = wp_feed_position(run);
    if (!position->has_sequence) return false;
    g_autofree char *own = wp_replication_folder(run->feed->url);
    if (position->folder) return g_strcmp0(own, position->folder) == 0;
    /* Format 2 does not name the folder, but its manifest shows whether a feed has applied diffs. */
    const char *update = run->published->update_name;
    return position->has_first_sequence || (update && g_regex_match_simple("^\\d+\\.osc\\.gz$", update, 0, 0));
}

/* The feed's own `sequence` counts until a version records that it began there. */
bool wp_feed_next_sequence(const WpFeedRun *run, int64_t *next, GError **error)
{
    if (!run->published || !run->published->kept)
        return wp_fail(error, WP_ERROR_INVALID,
                       "%s has no kept extract to apply diffs to: import it with updatable=true", run->feed->dataset);
    const WpFeedPosition *position = wp_feed_position(run);
    const bool is_counted = counts_in_own_folder(run), has_time = position->timestamp > 0,
               has_begun = position->has_first_sequence && position->first_sequence == run->feed->sequence &&
                           (is_counted || has_time);
    *next = is_counted ? MIN(position->sequence, INT32_MAX) + 1 : -1;
    if (run->feed->sequence >= 0 && !has_begun) *next = run->feed->sequence;
    return *next >= 0 || has_time ||
           wp_fail(error, WP_ERROR_INVALID,
                   "sequence: the extract's header has neither a time nor a number in this folder, so give that of the "
                   "first diff to apply");
}

/* The search takes some twenty requests, so its result is remembered until a version records the folder. */
static bool find_start(WpFeedRun *run, const WpWorkFolder *folder, WpReplicationState latest, int64_t *next,
                       GError **error)
{
    const json_int_t timestamp = wp_feed_position(run)->timestamp;
    const json_t *known = json_object_get(run->state, "start");
    *next = wp_json_integer(known, "next");
    if (wp_json_integer(known, "timestamp") == timestamp) return true;
    if (!wp_replication_find_start(run, folder, latest, timestamp, next, error)) return false;
    json_object_set_new(run->state, "start",
                        json_pack("{s:I, s:I}", "timestamp", timestamp, "next", (json_int_t)*next));
    return true;
}

/* Downloads diffs in order into `paths`, up to the first that fails. */
static void fetch_diffs(const WpFeedRun *run, const WpWorkFolder *folder, int64_t next, int64_t last, GPtrArray *paths,
                        GError **error)
{
    for (int number = (int)next; number <= last && number - next < DIFFS_MAX; number++) {

        g_autofree char *path = g_strdup_printf("%s/%d.osc.gz", folder->path, number);
        if (!wp_replication_fetch(run, number, "osc.gz", path, WP_DOWNLOAD_MAX, error)) {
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
    WpReplicationState latest;
    int64_t next;
    if (!folder || !wp_feed_next_sequence(run, &next, error) ||
        !wp_replication_read_latest(run, folder, &latest, error) ||
        (next < 0 && !find_start(run, folder, latest, &next, error)))
        return false;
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
    spec.position = (WpFeedPosition){.has_sequence = true,
                                     .has_first_sequence = run->feed->sequence >= 0,
                                     .sequence = reached,
                                     .folder = wp_replication_folder(run->feed->url),
                                     .first_sequence = run->feed->sequence,
                                     .timestamp = reached == latest.sequence ? latest.timestamp : 0};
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
    if (!counts_in_own_folder(run) || wp_feed_position(run)->sequence != reached)
        json_object_set_new(run->state, "idle",
                            json_pack("{s:I, s:I}", "from", (json_int_t)recorded, "next", (json_int_t)reached + 1));
    return !gap || wp_fail_with(error, &gap);
}
