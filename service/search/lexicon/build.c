#include "search/lexicon/build.h"
#include "base/spool.h"
#include "base/threads.h"
#include "model/phrase.h"
#include "search/lexicon/entries.h"
#include "search/lexicon/spelling.h"
#include "search/lexicon/term_cache.h"

enum { SLICE_ENTRIES = 1 << 13, SLICE_BYTES = 1 << 20, MEMORY_SHARES = 32 };

typedef WP_VECTOR(WpEntry) Entries;

/* One level of the tree, and the node that is being filled. */
typedef struct {
    WpSpool nodes;
    WpEntryNode open;
    unsigned children;
} Level;

typedef struct {
    WpCheckedWriter *file;
    WpSorter *entries, *terms;
    WpLayer layer;
    WpSlices slices;
    WpU32Vector first_ids; /* by slice */
    Entries *pieces;       /* by thread */
    uint32_t count;
    Level levels[WP_ENTRY_LEVELS_MAX];
} Builder;

static void builder_clear(Builder *self)
{
    wp_vector_clear(&self->slices);
    wp_vector_clear(&self->first_ids);
    for (size_t i = 0; i < G_N_ELEMENTS(self->levels); i++)
        wp_spool_clear(&self->levels[i].nodes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Builder, builder_clear)

static bool add_entries(void *context, const WpSegment *segment, unsigned thread, GError **error)
{
    const Builder *self = context;
    return wp_entries_add(self->entries, thread, segment, self->layer, error);
}

/* What listing the terms of one entry needs. */
typedef struct {
    WpTermCache *terms;
    WpEntryId id;
    WpEntry *entry;
    bool is_translation;
    char room[WP_TERM_ROOM];
} Lister;

static bool add_prefix(Lister *self, WpSpan word, GError **error)
{
    const WpSpan prefix = wp_term_of_prefix(word, self->room);
    self->entry->signature |= wp_signature_of_prefix(word);
    return !prefix.size || wp_term_cache_add(self->terms, prefix, self->id, error);
}

static bool add_term(Lister *self, WpSpan word, bool whole, GError **error)
{
    if (!whole && !self->is_translation && !add_prefix(self, word, error)) return false;
    return wp_term_cache_add(self->terms, wp_term_spell(word, whole, self->room), self->id, error);
}

static bool add_terms(Lister *self, WpSpan name, GError **error)
{
    WpPhrase phrase;
    wp_phrase_init_folded(&phrase, name);
    self->entry->fewest_words = MIN(self->entry->fewest_words, phrase.count);
    if (phrase.count && !add_term(self, wp_phrase_whole(&phrase), true, error)) return false;
    for (unsigned i = 0; i < phrase.count && self->entry->class != WP_CLASS_POSTAL; i++) {
        const WpSpan word = wp_phrase_word(&phrase, i);
        if (word.size && !add_term(self, word, false, error)) return false;
        uint8_t highest = 0;
        for (size_t at = 0; at < word.size; at++)
            highest = MAX(highest, (uint8_t)word.data[at]);
        bool begins = false;
        for (WpSpan rest = word; highest >= 0xe0 && rest.size; wp_letter_take(&rest)) {
            const bool is_unspaced = rest.size >= (size_t)g_utf8_skip[(uint8_t)*rest.data] && wp_is_unspaced(rest.data);
            if ((begins || is_unspaced) && rest.size < word.size && !add_term(self, rest, false, error)) return false;
            begins = is_unspaced;
        }
    }
    return true;
}

static bool list_terms(void *context, size_t number, unsigned thread, GError **error)
{
    const Builder *self = context;
    const WpSlice slice = self->slices.items[number];
    g_autofree WpSortEntry *sorted = wp_sorter_collect(self->entries, slice, NULL);
    Entries *piece = &self->pieces[thread];
    piece->count = 0;
    WpEntry *entries = wp_vector_reserve(piece, slice.count);
    piece->count = slice.count;
    g_autoptr(WpTermCache) terms = wp_term_cache_new(self->terms, thread, slice.count);
    Lister lister = {.terms = terms};
    for (size_t i = 0; i < slice.count; i++) {
        const WpEntryRecord *record = sorted[i].record;
        __builtin_prefetch(sorted[MIN(i + 8, slice.count - 1)].record);
        entries[i] = record->entry;
        entries[i].fewest_words = WP_PHRASE_WORDS_MAX;
        lister.id = self->first_ids.items[number] + i;
        lister.entry = &entries[i];
        for (const char *at = record->names, *last = at + record->size, *end; at < last; at = end + 1) {
            lister.is_translation = *at == '\t';
            at += lister.is_translation;
            end = memchr(at, '\n', last - at);
            if (!add_terms(&lister, (WpSpan){at, end - at}, error)) return false;
        }
    }
    return wp_term_cache_flush(terms, error);
}

/* Each entry widens one child on every level. Only a finished child is passed up, which comes to the same. */
static void widen(Level *level, WpBox box, int8_t notability, uint8_t radius_steps, uint8_t classes)
{
    WpEntryNode *node = &level->open;
    const unsigned child = level->children;
    const bool is_new = !node->classes[child];
    node->boxes[child] = is_new ? box : wp_box_union(node->boxes[child], box);
    if (is_new || notability > node->notability[child]) node->notability[child] = notability;
    node->radius_steps[child] = MAX(node->radius_steps[child], radius_steps);
    node->classes[child] |= classes;
}

static void end_node(Builder *self, Level *level)
{
    const WpEntryNode node = level->open;
    wp_bytes_add(&level->nodes.bytes, &node, sizeof node);
    level->open = (WpEntryNode){0};
    level->children = 0;
    if (++level == self->levels + WP_ENTRY_LEVELS_MAX) return;
    for (unsigned i = 0; i < WP_BOX_BATCH && node.classes[i]; i++)
        widen(level, node.boxes[i], node.notability[i], node.radius_steps[i], node.classes[i]);
    if (++level->children == WP_BOX_BATCH) end_node(self, level);
}

static bool write_entries(void *context, size_t number G_GNUC_UNUSED, unsigned thread, GError **error)
{
    Builder *self = context;
    WP_FOR_EACH (entry, &self->pieces[thread]) {
        widen(self->levels, wp_entry_box(entry), entry->notability, entry->radius_steps, 1U << entry->class);
        if (++self->count % (1U << WP_ENTRY_LEAF_BITS) == 0 && ++self->levels->children == WP_BOX_BATCH)
            end_node(self, self->levels);
    }
    return wp_spool_spill(&self->levels->nodes, error) &&
           wp_checked_write(self->file, WP_SPAN_OF_VECTOR(&self->pieces[thread]), error);
}

static bool write_tree(Builder *self, WpLexiconFooter *footer, GError **error)
{
    footer->entry_count = self->count;
    for (uint64_t covered = 0; covered < self->count; footer->level_count++) {
        Level *level = &self->levels[footer->level_count];
        if (level->open.classes[0]) end_node(self, level);
        if (!wp_lexicon_write_array(self->file, &level->nodes, &footer->levels[footer->level_count], error))
            return false;
        covered = (uint64_t)1 << (WP_ENTRY_LEAF_BITS + WP_ENTRY_FANOUT_BITS * (footer->level_count + 1));
    }
    return true;
}

static bool write_all_entries(Builder *self, unsigned threads, const WpDeadline *deadline, GError **error)
{
    if (!wp_sorter_close(self->entries, error)) return false;
    wp_sorter_split(self->entries, WP_SLICE_OF_ALL, SLICE_ENTRIES, SLICE_BYTES, &self->slices);
    uint64_t count = 0;
    WP_FOR_EACH (slice, &self->slices) {
        wp_vector_push(&self->first_ids, count);
        count += slice->count;
    }
    if (count >= UINT32_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "there are over 4 billion names, which is the limit");
    g_autofree Entries *pieces = self->pieces = g_new0(Entries, threads);
    const bool is_written = wp_parallel_in_order(self->slices.count, threads, (WpLoopSteps){list_terms, write_entries},
                                                 self, deadline, error);
    for (unsigned thread = 0; thread < threads; thread++)
        wp_vector_clear(&pieces[thread]);
    wp_sorter_reset(self->entries);
    return is_written;
}

bool wp_lexicon_write(void *context, WpCheckedWriter *file, WpBuildLimits limits, const WpDeadline *deadline,
                      GError **error)
{
    const WpLexiconSource *source = context;
    g_autoptr(WpSorter) entries =
        source->entries ? NULL : wp_sorter_new(limits.folder, limits.memory / 2, limits.threads);
    g_autoptr(WpSorter) terms = wp_sorter_new(limits.folder, limits.memory / 2, limits.threads);
    g_auto(Builder) self = {.file = file, .entries = entries ? entries : source->entries, .terms = terms};
    for (size_t i = 0; i < G_N_ELEMENTS(self.levels); i++)
        self.levels[i].nodes =
            (WpSpool){.folder = limits.folder, .allowance = limits.memory / MEMORY_SHARES, .file = -1};
    for (; entries && self.layer < WP_LAYER_END; self.layer++)
        if (!wp_index_visit(source->indexes[self.layer], limits.threads, add_entries, &self, deadline, error))
            return false;
    WpLexiconFooter footer = {0};
    return write_all_entries(&self, limits.threads, deadline, error) && write_tree(&self, &footer, error) &&
           wp_term_table_write(terms, file, &footer, limits, deadline, error) &&
           wp_checked_align(file, sizeof(uint64_t), error) &&
           wp_checked_write(file, (WpSpan){(const char *)&footer, sizeof footer}, error);
}
