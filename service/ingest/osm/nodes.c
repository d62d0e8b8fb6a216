#include "base/processor.h"
#include "ingest/osm/roads.h"

WP_WITH_AVX2 static bool ascends(const int64_t *ids, size_t count)
{
    size_t falls = 0;
    for (size_t i = 1; i < count; i++)
        falls += ids[i - 1] >= ids[i];
    return !falls;
}

static bool point_of(const WpPbfDecoder *decoder, const WpPbfObjects *objects, size_t node, WpPoint *point)
{
    return wp_pbf_decoder_point(decoder, objects->lons.items[node], objects->lats.items[node], point);
}

static inline void locate(const WpPbfDecoder *decoder, const WpBlobInfo *blob, const WpPbfObjects *objects, size_t node,
                          uint64_t *location)
{
    WpPoint point;
    if (location && !wp_is_superseded(blob, WP_KIND_NODE, node) && point_of(decoder, objects, node, &point))
        __atomic_store_n(location, wp_location_pack(point), __ATOMIC_RELAXED); /* a repeated node may be met twice */
}

/* Goes through the needed ids if it can, since they are far fewer than the blob's. */
WP_WITH_AVX2 static void locate_needed(const WpOsmReader *reader, const WpPbfDecoder *decoder, const WpBlobInfo *blob,
                                       const WpPbfObjects *objects, bool ascending)
{
    const WpLocations *needed = &reader->locations;
    const WpIdTable here = {.ids = objects->ids.items, .count = wp_pbf_node_count(objects)};
    const WpIdBlock *block = wp_locations_seek(needed, here.ids[0]);
    size_t node = 0;
    for (; !ascending && node < here.count; node++)
        locate(decoder, blob, objects, node, wp_locations_find(needed, here.ids[node], &block));
    for (; ascending && block->number <= here.ids[here.count - 1] >> WP_BLOCK_BITS; block++) {
        uint64_t *position = &needed->positions[block->first];
        for (uint64_t bits = block->bits; bits; bits &= bits - 1, position++) {
            const int64_t id = block->number * 64 + __builtin_ctzll(bits);
            /* If the ids between are consecutive, the node is exactly `gap` entries further on. */
            const uint64_t gap = (uint64_t)id - (uint64_t)here.ids[node];
            node = gap < here.count - node && here.ids[node + gap] == id
                       ? node + gap
                       : MIN(wp_id_table_seek(&here, id, node), here.count - 1);
            if (here.ids[node] == id) locate(decoder, blob, objects, node, position);
        }
    }
}

static bool add_places(const WpOsmReader *reader, const WpBlobInfo *blob, const WpPbfObjects *objects, unsigned thread,
                       WpImportCounts *counts, GError **error)
{
    WpPbfDecoder *decoder = reader->current->decoders[thread];
    const bool has_roads = reader->input->options->rule.roads;
    g_auto(WpBytes) tags = {0};
    for (size_t i = 0; i < objects->tagged.count; i++) {
        const WpPbfTagged tagged = objects->tagged.items[i];
        if (wp_is_superseded(blob, WP_KIND_NODE, tagged.node)) continue;
        WpPoint point;
        const bool on_globe = point_of(decoder, objects, tagged.node, &point);
        counts->of[WP_COUNT_UNTAGGED]--;
        const bool is_changed = reader->current == &reader->changed;
        /* This spares decoding the tags of all that a small box leaves out. A road may have a gate beyond it. */
        if (!on_globe ||
            (!is_changed && !has_roads && !wp_read_is_in_bbox(reader->input, WP_LAYER_PLACES, point, NULL))) {
            counts->of[on_globe ? WP_COUNT_OUTSIDE_BBOX : WP_COUNT_OUTSIDE_GLOBE]++;
            continue;
        }
        tags.size = 0;
        if (!wp_pbf_decoder_tags(decoder, objects->tags.items + tagged.first, tagged.count, &tags,
                                 &counts->of[WP_COUNT_REPAIRED_TEXT], error))
            return false;
        const WpPlaceView node = {
            .kind = WP_KIND_NODE, .id = objects->ids.items[tagged.node], .point = point, .tags = wp_bytes_span(&tags)};
        if (!wp_osm_add_place(reader, thread, WP_LAYER_PLACES, &node, is_changed, counts, error) ||
            (has_roads && !wp_roads_add_barrier(reader, thread, &node, error)))
            return false;
    }
    return true;
}

bool wp_osm_read_nodes(WpOsmReader *reader, WpBlobInfo *blob, const WpPbfObjects *objects, unsigned thread,
                       GError **error)
{
    const int64_t *ids = objects->ids.items;
    const size_t count = wp_pbf_node_count(objects);
    WpImportCounts counts = {0};
    if (!reader->with_shapes)
        counts.of[WP_COUNT_NOT_NODES] =
            wp_pbf_object_count(objects, WP_KIND_WAY) + wp_pbf_object_count(objects, WP_KIND_RELATION);
    const GByteArray *superseded = blob->superseded[WP_KIND_NODE];
    for (size_t i = 0; superseded && i < superseded->len; i++)
        if (superseded->data[i]) counts.of[WP_COUNT_SUPERSEDED] += __builtin_popcount(superseded->data[i]);
    counts.of[WP_COUNT_UNTAGGED] = count - counts.of[WP_COUNT_SUPERSEDED];
    if (!add_places(reader, blob, objects, thread, &counts, error)) return false;
    wp_progress_count(reader->input->progress, &counts);
    if (!count) return true;

    const bool ascending = ascends(ids, count);
    if (!ascending) reader->disordered = true;
    for (size_t node = 0; node < count; node += ascending ? MAX(count - 1, 1) : 1)
        wp_blob_note_id(blob, WP_KIND_NODE, node, ids[node]);
    if (reader->locations.count) locate_needed(reader, reader->current->decoders[thread], blob, objects, ascending);
    return true;
}
