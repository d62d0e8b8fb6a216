/* Checksums show that a file is as it was written, not that Waypost wrote it. A first query waits for these scans, so
 * the long ones have no early exit, which lets the compiler use vectors. */
#include "base/text.h"
#include "index/segment_file.h"

static bool all_below(WpPacked values, size_t count, uint64_t limit)
{
    bool has_fault = false;
    for (size_t i = 0; i < count; i++)
        has_fault |= wp_packed_at(values, i) >= limit;
    return !has_fault;
}

/* There are count + 1 of them, each at least `step` over the one before. */
static bool offsets_rise(WpPacked starts, size_t count, unsigned step)
{
    bool has_fault = starts.bits > 32 || wp_packed_at(starts, 0);
    for (uint64_t i = 1, before = 0; starts.bits && i <= count; i++) {
        const uint64_t start = wp_packed_at(starts, i);
        has_fault |= start < before + step;
        before = start;
    }
    return !has_fault && (starts.bits || !step || !count);
}

static bool slots_are_sound(WpSlots slots, uint32_t id_count)
{
    size_t free_slot = 0; /* which ends every probe */
    while (free_slot < slots.count && wp_packed_at(slots.ids, free_slot))
        free_slot++;
    return free_slot < slots.count && (!slots.ids.bits || all_below(slots.ids, slots.count, id_count + 1L));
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
} ByteCounts;

static ByteCounts count_special_bytes(WpSpan text)
{
    enum { STRETCH = 240 }; /* so that each count fits a byte */
    ByteCounts counts = {0};
    for (size_t at = 0; at < text.size;) {
        uint8_t nuls = 0, escaped = 0;
        for (const size_t end = MIN(at + STRETCH, text.size); at < end; at++) {
            const uint8_t byte = (uint8_t)text.data[at];
            nuls += byte == 0;
            escaped += ((uint8_t)(byte - 1) < 0x1f) | (byte == '"') | (byte == '\\');
        }
        counts.nuls += nuls;
        counts.escaped += escaped;
    }
    return counts;
}

/* A NUL follows each string, and the total then shows that there is no other. It marks those that JSON escapes. */
static bool texts_are_sound(const WpDictionary *texts, bool *is_escaped)
{
    if (!offsets_rise(texts->starts, texts->count, 1)) return false;
    const WpSpan all = {texts->text, wp_packed_at(texts->starts, texts->count)};
    const ByteCounts counts = count_special_bytes(all);
    bool has_fault = false;
    for (uint32_t id = 0; id < texts->count; id++) {
        const WpSpan text = wp_dictionary_get(texts, id);
        has_fault |= text.data[text.size] != '\0';
        is_escaped[id] = counts.escaped && !wp_text_is_json_safe(text);
    }
    return !has_fault && counts.nuls == texts->count && is_utf8(all.data, all.size);
}

static bool pairs_are_sound(const WpBatch *batch)
{
    g_autofree bool *escaped_keys = g_new(bool, batch->keys.count + 1L),
                    *escaped_values = g_new(bool, batch->values.count + 1L);
    if (!texts_are_sound(&batch->keys, escaped_keys) || !texts_are_sound(&batch->values, escaped_values) ||
        (!batch->pairs.bits && batch->pair_count > 1))
        return false;
    for (uint32_t pair = 0; pair < batch->pair_count; pair++) {
        const WpPairInfo info = wp_batch_pair_info(batch, pair);
        if (info.key >= batch->keys.count || info.value >= batch->values.count ||
            (info.plain & (escaped_keys[info.key] | escaped_values[info.value])))
            return false;
    }
    return slots_are_sound(batch->keys.slots, batch->keys.count) &&
           slots_are_sound(batch->pair_slots, batch->pair_count);
}

/* Each item is a key and a value, with a NUL after either. */
static bool items_are_sound(const WpDictionary *items)
{
    if (!offsets_rise(items->starts, items->count, 3)) return false;
    for (uint32_t id = 0; id < items->count; id++) {
        const WpSpan item = wp_dictionary_get(items, id);
        if (item.data[item.size - 1] || !memchr(item.data, '\0', item.size - 1)) return false;
    }
    return slots_are_sound(items->slots, items->count);
}

static bool rows_are_sound(const WpBatch *batch)
{
    return all_below(batch->kinds, batch->rows, WP_KIND_COUNT) && offsets_rise(batch->tag_starts, batch->rows, 0) &&
           offsets_rise(batch->search_starts, batch->rows, 0) &&
           all_below(batch->tags, wp_packed_at(batch->tag_starts, batch->rows), batch->pair_count);
}

static bool shapes_are_sound(const WpBatch *batch)
{
    if (!offsets_rise(batch->shape_starts, batch->rows, 0)) return false;
    for (uint32_t row = 0; row < batch->rows; row++) {
        const WpRange words = wp_packed_range(batch->shape_starts, row);
        if (words.first < words.end && !wp_shape_is_sound(batch->shapes + words.first, words.end - words.first))
            return false;
    }
    return true;
}

static bool row_keys_are_sound(const WpBatch *batch)
{
    if (!offsets_rise(batch->row_key_starts, batch->rows, 0)) return false;
    for (uint32_t row = 0; row < batch->rows && batch->row_key_starts.bits; row++)
        if (!wp_text_is_clean(wp_batch_row_key(batch, row))) return false;
    return true;
}

static bool categories_are_sound(const WpBatch *batch)
{
    const size_t size = batch->categories_size, known = wp_categories()->categories.count;
    /* A count is also below the number of categories, so any stretch of the array will do as a list. */
    for (size_t i = 0; i < size; i++)
        if (batch->categories[i] >= known) return false;
    for (uint32_t row = 0; row < batch->rows; row++) {
        const uint64_t start = wp_packed_at(batch->category_starts, row);
        if (start >= size || start + batch->categories[start] >= size) return false;
    }
    return true;
}

/* Rows rise within each term. So every step that does not rise must be where a term begins. */
static bool postings_are_sound(const WpSegment *segment)
{
    const size_t terms = (size_t)wp_segment_tag_terms(segment) + segment->category_terms;
    if (!offsets_rise(segment->posting_starts, terms, 0)) return false;
    WP_AUTO_VECTOR WpU32Vector room = {0};
    const uint32_t *starts = wp_packed_u32s(segment->posting_starts, terms + 1, &room);
    const uint16_t *rows = segment->postings;
    uint16_t highest = 0;
    for (size_t i = 0; i < starts[terms]; i++)
        highest = MAX(highest, rows[i]);
    if (highest >= segment->batch.rows) return false;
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
            box = wp_box_union(box, wp_batch_row_box(&segment->batch, row));
    else
        for (WpTreeNode child = wp_tree_node_first_child(node); child.index < wp_tree_node_children_end(segment, node);
             child.index++)
            box = wp_box_union(box, *wp_tree_node_bounds(segment, child));
    return box;
}

/* A tile trusts a box to find its places' cell. If each box holds all beneath it, a check of the root's box shows that
 * every point is on the globe. */
static bool tree_is_sound(const WpSegment *segment)
{
    for (uint32_t row = 0; segment->has_shapes && row < segment->batch.rows; row++)
        if (!wp_box_contains(wp_segment_row_box(segment, row), wp_batch_row_box(&segment->batch, row))) return false;
    for (uint32_t level = 0; level < segment->levels; level++)
        for (WpTreeNode node = {.level = level};
             node.index < segment->level_starts[level + 1] - segment->level_starts[level]; node.index++)
            if (!wp_box_contains(*wp_tree_node_bounds(segment, node), box_beneath(segment, node))) return false;
    return wp_box_contains(WP_BOX_WORLD, *wp_tree_node_bounds(segment, wp_segment_root(segment)));
}

static bool common_pairs_are_sound(const WpSegment *segment)
{
    for (uint32_t i = 0; i < segment->common_count; i++)
        if (segment->common_pairs[i] >= segment->batch.pair_count) return false;
    return true;
}

bool wp_segment_is_sound(const WpSegment *segment)
{
    const WpBatch *batch = &segment->batch;
    return pairs_are_sound(batch) && items_are_sound(&segment->items) && rows_are_sound(batch) &&
           shapes_are_sound(batch) && row_keys_are_sound(batch) && categories_are_sound(batch) &&
           batch->name_key == wp_dictionary_find(&batch->keys, wp_span_of_text("name")) &&
           common_pairs_are_sound(segment) && postings_are_sound(segment) && tree_is_sound(segment);
}
