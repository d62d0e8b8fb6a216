#include "ingest/osm/roads.h"
#include "geo/assembler.h"
#include "geo/hilbert.h"
#include "travel/layout.h"
#include "travel/profile.h"

/* OSM allows a value 255 characters, and a longer one is dropped. */
enum { RESTRICTION_MEMBERS_MAX = 32, VALUE_MAX = 4 * 255 };

static WpRoadTags read_tags(WpSpan packed)
{
    WpRoadTags tags = {0};
    for (WpSpan pair; wp_tags_next(&packed, &pair);)
        tags.of[wp_road_key_named(pair.data)] = wp_pair_value(pair);
    return tags;
}

bool wp_is_road_or_restriction(WpKind kind, const WpPbfObject *object)
{
    const WpSpan packed = wp_bytes_span(&object->tags);
    /* The highway tag alone identifies nearly every road, which spares reading the other tags. */
    const WpRoadTags usual = {.of[WP_ROAD_HIGHWAY] = wp_tags_find(packed, "highway")};
    if (kind == WP_KIND_WAY && wp_is_road(&usual)) return true;
    const WpRoadTags tags = read_tags(packed);
    if (kind == WP_KIND_WAY) return wp_is_road(&tags);
    return object->refs.count <= RESTRICTION_MEMBERS_MAX && wp_restriction_kind(&tags).applies;
}

void wp_road_maker_clear(WpRoadMaker *self)
{
    wp_vector_clear(&self->is_junction);
    wp_paths_clear(&self->lines);
    wp_vector_clear(&self->words);
    wp_vector_clear(&self->junctions);
    for (WpRoadColumn column = 0; column < WP_ROAD_COLUMNS; column++)
        wp_bytes_clear(&self->columns[column]);
}

/* The column always ends as a whole JSON object. */
static void add_tag(WpRoadMaker *self, WpSpan key, WpSpan value)
{
    WpBytes *json = &self->columns[WP_ROAD_COLUMN_TAGS];
    if (json->size) json->size--;
    wp_bytes_add(json, json->size ? ",\"" : "{\"", 2);
    wp_bytes_add(json, key.data, key.size);
    wp_bytes_add(json, "\":", 2);
    wp_json_add_string(json, value);
    wp_bytes_add_byte(json, '}');
}

/* The name has a column of its own, so that few rows differ in their tags. */
static void set_tags(WpRoadMaker *self, WpSpan packed)
{
    WpBytes *name = &self->columns[WP_ROAD_COLUMN_NAME];
    name->size = self->columns[WP_ROAD_COLUMN_TAGS].size = 0;
    uint64_t seen = 0;
    for (WpSpan pair; wp_tags_next(&packed, &pair);) {
        const WpRoadKey key = wp_road_key_named(pair.data);
        if (key >= WP_ROAD_FROM || seen >> key & 1) continue;
        seen |= (uint64_t)1 << key;
        const WpSpan key_text = wp_span_of_text(pair.data),
                     value = {pair.data + key_text.size + 1, pair.size - key_text.size - 2};
        if (value.size > VALUE_MAX || (key == WP_ROAD_REF && name->size)) continue;
        if (key < WP_ROAD_NAME) {
            add_tag(self, key_text, value);
        } else {
            name->size = 0;
            wp_bytes_add(name, value.data, value.size);
        }
    }
}

/* The columns but the line are set. */
static bool add_row(WpRoadMaker *self, WpKind kind, int64_t id, const WpPoint *points, size_t count, GError **error)
{
    WpBox box = WP_BOX_EMPTY;
    for (size_t i = 0; i < count; i++)
        box = wp_box_union(box, wp_box_of_point(points[i]));
    self->columns[WP_ROAD_COLUMN_LINE].size = 0;
    wp_twkb_add(&self->columns[WP_ROAD_COLUMN_LINE], points, count);
    WpRoadView row = {.kind = kind, .id = id};
    for (WpRoadColumn column = 0; column < WP_ROAD_COLUMNS; column++)
        row.of[column] = wp_bytes_span(&self->columns[column]);
    return wp_read_add_road(self->reader->input, self->thread, wp_hilbert_key_of_shape(wp_box_centre(box), box), &row,
                            error);
}

bool wp_roads_add_barrier(const WpOsmReader *reader, unsigned thread, const WpPlaceView *node, GError **error)
{
    if (!wp_tags_find(node->tags, "barrier")) return true;
    const WpRoadTags tags = read_tags(node->tags);
    if (!wp_barrier_stops(&tags) || !wp_locations_cut_road(&reader->locations, node->id)) return true;
    g_auto(WpRoadMaker) maker = {.reader = reader, .thread = thread};
    set_tags(&maker, node->tags);
    return add_row(&maker, WP_KIND_NODE, node->id, &node->point, 1, error);
}

static bool is_missing(WpPoint point)
{
    return point.lat_e7 == WP_NOWHERE.lat_e7;
}

/* Whether its points make one line as they stand, as those of nearly every way do. */
static bool is_plain(const WpPoint *points, size_t count)
{
    bool is_odd = count < 2 || is_missing(points[0]);
    for (size_t i = 1; i < count; i++)
        is_odd |= (int)is_missing(points[i]) | (wp_load_u64(&points[i]) == wp_load_u64(&points[i - 1])) |
                  ((points[i].lon_e7 ^ points[i - 1].lon_e7) < 0);
    return !is_odd;
}

/* A line ends at a node that the file lacks, since the road does not go straight across the gap. */
static void trace_way(WpRoadMaker *self, const WpShapeRecord *way, WpNodeFacts nodes)
{
    WpPaths *lines = &self->lines;
    const WpPoint *points = way->located ? (const WpPoint *)wp_shape_extras(way) : nodes.points;
    if (way->located) {
        nodes = (WpNodeFacts){.is_junction = wp_vector_reserve(&self->is_junction, way->ref_count)};
        wp_locations_look_up(&self->reader->locations, NULL, 0, way->refs, way->ref_count, nodes);
    }
    wp_paths_reset(lines);
    self->junctions.count = 0;
    WpRoadJunction *junction = wp_vector_reserve(&self->junctions, way->ref_count);
    if (is_plain(points, way->ref_count)) {
        wp_paths_add_points(lines, points, way->ref_count);
        wp_paths_end(lines, WP_PATH_LINE);
        for (uint32_t i = 0; i < way->ref_count; junction += nodes.is_junction[i++])
            *junction = (WpRoadJunction){i, way->refs[i]};
    }
    for (uint32_t i = lines->points.count; i < way->ref_count; i++) {
        const bool has_next = i + 1 < way->ref_count && !is_missing(points[i + 1]);
        if (is_missing(points[i]) || (!has_next && !wp_paths_is_open(lines))) continue;
        wp_line_add_point(lines, points[i]);
        *junction = (WpRoadJunction){lines->points.count - 1, way->refs[i]};
        junction += nodes.is_junction[i];
        if (!has_next) wp_paths_end(lines, WP_PATH_LINE);
    }
    self->junctions.count = junction - self->junctions.items;
}

/* `bbox` leaves out what does not meet it, and a diff brings nothing from outside the dataset's extracts. */
static bool is_excluded(WpRoadMaker *self, const WpShapeRecord *way, bool *excluded, GError **error)
{
    const WpOsmReader *reader = self->reader;
    *excluded = !self->lines.points.count;
    if (*excluded || !(way->is_changed || reader->input->options->bbox.count)) return true;
    const WpPlaceView view = {.point = self->lines.points.items[0], .shape = wp_shape_pack(&self->lines, &self->words)};
    *excluded = !wp_read_is_in_bbox(reader->input, WP_LAYER_ROADS, view.point, view.shape);
    return *excluded || !way->is_changed ||
           wp_bounds_exclude(reader->changes->bounds, WP_LAYER_ROADS, &view, excluded, error);
}

static bool add_way(WpRoadMaker *self, const WpShapeRecord *way, WpNodeFacts nodes, GError **error)
{
    trace_way(self, way, nodes);
    bool excluded;
    if (!is_excluded(self, way, &excluded, error)) return false;
    if (excluded) return true;
    self->counts->of[WP_COUNT_ROADS]++;
    const WpRoadJunction *junction = self->junctions.items, *last = junction + self->junctions.count;
    WpBytes *junctions = &self->columns[WP_ROAD_COLUMN_JUNCTIONS];
    for (size_t path = 0; path < self->lines.paths.count; path++) {
        const size_t start = wp_path_start(self->lines.paths.items, path), end = self->lines.paths.items[path].end;
        junctions->size = 0;
        for (WpRoadJunction before = {.index = start}; junction < last && junction->index < end; before = *junction++)
            wp_junction_add(junctions, before, *junction);
        if (!add_row(self, WP_KIND_WAY, way->id, self->lines.points.items + start, end - start, error)) return false;
    }
    return true;
}

/* A restriction's ways that the file has as roads, by their roles, and where it begins. */
typedef struct {
    struct {
        const WpShapeRecord *ways[RESTRICTION_MEMBERS_MAX];
        size_t count;
    } from, via, to;
    size_t start; /* among the nodes of the first `from` way */
} Turn;

static bool has_node(const WpShapeRecord *way, int64_t id)
{
    for (size_t i = 0; i < way->ref_count; i++)
        if (way->refs[i] == id) return true;
    return false;
}

static bool has_via_node(const WpShapeRecord *restriction, int64_t id)
{
    for (size_t i = 0; i < restriction->ref_count; i++)
        if (wp_shape_extras(restriction)[i] == WP_MEMBER_NODE && restriction->refs[i] == id) return true;
    return false;
}

static bool find_start(const WpShapeRecord *restriction, Turn *turn)
{
    const WpShapeRecord *from = turn->from.ways[0], *next = turn->via.count ? turn->via.ways[0] : turn->to.ways[0];
    for (turn->start = 0; turn->start < from->ref_count; turn->start++) {
        const int64_t id = from->refs[turn->start];
        const bool is_via = turn->via.count ? id == next->refs[0] || id == next->refs[next->ref_count - 1]
                                            : has_via_node(restriction, id) && has_node(next, id);
        if (is_via) return true;
    }
    return false;
}

/* False if its ways are missing or do not meet. Such a restriction could only close a junction wrongly. */
static bool read_turn(const WpOsmReader *reader, const WpShapeRecord *restriction, Turn *turn)
{
    turn->from.count = turn->via.count = turn->to.count = 0;
    for (size_t i = 0, near = 0; i < restriction->ref_count; i++) {
        const WpMemberType type = (uint8_t)wp_shape_extras(restriction)[i];
        if (type < WP_MEMBER_FROM_WAY) continue;
        const WpShapeRecord *way =
            (const WpShapeRecord *)*wp_id_table_find(&reader->member_ways, restriction->refs[i], &near);
        if (!way || !way->is_road) return false;
        __auto_type list = type == WP_MEMBER_FROM_WAY  ? &turn->from
                           : type == WP_MEMBER_VIA_WAY ? &turn->via
                                                       : &turn->to;
        list->ways[list->count++] = way;
    }
    if (!turn->from.count || !turn->to.count || turn->via.count >= WP_TURN_WAYS_MAX) return false;
    if (find_start(restriction, turn)) return true;
    /* Some mappers list the ways between from the far end. */
    for (size_t i = 0; i < turn->via.count / 2; i++) {
        const WpShapeRecord *first = turn->via.ways[i];
        turn->via.ways[i] = turn->via.ways[turn->via.count - 1 - i];
        turn->via.ways[turn->via.count - 1 - i] = first;
    }
    return find_start(restriction, turn);
}

void wp_roads_list_via_node(const WpOsmReader *reader, const WpShapeRecord *restriction, WpI64Vector *ids)
{
    Turn turn;
    if (read_turn(reader, restriction, &turn) && !turn.from.ways[0]->located)
        wp_vector_push(ids, turn.from.ways[0]->refs[turn.start]);
}

static void add_members_tag(WpRoadMaker *self, WpRoadKey key, const WpShapeRecord *const *ways, size_t count)
{
    g_auto(WpBytes) ids = {0};
    for (size_t i = 0; i < count; i++)
        wp_bytes_printf(&ids, "%s%" G_GINT64_FORMAT, i ? " " : "", ways[i]->id);
    if (count) add_tag(self, wp_span_of_text(wp_road_key_name(key)), wp_bytes_span(&ids));
}

static bool add_restriction(WpRoadMaker *self, const WpShapeRecord *restriction, WpNodeFacts nodes, GError **error)
{
    Turn turn;
    if (!read_turn(self->reader, restriction, &turn)) return true;
    const WpShapeRecord *from = turn.from.ways[0];
    const WpPoint point = from->located ? ((const WpPoint *)wp_shape_extras(from))[turn.start] : *nodes.points;
    WpBytes *junctions = &self->columns[WP_ROAD_COLUMN_JUNCTIONS];
    junctions->size = 0;
    wp_junction_add(junctions, (WpRoadJunction){0}, (WpRoadJunction){.node = from->refs[turn.start]});
    add_members_tag(self, WP_ROAD_FROM, turn.from.ways, turn.from.count);
    add_members_tag(self, WP_ROAD_VIA, turn.via.ways, turn.via.count);
    add_members_tag(self, WP_ROAD_TO, turn.to.ways, turn.to.count);
    return is_missing(point) || add_row(self, WP_KIND_RELATION, restriction->id, &point, 1, error);
}

bool wp_roads_add(WpRoadMaker *self, WpKind kind, const WpShapeRecord *object, WpNodeFacts nodes, GError **error)
{
    set_tags(self, wp_shape_tags(object, kind));
    return kind == WP_KIND_WAY ? add_way(self, object, nodes, error) : add_restriction(self, object, nodes, error);
}
