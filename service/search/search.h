/* Finds what a person means by some text: a name, an address, or a kind of place. */
#pragma once
#include "search/request.h"

/* The answers, and what was read from the text. It starts as {0}. */
typedef struct {
    WpFounds found;          /* the best first */
    WpCategories categories; /* if the text was a kind of place */
    WpFound anchor;          /* the place after "near" or "in"; its hit has no batch if there was none */
    bool is_inside;          /* whether that was "in" */
} WpSearchAnswer;

/* Refuses a text as wp_phrase_parse_query does. */
WP_MUST_USE bool wp_search(const WpSearch *search, WpSearchAnswer *answer, GError **error);

void wp_search_answer_clear(WpSearchAnswer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpSearchAnswer, wp_search_answer_clear)

/* The row's name in the language, which may be NULL, or else its own name or brand. NULL if it has none. */
const char *wp_found_name(const WpFound *found, const char *language);
