#include "model/batch.h"
#include "base/fold.h"
#include "base/text.h"
#include "model/name_keys.h"
#include "world/categorizer.h"

enum { TEXT_MAX = 1 << 30, KEYS_MAX = (1 << (30 - WP_KNOWN_KEY_BITS)) - WP_PLACE_TAGS_MAX };

typedef struct {
    uint32_t last_use; /* one past the position in `tags` of its latest pair */
    bool searched;
    WpKnownKey known;
    WpKeyMeaning meaning;
} Key;

struct WpBatchBuilder {
    WpPoints points;
    WpI64Vector ids;
    WP_VECTOR(uint8_t) kinds;
    WpU32Vector tag_starts, tags, search_starts, shape_starts, shapes, category_starts, row_key_starts;
    WpCategories categories;
    WpCategorizer categorizer;
    WpBytes search, row_keys;
    WP_VECTOR(WpPairInfo) pair_info;
    WP_VECTOR(Key) key_info;
    WpDictionaryBuilder keys, pairs;
    uint64_t text_size, repeated_keys;
    WpBatch view;
};

WpBatchBuilder *wp_batch_builder_new(void)
{
    WpBatchBuilder *builder = g_new0(WpBatchBuilder, 1);
    /* With this, a view has no null pointers even while it is empty. */
    (void)wp_vector_reserve(&builder->points, 1);
    (void)wp_vector_reserve(&builder->ids, 1);
    (void)wp_vector_reserve(&builder->kinds, 1);
    (void)wp_vector_reserve(&builder->tags, 1);
    (void)wp_vector_reserve(&builder->pair_info, 1);
    (void)wp_vector_reserve(&builder->shapes, 1);
    (void)wp_vector_reserve(&builder->categories, 1);
    wp_bytes_reserve(&builder->search, 1);
    wp_bytes_reserve(&builder->row_keys, 1);
    wp_batch_builder_reset(builder);
    return builder;
}

void wp_batch_builder_free(WpBatchBuilder *builder)
{
    wp_vector_clear(&builder->points);
    wp_vector_clear(&builder->ids);
    wp_vector_clear(&builder->kinds);
    wp_vector_clear(&builder->tag_starts);
    wp_vector_clear(&builder->tags);
    wp_vector_clear(&builder->search_starts);
    wp_vector_clear(&builder->pair_info);
    wp_vector_clear(&builder->key_info);
    wp_vector_clear(&builder->shape_starts);
    wp_vector_clear(&builder->shapes);
    wp_vector_clear(&builder->category_starts);
    wp_vector_clear(&builder->categories);
    wp_categorizer_clear(&builder->categorizer);
    wp_bytes_clear(&builder->search);
    wp_bytes_clear(&builder->row_keys);
    wp_vector_clear(&builder->row_key_starts);
    wp_dictionary_builder_clear(&builder->keys);
    wp_dictionary_builder_clear(&builder->pairs);
    g_free(builder);
}

void wp_batch_builder_reset(WpBatchBuilder *builder)
{
    builder->points.count = builder->ids.count = builder->kinds.count = builder->tags.count = 0;
    builder->tag_starts.count = builder->search_starts.count = builder->search.size = 0;
    builder->pair_info.count = builder->key_info.count = 0;
    wp_dictionary_builder_reset(&builder->keys);
    wp_dictionary_builder_reset(&builder->pairs);
    builder->shape_starts.count = builder->shapes.count = builder->category_starts.count = builder->categories.count =
        0;
    wp_categorizer_reset(&builder->categorizer);
    builder->text_size = builder->repeated_keys = 0;
    builder->row_keys.size = builder->row_key_starts.count = 0;
    wp_vector_push(&builder->row_key_starts, 0);
    wp_vector_push(&builder->shape_starts, 0);
    wp_vector_push(&builder->category_starts, 0);
    wp_vector_push(&builder->tag_starts, 0);
    wp_vector_push(&builder->search_starts, 0);
}

static bool is_plain(WpSpan pair)
{
    bool special = false;
    for (size_t i = 0; i < pair.size; i++)
        special |= ((uint8_t)(pair.data[i] - 1) < 0x1f) | (pair.data[i] == '"') | (pair.data[i] == '\\');
    return !special;
}

static uint32_t intern_pair(WpBatchBuilder *builder, WpSpan text)
{
    const uint32_t pair = wp_dictionary_intern(&builder->pairs, text);
    if (pair < builder->pair_info.count) return pair;
    const WpSpan key_text = wp_span_of_text(text.data);
    const uint32_t key = wp_dictionary_intern(&builder->keys, key_text);
    if (key == builder->key_info.count)
        wp_vector_push(&builder->key_info, (Key){.searched = wp_name_key_weight(text.data) > 0,
                                                 .known = wp_known_key(text.data),
                                                 .meaning = wp_key_meaning(text.data)});
    const Key *info = &builder->key_info.items[key];
    wp_vector_push(&builder->pair_info,
                   (WpPairInfo){.key = key, .is_name = info->searched, .known = info->known, .plain = is_plain(text)});
    wp_categorizer_learn(&builder->categorizer, &info->meaning, text.data, text.data + key_text.size + 1);
    return pair;
}

static Key *key_of(const WpBatchBuilder *builder, uint32_t pair)
{
    return builder->key_info.items + builder->pair_info.items[pair].key;
}

static void add_search(WpBatchBuilder *builder, size_t first_tag)
{
    const WpDictionary pairs = wp_dictionary_view(&builder->pairs);
    for (size_t i = first_tag; i < builder->tags.count; i++) {
        const uint32_t pair = builder->tags.items[i];
        if (!key_of(builder, pair)->searched) continue;
        const char *key = wp_dictionary_get(&pairs, pair).data;
        wp_text_add_folded(&builder->search, wp_span_of_text(key + strlen(key) + 1));
        wp_bytes_add_byte(&builder->search, '\n');
    }
}

bool wp_batch_builder_add(WpBatchBuilder *builder, const WpPlaceView *place, GError **error)
{
    WpSpan tags = place->tags;
    const size_t shape_words = place->shape ? wp_shape_words(place->shape) : 0;
    builder->text_size += tags.size + place->key.size + shape_words * sizeof(uint32_t);
    if (builder->text_size + builder->search.size > TEXT_MAX || builder->keys.count > KEYS_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "one group of rows has over 1 GiB of tags and shapes");

    const size_t first_tag = builder->tags.count;
    bool named = false;
    for (WpSpan text; wp_tags_next(&tags, &text);) {
        const uint32_t pair = intern_pair(builder, text);
        Key *key = key_of(builder, pair);
        named |= key->searched;
        if (key->last_use > first_tag) {
            builder->tags.items[key->last_use - 1] = pair;
            builder->repeated_keys++;
        } else {
            wp_vector_push(&builder->tags, pair);
            key->last_use = builder->tags.count;
        }
    }
    if (named) add_search(builder, first_tag);
    wp_vector_push(&builder->points, place->point);
    wp_vector_push(&builder->ids, place->id);
    wp_vector_push(&builder->kinds, place->kind);
    if (place->key.size) wp_bytes_add(&builder->row_keys, place->key.data, place->key.size);
    wp_vector_push(&builder->row_key_starts, builder->row_keys.size);
    if (shape_words)
        memcpy(wp_vector_reserve(&builder->shapes, shape_words), place->shape, shape_words * sizeof(uint32_t));
    builder->shapes.count += shape_words;
    wp_vector_push(&builder->shape_starts, builder->shapes.count);
    wp_categorize(&builder->categorizer, builder->tags.items + first_tag, builder->tags.count - first_tag,
                  &builder->categories);
    wp_vector_push(&builder->category_starts, builder->categories.count);
    wp_vector_push(&builder->tag_starts, builder->tags.count);
    wp_vector_push(&builder->search_starts, (uint32_t)builder->search.size);
    return true;
}

uint64_t wp_batch_builder_repeated_keys(const WpBatchBuilder *builder)
{
    return builder->repeated_keys;
}

const WpBatch *wp_batch_builder_view(WpBatchBuilder *builder)
{
    builder->view = (WpBatch){
        .rows = (uint32_t)builder->kinds.count,
        .points = builder->points.items,
        .ids = builder->ids.items,
        .kinds = builder->kinds.items,
        .row_key_starts = builder->row_key_starts.items,
        .row_keys = builder->row_keys.data,
        .tag_starts = builder->tag_starts.items,
        .tags = builder->tags.items,
        .search_starts = builder->search_starts.items,
        .search = builder->search.data,
        .shape_starts = builder->shape_starts.items,
        .shapes = builder->shapes.items,
        .category_starts = builder->category_starts.items,
        .categories = builder->categories.items,
        .keys = wp_dictionary_view(&builder->keys),
        .pairs = wp_dictionary_view(&builder->pairs),
        .pair_info = builder->pair_info.items,
    };
    builder->view.name_key = wp_dictionary_find(&builder->view.keys, wp_span_of_text("name"));
    return &builder->view;
}

WpBox wp_batch_box(const WpBatch *batch)
{
    WpBox box = WP_BOX_EMPTY;
    for (uint32_t row = 0; row < batch->rows; row++)
        box = wp_box_union(box, wp_box_of_point(batch->points[row]));
    return box;
}

WpBox wp_batch_shapes_box(const WpBatch *batch)
{
    WpBox box = WP_BOX_EMPTY;
    for (uint32_t row = 0; row < batch->rows; row++)
        if (wp_batch_shape(batch, row)) box = wp_box_union(box, wp_batch_shape(batch, row)->box);
    return box;
}

WpPlaceView wp_batch_place(const WpBatch *batch, uint32_t row, WpBytes *tags)
{
    tags->size = 0;
    for (uint32_t i = batch->tag_starts[row]; i < batch->tag_starts[row + 1]; i++) {
        const WpSpan pair = wp_dictionary_get(&batch->pairs, batch->tags[i]);
        wp_bytes_add_u32(tags, pair.size);
        wp_bytes_add(tags, pair.data, pair.size);
    }
    return (WpPlaceView){.kind = batch->kinds[row],
                         .id = batch->ids[row],
                         .point = batch->points[row],
                         .tags = wp_bytes_span(tags),
                         .shape = wp_batch_shape(batch, row),
                         .key = wp_batch_row_key(batch, row)};
}
