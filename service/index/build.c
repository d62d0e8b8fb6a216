#include "index/build.h"
#include "base/text.h"
#include "index/segment_file.h"

/* Gives a vector so many items, which are all zeros. */
#define ZEROS(vector, size)                                                                                            \
    ((vector)->count = 0, memset(wp_vector_reserve(vector, size), 0, (size) * sizeof *(vector)->items),                \
     (vector)->count = (size), (vector)->items)

void wp_segment_builder_clear(WpSegmentBuilder *self)
{
    wp_vector_clear(&self->ids);
    wp_vector_clear(&self->pairs);
    wp_vector_clear(&self->grams);
    wp_vector_clear(&self->key_slots);
    wp_vector_clear(&self->item_slots);
    wp_vector_clear(&self->bounds);
    wp_vector_clear(&self->reaches);
    wp_dictionary_builder_clear(&self->items);
    wp_vector_clear(&self->item_starts);
    wp_vector_clear(&self->pair_items);
    wp_vector_clear(&self->pair_uses);
    wp_vector_clear(&self->posting_starts);
    wp_vector_clear(&self->postings);
}

/* Makes the numbers of a batch small, so that they pack into few bits. */
static void compact_batch(WpSegmentBuilder *self, const WpBatch *batch)
{
    WpBatch *compact = &self->segment.batch;
    *compact = *batch;
    int64_t lowest = INT64_MAX;
    for (uint32_t row = 0; row < batch->rows; row++)
        lowest = MIN(lowest, wp_batch_id(batch, row));
    uint64_t *ids = ZEROS(&self->ids, batch->rows);
    for (uint32_t row = 0; row < batch->rows; row++)
        ids[row] = (uint64_t)wp_batch_id(batch, row) - (uint64_t)lowest;
    compact->first_id = lowest;
    compact->ids = WP_PACKED_OF_VECTOR(&self->ids);

    const unsigned shift = compact->value_shift = WP_PAIR_KEY_SHIFT + g_bit_storage(batch->keys.count);
    uint64_t *pairs = ZEROS(&self->pairs, batch->pair_count);
    for (uint32_t pair = 0; pair < batch->pair_count; pair++) {
        const uint64_t number = wp_packed_at(batch->pairs, pair);
        pairs[pair] = number >> batch->value_shift << shift | (number & (((uint64_t)1 << shift) - 1));
    }
    compact->pairs = WP_PACKED_OF_VECTOR(&self->pairs);
    compact->keys.slots = wp_slots_compact(batch->keys.slots, batch->keys.count, &self->key_slots);
    compact->values.slots = (WpSlots){0};
}

/* `to` is the higher coordinate. */
static inline uint8_t reach_between(int32_t from, int32_t to)
{
    return wp_reach_encode((uint32_t)to - (uint32_t)from);
}

static void build_tree(WpSegmentBuilder *self)
{
    WpSegment *segment = &self->segment;
    const WpBatch *batch = &segment->batch;
    wp_segment_lay_out(segment);
    segment->has_shapes = wp_batch_has_shapes(batch);
    WpBox *bounds = ZEROS(&self->bounds, segment->level_starts[segment->levels] + WP_BOX_BATCH);
    WpRowReach *reaches = ZEROS(&self->reaches, batch->rows);
    for (WpTreeNode leaf = {0}; leaf.index < segment->level_starts[1]; leaf.index++) {
        WpBox all = WP_BOX_EMPTY;
        for (uint32_t row = wp_tree_node_first_row(leaf), end = wp_tree_node_end_row(segment, leaf); row < end; row++) {
            const WpPoint point = batch->points[row];
            const WpShape *shape = wp_batch_shape(batch, row);
            WpBox box = wp_box_of_point(point);
            if (shape) {
                box = wp_box_union(box, shape->box);
                reaches[row] =
                    (WpRowReach){reach_between(box.west, point.lon_e7), reach_between(box.south, point.lat_e7),
                                 reach_between(point.lon_e7, box.east), reach_between(point.lat_e7, box.north)};
            }
            all = wp_box_union(all, box);
        }
        bounds[leaf.index] = all;
    }
    for (uint32_t level = 1; level < segment->levels; level++)
        for (uint32_t child = 0; child < segment->level_starts[level] - segment->level_starts[level - 1]; child++) {
            WpBox *parent = &bounds[segment->level_starts[level] + (child >> WP_FANOUT_BITS)];
            *parent = wp_box_union(child % WP_BOX_BATCH ? *parent : WP_BOX_EMPTY,
                                   bounds[segment->level_starts[level - 1] + child]);
        }
    segment->bounds = bounds;
    segment->reaches = reaches;
}

static void build_grams(WpSegmentBuilder *self)
{
    const WpBatch *batch = &self->segment.batch;
    uint64_t *grams = ZEROS(&self->grams, wp_segment_gram_words(batch->rows));
    for (uint32_t row = 0, block = 0; row < batch->rows; row += WP_BLOCK_ROWS, block++) {
        uint64_t *words = grams + (size_t)(block / 64) * WP_GRAM_HASHES;
        const uint64_t bit = (uint64_t)1 << block % 64;
        const uint32_t end = wp_packed_at(batch->search_starts, MIN(row + WP_BLOCK_ROWS, batch->rows));
        const char *search = batch->search;
        for (uint32_t at = wp_packed_at(batch->search_starts, row), recent = 0; at < end; at++) {
            recent = recent << 8 | (uint8_t)search[at];
            words[wp_gram_hash(recent & 0xff)] |= bit;
            words[wp_gram_hash(recent & 0xffff)] |= bit;
            words[wp_gram_hash(recent & 0xffffff)] |= bit;
        }
    }
    self->segment.grams = WP_PACKED_OF_VECTOR(&self->grams);
}

/* Whether the value's only item is all of it. */
static inline bool is_one_item(WpSpan value)
{
    return !value.size || ((uint8_t)value.data[0] > ' ' && (uint8_t)value.data[value.size - 1] > ' ' &&
                           !memchr(value.data, ';', value.size));
}

static void list_items(WpSegmentBuilder *self)
{
    const WpBatch *batch = &self->segment.batch;
    g_auto(WpBytes) text = {0};
    WP_AUTO_VECTOR WpU32Vector last_pairs = {0}; /* by item, so that a;a is posted once */
    wp_dictionary_builder_reset(&self->items);
    self->pair_items.count = 0;
    uint32_t *starts = ZEROS(&self->item_starts, batch->pair_count + 1);
    for (uint32_t pair = 0; pair < batch->pair_count; pair++) {
        const WpSpan value = wp_batch_value(batch, pair);
        for (WpSpan list = is_one_item(value) ? (WpSpan){0} : value, item; wp_text_next_item(&list, ';', &item);) {
            if (item.size == value.size || !item.size) continue;
            text.size = 0;
            wp_pair_add(&text, wp_batch_key(batch, pair), item);
            const uint32_t id = wp_dictionary_intern(&self->items, wp_bytes_span(&text));
            if (id >= last_pairs.count) wp_vector_push(&last_pairs, WP_ABSENT);
            if (last_pairs.items[id] != pair) wp_vector_push(&self->pair_items, id);
            last_pairs.items[id] = pair;
        }
        starts[pair + 1] = self->pair_items.count;
    }
    self->segment.items = wp_dictionary_view(&self->items);
    self->segment.items.slots = wp_slots_compact(self->segment.items.slots, self->items.count, &self->item_slots);
}

/* For each kind of term, the stretch of an array that belongs to it. */
typedef struct {
    uint32_t *keys, *pairs, *items, *categories;
} ByTerm;

static ByTerm by_term(const WpSegment *segment, uint32_t *array)
{
    uint32_t *pairs = array + segment->batch.keys.count, *items = pairs + segment->batch.pair_count;
    return (ByTerm){.keys = array, .pairs = pairs, .items = items, .categories = items + segment->items.count};
}

static void count_postings(WpSegmentBuilder *self, const uint32_t *tags, uint32_t tag_count, ByTerm counts)
{
    const WpBatch *batch = &self->segment.batch;
    uint32_t *uses = ZEROS(&self->pair_uses, batch->pair_count);
    for (uint32_t tag = 0; tag < tag_count; tag++)
        uses[tags[tag]]++;
    for (uint32_t pair = 0; pair < batch->pair_count; pair++) {
        counts.keys[wp_batch_pair_info(batch, pair).key] += counts.pairs[pair] = uses[pair];
        for (uint32_t i = self->item_starts.items[pair]; i < self->item_starts.items[pair + 1]; i++)
            counts.items[self->pair_items.items[i]] += uses[pair];
    }
    /* A key that every row has gets no postings. */
    for (uint32_t key = 0; key < batch->keys.count; key++)
        counts.keys[key] %= batch->rows;
    g_autofree uint32_t *list_uses = g_new0(uint32_t, batch->categories_size);
    for (uint32_t row = 0; row < batch->rows; row++)
        list_uses[wp_packed_at(batch->category_starts, row)]++;
    for (uint32_t start = 0; start < batch->categories_size; start += 1 + batch->categories[start])
        for (uint32_t i = 1; i <= batch->categories[start]; i++)
            counts.categories[batch->categories[start + i]] += list_uses[start];
}

/* A counting sort of the rows by term. */
static void build_postings(WpSegmentBuilder *self)
{
    WpSegment *segment = &self->segment;
    const WpBatch batch = segment->batch; /* a copy, which the compiler knows that no store below changes */
    for (uint32_t start = 0; start < batch.categories_size; start += 1 + batch.categories[start])
        for (uint32_t i = 1; i <= batch.categories[start]; i++)
            segment->category_terms = MAX(segment->category_terms, batch.categories[start + i] + 1U);
    const size_t terms = (size_t)wp_segment_tag_terms(segment) + segment->category_terms;
    WP_AUTO_VECTOR WpU32Vector tags_room = {0}, starts_room = {0};
    const uint32_t *tag_starts = wp_packed_u32s(batch.tag_starts, batch.rows + 1, &starts_room),
                   *tags = wp_packed_u32s(batch.tags, tag_starts[batch.rows], &tags_room);

    /* Each term's entry is first its count, then where its next row goes, and so at last where the next term begins. */
    uint32_t *starts = ZEROS(&self->posting_starts, terms + 2);
    count_postings(self, tags, tag_starts[batch.rows], by_term(segment, starts + 2));
    for (size_t i = 2; i < terms + 2; i++)
        starts[i] += starts[i - 1];
    uint16_t *postings = wp_vector_reserve(&self->postings, starts[terms + 1]);
    const ByTerm next = by_term(segment, starts + 1);
    const uint32_t *item_starts = self->item_starts.items;
    /* The rows of a key that has no postings all go to the spare place at the end. */
    g_autofree uint32_t *key_steps = g_new(uint32_t, batch.keys.count + 1),
                        *key_places = g_new(uint32_t, batch.keys.count + 1);
    for (uint32_t key = 0; key < batch.keys.count; key++) {
        key_steps[key] = next.keys[key + 1] > next.keys[key];
        key_places[key] = key_steps[key] ? next.keys[key] : starts[terms + 1];
        next.keys[key] = next.keys[key + 1];
    }
    for (uint32_t row = 0, tag = 0; row < batch.rows; row++) {
        for (const uint32_t end = tag_starts[row + 1]; tag < end; tag++) {
            const uint32_t pair = tags[tag];
            const uint32_t key = wp_batch_pair_info(&batch, pair).key;
            postings[key_places[key]] = row;
            key_places[key] += key_steps[key];
            postings[next.pairs[pair]++] = row;
            for (uint32_t i = item_starts[pair]; i < item_starts[pair + 1]; i++)
                postings[next.items[self->pair_items.items[i]]++] = row;
        }
        const WpCategoryList categories = wp_batch_categories(&batch, row);
        for (size_t i = 0; i < categories.count; i++)
            postings[next.categories[categories.items[i]]++] = row;
    }
    segment->postings = postings;
    segment->posting_starts = WP_PACKED_OF_VECTOR(&self->posting_starts);
}

static void pick_common(WpSegmentBuilder *self)
{
    const uint32_t *uses = self->pair_uses.items;
    uint32_t *common = self->common_pairs, count = 0;
    for (uint32_t pair = 0; pair < self->pair_uses.count; pair++) {
        if (count == WP_COMMON_PAIRS && uses[pair] <= uses[common[count - 1]]) continue;
        uint32_t at = count;
        for (; at && uses[common[at - 1]] < uses[pair]; at--)
            common[at] = common[at - 1];
        common[at] = pair;
        count = MIN(count + 1, WP_COMMON_PAIRS);
    }
    self->segment.common_pairs = common;
    self->segment.common_count = count;
}

WpSegment *wp_segment_build(WpSegmentBuilder *self, const WpBatch *batch)
{
    g_assert(batch->rows && batch->rows <= WP_SEGMENT_ROWS_MAX);
    self->segment = (WpSegment){0};
    compact_batch(self, batch);
    build_tree(self);
    build_grams(self);
    list_items(self);
    build_postings(self);
    pick_common(self);
    return &self->segment;
}
