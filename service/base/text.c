#include "base/text.h"
#include <stdatomic.h>

bool wp_text_is_clean(WpSpan text)
{
    size_t ascii = 0;
    while (ascii < text.size && (signed char)text.data[ascii] > 0)
        ascii++;
    return ascii == text.size || g_utf8_validate_len(text.data + ascii, text.size - ascii, NULL);
}

void wp_text_add_repaired(WpBytes *out, WpSpan text)
{
    g_autofree char *repaired = g_utf8_make_valid(text.data, (gssize)text.size);
    wp_bytes_add_text(out, repaired);
}

static bool is_accent(gunichar character)
{
    return character >= 0x300 && character <= 0x36f;
}

static const char *ascii_spelling(gunichar character)
{
    static const struct {
        gunichar letter;
        const char *ascii;
    } spellings[] = {{0xf8, "o"}, {0x142, "l"}, {0x111, "d"}, {0x131, "i"}, {0xe6, "ae"}, {0x153, "oe"}};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (spellings[i].letter == character) return spellings[i].ascii;
    return NULL;
}

static void fold_with_glib(WpBytes *out, WpSpan text)
{
    g_autofree char *decomposed = g_utf8_normalize(text.data, (gssize)text.size, G_NORMALIZE_NFKD);
    g_autofree char *folded = g_utf8_casefold(decomposed, -1);
    for (const char *at = folded; *at; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        const char *ascii = ascii_spelling(character);
        if (ascii)
            wp_bytes_add_text(out, ascii);
        else if (g_unichar_get_script(character) == G_UNICODE_SCRIPT_CHEROKEE)
            /* Unicode folds this script to capitals. GLib swaps its cases. */
            out->size += g_unichar_to_utf8(g_unichar_toupper(character), wp_bytes_reserve(out, 6));
        else if (!is_accent(character))
            wp_bytes_add(out, at, g_utf8_next_char(at) - at);
    }
}

/* GLib takes a microsecond for a name, so each character's folding is remembered: up to seven bytes, and on top their
 * count plus one. NFKD reorders neighbouring marks, so a character that keeps a mark cannot be folded on its own. */
enum { REMEMBERED = 0x10000, NOT_ALONE = 0xff, IOTA_SUBSCRIPT = 0x345 };

static uint64_t fold_character(gunichar character, WpSpan utf8)
{
    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    const size_t count = g_unichar_fully_decompose(character, TRUE, parts, G_N_ELEMENTS(parts));
    for (size_t i = 0; i < count; i++)
        if (parts[i] == IOTA_SUBSCRIPT || (!is_accent(parts[i]) && g_unichar_combining_class(parts[i])))
            return (uint64_t)NOT_ALONE << 56;
    g_auto(WpBytes) folded = {0};
    fold_with_glib(&folded, utf8);
    if (folded.size > 7) return (uint64_t)NOT_ALONE << 56;
    uint64_t packed = (uint64_t)(folded.size + 1) << 56;
    memcpy(&packed, wp_bytes_text(&folded), folded.size);
    return packed;
}

static bool fold_by_character(WpBytes *out, WpSpan text)
{
    static _Atomic uint64_t remembered[REMEMBERED];
    for (const char *at = text.data; at < text.data + text.size; at = g_utf8_next_char(at)) {
        if ((uint8_t)*at < 0x80) {
            wp_bytes_add_byte(out, *at >= 'A' && *at <= 'Z' ? *at + ('a' - 'A') : *at);
            continue;
        }
        const gunichar character = g_utf8_get_char(at);
        if (character >= REMEMBERED) return false;
        uint64_t packed = remembered[character];
        if (!packed)
            remembered[character] = packed = fold_character(character, (WpSpan){at, g_utf8_next_char(at) - at});
        if (packed >> 56 == NOT_ALONE) return false;
        wp_bytes_add(out, &packed, (packed >> 56) - 1);
    }
    return true;
}

void wp_text_add_folded(WpBytes *out, WpSpan text)
{
    const size_t start = out->size;
    if (fold_by_character(out, text)) return;
    out->size = start;
    fold_with_glib(out, text);
}

WpSpan wp_text_trim(WpSpan text)
{
    while (text.size && g_ascii_isspace(text.data[0]))
        text = wp_span_after(text, 1);
    while (text.size && g_ascii_isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

bool wp_text_next_item(WpSpan *list, char separator, WpSpan *item)
{
    if (!list->data) return false;
    const char *end = memchr(list->data, separator, list->size);
    *item = wp_text_trim(end ? (WpSpan){list->data, end - list->data} : *list);
    *list = end ? wp_span_after(*list, end + 1 - list->data) : (WpSpan){0};
    return true;
}

bool wp_words_contain(const char *words, const char *word)
{
    const size_t size = strlen(word);
    for (const char *at = words; size && (at = strstr(at, word)); at += size)
        if ((at == words || at[-1] == ' ') && (!at[size] || at[size] == ' ')) return !strchr(word, ' ');
    return false;
}

char *wp_text_lower(const char *text)
{
    GString *lower = g_string_sized_new(strlen(text));
    for (; *text; text = g_utf8_next_char(text)) {
        const gunichar character = g_utf8_get_char(text);
        /* GLib leaves out Roman numerals and circled letters, since they are not letters. */
        const gunichar step = character >= 0x2160 && character <= 0x216f   ? 16
                              : character >= 0x24b6 && character <= 0x24cf ? 26
                                                                           : 0;
        g_string_append_unichar(lower, g_unichar_tolower(character) + step);
    }
    return g_string_free(lower, FALSE);
}
