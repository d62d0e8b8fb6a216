/* Derives a segment from a batch. */
#include "base/text.h"
#include "index/segment.h"
#include "index/segment_file.h"

static WpBox *build_bounds(const WpSegment *segment)
{
    WpBox *bounds = g_new0(WpBox, segment->level_starts[segment->levels] + WP_BOX_BATCH);
    for (WpTreeNode node = {0}; node.level < segment->levels;
         node = (WpTreeNode){.level = node.level + 1, .index = 0}) {
        const uint32_t start = segment->level_starts[node.level];
        for (; start + node.index < segment->level_starts[node.level + 1]; node.index++) {
            WpBox box = WP_BOX_EMPTY;
            if (node.level == 0)
                for (uint32_t row = wp_tree_node_first_row(node); row < wp_tree_node_end_row(segment, node); row++)
                    box = wp_box_union(box, wp_segment_row_box(segment, row));
            else
                for (WpTreeNode child = wp_tree_node_first_child(node);
                     child.index < wp_tree_node_children_end(segment, node); child.index++)
                    box = wp_box_union(box, bounds[segment->level_starts[child.level] + child.index]);
            bounds[start + node.index] = box;
        }
    }
    return bounds;
}

static uint64_t *build_grams(const WpBatch *batch)
{
    uint64_t *grams = g_new0(uint64_t, wp_segment_gram_words(batch->rows));
    for (uint32_t row = 0, block = 0; row < batch->rows; row += WP_BLOCK_ROWS, block++) {
        uint64_t *words = grams + (size_t)(block / 64) * WP_GRAM_HASHES;
        const uint64_t bit = (uint64_t)1 << block % 64;
        const uint32_t end = batch->search_starts[MIN(row + WP_BLOCK_ROWS, batch->rows)];
        for (uint32_t at = batch->search_starts[row], recent = 0; at < end; at++) {
            recent = recent << 8 | (uint8_t)batch->search[at];
            words[wp_gram_hash(recent & 0xff)] |= bit;
            words[wp_gram_hash(recent & 0xffff)] |= bit;
            words[wp_gram_hash(recent & 0xffffff)] |= bit;
        }
    }
    return grams;
}

/* The terms that each pair is posted under. */
typedef struct {
    WpDictionaryBuilder items;
    WpU32Vector starts, terms;
} Terms;

static void terms_clear(Terms *terms)
{
    wp_dictionary_builder_clear(&terms->items);
    wp_vector_clear(&terms->starts);
    wp_vector_clear(&terms->terms);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Terms, terms_clear)

static void list_terms(const WpBatch *batch, Terms *terms)
{
    g_auto(WpBytes) text = {0};
    WP_AUTO_VECTOR WpU32Vector last_pairs = {0}; /* by item, so that a;a is posted once */
    wp_vector_push(&terms->starts, 0);
    for (uint32_t pair = 0; pair < batch->pairs.count; pair++) {
        wp_vector_push(&terms->terms, batch->pair_info[pair].key);
        wp_vector_push(&terms->terms, batch->keys.count + pair);
        const WpSpan value = wp_batch_value(batch, pair);
        for (WpSpan list = value, item; wp_text_next_item(&list, ';', &item);) {
            if (item.size == value.size || !item.size) continue;
            text.size = 0;
            wp_pair_add(&text, wp_batch_key(batch, pair), item);
            const uint32_t id = wp_dictionary_intern(&terms->items, wp_bytes_span(&text));
            if (id >= last_pairs.count) wp_vector_push(&last_pairs, WP_ABSENT);
            uint32_t *last_pair = last_pairs.items + id;
            if (*last_pair != pair) wp_vector_push(&terms->terms, batch->keys.count + batch->pairs.count + id);
            *last_pair = pair;
        }
        wp_vector_push(&terms->starts, terms->terms.count);
    }
}

/* A counting sort of the rows by term. Returns the postings, and fills `starts`, which has term_count + 2 zeros. */
static uint16_t *build_postings(const WpBatch *batch, const Terms *terms, const uint32_t *pair_uses, uint32_t *starts,
                                size_t term_count)
{
    const uint32_t *first = terms->starts.items, *term = terms->terms.items;
    for (uint32_t pair = 0; pair < batch->pairs.count; pair++)
        for (uint32_t i = first[pair]; i < first[pair + 1]; i++)
            starts[term[i] + 2] += pair_uses[pair];
    uint32_t *by_category = starts + batch->keys.count + batch->pairs.count + terms->items.count;
    for (uint32_t i = 0; i < batch->category_starts[batch->rows]; i++)
        by_category[batch->categories[i] + 2]++;
    for (size_t i = 2; i < term_count + 2; i++)
        starts[i] += starts[i - 1];
    uint16_t *postings = g_new(uint16_t, starts[term_count + 1] + 1);
    for (uint32_t row = 0; row < batch->rows; row++)
        for (uint32_t tag = batch->tag_starts[row]; tag < batch->tag_starts[row + 1]; tag++)
            for (uint32_t i = first[batch->tags[tag]]; i < first[batch->tags[tag] + 1]; i++)
                postings[starts[term[i] + 1]++] = row;
    for (uint32_t row = 0; row < batch->rows; row++)
        for (uint32_t i = batch->category_starts[row]; i < batch->category_starts[row + 1]; i++)
            postings[by_category[batch->categories[i] + 1]++] = row;
    return postings;
}

static uint32_t pick_common(const uint32_t *pair_uses, uint32_t pair_count, uint32_t common[WP_COMMON_PAIRS + 1])
{
    uint32_t count = 0;
    for (uint32_t pair = 0; pair < pair_count; pair++) {
        uint32_t at = count;
        for (; at && pair_uses[common[at - 1]] < pair_uses[pair]; at--)
            common[at] = common[at - 1];
        common[at] = pair;
        count = MIN(count + 1, WP_COMMON_PAIRS);
    }
    return count;
}

bool wp_segment_build(const WpBatch *batch, WpCheckedWriter *file, WpBox *box, GError **error)
{
    g_assert(batch->rows && batch->rows <= WP_SEGMENT_ROWS_MAX);
    WpSegment segment = {.batch = *batch};
    wp_segment_lay_out(&segment);
    segment.has_shapes = wp_batch_has_shapes(batch);
    g_autofree WpBox *row_boxes = g_new(WpBox, segment.has_shapes ? batch->rows : 1);
    for (uint32_t row = 0; segment.has_shapes && row < batch->rows; row++)
        row_boxes[row] = wp_batch_row_box(batch, row);
    segment.row_boxes = row_boxes;
    g_autofree WpBox *bounds = build_bounds(&segment);
    g_autofree uint64_t *grams = build_grams(batch);

    g_autofree uint32_t *pair_uses = g_new0(uint32_t, batch->pairs.count + 1);
    for (uint32_t tag = 0; tag < batch->tag_starts[batch->rows]; tag++)
        pair_uses[batch->tags[tag]]++;
    g_auto(Terms) terms = {0};
    list_terms(batch, &terms);
    for (uint32_t i = 0; i < batch->category_starts[batch->rows]; i++)
        segment.category_terms = MAX(segment.category_terms, batch->categories[i] + 1U);
    const size_t term_count =
        (size_t)batch->keys.count + batch->pairs.count + terms.items.count + segment.category_terms;
    g_autofree uint32_t *starts = g_new0(uint32_t, term_count + 2);
    g_autofree uint16_t *postings = build_postings(batch, &terms, pair_uses, starts, term_count);
    uint32_t common[WP_COMMON_PAIRS + 1];

    segment.bounds = bounds;
    segment.grams = grams;
    segment.items = wp_dictionary_view(&terms.items);
    segment.posting_starts = starts;
    segment.postings = postings;
    segment.common_pairs = common;
    segment.common_count = pick_common(pair_uses, batch->pairs.count, common);
    *box = *wp_tree_node_bounds(&segment, wp_segment_root(&segment));
    return wp_segment_write(&segment, file, error);
}
