#include "search/lexicon/build.h"
#include "base/fold.h"
#include "base/text.h"
#include "base/threads.h"
#include "index/cached_file.h"
#include "index/index.h"
#include "model/phrase.h"
#include "search/lexicon/spelling.h"
#include "search/lexicon/term_table.h"
#include "search/lexicon/uses.h"

enum { SLICE_USES = 1 << 13, SLICE_BYTES = 1 << 20, PREFETCH_AHEAD = 8 };

/* The names of one slice. */
typedef struct {
    WpBytes bytes;
    uint64_t offset; /* in the file */
} Piece;

typedef struct {
    WpCheckedWriter *file;
    WpSorter *uses, *terms;
    WpLayer layer;
    WpSlices slices;
    Piece *pieces; /* by thread */
} Builder;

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
    return wp_term_table_add(self->terms, self->thread, wp_term_spell(word, whole, room), self->name, error);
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

static bool pack_names(void *context, size_t number, unsigned thread, GError **error G_GNUC_UNUSED)
{
    const Builder *self = context;
    const WpSlice slice = self->slices.items[number];
    g_autofree WpSortEntry *entries = wp_sorter_collect(self->uses, slice, NULL);
    WpBytes names = self->pieces[thread].bytes;
    names.size = 0;
    WP_AUTO_VECTOR WpNameUses uses = {0};
    for (size_t done = 0, fetched = 0; done < slice.count;
         done += pack_name(&names, entries + done, slice.count - done, &uses))
        for (; fetched < MIN(done + PREFETCH_AHEAD, slice.count); fetched++) {
            __builtin_prefetch(entries[fetched].record);
            __builtin_prefetch((const char *)entries[fetched].record + 64);
        }
    self->pieces[thread].bytes = names;
    return true;
}

/* Slices are written in their order, so that a name's id does not depend on the threads. */
static bool write_names(void *context, size_t number G_GNUC_UNUSED, unsigned thread, GError **error)
{
    const Builder *self = context;
    Piece *piece = &self->pieces[thread];
    piece->offset = self->file->size;
    if ((piece->offset + piece->bytes.size) / WP_NAME_ALIGNMENT > UINT32_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "the distinct names take over 32 GiB, which is the limit");
    return wp_checked_write(self->file, wp_bytes_span(&piece->bytes), error);
}

static bool list_terms(void *context, size_t number G_GNUC_UNUSED, unsigned thread, GError **error)
{
    const Builder *self = context;
    const WpSpan names = wp_bytes_span(&self->pieces[thread].bytes);
    const uint64_t offset = self->pieces[thread].offset;
    g_auto(WpBytes) scratch = {0};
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

static bool write_all_names(Builder *self, unsigned threads, const WpDeadline *deadline, GError **error)
{
    if (!wp_sorter_close(self->uses, error)) return false;
    wp_sorter_split(self->uses, WP_SLICE_OF_ALL, SLICE_USES, SLICE_BYTES, &self->slices);
    g_autofree Piece *pieces = self->pieces = g_new0(Piece, threads);
    const bool is_written = wp_parallel_in_order(
        self->slices.count, threads, (WpLoopSteps){pack_names, write_names, list_terms}, self, deadline, error);
    for (unsigned thread = 0; thread < threads; thread++)
        wp_bytes_clear(&pieces[thread].bytes);
    wp_vector_clear(&self->slices);
    wp_sorter_reset(self->uses);
    return is_written;
}

bool wp_lexicon_write(void *context, WpCheckedWriter *file, WpBuildLimits limits, const WpDeadline *deadline,
                      GError **error)
{
    const WpLexiconSource *source = context;
    g_autoptr(WpSorter) uses = source->uses ? NULL : wp_sorter_new(limits.folder, limits.memory / 2, limits.threads);
    g_autoptr(WpSorter) terms = wp_sorter_new(limits.folder, limits.memory / 2, limits.threads);
    Builder self = {.file = file, .uses = uses ? uses : source->uses, .terms = terms};
    for (; uses && self.layer < WP_LAYER_END; self.layer++)
        if (!wp_index_visit(source->indexes[self.layer], limits.threads, add_uses, &self, deadline, error))
            return false;
    return write_all_names(&self, limits.threads, deadline, error) &&
           wp_term_table_write(terms, file, limits, deadline, error);
}
