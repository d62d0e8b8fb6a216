#include "codec/parquet/value_text.h"
#include "base/number.h"
#include "base/text.h"
#include <math.h>
#include <time.h>

enum { DAY_S = 86400, JULIAN_DAY_OF_1970 = 2440588, DECIMAL_BYTES_MAX = 32 };
#define SECONDS_MAX ((int64_t)1 << 55) /* the year of a later time may not fit an int */

static int64_t integer_of(WpSpan value)
{
    return value.size == 4 ? (int32_t)wp_load_u32(value.data) : (int64_t)wp_load_u64(value.data);
}

double wp_value_real(const WpParquetField *field, WpSpan value)
{
    float single;
    double number = NAN;
    if (field->type == WP_PARQUET_DOUBLE) memcpy(&number, value.data, sizeof number);
    return field->type == WP_PARQUET_FLOAT ? *(float *)memcpy(&single, value.data, sizeof single) : number;
}

static double float16_value(WpSpan value)
{
    const unsigned bits = wp_load_u32((const char[4]){value.data[0], value.data[1]}), exponent = bits >> 10 & 31,
                   fraction = bits & 1023;
    const double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                        : exponent     ? ldexp(1024 + fraction, (int)exponent - 25)
                                       : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static bool add_real(WpBytes *out, double number, bool is_single)
{
    if (isfinite(number))
        wp_number_add_real(out, number, is_single);
    else
        wp_bytes_add_text(out, isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
    return isfinite(number);
}

static void add_hex(WpBytes *out, WpSpan value, bool is_uuid)
{
    for (size_t i = 0; i < value.size; i++) {
        if (is_uuid && i >= 4 && i <= 10 && i % 2 == 0) wp_bytes_add_byte(out, '-');
        wp_bytes_add_byte(out, "0123456789abcdef"[(uint8_t)value.data[i] >> 4]);
        wp_bytes_add_byte(out, "0123456789abcdef"[value.data[i] & 15]);
    }
}

/* The bytes are in two's complement, with the highest first. */
static void add_decimal(WpBytes *out, WpSpan value, unsigned decimals)
{
    uint8_t size[DECIMAL_BYTES_MAX];
    const bool is_negative = value.data[0] & 0x80;
    for (unsigned i = value.size, carry = is_negative; i--; carry >>= 8)
        size[i] = carry += (uint8_t)(is_negative ? ~value.data[i] : value.data[i]);
    char digits[3 * DECIMAL_BYTES_MAX];
    size_t count = 0;
    for (bool has_more = true; has_more || count <= decimals;) {
        unsigned rest = 0;
        has_more = false;
        for (size_t i = 0; i < value.size; i++) {
            rest = rest << 8 | size[i];
            has_more |= (size[i] = rest / 10) != 0;
            rest %= 10;
        }
        digits[count++] = (char)('0' + rest);
    }
    if (is_negative) wp_bytes_add_byte(out, '-');
    while (count--) {
        wp_bytes_add_byte(out, digits[count]);
        if (count && count == decimals) wp_bytes_add_byte(out, '.');
    }
}

/* `units` are added to the seconds, and have so many decimals. */
static void add_time(WpBytes *out, WpFieldMeaning meaning, int64_t seconds, int64_t units, unsigned decimals)
{
    const int64_t per_second = decimals == 9   ? 1000000000
                               : decimals == 6 ? 1000000
                               : decimals      ? 1000
                                               : 1,
                  fraction = (units % per_second + per_second) % per_second;
    const time_t whole = seconds + units / per_second - (units % per_second < 0);
    struct tm time;
    gmtime_r(&(time_t){CLAMP(whole, -SECONDS_MAX, SECONDS_MAX)}, &time);
    if (meaning != WP_FIELD_TIME)
        wp_bytes_printf(out, "%04d-%02d-%02d", time.tm_year + 1900, time.tm_mon + 1, time.tm_mday);
    if (meaning == WP_FIELD_DATE) return;
    wp_bytes_printf(out, "%s%02d:%02d:%02d", meaning == WP_FIELD_TIME ? "" : "T", time.tm_hour, time.tm_min,
                    time.tm_sec);
    if (fraction) wp_bytes_printf(out, ".%0*" G_GINT64_FORMAT, (int)decimals, fraction);
}

/* Spark counts microseconds from the Julian epoch and lets them wrap around, so the way back must wrap too. */
static void add_julian_time(WpBytes *out, WpSpan value)
{
    const int64_t day = (int32_t)wp_load_u32(value.data + 8), nanoseconds = integer_of(value),
                  microseconds =
                      (int64_t)((uint64_t)(day - JULIAN_DAY_OF_1970) * DAY_S * G_USEC_PER_SEC + nanoseconds / 1000);
    add_time(out, WP_FIELD_TIMESTAMP, microseconds / G_USEC_PER_SEC,
             microseconds % G_USEC_PER_SEC * 1000 + nanoseconds % 1000, 9);
}

static bool add_plain(WpBytes *out, const WpParquetField *field, WpSpan value)
{
    switch (field->type) {
    case WP_PARQUET_BOOLEAN:
        wp_bytes_add_text(out, *value.data ? "true" : "false");
        return true;
    case WP_PARQUET_INT32:
    case WP_PARQUET_INT64:
        wp_number_add_integer(out, integer_of(value));
        return true;
    case WP_PARQUET_INT96:
        add_julian_time(out, value);
        return false;
    case WP_PARQUET_FLOAT:
    case WP_PARQUET_DOUBLE:
        return add_real(out, wp_value_real(field, value), field->type == WP_PARQUET_FLOAT);
    default:
        add_hex(out, value, false);
        return false;
    }
}

/* Older writers do not mark their texts. */
bool wp_value_is_clean_text(const WpParquetField *field, WpSpan value)
{
    return (field->meaning == WP_FIELD_TEXT ||
            (field->meaning == WP_FIELD_PLAIN && field->type == WP_PARQUET_BYTE_ARRAY)) &&
           wp_text_is_clean(value);
}

bool wp_value_add_text(WpBytes *out, const WpParquetField *field, WpSpan value)
{
    if (wp_value_is_clean_text(field, value)) {
        wp_bytes_add(out, value.data, value.size);
        return false;
    }
    uint64_t swapped;
    switch (field->meaning) {
    case WP_FIELD_TEXT:
        wp_text_add_repaired(out, value);
        return false;
    case WP_FIELD_UNSIGNED:
        wp_bytes_printf(out, "%" G_GUINT64_FORMAT, value.size == 4 ? wp_load_u32(value.data) : wp_load_u64(value.data));
        return true;
    case WP_FIELD_DECIMAL:
        if (field->type < WP_PARQUET_BYTE_ARRAY) {
            swapped = __builtin_bswap64(integer_of(value));
            value = (WpSpan){(const char *)&swapped, sizeof swapped};
        }
        if (!value.size || value.size > DECIMAL_BYTES_MAX) return add_plain(out, field, value);
        add_decimal(out, value, field->decimals);
        return true;
    case WP_FIELD_DATE:
        add_time(out, WP_FIELD_DATE, (int64_t)(int32_t)integer_of(value) * DAY_S, 0, 0);
        return false;
    case WP_FIELD_TIME:
    case WP_FIELD_TIMESTAMP:
        add_time(out, field->meaning, 0, integer_of(value), field->decimals);
        if (field->is_utc && field->meaning == WP_FIELD_TIMESTAMP) wp_bytes_add_byte(out, 'Z');
        return false;
    case WP_FIELD_UUID:
        add_hex(out, value, true);
        return false;
    case WP_FIELD_FLOAT16:
        return add_real(out, float16_value(value), false);
    default:
        return add_plain(out, field, value);
    }
}
