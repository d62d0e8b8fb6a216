/* UTF-8 as Waypost stores and searches it. */
#pragma once
#include "base/bytes.h"

/* Whether it is valid UTF-8 with no NUL. Other modules call such text clean. */
bool wp_text_is_clean(WpSpan text);

/* Whether it has no character that JSON escapes. */
bool wp_text_is_json_safe(WpSpan text);

/* Appends the text, with U+FFFD for each NUL and each byte that is not UTF-8. */
void wp_text_add_repaired(WpBytes *out, WpSpan text);

/* Without ASCII white space at either end. */
WpSpan wp_text_trim(WpSpan text);

/* Takes the next trimmed item from the front of a list. False once the last was taken. */
bool wp_text_next_item(WpSpan *list, char separator, WpSpan *item);

/* Whether a list that is separated by spaces has this word. */
bool wp_words_contain(const char *words, const char *word);

/* Sorts the texts by their bytes. */
void wp_strv_sort(GStrv texts);

/* Each character in its simple lower case, whatever is around it. */
char *wp_text_lower(const char *text);
