/* Places in columns. The same type serves a row group on its way to or from Parquet, a mapped index and a reply from
 * Hive. */
#pragma once
#include "base/dictionary.h"
#include "base/error.h"
#include "geo/shape_distance.h"
#include "model/known_keys.h"
#include "model/place.h"
#include "world/categories.h"
#include "world/hours/hours.h"

/* What is known of one distinct pair of a key and a value. */
typedef struct {
    uint32_t key, value; /* their ids */
    WpKnownKey known;
    bool is_name; /* its value is searched as a name */
    bool plain;   /* it has no character that JSON escapes */
} WpPairInfo;

/* A pair is stored as one number. From the lowest bit, it has `known`, `is_name`, `plain`, the key and the value. */
enum {
    WP_PAIR_IS_NAME = 1 << WP_KNOWN_KEY_BITS,
    WP_PAIR_PLAIN = 2 * WP_PAIR_IS_NAME,
    WP_PAIR_KEY_SHIFT = WP_KNOWN_KEY_BITS + 2
};

/* Many places, stored by column. It is a read-only view, which is best read through the functions below. */
typedef struct {
    const char *dataset; /* the name in the manifest, for rows of the local index; otherwise NULL */
    uint32_t rows;
    uint32_t name_key; /* or WP_ABSENT */
    const WpPoint *points;
    int64_t first_id;
    WpPacked ids; /* less `first_id` */
    WpPacked kinds;
    WpPacked shape_starts;
    const uint32_t *shapes;    /* each row's WpShape, which for a point has no words */
    WpPacked tag_starts, tags; /* each row's pairs, no two with one key */
    WpPacked pairs;
    uint32_t pair_count, value_shift;
    WpPacked category_starts;     /* rows with the same categories share them */
    const WpCategory *categories; /* at each start, a count and then that many, as wp_categorize gives them */
    uint32_t categories_size;
    WpPacked row_key_starts;
    const char *row_keys;
    WpDictionary keys;
    WpDictionary values; /* a stored one has no slots, since a value is only ever sought with its key */
    WpSlots pair_slots;
    WpPacked search_starts;
    const char *search; /* each row's folded names, a line feed after each */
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

/* It borrows the name. */
void wp_batch_builder_set_dataset(WpBatchBuilder *builder, const char *dataset);

uint64_t wp_batch_builder_repeated_keys(const WpBatchBuilder *builder);

/* Valid until the builder changes. */
const WpBatch *wp_batch_builder_view(WpBatchBuilder *builder);

/* A row as a place, whose packed tags replace the contents of `tags`. */
WpPlaceView wp_batch_place(const WpBatch *batch, uint32_t row, WpBytes *tags);

/* The box around the points, and the one around the shapes. */
WpBox wp_batch_box(const WpBatch *batch);
WpBox wp_batch_shapes_box(const WpBatch *batch);

/* The number of the pair with this key and value, or WP_ABSENT. `text` is as in packed tags. */
uint32_t wp_batch_find_pair(const WpBatch *batch, WpSpan text);

static inline int64_t wp_batch_id(const WpBatch *batch, uint32_t row)
{
    return (int64_t)((uint64_t)batch->first_id + wp_packed_at(batch->ids, row));
}

static inline WpKind wp_batch_kind(const WpBatch *batch, uint32_t row)
{
    return (WpKind)wp_packed_at(batch->kinds, row);
}

/* The row's stretch of `tags`. */
static inline WpRange wp_batch_tags(const WpBatch *batch, uint32_t row)
{
    return wp_packed_range(batch->tag_starts, row);
}

static inline uint32_t wp_batch_tag_count(const WpBatch *batch, uint32_t row)
{
    return wp_batch_tags(batch, row).end - wp_batch_tags(batch, row).first;
}

/* A loop in which `pair` is the number of each of a row's pairs in turn. */
#define WP_FOR_EACH_PAIR(pair, batch, row)                                                                             \
    for (uint32_t pair##_at = wp_batch_tags(batch, row).first, pair##_end = wp_batch_tags(batch, row).end, (pair);     \
         pair##_at < pair##_end && ((pair) = wp_packed_at((batch)->tags, pair##_at), true); pair##_at++)

static inline WpPairInfo wp_batch_pair_info(const WpBatch *batch, uint32_t pair)
{
    const uint64_t number = wp_packed_at(batch->pairs, pair);
    return (WpPairInfo){.key = (number & (((uint64_t)1 << batch->value_shift) - 1)) >> WP_PAIR_KEY_SHIFT,
                        .value = number >> batch->value_shift,
                        .known = number % WP_PAIR_IS_NAME,
                        .is_name = number & WP_PAIR_IS_NAME,
                        .plain = number & WP_PAIR_PLAIN};
}

/* A NUL follows the key, and the value too. */
static inline WpSpan wp_batch_key(const WpBatch *batch, uint32_t pair)
{
    return wp_dictionary_get(&batch->keys, wp_batch_pair_info(batch, pair).key);
}

static inline WpSpan wp_batch_value(const WpBatch *batch, uint32_t pair)
{
    return wp_dictionary_get(&batch->values, wp_batch_pair_info(batch, pair).value);
}

/* The row's pair with this key, or WP_ABSENT. */
static inline uint32_t wp_batch_pair(const WpBatch *batch, uint32_t row, uint32_t key)
{
    WP_FOR_EACH_PAIR (pair, batch, row)
        if (wp_batch_pair_info(batch, pair).key == key) return pair;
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
    const WpRange range = wp_packed_range(batch->search_starts, row);
    return range.first == range.end ? (WpSpan){0} : (WpSpan){batch->search + range.first, range.end - range.first - 1};
}

/* The row's value for the key with this text, or NULL. */
static inline const char *wp_batch_text(const WpBatch *batch, uint32_t row, const char *key)
{
    return wp_batch_tag(batch, row, wp_dictionary_find(&batch->keys, wp_span_of_text(key))).data;
}

/* The same for a known key. */
static inline const char *wp_batch_known(const WpBatch *batch, uint32_t row, WpKnownKey key)
{
    WP_FOR_EACH_PAIR (pair, batch, row)
        if (wp_batch_pair_info(batch, pair).known == key) return wp_batch_value(batch, pair).data;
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
    WP_FOR_EACH_PAIR (pair, batch, row) {
        const unsigned key = wp_batch_pair_info(batch, pair).known;
        tags->present |= 1U << key;
        tags->pairs[key] = pair;
    }
}

/* The value, or NULL. */
static inline const char *wp_known_tag(const WpKnownTags *tags, WpKnownKey key)
{
    return tags->present >> key & 1 ? wp_batch_value(tags->batch, tags->pairs[key]).data : NULL;
}

/* Its `hours` is NULL if the row has none. */
static inline WpHoursPlace wp_batch_hours_place(const WpBatch *batch, uint32_t row)
{
    const char *hours = wp_batch_known(batch, row, WP_KEY_HOURS);
    return (WpHoursPlace){hours, batch->points[row], hours ? wp_batch_known(batch, row, WP_KEY_ADDR_STATE) : NULL};
}

/* The text that identifies the row, which is empty unless its table had a key. */
static inline WpSpan wp_batch_row_key(const WpBatch *batch, uint32_t row)
{
    const WpRange range = wp_packed_range(batch->row_key_starts, row);
    return (WpSpan){batch->row_keys + range.first, range.end - range.first};
}

static inline bool wp_batch_has_shapes(const WpBatch *batch)
{
    return wp_packed_at(batch->shape_starts, batch->rows);
}

/* NULL for a place that is only a point. */
static inline const WpShape *wp_batch_shape(const WpBatch *batch, uint32_t row)
{
    const WpRange range = wp_packed_range(batch->shape_starts, row);
    return range.first == range.end ? NULL : (const WpShape *)(batch->shapes + range.first);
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

/* Some categories that belong to somebody else. */
typedef struct {
    const WpCategory *items;
    size_t count;
} WpCategoryList;

/* The row's categories, the best preset first. */
static inline WpCategoryList wp_batch_categories(const WpBatch *batch, uint32_t row)
{
    const WpCategory *start = batch->categories + wp_packed_at(batch->category_starts, row);
    return (WpCategoryList){start + 1, *start};
}

/* The id of the row's best preset; `data` is NULL if it has none. */
static inline WpSpan wp_batch_category(const WpBatch *batch, uint32_t row)
{
    const WpCategoryList categories = wp_batch_categories(batch, row);
    return categories.count ? wp_span_of_text(wp_category(categories.items[0])->id) : (WpSpan){0};
}

static inline bool wp_batch_has_category(const WpBatch *batch, uint32_t row, WpCategory category)
{
    const WpCategoryList categories = wp_batch_categories(batch, row);
    for (size_t i = 0; i < categories.count; i++)
        if (categories.items[i] == category) return true;
    return false;
}
