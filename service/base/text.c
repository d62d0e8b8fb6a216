#include "base/text.h"

bool wp_text_is_clean(WpSpan text)
{
    size_t ascii = 0;
    /* A byte that is 0 or over 127 has its high bit set in one of these two. */
    for (; ascii + sizeof(uint64_t) <= text.size; ascii += sizeof(uint64_t)) {
        const uint64_t word = wp_load_u64(text.data + ascii);
        if ((word | (word - UINT64_C(0x0101010101010101))) & UINT64_C(0x8080808080808080)) break;
    }
    while (ascii < text.size && (signed char)text.data[ascii] > 0)
        ascii++;
    return ascii == text.size || g_utf8_validate_len(text.data + ascii, text.size - ascii, NULL);
}

/* Whether one of the eight bytes is below a space, or is a quote or a backslash. */
static inline bool has_escaped(uint64_t word)
{
    const uint64_t ones = UINT64_C(0x0101010101010101), quotes = word ^ '"' * ones, slashes = word ^ '\\' * ones;
    return ((word - ' ' * ones) | (quotes - ones) | (slashes - ones)) & ~word & 0x80 * ones;
}

bool wp_text_is_json_safe(WpSpan text)
{
    static const bool is_escaped[256] = {[0 ... 0x1f] = true, ['"'] = true, ['\\'] = true};
    bool is_plain = true;
    if (text.size < sizeof(uint64_t)) {
        for (size_t i = 0; i < text.size; i++)
            is_plain &= !is_escaped[(uint8_t)text.data[i]];
        return is_plain;
    }
    for (size_t at = 0; is_plain && at + sizeof(uint64_t) < text.size; at += sizeof(uint64_t))
        is_plain = !has_escaped(wp_load_u64(text.data + at));
    return is_plain && !has_escaped(wp_load_u64(text.data + text.size - sizeof(uint64_t)));
}

void wp_text_add_repaired(WpBytes *out, WpSpan text)
{
    g_autofree char *repaired = g_utf8_make_valid(text.data, (gssize)text.size);
    wp_bytes_add_text(out, repaired);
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
    for (const char *at = words; *word && (at = strchr(at, *word)); at++) {
        if (at > words && at[-1] != ' ') continue;
        size_t size = 0;
        while (word[size] && word[size] != ' ' && word[size] == at[size])
            size++;
        if (!word[size] && (!at[size] || at[size] == ' ')) return true;
    }
    return false;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void wp_strv_sort(GStrv texts)
{
    qsort(texts, g_strv_length(texts), sizeof *texts, compare_texts);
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
