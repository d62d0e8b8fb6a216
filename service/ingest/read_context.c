#include "ingest/read_context.h"
#include "codec/unpack.h"

void wp_read_context_clear(WpReadContext *input)
{
    wp_import_options_clear(&input->inherited);
    g_free(input->result.attribution);
    g_free(input->result.name_column);
    g_strfreev(input->result.address_keys);
    json_decref(input->result.kept);
    json_decref(input->result.new_diff);
    wp_vector_clear(&input->source_sums);
    wp_feed_position_clear(&input->result.position);
}

void wp_read_add_attribution(WpReadContext *input, const char *attribution)
{
    enum { ATTRIBUTION_MAX = 1000 };
    const char *before = input->result.attribution;
    if (!attribution || !*attribution || (before && strstr(before, attribution)) ||
        (before ? strlen(before) : 0) + strlen(attribution) > ATTRIBUTION_MAX)
        return;
    char *both = before ? g_strconcat(before, "; ", attribution, NULL) : g_strdup(attribution);
    g_free(input->result.attribution);
    input->result.attribution = both;
}

void wp_read_start_again(const WpReadContext *input)
{
    if (input->preview)
        wp_preview_forget_rows(input->preview);
    else if (!input->is_later_file && !input->update.attempt)
        wp_sorter_reset(input->sorters[WP_LAYER_PLACES]);
    if (input->sorters[WP_LAYER_ROADS]) wp_sorter_reset(input->sorters[WP_LAYER_ROADS]);
    if (input->tallies) memset(input->tallies, 0, input->threads * sizeof *input->tallies);
    wp_progress_forget_counts(input->progress);
}

bool wp_read_add_place(const WpReadContext *input, unsigned thread, WpLayer layer, const WpPlaceView *view,
                       GError **error)
{
    const size_t size = wp_place_record_size(view);
    WpReadTally *tally = &input->tallies[thread];
    tally->places++;
    tally->shapes += view->shape != NULL;
    tally->places_in_zone += wp_box_contains(input->zone, wp_box_of_point(view->point));
    /* A file has a key or a way once, but each place gets its own copy. */
    if (!wp_unpacked_size_check(input->source, tally->bytes += size - sizeof(WpPlace), error))
        return wp_fail_prefixed(error, "with each place's tags written out, ");
    if (input->preview) {
        if (layer == WP_LAYER_PLACES) wp_preview_add_row(input->preview, view);
        return true;
    }
    if (input->update.attempt) return true;
    WpPlace *place = wp_sorter_add(input->sorters[layer], thread, wp_place_sort_key(view), size, error);
    if (place) wp_place_record_write(place, view);
    return place != NULL;
}

bool wp_read_add_road(const WpReadContext *input, unsigned thread, uint64_t key, const WpRoadView *view, GError **error)
{
    const size_t size = wp_road_record_size(view);
    if (!wp_unpacked_size_check(input->source, input->tallies[thread].bytes += size - sizeof(WpRoad), error))
        return wp_fail_prefixed(error, "with each road's tags written out, ");
    if (!input->sorters[WP_LAYER_ROADS]) return true;
    WpRoad *road = wp_sorter_add(input->sorters[WP_LAYER_ROADS], thread, key, size, error);
    if (road) wp_road_record_write(road, view);
    return road != NULL;
}
