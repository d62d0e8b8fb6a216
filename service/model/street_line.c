#include "model/street_line.h"
#include "base/text.h"
#include "world/address_formats.h"

enum { DIGITS_MAX = 5, STREET_WORDS_MAX = 6 };

/* After these, a number is that of the road or of something other than a house. */
#define NUMBERED_WORDS                                                                                                 \
    "apt autopista av ave avenida box calle carrera carretera cra highway hwy kilometro km la local lote n no nr "     \
    "piso road route rua ruta unit"

/* Such as 12 or 12b. */
static bool is_number(WpSpan word)
{
    size_t digits = 0;
    while (digits < word.size && g_ascii_isdigit(word.data[digits]))
        digits++;
    return digits && digits <= DIGITS_MAX && *word.data != '0' &&
           (digits == word.size || (digits + 1 == word.size && g_ascii_isalpha(word.data[digits])));
}

static bool takes_a_number(WpSpan street)
{
    const char *space = memrchr(street.data, ' ', street.size), *start = space ? space + 1 : street.data;
    g_autofree char *word = g_ascii_strdown(start, street.data + street.size - start);
    return wp_words_contain(NUMBERED_WORDS, g_strchomp(g_strdelimit(word, ".", ' ')));
}

bool wp_street_line_split(WpSpan line, WpSpan country, WpSpan *street, WpSpan *number)
{
    const char *first_space = memchr(line.data, ' ', line.size), *last_space = memrchr(line.data, ' ', line.size);
    if (!first_space || country.size != 2 || memchr(line.data, ',', line.size)) return false;
    const char *format = wp_address_format(country)->lines, *of_house = strstr(format, "%h"),
               *of_street = strstr(format, "%r");
    if (!of_house || !of_street) return false;
    const bool is_first = of_house < of_street;
    const size_t cut = (is_first ? first_space : last_space) - line.data;
    *(is_first ? number : street) = wp_text_trim((WpSpan){line.data, cut});
    *(is_first ? street : number) = wp_text_trim(wp_span_after(line, cut));
    if (!is_number(*number)) return false;
    unsigned words = 0;
    for (WpSpan rest = *street, word; wp_text_next_item(&rest, ' ', &word); words++)
        if (is_number(word) || wp_span_starts_with(word, "#") ||
            (!is_first && word.size && g_ascii_isdigit(word.data[word.size - 1])))
            return false;
    return words <= STREET_WORDS_MAX && (is_first ? words > 1 : street->size > 2 && !takes_a_number(*street));
}
