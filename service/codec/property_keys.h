/* Gives the properties of a file's features their keys as tags. A key is the property's name in lower case. Once two
 * spellings of one have met in a feature, the later is numbered from then on, as a table's second column is. */
#pragma once
#include "base/dictionary.h"

/* Where one key was last used. */
typedef struct {
    uint64_t feature;
    uint32_t spelling, copies;
} WpKeyUse;

/* The keys of one file. It starts as {0}. */
typedef struct {
    WpDictionaryBuilder spellings, keys;
    WpU32Vector key_of_spelling;
    WP_VECTOR(WpKeyUse) uses; /* by key */
    uint64_t feature;
} WpPropertyKeys;

void wp_property_keys_clear(WpPropertyKeys *keys);

/* Clean text that lasts until the next call. `feature` numbers the feature that has the property. */
WpSpan wp_property_key(WpPropertyKeys *keys, WpSpan spelling, uint64_t feature);
