/* The states of a dataset that were served a moment ago, and so may still be asked for by a `next` link. Edits can
 * make a thousand a second, so only one for each second is kept, and those after it are made again from the log. */
#pragma once

#include "catalog/version.h"

/* A state, and the ones that followed it change by change. */
typedef struct {
    WpVersion *first;
    uint32_t last_change;
    int64_t since_us, until_us;
    bool was_public;
} WpReplacedRun;
/* The oldest comes first. It starts as {0}. */
typedef WP_VECTOR(WpReplacedRun) WpReplaced;

/* Notes that `next`, which may be NULL, has taken the place of a state. */
void wp_replaced_add(WpReplaced *replaced, WpVersion *state, const WpVersion *next, bool was_public, int64_t until_us);
/* Forgets the states whose `until_us` is before `now_us`. */
void wp_replaced_forget(WpReplaced *replaced, int64_t now_us);
/* The state that the labelled one is, or is quickly made from. NULL if there is none. */
WpVersion *wp_replaced_find(const WpReplaced *replaced, const WpLabel *label, bool only_public);
