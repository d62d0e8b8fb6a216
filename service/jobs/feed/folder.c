/* The files of a folder, each applied once, in the order of their names. A file is known by its name, size and time. */
#include "jobs/feed/run.h"
#include <stdlib.h>

enum { FILES_MAX = 10000, QUIET_S_MIN = 3, QUIET_S_MAX = 60 };

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool is_draft(const char *name)
{
    return g_regex_match_simple("^[.~]|(~|\\.(tmp|part|partial|filepart|crdownload))$", name,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* An object with a stamp for each file, by name. That of a file which is still being written is null. */
static json_t *look(WpFeedRun *run, GError **error)
{
    g_auto(GStrv) names = wp_folder_list(run->feed->folder, error);
    if (!names || (g_strv_length(names) > FILES_MAX &&
                   !wp_fail(error, WP_ERROR_TOO_LARGE,
                            "the folder has over %d files, which is the limit: move the old ones away", FILES_MAX)))
        return NULL;
    qsort(names, g_strv_length(names), sizeof *names, by_name);
    const double quiet_s = CLAMP(run->feed->every_s, QUIET_S_MIN, QUIET_S_MAX);
    json_t *files = json_object();
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(run->feed->folder, *name, NULL);
        struct stat info;
        if (is_draft(*name) || stat(path, &info) != 0 || !S_ISREG(info.st_mode)) continue;
        /* Unlike the time of the contents, that of the last change cannot be set back by a copy. */
        const double left_s = quiet_s + (double)(info.st_ctim.tv_sec + 1) - (double)g_get_real_time() / G_USEC_PER_SEC;
        if (left_s > 0) run->again_in_s = MIN(run->again_in_s, left_s);
        json_object_set_new(files, *name,
                            left_s > 0 ? json_null()
                                       : json_sprintf("%lld %lld.%09ld", (long long)info.st_size,
                                                      (long long)info.st_mtim.tv_sec, info.st_mtim.tv_nsec));
    }
    return files;
}

/* A copy of what is recorded of files, without those that have left the folder. */
static json_t *still_there(json_t *recorded, const json_t *files)
{
    json_t *kept = json_object(), *value;
    const char *name;
    json_object_foreach (recorded, name, value)
        if (json_object_get(files, name)) json_object_set_new(kept, name, json_deep_copy(value));
    return kept;
}

static bool apply(WpFeedRun *run, const json_t *files, const char *name, GError **error)
{
    json_t *applied = still_there(wp_feed_position(run, "files"), files);
    const char *other;
    json_t *tried;
    json_object_foreach (json_object_get(run->state, "files"), other, tried)
        if (!json_object_get(tried, "error")) json_object_set(applied, other, json_object_get(tried, "stamp"));
    json_object_set(applied, name, json_object_get(files, name));
    g_auto(WpJobSpec) spec = {.kind = WP_JOB_PATH,
                              .source_name = g_strdup(name),
                              .path = g_build_filename(run->feed->folder, name, NULL),
                              .position = json_pack("{s:o}", "files", applied)};
    return wp_feed_job_spec(run->feed, run->settings->importer, &spec, error) &&
           wp_job_spec_name_dataset(&spec, name, NULL) &&
           wp_feed_run_job(run, wp_work_folder_new(run->settings->work_root, error), &spec, error);
}

static bool is_fault_of_file(const GError *error)
{
    return wp_error_is(error, WP_ERROR_INVALID) || wp_error_is(error, WP_ERROR_TOO_LARGE) ||
           wp_error_is(error, WP_ERROR_CONFLICT) || wp_error_is(error, WP_ERROR_FORBIDDEN);
}

bool wp_feed_pull_folder(WpFeedRun *run, GError **error)
{
    g_autoptr(json_t) files = look(run, error);
    if (!files) return false;
    /* The state has each file's stamp, with an error if it was bad. */
    json_t *tried = still_there(json_object_get(run->state, "files"), files), *stamp;
    json_object_set_new(run->state, "files", tried);
    const char *name;
    json_object_foreach (files, name, stamp) {
        /* Taken after a later one, it could undo that. */
        if (json_is_null(stamp)) break;
        if (json_equal(stamp, json_object_get(wp_feed_position(run, "files"), name)) ||
            json_equal(stamp, json_object_get(json_object_get(tried, name), "stamp")))
            continue;
        g_autoptr(GError) cause = NULL;
        if (!apply(run, files, name, &cause) && !is_fault_of_file(cause)) return wp_fail_with(error, &cause);
        g_autofree char *message = cause ? g_utf8_make_valid(cause->message, -1) : NULL;
        json_object_set_new(tried, name, json_pack("{s:O, s:s*}", "stamp", stamp, "error", message));
    }
    return true;
}
