/* Builds a version's lexicon with two external sorts: the uses by their names, and then the names by their terms. */
#pragma once
#include "index/index.h"

/* Where the uses come from: a sorter that wp_name_uses_add has filled, or if that is NULL the indexes. */
typedef struct {
    WpSorter *uses;
    WpIndex *const *indexes;
} WpLexiconSource;

/* A WpContentWriter. Its context is a WpLexiconSource. */
WP_MUST_USE bool wp_lexicon_write(void *source, WpCheckedWriter *file, WpBuildLimits limits, const WpDeadline *deadline,
                                  GError **error);
