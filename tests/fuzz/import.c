#include "base/text.h"
#include "fuzz.h"
#include "ingest/options.h"
#include "ingest/read.h"
#include <sys/mman.h>

static void check_place(const WpPlace *place)
{
    g_assert(place->kind < WP_KIND_COUNT && wp_box_contains(WP_BOX_WORLD, wp_box_of_point(place->point)));
    g_assert(!place->shape_words || wp_shape_is_sound((const uint32_t *)wp_place_shape(place), place->shape_words));
    for (WpSpan tags = wp_place_tags(place), pair; wp_tags_next(&tags, &pair);) {
        const WpSpan key = wp_span_of_text(pair.data), value = wp_span_of_text(pair.data + key.size + 1);
        g_assert(key.size + value.size + 2 == pair.size && wp_text_is_clean(key) && wp_text_is_clean(value));
    }
}

/* Returns how many there are. In this order, a place that came twice would lie beside itself. */
static uint64_t check_places(WpSorter *sorter)
{
    WP_AUTO_VECTOR WpSlices slices = {0};
    g_assert(wp_sorter_cut(sorter, 100, &slices, NULL));
    uint64_t count = 0;
    for (unsigned i = 0; i < slices.count; i++) {
        const WpSlice slice = slices.items[i];
        g_autofree WpSortEntry *entries = wp_sorter_collect(sorter, slice, wp_compare_places);
        for (size_t at = 0; at < slice.count; at++, count++) {
            check_place(entries[at].record);
            g_assert(!at || wp_compare_places(&entries[at - 1], &entries[at]) != 0);
        }
    }
    return count;
}

void import_file(WpSpan content, const WpImportOptions *options, uint64_t memory)
{
    g_auto(WpSource)
        source = {.fd = memfd_create("input", 0), .offset = 0, .size = content.size, .name = g_strdup("input")};
    g_assert(wp_file_write(source.fd, content, source.name, NULL));
    g_autofree char *folder = scratch_path(".");
    g_autoptr(WpSorter) sorter = wp_sorter_new(folder, memory, 1), streets = wp_sorter_new(folder, memory, 1),
                        boundaries = wp_sorter_new(folder, memory, 1);
    WpProgress progress = {0};
    g_auto(WpReadContext) input = {.source = &source,
                                   .sorters = {sorter, streets, boundaries},
                                   .threads = 1,
                                   .memory = memory,
                                   .work_folder = folder,
                                   .progress = &progress,
                                   .options = options};
    g_autoptr(GError) error = NULL;
    const bool read = wp_read_places(&input, &error);
    if (!check_outcome(read, error)) return;
    g_assert(check_places(sorter) == progress.counts[WP_COUNT_PLACES]);
    g_assert(check_places(streets) == progress.counts[WP_COUNT_STREETS]);
    g_assert(check_places(boundaries) == progress.counts[WP_COUNT_BOUNDARIES]);
}
