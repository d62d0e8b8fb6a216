/* How likely a place is to be the one that somebody means, whatever they typed and wherever they are. */
#pragma once
#include "model/batch.h"

#define WP_NOTABILITY_OF_A_HOUSE 0.7F /* when it is asked for by its address */
#define WP_NOTABILITY_OF_A_LANDMARK 0.78F

#define WP_NEAR_RADIUS_OF_A_SHOP_M 300.0F

/* How well known a place is. */
typedef struct {
    float notability; /* about 0 for a lamp, 0.5 for a shop and 1.5 for a city */
    float
        near_radius_m; /* the distance within which it counts as near; a city is known from much farther than a shop */
    int64_t reach_mm;  /* for a town or a part of one, how far from its node people say that they are in it; else 0 */
    bool is_minor;     /* it is mostly named after something else, as a stop or a sign is */
} WpImportance;

WpImportance wp_importance(const WpBatch *batch, uint32_t row, WpLayer layer);
