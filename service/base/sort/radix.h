#pragma once
#include "base/sort/sorter.h"

/* Sorts by key. Equal keys keep their order. */
void wp_radix_sort(WpSortEntry *entries, size_t count);
