/* Knows a table's columns for addresses and opening hours by their headers. */
#pragma once
#include "base/error.h"
#include "model/known_keys.h"

/* The keys that opening hours can have in a table. The first is OSM's, and a NULL follows the last. */
extern const char *const wp_hours_keys[];

/* What a column stands for, or WP_KEY_OTHER. Its key is its header in lower case. */
WpKnownKey wp_column_meaning(const char *key);

/* Whether a column that stands for a house number has one, in a row with this street, which may be NULL. A header such
 * as "No." may just count the rows, so its column must be beside a street that has no number. */
bool wp_column_numbers_house(const char *key, const char *street, bool is_beside);

enum { WP_ADDRESS_COLUMNS_MAX = 6 };

/* The columns of one address, from the street to the country. */
typedef struct {
    size_t count, of[WP_ADDRESS_COLUMNS_MAX];
    bool has_street;
} WpAddressColumns;

/* The headers are in lower case, and a NULL follows the last. It fails if two could be the same part. */
WP_MUST_USE bool wp_address_columns_choose(char *const *headers, WpAddressColumns *chosen, GError **error);
