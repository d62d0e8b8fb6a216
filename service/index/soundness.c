/* Checksums show that a file is as it was written, not that Waypost wrote it. A first query waits for these scans, so
 * the long ones have no early exit, which lets the compiler use vectors. */
#include "base/text.h"
#include "index/segment_file.h"

static bool all_below(const uint32_t *values, size_t count, uint32_t limit)
{
    uint32_t faults = 0;
    for (size_t i = 0; i < count; i++)
        faults |= values[i] >= limit;
    return !faults;
}

/* There are count + 1 of them. */
static bool offsets_rise(const uint32_t *starts, size_t count)
{
    uint32_t faults = starts[0];
    for (size_t i = 0; i < count; i++)
        faults |= starts[i] > starts[i + 1];
    return !faults;
}

static bool dictionary_is_sound(const WpDictionary *dictionary)
{
    uint32_t faults = dictionary->slot_count & (dictionary->slot_count - 1), has_free = 0;
    for (size_t i = 0; i < dictionary->slot_count; i++) {
        faults |= dictionary->slots[i] + 1 > dictionary->count; /* WP_ABSENT wraps to 0 */
        has_free |= dictionary->slots[i] == WP_ABSENT;          /* which ends every probe */
    }
    return !faults && has_free && offsets_rise(dictionary->starts, dictionary->count);
}

/* Whether the byte at `at` cannot follow the three before it (RFC 3629, section 4). */
static inline uint8_t breaks_utf8(const uint8_t *at)
{
    const uint8_t byte = at[0], lead = at[-1];
    const uint8_t must_continue = (lead >= 0xc0) | (at[-2] >= 0xe0) | (at[-3] >= 0xf0);
    return (((byte & 0xc0) == 0x80) ^ must_continue) | ((byte & 0xfe) == 0xc0) | (byte > 0xf4) |
           ((lead == 0xe0) & (byte < 0xa0)) | ((lead == 0xed) & (byte > 0x9f)) | ((lead == 0xf0) & (byte < 0x90)) |
           ((lead == 0xf4) & (byte > 0x8f));
}

/* Unlike wp_text_is_clean it allows NULs, and is several times as quick on megabytes. */
static bool is_utf8(const char *text, size_t size)
{
    enum { BEHIND = 3 };
    uint8_t start[2 * BEHIND] = {0}, faults = size && (uint8_t)text[size - 1] >= 0x80; /* ours end in ASCII */
    memcpy(start + BEHIND, text, MIN(size, BEHIND));
    for (size_t i = BEHIND; i < sizeof start; i++)
        faults |= breaks_utf8(start + i);
    for (size_t i = BEHIND; i < size; i++)
        faults |= breaks_utf8((const uint8_t *)text + i);
    return !faults;
}

typedef struct {
    size_t nuls, escaped; /* by JSON */
} Census;

static Census take_census(WpSpan text)
{
    enum { STRETCH = 240 }; /* so that each count fits a byte */
    Census census = {0};
    for (size_t at = 0; at < text.size;) {
        uint8_t nuls = 0, escaped = 0;
        for (const size_t end = MIN(at + STRETCH, text.size); at < end; at++) {
            const uint8_t byte = (uint8_t)text.data[at];
            nuls += byte == 0;
            escaped += ((uint8_t)(byte - 1) < 0x1f) | (byte == '"') | (byte == '\\');
        }
        census.nuls += nuls;
        census.escaped += escaped;
    }
    return census;
}

/* Each pair is its key, a NUL, a value and a NUL. The totals then show that there is no other NUL, and that what JSON
 * escapes is all in the few pairs that admit to it. */
static bool pairs_are_sound(const WpBatch *batch)
{
    size_t admitted = 0;
    for (uint32_t pair = 0; pair < batch->pairs.count; pair++) {
        if (batch->pair_info[pair].key >= batch->keys.count) return false;
        const WpSpan both = wp_dictionary_get(&batch->pairs, pair), key = wp_batch_key(batch, pair);
        if (both.size < key.size + 2 || both.data[key.size] || both.data[both.size - 1] ||
            memcmp(both.data, key.data, key.size) != 0)
            return false;
        if (!batch->pair_info[pair].plain) admitted += take_census(both).escaped;
    }
    const WpSpan text = {batch->pairs.text, batch->pairs.starts[batch->pairs.count]};
    const Census census = take_census(text);
    return census.nuls == 2 * (size_t)batch->pairs.count && census.escaped == admitted && is_utf8(text.data, text.size);
}

static bool rows_are_sound(const WpBatch *batch)
{
    uint8_t faults = 0;
    for (size_t row = 0; row < batch->rows; row++)
        faults |= batch->kinds[row] >= WP_KIND_COUNT;
    return !faults && offsets_rise(batch->tag_starts, batch->rows) && offsets_rise(batch->search_starts, batch->rows) &&
           all_below(batch->tags, batch->tag_starts[batch->rows], batch->pairs.count);
}

static bool shapes_are_sound(const WpBatch *batch)
{
    const uint32_t *starts = batch->shape_starts;
    if (!offsets_rise(starts, batch->rows)) return false;
    for (uint32_t row = 0; row < batch->rows; row++)
        if (starts[row] < starts[row + 1] &&
            !wp_shape_is_sound(batch->shapes + starts[row], starts[row + 1] - starts[row]))
            return false;
    return true;
}

static bool row_keys_are_sound(const WpBatch *batch)
{
    if (!offsets_rise(batch->row_key_starts, batch->rows)) return false;
    for (uint32_t row = 0; row < batch->rows && batch->row_key_starts[batch->rows]; row++)
        if (!wp_text_is_clean(wp_batch_row_key(batch, row))) return false;
    return true;
}

static bool categories_are_sound(const WpBatch *batch)
{
    const size_t count = batch->category_starts[batch->rows];
    WpCategory highest = 0;
    for (size_t i = 0; i < count; i++)
        highest = MAX(highest, batch->categories[i]);
    return offsets_rise(batch->category_starts, batch->rows) && (!count || highest < wp_categories()->categories.count);
}

/* Rows rise within each term. So every step that does not rise must be where a term begins. */
static bool postings_are_sound(const WpSegment *segment)
{
    const size_t terms = (size_t)wp_segment_tag_terms(segment) + segment->category_terms;
    const uint32_t *starts = segment->posting_starts;
    const uint16_t *rows = segment->postings;
    uint16_t highest = 0;
    for (size_t i = 0; i < starts[terms]; i++)
        highest = MAX(highest, rows[i]);
    if (!offsets_rise(starts, terms) || highest >= segment->batch.rows) return false;
    uint32_t falls = 0;
    for (size_t i = 1; i < starts[terms]; i++)
        falls += rows[i] <= rows[i - 1];
    for (size_t term = 0; term < terms; term++)
        if (starts[term] && starts[term] < starts[term + 1]) falls -= rows[starts[term]] <= rows[starts[term] - 1];
    return !falls;
}

static WpBox box_beneath(const WpSegment *segment, WpTreeNode node)
{
    WpBox box = WP_BOX_EMPTY;
    if (node.level == 0)
        for (size_t row = wp_tree_node_first_row(node), end = wp_tree_node_end_row(segment, node); row < end; row++)
            box = wp_box_union(box, wp_segment_row_box(segment, row));
    else
        for (WpTreeNode child = wp_tree_node_first_child(node); child.index < wp_tree_node_children_end(segment, node);
             child.index++)
            box = wp_box_union(box, *wp_tree_node_bounds(segment, child));
    return box;
}

/* A tile finds a place's cell on the word of a box. With every box right, the root's speaks for every point. */
static bool tree_is_sound(const WpSegment *segment)
{
    for (uint32_t row = 0; segment->has_shapes && row < segment->batch.rows; row++)
        if (!wp_box_contains(segment->row_boxes[row], wp_batch_row_box(&segment->batch, row))) return false;
    for (uint32_t level = 0; level < segment->levels; level++)
        for (WpTreeNode node = {.level = level};
             node.index < segment->level_starts[level + 1] - segment->level_starts[level]; node.index++)
            if (!wp_box_contains(*wp_tree_node_bounds(segment, node), box_beneath(segment, node))) return false;
    return wp_box_contains(WP_BOX_WORLD, *wp_tree_node_bounds(segment, wp_segment_root(segment)));
}

bool wp_segment_is_sound(const WpSegment *segment)
{
    const WpBatch *batch = &segment->batch;
    return dictionary_is_sound(&batch->keys) && dictionary_is_sound(&batch->pairs) &&
           dictionary_is_sound(&segment->items) && pairs_are_sound(batch) && rows_are_sound(batch) &&
           shapes_are_sound(batch) && row_keys_are_sound(batch) && categories_are_sound(batch) &&
           batch->name_key == wp_dictionary_find(&batch->keys, wp_span_of_text("name")) &&
           all_below(segment->common_pairs, segment->common_count, batch->pairs.count) && postings_are_sound(segment) &&
           tree_is_sound(segment);
}
