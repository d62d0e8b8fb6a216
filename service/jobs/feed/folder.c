/* The files of a folder, each applied once, so that the result is that of applying them in the order of their names.
 * A file is known by its bytes. Its stamp, which is its size and time, only spares reading it at each look. */
#include "base/text.h"
#include "jobs/feed/run.h"

enum { FILES_MAX = 10000, QUIET_S_MIN = 3, QUIET_S_MAX = 60 };

/* Drafts, backups, and the notes that lie beside data. */
static bool is_no_data(const char *name)
{
    return g_regex_match_simple("^[.~#]|~$|^(read_?me|licen[cs]e|copying)(\\.(txt|rst))?$|"
                                "\\.(tmp|temp|part|partial|filepart|crdownload|bak|backup|old|orig|save|swp|lock|md|"
                                "md5|sha\\d+|log(\\.\\w+)?)$|"
                                "\\.(csv|tsv|geojson|xlsx|pbf)[.-]\\d[\\d_-]*$",
                                name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Only such a file is waited for. Any other might grow for ever. */
static bool is_surely_data(const char *name)
{
    return g_regex_match_simple("\\.(csv|tsv|geojson[ls]?|pbf|os[mc]|gpkg|fgb|km[lz]|gpx|xlsx|ods|zip)(\\.\\w+)?$",
                                name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Returns each file's stamp by name, with null for a file that is still being written. `stamps` gets them all. */
static json_t *scan_folder(WpFeedRun *run, json_t *stamps, GError **error)
{
    g_auto(GStrv) names = wp_folder_list(run->feed->folder, error);
    if (!names || (g_strv_length(names) > FILES_MAX &&
                   !wp_fail(error, WP_ERROR_TOO_LARGE,
                            "the folder has over %d files, which is the limit: move the old ones away", FILES_MAX)))
        return NULL;
    wp_strv_sort(names);
    const double quiet_s = CLAMP(run->feed->every_s, QUIET_S_MIN, QUIET_S_MAX);
    g_autoptr(json_t) files = json_object();
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(run->feed->folder, *name, NULL);
        struct stat info;
        if (is_no_data(*name) || stat(path, &info) != 0 || !S_ISREG(info.st_mode)) continue;
        /* The feed's state is JSON, which could not hold such a name. */
        if (!g_utf8_validate(*name, -1, NULL)) {
            g_autofree char *shown = g_utf8_make_valid(*name, -1);
            wp_error_set(error, WP_ERROR_INVALID, "the name of the file %s is not UTF-8: rename it", shown);
            return NULL;
        }
        /* Unlike the time of the contents, that of the last change cannot be set back by a copy. */
        const double left_s = quiet_s + (double)(info.st_ctim.tv_sec + 1) - (double)g_get_real_time() / G_USEC_PER_SEC;
        if (left_s > 0) run->again_in_s = MIN(run->again_in_s, left_s);
        json_t *stamp = json_sprintf("%lld %lld.%09ld", (long long)info.st_size, (long long)info.st_mtim.tv_sec,
                                     info.st_mtim.tv_nsec);
        json_object_set_new(stamps, *name, stamp);
        json_object_set(files, *name, left_s > 0 ? json_null() : stamp);
    }
    return g_steal_pointer(&files);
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

/* What was last applied under this name, as "STAMP CRC", or NULL. Format 2 has only the stamp. */
static const char *applied_as(const WpFeedRun *run, const char *name)
{
    const json_t *tried = json_object_get(json_object_get(run->state, "files"), name);
    const char *noted = wp_json_text(tried, "error") ? NULL : wp_json_text(tried, "stamp");
    GHashTable *recorded = wp_feed_position(run)->files;
    if (noted) return noted;
    return recorded ? g_hash_table_lookup(recorded, name) : NULL;
}

static bool has_stamp(const char *record, const char *stamp)
{
    return record && g_str_has_prefix(record, stamp) && strchr(" ", record[strlen(stamp)]);
}

/* The size and the checksum, or NULL if the record has no checksum. */
static char *content_of(const char *record)
{
    g_auto(GStrv) fields = g_strsplit(record ? record : "", " ", 3);
    return g_strv_length(fields) == 3 ? g_strconcat(fields[0], " ", fields[2], NULL) : NULL;
}

static char *make_record(const WpFeedRun *run, const char *name, const char *stamp, GError **error)
{
    g_autofree char *path = g_build_filename(run->feed->folder, name, NULL);
    g_auto(WpSource) file = {.fd = -1};
    uint32_t crc;
    return wp_source_open(&file, path, error) && wp_source_crc32(&file, 1, run->deadline, &crc, error)
               ? g_strdup_printf("%s %08x", stamp, crc)
               : NULL;
}

/* The files with later names that were applied, and are still as they were. With `or_changed`, the changed ones too. */
static GStrv list_later(const WpFeedRun *run, json_t *files, const char *name, bool or_changed)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    const char *other;
    json_t *stamp;
    json_object_foreach (files, other, stamp) {
        const json_t *tried = json_object_get(json_object_get(run->state, "files"), other);
        const bool is_bad = wp_json_text(tried, "error") != NULL;
        if (strcmp(other, name) <= 0 || !applied_as(run, other) || (!or_changed && (is_bad || json_is_null(stamp))))
            continue;
        g_autofree char *path = g_build_filename(run->feed->folder, other, NULL);
        g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}

static bool apply(WpFeedRun *run, json_t *files, const char *name, const char *record, GError **error)
{
    g_auto(WpJobSpec) spec = {
        .kind = WP_JOB_PATH, .source_name = g_strdup(name), .path = g_build_filename(run->feed->folder, name, NULL)};
    const char *other;
    json_t *stamp;
    json_object_foreach (files, other, stamp)
        if (applied_as(run, other)) wp_feed_position_add_file(&spec.position, other, applied_as(run, other));
    wp_feed_position_add_file(&spec.position, name, record);
    if (!wp_feed_job_spec(run->feed, run->settings->importer, &spec, error) ||
        !wp_job_spec_name_dataset(&spec, name, NULL))
        return false;
    const bool is_update = wp_job_spec_is_update(&spec);
    spec.later_files = list_later(run, files, name, !is_update);
    if (!is_update && *spec.later_files) return true;
    return wp_feed_run_job(run, wp_work_folder_new(run->settings->work_root, error), &spec, error);
}

static bool is_fault_of_file(const GError *error)
{
    return wp_error_is(error, WP_ERROR_INVALID) || wp_error_is(error, WP_ERROR_NOT_FOUND) ||
           wp_error_is(error, WP_ERROR_TOO_LARGE) || wp_error_is(error, WP_ERROR_CONFLICT) ||
           wp_error_is(error, WP_ERROR_FORBIDDEN);
}

/* A later file may have failed for want of the rows that this one has brought. */
static void forget_later_failures(json_t *all_tried, const char *name)
{
    const char *other;
    json_t *tried;
    json_object_foreach (all_tried, other, tried)
        if (strcmp(other, name) > 0 && wp_json_text(tried, "error")) json_object_del(tried, "stamp");
}

static bool take_file(WpFeedRun *run, json_t *files, const char *name, const char *stamp, GError **error)
{
    json_t *all_tried = json_object_get(run->state, "files");
    const json_t *tried = json_object_get(all_tried, name);
    const char *before = applied_as(run, name);
    g_autofree char *old_content = content_of(before);
    if (wp_json_text(tried, "error") ? has_stamp(wp_json_text(tried, "stamp"), stamp)
                                     : has_stamp(before, stamp) && old_content)
        return true;

    g_autoptr(GError) cause = NULL;
    g_autofree char *record = make_record(run, name, stamp, &cause), *content = content_of(record);
    const bool is_applied = record && (has_stamp(before, stamp) || g_strcmp0(content, old_content) == 0);
    if (record && !is_applied && !apply(run, files, name, record, &cause) && !is_fault_of_file(cause))
        return wp_fail_with(error, &cause);
    if (!wp_deadline_check(run->deadline, error)) return false;
    if (!is_applied && !cause) forget_later_failures(all_tried, name);
    g_autofree char *message = cause ? g_utf8_make_valid(cause->message, -1) : NULL;
    json_object_set_new(all_tried, name, json_pack("{s:s, s:s*}", "stamp", record ? record : stamp, "error", message));
    return true;
}

/* A new name with the size, time and bytes of a file that has gone is that file, and takes its record over. */
static void follow_renames(const WpFeedRun *run, json_t *stamps)
{
    json_t *all_tried = json_object_get(run->state, "files"), *tried, *stamp;
    g_autoptr(json_t) renamed = json_object();
    const char *old_name, *name;
    json_object_foreach (all_tried, old_name, tried) {
        const char *old_record = wp_json_text(tried, "stamp");
        if (json_object_get(stamps, old_name) || wp_json_text(tried, "error")) continue;
        json_object_foreach (stamps, name, stamp) {
            if (!has_stamp(old_record, json_string_value(stamp)) || applied_as(run, name)) continue;
            g_autofree char *record = make_record(run, name, json_string_value(stamp), NULL);
            if (g_strcmp0(record, old_record) == 0) json_object_set(renamed, name, tried);
        }
    }
    json_object_update(all_tried, renamed);
}

bool wp_feed_pull_folder(WpFeedRun *run, GError **error)
{
    g_autoptr(json_t) stamps = json_object(), files = scan_folder(run, stamps, error);
    if (!files) return false;
    follow_renames(run, stamps);
    /* The state has each file's stamp, with an error if it was bad. */
    json_t *tried = still_there(json_object_get(run->state, "files"), files), *stamp;
    json_object_set_new(run->state, "files", tried);
    json_object_del(run->state, "waiting_for");
    const char *name;
    json_object_foreach (files, name, stamp) {
        /* A later file may change rows that only this one has. */
        if (json_is_null(stamp) && is_surely_data(name) && !applied_as(run, name)) {
            json_object_set_new(run->state, "waiting_for", json_string(name));
            break;
        }
        if (!json_is_null(stamp) && !take_file(run, files, name, json_string_value(stamp), error)) return false;
    }
    return true;
}
