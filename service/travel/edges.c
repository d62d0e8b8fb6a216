#include "travel/edges.h"
#include "base/json.h"
#include "base/text.h"
#include "travel/profile.h"

enum { GROUP_BYTES = 1 << 20, PROFILES_MAX = 4096 };

void wp_network_parts_init(WpNetworkParts *parts, WpBuildLimits limits)
{
    *parts = (WpNetworkParts){.groups = wp_sorter_new(limits.folder, limits.memory / 2, limits.threads),
                              .junctions = wp_sorter_new(limits.folder, limits.memory / 4, limits.threads),
                              .spare_memory = limits.memory / 4};
}

void wp_network_parts_clear(WpNetworkParts *parts)
{
    g_clear_pointer(&parts->groups, wp_sorter_free);
    g_clear_pointer(&parts->junctions, wp_sorter_free);
}

/* What the edges of all the roads with some tags share. */
typedef struct {
    WpEdgeUse uses[WP_TRAVEL_END];
    double ms_per_cm[WP_TRAVEL_END];
    uint8_t holds;
    WpRoadForm form;
} Profile;

struct WpEdgeCutter {
    const WpNetworkParts *parts;
    unsigned thread;
    WpSegmentId id; /* of the group in hand */
    WP_VECTOR(WpRoadEdge) edges;
    WP_VECTOR(WpBox) boxes;
    WpBytes records, holds;
    WpDictionaryBuilder known_tags; /* most roads have the same few */
    WP_VECTOR(Profile) profiles;    /* for each of those */
    WpRuler ruler;
};

WpEdgeCutter *wp_edge_cutter_new(const WpNetworkParts *parts, unsigned thread, uint32_t part)
{
    const WpEdgeCutter cutter = {
        .parts = parts, .thread = thread, .id = part << WP_SEGMENT_BITS, .ruler = WP_RULER_UNSET};
    return g_memdup2(&cutter, sizeof cutter);
}

void wp_edge_cutter_free(WpEdgeCutter *self)
{
    wp_vector_clear(&self->edges);
    wp_vector_clear(&self->boxes);
    wp_vector_clear(&self->profiles);
    wp_bytes_clear(&self->records);
    wp_bytes_clear(&self->holds);
    wp_dictionary_builder_clear(&self->known_tags);
    g_free(self);
}

static bool fail_damaged(const WpRoadView *road, GError **error)
{
    return wp_fail(error, WP_ERROR_DAMAGED, "the roads' row for %s %" G_GINT64_FORMAT " is damaged",
                   wp_kind_name(road->kind), road->id);
}

/* The tags borrow from the result. A row whose JSON is unreadable has none. */
static json_t *read_tags(const WpRoadView *road, WpRoadTags *tags)
{
    json_t *json = wp_json_parse(road->of[WP_ROAD_COLUMN_TAGS], NULL), *value;
    const char *key;
    *tags = (WpRoadTags){0};
    json_object_foreach (json, key, value)
        tags->of[wp_road_key_named(key)] = json_string_value(value);
    return json;
}

static bool is_on_antimeridian(WpPoint point)
{
    return abs(point.lon_e7) == WP_LON_MAX_E7;
}

/* The junctions of one cell of about 10 km come together, so that linking them writes to few pages of the edges. */
static uint64_t junction_key(WpPoint point, int64_t node)
{
    enum { CELL_BITS = 20, NODE_BITS = 40 };
    const uint64_t cell = (uint32_t)point.lat_e7 >> CELL_BITS << (32 - CELL_BITS) | (uint32_t)point.lon_e7 >> CELL_BITS;
    return cell << NODE_BITS | (uint64_t)node % ((uint64_t)1 << NODE_BITS);
}

/* A road that crosses the antimeridian is mapped or stored as two that end on it, each with a node of its own. */
static WpJunctionRecord *add_at(WpEdgeCutter *self, WpPoint point, WpJunctionRecord head, GError **error)
{
    if (is_on_antimeridian(point)) {
        point.lon_e7 = WP_LON_MAX_E7;
        head.node = INT64_MIN + (uint32_t)point.lat_e7;
    }
    head.group = self->id;
    const size_t size = sizeof head + (head.type == WP_RESTRICTION ? sizeof(WpStoredRestriction) : 0);
    WpJunctionRecord *record =
        wp_sorter_add(self->parts->junctions, self->thread, junction_key(point, head.node), size, error);
    if (record) *record = head;
    return record;
}

static void end_record(WpBytes *records)
{
    memset(wp_bytes_reserve(records, sizeof(uint32_t)), 0, sizeof(uint32_t));
    records->size += -records->size % sizeof(uint32_t);
}

static double line_metres(WpSpan rest, WpPoint from)
{
    WpRuler ruler = WP_RULER_UNSET;
    double metres = 0;
    for (WpPoint to = from; wp_twkb_next(&rest, &to); from = to)
        metres += wp_ruler_metres(&ruler, from, to);
    return metres;
}

/* A way's line, as far as it has been cut. */
typedef struct {
    WpSpan rest, junctions;
    WpPoint point;
    uint64_t index;
    WpRoadJunction next;
    bool has_next;
} Line;

static const Profile *profile_of(WpEdgeCutter *self, const WpRoadView *road, const Line *line)
{
    const uint32_t number = wp_dictionary_intern(&self->known_tags, road->of[WP_ROAD_COLUMN_TAGS]);
    /* A ferry's speed depends on its length too. */
    if (number < self->profiles.count && self->profiles.items[number].holds != WP_HOLDS_FERRY)
        return &self->profiles.items[number];
    if (number == self->profiles.count) wp_vector_push(&self->profiles, (Profile){0});
    WpRoadTags tags;
    g_autoptr(json_t) json G_GNUC_UNUSED = read_tags(road, &tags);
    Profile *profile = &self->profiles.items[number];
    profile->holds = wp_is_ferry(&tags) ? WP_HOLDS_FERRY : 0;
    profile->form = profile->holds ? WP_FERRY : wp_is_roundabout(&tags) ? WP_ROUNDABOUT : WP_PLAIN_ROAD;
    const double metres = profile->holds ? line_metres(line->rest, line->point) : 0;
    for (WpTravelMode mode = 0; mode < WP_TRAVEL_END; mode++) {
        const WpPassage passage = wp_road_passage(&tags, mode, metres);
        if (!passage.kmh) continue;
        profile->uses[mode] =
            (WpEdgeUse){.open = passage.forward | passage.backward << 1, .can_be_joined = wp_road_can_be_joined(&tags)};
        profile->ms_per_cm[mode] = 36.0 / passage.kmh;
        profile->holds |= profile->uses[mode].can_be_joined << mode;
    }
    return profile;
}

static uint32_t add_record(WpBytes *records, WpSpan head, WpSpan tail)
{
    const size_t start = records->size;
    wp_bytes_add(records, head.data, head.size);
    wp_bytes_add(records, tail.data, tail.size);
    end_record(records);
    return start / sizeof(uint32_t);
}

/* Makes an edge of the line up to its next junction or its end. False if it leaves the globe. */
static bool add_edge(WpEdgeCutter *self, const Profile *profile, uint32_t road, Line *line)
{
    const uint64_t last = line->has_next ? line->next.index : UINT64_MAX;
    WpSpan rest = line->rest;
    WpPoint from = line->point;
    WpBox box = wp_box_of_point(from);
    WpRuler ruler = self->ruler;
    double metres = 0;
    uint64_t index = line->index;
    for (WpPoint to = from; index < last && wp_twkb_next(&rest, &to); from = to, index++) {
        box = wp_box_union(box, wp_box_of_point(to));
        metres += wp_ruler_metres(&ruler, from, to);
    }
    self->ruler = ruler;
    if (!wp_box_contains(WP_BOX_WORLD, box) || (index < last && (rest.size || line->has_next))) return false;
    const WpStoredLine stored = {.first = line->point, .size = rest.data - line->rest.data};
    const double cm = MIN(100 * metres, WP_EDGE_CM_MAX - 1);
    WpRoadEdge edge = {.length_cm = (uint32_t)(cm + 0.5),
                       .line = add_record(&self->records, (WpSpan){(const char *)&stored, sizeof stored},
                                          (WpSpan){line->rest.data, stored.size}),
                       .road = road};
    for (WpTravelMode mode = 0; mode < WP_TRAVEL_END; mode++) {
        edge.uses[mode] = profile->uses[mode];
        edge.uses[mode].time_ms = (uint32_t)MIN(cm * profile->ms_per_cm[mode] + 0.5, WP_EDGE_MS_MAX);
    }
    wp_vector_push(&self->edges, edge);
    wp_vector_push(&self->boxes, box);
    wp_bytes_add_byte(&self->holds, profile->holds);
    line->rest = rest;
    line->point = from;
    line->index = index;
    return true;
}

/* Notes the end of an edge where the line has come to, if anything else can be there. Where the line goes on, the next
 * edge's end is there too. Two junctions on one spot get an edge of no length between them. */
static bool note_ends(WpEdgeCutter *self, Line *line, bool is_first, bool *goes_on, GError **error)
{
    const bool is_junction = line->has_next && line->next.index == line->index;
    WpJunctionRecord record = {.node = line->next.node, .value = 2 * self->edges.count - !is_first};
    if (is_junction) line->has_next = wp_junction_next(&line->junctions, &line->next);
    *goes_on = is_first || line->rest.size || line->has_next;
    record.type = *goes_on && !is_first ? WP_TWO_ENDS : WP_ONE_END;
    return !(is_junction || is_on_antimeridian(line->point)) || add_at(self, line->point, record, error);
}

static bool add_way(WpEdgeCutter *self, const WpRoadView *road, Line line, GError **error)
{
    const Profile *profile = profile_of(self, road, &line);
    const WpEdgeUse *uses = profile->uses;
    if (!(uses[WP_TRAVEL_WALK].open | uses[WP_TRAVEL_BIKE].open | uses[WP_TRAVEL_DRIVE].open)) return true;
    const WpStoredRoad stored = {
        .id = road->id, .name_size = road->of[WP_ROAD_COLUMN_NAME].size, .form = profile->form};
    const uint32_t record =
        add_record(&self->records, (WpSpan){(const char *)&stored, sizeof stored}, road->of[WP_ROAD_COLUMN_NAME]);
    bool goes_on;
    if (!note_ends(self, &line, true, &goes_on, error)) return false;
    while (goes_on) {
        if (!add_edge(self, profile, record, &line)) return fail_damaged(road, error);
        if (!note_ends(self, &line, false, &goes_on, error)) return false;
    }
    return true;
}

static bool take_id(WpSpan *list, int64_t *id)
{
    WpSpan item;
    if (!wp_text_next_item(list, ' ', &item)) return false;
    *id = g_ascii_strtoll(item.data, NULL, 10);
    return true;
}

static WpSpan list_of(const WpRoadTags *tags, WpRoadKey key)
{
    return tags->of[key] ? wp_span_of_text(tags->of[key]) : (WpSpan){0};
}

/* "No entry" can have several ways to come from, and "no exit" several to go to. */
static bool add_restriction(WpEdgeCutter *self, const Line *line, const WpRoadTags *tags, GError **error)
{
    const WpRestrictionKind kind = wp_restriction_kind(tags);
    const WpJunctionRecord head = {.node = line->next.node, .type = WP_RESTRICTION};
    WpStoredRestriction stored = {.rule = {.is_only = kind.is_only, .is_u_turn = kind.is_u_turn}};
    WpTurnRule *rule = &stored.rule;
    for (WpSpan vias = list_of(tags, WP_ROAD_VIA);
         rule->way_count < WP_TURN_WAYS_MAX && take_id(&vias, &rule->ways[rule->way_count]);)
        rule->way_count++;
    if (!kind.applies || rule->way_count++ == WP_TURN_WAYS_MAX) return true;
    for (WpSpan froms = list_of(tags, WP_ROAD_FROM); take_id(&froms, &stored.from);)
        for (WpSpan tos = list_of(tags, WP_ROAD_TO); take_id(&tos, &rule->ways[rule->way_count - 1]);) {
            WpJunctionRecord *record = add_at(self, line->point, head, error);
            if (!record) return false;
            memcpy(record + 1, &stored, sizeof stored);
        }
    return true;
}

bool wp_edge_cutter_add(WpEdgeCutter *self, const WpRoadView *road, GError **error)
{
    if (self->records.size + self->edges.count * sizeof(WpRoadEdge) >= GROUP_BYTES &&
        !wp_edge_cutter_flush(self, error))
        return false;
    Line line = {.rest = road->of[WP_ROAD_COLUMN_LINE], .junctions = road->of[WP_ROAD_COLUMN_JUNCTIONS]};
    if (!wp_twkb_begin(&line.rest, &line.point) || !wp_box_contains(WP_BOX_WORLD, wp_box_of_point(line.point)))
        return fail_damaged(road, error);
    line.has_next = wp_junction_next(&line.junctions, &line.next);
    if (road->kind == WP_KIND_WAY) return add_way(self, road, line, error);
    WpRoadTags tags;
    g_autoptr(json_t) json G_GNUC_UNUSED = read_tags(road, &tags);
    if (road->kind == WP_KIND_RELATION) return add_restriction(self, &line, &tags, error);
    const WpJunctionRecord barrier = {.node = road->id, .type = WP_BARRIER, .value = wp_barrier_stops(&tags)};
    return add_at(self, line.point, barrier, error);
}

bool wp_edge_cutter_flush(WpEdgeCutter *self, GError **error)
{
    const WpSpan pieces[] = {WP_SPAN_OF_VECTOR(&self->edges), WP_SPAN_OF_VECTOR(&self->boxes),
                             wp_bytes_span(&self->records), wp_bytes_span(&self->holds)};
    size_t size = sizeof(WpEdgeGroup);
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++)
        size += pieces[i].size;
    if (size > WP_SORT_RECORD_MAX || (self->id + 1) % WP_PART_SEGMENTS_MAX == 0)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "roads: one way, or one spot, has more junctions than any real one");
    WpEdgeGroup *group = wp_sorter_add(self->parts->groups, self->thread, self->id++, size, error);
    if (!group) return false;
    *group = (WpEdgeGroup){.edge_count = self->edges.count, .word_count = self->records.size / sizeof(uint32_t)};
    char *out = (char *)group->edges;
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++)
        out = mempcpy(out, pieces[i].data, pieces[i].size);
    self->edges.count = self->boxes.count = self->records.size = self->holds.size = 0;
    if (self->profiles.count > PROFILES_MAX) {
        wp_dictionary_builder_reset(&self->known_tags);
        self->profiles.count = 0;
    }
    return true;
}
