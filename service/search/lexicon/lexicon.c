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
                                                      1, deadline, error)};
    const WpLexiconFooter *footer = lexicon->file ? WP_CHECKED_FOOTER(lexicon->file, WpLexiconFooter) : NULL;
    if (footer) lexicon->at = *footer;
    return lexicon->file != NULL;
}

static uint64_t offset_of(const WpLexicon *lexicon, const WpName *name)
{
    return (const char *)name - lexicon->file->content;
}

const WpName *wp_lexicon_name(const WpLexicon *lexicon, WpNameId id)
{
    return WP_CHECKED_ARRAY(lexicon->file, WpName, (uint64_t)id * WP_NAME_ALIGNMENT, 1);
}

WpSpan wp_lexicon_pair(const WpLexicon *lexicon, const WpName *name)
{
    const WpSpan pair = {wp_checked_read(lexicon->file, offset_of(lexicon, name) + sizeof *name, name->pair_size),
                         name->pair_size};
    const size_t key_size = pair.data ? strnlen(pair.data, pair.size) : 0;
    if (pair.data && key_size + 2 <= pair.size && !pair.data[pair.size - 1] &&
        wp_text_is_clean((WpSpan){pair.data + key_size + 1, pair.size - key_size - 2}))
        return pair;
    lexicon->file->damaged = true;
    return (WpSpan){0};
}

WpUseList wp_lexicon_uses(const WpLexicon *lexicon, const WpName *name, const WpNameUse *group)
{
    const uint64_t first = group ? group->first_member : (uint32_t)(name->use_count - name->top_count),
                   count = group ? group->member_count : name->top_count,
                   offset = offset_of(lexicon, name) + wp_name_uses_offset(name->pair_size) + first * sizeof *group;
    const WpNameUse *uses = WP_CHECKED_ARRAY(lexicon->file, WpNameUse, offset, count);
    /* A group that held itself would never end. */
    if (uses && (!group || uses + count <= group)) return (WpUseList){uses, count};
    lexicon->file->damaged = true;
    return (WpUseList){0};
}

bool wp_name_use_rows(WpIndex *const indexes[WP_LAYER_END], const WpNameUse *use, WpSpan pair, const WpFilter *filter,
                      const WpSegment **segment, WpPostings *rows, const WpDeadline *deadline, GError **error)
{
    WpIndex *index = indexes[use->layer % WP_LAYER_END];
    const WpIndexNode *node = wp_index_segment_node(index, use->segment, deadline, error);
    *rows = (WpPostings){0};
    if (!node || (filter && wp_filter_excludes(filter, node->bounds.box))) return node != NULL;
    if ((*segment = wp_index_segment(index, node, deadline, error))) *rows = wp_segment_pair_rows(*segment, pair);
    return *segment != NULL;
}
