/* Gives each way and relation its shape and its point. */
#include "base/threads.h"
#include "geo/assembler.h"
#include "geo/geometry.h"
#include "geo/outline.h"
#include "ingest/osm/reader.h"

/* A relation is often a hundred times the work of a way, and all threads should end together. */
enum { SLICE_WAYS = 1 << 13, SLICE_RELATIONS = 1 << 7 };

/* One thread's scratch space for the object in hand. */
typedef struct {
    const WpOsmReader *reader;
    WpOutline outline, outer;
    WpPoints path;
    WpPaths rings, lines; /* as they were mapped */
    WpPaths paths;        /* of the shape */
    WpU32Vector words;
    const WpIdBlock *near;
    bool incomplete;
} Assembler;

static void assembler_clear(Assembler *assembler)
{
    wp_outline_clear(&assembler->outline);
    wp_outline_clear(&assembler->outer);
    wp_vector_clear(&assembler->path);
    wp_paths_clear(&assembler->rings);
    wp_paths_clear(&assembler->lines);
    wp_paths_clear(&assembler->paths);
    wp_vector_clear(&assembler->words);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Assembler, assembler_clear)

static WpPoint locate(Assembler *assembler, int64_t node)
{
    return wp_location_unpack(*wp_locations_find(&assembler->reader->locations, node, &assembler->near));
}

/* Fills the path with the way's nodes that are there, and returns their number. Each stretch between missing nodes is
 * appended to `pieces`, unless that is NULL. */
static size_t trace(Assembler *assembler, const WpShapeRecord *way, WpPaths *pieces)
{
    assembler->path.count = 0;
    /* With nothing else in this loop, the processor waits for many positions at once. */
    WpPoint *points = wp_vector_reserve(&assembler->path, way->ref_count);
    for (size_t i = 0; i < way->ref_count; i++)
        points[i] = way->located ? ((const WpPoint *)wp_shape_extras(way))[i] : locate(assembler, way->refs[i]);
    for (size_t i = 0; i < way->ref_count; i++) {
        const WpPoint point = points[i];
        const bool is_missing = point.lat_e7 == WP_NOWHERE.lat_e7;
        assembler->incomplete |= is_missing;
        if (!is_missing) points[assembler->path.count++] = point;
        if (pieces && !is_missing) wp_paths_add_point(pieces, point);
        if (pieces && (is_missing || i + 1 == way->ref_count)) wp_paths_end(pieces, WP_PATH_LINE);
    }
    return assembler->path.count;
}

static bool place_way(Assembler *assembler, const WpShapeRecord *way, WpPoint *point)
{
    const size_t count = trace(assembler, way, way->form == WP_FORM_AREA ? &assembler->rings : &assembler->lines);
    if (!count) return false;
    const WpPoint *path = assembler->path.items;
    if (way->form == WP_FORM_AREA) {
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
        const WpMemberType type = (uint8_t)wp_shape_extras(relation)[i];
        if (type == WP_MEMBER_NODE || type == WP_MEMBER_RELATION) continue;
        const WpShapeRecord *way =
            (const WpShapeRecord *)*wp_id_table_find(&assembler->reader->member_ways, relation->refs[i], &near);
        if (way && !g_hash_table_add(seen, (void *)way)) continue;
        if (way && (nodes += way->ref_count) <= WP_SHAPE_POINTS_MAX)
            wp_vector_push(&members, (Member){.way = way, .inner = type == WP_MEMBER_INNER_WAY});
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
            const size_t count = member.inner == inner ? trace(assembler, member.way, NULL) : 0;
            const WpPoint *path = assembler->path.items;
            if (!inner) wp_outline_add_path(&assembler->outer, path, count);
            if (count && (!inner || wp_outline_holds(&assembler->outer, path[count / 2])))
                wp_outline_add_path(&assembler->outline, path, count);
        }
}

static bool place_multipolygon(Assembler *assembler, const WpShapeRecord *relation, WpPoint *point)
{
    WP_AUTO_VECTOR Members members = list_members(assembler, relation);
    const WpShapeRecord *longest = NULL;
    size_t most = 0;
    for (unsigned i = 0; i < members.count; i++) {
        const WpShapeRecord *way = members.items[i].way;
        const size_t count = trace(assembler, way, &assembler->rings);
        wp_outline_add_path(&assembler->outline, assembler->path.items, count);
        if (count > most) longest = way;
        most = MAX(most, count);
    }
    if (!longest) return false;
    if (assembler->incomplete) leave_out_stray_holes(assembler, &members);
    if (wp_outline_inner_point(&assembler->outline, point)) return true;
    trace(assembler, longest, NULL);
    *point = wp_path_midpoint(assembler->path.items, most);
    return true;
}

/* Each member of a site or a route stands for itself. The point is on a line, until an area gives a better one. */
static bool place_collection(Assembler *assembler, const WpShapeRecord *relation, WpPoint *point)
{
    WP_AUTO_VECTOR Members members = list_members(assembler, relation);
    size_t most = 0;
    WP_FOR_EACH (member, &members) {
        const WpShapeRecord *way = member->way;
        const size_t count = trace(assembler, way, NULL);
        const bool is_ring =
            relation->form == WP_FORM_SITE && count == way->ref_count && wp_refs_are_closed(way->refs, count);
        trace(assembler, way, is_ring ? &assembler->rings : &assembler->lines);
        if (count > most) *point = wp_path_midpoint(assembler->path.items, count);
        most = MAX(most, count);
    }
    for (size_t i = 0; i < relation->ref_count; i++) {
        const WpMemberType type = (uint8_t)wp_shape_extras(relation)[i];
        if (type != WP_MEMBER_NODE && type != WP_MEMBER_RELATION) continue;
        const WpPoint node = type == WP_MEMBER_NODE ? locate(assembler, relation->refs[i]) : WP_NOWHERE;
        assembler->incomplete |= node.lat_e7 == WP_NOWHERE.lat_e7;
        if (node.lat_e7 == WP_NOWHERE.lat_e7) continue;
        wp_paths_add_point(&assembler->lines, node);
        wp_paths_end(&assembler->lines, WP_PATH_LINE);
        if (!most++) *point = node;
    }
    return most;
}

/* NULL if there is only one point, or there are too many. */
static const WpShape *make_shape(Assembler *assembler, WpShapeForm form)
{
    /* The rest of a cut area might close, but could be a hole whose outer ring is gone. */
    const bool is_cut = form == WP_FORM_AREA && assembler->incomplete;
    if (assembler->rings.paths.count &&
        (is_cut || !wp_assemble_area(&assembler->rings, form == WP_FORM_SITE ? WP_FILL_UNION : WP_FILL_EVEN_ODD,
                                     &assembler->paths))) {
        assembler->incomplete = true;
        wp_assemble_lines(&assembler->rings, &assembler->paths);
    }
    wp_assemble_lines(&assembler->lines, &assembler->paths);
    const size_t count = assembler->paths.points.count;
    assembler->incomplete |= count > WP_SHAPE_POINTS_MAX;
    return count > 1 && count <= WP_SHAPE_POINTS_MAX ? wp_shape_pack(&assembler->paths, &assembler->words) : NULL;
}

/* Moves the point into the area, if it has one. Repairs can leave the point of the mapped outline outside. */
static void move_inside(Assembler *assembler, const WpShape *shape, WpShapeForm form, WpPoint *point)
{
    if (!wp_shape_has_area(shape) ||
        (form == WP_FORM_AREA && wp_shape_cover(shape, wp_box_of_point(*point)) != WP_COVERAGE_NONE))
        return;
    *point = wp_shape_inner_point(shape, &assembler->outline);
}

/* False if none of the object's nodes is in the file. The place's shape lasts until the next call. */
static bool assemble(Assembler *assembler, const WpShapeRecord *record, WpPlaceView *place)
{
    wp_outline_reset(&assembler->outline);
    wp_paths_reset(&assembler->rings);
    wp_paths_reset(&assembler->lines);
    wp_paths_reset(&assembler->paths);
    assembler->incomplete = false;
    if (!(place->kind == WP_KIND_WAY     ? place_way
          : record->form == WP_FORM_AREA ? place_multipolygon
                                         : place_collection)(assembler, record, &place->point))
        return false;
    place->shape = make_shape(assembler, record->form);
    if (place->shape) move_inside(assembler, place->shape, record->form, &place->point);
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
        if (!shape->layers) continue;
        if (!wp_deadline_check(reader->input->deadline, error)) return false;
        WpPlaceView place = {.kind = round->kind, .id = shape->id, .tags = wp_shape_tags(shape, round->kind)};
        if (!assemble(&assembler, shape, &place)) {
            counts.of[WP_COUNT_NO_NODES] += shape->layers >> WP_LAYER_PLACES & 1;
            continue;
        }
        counts.of[WP_COUNT_INCOMPLETE] += assembler.incomplete;
        for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
            if (shape->layers >> layer & 1 &&
                !wp_osm_add_place(reader, thread, layer, &place, shape->is_changed, &counts, error))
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
        if (!wp_sorter_cut(reader->shapes[kind], kind == WP_KIND_WAY ? SLICE_WAYS : SLICE_RELATIONS, &slices, error) ||
            !wp_parallel_for(slices.count, reader->input->threads, assemble_slice,
                             &(Round){.reader = reader, .kind = kind, .slices = slices.items}, reader->input->deadline,
                             error))
            return false;
    }
    return true;
}
