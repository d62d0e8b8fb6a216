#include "ingest/parquet/part_input.h"
#include <unistd.h>

/* A look at the last page's header reaches a little beyond its row group. */
enum { PIECE_SIZE = 8 << 20, HEADER_SLACK = 256 };

static bool read_bytes(void *context, uint64_t offset, size_t size, WpBytes *out, GError **error)
{
    const WpPartInput *self = context;
    const WpSourceParts *parts = self->source->parts;
    if (!parts) return wp_source_read(self->source, offset, size, out, error);
    out->size = 0;
    if (!size) return true;
    if (offset < self->first || offset + size > self->end)
        return parts->read(parts, self->part, offset, size, out, error);
    return wp_file_read_at(self->copy, wp_bytes_extend(out, size), size, offset - self->first, self->work_folder,
                           error);
}

void wp_part_input_open(WpPartInput *self, size_t part)
{
    self->part = self->source->parts ? &self->source->parts->files.items[part] : NULL;
    self->first = self->end = 0;
    self->bytes = (WpParquetInput){
        .size = self->part ? self->part->size : self->source->size, .read = read_bytes, .context = self};
}

void wp_part_input_clear(WpPartInput *self)
{
    wp_fd_close(&self->copy);
}

void wp_parquet_group_range(const WpParquetGroup *group, size_t columns, uint64_t *first, uint64_t *end)
{
    *first = UINT64_MAX;
    *end = 0;
    for (const WpColumnChunk *chunk = group->chunks; chunk < group->chunks + columns; chunk++) {
        *first = MIN(*first, chunk->offset);
        *end = MAX(*end, chunk->offset + chunk->size);
    }
}

bool wp_part_input_fetch(WpPartInput *self, const WpParquetGroup *group, size_t columns, GError **error)
{
    const WpSourceParts *parts = self->source->parts;
    if (!parts || !parts->is_remote) return true;
    if (self->copy < 0 && (self->copy = wp_file_temporary(self->work_folder, error)) < 0) return false;
    if (lseek(self->copy, 0, SEEK_SET) != 0) return wp_fail_errno(error, "cannot write in %s", self->work_folder);
    uint64_t end;
    wp_parquet_group_range(group, columns, &self->first, &end);
    end = MIN(end + HEADER_SLACK, self->part->size);
    g_auto(WpBytes) piece = {0};
    for (self->end = self->first; self->end < end; self->end += piece.size)
        if (!parts->read(parts, self->part, self->end, MIN(PIECE_SIZE, end - self->end), &piece, error) ||
            !wp_file_write(self->copy, wp_bytes_span(&piece), self->work_folder, error))
            return false;
    return true;
}

bool wp_part_input_explain(const WpPartInput *self, GError **error)
{
    if (error && wp_error_is(*error, WP_ERROR_DAMAGED)) (*error)->code = WP_ERROR_INVALID;
    if (self->part && *self->part->name) g_prefix_error(error, "%s: ", self->part->name);
    return false;
}
