/* One file at a URL, applied whenever its bytes have changed. */
#include "jobs/feed/run.h"

/* Stands for the URL and the options, and shows neither. */
static uint32_t digest_of(const json_t *job)
{
    g_auto(WpBytes) text = {0};
    wp_json_add(&text, job);
    return wp_crc32(0, wp_bytes_span(&text));
}

bool wp_feed_pull_url(WpFeedRun *run, GError **error)
{
    const WpImporter *importer = run->settings->importer;
    g_autoptr(WpWorkFolder) folder = wp_work_folder_new(run->settings->work_root, error);
    if (!folder) return false;
    g_autofree char *path = wp_work_folder_upload_path(folder);
    g_auto(WpDownload) download = {.url = run->feed->url,
                                   .path = path,
                                   .size_max = WP_DOWNLOAD_MAX,
                                   .known_tag = wp_json_text(run->state, "etag"),
                                   .known_time = wp_json_text(run->state, "modified")};
    g_auto(WpSource) file = {.fd = -1};
    uint32_t crc;
    if (!wp_download(&importer->fetch, &download, run->deadline, error)) return false;
    if (download.unchanged) return true;
    if (!wp_source_open(&file, path, error) || !wp_source_crc32(&file, 1, run->deadline, &crc, error)) return false;

    const WpDownloadStamp seen = {.feed = digest_of(run->feed->job), .size = (int64_t)file.size, .crc32 = crc};
    if (!wp_download_stamp_equal(seen, wp_feed_position(run)->download) &&
        !wp_download_stamp_equal(seen, wp_download_stamp_of_json(json_object_get(run->state, "download")))) {
        g_auto(WpJobSpec) spec = {.upload_size = file.size, .position = {.download = seen}};
        if (!wp_feed_job_spec(run->feed, importer, &spec, error)) return false;
        spec.kind = WP_JOB_UPLOAD;
        if (!wp_feed_run_job(run, g_steal_pointer(&folder), &spec, error)) return false;
    }
    json_object_update_new(run->state, json_pack("{s:s?, s:s?, s:o*}", "etag", download.tag, "modified", download.time,
                                                 "download", wp_download_stamp_json(seen)));
    return true;
}
