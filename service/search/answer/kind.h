/* Answers words as a kind of place. `for_names` is the question's task, within its area. */
#pragma once
#include "search/answer/question.h"
#include "search/parse/kind.h"

/* Appends the nearest places of the kind. */
void wp_add_kind(const WpQuestion *question, const WpParsedKind *kind);

/* Answers words that all belong to a kind. They may still be a name, or the start of one. */
void wp_answer_kind(const WpQuestion *question, const WpTask *for_names, const WpParsedKind *kind);

/* Answers a name with a quality or a time, as in "Lidl open now". False if the words are not that. */
bool wp_answer_narrowed_name(const WpQuestion *question, const WpTask *for_names, WpParsedKind kind);
