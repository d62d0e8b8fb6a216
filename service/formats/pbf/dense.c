/* The tuned scanner for dense nodes. */
#include "base/varint.h"
#include "formats/pbf/deltas.h"
#include "formats/pbf/nodes.h"

/* Field numbers, as in osm.proto. */
enum {
    GROUP_DENSE = 2,
    DENSE_IDS = 1,
    DENSE_INFO = 5,
    DENSE_LATS = 8,
    DENSE_LONS = 9,
    DENSE_TAGS = 10,
    INFO_VISIBLE = 6
};
enum { FIELD_END = 11, LENGTH_DELIMITED = 2 };

/* Splits a message whose fields are all length-delimited and occur once. Returns a bit for each one found, or -1. */
static int split_fields(WpSpan message, WpSpan fields[FIELD_END])
{
    int found = 0;
    memset(fields, 0, FIELD_END * sizeof *fields);
    while (message.size) {
        uint64_t key, size;
        if (!wp_varint_take(&message, &key) || !wp_varint_take(&message, &size) || (key & 7) != LENGTH_DELIMITED ||
            key >> 3 >= FIELD_END || found & 1 << (key >> 3) || size > message.size)
            return -1;
        found |= 1 << (key >> 3);
        fields[key >> 3] = (WpSpan){message.data, size};
        message = wp_span_after(message, size);
    }
    return found;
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

static bool scan_tags(WpSpan column, size_t node, WpPbfNodes *nodes)
{
    for (;;) {
        const size_t untagged = count_zeros(column);
        node += untagged;
        column = wp_span_after(column, untagged);
        if (!column.size) return node <= wp_pbf_nodes_count(nodes);
        WpPbfTagged tagged = {node++, WP_BYTES_COUNT(&nodes->tags, WpPbfTag), 0};
        for (; column.size && column.data[0]; tagged.count++) {
            uint64_t key, value;
            if (!wp_varint_take(&column, &key) || !wp_varint_take(&column, &value) || !key || (key | value) > INT32_MAX)
                return false;
            WP_BYTES_PUSH(&nodes->tags, WpPbfTag, (WpPbfTag){key, value});
        }
        if (!column.size) return false;
        column = wp_span_after(column, 1);
        WP_BYTES_PUSH(&nodes->tagged, WpPbfTagged, tagged);
    }
}

bool wp_pbf_group_scan(WpSpan group, WpPbfNodes *nodes)
{
    WpSpan outer[FIELD_END], dense[FIELD_END], info[FIELD_END];
    if (split_fields(group, outer) != 1 << GROUP_DENSE || split_fields(outer[GROUP_DENSE], dense) < 0 ||
        split_fields(dense[DENSE_INFO], info) < 0 || !all_visible(info[INFO_VISIBLE]))
        return false;

    const WpPbfNodes before = *nodes;
    if (wp_deltas_decode(dense[DENSE_IDS], &nodes->ids) && wp_deltas_decode(dense[DENSE_LONS], &nodes->lons) &&
        wp_deltas_decode(dense[DENSE_LATS], &nodes->lats) && nodes->lons.size == nodes->ids.size &&
        nodes->lats.size == nodes->ids.size && scan_tags(dense[DENSE_TAGS], wp_pbf_nodes_count(&before), nodes))
        return true;
    nodes->ids.size = nodes->lons.size = nodes->lats.size = before.ids.size;
    nodes->tagged.size = before.tagged.size;
    nodes->tags.size = before.tags.size;
    return false;
}
