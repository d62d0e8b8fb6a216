/* Reads a feature as Waypost writes it: its tags are in one member, and beside that stand what a query added, and
 * copies of some tags. It is pure logic. */
#pragma once
#include "base/json.h"
#include "model/query.h"

/* The object in the packed properties' `tags`, or NULL if there is none. */
json_t *wp_own_feature_tags(WpSpan properties);

/* Whether the properties are those of a download: `name`, `category`, `tags`, and with `strictly` no copies. */
bool wp_own_feature_is_download(WpSpan properties, const json_t *tags, bool strictly);

/* Whether they are those of a reply with `fields`: a name, a category, and no object of tags. The category is then the
 * stored row's preset, unless `tags` is null. */
bool wp_own_feature_is_partial(WpSpan properties, const WpHit *stored);

/* A stored row's tags. For one that has no batch, there are none. */
json_t *wp_stored_tags(const WpHit *stored);

/* Replaces the packed properties with the tags that they stand for, and changes `tags` on the way. Where a tag and its
 * copy differ, the one that differs from the stored row counts. With a `stored` that has no batch, the copy does, and
 * with NULL, the tag. */
void wp_own_feature_expand(WpBytes *properties, json_t *tags, const WpHit *stored);
