/* Builds a version's lexicon with two external sorts: the entries by their order, and then their terms. */
#pragma once
#include "index/index.h"

/* Where the entries come from: a sorter that wp_entries_add has filled, or if that is NULL the indexes. */
typedef struct {
    WpSorter *entries;
    WpIndex *const *indexes;
} WpLexiconSource;

/* A WpContentWriter. Its context is a WpLexiconSource. */
WP_MUST_USE bool wp_lexicon_write(void *source, WpCheckedWriter *file, WpBuildLimits limits, const WpDeadline *deadline,
                                  GError **error);
