/* Other geocoders know a place by one of its tags. */
#pragma once
#include "model/query.h"

/* Both texts last as long as the row. */
typedef struct {
    const char *key, *value;
} WpMainTag;

/* The first tag of its best preset. An address alone is place=house. */
WpMainTag wp_main_tag(const WpHit *hit, WpLayer layer);
