/* Places in columns. The same type serves a row group on its way to or from Parquet, a mapped index and a reply from
 * Hive.
 */
#pragma once
#include "base/dictionary.h"
#include "base/error.h"
#include "geo/shape_distance.h"
#include "model/known_keys.h"
#include "model/place.h"
#include "world/categories.h"

/* What is known of one distinct pair of a key and a value. */
typedef struct {
    uint32_t key : 30 - WP_KNOWN_KEY_BITS;
    uint32_t is_name : 1;               /* its value is searched as a name */
    uint32_t known : WP_KNOWN_KEY_BITS; /* a WpKnownKey */
    uint32_t plain : 1;                 /* it has no character that JSON escapes */
} WpPairInfo;

/* Many places, stored by column. It is a read-only view. Row r has the pairs tags[tag_starts[r]] up to
 * tags[tag_starts[r + 1]], no two with one key. */
typedef struct {
    uint32_t rows;
    const WpPoint *points;
    const int64_t *ids;
    const uint8_t *kinds;
    const uint32_t *tag_starts, *tags;
    const uint32_t *search_starts;
    const char *search;                    /* each row's folded names, a line feed after each */
    const uint32_t *shape_starts, *shapes; /* each row's WpShape, which for a point has no words */
    const uint32_t *row_key_starts;
    const char *row_keys;
    const uint32_t *category_starts;
    const WpCategory *categories; /* as wp_categorize gives them */
    WpDictionary keys, pairs;
    const WpPairInfo *pair_info;
    uint32_t name_key; /* or WP_ABSENT */
} WpBatch;

typedef struct WpBatchBuilder WpBatchBuilder;

WpBatchBuilder *wp_batch_builder_new(void);
void wp_batch_builder_free(WpBatchBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpBatchBuilder, wp_batch_builder_free)

/* Forgets the rows and keeps the memory. */
void wp_batch_builder_reset(WpBatchBuilder *builder);

/* Adds a row, and finds its categories. Of a repeated key the last value stays. Fails once the batch holds 1 GiB of
 * tags and shapes. */
WP_MUST_USE bool wp_batch_builder_add(WpBatchBuilder *builder, const WpPlaceView *place, GError **error);

uint64_t wp_batch_builder_repeated_keys(const WpBatchBuilder *builder);

/* Valid until the builder changes. */
const WpBatch *wp_batch_builder_view(WpBatchBuilder *builder);

/* A row as a place, whose packed tags replace the contents of `tags`. */
WpPlaceView wp_batch_place(const WpBatch *batch, uint32_t row, WpBytes *tags);

/* The box around the points, and the one around the shapes. */
WpBox wp_batch_box(const WpBatch *batch);
WpBox wp_batch_shapes_box(const WpBatch *batch);

static inline WpSpan wp_batch_key(const WpBatch *batch, uint32_t pair)
{
    return wp_dictionary_get(&batch->keys, batch->pair_info[pair].key);
}

/* A NUL follows the value. */
static inline WpSpan wp_batch_value(const WpBatch *batch, uint32_t pair)
{
    const WpSpan both = wp_dictionary_get(&batch->pairs, pair);
    const size_t key_size = wp_batch_key(batch, pair).size;
    return (WpSpan){both.data + key_size + 1, both.size - key_size - 2};
}

/* The row's pair with this key, or WP_ABSENT. */
static inline uint32_t wp_batch_pair(const WpBatch *batch, uint32_t row, uint32_t key)
{
    for (uint32_t i = batch->tag_starts[row]; i < batch->tag_starts[row + 1]; i++)
        if (batch->pair_info[batch->tags[i]].key == key) return batch->tags[i];
    return WP_ABSENT;
}

/* The row's value for this key; `data` is NULL when it has none. */
static inline WpSpan wp_batch_tag(const WpBatch *batch, uint32_t row, uint32_t key)
{
    const uint32_t pair = wp_batch_pair(batch, row, key);
    return pair == WP_ABSENT ? (WpSpan){0} : wp_batch_value(batch, pair);
}

/* The row's `search` column; `data` is NULL when it has no name. */
static inline WpSpan wp_batch_search(const WpBatch *batch, uint32_t row)
{
    const uint32_t start = batch->search_starts[row], end = batch->search_starts[row + 1];
    return start == end ? (WpSpan){0} : (WpSpan){batch->search + start, end - start - 1};
}

/* The row's value for the key with this text, or NULL. */
static inline const char *wp_batch_text(const WpBatch *batch, uint32_t row, const char *key)
{
    return wp_batch_tag(batch, row, wp_dictionary_find(&batch->keys, wp_span_of_text(key))).data;
}

/* The same for a known key. */
static inline const char *wp_batch_known(const WpBatch *batch, uint32_t row, WpKnownKey key)
{
    for (uint32_t i = batch->tag_starts[row]; i < batch->tag_starts[row + 1]; i++)
        if (batch->pair_info[batch->tags[i]].known == key) return wp_batch_value(batch, batch->tags[i]).data;
    return NULL;
}

/* Where one row has the known keys, from a single pass over its tags. */
typedef struct {
    const WpBatch *batch;
    uint32_t present; /* a bit for each WpKnownKey */
    uint32_t pairs[1 << WP_KNOWN_KEY_BITS];
} WpKnownTags;

static inline void wp_known_tags_init(WpKnownTags *tags, const WpBatch *batch, uint32_t row)
{
    tags->batch = batch;
    tags->present = 0;
    for (uint32_t i = batch->tag_starts[row]; i < batch->tag_starts[row + 1]; i++) {
        const unsigned key = batch->pair_info[batch->tags[i]].known;
        tags->present |= 1U << key;
        tags->pairs[key] = batch->tags[i];
    }
}

/* The value, or NULL. */
static inline const char *wp_known_tag(const WpKnownTags *tags, WpKnownKey key)
{
    return tags->present >> key & 1 ? wp_batch_value(tags->batch, tags->pairs[key]).data : NULL;
}

/* The text that identifies the row, which is empty unless its table had a key. */
static inline WpSpan wp_batch_row_key(const WpBatch *batch, uint32_t row)
{
    return (WpSpan){batch->row_keys + batch->row_key_starts[row],
                    batch->row_key_starts[row + 1] - batch->row_key_starts[row]};
}

static inline bool wp_batch_has_shapes(const WpBatch *batch)
{
    return batch->shape_starts[batch->rows];
}

/* NULL for a place that is only a point. */
static inline const WpShape *wp_batch_shape(const WpBatch *batch, uint32_t row)
{
    const uint32_t start = batch->shape_starts[row];
    return start == batch->shape_starts[row + 1] ? NULL : (const WpShape *)(batch->shapes + start);
}

/* The box around the row's point and its shape. */
static inline WpBox wp_batch_row_box(const WpBatch *batch, uint32_t row)
{
    const WpShape *shape = wp_batch_shape(batch, row);
    return wp_box_union(wp_box_of_point(batch->points[row]), shape ? shape->box : WP_BOX_EMPTY);
}

/* The distance to the row's shape, or to its point if it has none. */
static inline int64_t wp_batch_distance_mm(const WpBatch *batch, uint32_t row, const WpOrigin *origin)
{
    const WpShape *shape = wp_batch_shape(batch, row);
    return shape ? wp_shape_distance_mm(shape, origin) : wp_distance_mm(origin, batch->points[row]);
}

/* The id of the row's best preset; `data` is NULL if it has none. */
static inline WpSpan wp_batch_category(const WpBatch *batch, uint32_t row)
{
    const uint32_t start = batch->category_starts[row];
    return start == batch->category_starts[row + 1] ? (WpSpan){0}
                                                    : wp_span_of_text(wp_category(batch->categories[start])->id);
}

static inline bool wp_batch_has_category(const WpBatch *batch, uint32_t row, WpCategory category)
{
    for (uint32_t i = batch->category_starts[row]; i < batch->category_starts[row + 1]; i++)
        if (batch->categories[i] == category) return true;
    return false;
}
