/* How Latin letters are spelt in ASCII. cmake/pack_latin.c writes the table, which is in order of the letters. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* A letter such as ħ, and its spelling in lower case with a 0 after it. A letter that has none stands for itself. */
typedef struct {
    uint16_t letter, spelling[7];
} WpLatinLetter;

extern const WpLatinLetter wp_latin_letters[];
extern const size_t wp_latin_letter_count;
