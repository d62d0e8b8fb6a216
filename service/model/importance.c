#include "model/importance.h"
#include <math.h>
#include <pthread.h>

/* What one value of the `place` key says. */
typedef struct {
    const char *value;
    float notability;
    int reach_m;
} Settlement;

static const Settlement *settlement_of(const char *value)
{
    static const Settlement settlements[] = {
        {"country", 1.6F, 0},         {"city", 1.5F, 15000},   {"state", 1.3F, 0},     {"town", 1.25F, 5000},
        {"municipality", 1.1F, 5000}, {"borough", 1, 4000},    {"village", 1, 2500},   {"suburb", 0.9F, 2000},
        {"island", 0.7F, 1500},       {"quarter", 0.7F, 1000}, {"hamlet", 0.6F, 1000}, {"neighbourhood", 0.5F, 700}};

    for (size_t i = 0; value && i < G_N_ELEMENTS(settlements); i++)
        if (g_str_equal(value, settlements[i].value)) return &settlements[i];
    return NULL;
}

#define MINOR 0.05F
/* The penalty for a place that has closed. No fame or nearness makes up for it. */
#define CLOSED 3.0F

/* By preset: its notability in no group, and in one. */
static float (*by_preset)[2];

static void weigh_presets(void)
{
    const size_t count = wp_categories()->categories.count;
    by_preset = g_malloc_n(count, sizeof *by_preset);
    for (size_t category = 0; category < count; category++) {
        const char *id = wp_category(category)->id;
        const bool is_landmark =
            g_str_has_prefix(id, "building") || g_str_has_prefix(id, "natural") || g_str_has_prefix(id, "place");
        /* These are mostly named after something else. */
        const bool is_minor = g_str_has_prefix(id, "public_transport/platform") ||
                              g_str_has_prefix(id, "public_transport/stop") || g_str_has_suffix(id, "_stop") ||
                              g_str_has_suffix(id, "entrance") || strstr(id, "parking") ||
                              g_str_equal(id, "amenity/bicycle_rental") || g_str_has_prefix(id, "barrier") ||
                              g_str_has_prefix(id, "entrance") ||
                              (g_str_has_prefix(id, "tourism/information") && !g_str_has_suffix(id, "office")) ||
                              g_str_equal(id, "amenity/taxi") || g_str_equal(id, "amenity/shelter") ||
                              g_str_equal(id, "amenity/charging_station") ||
                              g_str_has_prefix(id, "amenity/vending_machine") || g_str_equal(id, "landuse/residential");
        by_preset[category][0] = is_minor ? MINOR : is_landmark ? 0.25F : 0.1F;
        by_preset[category][1] = is_minor ? MINOR : 0.55F;
    }
}

static float by_category(const WpBatch *batch, uint32_t row)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const WpCategoryList categories = wp_batch_categories(batch, row);
    if (!categories.count) return 0.1F;
    pthread_once(&once, weigh_presets);
    return by_preset[categories.items[0]][wp_batch_has_category(batch, row, WP_CATEGORY_POI)];
}

WpImportance wp_importance(const WpBatch *batch, uint32_t row, WpLayer layer)
{
    WpKnownTags tags;
    wp_known_tags_init(&tags, batch, row);
    const char *count = wp_known_tag(&tags, WP_KEY_POPULATION);
    const float population = count ? (float)MIN(g_ascii_strtoull(count, NULL, 10), 100000000) : 0;
    const Settlement *settlement = settlement_of(wp_known_tag(&tags, WP_KEY_PLACE));
    WpImportance importance = {.notability = 0.45F,
                               .near_radius_m = WP_NEAR_RADIUS_OF_A_SHOP_M * sqrtf(1 + population / 10),
                               .reach_mm = settlement ? settlement->reach_m * INT64_C(1000) : 0};
    if (layer == WP_LAYER_STREETS) return importance;
    const char *level = layer == WP_LAYER_BOUNDARIES ? wp_known_tag(&tags, WP_KEY_ADMIN_LEVEL) : NULL;
    importance.notability = level        ? 1.6F - 0.09F * (float)MIN(g_ascii_strtoull(level, NULL, 10), 12)
                            : settlement ? settlement->notability
                                         : by_category(batch, row);
    importance.is_minor = importance.notability <= MINOR;
    /* An open shop may have a tag such as was:shop, so such a tag closes only a place that is in no group. */
    const char *disused = wp_known_tag(&tags, WP_KEY_DISUSED);
    if (!level && !settlement &&
        ((disused && !g_str_equal(disused, "no")) ||
         (tags.present >> WP_KEY_FORMER & 1 && !wp_batch_has_category(batch, row, WP_CATEGORY_POI))))
        importance.notability -= CLOSED;
    if (tags.present >> WP_KEY_WIKI & 1) importance.notability += 0.25F;
    /* This is what ranks the rows of a table of towns. */
    if (count) importance.notability += 0.12F * log10f(1 + population / 100);
    const WpShape *shape = wp_batch_shape(batch, row);
    if (shape && !level && shape->area_m2 > 0) importance.notability += MIN(0.2F, 0.04F * log10f(1 + shape->area_m2));
    return importance;
}
