#include "jobs/hdfs_source.h"
#include "base/files.h"
#include "base/retry.h"
#include "base/text.h"
#include "ingest/text.h"
#include <fcntl.h>

enum { PIECE_SIZE = 16 << 20, COMPARED_MAX = 8192 };

char *wp_hdfs_import_path(const WpImporter *importer, const char *path, GError **error)
{
    if (!importer->hdfs_import_root) {
        wp_error_set(error, WP_ERROR_FORBIDDEN, "path: jobs read HDFS only under --hdfs-import-root, which is not set");
        return NULL;
    }
    g_autofree char *root = g_canonicalize_filename(importer->hdfs_import_root, "/");
    g_autofree char *whole = g_canonicalize_filename(path, root), *inside = g_strconcat(root, root[1] ? "/" : "", NULL);
    if (g_str_has_prefix(whole, inside) || g_str_equal(whole, root)) return g_steal_pointer(&whole);
    wp_error_set(error, WP_ERROR_FORBIDDEN, "path: %.200s is not under --hdfs-import-root", path);
    return NULL;
}

static GBytes *read_piece(const WpImporter *importer, WpJob *job, const char *from, uint64_t offset, GError **error)
{
    g_autoptr(GError) cause = NULL;
    WpRetry retry = {.retry_s = importer->storage->retry_s};
    GBytes *piece;
    while (!(piece = wp_webhdfs_read(importer->hdfs, from, offset, PIECE_SIZE, &job->deadline, &cause)))
        if (!wp_retry_after(&retry, &cause, &job->deadline, error)) break;
    return piece;
}

static bool copy_file(const WpImporter *importer, WpJob *job, const char *from, const json_t *status, const char *to,
                      GError **error)
{
    g_auto(WpFd) file = wp_file_open(to, O_WRONLY | O_CREAT | O_TRUNC, error);
    const uint64_t size = wp_json_integer(status, "length");
    for (uint64_t offset = 0; file >= 0 && offset < size;) {
        g_autoptr(GBytes) piece = read_piece(importer, job, from, offset, error);
        if (!piece || !wp_file_write(file, wp_span_of_gbytes(piece), to, error)) return false;
        if (!g_bytes_get_size(piece))
            return wp_fail(error, WP_ERROR_CONFLICT, "%s became shorter while it was read", from);
        offset += g_bytes_get_size(piece);
        job->progress.steps_done += g_bytes_get_size(piece);
    }
    return file >= 0;
}

/* The parts of a folder, joined into one UTF-8 file. */
typedef struct {
    WpJob *job;
    const char *path;
    int file;
    WpBytes first_line;
} Joiner;

static GStrv words_of(WpSpan line)
{
    g_autofree char *text = g_ascii_strdown(line.data, (gssize)MIN(line.size, COMPARED_MAX));
    return g_strsplit_set(text, ",;|\t\r\n\"", -1);
}

/* A row seldom has even one of the header's names as a value. */
static bool resembles_header(WpSpan line, WpSpan header)
{
    g_auto(GStrv) cells = words_of(line), names = words_of(header);
    unsigned all = 0, shared = 0;
    for (char **name = names; *name; name++) {
        all += **name != '\0';
        shared += g_ascii_isalpha(**name) && g_strv_contains((const char *const *)cells, *name);
    }
    return 2 * shared >= MAX(all, 1);
}

/* Spark gives each part the header, and other programs only the first. */
static bool skip_header(Joiner *self, WpSpan *text, GError **error)
{
    const char *end = memchr(text->data, '\n', text->size);
    const WpSpan line = {text->data, end ? (size_t)(end - text->data) + 1 : text->size};
    if (!self->first_line.size) {
        wp_bytes_add(&self->first_line, line.data, line.size);
        return true;
    }
    if (wp_span_equal(wp_text_trim(line), wp_text_trim(wp_bytes_span(&self->first_line)))) {
        *text = wp_span_after(*text, line.size);
        return true;
    }
    return !resembles_header(line, wp_bytes_span(&self->first_line)) ||
           wp_fail(error, WP_ERROR_INVALID, "its header is not that of the first part");
}

static bool append_part(Joiner *self, const char *part, GError **error)
{
    g_auto(WpSource) source = {.fd = -1};
    if (!wp_source_open(&source, part, error)) return false;
    g_autoptr(WpSourceText) text = wp_source_text_open(&source, self->job->spec.options.encoding, error);
    g_auto(WpBytes) piece = {0};
    if (!text || !wp_source_text_read_head(text, &piece, error)) return false;
    WpSpan rest = wp_bytes_span(&piece);
    if (wp_span_starts_with(rest, "PAR1") || wp_span_starts_with(rest, "Obj\x01") ||
        (wp_span_starts_with(rest, "ORC") && memchr(rest.data, 0, rest.size)))
        return wp_fail(error, WP_ERROR_INVALID, "it is not text: make a Hive table of the folder, and import that");
    if (!rest.size || !skip_header(self, &rest, error)) return !piece.size;
    char last = '\n';
    for (; piece.size; rest = wp_bytes_span(&piece)) {
        if (rest.size) last = rest.data[rest.size - 1];
        if (!wp_file_write(self->file, rest, self->path, error) || !wp_deadline_check(&self->job->deadline, error))
            return false;
        piece.size = 0;
        if (!wp_source_text_read(text, &piece, error)) return false;
    }
    return last == '\n' || wp_file_write(self->file, wp_span_of_text("\n"), self->path, error);
}

static bool join_parts(const WpImporter *importer, Joiner *joiner, const json_t *files, GError **error)
{
    WpJob *job = joiner->job;
    g_autofree char *part = g_strconcat(joiner->path, ".part", NULL);
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *status = json_array_get(files, i);
        const char *name = wp_json_text(status, "pathSuffix");
        if (!name || strchr("_.", *name)) continue;
        g_autofree char *from = g_build_filename(job->spec.path, name, NULL);
        if (g_strcmp0(wp_json_text(status, "type"), "FILE") != 0)
            return wp_fail(error, WP_ERROR_INVALID,
                           "%s is a folder: name a folder of files, or import a partitioned table from Hive", from);
        if (!wp_json_integer(status, "length")) continue;
        if (g_regex_match_simple("\\.(deflate|snappy|lzo)$", name, 0, 0))
            return wp_fail(error, WP_ERROR_INVALID,
                           "%s has a codec that only Hadoop reads: make a Hive table of the folder, and import that",
                           from);
        if (!copy_file(importer, job, from, status, part, error) || !append_part(joiner, part, error))
            return wp_fail_within(error, "%s: ", from);
    }
    return wp_path_remove(part, error) &&
           (joiner->first_line.size || wp_fail(error, WP_ERROR_INVALID, "HDFS has no data at %s", job->spec.path));
}

bool wp_hdfs_spool(const WpImporter *importer, WpJob *job, const char *path, GError **error)
{
    /* The service may have been started with another root since the job was accepted. */
    g_autofree char *from = wp_hdfs_import_path(importer, job->spec.path, error);
    g_autoptr(json_t) files = from ? wp_webhdfs_list(importer->hdfs, from, &job->deadline, error) : NULL;
    if (!files) return false;
    uint64_t size = 0;
    for (size_t i = 0; i < json_array_size(files); i++)
        size += wp_json_integer(json_array_get(files, i), "length");
    wp_progress_begin(&job->progress, WP_STAGE_DOWNLOAD, size);
    /* The listing of a file is that file, with no name. */
    const json_t *first = json_array_get(files, 0);
    if (g_strcmp0(wp_json_text(first, "pathSuffix"), "") == 0)
        return copy_file(importer, job, from, first, path, error);
    g_auto(WpFd) file = wp_file_open(path, O_WRONLY | O_CREAT | O_TRUNC, error);
    /* The mark overrides `encoding`, which has been applied to each part. */
    Joiner joiner = {.job = job, .path = path, .file = file};
    const bool joined = file >= 0 && wp_file_write(file, wp_span_of_text("\xef\xbb\xbf"), path, error) &&
                        join_parts(importer, &joiner, files, error);
    wp_bytes_clear(&joiner.first_line);
    return joined;
}
