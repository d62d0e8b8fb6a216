#include "search/lexicon/clusters.h"

enum { CLUSTERS_TRIED = 8 };

int64_t wp_cluster_gap_e7(WpEntryClass class)
{
    /* A unit is about a centimetre. */
    return class == WP_CLASS_STREET ? 20000 : class == WP_CLASS_HOUSES ? 100000 : 300000;
}

uint32_t wp_clusters_add(WpClusters *clusters, uint32_t *latest, WpRowRef row, uint32_t pair, WpEntryClass class)
{
    const WpBox box = wp_batch_row_box(row.batch, row.row), around = wp_box_widened(box, wp_cluster_gap_e7(class));
    for (uint32_t at = *latest, tried = 0; at && at <= clusters->count && tried < CLUSTERS_TRIED; tried++) {
        WpCluster *cluster = &clusters->items[at - 1];
        /* An entry's names are those of its first row, so the ways of a street must agree in all. */
        if (wp_boxes_meet(cluster->box, around) &&
            (class != WP_CLASS_STREET || wp_span_equal(wp_batch_search(row.batch, row.row),
                                                       wp_batch_search(cluster->first.batch, cluster->first.row)))) {
            cluster->box = wp_box_union(cluster->box, box);
            return at;
        }
        at = cluster->earlier;
    }
    wp_vector_push(clusters, (WpCluster){.box = box, .first = row, .pair = pair, .earlier = *latest});
    return *latest = clusters->count;
}

WpImportance wp_cluster_importance(const WpCluster *cluster, WpEntryClass class)
{
    return class == WP_CLASS_STREET ? wp_importance(cluster->first.batch, cluster->first.row, WP_LAYER_STREETS)
                                    : (WpImportance){.notability = WP_NOTABILITY_OF_A_HOUSE};
}

void wp_entry_place(WpEntry *entry, WpBox box, WpImportance importance)
{
    entry->centre = wp_box_centre(box);
    entry->reach = wp_reach_encode((wp_box_longer_side(box) + 1) / 2);
    entry->is_minor = importance.is_minor;
    entry->notability = (int8_t)CLAMP(lrintf(importance.notability / WP_NOTABILITY_STEP), INT8_MIN, INT8_MAX);
    entry->radius_steps = importance.near_radius_m > WP_NEAR_RADIUS_OF_A_SHOP_M
                              ? (uint8_t)(log2f(importance.near_radius_m / WP_NEAR_RADIUS_OF_A_SHOP_M) / WP_RADIUS_STEP)
                              : 0;
}
