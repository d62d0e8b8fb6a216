/* Answers words as a name or an address. The task in each of these is the question's, within its area. */
#pragma once
#include "search/answer/question.h"
#include "search/rank/ranking.h"

/* Whether it is close enough to the person to be what they are typing. */
bool wp_is_near(const WpTask *task, const WpFound *found);

/* Tries each form but a name with all of the words, which has been tried. */
void wp_find_other_forms(const WpTask *task, WpWordSet words, WpRanking *ranking);

/* Tries one typo and then two, unless the ranking has a good answer. */
void wp_find_typos(const WpQuestion *question, const WpTask *task, WpRanking *ranking);

/* Appends the best to the question's answer, up to so many in all. */
void wp_add_names(const WpQuestion *question, const WpTask *task, WpRanking *names, size_t limit);
