#include "index/text_index.h"
#include "base/fold.h"
#include "base/text.h"
#include "model/search/name_keys.h"
#include "model/search/phrase.h"
#include "model/search/slips.h"

/* A term is cut to this many bytes, or to so many characters of a script without spaces. So is a word that is looked
 * up. */
enum { TERM_BYTES_MAX = 96, UNSPACED_LETTERS_MAX = 3 };

static WpSpan cut_to_term(WpSpan word, bool whole)
{
    if (!whole && word.size && wp_is_unspaced(word.data)) {
        WpSpan rest = word;
        for (int letters = 0; letters < UNSPACED_LETTERS_MAX && rest.size; letters++)
            wp_letter_take(&rest);
        word.size -= rest.size;
    }
    word.size = MIN(word.size, TERM_BYTES_MAX);
    return word;
}

/* Writes the term into `room`. */
static WpSpan spell(WpSpan word, bool whole, char room[TERM_BYTES_MAX + 1])
{
    word = cut_to_term(word, whole);
    room[0] = WP_WHOLE_NAME;
    memcpy(room + whole, word.data, word.size);
    return (WpSpan){room, word.size + whole};
}

static int compare_texts(WpSpan a, WpSpan b)
{
    const int order = memcmp(a.data, b.data, MIN(a.size, b.size));
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* The terms of a batch in order of first sight, and each use of one. */
typedef struct {
    WpDictionaryBuilder terms;
    WpU32Vector last_pairs, use_counts; /* by term */
    WpU32Vector used_terms, using_pairs;
    WpBytes scratch;
} Collector;

static void collector_clear(Collector *self)
{
    wp_dictionary_builder_clear(&self->terms);
    wp_vector_clear(&self->last_pairs);
    wp_vector_clear(&self->use_counts);
    wp_vector_clear(&self->used_terms);
    wp_vector_clear(&self->using_pairs);
    wp_bytes_clear(&self->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Collector, collector_clear)

static void collect_term(Collector *self, WpSpan word, bool whole, uint32_t pair)
{
    char room[TERM_BYTES_MAX + 1];
    const uint32_t term = wp_dictionary_intern(&self->terms, spell(word, whole, room));
    if (term == self->last_pairs.count) {
        wp_vector_push(&self->last_pairs, WP_ABSENT);
        wp_vector_push(&self->use_counts, 0);
    }
    if (self->last_pairs.items[term] == pair) return;
    self->last_pairs.items[term] = pair;
    self->use_counts.items[term]++;
    wp_vector_push(&self->used_terms, term);
    wp_vector_push(&self->using_pairs, pair);
}

static void collect_name(Collector *self, WpSpan name, uint32_t pair)
{
    WpPhrase phrase;
    wp_phrase_init(&phrase, name, &self->scratch);
    if (phrase.count) collect_term(self, wp_phrase_whole(&phrase), true, pair);
    for (unsigned i = 0; i < phrase.count; i++) {
        bool begins = true;
        for (WpSpan rest = wp_phrase_word(&phrase, i); rest.size; wp_letter_take(&rest)) {
            const bool is_unspaced = (uint8_t)*rest.data >= 0x80 && wp_is_unspaced(rest.data);
            if (begins || is_unspaced) collect_term(self, rest, false, pair);
            begins = is_unspaced;
        }
    }
}

static void collect_batch(Collector *self, const WpBatch *batch)
{
    g_autofree bool *is_indexed = g_new(bool, batch->keys.count + 1);
    for (uint32_t key = 0; key < batch->keys.count; key++) {
        const WpSpan text = wp_dictionary_get(&batch->keys, key);
        g_autofree char *name = g_strndup(text.data, text.size);
        is_indexed[key] = wp_name_key_weight(name) > 0 || wp_is_street_key(name);
    }
    for (uint32_t pair = 0; pair < batch->pairs.count; pair++) {
        if (!is_indexed[batch->pair_info[pair].key]) continue;
        const WpSpan value = wp_batch_value(batch, pair);
        collect_name(self, value, pair);
        for (WpSpan list = value, item; wp_text_next_item(&list, ';', &item) && item.size < value.size;)
            collect_name(self, item, pair);
    }
}

/* A term's first bytes as a number, which decides most comparisons. */
typedef struct {
    uint64_t head;
    uint32_t term;
} SortKey;

static int compare_keys(const void *left, const void *right, void *terms)
{
    const SortKey *a = left, *b = right;
    return a->head != b->head ? (a->head < b->head ? -1 : 1)
                              : compare_texts(wp_dictionary_get(terms, a->term), wp_dictionary_get(terms, b->term));
}

WpTextIndex wp_text_index_build(WpTextIndexBuilder *builder, const WpBatch *batch)
{
    g_auto(Collector) collector = {0};
    collect_batch(&collector, batch);
    WpDictionary terms = wp_dictionary_view(&collector.terms);
    g_autofree SortKey *order = g_new(SortKey, terms.count + 1);
    for (uint32_t term = 0; term < terms.count; term++) {
        const WpSpan text = wp_dictionary_get(&terms, term);
        uint64_t head = 0;
        memcpy(&head, text.data, MIN(text.size, sizeof head));
        order[term] = (SortKey){.head = GUINT64_FROM_BE(head), .term = term};
    }
    qsort_r(order, terms.count, sizeof *order, compare_keys, &terms);

    uint32_t *next_slot = collector.use_counts.items, slots = 0;
    wp_bytes_reserve(&builder->text, 1);
    wp_vector_push(&builder->starts, 0);
    wp_vector_push(&builder->pair_starts, 0);
    for (const SortKey *key = order; key < order + terms.count; key++) {
        const WpSpan text = wp_dictionary_get(&terms, key->term);
        wp_bytes_add(&builder->text, text.data, text.size);
        wp_vector_push(&builder->starts, builder->text.size);
        const uint32_t uses = next_slot[key->term];
        next_slot[key->term] = slots;
        wp_vector_push(&builder->pair_starts, slots += uses);
    }
    uint32_t *pairs = wp_vector_reserve(&builder->pairs, slots);
    for (size_t use = 0; use < collector.used_terms.count; use++)
        pairs[next_slot[collector.used_terms.items[use]]++] = collector.using_pairs.items[use];
    return (WpTextIndex){.count = terms.count,
                         .text = builder->text.data,
                         .starts = builder->starts.items,
                         .pair_starts = builder->pair_starts.items,
                         .pairs = pairs};
}

void wp_text_index_builder_clear(WpTextIndexBuilder *builder)
{
    wp_bytes_clear(&builder->text);
    wp_vector_clear(&builder->starts);
    wp_vector_clear(&builder->pair_starts);
    wp_vector_clear(&builder->pairs);
}

static WpSpan term_at(const WpTextIndex *index, uint32_t term)
{
    return (WpSpan){index->text + index->starts[term], index->starts[term + 1] - index->starts[term]};
}

/* The first of the terms that is not before the text, or with `beyond`, that is after all that begin with it. */
static uint32_t seek(const WpTextIndex *index, WpTermRange terms, WpSpan text, bool beyond)
{
    while (terms.first < terms.end) {
        const uint32_t middle = terms.first + (terms.end - terms.first) / 2;
        WpSpan term = term_at(index, middle);
        term.size = MIN(term.size, text.size);
        if (compare_texts(term, text) < (int)beyond)
            terms.first = middle + 1;
        else
            terms.end = middle;
    }
    return terms.first;
}

/* The end of the terms that begin as this one does. It is usually near, so the steps start small. */
static uint32_t skip_start(const WpTextIndex *index, WpTermRange terms, WpSpan start)
{
    uint32_t step = 1;
    for (; terms.end - terms.first > step; terms.first += step, step *= 2) {
        const WpSpan term = term_at(index, terms.first + step);
        if (term.size < start.size || memcmp(term.data, start.data, start.size) != 0) break;
    }
    return seek(index, (WpTermRange){terms.first + 1, MIN(terms.first + step, terms.end)}, start, true);
}

WpTermRange wp_terms_find(const WpTextIndex *index, WpSpan word, bool whole, bool begun)
{
    char room[TERM_BYTES_MAX + 1];
    const WpSpan text = spell(word, whole, room);
    const uint32_t first = seek(index, (WpTermRange){0, index->count}, text, false);
    if (begun) return (WpTermRange){first, seek(index, (WpTermRange){first, index->count}, text, true)};
    return (WpTermRange){first, first + (first < index->count && wp_span_equal(term_at(index, first), text))};
}

static void walk(const WpTextIndex *index, WpTermRange terms, bool whole, WpSlipTable *table, WpTermRanges *found,
                 WpWorkMeter *meter)
{
    unsigned known = 0; /* the letters for which the table has its rows */
    while (terms.first < terms.end && wp_work_spend(meter, 2, NULL)) {
        const WpSpan term = term_at(index, terms.first);
        WpSpan rest = wp_span_after(term, whole && term.size);
        unsigned letters = 0;
        bool is_near = true;
        for (; rest.size && is_near; letters++) {
            const uint32_t letter = wp_letter_take(&rest);
            if (letters < known && table->other[letters] == letter) continue;
            is_near = wp_slip_table_step(table, letters, letter);
            known = letters + is_near;
        }
        if (is_near && wp_slip_table_result(table, letters) >= 0)
            wp_vector_push(found, (WpTermRange){terms.first, terms.first + 1});
        terms.first = is_near ? terms.first + 1 : skip_start(index, terms, (WpSpan){term.data, term.size - rest.size});
    }
}

void wp_terms_find_similar(const WpTextIndex *index, WpSpan word, bool whole, WpTermRanges *found, WpWorkMeter *meter)
{
    WpSlipTable table;
    if (!wp_slip_table_init(&table, word)) return;
    const WpTermRange names = wp_terms_find(index, (WpSpan){"", 0}, true, true);
    walk(index, whole ? names : (WpTermRange){0, names.first}, whole, &table, found, meter);
    if (!whole) walk(index, (WpTermRange){names.end, index->count}, false, &table, found, meter);
}
