#include "codec/pbf/objects.h"
#include "codec/pbf/file.h"
#include "osm.pb-c.h"

void wp_pbf_objects_reset(WpPbfObjects *objects)
{
    objects->ids.count = objects->lons.count = objects->lats.count = objects->versions.count = 0;
    objects->tagged.count = objects->tags.count = objects->ways.count = objects->relations.count = 0;
}

void wp_pbf_objects_clear(WpPbfObjects *objects)
{
    wp_vector_clear(&objects->ids);
    wp_vector_clear(&objects->lons);
    wp_vector_clear(&objects->lats);
    wp_vector_clear(&objects->versions);
    wp_vector_clear(&objects->tagged);
    wp_vector_clear(&objects->ways);
    wp_vector_clear(&objects->relations);
    wp_vector_clear(&objects->tags);
}

/* Adds a node that has the tags from `first_tag` on. */
static void add_node(WpPbfObjects *objects, int64_t id, int64_t lon, int64_t lat, int32_t version, size_t first_tag)
{
    const size_t tag_count = objects->tags.count - first_tag;
    if (tag_count)
        wp_vector_push(&objects->tagged,
                       (WpPbfTagged){.node = wp_pbf_node_count(objects), .first = first_tag, .count = tag_count});
    wp_vector_push(&objects->ids, id);
    wp_vector_push(&objects->lons, lon);
    wp_vector_push(&objects->lats, lat);
    wp_vector_push(&objects->versions, version);
}

static bool add_plain(WpPbfObjects *objects, const Osm__Node *node, GError **error)
{
    if (node->info && !node->info->visible) return wp_pbf_refuse_history(error);
    if (node->n_keys != node->n_values)
        return wp_fail(error, WP_ERROR_INVALID, "node %" G_GINT64_FORMAT " has %zu keys and %zu values", node->id,
                       node->n_keys, node->n_values);
    const size_t first_tag = objects->tags.count;
    for (size_t i = 0; i < node->n_keys; i++)
        wp_vector_push(&objects->tags, (WpPbfTag){.key = node->keys[i], .value = node->values[i]});
    add_node(objects, node->id, node->lon, node->lat, node->info ? node->info->version : 0, first_tag);
    return true;
}

static bool add_dense(WpPbfObjects *objects, const Osm__DenseNodes *dense, GError **error)
{
    if (dense->n_lats != dense->n_ids || dense->n_lons != dense->n_ids)
        return wp_fail(error, WP_ERROR_INVALID, "its dense nodes have %zu ids, %zu latitudes and %zu longitudes",
                       dense->n_ids, dense->n_lats, dense->n_lons);
    const Osm__DenseInfo *info = dense->info;
    uint64_t id = 0, lon = 0, lat = 0;
    size_t at = 0;
    for (size_t i = 0; i < dense->n_ids; i++) {
        if (info && i < info->n_visible && !info->visible[i]) return wp_pbf_refuse_history(error);
        const size_t first_tag = objects->tags.count;
        for (; at < dense->n_keys_values && dense->keys_values[at]; at += 2) {
            if (at + 1 == dense->n_keys_values)
                return wp_fail(error, WP_ERROR_INVALID, "its dense nodes' tags end with a key that has no value");
            wp_vector_push(&objects->tags,
                           (WpPbfTag){.key = dense->keys_values[at], .value = dense->keys_values[at + 1]});
        }
        at++;
        id += dense->ids[i];
        lon += dense->lons[i];
        lat += dense->lats[i];
        add_node(objects, (int64_t)id, (int64_t)lon, (int64_t)lat, info && i < info->n_versions ? info->versions[i] : 0,
                 first_tag);
    }
    return at >= dense->n_keys_values || wp_fail(error, WP_ERROR_INVALID, "it has tags for more nodes than it holds");
}

bool wp_pbf_group_unpack(WpSpan group, WpArena *arena, WpPbfObjects *objects, GError **error)
{
    const Osm__Group *message = wp_arena_unpack(arena, &osm__group__descriptor, group);
    if (!message) return wp_fail(error, WP_ERROR_INVALID, "a group of objects is damaged");
    for (size_t i = 0; i < message->n_ways; i++)
        wp_vector_push(&objects->ways, wp_span_of_field(message->ways[i]));
    for (size_t i = 0; i < message->n_relations; i++)
        wp_vector_push(&objects->relations, wp_span_of_field(message->relations[i]));
    for (size_t i = 0; i < message->n_nodes; i++)
        if (!add_plain(objects, message->nodes[i], error)) return false;
    return !message->dense || add_dense(objects, message->dense, error);
}
