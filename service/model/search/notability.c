#include "model/search/notability.h"
#include <math.h>

/* What one value of the `place` key says. */
typedef struct {
    const char *value;
    float notability;
    int reach_m;
} Settlement;

static const Settlement *settlement_of(const WpBatch *batch, uint32_t row)
{
    static const Settlement settlements[] = {
        {"country", 1.6F, 0},         {"city", 1.5F, 15000},   {"state", 1.3F, 0},     {"town", 1.25F, 5000},
        {"municipality", 1.1F, 5000}, {"borough", 1, 4000},    {"village", 1, 2500},   {"suburb", 0.9F, 2000},
        {"island", 0.7F, 1500},       {"quarter", 0.7F, 1000}, {"hamlet", 0.6F, 1000}, {"neighbourhood", 0.5F, 700}};
    const char *value = wp_batch_text(batch, row, "place");
    for (size_t i = 0; value && i < G_N_ELEMENTS(settlements); i++)
        if (g_str_equal(value, settlements[i].value)) return &settlements[i];
    return NULL;
}

int64_t wp_settlement_reach_mm(const WpBatch *batch, uint32_t row)
{
    const Settlement *settlement = settlement_of(batch, row);
    return settlement ? settlement->reach_m * INT64_C(1000) : 0;
}

static float population_of(const WpBatch *batch, uint32_t row)
{
    const char *population = wp_batch_text(batch, row, "population");
    return population ? (float)MIN(g_ascii_strtoull(population, NULL, 10), 100000000) : 0;
}

float wp_renown_m(const WpBatch *batch, uint32_t row)
{
    return 300 * sqrtf(1 + population_of(batch, row) / 10);
}

static float by_category(const WpBatch *batch, uint32_t row)
{
    const char *id = wp_batch_category(batch, row).data;
    if (!id) return 0.1F;
    if (!wp_batch_has_category(batch, row, WP_CATEGORY_POI))
        return g_str_has_prefix(id, "building") || g_str_has_prefix(id, "natural") || g_str_has_prefix(id, "place")
                   ? 0.25F
                   : 0.1F;
    /* These are mostly named after something else. */
    return g_str_has_prefix(id, "public_transport/platform") || g_str_has_prefix(id, "public_transport/stop") ||
                   g_str_has_suffix(id, "_stop") || g_str_has_suffix(id, "entrance") || strstr(id, "parking") ||
                   g_str_equal(id, "amenity/bicycle_rental")
               ? 0.15F
               : 0.55F;
}

float wp_notability(const WpBatch *batch, uint32_t row, WpLayer layer)
{
    if (layer == WP_LAYER_STREETS) return 0.45F;
    const Settlement *settlement = settlement_of(batch, row);
    const char *level = layer == WP_LAYER_BOUNDARIES ? wp_batch_text(batch, row, "admin_level") : NULL;
    float notability = level        ? 1.6F - 0.09F * (float)MIN(g_ascii_strtoull(level, NULL, 10), 12)
                       : settlement ? settlement->notability
                                    : by_category(batch, row);
    if (wp_batch_text(batch, row, "wikidata") || wp_batch_text(batch, row, "wikipedia")) notability += 0.25F;
    /* This is what ranks the rows of a table of towns. */
    notability += 0.12F * log10f(1 + population_of(batch, row) / 100);
    const WpShape *shape = wp_batch_shape(batch, row);
    return notability + (shape && !level ? MIN(0.2F, 0.04F * log10f(1 + shape->area_m2)) : 0);
}
