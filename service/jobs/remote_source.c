#include "jobs/remote_source.h"
#include "base/retry.h"
#include "base/source_folder.h"

static char *hdfs_path(const WpImporter *importer, const char *path)
{
    g_autofree char *root = g_canonicalize_filename(importer->hdfs_import_root, "/");
    g_autofree char *whole = g_canonicalize_filename(path, root), *inside = g_strconcat(root, root[1] ? "/" : "", NULL);
    return g_str_has_prefix(whole, inside) || g_str_equal(whole, root) ? g_steal_pointer(&whole) : NULL;
}

/* A proxy could resolve the dots that S3 itself would take as they are, so they are resolved here. */
static char *s3_path(const WpImporter *importer, const char *path)
{
    const char *root = wp_s3_url(importer->s3_imports) + strlen("s3:/");
    g_autofree char *given = g_str_has_prefix(path, "s3://") ? g_strdup(path + strlen("s3:/"))
                                                             : g_build_filename(root, path, NULL),
                    *whole = g_canonicalize_filename(given, "/"), *inside = g_strconcat(root, "/", NULL);
    return g_str_has_prefix(whole, inside) || g_str_equal(whole, root) ? g_strconcat("s3:/", whole, NULL) : NULL;
}

char *wp_remote_import_path(const WpImporter *importer, WpJobKind kind, const char *path, GError **error)
{
    const bool is_s3 = kind == WP_JOB_S3;
    const char *flag = is_s3 ? "--s3-import-root" : "--hdfs-import-root";
    if (is_s3 ? !importer->s3_imports : !importer->hdfs_import_root) {
        wp_error_set(error, WP_ERROR_FORBIDDEN, "path: jobs read %s only under %s, which is not set",
                     is_s3 ? "S3" : "HDFS", flag);
        return NULL;
    }
    char *whole = (is_s3 ? s3_path : hdfs_path)(importer, path);
    if (!whole) wp_error_set(error, WP_ERROR_FORBIDDEN, "path: %.200s is not under %s", path, flag);
    return whole;
}

static bool read_hdfs(const WpSourceParts *parts, const WpSourcePart *part, uint64_t offset, size_t size, WpBytes *out,
                      GError **error)
{
    const WpImporter *importer = parts->server;
    g_autofree char *path = g_build_filename(parts->root, part->name, NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) piece = NULL;
    WpRetry retry = {.retry_s = importer->storage->retry_s};
    while (!(piece = wp_webhdfs_read(importer->hdfs, path, offset, size, parts->deadline, &cause)))
        if (!wp_retry_after(&retry, &cause, parts->deadline, error)) return false;
    out->size = 0;
    wp_bytes_add(out, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
    return out->size == size || wp_source_part_refuse_change(parts, part, error);
}

/* The listing of a file is that file, with no name. */
static bool list_hdfs(WpSource *source, const char *folder, unsigned depth, GError **error)
{
    const WpSourceParts *parts = source->parts;
    g_autofree char *path = g_build_filename(parts->root, folder, NULL);
    if (depth > WP_SOURCE_DEPTH_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "%s is over %d folders deep, which is the limit", path,
                       WP_SOURCE_DEPTH_MAX);
    g_autoptr(json_t) files = wp_webhdfs_list(((const WpImporter *)parts->server)->hdfs, path, parts->deadline, error);
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *status = json_array_get(files, i);
        g_autofree char *name = g_build_filename(folder, wp_json_text(status, "pathSuffix"), NULL),
                        *stamp = g_strdup_printf("%" G_GINT64_FORMAT, wp_json_integer(status, "modificationTime"));
        const char *type = wp_json_text(status, "type");
        bool is_hidden;
        if (!wp_source_part_is_hidden(name, &is_hidden, error) ||
            (!is_hidden && g_strcmp0(type, "DIRECTORY") == 0 && !list_hdfs(source, name, depth + 1, error)) ||
            (g_strcmp0(type, "FILE") == 0 &&
             !wp_source_add_part(source, name, wp_json_integer(status, "length"), stamp, error)))
            return false;
    }
    return files != NULL;
}

static char *s3_key(const WpSourceParts *parts, const char *name)
{
    const char *slash = strchrnul(parts->root + strlen("s3://"), '/');
    return g_build_filename(slash + (*slash != '\0'), name, NULL);
}

static bool read_s3(const WpSourceParts *parts, const WpSourcePart *part, uint64_t offset, size_t size, WpBytes *out,
                    GError **error)
{
    g_autofree char *key = s3_key(parts, part->name), *range = wp_s3_range(offset, size);
    g_auto(WpS3Reply) reply = {0};
    g_autoptr(GError) cause = NULL;
    const WpS3Call call = {"GET", key, .range = range, .if_match = *part->stamp ? part->stamp : NULL};
    if (!wp_s3_call(((const WpImporter *)parts->server)->s3_imports, call, &reply, parts->deadline, &cause) &&
        !wp_error_is(cause, WP_ERROR_PRECONDITION))
        return wp_fail_with(error, &cause);
    wp_bytes_clear(out);
    *out = reply.http.body;
    reply.http.body = (WpBytes){0};
    return (!cause && out->size == size) || wp_source_part_refuse_change(parts, part, error);
}

static bool add_object(void *source, const WpS3Entry *entry, GError **error)
{
    return wp_source_add_part(source, entry->name, entry->size, entry->etag, error);
}

static bool list_s3(WpSource *source, WpS3 *s3, GError **error)
{
    const WpDeadline *deadline = source->parts->deadline;
    g_autofree char *key = s3_key(source->parts, ""), *etag = NULL;
    g_autoptr(GError) cause = NULL;
    uint64_t size = 0;
    if (*key && wp_s3_describe(s3, key, &size, &(int64_t){0}, &etag, deadline, &cause) && size)
        return wp_source_add_part(source, "", size, etag, error);
    if (cause && !wp_error_is(cause, WP_ERROR_NOT_FOUND)) return wp_fail_with(error, &cause);
    return wp_s3_list(s3, (WpS3Listing){key, .is_deep = true, .visit = add_object, .context = source}, deadline, error);
}

bool wp_job_open_remote(const WpImporter *importer, WpJob *job, GError **error)
{
    const bool is_s3 = job->spec.kind == WP_JOB_S3;
    /* The service may have been started with another root since the job was accepted. */
    char *root = wp_remote_import_path(importer, job->spec.kind, job->spec.path, error);
    if (!root) return false;
    WpSource *source = &job->source;
    wp_source_clear(source);
    wp_source_open_parts(source, job->spec.source_name,
                         (WpSourceParts){.root = root,
                                         .is_remote = true,
                                         .read = is_s3 ? read_s3 : read_hdfs,
                                         .server = importer,
                                         .deadline = &job->deadline});
    return (is_s3 ? list_s3(source, importer->s3_imports, error) : list_hdfs(source, "", 0, error)) &&
           wp_source_end_parts(source, error);
}
