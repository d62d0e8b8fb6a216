/* Makes rows for the answers that no stored row stands for: a crossing, a postcode, a position, or a house between two
 * others. Every format can then write them as it writes any place. */
#pragma once
#include "search/task.h"

/* Changes such an answer to point to a row that the search's answer holds, and leaves any other as it is. */
void wp_make_row(const WpTask *task, WpFound *found, WpSearchAnswer *answer);
