/* The passes that turn the ways, and then the relations, into places. The nodes of many objects are looked up together.
 */
#include "base/threads.h"
#include "ingest/osm/location_join.h"
#include "ingest/osm/members.h"
#include "ingest/osm/object_shape.h"
#include "ingest/osm/roads.h"

/* A relation is often a hundred times the work of a way, and all threads should end together. */
enum { SLICE_WAYS = 1 << 13, SLICE_RELATIONS = 1 << 7, BATCH_NODES = 1 << 14, SLICE_BITS = 16 };

typedef struct {
    const WpOsmReader *reader;
    WpKind kind;
    const WpSlice *slices;
    WpLocationJoin *join; /* NULL if the positions are in memory */
    bool only_asks;       /* this is the first of two passes, and only tells the join which nodes are needed */
} Pass;

/* One thread's work on a slice. */
typedef struct {
    const Pass *pass;
    unsigned thread;
    WpObjectAssembler assembler;
    WpI64Vector ids;
    WpPoints points;
    WP_VECTOR(bool) is_junction; /* beside each point, if there are roads */
    WpU32Vector firsts;          /* for each object, where its ids begin */
    WpLinks links;
    WpRoadMaker roads;
    WpImportCounts counts;
} Worker;

static void worker_clear(Worker *self)
{
    wp_object_assembler_clear(&self->assembler);
    wp_vector_clear(&self->ids);
    wp_vector_clear(&self->points);
    wp_vector_clear(&self->is_junction);
    wp_vector_clear(&self->firsts);
    wp_vector_clear(&self->links);
    wp_road_maker_clear(&self->roads);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Worker, worker_clear)

static uint64_t count_rows(const WpImportCounts *counts)
{
    return counts->of[WP_COUNT_PLACES] + counts->of[WP_COUNT_STREETS] + counts->of[WP_COUNT_BOUNDARIES];
}

static bool add_object(Worker *self, const WpShapeRecord *object, GError **error)
{
    const WpOsmReader *reader = self->pass->reader;
    WpPlaceView place = {.kind = self->pass->kind, .id = object->id, .tags = wp_shape_tags(object, self->pass->kind)};
    const WpPoint *points = self->assembler.next_point;
    const uint64_t rows_before = count_rows(&self->counts);
    const bool is_placed = wp_object_assemble(&self->assembler, object, &place);
    if (is_placed)
        self->counts.of[WP_COUNT_INCOMPLETE] += self->assembler.incomplete;
    else
        self->counts.of[WP_COUNT_NO_NODES] += object->layers >> WP_LAYER_PLACES & 1;
    for (WpLayer layer = 0; is_placed && layer < WP_LAYER_END; layer++)
        if (object->layers >> layer & 1 &&
            !wp_osm_add_place(reader, self->thread, layer, &place, object->is_changed, &self->counts, error))
            return false;
    if (!reader->tables) return true;

    const WpLinkedObject linked = {.kind = place.kind,
                                   .record = object,
                                   .row = count_rows(&self->counts) > rows_before ? &place : NULL,
                                   .nodes = self->ids.items + (points - self->points.items),
                                   .points = points,
                                   .node_count = self->assembler.next_point - points};
    self->links.count = 0;
    wp_links_add_nodes(&self->links, &linked, &reader->input->options->bbox);
    wp_links_add_members(&self->links, &linked);
    return wp_lookup_tables_add_links(reader->tables, self->thread, &self->links, error) &&
           wp_lookup_tables_add_members(reader->tables, self->thread, &self->assembler, &linked, error);
}

/* The worker has the ids that these objects need. */
static bool add_batch(Worker *self, uint64_t batch, const WpSortEntry *entries, size_t count, GError **error)
{
    const Pass *pass = self->pass;
    const WpLocations *locations = &pass->reader->locations;
    if (pass->only_asks)
        return wp_location_join_ask(pass->join, self->thread, batch, self->ids.items, self->ids.count, error);
    WpPoint *points = wp_vector_reserve(&self->points, self->ids.count);
    bool *is_junction = pass->kind == WP_KIND_WAY && locations->has_roads
                            ? wp_vector_reserve(&self->is_junction, self->ids.count)
                            : NULL;
    if (pass->join) wp_location_join_take(pass->join, batch, self->ids.items, self->ids.count, points);
    if (!pass->join || is_junction)
        wp_locations_look_up(locations, locations->positions, 0, self->ids.items, self->ids.count,
                             (WpNodeFacts){pass->join ? NULL : points, is_junction});
    for (size_t i = 0; i < count; i++) {
        const WpShapeRecord *object = entries[i].record;
        /* A large one can take long to repair. */
        const bool is_large = pass->kind == WP_KIND_RELATION || object->ref_count > 64;
        if (is_large && !wp_deadline_check(pass->reader->input->deadline, error)) return false;
        const uint32_t first = self->firsts.items[i];
        const WpNodeFacts own = {points + first, is_junction ? is_junction + first : NULL};
        self->assembler.next_point = own.points;
        if ((object->layers && !add_object(self, object, error)) ||
            (object->is_road && !wp_roads_add(&self->roads, pass->kind, object, own, error)))
            return false;
    }
    return true;
}

static bool visit_slice(void *context, size_t number, unsigned thread, GError **error)
{
    const Pass *pass = context;
    const WpOsmReader *reader = pass->reader;
    int64_t since_us = wp_now_us();
    const WpSlice slice = pass->slices[number];
    g_autofree WpSortEntry *entries = wp_sorter_collect(reader->shapes[pass->kind], slice, NULL);
    g_auto(Worker) worker = {.pass = pass, .thread = thread, .assembler = {.member_ways = &reader->member_ways}};
    worker.roads = (WpRoadMaker){.reader = reader, .thread = thread, .counts = &worker.counts};
    for (size_t first = 0, end = 0, near = 0; first < slice.count; first = end) {
        for (worker.ids.count = worker.firsts.count = 0; end < slice.count && worker.ids.count < BATCH_NODES; end++) {
            const WpShapeRecord *object = entries[end].record;
            __builtin_prefetch(entries[MIN(end + 8, slice.count - 1)].record);
            uint64_t *member = pass->kind == WP_KIND_WAY && object->is_member
                                   ? wp_id_table_find(&reader->member_ways, object->id, &near)
                                   : NULL;
            if (member) *member = (uintptr_t)object;
            wp_vector_push(&worker.firsts, worker.ids.count);
            if (object->is_road && pass->kind == WP_KIND_RELATION)
                wp_roads_list_via_node(reader, object, &worker.ids);
            else if (object->layers || object->is_road)
                wp_object_list_nodes(&worker.assembler, pass->kind, object, &worker.ids);
        }
        if (!wp_deadline_check(reader->input->deadline, error) ||
            !add_batch(&worker, number << SLICE_BITS | first, entries + first, end - first, error))
            return false;
    }
    wp_progress_count(reader->input->progress, &worker.counts);
    wp_progress_worked(reader->input->progress, WP_STAGE_READ, &since_us);
    return true;
}

static bool assemble_kind(const WpOsmReader *reader, WpKind kind, uint64_t memory, GError **error)
{
    const WpReadContext *input = reader->input;
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_sorter_cut(reader->shapes[kind], kind == WP_KIND_WAY ? SLICE_WAYS : SLICE_RELATIONS, &slices, error))
        return false;
    const bool is_on_disk = reader->locations.position_memory.file >= 0;
    g_autoptr(WpLocationJoin) join =
        is_on_disk ? wp_location_join_new(&reader->locations, input->work_folder, memory) : NULL;
    Pass pass = {.reader = reader, .kind = kind, .slices = slices.items, .join = join, .only_asks = true};
    if (join && (!wp_parallel_for(slices.count, input->threads, visit_slice, &pass, input->deadline, error) ||
                 !wp_location_join_answer(join, input->deadline, error)))
        return false;
    pass.only_asks = false;
    return wp_parallel_for(slices.count, input->threads, visit_slice, &pass, input->deadline, error);
}

bool wp_osm_assemble(const WpOsmReader *reader, uint64_t memory, GError **error)
{
    return assemble_kind(reader, WP_KIND_WAY, memory, error) && assemble_kind(reader, WP_KIND_RELATION, memory, error);
}
