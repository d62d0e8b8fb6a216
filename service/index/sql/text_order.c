/* SQLite sorts a tag's values as text, which is right for names and puts 9 after 100. Only the data can tell which of
 * those a tag holds, so the values that a statement reads of each sorted tag are tallied. */
#include "index/sql/private.h"

enum { UNIT_BYTES_MAX = 3, NUMERIC_ONE_IN = 10 };

uint32_t wp_sql_key_bit(WpSqlOrder *order, const char *key)
{
    unsigned index = 0;
    while (index < order->key_count && !g_str_equal(order->tags[index].key, key))
        index++;
    if (index == WP_SQL_KEYS_MAX) return WP_SQL_UNKNOWN_KEY;
    if (index == order->key_count) order->tags[order->key_count++].key = g_strdup(key);
    return 1U << index;
}

void wp_sql_note_ordering(WpSqlOrder *order, uint32_t keys)
{
    if (keys) wp_vector_push(&order->orderings, keys);
    order->ordered_keys |= keys;
}

/* Numbers are in the same order as their texts if they have no sign and equally many whole digits, as postcodes do. So
 * this gives a bit for the count of those digits, every bit for a sign, and 0 for what is no number. A short unit or
 * letter may follow, as in "12 m" and "12a". */
static uint64_t width_bits(const char *text)
{
    const bool has_sign = *text == '-' || *text == '+';
    const char *digits = text + has_sign;
    const size_t whole = strspn(digits, G_CSET_DIGITS);
    const char *rest = digits + whole;
    const size_t fraction = *rest == '.' ? strspn(rest + 1, G_CSET_DIGITS) : 0;
    if (!whole && !fraction) return 0;
    if (*rest == '.') rest += 1 + fraction;
    if (*rest == ' ') rest++;
    if (strnlen(rest, UNIT_BYTES_MAX + 1) > UNIT_BYTES_MAX || strpbrk(rest, G_CSET_DIGITS)) return 0;
    return has_sign || whole >= 64 ? UINT64_MAX : UINT64_C(1) << whole;
}

void wp_sql_tally_row(WpSqlOrder *order, const WpBatch *batch, uint32_t row)
{
    for (unsigned index = 0; index < order->key_count; index++) {
        WpSqlTagTally *tag = &order->tags[index];
        const char *value = order->ordered_keys >> index & 1 ? wp_batch_text(batch, row, tag->key) : NULL;
        if (!value) continue;
        const uint64_t widths = width_bits(value);
        tag->values++;
        tag->numbers += widths != 0;
        tag->widths |= widths;
    }
}

/* The key of a tag whose numbers this ordering could have put in the wrong order, or NULL. A few numbers among names
 * do not make a tag numeric. */
static const char *find_misordered(const WpSqlOrder *order, uint32_t keys)
{
    const char *numeric = NULL;
    uint64_t numbers = 0, widths = 0;
    for (unsigned index = 0; index < order->key_count; index++) {
        const WpSqlTagTally *tag = &order->tags[index];
        if (!(keys >> index & 1) || !tag->numbers || tag->numbers * NUMERIC_ONE_IN < tag->values) continue;
        numeric = tag->key;
        numbers += tag->numbers;
        widths |= tag->widths;
    }
    const bool has_several_widths = widths & (widths - 1);
    return numbers > 1 && has_several_widths ? numeric : NULL;
}

bool wp_sql_check_order(const WpSqlOrder *order, GError **error)
{
    const char *key = order->ordered_keys & WP_SQL_UNKNOWN_KEY ? "KEY" : NULL;
    for (size_t i = 0; !key && i < order->orderings.count; i++)
        key = find_misordered(order, order->orderings.items[i]);
    if (!key) return true;
    g_autofree char *shown = g_utf8_make_valid(key, -1);
    return wp_fail(error, WP_ERROR_INVALID,
                   "sql: a tag's value is text, in which 9 comes after 100. To order it as a number, write "
                   "CAST(tags ->> '%s' AS REAL); to order it as text, write CAST(tags ->> '%s' AS TEXT)",
                   shown, shown);
}

void wp_sql_order_clear(WpSqlOrder *order)
{
    for (unsigned index = 0; index < order->key_count; index++)
        g_free(order->tags[index].key);
    wp_vector_clear(&order->orderings);
}
