/* Decodes the usual groups of a block faster than protobuf-c. It leaves anything unusual to wp_pbf_group_unpack. */
#include "codec/pbf/deltas.h"
#include "codec/pbf/objects.h"
#include "codec/pbf/wire.h"

/* Field numbers, as in osm.proto. */
enum {
    GROUP_DENSE = 2,
    GROUP_WAYS = 3,
    GROUP_RELATIONS = 4,
    DENSE_IDS = 1,
    DENSE_INFO = 5,
    DENSE_LATS = 8,
    DENSE_LONS = 9,
    DENSE_TAGS = 10,
    INFO_VERSIONS = 1,
    INFO_VISIBLE = 6
};
enum { FIELD_END = 11 };

/* Splits a message whose fields are all length-delimited and occur once. Returns a bit for each one found, or -1. */
static int split_fields(WpSpan message, WpSpan fields[FIELD_END])
{
    int found = 0;
    memset(fields, 0, FIELD_END * sizeof *fields);
    for (WpProtobufField field; wp_wire_next(&message, &field);) {
        if (!field.has_bytes || field.number >= FIELD_END || found & 1 << field.number) return -1;
        found |= 1 << field.number;
        fields[field.number] = field.bytes;
    }
    return message.size ? -1 : found;
}

static bool scan_shapes(WpSpan group, uint64_t number, WpSpans *shapes)
{
    const size_t before = shapes->count;
    WpProtobufField field = {.number = number, .has_bytes = true};
    while (wp_wire_next(&group, &field) && field.number == number && field.has_bytes)
        wp_vector_push(shapes, field.bytes);
    if (!group.size && field.number == number && field.has_bytes) return true;
    shapes->count = before;
    return false;
}

static bool all_visible(WpSpan column)
{
    for (size_t i = 0; i < column.size; i++)
        if (column.data[i] != 1) return false;
    return true;
}

/* Most nodes have no tags, which is one zero byte each. */
static size_t count_zeros(WpSpan column)
{
    size_t count = 0;
    while (count + 8 <= column.size && !wp_load_u64(column.data + count))
        count += 8;
    while (count < column.size && !column.data[count])
        count++;
    return count;
}

static bool scan_tags(WpSpan column, size_t node, WpPbfObjects *objects)
{
    for (;;) {
        const size_t untagged = column.data ? count_zeros(column) : 0;
        node += untagged;
        if (!column.data || untagged == column.size) return node <= wp_pbf_node_count(objects);
        column = wp_span_after(column, untagged);
        WpPbfTagged tagged = {.node = node++, .first = objects->tags.count, .count = 0};
        for (; column.size && column.data[0]; tagged.count++) {
            uint64_t key, value;
            if (!wp_varint_take(&column, &key) || !wp_varint_take(&column, &value) || !key || (key | value) > INT32_MAX)
                return false;
            wp_vector_push(&objects->tags, (WpPbfTag){.key = key, .value = value});
        }
        if (!column.size) return false;
        column = wp_span_after(column, 1);
        wp_vector_push(&objects->tagged, tagged);
    }
}

/* A node that the column does not reach has version 0. */
static bool scan_versions(WpSpan column, WpPbfObjects *objects)
{
    const size_t count = wp_pbf_node_count(objects) - objects->versions.count;
    int32_t *versions = wp_vector_reserve(&objects->versions, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t version = 0;
        if (column.size && !wp_varint_take(&column, &version)) return false;
        versions[i] = (int32_t)version;
    }
    objects->versions.count += count;
    return true;
}

bool wp_pbf_group_scan(WpSpan group, WpPbfObjects *objects)
{
    if (scan_shapes(group, GROUP_WAYS, &objects->ways) || scan_shapes(group, GROUP_RELATIONS, &objects->relations))
        return true;
    WpSpan outer[FIELD_END], dense[FIELD_END], info[FIELD_END];
    if (split_fields(group, outer) != 1 << GROUP_DENSE || split_fields(outer[GROUP_DENSE], dense) < 0 ||
        split_fields(dense[DENSE_INFO], info) < 0 || !all_visible(info[INFO_VISIBLE]))
        return false;

    const WpPbfObjects before = *objects;
    if (wp_deltas_decode(dense[DENSE_IDS], &objects->ids) && wp_deltas_decode(dense[DENSE_LONS], &objects->lons) &&
        wp_deltas_decode(dense[DENSE_LATS], &objects->lats) && objects->lons.count == objects->ids.count &&
        objects->lats.count == objects->ids.count &&
        scan_tags(dense[DENSE_TAGS], wp_pbf_node_count(&before), objects) &&
        (!objects->with_versions || scan_versions(info[INFO_VERSIONS], objects)))
        return true;
    objects->ids.count = objects->lons.count = objects->lats.count = before.ids.count;
    objects->tagged.count = before.tagged.count;
    objects->tags.count = before.tags.count;
    return false;
}
