/* Which tags are the names of a place. */
#pragma once
#include <stdbool.h>

/* How surely a tag with this key is what people call the place, from 0, for one that is no name, to 1. */
float wp_name_key_weight(const char *key);

/* Whether the text is a language code such as fi, pt-BR or zh_pinyin. */
bool wp_is_language(const char *text);
