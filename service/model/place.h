/* One place, packed into a record so that it can be sorted and spilled as plain bytes. */
#pragma once
#include "base/bytes.h"
#include "geo/box.h"

/* In the order that breaks a tie in distance. */
typedef enum { WP_KIND_NODE, WP_KIND_WAY, WP_KIND_RELATION, WP_KIND_ROW, WP_KIND_COUNT } WpKind;

enum { WP_PLACE_TAGS_MAX = 1 << 20 }; /* bytes, packed */

/* Packed tags are, for each tag, a 32-bit size and then its pair: the key, a NUL, the value and a NUL. Both texts are
 * clean (see text.h). */
typedef struct {
    int64_t id;
    WpPoint point;
    uint32_t kind, tags_size;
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
