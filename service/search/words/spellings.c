#include "search/words/spellings.h"
#include "base/fold.h"

enum { ROMAN_MAX = 39, NUMBER_DIGITS_MAX = 3, COMPOUND_STEM_MIN = 2 };

static void add(WpSpellingList *list, WpSpan text, bool is_loose)
{
    for (size_t i = 0; i < list->count; i++)
        if (wp_span_equal(list->items[i].text, text)) return;
    if (list->count == WP_SPELLINGS_MAX || !text.size || wp_span_equal(text, list->word)) return;
    text.data = g_string_chunk_insert_len(list->spelt, text.data, (gssize)text.size);
    list->items[list->count++] = (WpSpelling){text, is_loose};
}

static void add_joined(WpSpellingList *list, WpSpan stem, const char *ending)
{
    g_auto(WpBytes) text = {0};
    wp_bytes_add(&text, stem.data, stem.size);
    wp_bytes_add_text(&text, ending);
    add(list, wp_bytes_span(&text), false);
}

static bool ends_with(WpSpan word, const char *ending, size_t stem_min)
{
    const size_t size = strlen(ending);
    return word.size >= size + stem_min && memcmp(word.data + word.size - size, ending, size) == 0;
}

static void add_listed(WpSpellingList *list, const WpMeanings *meanings)
{
    WP_FOR_EACH (meaning, meanings)
        if ((*meaning)->role == WP_ROLE_SPELLING) add(list, wp_span_of_text((*meaning)->value), false);
}

static const char *const roman_ones[] = {"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"};

/* The number that the word is, in digits, in Roman numerals or in letters. Otherwise 0. */
static unsigned number_of(WpSpan word, const WpMeanings *meanings, const WpVocabulary *vocabulary)
{
    unsigned number = 0, digits = 0, tens = 0;
    for (; digits < MIN(word.size, NUMBER_DIGITS_MAX) && g_ascii_isdigit(word.data[digits]); digits++)
        number = 10 * number + g_ascii_digit_value(word.data[digits]);
    if (digits == word.size) return number;
    if (digits && wp_vocabulary_has_ordinal(vocabulary, wp_span_after(word, digits))) return number;
    while (tens < MIN(word.size, ROMAN_MAX / 10) && word.data[tens] == 'x')
        tens++;
    for (unsigned ones = 0; ones < G_N_ELEMENTS(roman_ones); ones++)
        if (wp_span_equal(wp_span_after(word, tens), wp_span_of_text(roman_ones[ones]))) return 10 * tens + ones;
    WP_FOR_EACH (meaning, meanings)
        if ((*meaning)->role == WP_ROLE_NUMBER) return g_ascii_strtoull((*meaning)->value, NULL, 10);
    return 0;
}

static void add_number(WpSpellingList *list, unsigned number, const WpVocabulary *vocabulary)
{
    char text[16];
    const WpSpan digits = {text, g_snprintf(text, sizeof text, "%u", number)};
    add(list, digits, false);
    if (number <= ROMAN_MAX) add_joined(list, (WpSpan){"xxx", number / 10}, roman_ones[number % 10]);
    for (size_t i = 0; i < vocabulary->count; i++)
        WP_FOR_EACH (ending, &vocabulary->items[i]->ordinals)
            add_joined(list, digits, ending->other);
    WP_AUTO_VECTOR WpMeanings meanings = {0};
    wp_vocabulary_find(vocabulary, digits, &meanings);
    add_listed(list, &meanings);
}

/* Folding makes an o of an umlaut, whereas people without the letter write oe. */
static void add_umlauts(WpSpellingList *list, WpSpan typed)
{
    g_auto(WpBytes) text = {0}, folded = {0};
    const WpSpan word = list->word;
    for (size_t i = 0; i < word.size; i++)
        if (word.data[i] != 'e' || !i || !strchr("aou", word.data[i - 1]) ||
            (i > 1 && strchr("aeq", word.data[i - 2]) && word.data[i - 1] == 'u'))
            wp_bytes_add_byte(&text, word.data[i]);
    add(list, wp_bytes_span(&text),
        word.size - text.size == 1 && word.data[word.size - 1] == 'e' && text.data[text.size - 1] != 'e');

    text.size = 0;
    for (const char *at = typed.data; at < typed.data + typed.size; at = g_utf8_next_char(at)) {
        const gunichar letter = g_unichar_tolower(g_utf8_get_char(at));
        wp_bytes_add(&text, at, g_utf8_next_char(at) - at);
        if (letter == u'ä' || letter == u'ö' || letter == u'ü' || letter == u'ø') wp_bytes_add_byte(&text, 'e');
    }
    if (text.size == typed.size) return;
    wp_text_add_folded(&folded, wp_bytes_span(&text));
    if (!memchr(folded.data, ' ', folded.size)) add(list, wp_bytes_span(&folded), false);
}

/* Names of other scripts are stored with i for these letters. */
static void add_romanized(WpSpellingList *list)
{
    g_autofree char *text = g_strndup(list->word.data, list->word.size);
    if (list->word.size > 2) add(list, wp_span_of_text(g_strdelimit(text, "yj", 'i')), true);
}

void wp_spellings_list(WpSpellingList *list, WpSpan typed, const WpVocabulary *vocabulary)
{
    const WpSpan word = list->word;
    WP_AUTO_VECTOR WpMeanings meanings = {0};
    wp_vocabulary_find(vocabulary, word, &meanings);
    const unsigned number = number_of(word, &meanings, vocabulary);
    if (number) add_number(list, number, vocabulary);
    add_listed(list, &meanings);
    add_umlauts(list, typed);
    for (size_t i = 0, count = list->count; i <= count; i++) {
        const WpSpan form = i < count ? list->items[i].text : word;
        WP_FOR_EACH (compound, &vocabulary->items[0]->compounds) {
            /* Many words end in any one letter, so that needs its full stop. */
            if ((strlen(compound->other) > 1 || typed.data[typed.size] == '.') &&
                ends_with(form, compound->other, COMPOUND_STEM_MIN))
                add_joined(list, (WpSpan){form.data, form.size - strlen(compound->other)}, compound->typed);
            if (ends_with(form, compound->typed, COMPOUND_STEM_MIN))
                add_joined(list, (WpSpan){form.data, form.size - strlen(compound->typed)}, compound->other);
        }
    }
    add_romanized(list);
}
