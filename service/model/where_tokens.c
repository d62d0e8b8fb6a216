#include "model/where_tokens.h"
#include "base/number.h"

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || (uint8_t)byte >= 0x80 || byte == '_' || byte == ':' || byte == '.';
}

static WpToken quoted_at(const char *start)
{
    for (const char *at = start + 1; (at = strchr(at, *start)); at += 2)
        if (at[1] != *start)
            return (WpToken){.type = *start == '"' ? WP_TOKEN_KEY : WP_TOKEN_STRING, .source = {start, at + 1 - start}};
    return (WpToken){.type = WP_TOKEN_UNCLOSED, .source = wp_span_of_text(start)};
}

WpToken wp_token_at(const char *text)
{
    while (g_ascii_isspace(*text))
        text++;
    if (!*text) return (WpToken){.type = WP_TOKEN_END, .source = {text, 0}};
    if (*text == '\'' || *text == '"') return quoted_at(text);
    char *end;
    g_ascii_strtod(text, &end);
    if (!is_word_byte(*end) && wp_number_parse((WpSpan){text, end - text}, &(double){0}))
        return (WpToken){.type = WP_TOKEN_NUMBER, .source = {text, end - text}};
    size_t size = 0;
    while (is_word_byte(text[size]))
        size++;
    if (size) return (WpToken){.type = WP_TOKEN_WORD, .source = {text, size}};
    const bool is_pair = (strchr("<>!", text[0]) && text[1] == '=') || g_str_has_prefix(text, "<>");
    return (WpToken){.type = WP_TOKEN_SYMBOL, .source = {text, 1 + is_pair}};
}

bool wp_token_is(WpToken token, const char *text)
{
    return (token.type == WP_TOKEN_WORD || token.type == WP_TOKEN_SYMBOL) && token.source.size == strlen(text) &&
           g_ascii_strncasecmp(token.source.data, text, token.source.size) == 0;
}

char *wp_token_text(WpToken token)
{
    const WpSpan source = token.source;
    if (token.type != WP_TOKEN_KEY && token.type != WP_TOKEN_STRING) return g_strndup(source.data, source.size);
    GString *text = g_string_sized_new(source.size);
    for (size_t i = 1; i + 1 < source.size; i += source.data[i] == source.data[0] ? 2 : 1)
        g_string_append_c(text, source.data[i]);
    return g_string_free(text, FALSE);
}
