#include "search/lexicon/lexicon.h"
#include "base/text.h"
#include "index/part_file.h"
#include "search/lexicon/build.h"

void wp_lexicon_file_init(WpCachedFile *cached, WpIndex *const indexes[WP_LAYER_END])
{
    const WpManifest *manifest = wp_index_layer(indexes[0])->manifest;
    *cached = (WpCachedFile){.path = g_build_filename(wp_index_folder(indexes[0]), "lexicon", NULL),
                             .identity = wp_index_identity(manifest->parts, manifest->part_count, 'l'),
                             .mutex = PTHREAD_MUTEX_INITIALIZER};
}

bool wp_lexicon_open(WpLexicon *lexicon, WpCachedFile *cached, WpIndex *const indexes[WP_LAYER_END],
                     const WpDeadline *deadline, GError **error)
{
    *lexicon = (WpLexicon){.file = wp_cached_file_get(cached, wp_lexicon_write, &(WpLexiconSource){.indexes = indexes},
                                                      1, deadline, error),
                           .indexes = indexes};
    const WpLexiconFooter *footer = lexicon->file ? WP_CHECKED_FOOTER(lexicon->file, WpLexiconFooter) : NULL;
    if (footer && footer->level_count <= WP_ENTRY_LEVELS_MAX) lexicon->at = *footer;
    if (footer && footer->level_count > WP_ENTRY_LEVELS_MAX) lexicon->file->damaged = true;
    return lexicon->file != NULL;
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
        *rows = (WpEntryRows){.batch = batch, .layer = entry->layer, .first = entry->row, .pair = WP_ABSENT};
        if (entry->class < WP_CLASS_STREET) return true;
        WP_FOR_EACH_PAIR (pair, batch, entry->row)
            if (wp_batch_pair_info(batch, pair).known == entry->key) rows->pair = pair;
        rows->others = wp_segment_postings(segment, batch->keys.count, rows->pair);
        if (rows->pair != WP_ABSENT) return true;
    }
    lexicon->file->damaged = true;
    return wp_fail(error, WP_ERROR_DAMAGED, "the lexicon names a row that is not there");
}
