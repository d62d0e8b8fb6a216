/* Answers one part of the words near or in the place that the other part names. Each is false if there is none. */
#pragma once
#include "search/answer/question.h"
#include "search/parse/kind.h"

/* Reads "WHAT near WHERE" and "WHAT in WHERE". A time or a quality may follow the place. */
bool wp_answer_in_two(const WpQuestion *question, WpCategoryTest test, bool needs_kind);

/* Reads a kind beside the whole name of a place, with no word between them. With `is_inside` that must be a town, as in
 * "pharmacy Vaduz". */
bool wp_answer_beside(const WpQuestion *question, const WpParsedKind *kind, bool is_inside);

/* Reads "WHAT 60.17, 24.94", with or without a word between the two. */
bool wp_answer_at_position(const WpQuestion *question);
