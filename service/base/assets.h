/* Text files built into the program. cmake/embed.cmake writes the list. */
#pragma once
#include <string.h>

/* One built-in file, by its name without a folder. */
typedef struct {
    const char *name, *text;
} WpAsset;

extern const WpAsset wp_assets[];

/* The text of the file with this name, or NULL. */
static inline const char *wp_asset_text(const char *name)
{
    for (const WpAsset *asset = wp_assets; asset->name; asset++)
        if (strcmp(asset->name, name) == 0) return asset->text;
    return NULL;
}
