#include "search/parse/address.h"
#include "base/text.h"

enum { HOUSE_DIGITS_MAX = 5, NUMBER_WORDS_MAX = 5, NUMBER_BYTES_MAX = 40, RANGE_MAX = 200, POSTCODE_MIN = 4 };

static size_t count_digits(WpSpan word)
{
    size_t digits = 0;
    while (digits < word.size && g_ascii_isdigit(word.data[digits]))
        digits++;
    return digits;
}

static bool is_letter(WpSpan word)
{
    return word.size == (size_t)g_utf8_skip[(uint8_t)*word.data] && !g_ascii_isdigit(*word.data);
}

/* A single letter is more likely the house's, as in 12a. */
static bool is_ordinal(const WpTyped *text, WpSpan ending)
{
    return ending.size > 1 && wp_vocabulary_has_ordinal(text->vocabulary, ending);
}

WpWordSet wp_read_house_numbers(const WpTyped *text, WpWordSet words)
{
    WpWordSet numbers = 0;
    WP_FOR_EACH_WORD (word, words & text->numbers & ~(text->joined & text->numbers << 1)) {
        const WpSpan typed = wp_typed_word(text, word);
        const size_t digits = count_digits(typed);
        /* Some towns put a letter first, as in N12. */
        const bool is_number = digits ? digits <= HOUSE_DIGITS_MAX && !is_ordinal(text, wp_span_after(typed, digits))
                                      : count_digits(wp_span_after(typed, 1)) == typed.size - 1;
        numbers |= (WpWordSet)is_number << word;
    }
    return numbers;
}

WpWordSet wp_read_house_number(const WpTyped *text, WpWordSet words, unsigned first)
{
    const WpWordSet suffixes = text->roles[WP_ROLE_SUFFIX];
    unsigned end = first + 1;
    for (; end < first + NUMBER_WORDS_MAX && words >> end & 1; end++) {
        const WpSpan word = wp_typed_word(text, end);
        const bool is_number = text->numbers >> end & 1;
        /* A list is typed as it is stored, as "7;9" or "7,9" with no space. */
        const bool is_listed = is_number &&
                               text->typed[end].data == text->typed[end - 1].data + text->typed[end - 1].size + 1 &&
                               text->typed[end].data[-1] != ' ';
        if (!is_listed &&
            (text->after_comma >> end & 1 ||
             !((text->joined | suffixes | (is_number ? suffixes << 1 : 0)) >> end & 1 || is_letter(word) ||
               (is_number && word.size <= 4 && (!count_digits(word) || is_letter(wp_typed_word(text, end - 1)))))))
            break;
    }
    return wp_word_range(first, end);
}

WpWordSet wp_read_units(const WpTyped *text, WpWordSet words)
{
    WpWordSet short_ones = 0, units = 0;
    WP_FOR_EACH_WORD (word, words) {
        const WpSpan typed = wp_typed_word(text, word);
        short_ones |= (WpWordSet)(text->numbers >> word & 1 ? typed.size <= 4 : is_letter(typed)) << word;
    }
    WP_FOR_EACH_WORD (word, words & text->roles[WP_ROLE_UNIT]) {
        const WpWordSet own = 1U << word, beside = short_ones & wp_typed_part(text, word) & ~text->joined;
        /* The number follows, as in "Apt 4", or else it comes first, as in "2nd floor". */
        const WpWordSet number = beside & own << 1 ? own << 1 : beside & own >> 1;
        units |= number || wp_typed_part(text, word) == own ? own | number : 0;
    }
    /* Where the number follows the street, as in "Carrera 16 #15-20", the sign comes before that of the house. */
    units |= text->numbers & 1 ? short_ones & text->after_hash & ~1U : 0;
    return units | (units << 1 & text->joined & short_ones);
}

WpWordSet wp_read_postcode(const WpTyped *text, WpWordSet words)
{
    for (WpWordSet left = words & text->numbers; left;) {
        const unsigned last = wp_end_word(left) - 1;
        unsigned first = last;
        /* Its halves are joined, as in 4000-123, or short, as in ZX4 7QT and 114 55. */
        if (first && left >> (first - 1) & 1 && !(text->after_comma >> first & 1) &&
            (text->joined >> first & 1 ||
             (wp_typed_word(text, first).size <= 3 && wp_typed_word(text, first - 1).size <= 4)))
            first--;
        const WpWordSet code = wp_word_range(first, last + 1);
        if (wp_phrase_size_of(&text->phrase, code) >= POSTCODE_MIN) {
            /* A country's letters may come first, as in FL-9490, and the Dutch put two last. */
            const bool has_prefix = first && words >> (first - 1) & 1 && text->joined >> first & 1 &&
                                    wp_typed_word(text, first - 1).size <= 3;
            const bool has_letters = first == last && words >> (last + 1) & 1 &&
                                     !(text->after_comma >> (last + 1) & 1) && wp_typed_word(text, last).size == 4 &&
                                     wp_typed_word(text, last + 1).size == 2 &&
                                     g_ascii_isupper(text->typed[last + 1].data[1]);
            return wp_word_range(first - has_prefix, last + 1 + has_letters);
        }
        left &= ~code;
    }
    return 0;
}

bool wp_postcode_fits(const WpTyped *text, WpWordSet words, WpSpan postcode)
{
    char room[NUMBER_BYTES_MAX];
    const WpSpan typed = wp_typed_span(text, wp_postcode_without_country(text, words));
    for (WpSpan item; wp_text_next_item(&postcode, ';', &item);) {
        size_t size = 0;
        for (size_t i = 0; i < item.size && size < sizeof room; i++) {
            /* The country's letters, or those of a town in Malta, are no part of it. */
            if (strchr(" -", item.data[i]) && size && !strpbrk((room[size] = '\0', room), G_CSET_DIGITS)) size = 0;
            if (g_ascii_isalnum(item.data[i]) && size + 1 < sizeof room) room[size++] = g_ascii_tolower(item.data[i]);
        }
        if (size >= 3 && memcmp(room, typed.data, MIN(size, typed.size)) == 0) return true;
    }
    return false;
}

/* A number as its letters and digits, with a hyphen wherever two runs of digits meet. */
typedef struct {
    size_t size;
    char text[NUMBER_BYTES_MAX + 2];
} Number;

static void add_piece(Number *number, WpSpan piece)
{
    if (!piece.size || number->size + piece.size > NUMBER_BYTES_MAX) return;
    if (number->size && g_ascii_isdigit(number->text[number->size - 1]) && g_ascii_isdigit(*piece.data))
        number->text[number->size++] = '-';
    number->size = (char *)mempcpy(number->text + number->size, piece.data, piece.size) - number->text;
    number->text[number->size] = '\0';
}

static Number stored_number(WpSpan stored)
{
    Number number = {0};
    size_t plain = 0;
    while (plain < stored.size && plain < NUMBER_BYTES_MAX &&
           (g_ascii_isdigit(stored.data[plain]) ||
            (plain && stored.data[plain] == '-' && g_ascii_isdigit(stored.data[plain - 1]))))
        plain++;
    /* Most need no folding. */
    if (plain == stored.size && plain && stored.data[plain - 1] != '-') {
        memcpy(number.text, stored.data, number.size = plain);
        return number;
    }
    g_auto(WpBytes) scratch = {0};
    WpPhrase phrase;
    wp_phrase_init(&phrase, stored, &scratch);
    for (unsigned word = 0; word < phrase.count; word++)
        add_piece(&number, wp_phrase_word(&phrase, word));
    return number;
}

static Number typed_number(const WpTyped *text, WpWordSet words)
{
    Number number = {0};
    WP_FOR_EACH_WORD (word, words) {
        WpSpan piece = wp_typed_word(text, word);
        /* Russian stores "корпус" as its first letter. */
        if (text->roles[WP_ROLE_SUFFIX] >> word & 1 && (uint8_t)*piece.data >= 0x80)
            piece.size = (size_t)g_utf8_skip[(uint8_t)*piece.data];
        add_piece(&number, piece);
    }
    return number;
}

/* What taking the one for the other takes from a fit, or a negative number if it is not among those that it names. */
static float loss_as_part(const Number *typed, const Number *stored, bool is_range)
{
    const char *hyphen = strchr(stored->text, '-');
    if (g_str_equal(typed->text, stored->text)) return 0.015F;
    if (!hyphen) return -1;
    if (g_str_equal(typed->text, hyphen + 1) ||
        wp_span_equal((WpSpan){typed->text, typed->size}, (WpSpan){stored->text, hyphen - stored->text}))
        return 0.025F;
    const uint64_t number = g_ascii_strtoull(typed->text, NULL, 10), low = g_ascii_strtoull(stored->text, NULL, 10),
                   high = g_ascii_strtoull(hyphen + 1, NULL, 10);
    const bool is_on_its_side = (high - low) % 2 || (number - low) % 2 == 0;
    return is_range && !strchr(typed->text, '-') && low < number && number < high && high - low <= RANGE_MAX &&
                   is_on_its_side
               ? 0.03F
               : -1;
}

static uint64_t value_of(WpSpan digits)
{
    uint64_t value = 0;
    for (size_t i = 0; i < digits.size; i++)
        value = 10 * value + g_ascii_digit_value(digits.data[i]);
    return value;
}

/* Whether it has the number, or has one on either side of it. */
static bool may_name(const char *stored, WpSpan digits)
{
    const uint64_t wanted = value_of(digits);
    bool has_lower = false;
    for (const char *at = stored; digits.size && (at = strpbrk(at, G_CSET_DIGITS));) {
        const WpSpan run = {at, strspn(at, G_CSET_DIGITS)};
        const uint64_t value = value_of(run);
        if (value == wanted || (has_lower && value > wanted)) return true;
        has_lower = value < wanted;
        at += run.size;
    }
    return !digits.size;
}

WpNumberFit wp_house_number_fit(const WpTyped *text, WpWordSet words, const char *stored)
{
    const WpSpan first = wp_typed_word(text, wp_first_word(words)), digits = {first.data, count_digits(first)};
    const size_t own_digits = strspn(stored, G_CSET_DIGITS);
    /* Nearly all the houses of a street are a plain number, or fail the next test. */
    if (!stored[own_digits] && digits.size == first.size)
        return (WpNumberFit){wp_span_equal(first, (WpSpan){stored, own_digits}) ? wp_first_of(words) : 0, 0, true};
    if (!may_name(stored, digits)) return (WpNumberFit){0};

    const Number whole = stored_number(wp_span_of_text(stored));
    g_autofree char *list = g_strdelimit(g_strdup(stored), ",&+", ';');
    WpNumberFit best = {0};
    for (; words && !best.is_exact; words &= ~wp_last_of(words)) {
        const Number typed = typed_number(text, words);
        if (g_str_equal(typed.text, whole.text)) return (WpNumberFit){words, 0, true};
        for (WpSpan rest = wp_span_of_text(list), item; !best.is_exact && wp_text_next_item(&rest, ';', &item);) {
            const Number number = stored_number(item);
            const float loss = loss_as_part(&typed, &number, !memchr(item.data, '/', item.size));
            if (loss >= 0) best = (WpNumberFit){words, loss, true};
            if (loss < 0 && digits.size && wp_word_count(words) == 1 &&
                wp_span_equal(digits, (WpSpan){number.text, strspn(number.text, G_CSET_DIGITS)}))
                best =
                    (WpNumberFit){words, digits.size < first.size && digits.size < number.size ? 0.08F : 0.06F, false};
        }
    }
    return best;
}
