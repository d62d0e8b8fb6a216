#include "model/batch.h"
#include "base/text.h"

enum { TEXT_MAX = 1 << 30 };

typedef struct {
    uint32_t last_use; /* one past the position in `tags` of its latest pair */
    bool searched;
} Key;

struct WpTableBuilder {
    WpBytes points, ids, kinds, tag_starts, tags, search_starts, search, pair_facts, key_facts;
    WpDictionaryBuilder keys, pairs;
    uint64_t text_size, repeated_keys;
    WpTable view;
};

static void for_each_column(WpTableBuilder *builder, void (*act)(WpBytes *))
{
    WpBytes *columns[] = {&builder->points,     &builder->ids,       &builder->kinds,
                          &builder->tag_starts, &builder->tags,      &builder->search,
                          &builder->pair_facts, &builder->key_facts, &builder->search_starts};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        act(columns[i]);
    wp_dictionary_builder_clear(&builder->keys);
    wp_dictionary_builder_clear(&builder->pairs);
}

static void empty(WpBytes *column)
{
    column->size = 0;
    wp_bytes_reserve(column, 1); /* a view has no null pointers */
}

WpTableBuilder *wp_table_builder_new(void)
{
    WpTableBuilder *builder = g_new0(WpTableBuilder, 1);
    wp_table_builder_reset(builder);
    return builder;
}

void wp_table_builder_free(WpTableBuilder *builder)
{
    for_each_column(builder, wp_bytes_clear);
    g_free(builder);
}

void wp_table_builder_reset(WpTableBuilder *builder)
{
    for_each_column(builder, empty);
    builder->text_size = builder->repeated_keys = 0;
    wp_bytes_add_u32(&builder->tag_starts, 0);
    wp_bytes_add_u32(&builder->search_starts, 0);
}

static bool is_searched(const char *key)
{
    return g_str_equal(key, "name") || g_str_has_prefix(key, "name:") || g_str_equal(key, "alt_name") ||
           g_str_equal(key, "brand");
}

static bool is_plain(WpSpan pair)
{
    bool special = false;
    for (size_t i = 0; i < pair.size; i++)
        special |= ((uint8_t)(pair.data[i] - 1) < 0x1f) | (pair.data[i] == '"') | (pair.data[i] == '\\');
    return !special;
}

static uint32_t intern_pair(WpTableBuilder *builder, WpSpan text)
{
    const uint32_t pair = wp_dictionary_intern(&builder->pairs, text);
    if (pair < WP_BYTES_COUNT(&builder->pair_facts, WpPairFacts)) return pair;
    const uint32_t key = wp_dictionary_intern(&builder->keys, wp_span_of_text(text.data));
    WP_BYTES_PUSH(&builder->pair_facts, WpPairFacts, (WpPairFacts){key, is_plain(text)});
    if (key == WP_BYTES_COUNT(&builder->key_facts, Key))
        WP_BYTES_PUSH(&builder->key_facts, Key, (Key){.searched = is_searched(text.data)});
    return pair;
}

static Key *key_of(const WpTableBuilder *builder, uint32_t pair)
{
    return (Key *)builder->key_facts.data + ((const WpPairFacts *)builder->pair_facts.data)[pair].key;
}

static void add_search(WpTableBuilder *builder, size_t first_tag)
{
    const WpDictionary pairs = wp_dictionary_view(&builder->pairs);
    for (size_t i = first_tag; i < WP_BYTES_COUNT(&builder->tags, uint32_t); i++) {
        const uint32_t pair = ((const uint32_t *)builder->tags.data)[i];
        if (!key_of(builder, pair)->searched) continue;
        const char *key = wp_dictionary_get(&pairs, pair).data;
        wp_text_add_folded(&builder->search, wp_span_of_text(key + strlen(key) + 1));
        wp_bytes_add_byte(&builder->search, '\n');
    }
}

bool wp_table_builder_add(WpTableBuilder *builder, WpKind kind, int64_t id, WpPoint point, WpSpan tags, GError **error)
{
    builder->text_size += tags.size;
    if (builder->text_size + builder->search.size > TEXT_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "one part's places have over 1 GiB of tags: lower --part-rows");

    const size_t first_tag = WP_BYTES_COUNT(&builder->tags, uint32_t);
    bool named = false;
    for (WpSpan text; wp_tags_next(&tags, &text);) {
        const uint32_t pair = intern_pair(builder, text);
        Key *key = key_of(builder, pair);
        named |= key->searched;
        if (key->last_use > first_tag) {
            ((uint32_t *)builder->tags.data)[key->last_use - 1] = pair;
            builder->repeated_keys++;
        } else {
            wp_bytes_add_u32(&builder->tags, pair);
            key->last_use = WP_BYTES_COUNT(&builder->tags, uint32_t);
        }
    }
    if (named) add_search(builder, first_tag);
    WP_BYTES_PUSH(&builder->points, WpPoint, point);
    WP_BYTES_PUSH(&builder->ids, int64_t, id);
    wp_bytes_add_byte(&builder->kinds, kind);
    wp_bytes_add_u32(&builder->tag_starts, WP_BYTES_COUNT(&builder->tags, uint32_t));
    wp_bytes_add_u32(&builder->search_starts, (uint32_t)builder->search.size);
    return true;
}

uint64_t wp_table_builder_repeated_keys(const WpTableBuilder *builder)
{
    return builder->repeated_keys;
}

const WpTable *wp_table_builder_view(WpTableBuilder *builder)
{
    builder->view = (WpTable){
        .rows = (uint32_t)builder->kinds.size,
        .points = (const WpPoint *)builder->points.data,
        .ids = (const int64_t *)builder->ids.data,
        .kinds = (const uint8_t *)builder->kinds.data,
        .tag_starts = (const uint32_t *)builder->tag_starts.data,
        .tags = (const uint32_t *)builder->tags.data,
        .search_starts = (const uint32_t *)builder->search_starts.data,
        .search = builder->search.data,
        .keys = wp_dictionary_view(&builder->keys),
        .pairs = wp_dictionary_view(&builder->pairs),
        .pair_facts = (const WpPairFacts *)builder->pair_facts.data,
    };
    builder->view.name_key = wp_dictionary_find(&builder->view.keys, wp_span_of_text("name"));
    return &builder->view;
}

WpBox wp_table_box(const WpTable *table)
{
    WpBox box = WP_BOX_EMPTY;
    for (uint32_t row = 0; row < table->rows; row++)
        box = wp_box_union(box, wp_box_of_point(table->points[row]));
    return box;
}
