#include "ingest/osm/remake.h"
#include "ingest/attempt.h"
#include "ingest/osm/id_set.h"
#include "ingest/osm/links.h"
#include "ingest/osm/object_shape.h"

/* The state of one remaking. */
typedef struct {
    const WpRemake *task;
    WP_VECTOR(WpShapeRecord *) records[WP_KIND_ROW]; /* of the ways and the relations that fit the rule */
    WpI64Vector members;                             /* the ids of the relations' ways */
    WpIdTable member_ways;
    WpObjectAssembler assembler;
    WpI64Vector nodes; /* that the records need, one record after the other */
    WpPoints points;
    WpLinks links;
    WpPbfObject room;
} Maker;

static void maker_clear(Maker *self)
{
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++) {
        WP_FOR_EACH (record, &self->records[kind])
            g_free(*record);
        wp_vector_clear(&self->records[kind]);
    }
    for (size_t i = 0; i < self->member_ways.count; i++)
        g_free((void *)self->member_ways.values[i]);
    g_free(self->member_ways.values);
    wp_vector_clear(&self->members);
    wp_object_assembler_clear(&self->assembler);
    wp_vector_clear(&self->nodes);
    wp_vector_clear(&self->points);
    wp_vector_clear(&self->links);
    wp_pbf_object_clear(&self->room);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Maker, maker_clear)

/* NULL if it is unknown or deleted. */
static const WpObjectRecord *find_object(const Maker *self, WpKind kind, int64_t id)
{
    const WpObjectRecord *object = wp_kept_objects_get(self->task->objects, kind, id);
    return object && !object->is_deleted ? object : NULL;
}

/* Both kinds of record have the same bytes after their heads. */
static WpShapeRecord *new_shape_record(const WpObjectRecord *object, WpRuling ruling)
{
    const size_t size = wp_object_record_stored_size(object) - sizeof *object;
    WpShapeRecord *record = g_malloc(sizeof *record + size);
    *record = (WpShapeRecord){.id = object->id,
                              .ref_count = object->ref_count,
                              .tags_size = object->tags_size,
                              .layers = ruling.layers,
                              .form = ruling.form};
    memcpy(record->refs, object->refs, size);
    return record;
}

/* Puts the object into these layers if their bounds allow, and takes it out of the others. */
static bool place_in_layers(Maker *self, const WpPlaceView *place, unsigned layers, bool *is_stored, GError **error)
{
    const WpReadContext *input = self->task->input;
    for (WpLayer layer = 0; layer < (place->kind == WP_KIND_NODE ? 1 : input->base->layer_count); layer++) {
        WpChangedRow row = {.layer = layer, .is_removed = !(layers >> layer & 1), .place = *place};
        WpHit stored;
        if (!row.is_removed) {
            if (!wp_bounds_exclude(self->task->bounds, layer, place, &row.is_removed, error)) return false;
            input->progress->counts[WP_COUNT_OUTSIDE_EXTRACT] += row.is_removed && layer == WP_LAYER_PLACES;
            row.is_removed |= !wp_read_is_in_bbox(input, layer, place->point, place->shape);
        }
        *is_stored |= !row.is_removed;
        if (!wp_index_find(input->update.indexes[layer], place->kind, place->id, &stored, input->deadline, error) ||
            (wp_row_differs(&row, &stored, &self->room.tags) && !wp_attempt_add_row(input, &row, &stored, error)))
            return false;
    }
    return true;
}

/* The layers that an object fits, wherever it lies. */
static WpRuling judge(Maker *self, const WpObjectRecord *object, WpSpan tags)
{
    const WpPlaceRule *rule = &self->task->input->options->rule;
    if (object->kind == WP_KIND_NODE)
        return (WpRuling){.layers = tags.size && !wp_point_equal(object->point, WP_NOWHERE)};
    if (!wp_place_rule_takes_shapes(rule) || !wp_place_rule_accepts_keys(wp_object_key_bits(rule, tags, &self->room)))
        return (WpRuling){0};
    return wp_place_rule_apply(rule, object->kind, tags, self->room.key_bits.items,
                               wp_refs_are_closed(object->refs, object->ref_count));
}

/* A node, and an object that fits no layer, needs no parts. The others are put aside. */
static bool begin_object(Maker *self, WpKind kind, int64_t id, GError **error)
{
    const WpObjectRecord *object = find_object(self, kind, id);
    WpPlaceView place = {.kind = kind, .id = id};
    WpRuling ruling = {0};
    if (object) {
        const WpPbfObject content = wp_object_record_content(object);
        place.tags = wp_bytes_span(&content.tags);
        place.point = object->point;
        ruling = judge(self, object, place.tags);
    }
    if (kind == WP_KIND_NODE || !ruling.layers)
        return place_in_layers(self, &place, ruling.layers, &(bool){false}, error);
    WpShapeRecord *record = new_shape_record(object, ruling);
    wp_vector_push(&self->records[kind], record);
    for (size_t i = 0; kind == WP_KIND_RELATION && i < record->ref_count; i++)
        if (wp_member_is_way(wp_shape_extras(record)[i])) wp_vector_push(&self->members, record->refs[i]);
    return true;
}

static bool fetch_parts(Maker *self, GError **error)
{
    wp_ids_sort(&self->members);
    if (!wp_kept_objects_prepare_members(self->task->objects, &self->members, error) ||
        !wp_kept_objects_fetch(self->task->objects, WP_KIND_WAY, &self->members, error))
        return false;
    self->member_ways = (WpIdTable){
        .ids = self->members.items, .values = g_new(uint64_t, self->members.count), .count = self->members.count};
    for (size_t i = 0; i < self->members.count; i++) {
        const WpObjectRecord *way = find_object(self, WP_KIND_WAY, self->members.items[i]);
        self->member_ways.values[i] = way ? (uintptr_t)new_shape_record(way, (WpRuling){0}) : 0;
    }
    for (WpKind kind = WP_KIND_WAY; kind < WP_KIND_ROW; kind++)
        WP_FOR_EACH (record, &self->records[kind])
            wp_object_list_nodes(&self->assembler, kind, *record, &self->nodes);
    if (!wp_kept_objects_fetch(self->task->objects, WP_KIND_NODE, &self->nodes, error)) return false;
    (void)wp_vector_reserve(&self->nodes, 1);
    self->assembler.next_point = wp_vector_reserve(&self->points, self->nodes.count);
    WP_FOR_EACH (id, &self->nodes) {
        const WpObjectRecord *node = find_object(self, WP_KIND_NODE, *id);
        self->points.items[self->points.count++] = node ? node->point : WP_NOWHERE;
    }
    return true;
}

static bool assemble(Maker *self, WpKind kind, const WpShapeRecord *record, GError **error)
{
    WpPlaceView place = {.kind = kind, .id = record->id, .tags = wp_shape_tags(record, kind)};
    const WpPoint *points = self->assembler.next_point;
    const bool is_placed = wp_object_assemble(&self->assembler, record, &place);
    bool is_stored = false;
    if (!place_in_layers(self, &place, is_placed ? record->layers : 0, &is_stored, error)) return false;
    const WpLinkedObject linked = {.kind = kind,
                                   .record = record,
                                   .row = is_stored ? &place : NULL,
                                   .nodes = self->nodes.items + (points - self->points.items),
                                   .points = points,
                                   .node_count = self->assembler.next_point - points};
    const WpI64Vector *changed = self->task->changed_relations;
    const size_t at = wp_ids_seek(changed, record->id);
    wp_links_add_nodes(&self->links, &linked, &self->task->input->options->bbox);
    if (at < changed->count && changed->items[at] == record->id) wp_links_add_members(&self->links, &linked);
    return wp_deadline_check(self->task->input->deadline, error);
}

bool wp_remake_rows(const WpRemake *remake, GError **error)
{
    g_auto(Maker) self = {.task = remake, .assembler = {.member_ways = &self.member_ways}};
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++)
        WP_FOR_EACH (id, &remake->ids[kind])
            if (!begin_object(&self, kind, *id, error)) return false;
    if (!fetch_parts(&self, error)) return false;
    for (WpKind kind = WP_KIND_WAY; kind < WP_KIND_ROW; kind++)
        WP_FOR_EACH (record, &self.records[kind])
            if (!assemble(&self, kind, *record, error)) return false;
    WpNewChange *change = &remake->input->update.attempt->change;
    wp_bytes_add(&change->sections[WP_SECTION_LINKS], self.links.items, self.links.count * sizeof(WpLink));
    return wp_attempt_check_size(remake->input, wp_new_change_size(change), error);
}
