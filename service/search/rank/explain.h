/* An answer's name accounts for some words of a text. The others must be its kind, its address or its other names. */
#pragma once
#include "search/task.h"

/* Lowers the answer's fit and adds its doubts by how well it explains the words that are `left`. Its `name` is set. */
void wp_explain(const WpTask *task, WpFound *found, WpWordSet left);
