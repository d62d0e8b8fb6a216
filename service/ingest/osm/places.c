/* Decides which of the objects that fit the rule become rows. */
#include "ingest/osm/reader.h"

bool wp_osm_add_place(const WpOsmReader *reader, unsigned thread, WpLayer layer, const WpPlaceView *place,
                      bool is_changed, WpImportCounts *counts, GError **error)
{
    const WpOsmChanges *changes = reader->changes;
    /* A diff can also bring the missing nodes of an extract's own outline. An added extract's rows all stay. */
    const bool may_be_foreign =
        changes && (is_changed || (place->kind != WP_KIND_NODE && changes->added_from == UINT64_MAX &&
                                   !reader->input->options->bbox.count));
    bool is_foreign = false;
    if (may_be_foreign && !wp_bounds_exclude(changes->bounds, layer, place, &is_foreign, error)) return false;
    if (is_foreign || !wp_read_is_in_bbox(reader->input, layer, place->point, place->shape)) {
        counts->of[is_foreign ? WP_COUNT_OUTSIDE_EXTRACT : WP_COUNT_OUTSIDE_BBOX] += layer == WP_LAYER_PLACES;
        return true;
    }
    counts->of[wp_layer_counter(layer)]++;
    return wp_read_add_place(reader->input, thread, layer, place, error);
}
