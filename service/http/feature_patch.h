/* Turns a JSON merge patch of a row's feature into the whole feature. It is pure logic. */
#pragma once
#include "base/json.h"
#include "model/query.h"

/* The result has the tags in `tags`, and beside them the properties that the patch sets. It has the row's point unless
 * the patch changes the geometry, so a shape stays. */
json_t *wp_feature_patch(const WpHit *row, json_t *patch);
