/* Reads a version's lexicon. Where that is damaged, it gives nothing and marks the file, so the caller must look at the
 * mark before it trusts what it found. */
#pragma once
#include "index/cached_file.h"
#include "index/index.h"
#include "model/filter.h"
#include "search/lexicon/format.h"

/* An open lexicon. */
typedef struct {
    WpCheckedFile *file;
    WpLexiconFooter at;
} WpLexicon;

/* Names the file of the version that has these indexes, and reads nothing yet. */
void wp_lexicon_file_init(WpCachedFile *cached, WpIndex *const indexes[WP_LAYER_END]);

/* Builds the file first, if it is missing or damaged. */
WP_MUST_USE bool wp_lexicon_open(WpLexicon *lexicon, WpCachedFile *cached, WpIndex *const indexes[WP_LAYER_END],
                                 const WpDeadline *deadline, GError **error);

/* NULL for damage, like the next. */
const WpName *wp_lexicon_name(const WpLexicon *lexicon, WpNameId id);
WpSpan wp_lexicon_pair(const WpLexicon *lexicon, const WpName *name);

/* The members of one of a name's groups, or with no group the uses that are in none. They are none for damage. */
typedef struct {
    const WpNameUse *items;
    size_t count;
} WpUseList;
WpUseList wp_lexicon_uses(const WpLexicon *lexicon, const WpName *name, const WpNameUse *group);

/* The rows that a use stands for, in *segment. They are none if the filter rules out the segment's box. */
WP_MUST_USE bool wp_name_use_rows(WpIndex *const indexes[WP_LAYER_END], const WpNameUse *use, WpSpan pair,
                                  const WpFilter *filter, const WpSegment **segment, WpPostings *rows,
                                  const WpDeadline *deadline, GError **error);
