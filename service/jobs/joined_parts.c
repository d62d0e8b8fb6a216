#include "jobs/joined_parts.h"
#include "base/files.h"
#include "base/source_parts.h"
#include "base/text.h"
#include "codec/parquet/metadata.h"
#include "ingest/text.h"
#include <fcntl.h>

enum { PIECE_SIZE = 16 << 20, COMPARED_MAX = 8192 };

static bool copy_part(WpJob *job, const WpSourcePart *part, const char *to, GError **error)
{
    const WpSourceParts *parts = job->source.parts;
    g_auto(WpFd) file = wp_file_open(to, O_WRONLY | O_CREAT | O_TRUNC, error);
    g_auto(WpBytes) piece = {0};
    for (uint64_t offset = 0; file >= 0 && offset < part->size; offset += piece.size) {
        if (!wp_deadline_check(&job->deadline, error) ||
            !parts->read(parts, part, offset, MIN(PIECE_SIZE, part->size - offset), &piece, error) ||
            !wp_file_write(file, wp_bytes_span(&piece), to, error))
            return false;
        job->progress.steps_done += piece.size;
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
        return wp_fail(error, WP_ERROR_INVALID,
                       "it is not text: keep Parquet in a folder of its own, and import other formats through Hive");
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

static bool join_parts(Joiner *joiner, GError **error)
{
    const WpSourceParts *parts = joiner->job->source.parts;
    g_autofree char *copy = g_strconcat(joiner->path, ".part", NULL);
    WP_FOR_EACH (part, &parts->files) {
        g_autofree char *from = g_build_filename(parts->root, part->name, NULL);
        if (strchr(part->name, '/'))
            return wp_fail(error, WP_ERROR_INVALID,
                           "%s/%.*s is a folder: name a folder of files, or import a partitioned table from Hive",
                           parts->root, (int)strcspn(part->name, "/"), part->name);
        if (g_regex_match_simple("\\.(deflate|snappy|lzo)$", part->name, G_REGEX_RAW, 0))
            return wp_fail(error, WP_ERROR_INVALID,
                           "%s has a codec that only Hadoop reads: make a Hive table of the folder, and import that",
                           from);
        if (!copy_part(joiner->job, part, copy, error) || !append_part(joiner, copy, error))
            return wp_fail_prefixed(error, "%s: ", from);
    }
    return wp_path_remove(copy, error) &&
           (joiner->first_line.size || wp_fail(error, WP_ERROR_INVALID, "there is no data at %s", parts->root));
}

static bool join(WpJob *job, const char *path, GError **error)
{
    g_auto(WpFd) file = wp_file_open(path, O_WRONLY | O_CREAT | O_TRUNC, error);
    /* The mark overrides `encoding`, which has been applied to each part. */
    Joiner joiner = {.job = job, .path = path, .file = file};
    const bool joined =
        file >= 0 && wp_file_write(file, wp_span_of_text(WP_UTF8_BOM), path, error) && join_parts(&joiner, error);
    wp_bytes_clear(&joiner.first_line);
    return joined;
}

bool wp_job_join_parts(WpJob *job, const char *path, GError **error)
{
    const WpSourceParts *parts = job->source.parts;
    const WpSourcePart *first = parts->files.items, *largest = first;
    WP_FOR_EACH (part, &parts->files)
        if (part->size > largest->size) largest = part;
    g_auto(WpBytes) head = {0};
    if (!parts->read(parts, largest, 0, MIN(largest->size, 16), &head, error)) return false;
    if (wp_parquet_begins(wp_bytes_span(&head))) return true;
    wp_progress_begin(&job->progress, WP_STAGE_DOWNLOAD, job->source.size);
    if (!(*first->name ? join(job, path, error) : copy_part(job, first, path, error))) return false;
    wp_source_clear(&job->source);
    return wp_job_open_file(job, path, error);
}
