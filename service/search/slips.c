#include "search/slips.h"

bool wp_slip_table_init(WpSlipTable *table, WpSpan typed, unsigned most)
{
    bool is_number = true;
    for (table->count = 0; typed.size && table->count < WP_SLIP_LETTERS_MAX; table->count++) {
        is_number &= g_ascii_isdigit(*typed.data);
        table->letters[table->count] = wp_letter_take(&typed);
    }
    for (unsigned i = 0; i <= table->count; i++)
        table->rows[0][i] = i;
    table->least[0] = 0;
    table->most = MIN(most, wp_slips_allowed(table->count + 1));
    return !typed.size && !is_number && table->most;
}

bool wp_slip_table_step(WpSlipTable *table, unsigned position, uint32_t letter)
{
    const uint8_t *above = table->rows[position];
    uint8_t *row = table->rows[position + 1], least = position + 1;
    table->other[position] = letter;
    /* Cells farther from the diagonal have too many slips, so those beside this band only need to say so. */
    const unsigned first = position > table->most ? position + 1 - table->most : 1,
                   last = MIN(position + 1 + table->most, table->count);
    row[first - 1] = first == 1 ? least : table->most + 1;
    for (unsigned i = first; i <= last; i++) {
        row[i] = MIN(MIN(above[i], row[i - 1]) + 1, above[i - 1] + (table->letters[i - 1] != letter));
        if (i > 1 && position && table->letters[i - 2] == letter && table->letters[i - 1] == table->other[position - 1])
            row[i] = MIN(row[i], table->rows[position - 1][i - 2] + 1);
        least = MIN(least, row[i]);
    }
    row[last + 1] = table->most + 1;
    table->least[position + 1] = least;
    return least <= table->most;
}

int wp_slip_table_result(const WpSlipTable *table, unsigned letters)
{
    if (letters + table->most < table->count) return -1;
    const unsigned slips = table->rows[letters][table->count];
    return slips <= table->most && slips <= wp_slips_allowed(MIN(MAX(letters, table->count), table->count + 1))
               ? (int)slips
               : -1;
}

int wp_slips_between(WpSpan typed, WpSpan other)
{
    WpSlipTable table;
    /* No letter has over four bytes. */
    if (typed.size > other.size + 4 * WP_SLIPS_MAX || other.size > typed.size + 4 * WP_SLIPS_MAX) return -1;
    if (!wp_slip_table_init(&table, typed, WP_SLIPS_MAX)) return -1;
    unsigned letters = 0;
    while (other.size)
        if (!wp_slip_table_step(&table, letters++, wp_letter_take(&other))) return -1;
    return wp_slip_table_result(&table, letters);
}
