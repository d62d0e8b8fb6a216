#include "base/number.h"
#include <float.h>
#include <math.h>

/* Up to 15 digits and their power of ten are both exact as doubles, so the quotient is rounded as strtod rounds. */
static bool parse_short(WpSpan text, double *value)
{
    enum { DIGITS_MAX = 15 };
    const bool is_negative = text.size && text.data[0] == '-';
    int64_t whole = 0, scale = 0;
    unsigned digits = 0;
    for (size_t i = is_negative; i < text.size; i++) {
        if (text.data[i] == '.' && !scale) {
            scale = 1;
            continue;
        }
        if (!g_ascii_isdigit(text.data[i]) || ++digits > DIGITS_MAX) return false;
        whole = 10 * whole + (text.data[i] - '0');
        scale *= 10;
    }
    if (digits) *value = (is_negative ? -(double)whole : (double)whole) / (double)MAX(scale, 1);
    return digits;
}

bool wp_number_parse(WpSpan text, double *value)
{
    if (parse_short(text, value)) return true;
    char copy[64], *end = NULL;
    if (text.size == 0 || text.size >= sizeof copy) return false;
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    if (strspn(copy, "0123456789+-.eE") != text.size) return false;
    const double parsed = g_ascii_strtod(copy, &end);
    if (*end || !isfinite(parsed)) return false;
    *value = parsed;
    return true;
}

bool wp_number_is_plain(WpSpan text)
{
    size_t digits = 0, points = 0;
    for (size_t i = text.size && (text.data[0] == '+' || text.data[0] == '-'); i < text.size; i++) {
        if (text.data[i] != '.' && !g_ascii_isdigit(text.data[i])) return false;
        ++*(text.data[i] == '.' ? &points : &digits);
    }
    return digits && points <= 1;
}

WpDecimal wp_number_split(WpSpan plain)
{
    const bool has_minus = plain.data[0] == '-';
    WpSpan whole = wp_span_after(plain, has_minus || plain.data[0] == '+'), fraction = {whole.data, 0};
    const char *point = memchr(whole.data, '.', whole.size);
    if (point) {
        fraction = wp_span_after(whole, point + 1 - whole.data);
        whole.size = point - whole.data;
    }
    while (whole.size && whole.data[0] == '0')
        whole = wp_span_after(whole, 1);
    while (fraction.size && fraction.data[fraction.size - 1] == '0')
        fraction.size--;
    return (WpDecimal){.negative = has_minus && (whole.size || fraction.size), .whole = whole, .fraction = fraction};
}

static int compare_sizes(size_t left, size_t right)
{
    return (left > right) - (left < right);
}

static int compare_magnitudes(const WpDecimal *left, const WpDecimal *right)
{
    int order = compare_sizes(left->whole.size, right->whole.size);
    if (!order) order = memcmp(left->whole.data, right->whole.data, left->whole.size);
    if (!order)
        order = memcmp(left->fraction.data, right->fraction.data, MIN(left->fraction.size, right->fraction.size));
    if (!order) order = compare_sizes(left->fraction.size, right->fraction.size);
    return order;
}

int wp_number_compare(WpSpan left, WpSpan right)
{
    const WpDecimal a = wp_number_split(left), b = wp_number_split(right);
    if (a.negative != b.negative) return a.negative ? -1 : 1;
    return a.negative ? compare_magnitudes(&b, &a) : compare_magnitudes(&a, &b);
}

char *wp_number_to_plain(WpSpan text)
{
    g_autofree char *copy = g_strndup(text.data, text.size);
    const size_t mantissa_size = strcspn(copy, "eE");
    const WpDecimal mantissa = wp_number_split((WpSpan){copy, mantissa_size});
    if (!mantissa.whole.size && !mantissa.fraction.size) return g_strdup("0");
    if (g_ascii_strtod(copy, NULL) == 0) return NULL;
    GString *plain = g_string_new_len(mantissa.whole.data, (gssize)mantissa.whole.size);
    g_string_append_len(plain, mantissa.fraction.data, (gssize)mantissa.fraction.size);
    gssize point = (gssize)mantissa.whole.size;
    if (copy[mantissa_size]) point += g_ascii_strtoll(copy + mantissa_size + 1, NULL, 10);
    for (; point < 0; point++)
        g_string_prepend_c(plain, '0');
    while ((gssize)plain->len < point)
        g_string_append_c(plain, '0');
    g_string_insert_c(plain, point, '.');
    if (mantissa.negative) g_string_prepend_c(plain, '-');
    return g_string_free(plain, FALSE);
}

bool wp_number_parse_size(const char *text, uint64_t *bytes)
{
    static const char units[] = "KMGT";
    const size_t digits = strspn(text, "0123456789.");
    double value;
    if (!wp_number_parse((WpSpan){text, digits}, &value)) return false;
    const char *rest = text + digits, *unit = *rest ? strchr(units, g_ascii_toupper(*rest)) : NULL;
    if (unit) {
        value = ldexp(value, 10 * (int)(unit - units + 1));
        rest += rest[1] == 'i' ? 2 : 1;
    }
    if ((*rest && g_ascii_strcasecmp(rest, "B") != 0) || value > 0x1p60) return false;
    *bytes = (uint64_t)value;
    return true;
}

const char *wp_number_format(char text[static G_ASCII_DTOSTR_BUF_SIZE], double value)
{
    /* Seventeen digits always read back the same, but fifteen mostly do and look as people wrote them. */
    g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", value);
    return g_ascii_strtod(text, NULL) == value ? text : g_ascii_dtostr(text, G_ASCII_DTOSTR_BUF_SIZE, value);
}

/* Writes so many of the last digits, two at a time, to end before `at`. Returns where they begin. */
static inline char *put_digits(char *at, uint64_t *rest, unsigned count)
{
    static const char pairs[] =
        "00010203040506070809101112131415161718192021222324252627282930313233343536373839404142434445464748495051525354"
        "555657585960616263646566676869707172737475767778798081828384858687888990919293949596979899";
    for (; count >= 2; count -= 2, *rest /= 100)
        memcpy(at -= 2, pairs + *rest % 100 * 2, 2);
    if (count) *--at = (char)('0' + *rest % 10);
    if (count) *rest /= 10;
    return at;
}

void wp_number_add_fixed(WpBytes *out, int64_t value, unsigned decimals)
{
    enum { ROOM = 32 };
    char digits[2 * ROOM], *end = digits + ROOM;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    char *at = put_digits(end, &rest, decimals);
    while (end > at + 1 && end[-1] == '0')
        end--;
    if (decimals) *--at = '.';
    while (rest >= 100)
        at = put_digits(at, &rest, 2);
    at = rest >= 10 ? put_digits(at, &rest, 2) : put_digits(at, &rest, 1);
    if (value < 0) *--at = '-';
    /* A copy of a fixed size needs no call. */
    memcpy(wp_bytes_reserve(out, ROOM), at, ROOM);
    out->size += end - at;
}

bool wp_number_parse_duration(const char *text, double *seconds)
{
    static const char units[] = "smhd";
    const size_t size = strlen(text);
    const char *unit = size ? strchr(units, text[size - 1]) : NULL;
    if (!unit || !wp_number_parse((WpSpan){text, size - 1}, seconds)) return false;
    *seconds *= (const double[]){1, 60, 3600, 86400}[unit - units];
    return *seconds >= 0 && *seconds <= INT32_MAX;
}

/* printf takes a microsecond for this. With a value of m / 2^shift, the usual ones need only exact integers. */
void wp_number_add_real(WpBytes *out, double value, bool is_single)
{
    enum { FIRST_DECIMALS_MAX = 15, DECIMALS_MAX = 22, SHIFT_MAX = 100 };
    static const uint64_t powers_of_ten[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                             1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const int bits = is_single ? FLT_MANT_DIG : DBL_MANT_DIG;
    int exponent;
    unsigned __int128 scaled = (uint64_t)(frexp(fabs(value), &exponent) * (double)((uint64_t)1 << bits)), unit = 1;
    const int shift = bits - exponent;
    /* The neighbour below a power of two is half as far away. */
    const unsigned closeness = scaled == (uint64_t)1 << (bits - 1) ? 4 : 2;
    /* A shorter form is these digits less the zeros at their end, so the search starts here. The factor is log10(2). */
    const int sure_digits = is_single ? FLT_DIG : DBL_DIG, whole_digits = (exponent * 1233 >> 12) + 1;
    unsigned decimals = value == trunc(value) ? 0 : CLAMP(sure_digits - whole_digits, 1, FIRST_DECIMALS_MAX);
    unit = powers_of_ten[decimals];
    for (scaled *= unit; shift > 0 && shift <= SHIFT_MAX && decimals <= DECIMALS_MAX;
         decimals++, scaled *= 10, unit *= 10) {
        const unsigned __int128 digits = (scaled + ((unsigned __int128)1 << (shift - 1))) >> shift,
                                back = digits << shift;
        if ((back > scaled ? back - scaled : scaled - back) * closeness >= unit) continue;
        wp_number_add_fixed(out, value < 0 ? -(int64_t)digits : (int64_t)digits, decimals);
        return;
    }
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    wp_bytes_add_text(out,
                      is_single ? g_ascii_formatd(text, sizeof text, "%.9g", value) : wp_number_format(text, value));
}
