/* A byte of the flags below, and then a PBF file or one group of its objects. */
#include "codec/pbf/deltas.h"
#include "codec/pbf/objects.h"
#include "fuzz.h"

enum { ONLY_NODES = 1, SPILLING = 2, ONE_GROUP = 4 };

static void check_same(const WpBytes *one, const WpBytes *other)
{
    g_assert(wp_span_equal(wp_bytes_span(one), wp_bytes_span(other)));
}

/* The tuned decoders must agree with the plain ones. */
static void compare_decoders(WpSpan group)
{
    g_auto(WpBytes) tuned = {0}, portable = {0};
    g_assert(wp_deltas_decode(group, &tuned) == wp_deltas_decode_portable(group, &portable));
    check_same(&tuned, &portable);

    g_auto(WpPbfObjects) scanned = {0}, unpacked = {0};
    WpArena arena = {0};
    if (wp_pbf_group_scan(group, &scanned) && wp_pbf_group_unpack(group, &arena, &unpacked, NULL)) {
        check_same(&scanned.ids, &unpacked.ids);
        check_same(&scanned.lons, &unpacked.lons);
        check_same(&scanned.lats, &unpacked.lats);
        check_same(&scanned.tagged, &unpacked.tagged);
        check_same(&scanned.tags, &unpacked.tags);
        g_assert(scanned.ways.size == unpacked.ways.size && scanned.relations.size == unpacked.relations.size);
    }
    wp_arena_clear(&arena);
}

static void run(WpSpan input)
{
    const uint8_t flags = take_byte(&input);
    g_autoptr(json_t) options = json_pack("{s:s}", "objects", flags & ONLY_NODES ? "nodes" : "all");
    if (flags & ONE_GROUP)
        compare_decoders(input);
    else if (wp_span_equal((WpSpan){input.data, MIN(input.size, 2)}, SPAN("\0\0"))) /* the rest are tables */
        import_file(input, options, flags & SPILLING ? 1 << 10 : 1 << 20);
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN("\4\x12\x12\x0a\2\2\2\x42\2\4\4\x4a\2\6\6\x52\4\1\2\0\0")); /* two dense nodes */
    add_seed(seeds, SPAN("\0\0\0\0\x0d\x0a\x09OSMHeader\x18\2\x0a\0"));
}

const Target pbf_target = {"pbf", run, add_seeds};
