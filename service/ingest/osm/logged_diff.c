#include "ingest/osm/logged_diff.h"
#include "ingest/attempt.h"
#include "ingest/osm/id_set.h"
#include "ingest/osm/links.h"
#include "ingest/osm/remake.h"
#include "ingest/update.h"

/* The state of applying the diffs. It goes from the parts to the wholes: nodes, ways, and then relations. */
typedef struct {
    const WpReadContext *input;
    WpKeptObjects *objects;
    WpI64Vector affected[WP_KIND_ROW]; /* whose rows may differ */
    WpI64Vector
        reshaped[WP_KIND_ROW]; /* the nodes that have moved, the ways with other nodes, and the changed relations */
} Diff;

static void diff_clear(Diff *self)
{
    g_clear_pointer(&self->objects, wp_kept_objects_free);
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++) {
        wp_vector_clear(&self->affected[kind]);
        wp_vector_clear(&self->reshaped[kind]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diff, diff_clear)

static bool note_node(Diff *self, const WpObjectRecord *old, const WpObjectRecord *new, GError **error)
{
    const WpReadContext *input = self->input;
    const WpPoint from = old && !old->is_deleted ? old->point : WP_NOWHERE;
    if (new->tags_size || (old && old->tags_size)) wp_vector_push(&self->affected[WP_KIND_NODE], new->id);
    if (wp_point_equal(from, new->point) || !wp_place_rule_takes_shapes(&input->options->rule)) return true;
    if (old && wp_move_may_enter_bbox(&input->options->bbox, old->point, new->point))
        return wp_attempt_decline(input, "a node has crossed a line of the bbox", error);
    wp_vector_push(&self->reshaped[WP_KIND_NODE], new->id);
    for (WpLayer layer = 0; layer < WP_LAYER_END && !wp_point_equal(from, WP_NOWHERE); layer++)
        if (!wp_index_find_through(input->update.indexes[layer], from, self->affected, input->deadline, error))
            return false;
    return true;
}

static void note_shape(Diff *self, const WpObjectRecord *old, const WpObjectRecord *new)
{
    wp_vector_push(&self->affected[new->kind], new->id);
    if (new->kind == WP_KIND_RELATION || !old || old->is_deleted != new->is_deleted ||
        old->ref_count != new->ref_count || memcmp(old->refs, new->refs, new->ref_count * sizeof *new->refs) != 0)
        wp_vector_push(&self->reshaped[new->kind], new->id);
}

/* Takes the versions of one object, which are in turn. Only one that wins goes into the log. */
static bool apply_versions(Diff *self, const WpObjectRecord *const *versions, size_t count, GError **error)
{
    const WpObjectRecord *old = wp_kept_objects_get(self->objects, versions[0]->kind, versions[0]->id), *newest = old;
    int32_t floor = old ? old->floor : 0;
    for (size_t i = 0; i < count; i++) {
        if (!wp_change_check_unsaved(versions[i], newest, error)) return false;
        if (!versions[i]->version && newest) floor = MAX(floor, newest->version);
        if (wp_change_replaces(versions[i], newest, floor)) newest = versions[i];
    }
    if (newest == old || (!wp_change_has_effect(newest, old) && floor == old->floor)) return true;

    const size_t size = wp_object_record_stored_size(newest);
    WpObjectRecord *logged =
        memcpy(wp_bytes_extend(&self->input->update.attempt->change.sections[WP_SECTION_OBJECTS], size), newest, size);
    logged->floor = floor;
    logged->is_created = false;
    /* If the node comes back, this tells whether it has crossed a line of the bbox. */
    if (newest->is_deleted && old) logged->point = old->point;
    wp_kept_objects_put(self->objects, newest);
    if (newest->kind == WP_KIND_NODE) return note_node(self, old, newest, error);
    note_shape(self, old, newest);
    return true;
}

static bool apply_kind(Diff *self, WpOsmChanges *diffs, WpKind kind, GError **error)
{
    WP_AUTO_VECTOR WpObjectRecords versions = {0};
    WP_AUTO_VECTOR WpI64Vector wanted = {0};
    if (!wp_osm_changes_list(diffs, kind, &versions, error)) return false;
    /* They are fetched together, since they often share blocks. */
    WP_FOR_EACH (version, &versions)
        wp_vector_push(&wanted, (*version)->id);
    WP_FOR_EACH (id, &self->affected[kind])
        wp_vector_push(&wanted, *id);
    if (!wp_kept_objects_fetch(self->objects, kind, &wanted, error)) return false;
    for (size_t first = 0, end = 0; first < versions.count; first = end) {
        while (end < versions.count && versions.items[end]->id == versions.items[first]->id)
            end++;
        if (!wp_deadline_check(self->input->deadline, error) ||
            !apply_versions(self, versions.items + first, end - first, error))
            return false;
    }
    wp_ids_sort(&self->affected[kind]);
    return kind == WP_KIND_RELATION ||
           wp_kept_objects_follow_links(self->objects, kind, &self->reshaped[kind], self->affected, error);
}

bool wp_osm_log_diffs(WpOsmChanges *diffs, GError **error)
{
    const WpReadContext *input = diffs->input;
    g_auto(Diff) self = {.input = input, .objects = wp_kept_objects_open(input, error)};
    if (!self.objects) return false;
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        if (!wp_update_index(input, layer, error)) return false;
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++)
        if (!apply_kind(&self, diffs, kind, error)) return false;
    if (!wp_remake_rows(&(WpRemake){.input = input,
                                    .objects = self.objects,
                                    .bounds = diffs->bounds,
                                    .ids = self.affected,
                                    .changed_relations = &self.reshaped[WP_KIND_RELATION]},
                        error))
        return false;
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        input->progress->counts[wp_layer_counter(layer)] =
            input->base->layers[layer].rows + input->update.attempt->change.gained[layer];
    return true;
}
