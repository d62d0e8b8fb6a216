/* Compares the towns, postcodes, states and countries of a text with those of an answer. */
#pragma once
#include "search/task.h"

/* The words that an answer's name does not explain, while they are explained one by one. Each step changes the answer's
 * fit and doubts. */
typedef struct {
    const WpTask *task;
    const WpTyped *text;
    WpFound *found;
    WpWordSet left;
    WpKnownTags tags;
    WpReverse around; /* once it is needed */
    bool town_agrees, postcode_agrees;
} WpAccount;

/* Takes those of the words that are still left, and returns them. If there are any, the loss and the doubts apply. */
static inline WpWordSet wp_account_take(WpAccount *account, WpWordSet words, float loss, unsigned doubts)
{
    words &= account->left;
    account->left &= ~words;
    account->found->fit -= words ? loss : 0;
    account->found->doubts |= words ? doubts : 0;
    return words;
}

/* Takes the words that name an area around the answer, and the postcode whether or not it agrees. */
void wp_account_for_areas(WpAccount *account);

/* Takes those that stand where a town, a state or a country would, once nothing else has explained them. */
void wp_account_for_other_areas(WpAccount *account);
