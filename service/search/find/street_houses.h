/* Finds a typed number among the houses of one street, and offers them to the query's ranking. */
#pragma once
#include "search/find/name_query.h"
#include "search/rank/row_fit.h"

/* A street whose name fits. */
typedef struct {
    const WpNameQuery *query;
    const WpEntry *entry;
    const WpEntryRows *rows;
    WpRowFit fit;
    WpWordSet number;   /* the words that it may have */
    bool must_be_whole; /* all of those are the number */
} WpStreet;

/* For an entry of the houses that name the street. */
void wp_find_listed_houses(const WpStreet *street);

/* For an entry of its ways. This also finds the houses that name no street, or name it in another language, and those
 * between two that are mapped. */
void wp_find_houses_beside(const WpStreet *street);
