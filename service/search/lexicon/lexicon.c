#include "search/lexicon/lexicon.h"
#include "index/part_file.h"
#include "search/lexicon/build.h"
#include "search/lexicon/entries.h"

void wp_lexicon_file_init(WpCachedFile *cached, WpIndex *const indexes[WP_LAYER_END])
{
    const WpManifest *manifest = wp_index_layer(indexes[0])->manifest;
    *cached = (WpCachedFile){.path = g_build_filename(wp_index_folder(indexes[0]), "lexicon", NULL),
                             .identity = wp_index_identity(manifest->parts, manifest->part_count, 'l'),
                             .mutex = PTHREAD_MUTEX_INITIALIZER};
}

static bool open_file(WpLexicon *lexicon, WpCheckedFile *file, WpIndex *const indexes[WP_LAYER_END],
                      const WpDeadline *deadline)
{
    *lexicon = (WpLexicon){.file = file, .indexes = indexes, .deadline = deadline};
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        lexicon->has_changes |= indexes[layer] && wp_index_changes(indexes[layer]);
    const WpLexiconFooter *footer = file ? WP_CHECKED_FOOTER(file, WpLexiconFooter) : NULL;
    if (footer && footer->level_count <= WP_ENTRY_LEVELS_MAX) lexicon->at = *footer;
    if (footer && footer->level_count > WP_ENTRY_LEVELS_MAX) file->damaged = true;
    return file != NULL;
}

bool wp_lexicon_open(WpLexicon *lexicon, WpCachedFile *cached, WpIndex *const indexes[WP_LAYER_END],
                     const WpDeadline *deadline, GError **error)
{
    return open_file(
        lexicon,
        wp_cached_file_get(cached, wp_lexicon_write, &(WpLexiconSource){.indexes = indexes}, 1, deadline, error),
        indexes, deadline);
}

static bool write_tier(void *context, WpCheckedWriter *file, WpBuildLimits limits, const WpDeadline *deadline,
                       GError **error)
{
    const WpTier *tier = context;
    g_autoptr(WpSorter) entries = wp_sorter_new(limits.folder, limits.memory / 2, limits.threads);
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        WP_FOR_EACH (built, &tier->segments[layer])
            if (!wp_entries_add(entries, 0, &(*built)->builder.segment, layer, error)) return false;
    return wp_lexicon_write(&(WpLexiconSource){.entries = entries}, file, limits, deadline, error);
}

bool wp_lexicon_open_tier(WpLexicon *lexicon, WpTier *tier, WpIndex *const indexes[WP_LAYER_END],
                          const WpDeadline *deadline, GError **error)
{
    const bool is_open =
        open_file(lexicon, wp_cached_file_get(&tier->lexicon, write_tier, tier, 1, deadline, error), indexes, deadline);
    lexicon->is_tier = true;
    return is_open;
}

/* Another row of the cluster stands in for one that is gone. */
static void replace_first(const WpEntry *entry, WpEntryRows *rows)
{
    for (uint32_t i = 0; i < rows->others.count && wp_row_is_gone(rows->gone, rows->first); i++)
        if (wp_entry_has_row(entry, rows->batch, rows->others.rows[i])) rows->first = rows->others.rows[i];
}

bool wp_lexicon_rows(const WpLexicon *lexicon, const WpEntry *entry, WpEntryRows *rows, const WpDeadline *deadline,
                     GError **error)
{
    while (lexicon->next && (uintptr_t)entry - (uintptr_t)lexicon->file->content >= lexicon->file->size)
        lexicon = lexicon->next;
    WpIndex *index = entry->layer < WP_LAYER_END ? lexicon->indexes[entry->layer] : NULL;
    const WpSegment *segment = NULL;
    if (index && wp_index_root(index)) {
        const WpIndexNode *node = wp_index_segment_node(index, entry->segment, deadline, error);
        if (!node || !(segment = wp_index_segment(index, node, deadline, error))) return false;
    }
    if (segment && entry->row < segment->batch.rows) {
        const WpBatch *batch = &segment->batch;
        *rows = (WpEntryRows){.index = index,
                              .batch = batch,
                              .layer = entry->layer,
                              .first = entry->row,
                              .pair = WP_ABSENT,
                              .gone = wp_index_gone(index, entry->segment)};
        if (entry->class < WP_CLASS_STREET) return true;
        WP_FOR_EACH_PAIR (pair, batch, entry->row)
            if (wp_batch_pair_info(batch, pair).known == entry->key) rows->pair = pair;
        rows->others = wp_segment_postings(segment, batch->keys.count, rows->pair);
        replace_first(entry, rows);
        if (rows->pair != WP_ABSENT) return true;
    }
    lexicon->file->damaged = true;
    return wp_fail(error, WP_ERROR_DAMAGED, "the lexicon names a row that is not there");
}

bool wp_lexicon_entry_is_gone(const WpLexicon *lexicon, const WpEntry *entry)
{
    WpEntryRows rows;
    return lexicon->has_changes && entry->layer < WP_LAYER_END &&
           wp_row_is_gone(wp_index_gone(lexicon->indexes[entry->layer], entry->segment), entry->row) &&
           (entry->class < WP_CLASS_STREET ||
            (wp_lexicon_rows(lexicon, entry, &rows, lexicon->deadline, NULL) && wp_row_is_gone(rows.gone, rows.first)));
}
