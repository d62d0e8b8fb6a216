#include "jobs/feed/definition.h"
#include "base/number.h"
#include "jobs/request.h"

enum { EXPORTS_MAX = 8 };

static const char *const source_names[] = {"replication", "url", "folder", "from"};

void wp_feed_definition_clear(WpFeedDefinition *feed)
{
    g_free(feed->folder);
    json_decref(feed->job);
}

bool wp_feed_job_spec(const WpFeedDefinition *feed, const WpImporter *importer, WpJobSpec *spec, GError **error)
{
    spec->feed = g_strdup(feed->id);
    if (!wp_import_options_set(&spec->options, "dataset", feed->dataset, error) ||
        (!json_object_get(feed->job, "checkpoint") &&
         !wp_import_options_set(&spec->options, "checkpoint", "false", error)))
        return false;
    if (feed->kind == WP_FEED_URL || feed->kind == WP_FEED_SERVER)
        return wp_job_request_read(spec, feed->job, importer, error);
    return wp_job_request_read_options(spec, feed->job,
                                       feed->kind == WP_FEED_FOLDER ? "folder" : "replication sequence", error);
}

static bool read_source(WpFeedDefinition *feed, const WpImporter *importer, GError **error)
{
    unsigned count = 0;
    for (WpFeedKind kind = 0; kind < G_N_ELEMENTS(source_names); kind++) {
        if (!wp_json_text(feed->job, source_names[kind])) continue;
        feed->kind = kind;
        count++;
    }
    if (count != 1 || json_object_get(feed->job, "path"))
        return wp_fail(error, WP_ERROR_INVALID, "give one source: replication, url, folder or from");
    const char *source = wp_json_text(feed->job, source_names[feed->kind]);
    const json_t *sequence = json_object_get(feed->job, "sequence");
    feed->sequence = json_is_integer(sequence) ? json_integer_value(sequence) : -1;
    if (sequence && (feed->sequence < 0 || feed->sequence > INT32_MAX))
        return wp_fail(error, WP_ERROR_INVALID, "sequence: give the number of the first diff to apply");
    if (feed->kind == WP_FEED_SERVER) return true;
    if (feed->kind != WP_FEED_FOLDER) return wp_fetch_check(&importer->fetch, feed->url = source, error);
    if (!json_object_get(feed->job, "mode"))
        return wp_fail(error, WP_ERROR_INVALID, "mode: say whether each file of the folder is to add or to replace");
    if (!(feed->folder = wp_import_path(importer, source, error))) return false;
    return (g_file_test(feed->folder, G_FILE_TEST_IS_DIR) && g_utf8_validate(feed->folder, -1, NULL)) ||
           wp_fail(error, WP_ERROR_INVALID, "folder: %.200s is not a folder", source);
}

static bool check_exports(json_t *exports, const WpExportTargets *targets, GError **error)
{
    if (exports && (!json_is_array(exports) || json_array_size(exports) > EXPORTS_MAX))
        return wp_fail(error, WP_ERROR_INVALID, "then: give a list of up to %d exports", EXPORTS_MAX);
    for (size_t i = 0; i < json_array_size(exports); i++) {
        g_auto(WpExportPlan) plan = {0};
        if (!wp_export_plan_read(&plan, json_array_get(exports, i), targets, error))
            return wp_fail_prefixed(error, "then: ");
    }
    return true;
}

bool wp_feed_definition_read(WpFeedDefinition *feed, const char *dataset, json_t *json,
                             const WpJobQueueSettings *settings, GError **error)
{
    const char *every = wp_json_text(json, "every");
    *feed = (WpFeedDefinition){.dataset = dataset,
                               .id = wp_json_text(json, "id"),
                               .job = json_copy(json),
                               .exports = json_object_get(json, "then")};
    if (!every || !wp_number_parse_duration(every, &feed->every_s) || feed->every_s < 1)
        return wp_fail(error, WP_ERROR_INVALID, "every: give a time from 1s up, such as 15m, 6h or 1d");
    json_object_del(feed->job, "id");
    json_object_del(feed->job, "every");
    json_object_del(feed->job, "then");
    if (json_object_get(feed->job, "public"))
        return wp_fail(error, WP_ERROR_INVALID, "public: a feed never changes that, so set it with PATCH /datasets/%s",
                       dataset);
    g_auto(WpJobSpec) spec = {0};
    return read_source(feed, settings->importer, error) && wp_feed_job_spec(feed, settings->importer, &spec, error) &&
           (!spec.options.dry_run || wp_fail(error, WP_ERROR_INVALID, "dry_run: it is for a job, not a feed")) &&
           check_exports(feed->exports, settings->export_targets, error);
}
