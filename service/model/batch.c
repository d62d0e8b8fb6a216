#include "model/batch.h"
#include "base/fold.h"
#include "base/text.h"
#include "model/name_keys.h"
#include "model/table_columns.h"
#include "world/categorizer.h"

enum { TEXT_MAX = 1 << 30, VALUE_SHIFT = 32, KEYS_MAX = (1 << (VALUE_SHIFT - WP_PAIR_KEY_SHIFT)) - WP_PLACE_TAGS_MAX };
enum { CACHED_KEYS_MAX = 4096 };

/* What follows from the text of a key. */
typedef struct {
    uint32_t flags; /* those of its pairs */
    WpKeyMeaning meaning;
    WpKnownKey as_column; /* what it means as the header of a column */
} KeyFacts;

/* A key of the batch. */
typedef struct {
    KeyFacts facts;
    uint32_t hash;
    uint32_t last_use; /* one past the position in `tags` of its latest pair */
    uint32_t next;     /* the key that last came after it in a row, and is likely to again */
} Key;

/* A tag of the row that is being added. */
typedef struct {
    WpSpan value;
    uint32_t key, value_hash;
} HashedTag;

struct WpBatchBuilder {
    const char *dataset;
    bool is_table_row; /* of the row being added; headers such as "PLZ" then count as known keys */
    WpPoints points;
    WpI64Vector ids;
    WP_VECTOR(uint8_t) kinds;
    WpU32Vector tag_starts, tags, search_starts, shape_starts, shapes, category_starts, row_key_starts;
    WpBytes search, row_keys;

    WpDictionaryBuilder keys, values;
    WP_VECTOR(Key) key_info;
    uint32_t first_key; /* of the row before */
    WP_VECTOR(HashedTag) hashed;
    WP_VECTOR(uint64_t) pairs;
    WpU32Vector pair_hashes, pair_slots; /* the latter is filled for a view */
    WpU32Vector first_pairs;             /* by value */
    WpSlotTable later_pairs;             /* those whose value came with another key first */
    uint32_t later_count;
    /* These two outlast a reset, since the next batch has mostly the same keys. */
    WpDictionaryBuilder cached_keys;
    WP_VECTOR(KeyFacts) cached_facts;

    WpCategorizer categorizer;
    WpCategories categories, row_categories;
    WpDictionaryBuilder category_lists;
    WpDictionaryBuilder signatures;
    WpU32Vector list_starts, signature_starts; /* in `categories`, for each of those */
    WpU32Vector signature;

    uint64_t text_size, repeated_keys;
    WpBatch view;
};

WpBatchBuilder *wp_batch_builder_new(void)
{
    WpBatchBuilder *builder = g_new0(WpBatchBuilder, 1);
    /* With this, a view has no null pointers even while it is empty. */
    (void)wp_vector_reserve(&builder->points, 1);
    (void)wp_vector_reserve(&builder->tags, 1);
    (void)wp_vector_reserve(&builder->shapes, 1);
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
    wp_vector_clear(&builder->shape_starts);
    wp_vector_clear(&builder->shapes);
    wp_vector_clear(&builder->category_starts);
    wp_vector_clear(&builder->row_key_starts);
    wp_bytes_clear(&builder->search);
    wp_bytes_clear(&builder->row_keys);
    wp_dictionary_builder_clear(&builder->keys);
    wp_dictionary_builder_clear(&builder->values);
    wp_vector_clear(&builder->key_info);
    wp_vector_clear(&builder->hashed);
    wp_vector_clear(&builder->pairs);
    wp_vector_clear(&builder->pair_hashes);
    wp_vector_clear(&builder->pair_slots);
    wp_vector_clear(&builder->first_pairs);
    wp_vector_clear(&builder->later_pairs);
    wp_dictionary_builder_clear(&builder->cached_keys);
    wp_vector_clear(&builder->cached_facts);
    wp_categorizer_clear(&builder->categorizer);
    wp_vector_clear(&builder->categories);
    wp_vector_clear(&builder->row_categories);
    wp_dictionary_builder_clear(&builder->category_lists);
    wp_vector_clear(&builder->list_starts);
    wp_dictionary_builder_clear(&builder->signatures);
    wp_vector_clear(&builder->signature_starts);
    wp_vector_clear(&builder->signature);
    g_free(builder);
}

static void reset_starts(WpU32Vector *starts)
{
    starts->count = 0;
    wp_vector_push(starts, 0);
}

void wp_batch_builder_reset(WpBatchBuilder *builder)
{
    builder->points.count = builder->ids.count = builder->kinds.count = builder->tags.count = builder->shapes.count = 0;
    builder->search.size = builder->row_keys.size = 0;
    reset_starts(&builder->tag_starts);
    reset_starts(&builder->search_starts);
    reset_starts(&builder->shape_starts);
    reset_starts(&builder->row_key_starts);

    wp_dictionary_builder_reset(&builder->keys);
    wp_dictionary_builder_reset(&builder->values);
    wp_slot_table_reset(&builder->later_pairs, builder->later_count + builder->later_count / 2);
    builder->pairs.count = builder->pair_hashes.count = builder->first_pairs.count = builder->key_info.count = 0;
    builder->later_count = 0;
    builder->first_key = WP_ABSENT;
    if (builder->cached_facts.count > CACHED_KEYS_MAX) {
        wp_dictionary_builder_reset(&builder->cached_keys);
        builder->cached_facts.count = 0;
    }

    wp_categorizer_reset(&builder->categorizer);
    wp_dictionary_builder_reset(&builder->category_lists);
    wp_dictionary_builder_reset(&builder->signatures);
    builder->signature_starts.count = 0;
    builder->category_starts.count = builder->categories.count = builder->list_starts.count = 0;
    wp_vector_push(&builder->categories, 0); /* the list of none */
    builder->text_size = builder->repeated_keys = 0;
}

/* A column called "state" or "land" is as often about something else, and the position tells both. */
static WpKnownKey column_meaning(const char *key)
{
    const WpKnownKey meaning = wp_known_key(key) == WP_KEY_OTHER ? wp_column_meaning(key) : WP_KEY_OTHER;
    return meaning == WP_KEY_ADDR_STATE || meaning == WP_KEY_ADDR_COUNTRY ? WP_KEY_OTHER : meaning;
}

static KeyFacts facts_of(WpBatchBuilder *builder, WpSpan key)
{
    const uint32_t id = wp_dictionary_intern(&builder->cached_keys, key);
    if (id == builder->cached_facts.count)
        wp_vector_push(&builder->cached_facts,
                       (KeyFacts){.flags = wp_known_key(key.data) |
                                           (wp_name_key_weight(key.data) > 0 ? WP_PAIR_IS_NAME : 0) |
                                           (wp_text_is_json_safe(key) ? WP_PAIR_PLAIN : 0),
                                  .as_column = column_meaning(key.data),
                                  .meaning = wp_key_meaning(key.data)});
    return builder->cached_facts.items[id];
}

static bool pair_has_key(const WpBatchBuilder *builder, WpSpan pair, uint32_t key)
{
    if (key == WP_ABSENT) return false;
    const WpSpan text = wp_dictionary_builder_get(&builder->keys, key);
    return text.size < pair.size && !pair.data[text.size] && wp_span_equal((WpSpan){pair.data, text.size}, text);
}

/* The lowest bits of a pair, and of a key's flags. */
static WpKnownKey known_key_in(uint32_t flags)
{
    return flags % WP_PAIR_IS_NAME;
}

static uint32_t intern_key(WpBatchBuilder *builder, WpSpan text)
{
    const uint32_t hash = wp_dictionary_hash(text, builder->keys.seed),
                   key = wp_dictionary_intern_hashed(&builder->keys, text, hash);
    if (key < builder->key_info.count) return key;
    KeyFacts facts = facts_of(builder, text);
    if (builder->is_table_row && known_key_in(facts.flags) == WP_KEY_OTHER) facts.flags |= facts.as_column;
    wp_vector_push(&builder->key_info, (Key){.facts = facts, .hash = hash, .next = WP_ABSENT});
    return key;
}

static uint32_t key_of(uint64_t pair)
{
    return (uint32_t)pair >> WP_PAIR_KEY_SHIFT;
}

static bool has_house_number(WpSpan street)
{
    const size_t digits = strspn(street.data, G_CSET_DIGITS);
    const char *last = strrchr(street.data, ' ');
    return last && ((digits && (street.data[digits] == ' ' || street.data[digits + 1] == ' ')) ||
                    strpbrk(street.data + digits, G_CSET_DIGITS));
}

/* Most values come with only one key, so most pairs need no second lookup. A new one gets the next number. */
static uint32_t number_pair(WpBatchBuilder *builder, uint32_t key, uint32_t value, uint32_t hash)
{
    const uint32_t next = builder->pairs.count;
    if (value == builder->first_pairs.count) {
        wp_vector_push(&builder->first_pairs, next);
        return next;
    }
    const uint32_t first = builder->first_pairs.items[value];
    if (key_of(builder->pairs.items[first]) == key) return first;
    uint64_t *slot = wp_slot_table_first(&builder->later_pairs, hash, builder->later_count);
    for (; *slot; slot = wp_slot_table_next(&builder->later_pairs, slot)) {
        const uint64_t known = builder->pairs.items[wp_slot_id(*slot)];
        if (key_of(known) == key && known >> VALUE_SHIFT == value) return wp_slot_id(*slot);
    }
    *slot = wp_slot_of(hash, next);
    builder->later_count++;
    return next;
}

static uint32_t intern_pair(WpBatchBuilder *builder, const HashedTag *tag)
{
    const WpSpan value = tag->value;
    const uint32_t key = tag->key;
    const Key *info = &builder->key_info.items[key];
    const uint32_t hash = tag->value_hash ^ info->hash;
    const uint64_t id = wp_dictionary_intern_hashed(&builder->values, value, tag->value_hash);
    const uint32_t pair = number_pair(builder, key, id, hash);
    if (pair < builder->pairs.count) return pair;
    wp_vector_push(&builder->pair_hashes, hash);
    uint32_t flags = info->facts.flags & ~(wp_text_is_json_safe(value) ? 0 : WP_PAIR_PLAIN);
    /* A table's street often has the house's number in the same cell. */
    if (builder->is_table_row && known_key_in(flags) == WP_KEY_ADDR_STREET && info->facts.as_column &&
        has_house_number(value))
        flags += WP_KEY_ADDR_FULL - WP_KEY_ADDR_STREET;
    wp_vector_push(&builder->pairs, id << VALUE_SHIFT | key << WP_PAIR_KEY_SHIFT | flags);
    wp_categorizer_learn(&builder->categorizer, &info->facts.meaning,
                         wp_dictionary_builder_get(&builder->keys, key).data, value.data);
    return pair;
}

/* All of a row's values are hashed before any is looked up, so that the waits for their slots overlap. */
static void hash_tags(WpBatchBuilder *builder, WpSpan tags)
{
    uint32_t before = WP_ABSENT;
    builder->hashed.count = 0;
    for (WpSpan text; wp_tags_next(&tags, &text);) {
        uint32_t key = before == WP_ABSENT ? builder->first_key : builder->key_info.items[before].next;
        if (!pair_has_key(builder, text, key)) {
            key = intern_key(builder, wp_span_of_text(text.data));
            *(before == WP_ABSENT ? &builder->first_key : &builder->key_info.items[before].next) = key;
        }
        before = key;
        const size_t key_size = wp_dictionary_builder_get(&builder->keys, key).size;
        const WpSpan value = {text.data + key_size + 1, text.size - key_size - 2};
        const uint32_t hash = wp_dictionary_hash(value, builder->values.seed);
        __builtin_prefetch(&builder->values.slots.items[wp_first_slot(hash, builder->values.slots.count)]);
        wp_vector_push(&builder->hashed, (HashedTag){value, key, hash});
    }
}

/* Returns whether some tag is a name. */
static bool add_tags(WpBatchBuilder *builder, WpSpan tags)
{
    const size_t first_tag = builder->tags.count;
    uint32_t flags = 0;
    hash_tags(builder, tags);
    WP_FOR_EACH (tag, &builder->hashed) {
        const uint32_t pair = intern_pair(builder, tag);
        Key *info = &builder->key_info.items[tag->key];
        flags |= info->facts.flags;
        if (info->last_use > first_tag) {
            builder->tags.items[info->last_use - 1] = pair;
            builder->repeated_keys++;
        } else {
            wp_vector_push(&builder->tags, pair);
            info->last_use = builder->tags.count;
        }
    }
    return flags & WP_PAIR_IS_NAME;
}

static void add_search(WpBatchBuilder *builder, size_t first_tag)
{
    for (size_t i = first_tag; i < builder->tags.count; i++) {
        const uint64_t pair = builder->pairs.items[builder->tags.items[i]];
        if (!(pair & WP_PAIR_IS_NAME)) continue;
        wp_text_add_folded(&builder->search, wp_dictionary_builder_get(&builder->values, pair >> VALUE_SHIFT));
        wp_bytes_add_byte(&builder->search, '\n');
    }
}

/* Returns where the row's list begins. */
static uint32_t categorize(WpBatchBuilder *builder, size_t first_tag)
{
    builder->row_categories.count = 0;
    wp_categorize(&builder->categorizer, builder->tags.items + first_tag, builder->tags.count - first_tag,
                  &builder->row_categories);
    if (!builder->row_categories.count) return 0;
    const uint32_t list = wp_dictionary_intern(&builder->category_lists, WP_SPAN_OF_VECTOR(&builder->row_categories));
    if (list < builder->list_starts.count) return builder->list_starts.items[list];
    wp_vector_push(&builder->list_starts, builder->categories.count);
    wp_vector_push(&builder->categories, builder->row_categories.count);
    WP_FOR_EACH (category, &builder->row_categories)
        wp_vector_push(&builder->categories, *category);
    return builder->list_starts.items[list];
}

/* The same, but it works only once for all the rows whose tags mean the same. */
static uint32_t add_categories(WpBatchBuilder *builder, size_t first_tag)
{
    wp_categorizer_get_signature(&builder->categorizer, builder->tags.items + first_tag,
                                 builder->tags.count - first_tag, &builder->signature);
    const uint32_t id = wp_dictionary_intern(&builder->signatures, WP_SPAN_OF_VECTOR(&builder->signature));
    if (id == builder->signature_starts.count) {
        const uint32_t start = categorize(builder, first_tag);
        wp_vector_push(&builder->signature_starts, start);
    }
    return builder->signature_starts.items[id];
}

void wp_batch_builder_set_dataset(WpBatchBuilder *builder, const char *dataset)
{
    builder->dataset = dataset;
}

bool wp_batch_builder_add(WpBatchBuilder *builder, const WpPlaceView *place, GError **error)
{
    builder->is_table_row = place->kind == WP_KIND_ROW;
    const size_t shape_words = place->shape ? wp_shape_words(place->shape) : 0;
    builder->text_size += place->tags.size + place->key.size + shape_words * sizeof(uint32_t);
    if (builder->text_size + builder->search.size > TEXT_MAX || builder->keys.count > KEYS_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "one group of rows has over 1 GiB of tags and shapes");

    const size_t first_tag = builder->tags.count;
    if (add_tags(builder, place->tags)) add_search(builder, first_tag);
    wp_vector_push(&builder->tag_starts, builder->tags.count);
    wp_vector_push(&builder->search_starts, (uint32_t)builder->search.size);
    const uint32_t category_start = add_categories(builder, first_tag);
    wp_vector_push(&builder->category_starts, category_start);

    wp_vector_push(&builder->points, place->point);
    wp_vector_push(&builder->ids, place->id);
    wp_vector_push(&builder->kinds, place->kind);
    wp_bytes_add(&builder->row_keys, place->key.data, place->key.size);
    wp_vector_push(&builder->row_key_starts, builder->row_keys.size);
    if (shape_words)
        memcpy(wp_vector_reserve(&builder->shapes, shape_words), place->shape, shape_words * sizeof(uint32_t));
    builder->shapes.count += shape_words;
    wp_vector_push(&builder->shape_starts, builder->shapes.count);
    return true;
}

uint64_t wp_batch_builder_repeated_keys(const WpBatchBuilder *builder)
{
    return builder->repeated_keys;
}

const WpBatch *wp_batch_builder_view(WpBatchBuilder *builder)
{
    builder->view = (WpBatch){
        .dataset = builder->dataset,
        .rows = (uint32_t)builder->kinds.count,
        .points = builder->points.items,
        .ids = WP_PACKED_OF_VECTOR(&builder->ids),
        .kinds = WP_PACKED_OF_VECTOR(&builder->kinds),
        .shape_starts = WP_PACKED_OF_VECTOR(&builder->shape_starts),
        .shapes = builder->shapes.items,
        .tag_starts = WP_PACKED_OF_VECTOR(&builder->tag_starts),
        .tags = WP_PACKED_OF_VECTOR(&builder->tags),
        .pairs = WP_PACKED_OF_VECTOR(&builder->pairs),
        .pair_count = builder->pairs.count,
        .value_shift = VALUE_SHIFT,
        .category_starts = WP_PACKED_OF_VECTOR(&builder->category_starts),
        .categories = builder->categories.items,
        .categories_size = builder->categories.count,
        .row_key_starts = WP_PACKED_OF_VECTOR(&builder->row_key_starts),
        .row_keys = builder->row_keys.data,
        .keys = wp_dictionary_view(&builder->keys),
        .values = wp_dictionary_view(&builder->values),
        .pair_slots = wp_slots_of_hashes(builder->pair_hashes.items, builder->pairs.count, &builder->pair_slots),
        .search_starts = WP_PACKED_OF_VECTOR(&builder->search_starts),
        .search = builder->search.data,
    };
    builder->view.name_key = wp_dictionary_find(&builder->view.keys, wp_span_of_text("name"));
    return &builder->view;
}

uint32_t wp_batch_find_pair(const WpBatch *batch, WpSpan text)
{
    const WpSpan key = wp_span_of_text(text.data), value = {text.data + key.size + 1, text.size - key.size - 2};
    const uint32_t hash = wp_dictionary_hash(key, batch->keys.seed) ^ wp_dictionary_hash(value, batch->values.seed);
    WP_FOR_EACH_SLOT (pair, batch->pair_slots, hash)
        if (wp_span_equal(wp_batch_key(batch, pair), key) && wp_span_equal(wp_batch_value(batch, pair), value))
            return pair;
    return WP_ABSENT;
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
    WP_FOR_EACH_PAIR (pair, batch, row)
        wp_tags_add(tags, wp_batch_key(batch, pair), wp_batch_value(batch, pair));
    return (WpPlaceView){.kind = wp_batch_kind(batch, row),
                         .id = wp_batch_id(batch, row),
                         .point = batch->points[row],
                         .tags = wp_bytes_span(tags),
                         .shape = wp_batch_shape(batch, row),
                         .key = wp_batch_row_key(batch, row)};
}
