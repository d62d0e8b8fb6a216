#include "codec/main_tag.h"

WpMainTag wp_main_tag(const WpHit *hit, WpLayer layer)
{
    const char *id = wp_batch_category(hit->batch, hit->row).data;
    const WpCategoryInfo *preset = id ? wp_category(wp_category_find(id)) : NULL;
    const char *key = layer == WP_LAYER_STREETS      ? "highway"
                      : layer == WP_LAYER_BOUNDARIES ? "boundary"
                      : preset                       ? wp_categories()->tags.items[preset->tags.items[0]].key
                                                     : "place";
    /* A preset may list that tag later, but its id begins with it. */
    for (size_t i = 0; layer == WP_LAYER_PLACES && preset && i < preset->tags.count; i++) {
        const char *other = wp_categories()->tags.items[preset->tags.items[i]].key;
        if (g_str_has_prefix(id, other)) key = other;
    }
    const char *value = wp_batch_text(hit->batch, hit->row, key);
    return value ? (WpMainTag){key, value}
                 : (WpMainTag){"place", wp_batch_text(hit->batch, hit->row, "addr:housenumber") ? "house" : "yes"};
}
