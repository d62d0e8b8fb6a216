/* Files built into the program. cmake/embed.cmake writes the list. */
#pragma once
#include "base/bytes.h"

/* One built-in file, by its name without a folder. A NUL follows its bytes. */
typedef struct {
    const char *name, *start, *end;
} WpAsset;

extern const WpAsset wp_assets[];

/* The bytes of the file with this name; `data` is NULL if there is none. */
WpSpan wp_asset(const char *name);

static inline const char *wp_asset_text(const char *name)
{
    return wp_asset(name).data;
}

/* The bytes of one member of a built-in zip, or NULL. */
GBytes *wp_asset_unzip(const char *name, const char *member);
