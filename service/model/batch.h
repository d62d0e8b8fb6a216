/* Places in columns. One shape serves a part on its way to or from Parquet, a mapped index and a reply from Hive. */
#pragma once
#include "base/dictionary.h"
#include "base/error.h"
#include "model/place.h"

typedef struct {
    uint32_t key : 31;
    uint32_t plain : 1; /* it has no character that JSON escapes */
} WpPairFacts;

/* A read-only view. Row r has the pairs tags[tag_starts[r]] up to tags[tag_starts[r + 1]], no two with one key. */
typedef struct {
    uint32_t rows;
    const WpPoint *points;
    const int64_t *ids;
    const uint8_t *kinds;
    const uint32_t *tag_starts, *tags;
    const uint32_t *search_starts;
    const char *search; /* each row's folded names, a line feed after each */
    WpDictionary keys, pairs;
    const WpPairFacts *pair_facts;
    uint32_t name_key; /* or WP_ABSENT */
} WpTable;

typedef struct WpTableBuilder WpTableBuilder;

WpTableBuilder *wp_table_builder_new(void);
void wp_table_builder_free(WpTableBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpTableBuilder, wp_table_builder_free)

/* Forgets the rows and keeps the memory. */
void wp_table_builder_reset(WpTableBuilder *builder);

/* Adds a row with packed tags. Of a repeated key the last value stays. Fails once the table holds 1 GiB of text. */
WP_MUST_USE bool wp_table_builder_add(WpTableBuilder *builder, WpKind kind, int64_t id, WpPoint point, WpSpan tags,
                                      GError **error);

uint64_t wp_table_builder_repeated_keys(const WpTableBuilder *builder);

/* Valid until the builder changes. */
const WpTable *wp_table_builder_view(WpTableBuilder *builder);

WpBox wp_table_box(const WpTable *table);

static inline WpSpan wp_table_key(const WpTable *table, uint32_t pair)
{
    return wp_dictionary_get(&table->keys, table->pair_facts[pair].key);
}

/* A NUL follows the value. */
static inline WpSpan wp_table_value(const WpTable *table, uint32_t pair)
{
    const WpSpan both = wp_dictionary_get(&table->pairs, pair);
    const size_t key_size = wp_table_key(table, pair).size;
    return (WpSpan){both.data + key_size + 1, both.size - key_size - 2};
}

/* The row's pair with this key, or WP_ABSENT. */
static inline uint32_t wp_table_pair(const WpTable *table, uint32_t row, uint32_t key)
{
    for (uint32_t i = table->tag_starts[row]; i < table->tag_starts[row + 1]; i++)
        if (table->pair_facts[table->tags[i]].key == key) return table->tags[i];
    return WP_ABSENT;
}

/* The row's value for this key; `data` is NULL when it has none. */
static inline WpSpan wp_table_tag(const WpTable *table, uint32_t row, uint32_t key)
{
    const uint32_t pair = wp_table_pair(table, row, key);
    return pair == WP_ABSENT ? (WpSpan){0} : wp_table_value(table, pair);
}

/* The row's `search` column; `data` is NULL when it has no name. */
static inline WpSpan wp_table_search(const WpTable *table, uint32_t row)
{
    const uint32_t start = table->search_starts[row], end = table->search_starts[row + 1];
    return start == end ? (WpSpan){0} : (WpSpan){table->search + start, end - start - 1};
}
