/* Reads coordinates in a text. */
#pragma once
#include "geo/box.h"
#include "search/words/typed.h"

/* Whether the words are a latitude and a longitude, with decimals or with signs for degrees. */
bool wp_read_position(const WpTyped *text, WpWordSet words, WpPoint *point);
