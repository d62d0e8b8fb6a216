#include "search/lexicon/uses.h"
#include "base/fold.h"
#include "model/importance.h"
#include <math.h>
#include <xxhash.h>

/* What is known so far of the rows with one name. */
typedef struct {
    uint32_t pair;
    WpBox box;
    WpContext context;
    float notability, renown_m;
    bool is_town;
} Summary;

/* What one distinct pair means to a search. */
typedef struct {
    WpContext context; /* of a part of an address */
    uint32_t summary;  /* or WP_ABSENT, unless it is a name or a street */
} Role;

typedef WP_VECTOR(Summary) Summaries;

static Role *list_roles(const WpBatch *batch, Summaries *summaries)
{
    Role *roles = g_new(Role, batch->pair_count + 1);
    g_auto(WpBytes) folded = {0};
    for (uint32_t pair = 0; pair < batch->pair_count; pair++) {
        const WpPairInfo info = wp_batch_pair_info(batch, pair);
        const bool is_indexed = info.is_name || info.known == WP_KEY_ADDR_STREET || info.known == WP_KEY_ADDR_PLACE;
        folded.size = 0;
        if (info.known >= WP_KEY_ADDR_HOUSENUMBER) wp_text_add_folded(&folded, wp_batch_value(batch, pair));
        roles[pair] = (Role){.context = wp_context_of_text(wp_bytes_span(&folded)),
                             .summary = is_indexed ? summaries->count : WP_ABSENT};
        if (is_indexed) wp_vector_push(summaries, (Summary){.pair = pair, .box = WP_BOX_EMPTY});
    }
    return roles;
}

static void add_row(const WpSegment *segment, uint32_t row, WpLayer layer, const Role *roles, Summary *summaries)
{
    const WpBatch *batch = &segment->batch;

    WpContext context = 0;
    bool is_indexed = false;
    WP_FOR_EACH_PAIR (pair, batch, row) {
        context |= roles[pair].context;
        is_indexed |= roles[pair].summary != WP_ABSENT;
    }
    if (!is_indexed) return;
    context |= wp_context_of_text(wp_batch_search(batch, row));
    const WpCategoryList categories = wp_batch_categories(batch, row);
    for (size_t i = 0; i < categories.count; i++)
        context |= wp_context_of_category(categories.items[i]);
    /* Any column of a table can account for a word. */
    if (wp_batch_kind(batch, row) == WP_KIND_ROW) context = UINT64_MAX;
    const WpImportance importance = wp_importance(batch, row, layer);
    const WpBox box = wp_batch_row_box(batch, row);
    WP_FOR_EACH_PAIR (pair, batch, row) {
        if (roles[pair].summary == WP_ABSENT) continue;
        Summary *summary = &summaries[roles[pair].summary];
        const bool is_street = wp_batch_pair_info(batch, pair).known >= WP_KEY_ADDR_HOUSENUMBER;
        summary->box = wp_box_union(summary->box, box);
        summary->context |= context;
        summary->notability =
            MAX(summary->notability, MAX(importance.notability, is_street ? WP_NOTABILITY_OF_A_HOUSE : 0));
        summary->renown_m = MAX(summary->renown_m, importance.renown_m);
        summary->is_town |= !is_street && (importance.reach_mm || layer == WP_LAYER_BOUNDARIES);
    }
}

static WpNameUse use_of(const Summary *summary, const WpSegment *segment, WpLayer layer)
{
    return (WpNameUse){.circle = wp_circle_around(summary->box),
                       .context = summary->context,
                       .segment = segment->id,
                       .layer = layer,
                       .is_town = summary->is_town,
                       .notability = (uint8_t)MIN(ceilf(summary->notability / WP_NOTABILITY_STEP), UINT8_MAX),
                       .renown = (uint8_t)ceilf(log2f(summary->renown_m / WP_RENOWN_OF_A_SHOP_M) / WP_RENOWN_STEP)};
}

bool wp_name_uses_add(WpSorter *uses, unsigned thread, const WpSegment *segment, WpLayer layer, GError **error)
{
    const WpBatch *batch = &segment->batch;
    WP_AUTO_VECTOR Summaries summaries = {0};
    g_autofree Role *roles = list_roles(batch, &summaries);
    for (uint32_t row = 0; summaries.count && row < batch->rows; row++)
        add_row(segment, row, layer, roles, summaries.items);
    g_auto(WpBytes) text = {0};
    WP_FOR_EACH (summary, &summaries) {
        text.size = 0;
        wp_pair_add(&text, wp_batch_key(batch, summary->pair), wp_batch_value(batch, summary->pair));
        const WpSpan pair = wp_bytes_span(&text);
        /* A value that a repeated key replaced is in no row. */
        if (wp_box_is_empty(summary->box) || pair.size > WP_PLACE_TAGS_MAX) continue;
        WpUseRecord *record = wp_sorter_add(uses, thread, XXH3_64bits(pair.data, pair.size),
                                            offsetof(WpUseRecord, pair) + pair.size, error);
        if (!record) return false;
        record->use = use_of(summary, segment, layer);
        record->pair_size = pair.size;
        memcpy(record->pair, pair.data, pair.size);
    }
    return true;
}

static int in_stored_order(const void *left, const void *right)
{
    const WpNameUse *a = left, *b = right;
    return a->layer != b->layer ? a->layer - b->layer : (a->segment > b->segment) - (a->segment < b->segment);
}

static WpNameUse group_of(const WpNameUse *uses, size_t first, size_t count)
{
    WpNameUse group = uses[first];
    group.first_member = first;
    group.member_count = count;
    for (const WpNameUse *use = uses + first + 1; use < uses + first + count; use++) {
        group.circle = wp_circle_union(group.circle, use->circle);
        group.context |= use->context;
        group.is_town |= use->is_town;
        group.notability = MAX(group.notability, use->notability);
        group.renown = MAX(group.renown, use->renown);
    }
    return group;
}

uint32_t wp_name_uses_group(WpNameUses *uses)
{
    enum { MEMBERS_MAX = 8, UNGROUPED_MAX = 16 };
    size_t first = 0;
    if (uses->count > UNGROUPED_MAX) wp_vector_sort(uses, in_stored_order);
    while (uses->count - first > UNGROUPED_MAX)
        for (size_t end = uses->count, count; first < end; first += count) {
            for (count = 1;
                 count < MIN(MEMBERS_MAX, end - first) && uses->items[first + count].layer == uses->items[first].layer;)
                count++;
            const WpNameUse group = group_of(uses->items, first, count);
            wp_vector_push(uses, group);
        }
    return uses->count - first;
}
