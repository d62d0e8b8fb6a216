/* The sections of a change, stored with the right checksums, or any bytes as a log or as kept members. What is read can
 * be served. */
#include "codec/located_way.h"
#include "codec/log_record.h"
#include "fuzz.h"
#include "index/overlay.h"
#include "index/queries.h"
#include "storage/notes.h"

static void serve(const WpChanges *changes)
{
    static WpIndex *indexes[WP_LAYER_END];
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        if (!indexes[layer])
            indexes[layer] = wp_index_new(sample()->index_root, &sample()->manifest->layers[layer], sample()->store);
    g_autoptr(GError) error = NULL;
    g_autoptr(WpManifest) manifest = wp_manifest_after(sample()->manifest, changes, &error);
    g_autoptr(WpOverlay) overlay = manifest ? wp_overlay_new(indexes, NULL, changes, manifest, NULL, &error) : NULL;
    if (!check_outcome(overlay != NULL, error) || !overlay) return;
    g_auto(WpQuery) all = wp_query_of_all();
    g_auto(WpGroupCounts) counts = {0};
    g_assert(wp_index_count(overlay->indexes[WP_LAYER_PLACES], &all, &counts, NULL, NULL) &&
             counts.count == manifest->places);
}

static void read_members(WpSpan input)
{
    g_auto(WpBytes) records = {0};
    if (wp_located_ways_read(input, &(WpI64Vector){.items = (int64_t[]){-1, 0, 1}, .count = 3}, &records))
        g_assert(wp_change_is_sound(&(WpChange){.sections = {[WP_SECTION_OBJECTS] = wp_bytes_span(&records)}}));
}

static void run(WpSpan input)
{
    const unsigned choice = take_byte(&input) % (WP_SECTION_END + 1);
    g_auto(WpBytes) log = {0};
    WpChange change = {.number = 1};
    if (choice < WP_SECTION_END) {
        change.sections[choice] = input;
        wp_log_record_add(&log, 0, &(WpChanges){.items = &change, .count = 1});
    } else {
        wp_bytes_add(&log, input.data, input.size);
        read_members(input);
    }
    WP_AUTO_VECTOR WpChanges changes = {0};
    WpSpan rest = wp_bytes_span(&log);
    const WpRecordState state = wp_log_record_take(&rest, 0, &changes);
    g_assert(state != WP_RECORD_NONE || choice == WP_SECTION_END);
    if (state == WP_RECORD_WHOLE) serve(&changes);
}

static void add_seeds(GPtrArray *seeds)
{
    g_auto(WpNewChange) made = {0};
    g_auto(WpBytes) tags = {0};
    for (uint32_t row = 0; row < 8; row++)
        wp_new_change_add_row(
            &made, &(WpChangedRow){.is_removed = row == 3, .place = wp_batch_place(sample()->batch, row, &tags)}, true);
    wp_bytes_add_text(&made.sections[WP_SECTION_NOTE],
                      "{\"diff\":\"1 2\",\"members\":{\"update\":{\"name\":\"a\"},\"position\":{\"sequence\":1}}}");
    const WpPbfObject way = {.refs = {.items = (int64_t[]){1, 2}, .count = 2}, .tags = tags};
    wp_object_record_write(wp_bytes_extend(&made.sections[WP_SECTION_OBJECTS], wp_object_record_size(&way)),
                           (WpObjectRecord){.id = 1, .kind = WP_KIND_WAY}, &way);
    WpChange change = wp_new_change_view(&made, 0);
    g_auto(WpBytes) record = {0};
    wp_log_record_add(&record, 0, &(WpChanges){.items = &change, .count = 1});
    for (unsigned choice = 0; choice <= WP_SECTION_END; choice++) {
        const WpSpan content = choice < WP_SECTION_END ? change.sections[choice] : wp_bytes_span(&record);
        g_auto(WpBytes) seed = {0};
        wp_bytes_add_byte(&seed, (char)choice);
        wp_bytes_add(&seed, content.data, content.size);
        add_seed(seeds, wp_bytes_span(&seed));
    }
}

const Target log_target = {.name = "log", .run = run, .add_seeds = add_seeds};
