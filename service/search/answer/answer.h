/* Decides how to read some words: as a name or an address, as a kind of place, or as either of those near or in another
 * place. */
#pragma once
#include "search/task.h"

void wp_answer_words(WpTask task, WpWordSet words, WpSearchAnswer *answer);
