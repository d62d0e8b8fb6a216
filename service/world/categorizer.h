/* Finds the categories of many places. It looks at each distinct tag only once. */
#pragma once
#include "world/categories.h"

/* What a key means for the presets, whatever its value. */
typedef struct {
    uint32_t any_value, any_address;     /* the table's tags for KEY=* and addr:*, or UINT32_MAX */
    bool has_values;                     /* some preset asks for a value of it */
    bool is_former;                      /* as disused:shop is */
    bool closes_by_yes, closes_by_value; /* as in vacant=yes, and in shop=vacant */
} WpKeyMeaning;

WpKeyMeaning wp_key_meaning(const char *key);

/* What one distinct tag means for the presets. */
typedef struct {
    uint32_t first, end; /* its range of `matched_tags` */
    uint32_t code;       /* equal only for tags that mean the same, and 0 for one that means nothing */
    bool is_closed;      /* it says that the place is vacant, disused or abandoned */
    bool is_former;      /* it says what the place once was, as disused:shop does */
    bool is_known;       /* some preset asks for its very value */
} WpTagMeaning;

/* One thread's state. It starts as {0}. */
typedef struct {
    WP_VECTOR(WpTagMeaning) meanings;
    WpU32Vector matched_tags; /* numbers of the WpCategoryTable's tags */
    uint8_t *marks;           /* for each of the table's tags, whether the place in hand has it */
} WpCategorizer;

void wp_categorizer_clear(WpCategorizer *self);

/* Forgets the tags that it has learnt. */
void wp_categorizer_reset(WpCategorizer *self);

/* Learns a tag. Its number is the count of those that were learnt before it. */
void wp_categorizer_learn(WpCategorizer *self, const WpKeyMeaning *of_key, const char *key, const char *value);

/* Replaces `signature` with what the tags of these numbers mean. Places with equal ones have the same categories. */
static inline void wp_categorizer_get_signature(const WpCategorizer *self, const uint32_t *tags, size_t count,
                                                WpU32Vector *signature)
{
    signature->count = 0;
    uint32_t *codes = wp_vector_reserve(signature, count), last = 0;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t code = codes[size] = self->meanings.items[tags[i]].code;
        size += (code != 0) & (code != last);
        last = code ? code : last;
    }
    signature->count = size;
}

/* Appends the categories of a place with the tags of these numbers: its best preset first, and then, in no order, the
 * other presets whose tags it has and their groups. */
void wp_categorize(WpCategorizer *self, const uint32_t *tags, size_t count, WpCategories *out);
