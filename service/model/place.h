/* One place, packed into a record so that it can be sorted and spilled as plain bytes. */
#pragma once
#include "base/bytes.h"
#include "geo/shape.h"

/* In the order that breaks a tie in distance. */
typedef enum { WP_KIND_NODE, WP_KIND_WAY, WP_KIND_RELATION, WP_KIND_ROW, WP_KIND_COUNT } WpKind;

/* The separate sets of rows that a version holds. An object can be in several. */
typedef enum {
    WP_LAYER_PLACES,
    WP_LAYER_STREETS,
    WP_LAYER_BOUNDARIES,
    WP_LAYER_END,
    /* The roads are only stored. Their index is the network, and no query lists them. */
    WP_LAYER_ROADS = WP_LAYER_END,
    WP_STORED_LAYER_END
} WpLayer;

static inline const char *wp_layer_name(WpLayer layer)
{
    return (const char *const[]){"places", "streets", "boundaries", "roads"}[layer];
}

/* WP_LAYER_END for an unknown name. */
static inline WpLayer wp_layer_named(const char *name)
{
    WpLayer layer = WP_LAYER_PLACES;
    while (layer < WP_LAYER_END && !g_str_equal(name, wp_layer_name(layer)))
        layer++;
    return layer;
}

enum { WP_PLACE_TAGS_MAX = 1 << 20 }; /* bytes, packed */
enum { WP_ROW_KEY_MAX = 255 };        /* bytes of the key that identifies a row */

/* Packed tags are, for each tag, a 32-bit size and then its pair: the key, a NUL, the value and a NUL. Both texts are
 * clean (see text.h). */
typedef struct {
    int64_t id;
    WpPoint point;
    uint32_t kind : 4;
    uint32_t shape_words : 28; /* the size of the shape that follows the key, or 0 */
    uint32_t tags_size : 24;
    uint32_t key_size : 8; /* of the key that follows the tags */
    char tags[];
} WpPlace;

static inline const char *wp_kind_name(WpKind kind)
{
    return (const char *const[]){"node", "way", "relation", "row"}[kind];
}

/* WP_KIND_COUNT for an unknown name. */
static inline WpKind wp_kind_named(WpSpan name)
{
    WpKind kind = WP_KIND_NODE;
    while (kind < WP_KIND_COUNT && !wp_span_equal(name, wp_span_of_text(wp_kind_name(kind))))
        kind++;
    return kind;
}

static inline void wp_pair_add(WpBytes *out, WpSpan key, WpSpan value)
{
    char *at = wp_bytes_extend(out, key.size + value.size + 2);
    memcpy(at, key.data, key.size);
    at[key.size] = '\0';
    memcpy(at + key.size + 1, value.data, value.size);
    at[key.size + 1 + value.size] = '\0';
}

static inline void wp_tags_add(WpBytes *tags, WpSpan key, WpSpan value)
{
    wp_bytes_add_u32(tags, (uint32_t)(key.size + value.size + 2));
    wp_pair_add(tags, key, value);
}

/* Takes the next pair from the front of packed tags. */
static inline bool wp_tags_next(WpSpan *tags, WpSpan *pair)
{
    if (!tags->size) return false;
    *pair = (WpSpan){tags->data + 4, wp_load_u32(tags->data)};
    *tags = wp_span_after(*tags, 4 + pair->size);
    return true;
}

static inline WpSpan wp_place_tags(const WpPlace *place)
{
    return (WpSpan){place->tags, place->tags_size};
}

/* The bytes from the start of the tags to the start of the shape. */
static inline size_t wp_place_shape_offset(size_t tags_and_key_size)
{
    return (tags_and_key_size + 3) / 4 * 4;
}

/* NULL for a place that is only a point. */
static inline const WpShape *wp_place_shape(const WpPlace *place)
{
    return place->shape_words
               ? (const WpShape *)(place->tags + wp_place_shape_offset(place->tags_size + place->key_size))
               : NULL;
}

/* The value of a key in packed tags, or NULL. Of a repeated key the last value counts. */
static inline const char *wp_tags_find(WpSpan tags, const char *key)
{
    const char *value = NULL;
    for (WpSpan pair; wp_tags_next(&tags, &pair);)
        if (*pair.data == *key && g_str_equal(pair.data, key)) value = pair.data + strlen(key) + 1;
    return value;
}

/* Gives the key this value, in its old position if it has one. A NULL value removes it. */
void wp_tags_set(WpBytes *tags, const char *key, const char *value);

static inline const char *wp_pair_value(WpSpan pair)
{
    return pair.data + strlen(pair.data) + 1;
}

/* A place whose parts belong to somebody else. */
typedef struct {
    WpKind kind;
    int64_t id;
    WpPoint point;
    WpSpan tags;          /* packed */
    const WpShape *shape; /* or NULL */
    WpSpan key;           /* the clean text that identifies a row, or empty */
} WpPlaceView;

static inline WpPlaceView wp_place_view(const WpPlace *place)
{
    return (WpPlaceView){.kind = place->kind,
                         .id = place->id,
                         .point = place->point,
                         .tags = wp_place_tags(place),
                         .shape = wp_place_shape(place),
                         .key = {place->tags + place->tags_size, place->key_size}};
}

/* The id of a row with this key: the key itself if it is a plainly written integer, and otherwise a hash. */
int64_t wp_row_key_id(WpSpan key);
/* The id to use if another key has the same id. It is negative, so it never equals a hash from wp_row_key_id. */
int64_t wp_row_key_second_id(WpSpan key);

/* The first gives the size of a place's record, and the second writes the record into that many bytes. */
size_t wp_place_record_size(const WpPlaceView *view);
void wp_place_record_write(WpPlace *place, const WpPlaceView *view);

/* A hash of all that is stored of a row but its key. It is never 0. */
uint64_t wp_place_digest(const WpPlaceView *view);

/* Where the place comes in stored order. */
uint64_t wp_place_sort_key(const WpPlaceView *view);

/* Orders two WpSortEntry of places that have the same sort key. */
int wp_compare_places(const void *left, const void *right);
