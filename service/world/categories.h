/* The categories of places. They are the presets of the iD editor, which the build embeds, and Waypost's own groups of
 * those. They are read at their first use, and never change. Any thread may call. */
#pragma once
#include "base/bytes.h"

/* A category's number. The groups come first, and `poi`, which is all of them together, is the very first. The numbers
 * differ between builds, so only the index may store them. */
typedef uint16_t WpCategory;
typedef WP_VECTOR(WpCategory) WpCategories;

enum { WP_CATEGORY_POI, WP_CATEGORY_GROUPS = 11, WP_NO_CATEGORY = UINT16_MAX };

/* One tag that a preset asks for. The value is NULL if any will do, and the key addr:* stands for any part of an
 * address. */
typedef struct {
    const char *key, *value;
} WpPresetTag;

/* What is known of one category. */
typedef struct {
    const char *id, *name;   /* the name is in English */
    const char *icon;        /* such as maki-cafe, or NULL if the build has none for it */
    WpCategory group;        /* WP_NO_CATEGORY for a group, and for a preset that is in none */
    double score;            /* how well a preset describes a place that has its tags */
    WpCategories exceptions; /* its narrower presets that are in no group, and keep a place out of its group too */
    WpU32Vector tags;        /* as numbers of the table's tags */
} WpCategoryInfo;

/* Every category, and the tags that the presets ask for. */
typedef struct {
    WP_VECTOR(WpCategoryInfo) categories;
    WP_VECTOR(WpPresetTag) tags;
    WpCategories *presets_by_tag; /* each preset is listed once, under its rarest tag */
} WpCategoryTable;

const WpCategoryTable *wp_categories(void);

static inline const WpCategoryInfo *wp_category(WpCategory category)
{
    return &wp_categories()->categories.items[category];
}

/* The category with this id, or WP_NO_CATEGORY. Presets that have the same tags are one category under any of their
 * ids. */
WpCategory wp_category_find(const char *id);

/* The number of this tag in the table, or UINT32_MAX. */
uint32_t wp_preset_tag_find(const char *key, const char *value);

/* Whether some preset asks for a certain value of this key. */
bool wp_preset_key_has_values(const char *key);

/* It changes with the presets and the groups. It is cheap, since it does not load the table. */
uint32_t wp_categories_checksum(void);
