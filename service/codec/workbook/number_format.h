/* The number formats of a workbook (ECMA-376, 18.8.31) that change what a cell says: those with a time of day, and
 * those that pad a code with zeros. It is pure logic. */
#pragma once
#include "base/bytes.h"

/* Appends the number as the format shows it, with English names of months and days. It returns false, and appends
 * nothing, for any other format, and for a number that the format does not suit. Days count from 1900 unless
 * `from_1904`. */
bool wp_number_format_apply(const char *code, double number, bool from_1904, WpBytes *out);
