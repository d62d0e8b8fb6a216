#include "search/lexicon/entries.h"
#include "base/fold.h"
#include "search/lexicon/clusters.h"
#include "search/words/romanization.h"
#include "search/words/row_names.h"

enum { NAME_BYTES_MAX = 800 };

typedef struct {
    WpSorter *sorter;
    unsigned thread;
    const WpSegment *segment;
    WpLayer layer;
    uint32_t count;
    WpRowNames names;
    WpBytes text;
    uint32_t *latest; /* by pair, its last cluster, counted from 1 */
    WpClusters clusters;
} Maker;

static void maker_clear(Maker *self)
{
    wp_row_names_clear(&self->names);
    wp_bytes_clear(&self->text);
    g_free(self->latest);
    wp_vector_clear(&self->clusters);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Maker, maker_clear)

static bool add_entry(Maker *self, WpEntry entry, WpBox box, WpImportance importance, GError **error)
{
    if (!self->text.size) return true;
    wp_entry_place(&entry, box, importance);
    entry.segment = self->segment->id;
    entry.layer = self->layer;
    const uint64_t key =
        (uint64_t)(entry.class << 2 | self->layer) << 56 | (uint64_t)entry.segment << 24 | self->count++;
    WpEntryRecord *record = wp_sorter_add(self->sorter, self->thread, key, sizeof *record + self->text.size, error);
    if (!record) return false;
    *record = (WpEntryRecord){.entry = entry, .size = self->text.size};
    memcpy(record->names, self->text.data, self->text.size);
    return true;
}

static void list_names(Maker *self, uint32_t row)
{
    self->text.size = 0;
    WpSpan first = {0};
    for (wp_row_names_begin(&self->names, &self->segment->batch, row); wp_row_names_next(&self->names);) {
        const WpSpan name = {self->names.folded.data, MIN(self->names.folded.size, NAME_BYTES_MAX)};
        first.data = self->text.data;
        if (first.size && wp_span_equal(name, first)) continue;
        if (self->names.is_translation) wp_bytes_add_byte(&self->text, '\t');
        first.size = first.size ? first.size : name.size;
        wp_bytes_add(&self->text, name.data, name.size);
        wp_bytes_add_byte(&self->text, '\n');
    }
}

static bool add_row(Maker *self, uint32_t row, GError **error)
{
    const WpBatch *batch = &self->segment->batch;
    list_names(self, row);
    const WpImportance importance = wp_importance(batch, row, self->layer);
    WpEntry entry = {.row = row,
                     .class = importance.notability < WP_NOTABILITY_OF_A_LANDMARK ? WP_CLASS_PLACE : WP_CLASS_LANDMARK};
    if (importance.reach_mm || self->layer == WP_LAYER_BOUNDARIES) entry.class = WP_CLASS_AREA;
    WpBox box = wp_batch_row_box(batch, row);
    /* A unit of latitude is 11 mm, and one of longitude is less away from the equator. */
    if (importance.reach_mm && !wp_batch_shape(batch, row))
        box = wp_box_widened(
            box, (int64_t)((double)importance.reach_mm / 11 / MAX(cos(wp_degrees(box.south) * M_PI / 180), 0.1)));
    return add_entry(self, entry, box, importance, error);
}

static WpEntryClass class_of_cluster(WpKnownKey key, WpLayer layer)
{
    if (layer == WP_LAYER_STREETS) return key == WP_KEY_NAME ? WP_CLASS_STREET : WP_CLASS_END;
    if (key == WP_KEY_ADDR_POSTCODE || key == WP_KEY_POSTAL_CODE || key == WP_KEY_ADDR_CITY) return WP_CLASS_POSTAL;
    const bool is_street = key == WP_KEY_ADDR_STREET || key == WP_KEY_ADDR_PLACE || key == WP_KEY_ADDR_NEIGHBOURHOOD ||
                           key == WP_KEY_ADDR_QUARTER;
    return is_street && layer == WP_LAYER_PLACES ? WP_CLASS_HOUSES : WP_CLASS_END;
}

static bool add_cluster(Maker *self, const WpCluster *cluster, GError **error)
{
    const WpBatch *batch = &self->segment->batch;
    const WpKnownKey key = wp_batch_pair_info(batch, cluster->pair).known;
    const WpEntry entry = {.row = cluster->first.row, .key = key, .class = class_of_cluster(key, self->layer)};
    const WpImportance importance = wp_cluster_importance(cluster, entry.class);
    if (entry.class == WP_CLASS_STREET) {
        list_names(self, entry.row);
        return add_entry(self, entry, cluster->box, importance, error);
    }
    const WpSpan value = wp_batch_value(batch, cluster->pair);
    WpBytes *folded = &self->names.own;
    self->text.size = folded->size = 0;
    if (value.size <= NAME_BYTES_MAX) wp_text_add_folded(folded, value);
    if (!folded->size) return true;
    if ((uint8_t)*folded->data >= 0x80 && wp_romanize(&self->text, wp_bytes_span(folded)))
        wp_bytes_add_byte(&self->text, '\n');
    wp_bytes_add(&self->text, folded->data, folded->size);
    wp_bytes_add_byte(&self->text, '\n');
    return add_entry(self, entry, cluster->box, importance, error);
}

bool wp_entries_add(WpSorter *entries, unsigned thread, const WpSegment *segment, WpLayer layer, GError **error)
{
    enum { IS_NAME = WP_CLASS_END + 1 };
    const WpBatch *batch = &segment->batch;
    g_auto(Maker) self = {.sorter = entries,
                          .thread = thread,
                          .segment = segment,
                          .layer = layer,
                          .latest = g_new0(uint32_t, batch->pair_count + 1)};
    g_autofree uint8_t *roles = g_malloc(batch->pair_count + 1);
    for (uint32_t pair = 0; pair < batch->pair_count; pair++) {
        const WpPairInfo info = wp_batch_pair_info(batch, pair);
        const bool is_name = layer != WP_LAYER_STREETS && (info.is_name || wp_is_further_name(info.known));
        roles[pair] = is_name ? IS_NAME : class_of_cluster(info.known, layer);
    }

    for (uint32_t row = 0; row < batch->rows; row++) {
        bool has_name = false;
        WP_FOR_EACH_PAIR (pair, batch, row) {
            has_name |= roles[pair] == IS_NAME;
            if (roles[pair] < WP_CLASS_END)
                wp_clusters_add(&self.clusters, &self.latest[pair], (WpRowRef){batch, row}, pair, roles[pair]);
        }
        if (has_name && !add_row(&self, row, error)) return false;
    }
    WP_FOR_EACH (cluster, &self.clusters)
        if (!add_cluster(&self, cluster, error)) return false;
    return true;
}
