/* Text as name search compares it. docs/format.md has the rules. Any thread may call. */
#pragma once
#include "base/bytes.h"

/* Appends the folded words of clean text, with one space between them and none around. */
void wp_text_add_folded(WpBytes *out, WpSpan text);

/* Whether the character at the start of valid UTF-8 is of a script that has no spaces between its words. */
bool wp_is_unspaced(const char *character);
