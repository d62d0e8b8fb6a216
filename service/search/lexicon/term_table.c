/* A term's record is sorted by one key after another, and only as far as others share them: each eight bytes of its
 * text, and at last its first entry. */
#include "search/lexicon/term_table.h"
#include "base/spool.h"
#include "base/threads.h"
#include "search/lexicon/spelling.h"

enum { SLICE_TERMS = 1 << 15, IN_MEMORY_MAX = 1 << 17, MEMORY_SHARES = 16, PREFETCH_AHEAD = 24 };

/* A level is the offset of a key in the text, or this. */
enum { BY_ENTRY = 1000 };

/* A term with some of its entries. Its head is its first key, so the record has only the text after that. The entries
 * after the first follow the text. */
typedef struct {
    WpEntryId entry;
    uint8_t size, more_entries;
    char text[];
} TermRecord;

static size_t size_of(const TermRecord *record)
{
    return offsetof(TermRecord, text) + record->size + record->more_entries * sizeof(WpEntryId);
}

static WpSpan text_of(const TermRecord *record)
{
    return (WpSpan){record->text, record->size};
}

static inline uint64_t key_at(const TermRecord *record, unsigned level)
{
    return level == BY_ENTRY ? record->entry : wp_term_head(wp_span_after(text_of(record), level - sizeof(uint64_t)));
}

/* The level that orders the records with this key. A text has no NUL, so a key that ends in one holds the text's end.
 */
static unsigned level_after(unsigned level, uint64_t key)
{
    return key & UINT8_MAX ? level + sizeof key : BY_ENTRY;
}

bool wp_term_table_add(WpSorter *terms, unsigned thread, WpSpan text, const WpEntryId *entries, unsigned count,
                       GError **error)
{
    const uint64_t head = wp_term_head(text);
    text = wp_span_after(text, MIN(text.size, sizeof head));
    const TermRecord start = {.entry = *entries, .size = text.size, .more_entries = count - 1};
    TermRecord *record = wp_sorter_add(terms, thread, head, size_of(&start), error);
    if (!record) return false;
    *record = start;
    memcpy(record->text, text.data, text.size);
    if (count > 1) memcpy(record->text + text.size, entries + 1, (count - 1) * sizeof *entries);
    return true;
}

/* The terms of one slice. Their offsets count from its start. */
typedef struct {
    _Alignas(64) WP_VECTOR(uint64_t) heads;
    WP_VECTOR(WpTerm) table;
    WpU32Vector lists;
    WpBytes text;
} Piece;

typedef struct {
    WpCheckedWriter *file;
    WpBuildLimits limits;
    const WpDeadline *deadline;
    Piece *pieces; /* by thread */
    WpSpool heads, table, text;
    WpTerm end; /* of the terms so far */
    uint64_t term_count, last_head;
    WpBytes last_text;
    WpEntryId last_entry;
} Writer;

static void writer_clear(Writer *self)
{
    for (Piece *piece = self->pieces; piece < self->pieces + self->limits.threads; piece++) {
        wp_vector_clear(&piece->heads);
        wp_vector_clear(&piece->table);
        wp_vector_clear(&piece->lists);
        wp_bytes_clear(&piece->text);
    }
    g_aligned_free(self->pieces);
    wp_spool_clear(&self->heads);
    wp_spool_clear(&self->table);
    wp_spool_clear(&self->text);
    wp_bytes_clear(&self->last_text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writer, writer_clear)

/* Some slices of a sorter whose keys are those of one level. */
typedef struct {
    Writer *writer;
    const WpSorter *sorter;
    const WpSlice *slices;
    unsigned level;
    uint64_t head; /* that all its terms have, beyond the first level */
} Round;

/* The records all have one text, and are in the order of their first entries. */
static void add_term(Piece *piece, uint64_t head, const WpSortEntry *entries, size_t count)
{
    const WpSpan text = text_of(entries[0].record);
    wp_vector_push(&piece->heads, head);
    wp_vector_push(&piece->table, (WpTerm){.text = piece->text.size, .entries = piece->lists.count});
    wp_bytes_add(&piece->text, text.data, text.size);
    int64_t last = -1;
    for (size_t i = 0; i < count; i++) {
        const TermRecord *record = entries[i].record;
        __builtin_prefetch(entries[MIN(i + PREFETCH_AHEAD, count - 1)].record);
        if (record->entry > last) wp_vector_push(&piece->lists, last = record->entry);
        for (size_t more = 0; more < record->more_entries; more++)
            wp_vector_push(&piece->lists, last = wp_load_u32(record->text + record->size + more * sizeof(WpEntryId)));
    }
}

/* The entries are in the order of their keys at this level. */
static void add_terms(Piece *piece, uint64_t head, WpSortEntry *entries, size_t count, unsigned level)
{
    if (level == BY_ENTRY) {
        add_term(piece, head, entries, count);
        return;
    }
    for (size_t at = 0, ties; at < count; at += ties) {
        ties = wp_count_ties(entries + at, count - at);
        if (!level) head = entries[at].key;
        const unsigned next = ties > 1 ? level_after(level, entries[at].key) : BY_ENTRY;
        for (size_t i = at; i < at + ties; i++) {
            __builtin_prefetch(entries[MIN(i + PREFETCH_AHEAD, count - 1)].record);
            entries[i].key = key_at(entries[i].record, next);
        }
        if (ties > 1) wp_radix_sort(entries + at, ties);
        add_terms(piece, head, entries + at, ties, next);
    }
}

static bool sort_piece(void *context, size_t number, unsigned thread, GError **error G_GNUC_UNUSED)
{
    const Round *round = context;
    Piece *piece = &round->writer->pieces[thread];
    piece->heads.count = piece->table.count = piece->lists.count = piece->text.size = 0;
    g_autofree WpSortEntry *entries = wp_sorter_collect(round->sorter, round->slices[number], NULL);
    add_terms(piece, round->head, entries, round->slices[number].count, round->level);
    return true;
}

static bool write_piece(void *context, size_t number G_GNUC_UNUSED, unsigned thread, GError **error)
{
    Writer *self = ((Round *)context)->writer;
    Piece *piece = &self->pieces[thread];
    const WpSpan all_text = wp_bytes_span(&piece->text),
                 last = wp_span_after(all_text, piece->table.items[piece->table.count - 1].text);
    /* The entries of a very common term fill several slices. */
    const bool continues = self->term_count && piece->heads.items[0] == self->last_head &&
                           wp_span_equal(all_text, wp_bytes_span(&self->last_text)) && piece->table.count == 1;
    if ((uint64_t)self->end.entries + piece->lists.count > UINT32_MAX || self->end.text + all_text.size > UINT32_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE,
                       "the names have over 4 billion words or 4 GiB of text, which is the limit");
    self->last_head = piece->heads.items[piece->heads.count - 1];
    self->last_text.size = 0;
    wp_bytes_add(&self->last_text, last.data, last.size);
    if (!continues) {
        WP_FOR_EACH (term, &piece->table)
            *term = (WpTerm){.text = self->end.text + term->text, .entries = self->end.entries + term->entries};
        wp_bytes_add(&self->heads.bytes, piece->heads.items, piece->heads.count * sizeof(uint64_t));
        wp_bytes_add(&self->table.bytes, piece->table.items, piece->table.count * sizeof(WpTerm));
        wp_bytes_add(&self->text.bytes, all_text.data, all_text.size);
        self->term_count += piece->table.count;
        self->end.text += all_text.size;
    }
    const bool repeats = continues && piece->lists.items[0] == self->last_entry;
    self->last_entry = piece->lists.items[piece->lists.count - 1];
    self->end.entries += piece->lists.count - repeats;
    const WpSpan lists = wp_span_after(WP_SPAN_OF_VECTOR(&piece->lists), repeats * sizeof(WpEntryId));
    return wp_spool_spill(&self->heads, error) && wp_spool_spill(&self->table, error) &&
           wp_spool_spill(&self->text, error) && wp_checked_write(self->file, lists, error);
}

/* A sorter for records that are too many to order in memory. */
typedef struct {
    WpSorter *sorter;
    unsigned level;
} Overflow;

static bool add_to_overflow(void *context, const void *given, GError **error)
{
    const Overflow *overflow = context;
    const TermRecord *record = given;
    void *copy = wp_sorter_add(overflow->sorter, 0, key_at(record, overflow->level), size_of(record), error);
    return copy && memcpy(copy, record, size_of(record));
}

static bool write_sorted(Writer *self, WpSorter *sorter, unsigned level, uint64_t head, GError **error)
{
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_sorter_close(sorter, error)) return false;
    wp_sorter_split(sorter, WP_SLICE_OF_ALL, SLICE_TERMS, UINT64_MAX, &slices);
    for (size_t first = 0, end = 0; first < slices.count; first = ++end) {
        while (end < slices.count && (slices.items[end].count <= IN_MEMORY_MAX || level == BY_ENTRY))
            end++;
        Round round = {.writer = self, .sorter = sorter, .slices = slices.items + first, .level = level, .head = head};
        if (!wp_parallel_in_order(end - first, self->limits.threads, (WpLoopSteps){sort_piece, write_piece}, &round,
                                  self->deadline, error))
            return false;
        if (end == slices.count) break;
        /* Only one key can make a slice so large, and it ends with that. */
        g_autoptr(WpSorter) finer = wp_sorter_new(self->limits.folder, self->limits.memory / MEMORY_SHARES, 1);
        Overflow overflow = {.sorter = finer, .level = level_after(level, slices.items[end].last_key)};
        if (!wp_sorter_visit(sorter, slices.items[end], add_to_overflow, &overflow, error) ||
            !write_sorted(self, finer, overflow.level, level ? head : slices.items[end].last_key, error))
            return false;
    }
    return true;
}

bool wp_lexicon_write_array(WpCheckedWriter *file, WpSpool *spool, uint64_t *offset, GError **error)
{
    g_autoptr(GBytes) bytes = wp_spool_finish(spool, error);
    if (!bytes || !wp_checked_align(file, sizeof(uint64_t), error)) return false;
    *offset = file->size;
    return wp_checked_write(file, wp_span_of_gbytes(bytes), error);
}

bool wp_term_table_write(WpSorter *terms, WpCheckedWriter *file, WpLexiconFooter *footer, WpBuildLimits limits,
                         const WpDeadline *deadline, GError **error)
{
    const WpSpool spool = {.folder = limits.folder, .allowance = limits.memory / MEMORY_SHARES, .file = -1};
    g_auto(Writer) self = {.file = file,
                           .limits = limits,
                           .deadline = deadline,
                           .pieces = g_aligned_alloc0(limits.threads, sizeof(Piece), _Alignof(Piece)),
                           .heads = spool,
                           .table = spool,
                           .text = spool};
    footer->lists = file->size;
    if (!write_sorted(&self, terms, 0, 0, error)) return false;
    wp_bytes_add(&self.table.bytes, &self.end, sizeof self.end);
    footer->term_count = self.term_count;
    return wp_lexicon_write_array(file, &self.heads, &footer->heads, error) &&
           wp_lexicon_write_array(file, &self.table, &footer->terms, error) &&
           wp_lexicon_write_array(file, &self.text, &footer->text, error);
}
