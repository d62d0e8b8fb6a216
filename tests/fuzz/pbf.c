/* A byte of the flags below, and then a PBF file or one group of its objects. */
#include "codec/pbf/deltas.h"
#include "codec/pbf/objects.h"
#include "fuzz.h"

enum { ONLY_NODES = 1, SPILLING = 2, ONE_GROUP = 4 };

/* The tuned decoders must agree with the plain ones. */
static void compare_decoders(WpSpan group)
{
    WP_AUTO_VECTOR WpI64Vector tuned = {0}, portable = {0};
    g_assert(wp_deltas_decode(group, &tuned) == wp_deltas_decode_portable(group, &portable));
    g_assert(wp_span_equal(WP_SPAN_OF_VECTOR(&tuned), WP_SPAN_OF_VECTOR(&portable)));

    g_auto(WpPbfObjects) scanned = {0}, unpacked = {0};
    WpArena arena = {0};
    if (wp_pbf_group_scan(group, &scanned) && wp_pbf_group_unpack(group, &arena, &unpacked, NULL)) {
        g_assert(wp_span_equal(WP_SPAN_OF_VECTOR(&scanned.ids), WP_SPAN_OF_VECTOR(&unpacked.ids)));
        g_assert(wp_span_equal(WP_SPAN_OF_VECTOR(&scanned.lons), WP_SPAN_OF_VECTOR(&unpacked.lons)));
        g_assert(wp_span_equal(WP_SPAN_OF_VECTOR(&scanned.lats), WP_SPAN_OF_VECTOR(&unpacked.lats)));
        g_assert(wp_span_equal(WP_SPAN_OF_VECTOR(&scanned.tagged), WP_SPAN_OF_VECTOR(&unpacked.tagged)));
        g_assert(wp_span_equal(WP_SPAN_OF_VECTOR(&scanned.tags), WP_SPAN_OF_VECTOR(&unpacked.tags)));
        g_assert(scanned.ways.count == unpacked.ways.count && scanned.relations.count == unpacked.relations.count);
    }
    wp_arena_clear(&arena);
}

static void run(WpSpan input)
{
    const uint8_t flags = take_byte(&input);
    const WpImportOptions options = {.rule = {.objects = flags & ONLY_NODES ? WP_OBJECTS_NODES : WP_OBJECTS_ALL}};
    if (flags & ONE_GROUP)
        compare_decoders(input);
    else if (wp_span_equal((WpSpan){input.data, MIN(input.size, 2)}, SPAN("\0\0"))) /* the rest are tables */
        import_file(input, &options, flags & SPILLING ? 1 << 10 : 1 << 20);
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN("\4\x12\x12\x0a\2\2\2\x42\2\4\4\x4a\2\6\6\x52\4\1\2\0\0")); /* two dense nodes */
    add_seed(seeds, SPAN("\0\0\0\0\x0d\x0a\x09OSMHeader\x18\2\x0a\0"));
}

const Target pbf_target = {.name = "pbf", .run = run, .add_seeds = add_seeds};
