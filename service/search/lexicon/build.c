#include "search/lexicon/build.h"
#include "base/fold.h"
#include "base/spool.h"
#include "base/text.h"
#include "index/cached_file.h"
#include "index/index.h"
#include "model/phrase.h"
#include "search/lexicon/spelling.h"
#include "search/lexicon/uses.h"

enum { SLICE_USES = 1 << 13, SLICE_BYTES = 1 << 20, SPOOL_BYTES = 1 << 20, TERMS_BETWEEN_CHECKS = 1 << 12 };

/* One term of one name. */
typedef struct {
    WpNameId name;
    uint8_t size;
    char text[];
} TermRecord;

typedef struct {
    WpCheckedWriter *file;
    const WpDeadline *deadline;
    WpSorter *uses, *terms;
    WpLayer layer;
    WpSlices slices;

    pthread_mutex_t mutex;
    pthread_cond_t turn_passed;
    size_t turn; /* the slice whose names are written next */

    WpSpool heads, table, text;
    WpTerm end; /* of the terms so far */
    uint64_t term_count;
    const TermRecord *last;
} Builder;

static void builder_clear(Builder *self)
{
    g_clear_pointer(&self->uses, wp_sorter_free);
    g_clear_pointer(&self->terms, wp_sorter_free);
    wp_vector_clear(&self->slices);
    wp_spool_clear(&self->heads);
    wp_spool_clear(&self->table);
    wp_spool_clear(&self->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Builder, builder_clear)

static bool add_uses(void *context, const WpSegment *segment, unsigned thread, GError **error)
{
    const Builder *self = context;
    return wp_name_uses_add(self->uses, thread, segment, self->layer, error);
}

static WpSpan pair_of(const WpUseRecord *record)
{
    return (WpSpan){record->pair, record->pair_size};
}

/* Appends the name of the first entry, with all the uses that follow it. Returns how many those are. */
static size_t pack_name(WpBytes *out, const WpSortEntry *entries, size_t count, WpNameUses *uses)
{
    const WpSpan pair = pair_of(entries[0].record);
    WpName name = {.pair_size = pair.size};
    for (uses->count = 0; uses->count < count && entries[uses->count].key == entries[0].key;) {
        const WpUseRecord *record = entries[uses->count].record;
        if (!wp_span_equal(pair_of(record), pair)) break;
        name.context |= record->use.context;
        name.notability = MAX(name.notability, record->use.notability);
        name.layers |= 1U << record->use.layer;
        name.is_town |= record->use.is_town;
        wp_vector_push(uses, record->use);
    }
    const size_t taken = uses->count;
    name.top_count = wp_name_uses_group(uses);
    name.use_count = uses->count;
    char *head = memset(wp_bytes_extend(out, wp_name_uses_offset(pair.size)), 0, wp_name_uses_offset(pair.size));
    memcpy(mempcpy(head, &name, sizeof name), pair.data, pair.size);
    wp_bytes_add(out, uses->items, uses->count * sizeof *uses->items);
    return taken;
}

/* What listing the terms of one name needs. */
typedef struct {
    WpSorter *terms;
    unsigned thread;
    WpNameId name;
    WpBytes *scratch;
} Lister;

static bool add_term(const Lister *self, WpSpan word, bool whole, GError **error)
{
    char room[WP_TERM_ROOM];
    const WpSpan text = wp_term_spell(word, whole, room);

    TermRecord *record =
        wp_sorter_add(self->terms, self->thread, wp_term_head(text), offsetof(TermRecord, text) + text.size, error);
    if (!record) return false;
    record->name = self->name;
    record->size = text.size;
    memcpy(record->text, text.data, text.size);
    return true;
}

static bool add_terms(const Lister *self, WpSpan name, GError **error)
{
    WpPhrase phrase;
    wp_phrase_init(&phrase, name, self->scratch);
    if (phrase.count && !add_term(self, wp_phrase_whole(&phrase), true, error)) return false;
    for (unsigned i = 0; i < phrase.count; i++) {
        bool begins = true;
        for (WpSpan rest = wp_phrase_word(&phrase, i); rest.size; wp_letter_take(&rest)) {
            const bool is_unspaced = (uint8_t)*rest.data >= 0x80 && wp_is_unspaced(rest.data);
            if ((begins || is_unspaced) && !add_term(self, rest, false, error)) return false;
            begins = is_unspaced;
        }
    }
    return true;
}

/* Slices are written in their order, so that a name's id does not depend on the threads. */
static bool write_in_turn(Builder *self, size_t slice, WpSpan names, uint64_t *offset, GError **error)
{
    WP_LOCKED(&self->mutex);
    while (self->turn < slice)
        if (wp_deadline_check(self->deadline, error))
            wp_cond_wait_ms(&self->turn_passed, &self->mutex, 50);
        else
            return false;
    self->turn++;
    pthread_cond_broadcast(&self->turn_passed);
    *offset = self->file->size;
    if ((*offset + names.size) / WP_NAME_ALIGNMENT > UINT32_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "the distinct names take over 32 GiB, which is the limit");
    return wp_checked_write(self->file, names, error);
}

static bool write_names(void *context, size_t number, unsigned thread, GError **error)
{
    Builder *self = context;
    const WpSlice slice = self->slices.items[number];
    g_autofree WpSortEntry *entries = wp_sorter_collect(self->uses, slice, NULL);
    g_auto(WpBytes) names = {0};
    g_auto(WpBytes) scratch = {0};
    WP_AUTO_VECTOR WpNameUses uses = {0};
    for (size_t done = 0; done < slice.count;)
        done += pack_name(&names, entries + done, slice.count - done, &uses);
    uint64_t offset;
    if (!write_in_turn(self, number, wp_bytes_span(&names), &offset, error)) return false;
    for (size_t at = 0; at < names.size;) {
        const WpName *name = (const WpName *)(names.data + at);
        const Lister lister = {
            .terms = self->terms, .thread = thread, .name = (offset + at) / WP_NAME_ALIGNMENT, .scratch = &scratch};
        const char *key = (const char *)(name + 1);
        const WpSpan value = wp_span_of_text(key + strlen(key) + 1);
        if (!add_terms(&lister, value, error)) return false;
        for (WpSpan list = value, item; wp_text_next_item(&list, ';', &item) && item.size < value.size;)
            if (!add_terms(&lister, item, error)) return false;
        at += wp_name_uses_offset(name->pair_size) + name->use_count * sizeof(WpNameUse);
    }
    return true;
}

static WpSpan text_of(const TermRecord *record)
{
    return (WpSpan){record->text, record->size};
}

static int compare_terms(const void *left, const void *right)
{
    const TermRecord *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    const int order = wp_term_compare(text_of(a), text_of(b));
    return order ? order : (a->name > b->name) - (a->name < b->name);
}

static bool write_term(void *context, const void *given, GError **error)
{
    Builder *self = context;
    const TermRecord *record = given, *last = self->last;
    self->last = record;
    if (!last || !wp_span_equal(text_of(last), text_of(record))) {
        wp_bytes_add(&self->heads.bytes, &(uint64_t){wp_term_head(text_of(record))}, sizeof(uint64_t));
        wp_bytes_add(&self->table.bytes, &self->end, sizeof self->end);
        wp_bytes_add(&self->text.bytes, record->text, record->size);
        self->end.text += record->size;
        if (++self->term_count % TERMS_BETWEEN_CHECKS == 0 &&
            (!wp_deadline_check(self->deadline, error) || !wp_spool_settle(&self->heads, error) ||
             !wp_spool_settle(&self->table, error) || !wp_spool_settle(&self->text, error)))
            return false;
    } else if (last->name == record->name) {
        return true;
    }
    self->end.names++;
    return wp_checked_write(self->file, (WpSpan){(const char *)&record->name, sizeof record->name}, error);
}

static bool write_spool(WpCheckedWriter *file, WpSpool *spool, uint64_t *offset, GError **error)
{
    g_autoptr(GBytes) bytes = wp_spool_finish(spool, error);
    if (!bytes || !wp_checked_align(file, sizeof(uint64_t), error)) return false;
    *offset = file->size;
    return wp_checked_write(file, wp_span_of_gbytes(bytes), error);
}

bool wp_lexicon_write(void *indexes, WpCheckedWriter *file, WpBuildLimits limits, const WpDeadline *deadline,
                      GError **error)
{
    const char *folder = limits.folder;
    const unsigned threads = limits.threads;
    const WpSpool spool = {.folder = folder, .allowance = SPOOL_BYTES, .file = -1};
    g_auto(Builder) self = {.file = file,
                            .deadline = deadline,
                            .uses = wp_sorter_new(folder, limits.memory, threads),
                            .terms = wp_sorter_new(folder, limits.memory / 2, threads),
                            .mutex = PTHREAD_MUTEX_INITIALIZER,
                            .turn_passed = PTHREAD_COND_INITIALIZER,
                            .heads = spool,
                            .table = spool,
                            .text = spool};
    wp_sorter_order_ties(self.terms, compare_terms);
    for (; self.layer < WP_LAYER_END; self.layer++)
        if (!wp_index_visit(((WpIndex **)indexes)[self.layer], threads, add_uses, &self, deadline, error)) return false;
    if (!wp_sorter_close(self.uses, error)) return false;
    wp_sorter_split(self.uses, WP_SLICE_OF_ALL, SLICE_USES, SLICE_BYTES, &self.slices);
    if (!wp_parallel_for(self.slices.count, threads, write_names, &self, deadline, error)) return false;
    WpLexiconFooter footer = {.name_ids = file->size};
    if (!wp_sorter_merge(self.terms, write_term, &self, error)) return false;
    wp_bytes_add(&self.table.bytes, &self.end, sizeof self.end);
    footer.term_count = self.term_count;
    return write_spool(file, &self.heads, &footer.heads, error) &&
           write_spool(file, &self.table, &footer.terms, error) && write_spool(file, &self.text, &footer.text, error) &&
           wp_checked_align(file, sizeof(uint64_t), error) &&
           wp_checked_write(file, (WpSpan){(const char *)&footer, sizeof footer}, error);
}
