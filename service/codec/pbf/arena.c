#include "codec/pbf/arena.h"

enum { CHUNK_MIN = 64 << 10, TOTAL_MAX = 1 << 30 };

static void *allocate(void *data, size_t size)
{
    WpArena *arena = data;
    size = (size + 7) / 8 * 8;
    if ((arena->total += size) > TOTAL_MAX) return NULL;
    if (!arena->chunk || size > arena->size - arena->used) {
        arena->full = g_slist_prepend(arena->full, arena->chunk);
        arena->size = MAX(CHUNK_MIN, arena->total);
        arena->chunk = g_malloc(arena->size);
        arena->used = 0;
    }
    arena->used += size;
    return arena->chunk + arena->used - size;
}

static void free_nothing(void *data G_GNUC_UNUSED, void *memory G_GNUC_UNUSED)
{
}

void *wp_arena_unpack(WpArena *arena, const ProtobufCMessageDescriptor *type, WpSpan bytes)
{
    return protobuf_c_message_unpack(type, &(ProtobufCAllocator){allocate, free_nothing, arena}, bytes.size,
                                     (const uint8_t *)bytes.data);
}

void wp_arena_reset(WpArena *arena)
{
    g_slist_free_full(g_steal_pointer(&arena->full), g_free);
    arena->used = arena->total = 0;
}

void wp_arena_clear(WpArena *arena)
{
    wp_arena_reset(arena);
    g_free(arena->chunk);
    *arena = (WpArena){0};
}
