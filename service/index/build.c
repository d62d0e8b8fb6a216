/* Derives a segment from a table. */
#include "base/text.h"
#include "index/segment.h"
#include "index/segment_file.h"

static WpBounds *build_bounds(const WpSegment *segment)
{
    WpBounds *bounds = g_new(WpBounds, segment->level_starts[segment->levels]);
    for (WpNode node = {0}; node.level < segment->levels; node = (WpNode){node.level + 1, 0}) {
        const uint32_t start = segment->level_starts[node.level];
        for (; start + node.index < segment->level_starts[node.level + 1]; node.index++) {
            WpBox box = WP_BOX_EMPTY;
            if (node.level == 0)
                for (uint32_t row = wp_node_first_row(node); row < wp_node_end_row(segment, node); row++)
                    box = wp_box_union(box, wp_box_of_point(segment->table.points[row]));
            else
                for (WpNode child = wp_node_first_child(node); child.index < wp_node_children_end(segment, node);
                     child.index++)
                    box = wp_box_union(box, bounds[segment->level_starts[child.level] + child.index].box);
            bounds[start + node.index] = wp_bounds_of(box);
        }
    }
    return bounds;
}

static uint64_t *build_grams(const WpTable *table)
{
    uint64_t *grams = g_new0(uint64_t, wp_segment_gram_words(table->rows));
    for (uint32_t row = 0, block = 0; row < table->rows; row += WP_BLOCK_ROWS, block++) {
        uint64_t *words = grams + (size_t)(block / 64) * WP_GRAM_HASHES;
        const uint64_t bit = (uint64_t)1 << block % 64;
        const uint32_t end = table->search_starts[MIN(row + WP_BLOCK_ROWS, table->rows)];
        for (uint32_t at = table->search_starts[row], recent = 0; at < end; at++) {
            recent = recent << 8 | (uint8_t)table->search[at];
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

static void list_terms(const WpTable *table, Terms *terms)
{
    g_auto(WpBytes) text = {0};
    WP_AUTO_VECTOR WpU32Vector last_pairs = {0}; /* by item, so that a;a is posted once */
    wp_vector_push(&terms->starts, 0);
    for (uint32_t pair = 0; pair < table->pairs.count; pair++) {
        wp_vector_push(&terms->terms, table->pair_facts[pair].key);
        wp_vector_push(&terms->terms, table->keys.count + pair);
        const WpSpan value = wp_table_value(table, pair);
        for (WpSpan list = value, item; wp_text_next_item(&list, ';', &item);) {
            if (item.size == value.size || !item.size) continue;
            text.size = 0;
            wp_pair_add(&text, wp_table_key(table, pair), item);
            const uint32_t id = wp_dictionary_intern(&terms->items, wp_bytes_span(&text));
            if (id == last_pairs.count) wp_vector_push(&last_pairs, WP_ABSENT);
            uint32_t *last_pair = last_pairs.items + id;
            if (*last_pair != pair) wp_vector_push(&terms->terms, table->keys.count + table->pairs.count + id);
            *last_pair = pair;
        }
        wp_vector_push(&terms->starts, terms->terms.count);
    }
}

/* A counting sort of the rows by term. Returns the postings, and fills `starts`, which has term_count + 2 zeros. */
static uint32_t *build_postings(const WpTable *table, const Terms *terms, const uint32_t *pair_uses, uint32_t *starts,
                                size_t term_count)
{
    const uint32_t *first = terms->starts.items, *term = terms->terms.items;
    for (uint32_t pair = 0; pair < table->pairs.count; pair++)
        for (uint32_t i = first[pair]; i < first[pair + 1]; i++)
            starts[term[i] + 2] += pair_uses[pair];
    for (size_t i = 2; i < term_count + 2; i++)
        starts[i] += starts[i - 1];
    uint32_t *postings = g_new(uint32_t, starts[term_count + 1] + 1);
    for (uint32_t row = 0; row < table->rows; row++)
        for (uint32_t tag = table->tag_starts[row]; tag < table->tag_starts[row + 1]; tag++)
            for (uint32_t i = first[table->tags[tag]]; i < first[table->tags[tag] + 1]; i++)
                postings[starts[term[i] + 1]++] = row;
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

bool wp_segment_build(const WpTable *table, uint32_t part_crc32, const char *path, GError **error)
{
    WpSegment segment = {.table = *table};
    wp_segment_lay_out(&segment);
    g_autofree WpPoint *padded = g_new(WpPoint, table->rows + WP_HAVERSINE_BATCH);
    memset(mempcpy(padded, table->points, table->rows * sizeof *padded), 0, WP_HAVERSINE_BATCH * sizeof *padded);
    g_autofree WpBounds *bounds = build_bounds(&segment);
    g_autofree uint64_t *grams = build_grams(table);

    g_autofree uint32_t *pair_uses = g_new0(uint32_t, table->pairs.count + 1);
    for (uint32_t tag = 0; tag < table->tag_starts[table->rows]; tag++)
        pair_uses[table->tags[tag]]++;
    g_auto(Terms) terms = {0};
    list_terms(table, &terms);
    const size_t term_count = (size_t)table->keys.count + table->pairs.count + terms.items.count;
    g_autofree uint32_t *starts = g_new0(uint32_t, term_count + 2);
    g_autofree uint32_t *postings = build_postings(table, &terms, pair_uses, starts, term_count);
    uint32_t common[WP_COMMON_PAIRS + 1];

    segment.table.points = padded;
    segment.bounds = bounds;
    segment.grams = grams;
    segment.items = wp_dictionary_view(&terms.items);
    segment.posting_starts = starts;
    segment.postings = postings;
    segment.common_pairs = common;
    segment.common_count = pick_common(pair_uses, table->pairs.count, common);
    return wp_segment_save(&segment, part_crc32, path, error);
}
