/* The country at a position, by the simplified borders of country-coder, which the build packs into the program. They
 * take in coastal waters, and can be wrong close to a border. Any thread may call. */
#pragma once
#include "geo/box.h"

/* The ISO 3166-1 alpha-2 code in capitals, or NULL on the high seas and on land that the borders give to no country. A
 * territory has a code of its own where OpenStreetMap maps it as a country: Greenland is GL, and Åland is FI. */
const char *wp_country_at(WpPoint point);

/* One polygon of a country. cmake/pack_countries.c writes the list, which ends with one that has no shape. */
typedef struct {
    char code[3];
    WpBox box;
    const uint32_t *shape; /* the words of a WpShape */
} WpCountryPolygon;

extern const WpCountryPolygon wp_country_polygons[];
