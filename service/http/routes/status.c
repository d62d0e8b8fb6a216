/* What monitors ask. */
#include "http/metrics.h"
#include "http/routes/handlers.h"

bool wp_handle_health(WpRequest *request, GError **error G_GNUC_UNUSED)
{
    wp_bytes_add_text(&request->reply, "{\"status\":\"ok\"}\n");
    return true;
}

static bool check_ready(const WpApi *api, GError **error)
{
    if (api->starting)
        return wp_fail(error, WP_ERROR_BUSY, "the file that the service was started with is being imported");
    for (size_t server = 0; server < wp_health_server_count(api->health); server++)
        if (!wp_health_check(api->health, server, error)) return false;
    return wp_catalog_ready(api->catalog, error);
}

bool wp_handle_ready(WpRequest *request, GError **error)
{
    const bool may_know_why = request->rights.reads_all;
    if (!check_ready(request->api, may_know_why ? error : NULL))
        return !may_know_why && wp_fail(error, WP_ERROR_BUSY, "not ready: ask with the token to see why");
    wp_bytes_add_text(&request->reply, "{\"status\":\"ready\"}\n");
    return true;
}

static void add_job_metrics(WpJobQueue *jobs, WpBytes *out)
{
    const WpJobCounts counts = wp_job_queue_counts(jobs);
    for (WpJobState state = WP_JOB_QUEUED; state <= WP_JOB_CANCELLED; state++) {
        const char *name = state < WP_JOB_DONE ? "waypost_jobs" : "waypost_jobs_ended_total";
        if (state == WP_JOB_QUEUED) wp_metrics_describe(out, name, "gauge", "Jobs that have not ended.");
        if (state == WP_JOB_DONE) wp_metrics_describe(out, name, "counter", "Jobs that have ended.");
        wp_bytes_printf(out, "%s{state=\"%s\"} %" G_GUINT64_FORMAT "\n", name, wp_job_state_name(state),
                        counts.of[state]);
    }
}

static bool may_read(const WpRequest *request, const char *dataset)
{
    g_autoptr(WpVersion) version = wp_catalog_pin(request->api->catalog, &request->rights, dataset, NULL);
    return wp_rights_allow(&request->rights, dataset, false) || version;
}

static void add_feed_metrics(const WpRequest *request, WpBytes *out)
{
    static const struct {
        const char *name, *member, *help;
    } gauges[] = {{"waypost_feed_failures", "failures", "Runs of the feed that have failed since its last good one."},
                  {"waypost_feed_bad_files", "bad_files", "Files in the feed's folder that cannot be imported."},
                  {"waypost_feed_paused", "paused", "Whether a rollback has paused the feed."}};
    g_autoptr(json_t) all = wp_feeds_list(request->api->feeds);
    for (size_t gauge = 0; gauge < G_N_ELEMENTS(gauges); gauge++) {
        wp_metrics_describe(out, gauges[gauge].name, "gauge", gauges[gauge].help);
        for (size_t i = 0; i < json_array_size(all); i++) {
            const json_t *feed = json_array_get(all, i), *value = json_object_get(feed, gauges[gauge].member);
            if (!may_read(request, wp_json_text(feed, "dataset"))) continue;
            wp_bytes_printf(out, "%s{dataset=\"%s\"} %zu\n", gauges[gauge].name, wp_json_text(feed, "dataset"),
                            (size_t)json_integer_value(value) + json_array_size(value) + json_is_true(value));
        }
    }
}

/* OSM data may say when it was current. Other data is as old as its last change. */
static void add_age(const WpManifest *manifest, WpBytes *out)
{
    const int64_t stated = manifest->position.timestamp, since = stated > 0 ? stated : wp_manifest_time(manifest);
    if (since)
        wp_bytes_printf(out, "waypost_data_age_seconds{dataset=\"%s\"} %" G_GINT64_FORMAT "\n", manifest->dataset,
                        MAX(g_get_real_time() / G_USEC_PER_SEC - since, 0));
}

bool wp_handle_metrics(WpRequest *request, GError **error G_GNUC_UNUSED)
{
    const WpApi *api = request->api;
    WpBytes *out = &request->reply;
    request->content_type = "text/plain; version=0.0.4; charset=utf-8";
    wp_metrics_describe(out, "waypost_ready", "gauge", "Whether /readyz gives 200.");
    wp_bytes_printf(out, "waypost_ready %d\n", check_ready(api, NULL));
    wp_metrics_describe(out, "waypost_places", "gauge", "Places in the published version.");
    g_autoptr(GPtrArray) versions = wp_catalog_pin_all(api->catalog, &request->rights);
    for (unsigned i = 0; i < versions->len; i++) {
        const WpManifest *manifest = ((WpVersion *)versions->pdata[i])->manifest;
        wp_bytes_printf(out, "waypost_places{dataset=\"%s\"} %" G_GUINT64_FORMAT "\n", manifest->dataset,
                        manifest->places);
    }
    wp_metrics_describe(out, "waypost_pending_changes", "gauge",
                        "Changes that no checkpoint has written into a version yet.");
    for (unsigned i = 0; i < versions->len; i++) {
        const WpManifest *manifest = ((WpVersion *)versions->pdata[i])->manifest;
        wp_bytes_printf(out, "waypost_pending_changes{dataset=\"%s\"} %u\n", manifest->dataset,
                        manifest->pending_changes);
    }
    wp_metrics_describe(out, "waypost_data_age_seconds", "gauge", "How old the published data is.");
    for (unsigned i = 0; i < versions->len; i++)
        add_age(((WpVersion *)versions->pdata[i])->manifest, out);
    add_feed_metrics(request, out);
    wp_metrics_describe(out, "waypost_server_up", "gauge", "Whether a configured server passed its latest probe.");
    for (size_t server = 0; server < wp_health_server_count(api->health); server++)
        wp_bytes_printf(out, "waypost_server_up{server=\"%s\"} %d\n", wp_health_server_name(api->health, server),
                        wp_health_check(api->health, server, NULL));
    add_job_metrics(api->jobs, out);
    wp_metrics_write(api->metrics, out);
    return true;
}
