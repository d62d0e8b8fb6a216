/* Memory for protobuf-c's messages, given back all at once. A block has thousands of small ones. */
#pragma once
#include "base/bytes.h"
#include <protobuf-c/protobuf-c.h>

/* An allocator whose memory is all freed together. It starts as {0}. */
typedef struct {
    GSList *full;
    char *chunk;
    size_t used, size, total;
} WpArena;

/* The message, alive until the next reset; NULL if the bytes are not one, or unpack to over 1 GiB. */
void *wp_arena_unpack(WpArena *arena, const ProtobufCMessageDescriptor *type, WpSpan bytes);

void wp_arena_reset(WpArena *arena);
void wp_arena_clear(WpArena *arena);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpArena, wp_arena_clear)

static inline WpSpan wp_span_of_field(ProtobufCBinaryData field)
{
    return (WpSpan){field.len ? (const char *)field.data : "", field.len};
}
