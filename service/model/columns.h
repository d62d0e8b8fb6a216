/* Tags as flat, typed columns. */
#pragma once
#include "base/dictionary.h"

enum { WP_TAG_COLUMNS_MAX = 500 };

/* Each type holds the values of those before it. */
typedef enum { WP_VALUE_INTEGER, WP_VALUE_REAL, WP_VALUE_TEXT } WpValueType;

/* One tag as a column. The name is its key, unless something else in a reply has that name. */
typedef struct {
    char *key, *name;
    WpValueType type;
} WpTagColumn;

/* A vector of columns with distinct keys. It starts as {0}, and owns its texts. */
typedef struct {
    WpTagColumn *items;
    size_t count, capacity;
    WpDictionaryBuilder key_builder;
    WpDictionary keys; /* a key's id is the number of its column */
} WpTagColumns;

void wp_tag_columns_add(WpTagColumns *columns, const char *key, const char *name, WpValueType type);
/* The column with this key, or NULL. */
const WpTagColumn *wp_tag_columns_find(const WpTagColumns *columns, const char *key);
void wp_tag_columns_clear(WpTagColumns *columns);

/* The narrowest type that loses nothing of the value. So 007 and +358 are text, as are more digits than a double has.
 */
WpValueType wp_value_type_of(WpSpan value);
