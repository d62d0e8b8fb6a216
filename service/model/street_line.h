/* Tells the house number from the street in one line of an address. */
#pragma once
#include "base/bytes.h"

/* The country's code says on which side the number stands. False unless the line is plainly those two and no more,
 * since a wrong number would be worse than none. */
bool wp_street_line_split(WpSpan line, WpSpan country, WpSpan *street, WpSpan *number);
