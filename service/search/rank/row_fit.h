/* How well typed words fit the names of a row. */
#pragma once
#include "search/rank/doubts.h"
#include "search/request.h"
#include "search/words/name_fit.h"

/* The best of a row's names. */
typedef struct {
    WpWordSet words; /* none if no name fits */
    float score;
    unsigned doubts;
    bool in_order;
} WpRowFit;

/* `allowed` is as for wp_name_fit. */
WpRowFit wp_row_fit(const WpTyped *text, WpWordSet available, const WpFound *row, unsigned allowed);

/* The same for one text, such as the street or the city of an address. */
WpRowFit wp_text_fit(const WpTyped *text, WpWordSet available, WpSpan value, unsigned allowed);

/* Those of the words that tell what kind of place the row is. */
WpWordSet wp_row_kind_words(const WpTyped *text, WpWordSet words, const WpHit *row, WpEvidence least);
