#include "search/lexicon/entries.h"
#include "base/fold.h"
#include "model/importance.h"
#include "search/words/romanization.h"
#include "search/words/row_names.h"

/* In units of 1e-7 degrees, which are about a centimetre. */
enum { STREET_GAP_E7 = 20000, HOUSES_GAP_E7 = 100000, POSTAL_GAP_E7 = 300000 };
enum { NAME_BYTES_MAX = 800, CLUSTERS_TRIED = 8 };

/* Rows that share a pair and lie close together. */
typedef struct {
    WpBox box;
    uint32_t row, pair;
    uint32_t earlier; /* the pair's cluster before this one, counted from 1 */
} Cluster;

typedef struct {
    WpSorter *sorter;
    unsigned thread;
    const WpSegment *segment;
    WpLayer layer;
    uint32_t count;
    WpRowNames names;
    WpBytes text;
    uint32_t *latest; /* by pair, its last cluster, counted from 1 */
    WP_VECTOR(Cluster) clusters;
} Maker;

static void maker_clear(Maker *self)
{
    wp_row_names_clear(&self->names);
    wp_bytes_clear(&self->text);
    g_free(self->latest);
    wp_vector_clear(&self->clusters);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Maker, maker_clear)

static uint8_t encode_reach(uint64_t units)
{
    if (units < 16) return units;
    const unsigned shift = g_bit_storage(units) - 4;
    return 8 * shift + ((units - 1) >> shift) + 1;
}

static bool add_entry(Maker *self, WpEntry entry, WpBox box, WpImportance importance, GError **error)
{
    if (!self->text.size) return true;
    entry.centre = wp_box_centre(box);
    entry.reach = encode_reach((wp_box_extent(box) + 1) / 2);
    entry.segment = self->segment->id;
    entry.layer = self->layer;
    entry.is_minor = importance.is_minor;
    entry.notability = (int8_t)CLAMP(lrintf(importance.notability / WP_NOTABILITY_STEP), INT8_MIN, INT8_MAX);
    if (importance.renown_m > WP_RENOWN_OF_A_SHOP_M)
        entry.renown = (uint8_t)(log2f(importance.renown_m / WP_RENOWN_OF_A_SHOP_M) / WP_RENOWN_STEP);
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

static void join_cluster(Maker *self, uint32_t row, uint32_t pair, int64_t gap_e7)
{
    const WpBatch *batch = &self->segment->batch;
    const WpBox box = wp_batch_row_box(batch, row), around = wp_box_widened(box, gap_e7);
    for (uint32_t at = self->latest[pair], tried = 0; at && at <= self->clusters.count && tried < CLUSTERS_TRIED;
         tried++) {
        Cluster *cluster = &self->clusters.items[at - 1];
        at = cluster->earlier;
        /* An entry's names are those of its first row, so the ways of a street must agree in all. */
        if (!wp_boxes_meet(cluster->box, around) ||
            (self->layer == WP_LAYER_STREETS &&
             !wp_span_equal(wp_batch_search(batch, row), wp_batch_search(batch, cluster->row))))
            continue;
        cluster->box = wp_box_union(cluster->box, box);
        return;
    }
    wp_vector_push(&self->clusters, (Cluster){.box = box, .row = row, .pair = pair, .earlier = self->latest[pair]});
    self->latest[pair] = self->clusters.count;
}

static WpEntryClass class_of_cluster(WpKnownKey key, WpLayer layer)
{
    if (layer == WP_LAYER_STREETS) return key == WP_KEY_NAME ? WP_CLASS_STREET : WP_CLASS_END;
    if (key == WP_KEY_ADDR_POSTCODE || key == WP_KEY_POSTAL_CODE || key == WP_KEY_ADDR_CITY) return WP_CLASS_POSTAL;
    const bool is_street = key == WP_KEY_ADDR_STREET || key == WP_KEY_ADDR_PLACE || key == WP_KEY_ADDR_NEIGHBOURHOOD ||
                           key == WP_KEY_ADDR_QUARTER;
    return is_street && layer == WP_LAYER_PLACES ? WP_CLASS_HOUSES : WP_CLASS_END;
}

static bool add_cluster(Maker *self, const Cluster *cluster, GError **error)
{
    const WpBatch *batch = &self->segment->batch;
    const WpKnownKey key = wp_batch_pair_info(batch, cluster->pair).known;
    const WpEntry entry = {.row = cluster->row, .key = key, .class = class_of_cluster(key, self->layer)};
    if (entry.class == WP_CLASS_STREET) {
        list_names(self, cluster->row);
        return add_entry(self, entry, cluster->box, wp_importance(batch, cluster->row, self->layer), error);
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
    return add_entry(self, entry, cluster->box, (WpImportance){.notability = WP_NOTABILITY_OF_A_HOUSE}, error);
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
    static const int64_t gaps_e7[] = {
        [WP_CLASS_STREET] = STREET_GAP_E7, [WP_CLASS_HOUSES] = HOUSES_GAP_E7, [WP_CLASS_POSTAL] = POSTAL_GAP_E7};
    for (uint32_t row = 0; row < batch->rows; row++) {
        bool has_name = false;
        WP_FOR_EACH_PAIR (pair, batch, row) {
            has_name |= roles[pair] == IS_NAME;
            if (roles[pair] < WP_CLASS_END) join_cluster(&self, row, pair, gaps_e7[roles[pair]]);
        }
        if (has_name && !add_row(&self, row, error)) return false;
    }
    WP_FOR_EACH (cluster, &self.clusters)
        if (!add_cluster(&self, cluster, error)) return false;
    return true;
}
