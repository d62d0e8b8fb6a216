/* Names of other scripts in Latin letters. */
#pragma once
#include "base/bytes.h"

/* Appends folded text in Latin letters, with i for each y and j, since people differ on those. False if that gives
 * nothing new, and then nothing is appended. */
bool wp_romanize(WpBytes *out, WpSpan folded);

/* Each letter's spelling, by its code. cmake/pack_romanization.c writes the table. */
enum { WP_ROMANIZED_END = 0xd800 };
extern const char wp_romanizations[WP_ROMANIZED_END][8];
