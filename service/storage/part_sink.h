/* Where an import hands its Parquet parts: straight to the store, or to Redis on their way there. */
#pragma once
#include "model/manifest.h"

/* Encodes a part once more, with the same bytes, for a sink that has lost it. So a sink need keep no copies. */
typedef struct WpPartSource {
    GBytes *(*encode)(struct WpPartSource *source, size_t part, GError **error);
    const WpPartInfo *parts;
} WpPartSource;

/* The interface that a sink implements. */
typedef struct WpPartSink {
    /* Takes over the part of this cell, and waits while the sink is full. Threads may put different parts at once. The
     * sink may store it later, so a failure can show in a later call. */
    bool (*put)(struct WpPartSink *sink, const char *cell, GBytes *parquet, GError **error);
    /* Called once, after every part was put. It returns when the version is published. */
    bool (*commit)(struct WpPartSink *sink, GBytes *manifest, WpPartSource *source, GError **error);
    /* Stops whatever is still under way. Parts that were stored but not committed are left for tidying. */
    void (*free)(struct WpPartSink *sink);
} WpPartSink;

static inline void wp_part_sink_free(WpPartSink *sink)
{
    sink->free(sink);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpPartSink, wp_part_sink_free)
