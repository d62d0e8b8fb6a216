#include "ingest/row_block.h"

/* A row in a block. Its positions, its paths and its texts follow. Its pointers say only which of those it has. */
typedef struct {
    WpRow row;
    WpXy point;
    uint32_t size, position_count, path_count, tags_size;
} Copy;

void wp_row_buffer_clear(WpRowBuffer *buffer)
{
    wp_bytes_clear(&buffer->tags);
    wp_geometry_clear(&buffer->geometry);
}

static char *put(char *at, const void *data, size_t size)
{
    return size ? mempcpy(at, data, size) : at;
}

void wp_row_block_add(WpBytes *block, const WpRow *row)
{
    const WpGeometry *geometry = row->geometry ? row->geometry : &(WpGeometry){0};
    const size_t positions_size = geometry->positions.count * sizeof(WpXy),
                 paths_size = geometry->paths.count * sizeof(WpPath),
                 fault_size = row->fault ? strlen(row->fault) + 1 : 0,
                 size = (sizeof(Copy) + positions_size + paths_size + row->tags->size + row->name.size + row->key.size +
                         fault_size + 7) /
                        8 * 8;
    Copy *copy = wp_bytes_extend(block, size);
    *copy = (Copy){.row = *row,
                   .point = row->point ? *row->point : (WpXy){0},
                   .size = size,
                   .position_count = geometry->positions.count,
                   .path_count = geometry->paths.count,
                   .tags_size = row->tags->size};
    char *at = put((char *)(copy + 1), geometry->positions.items, positions_size);
    at = put(at, geometry->paths.items, paths_size);
    at = put(at, row->tags->data, row->tags->size);
    at = put(at, row->name.data, row->name.size);
    at = put(at, row->key.data, row->key.size);
    put(at, row->fault, fault_size);
}

static WpRow row_of(const Copy *copy, WpRowBuffer *buffer)
{
    WpRow row = copy->row;
    const WpXy *positions = (const WpXy *)(copy + 1);
    const WpPath *paths = (const WpPath *)(positions + copy->position_count);
    const char *tags = (const char *)(paths + copy->path_count), *name = tags + copy->tags_size,
               *key = name + row.name.size;
    wp_geometry_reset(&buffer->geometry);
    for (uint32_t i = 0; i < copy->position_count; i++)
        wp_vector_push(&buffer->geometry.positions, positions[i]);
    for (uint32_t i = 0; i < copy->path_count; i++)
        wp_vector_push(&buffer->geometry.paths, paths[i]);
    buffer->tags.size = 0;
    wp_bytes_add(&buffer->tags, tags, copy->tags_size);
    row.tags = &buffer->tags;
    row.geometry = row.geometry ? &buffer->geometry : NULL;
    row.point = row.point ? &copy->point : NULL;
    row.name.data = row.name.data ? name : NULL;
    row.key.data = key;
    row.fault = row.fault ? key + row.key.size : NULL;
    return row;
}

bool wp_row_block_take(WpSpan block, WpRowBuffer *buffer, WpRowTaker take, void *context, GError **error)
{
    for (; block.size; block = wp_span_after(block, ((const Copy *)block.data)->size)) {
        const WpRow row = row_of((const Copy *)block.data, buffer);
        if (!take(context, &row, error)) return false;
    }
    return true;
}
