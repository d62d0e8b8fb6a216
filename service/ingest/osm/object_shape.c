#include "ingest/osm/object_shape.h"
#include "geo/assembler.h"
#include "geo/geometry.h"

void wp_object_assembler_clear(WpObjectAssembler *assembler)
{
    wp_outline_clear(&assembler->outline);
    wp_outline_clear(&assembler->outer);
    wp_vector_clear(&assembler->path);
    wp_paths_clear(&assembler->rings);
    wp_paths_clear(&assembler->lines);
    wp_paths_clear(&assembler->paths);
    wp_vector_clear(&assembler->words);
}

/* A way with the positions of its nodes. */
typedef struct {
    const WpShapeRecord *way;
    const WpPoint *points;
    bool inner;
} Member;
typedef WP_VECTOR(Member) Members;

static const WpPoint *take_points(WpObjectAssembler *assembler, const WpShapeRecord *way)
{
    if (way->located) return (const WpPoint *)wp_shape_extras(way);
    assembler->next_point += way->ref_count;
    return assembler->next_point - way->ref_count;
}

/* Fills the path with the way's nodes that are there, and returns their number. Each stretch between missing nodes is
 * appended to `pieces`, unless that is NULL. */
static size_t trace(WpObjectAssembler *assembler, Member member, WpPaths *pieces)
{
    const size_t total = member.way->ref_count;
    assembler->path.count = 0;
    WpPoint *path = wp_vector_reserve(&assembler->path, total);
    size_t count = 0;
    for (size_t first = 0, end = 0; first < total; first = ++end) {
        for (; end < total && member.points[end].lat_e7 != WP_NOWHERE.lat_e7; end++)
            path[count++] = member.points[end];
        if (pieces) wp_paths_add_points(pieces, member.points + first, end - first);
        if (pieces) wp_paths_end(pieces, WP_PATH_LINE);
    }
    assembler->incomplete |= count < total;
    return assembler->path.count = count;
}

static bool place_way(WpObjectAssembler *assembler, const WpShapeRecord *way, WpPoint *point)
{
    const size_t count = trace(assembler, (Member){way, take_points(assembler, way)},
                               way->form == WP_FORM_AREA ? &assembler->rings : &assembler->lines);
    if (!count) return false;
    const WpPoint *path = assembler->path.items;
    if (way->form == WP_FORM_AREA) {
        wp_outline_add_path(&assembler->outline, path, count);
        assembler->has_inner_point = wp_outline_inner_point(&assembler->outline, point);
        if (assembler->has_inner_point) return true;
    }
    *point = wp_path_midpoint(path, count);
    return true;
}

/* The ways that are there, each once: one that is listed twice would cancel itself out. */
static Members list_members(WpObjectAssembler *assembler, const WpShapeRecord *relation)
{
    Members members = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0, near = 0, nodes = 0; i < relation->ref_count; i++) {
        const WpMemberType type = (uint8_t)wp_shape_extras(relation)[i];
        if (type == WP_MEMBER_NODE || type == WP_MEMBER_RELATION) continue;
        const WpShapeRecord *way =
            (const WpShapeRecord *)*wp_id_table_find(assembler->member_ways, relation->refs[i], &near);
        if (way && !g_hash_table_add(seen, (void *)way)) continue;
        if (way && (nodes += way->ref_count) <= WP_SHAPE_POINTS_MAX)
            wp_vector_push(&members, (Member){.way = way, .inner = type == WP_MEMBER_INNER_WAY});
        else
            assembler->incomplete = true;
    }
    return members;
}

static Members take_members(WpObjectAssembler *assembler, const WpShapeRecord *relation)
{
    Members members = list_members(assembler, relation);
    WP_FOR_EACH (member, &members)
        member->points = take_points(assembler, member->way);
    return members;
}

static void list_way_nodes(const WpShapeRecord *way, WpI64Vector *ids)
{
    if (way->located) return;
    memcpy(wp_vector_reserve(ids, way->ref_count), way->refs, way->ref_count * sizeof *way->refs);
    ids->count += way->ref_count;
}

void wp_object_list_nodes(WpObjectAssembler *assembler, WpKind kind, const WpShapeRecord *object, WpI64Vector *ids)
{
    if (kind == WP_KIND_WAY) {
        list_way_nodes(object, ids);
        return;
    }
    WP_AUTO_VECTOR Members members = list_members(assembler, object);
    WP_FOR_EACH (member, &members)
        list_way_nodes(member->way, ids);
    for (size_t i = 0; object->form != WP_FORM_AREA && i < object->ref_count; i++)
        if (wp_shape_extras(object)[i] == WP_MEMBER_NODE) wp_vector_push(ids, object->refs[i]);
}

void wp_object_list_ways(WpObjectAssembler *assembler, const WpShapeRecord *relation, const WpPoint *points,
                         WpLocatedWays *ways)
{
    WP_AUTO_VECTOR Members members = list_members(assembler, relation);
    WP_FOR_EACH (member, &members) {
        const WpShapeRecord *way = member->way;
        if (way->located) continue;
        wp_vector_push(ways,
                       (WpLocatedWay){.id = way->id, .count = way->ref_count, .nodes = way->refs, .points = points});
        points += way->ref_count;
    }
    for (size_t i = 0, near = 0; i < relation->ref_count; i++)
        if (wp_member_is_way(wp_shape_extras(relation)[i]) &&
            !*wp_id_table_find(assembler->member_ways, relation->refs[i], &near))
            wp_vector_push(ways, (WpLocatedWay){.id = relation->refs[i], .is_missing = true});
}

/* In a whole relation the rings say what is a hole. In a cut one, a hole whose outer ring is gone would pass for land,
 * so the roles must. */
static void leave_out_stray_holes(WpObjectAssembler *assembler, const Members *members)
{
    wp_outline_reset(&assembler->outline);
    wp_outline_reset(&assembler->outer);
    for (int inner = 0; inner < 2; inner++)
        for (unsigned i = 0; i < members->count; i++) {
            const Member member = members->items[i];
            const size_t count = member.inner == inner ? trace(assembler, member, NULL) : 0;
            const WpPoint *path = assembler->path.items;
            if (!inner) wp_outline_add_path(&assembler->outer, path, count);
            if (count && (!inner || wp_outline_holds(&assembler->outer, path[count / 2])))
                wp_outline_add_path(&assembler->outline, path, count);
        }
}

static bool place_multipolygon(WpObjectAssembler *assembler, const WpShapeRecord *relation, WpPoint *point)
{
    WP_AUTO_VECTOR Members members = take_members(assembler, relation);
    const Member *longest = NULL;
    size_t most = 0;
    for (unsigned i = 0; i < members.count; i++) {
        const size_t count = trace(assembler, members.items[i], &assembler->rings);
        wp_outline_add_path(&assembler->outline, assembler->path.items, count);
        if (count > most) longest = &members.items[i];
        most = MAX(most, count);
    }
    if (!longest) return false;
    if (assembler->incomplete) leave_out_stray_holes(assembler, &members);
    if (wp_outline_inner_point(&assembler->outline, point)) return true;
    trace(assembler, *longest, NULL);
    *point = wp_path_midpoint(assembler->path.items, most);
    return true;
}

/* Each member of a site or a route stands for itself. The point is on a line, until an area gives a better one. */
static bool place_collection(WpObjectAssembler *assembler, const WpShapeRecord *relation, WpPoint *point)
{
    WP_AUTO_VECTOR Members members = take_members(assembler, relation);
    size_t most = 0;
    WP_FOR_EACH (member, &members) {
        const WpShapeRecord *way = member->way;
        const size_t count = trace(assembler, *member, NULL);
        const bool is_ring =
            relation->form == WP_FORM_SITE && count == way->ref_count && wp_refs_are_closed(way->refs, count);
        trace(assembler, *member, is_ring ? &assembler->rings : &assembler->lines);
        if (count > most) *point = wp_path_midpoint(assembler->path.items, count);
        most = MAX(most, count);
    }
    for (size_t i = 0; i < relation->ref_count; i++) {
        const WpMemberType type = (uint8_t)wp_shape_extras(relation)[i];
        if (type != WP_MEMBER_NODE && type != WP_MEMBER_RELATION) continue;
        const WpPoint node = type == WP_MEMBER_NODE ? *assembler->next_point++ : WP_NOWHERE;
        assembler->incomplete |= node.lat_e7 == WP_NOWHERE.lat_e7;
        if (node.lat_e7 == WP_NOWHERE.lat_e7) continue;
        wp_paths_add_point(&assembler->lines, node);
        wp_paths_end(&assembler->lines, WP_PATH_LINE);
        if (!most++) *point = node;
    }
    return most;
}

/* NULL if there is only one point, or there are too many. */
static const WpShape *make_shape(WpObjectAssembler *assembler, WpShapeForm form)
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
static void move_inside(WpObjectAssembler *assembler, const WpShape *shape, WpShapeForm form, WpPoint *point)
{
    if (!wp_shape_has_area(shape) ||
        (form == WP_FORM_AREA && wp_shape_cover(shape, wp_box_of_point(*point)) != WP_COVERAGE_NONE))
        return;
    *point = wp_shape_inner_point(shape, &assembler->outline);
}

bool wp_object_assemble(WpObjectAssembler *assembler, const WpShapeRecord *record, WpPlaceView *place)
{
    wp_outline_reset(&assembler->outline);
    wp_paths_reset(&assembler->rings);
    wp_paths_reset(&assembler->lines);
    wp_paths_reset(&assembler->paths);
    assembler->incomplete = assembler->has_inner_point = false;
    if (!(place->kind == WP_KIND_WAY     ? place_way
          : record->form == WP_FORM_AREA ? place_multipolygon
                                         : place_collection)(assembler, record, &place->point))
        return false;
    /* Most are buildings, whose point is inside already. */
    if (assembler->has_inner_point && !assembler->incomplete &&
        wp_assemble_small_ring(&assembler->rings, &assembler->paths)) {
        place->shape = wp_shape_pack(&assembler->paths, &assembler->words);
        return true;
    }
    place->shape = make_shape(assembler, record->form);
    if (place->shape) move_inside(assembler, place->shape, record->form, &place->point);
    return true;
}
