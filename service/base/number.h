/* Numbers as text, whatever the locale. */
#pragma once
#include "base/bytes.h"

/* A finite decimal such as -12.5 or 1e-7. No spaces, hexadecimal, nan or inf. */
bool wp_number_parse(WpSpan text, double *value);

/* Digits with an optional sign and point, and nothing else. */
bool wp_number_is_plain(WpSpan text);

/* The order of two plain decimals, as strcmp gives it. It is exact however many digits they have. */
int wp_number_compare(WpSpan left, WpSpan right);

/* The same number as a plain decimal, for a text that wp_number_parse takes. NULL if it is too close to zero for a
 * double, since its exponent could then ask for any number of zeros. */
char *wp_number_to_plain(WpSpan text);

/* A plain decimal taken apart. Neither part has a zero that says nothing, so zero has no digits and is not negative. */
typedef struct {
    bool negative;
    WpSpan whole, fraction;
} WpDecimal;

WpDecimal wp_number_split(WpSpan plain);

/* A count of bytes, such as 4096, 64M, 1.5G or 2GiB. The units are powers of 1024. */
bool wp_number_parse_size(const char *text, uint64_t *bytes);

/* A time such as 30s, 15m, 6h or 1d. */
bool wp_number_parse_duration(const char *text, double *seconds);

/* Writes a finite number so that it reads back the same, and returns `text`. */
const char *wp_number_format(char text[static G_ASCII_DTOSTR_BUF_SIZE], double value);

/* Appends a finite number with the fewest digits that read back the same, as a float if `is_single`. One that is very
 * large or very small may get more. */
void wp_number_add_real(WpBytes *out, double value, bool is_single);

/* Appends value / 10^decimals exactly, without trailing zeros beyond the first decimal. */
void wp_number_add_fixed(WpBytes *out, int64_t value, unsigned decimals);

static inline void wp_number_add_integer(WpBytes *out, int64_t value)
{
    wp_number_add_fixed(out, value, 0);
}
