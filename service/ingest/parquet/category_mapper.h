/* Finds the OSM tags that stand for another source's category, by its English name. */
#pragma once
#include "search/words/vocabulary.h"

/* One thread's state. It starts as {0}. */
typedef struct {
    WpVocabulary vocabulary;
    GHashTable *table, *cache;
} WpCategoryMapper;

WP_MUST_USE bool wp_category_mapper_open(WpCategoryMapper *finder, const WpDeadline *deadline, GError **error);
void wp_category_mapper_clear(WpCategoryMapper *finder);

/* `names` has a category and then those above it, with a line feed after each. Gives the packed tags of the first that
 * is known, or none. They last until the next call. */
WpSpan wp_category_mapper_tags(WpCategoryMapper *finder, const char *names);
