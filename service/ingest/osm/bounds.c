#include "ingest/osm/bounds.h"
#include "base/threads.h"
#include "index/queries.h"
#include "ingest/osm/decoder.h"
#include "ingest/update.h"

/* What one thread has found of the nodes: the box of those in the western half of the globe, and that of the others. */
typedef struct {
    WpPbfDecoder *decoder;
    WpBox halves[2];
} Survey;

struct WpBounds {
    const WpReadContext *input;
    WP_VECTOR(WpBox) boxes;
    pthread_mutex_t mutex;
    WpIndex *stored[WP_LAYER_END]; /* each is opened at its first use */
};

static bool survey_blob(void *context, size_t blob, unsigned thread, GError **error)
{
    Survey *survey = (Survey *)context + thread;
    const WpPbfObjects *objects = wp_pbf_decoder_load(survey->decoder, blob, false, error);
    WpBox halves[] = {survey->halves[0], survey->halves[1]};
    WpPoint point;
    for (size_t node = 0; objects && node < wp_pbf_node_count(objects); node++)
        if (wp_pbf_decoder_point(survey->decoder, objects->lons.items[node], objects->lats.items[node], &point))
            halves[point.lon_e7 >= 0] = wp_box_union(halves[point.lon_e7 >= 0], wp_box_of_point(point));
    memcpy(survey->halves, halves, sizeof halves);
    return objects != NULL;
}

/* The box goes round the globe whichever way is shorter. */
static bool find_box_of_nodes(const WpReadContext *input, WpPbfFile *file, WpBox *box, GError **error)
{
    g_autofree Survey *surveys = g_new(Survey, input->threads);
    for (unsigned i = 0; i < input->threads; i++)
        surveys[i] = (Survey){wp_osm_decoder_new(input, file), {WP_BOX_EMPTY, WP_BOX_EMPTY}};
    const bool surveyed =
        wp_parallel_for(file->blobs.count, input->threads, survey_blob, surveys, input->deadline, error);
    WpBox western = WP_BOX_EMPTY, eastern = WP_BOX_EMPTY;
    for (unsigned i = 0; i < input->threads; i++) {
        western = wp_box_union(western, surveys[i].halves[0]);
        eastern = wp_box_union(eastern, surveys[i].halves[1]);
        wp_pbf_decoder_free(surveys[i].decoder);
    }
    *box = wp_box_union(western, eastern);
    if (!wp_box_is_empty(western) && !wp_box_is_empty(eastern) &&
        (int64_t)eastern.west - western.east > (int64_t)2 * WP_LON_MAX_E7 - ((int64_t)box->east - box->west)) {
        box->west = eastern.west;
        box->east = western.east;
    }
    return surveyed;
}

bool wp_extract_describe(const WpReadContext *input, const WpSource *pbf, json_t *description, GError **error)
{
    g_autoptr(WpPbfFile) file = wp_pbf_file_open(pbf, input->deadline, error);
    if (!file) return false;
    WpBox box = file->extent.boxes[0];
    if (file->extent.count == 2) {
        box.west = MAX(box.west, file->extent.boxes[1].west);
        box.east = MIN(box.east, file->extent.boxes[1].east);
    }
    if (!file->extent.count && !find_box_of_nodes(input, file, &box, error)) return false;
    json_t *edges = box.south > box.north ? json_null()
                                          : json_pack("[f, f, f, f]", wp_degrees(box.west), wp_degrees(box.south),
                                                      wp_degrees(box.east), wp_degrees(box.north));
    json_object_update_new(description,
                           json_pack("{s:o, s:I}", "bbox", edges, "timestamp", (json_int_t)file->timestamp));
    return true;
}

WpExtent wp_extract_extent(const json_t *description)
{
    double west, south, east, north;
    WpPoint corner;
    if (json_unpack(json_object_get(description, "bbox"), "[F, F, F, F]", &west, &south, &east, &north) != 0 ||
        !wp_point_from_degrees(west, south, &corner) || !wp_point_from_degrees(east, north, &corner))
        return (WpExtent){0};
    return wp_extent_from_degrees(west, south, east, north);
}

int64_t wp_extracts_timestamp(const json_t *descriptions)
{
    int64_t oldest = 0;
    for (size_t i = 0; i < json_array_size(descriptions); i++) {
        const int64_t own = wp_json_integer(json_array_get(descriptions, i), "timestamp");
        oldest = i ? MIN(oldest, own) : own;
    }
    return oldest;
}

WpBounds *wp_bounds_new(const WpReadContext *input, const json_t *descriptions)
{
    WpBounds *self = g_new(WpBounds, 1);
    *self = (WpBounds){.input = input, .mutex = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0; i < json_array_size(descriptions); i++) {
        const WpExtent extent = wp_extract_extent(json_array_get(descriptions, i));
        for (unsigned box = 0; box < extent.count; box++)
            wp_vector_push(&self->boxes, extent.boxes[box]);
    }
    return self;
}

void wp_bounds_free(WpBounds *self)
{
    wp_vector_clear(&self->boxes);
    g_free(self);
}

static bool is_inside(const WpBounds *self, WpLayer layer, const WpPlaceView *place)
{
    if (self->input->options->bbox.count) return wp_read_is_in_bbox(self->input, layer, place->point, place->shape);
    WP_FOR_EACH (box, &self->boxes)
        if (wp_box_contains(*box, wp_box_of_point(place->point)) ||
            (place->shape && wp_shape_cover(place->shape, *box) != WP_COVERAGE_NONE))
            return true;
    return false;
}

static WpIndex *open_stored(WpBounds *self, WpLayer layer, GError **error)
{
    WP_LOCKED(&self->mutex);
    if (!self->stored[layer]) self->stored[layer] = wp_update_index(self->input, layer, error);
    return self->stored[layer];
}

bool wp_bounds_exclude(WpBounds *self, WpLayer layer, const WpPlaceView *place, bool *excluded, GError **error)
{
    *excluded = !is_inside(self, layer, place);
    if (!*excluded || layer == WP_LAYER_ROADS) return true;
    WpIndex *index = open_stored(self, layer, error);
    WpHit stored;
    if (!index || !wp_index_find(index, place->kind, place->id, &stored, self->input->deadline, error)) return false;
    *excluded = !stored.batch;
    return true;
}
