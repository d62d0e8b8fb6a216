/* Gives each way and relation its point. */
#include "base/threads.h"
#include "geo/outline.h"
#include "ingest/osm/reader.h"

enum { SLICE_SHAPES = 1 << 13, RING_REFS_MIN = 4, RELATION_NODES_MAX = 4000000 };

typedef struct {
    const WpOsmReader *reader;
    WpOutline outline, outer;
    WpPoints path;
    size_t near;
    bool incomplete;
} Assembler;

static void assembler_clear(Assembler *assembler)
{
    wp_outline_clear(&assembler->outline);
    wp_outline_clear(&assembler->outer);
    wp_vector_clear(&assembler->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Assembler, assembler_clear)

/* Fills the path with the way's nodes that are there, and returns their number. */
static size_t trace(Assembler *assembler, const WpShapeRecord *way)
{
    assembler->path.count = 0;
    for (size_t i = 0; i < way->ref_count; i++) {
        const uint64_t *location =
            way->located ? NULL : wp_id_table_find(&assembler->reader->locations, way->refs[i], &assembler->near);
        const WpPoint point = location ? wp_location_unpack(*location) : ((const WpPoint *)wp_shape_extras(way))[i];
        if (point.lat_e7 == WP_NOWHERE.lat_e7)
            assembler->incomplete = true;
        else
            wp_vector_push(&assembler->path, point);
    }
    return assembler->path.count;
}

static bool place_way(Assembler *assembler, const WpShapeRecord *way, WpPoint *point)
{
    const size_t count = trace(assembler, way);
    if (!count) return false;
    const WpPoint *path = assembler->path.items;
    if (way->may_be_area && way->ref_count >= RING_REFS_MIN && way->refs[0] == way->refs[way->ref_count - 1]) {
        wp_outline_add_path(&assembler->outline, path, count);
        if (wp_outline_inner_point(&assembler->outline, point)) return true;
    }
    *point = wp_path_midpoint(path, count);
    return true;
}

typedef struct {
    const WpShapeRecord *way;
    bool inner;
} Member;

typedef WP_VECTOR(Member) Members;

/* The ways that are there, each once: one that is listed twice would cancel itself out. */
static Members list_members(Assembler *assembler, const WpShapeRecord *relation)
{
    Members members = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0, near = 0, nodes = 0; i < relation->ref_count; i++) {
        const WpShapeRecord *way =
            (const WpShapeRecord *)*wp_id_table_find(&assembler->reader->member_ways, relation->refs[i], &near);
        if (way && !g_hash_table_add(seen, (void *)way)) continue;
        if (way && (nodes += way->ref_count) <= RELATION_NODES_MAX)
            wp_vector_push(&members, (Member){.way = way, .inner = wp_shape_extras(relation)[i]});
        else
            assembler->incomplete = true;
    }
    return members;
}

/* In a whole relation the rings say what is a hole. In a cut one, a hole whose outer ring is gone would pass for land,
 * so the roles must. */
static void leave_out_stray_holes(Assembler *assembler, const Members *members)
{
    wp_outline_reset(&assembler->outline);
    wp_outline_reset(&assembler->outer);
    for (int inner = 0; inner < 2; inner++)
        for (unsigned i = 0; i < members->count; i++) {
            const Member member = members->items[i];
            const size_t count = member.inner == inner ? trace(assembler, member.way) : 0;
            const WpPoint *path = assembler->path.items;
            if (!inner) wp_outline_add_path(&assembler->outer, path, count);
            if (count && (!inner || wp_outline_holds(&assembler->outer, path[count / 2])))
                wp_outline_add_path(&assembler->outline, path, count);
        }
}

static bool place_relation(Assembler *assembler, const WpShapeRecord *relation, WpPoint *point)
{
    WP_AUTO_VECTOR Members members = list_members(assembler, relation);
    const WpShapeRecord *longest = NULL;
    size_t most = 0;
    for (unsigned i = 0; i < members.count; i++) {
        const WpShapeRecord *way = members.items[i].way;
        const size_t count = trace(assembler, way);
        wp_outline_add_path(&assembler->outline, assembler->path.items, count);
        if (count > most) longest = way;
        most = MAX(most, count);
    }
    if (!longest) return false;
    if (assembler->incomplete) leave_out_stray_holes(assembler, &members);
    if (wp_outline_inner_point(&assembler->outline, point)) return true;
    trace(assembler, longest);
    *point = wp_path_midpoint(assembler->path.items, most);
    return true;
}

typedef struct {
    const WpOsmReader *reader;
    WpKind kind;
    const WpSlice *slices;
} Round;

static bool assemble_slice(void *context, size_t index, unsigned thread, GError **error)
{
    const Round *round = context;
    const WpOsmReader *reader = round->reader;
    int64_t since_us = wp_now_us();
    const WpSlice slice = round->slices[index];
    g_autofree WpSortEntry *entries = wp_sorter_collect(reader->shapes[round->kind], slice, NULL);
    g_auto(Assembler) assembler = {.reader = reader};
    WpImportCounts counts = {0};
    for (size_t i = 0, near = 0; i < slice.count; i++) {
        const WpShapeRecord *shape = entries[i].record;
        uint64_t *member = round->kind == WP_KIND_WAY ? wp_id_table_find(&reader->member_ways, shape->id, &near) : NULL;
        if (member) *member = (uintptr_t)shape;
        if (!shape->is_place) continue;
        if (!wp_deadline_check(reader->input->deadline, error)) return false;
        WpPoint point;
        wp_outline_reset(&assembler.outline);
        assembler.incomplete = false;
        const bool placed = (round->kind == WP_KIND_WAY ? place_way : place_relation)(&assembler, shape, &point);
        counts.of[placed ? WP_COUNT_PLACES : WP_COUNT_NO_NODES]++;
        counts.of[WP_COUNT_INCOMPLETE] += placed && assembler.incomplete;
        if (placed && !wp_read_add_place(reader->input, thread, round->kind, shape->id, point,
                                         wp_shape_tags(shape, round->kind), error))
            return false;
    }
    wp_progress_count(reader->input->progress, &counts);
    wp_progress_worked(reader->input->progress, WP_STAGE_READ, &since_us);
    return true;
}

bool wp_osm_assemble(WpOsmReader *reader, GError **error)
{
    for (WpKind kind = WP_KIND_WAY; kind <= WP_KIND_RELATION; kind++) {
        WP_AUTO_VECTOR WpSlices slices = {0};
        if (!wp_sorter_cut(reader->shapes[kind], SLICE_SHAPES, &slices, error) ||
            !wp_parallel_for(slices.count, reader->input->threads, assemble_slice,
                             &(Round){.reader = reader, .kind = kind, .slices = slices.items}, reader->input->deadline,
                             error))
            return false;
    }
    return true;
}
