/* Some words of a text, and where their answers must lie. */
#pragma once
#include "search/task.h"

typedef struct WpQuestion {
    WpTask task;
    WpWordSet words;
    const WpFound *area; /* or NULL */
    unsigned doubts;     /* about the place after "near" or "in" */
    bool may_split;      /* it is no part of a text that was split at such a word */
    bool has_tried_typo; /* in a name that has all of the words */
    WpSearchAnswer *answer;
    void (*ask)(struct WpQuestion question); /* answers a part of it in turn */
} WpQuestion;
