#include "search/words/romanization.h"

bool wp_romanize(WpBytes *out, WpSpan folded)
{
    const size_t start = out->size;
    bool is_changed = false;
    for (const char *at = folded.data; at < folded.data + folded.size; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        /* A word that had no such letter must not leave two spaces. */
        const bool follows_word = out->size > start && out->data[out->size - 1] != ' ';
        if (letter < 0x80 && (letter != ' ' || follows_word)) wp_bytes_add_byte(out, (int)letter);
        if (letter < 0x80 || letter >= WP_ROMANIZED_END) continue;
        wp_bytes_add_text(out, wp_romanizations[letter]);
        is_changed |= *wp_romanizations[letter] != '\0';
    }
    for (size_t i = start; i < out->size; i++)
        if (out->data[i] == 'y' || out->data[i] == 'j') out->data[i] = 'i';
    if (!is_changed) out->size = start;
    return is_changed;
}
