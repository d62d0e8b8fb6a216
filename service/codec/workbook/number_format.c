#include "codec/workbook/number_format.h"
#include <math.h>

enum { CODE_MAX = 255, DAY_S = 86400, UNIX_FROM_1900 = 25569, UNIX_FROM_1904 = 24107, DAYS_MAX = 2900000 };

/* One run of a letter, or one character or string to be shown as it is. */
typedef struct {
    char letter; /* in lower case; 'a' for AM/PM, 'H' for hours that go past a day, and 0 for text */
    WpSpan text;
} Token;
typedef WP_VECTOR(Token) Tokens;

/* Only the first section counts, which is that for positive numbers. */
static void split(const char *at, Tokens *tokens)
{
    while (*at && *at != ';') {
        const char letter = g_ascii_tolower(*at), *end = g_utf8_next_char(at);
        if (letter == '"' || letter == '[') {
            end = strchrnul(at + 1, letter == '"' ? '"' : ']');
            if (letter == '"' || g_ascii_tolower(at[1]) == 'h')
                wp_vector_push(tokens, (Token){letter == '"' ? 0 : 'H', {at + 1, end - at - 1}});
            end += *end != '\0';
        } else if (strchr("\\_*", letter) && at[1]) {
            end = g_utf8_next_char(at + 1);
            if (letter == '\\') wp_vector_push(tokens, (Token){0, {at + 1, end - at - 1}});
        } else if (g_ascii_strncasecmp(at, "AM/PM", strlen("AM/PM")) == 0) {
            end = at + strlen("AM/PM");
            wp_vector_push(tokens, (Token){.letter = 'a'});
        } else {
            const bool is_code = strchr("ymdhs0#?%.,e@", letter) != NULL;
            while (is_code && g_ascii_tolower(*end) == letter)
                end++;
            wp_vector_push(tokens, (Token){(char)(is_code ? letter : 0), {at, end - at}});
        }
        at = end;
    }
}

static bool has_any(const Tokens *tokens, const char *letters)
{
    WP_FOR_EACH (token, tokens)
        if (token->letter && strchr(letters, token->letter)) return true;
    return false;
}

static bool add_padded(const Tokens *tokens, double number, WpBytes *out)
{
    size_t width = 0;
    WP_FOR_EACH (token, tokens)
        if (token->letter == '0') width += token->text.size;
    if (width < 2 || has_any(tokens, "ymdhHsa#?%.,e@") || number != floor(number) || number >= 1e15) return false;
    g_autofree char *digits = g_strdup_printf("%0*" G_GINT64_FORMAT, (int)width, (int64_t)number);
    const char *at = digits;
    /* The first run of zeros takes the digits that the format has no room for. */
    size_t extra = strlen(digits) - width;
    WP_FOR_EACH (token, tokens) {
        const WpSpan shown = token->letter ? (WpSpan){at, token->text.size + extra} : token->text;
        wp_bytes_add(out, shown.data, shown.size);
        if (!token->letter) continue;
        at += shown.size;
        extra = 0;
    }
    return true;
}

/* An m stands for minutes right after the hours or right before the seconds, and otherwise for the month. */
static bool is_minutes(const Tokens *tokens, const Token *token)
{
    const Token *before = token, *after = token;
    while (before > tokens->items && !strchr("ymdhHs", (--before)->letter ? before->letter : '-')) {
    }
    while (after + 1 < tokens->items + tokens->count && !strchr("ymdhHs", (++after)->letter ? after->letter : '-')) {
    }
    return token->text.size <= 2 && (before->letter == 'h' || before->letter == 'H' || after->letter == 's');
}

/* A pattern for g_date_time_format, or NULL for text. */
static const char *pattern_of(const Tokens *tokens, const Token *token)
{
    static const char *const months[] = {"%-m", "%m", "%b", "%B"}, *const days[] = {"%-d", "%d", "%a", "%A"};
    const size_t size = token->text.size;
    switch (token->letter) {
    case 'y':
        return size > 2 ? "%Y" : "%y";
    case 'd':
        return days[MIN(size, 4) - 1];
    case 'm':
        if (is_minutes(tokens, token)) return size > 1 ? "%M" : "%-M";
        return months[MIN(size, 4) - 1];
    case 'h':
        if (has_any(tokens, "a")) return size > 1 ? "%I" : "%-I";
        return size > 1 ? "%H" : "%-H";
    case 's':
        return size > 1 ? "%S" : "%-S";
    case 'a':
        return "%p";
    default:
        return NULL;
    }
}

static bool add_time(const Tokens *tokens, double days, bool from_1904, WpBytes *out)
{
    if (days > DAYS_MAX) return false;
    const int64_t milliseconds = llround(days * DAY_S * 1000),
                  seconds = (milliseconds + (has_any(tokens, "0") ? 0 : 500)) / 1000;
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_utc(seconds - (int64_t)(from_1904 ? UNIX_FROM_1904 : UNIX_FROM_1900) * DAY_S);
    WP_FOR_EACH (token, tokens) {
        const char *pattern = pattern_of(tokens, token);
        g_autofree char *text = pattern ? g_date_time_format(time, pattern) : NULL;
        if (token->letter == 'H') text = g_strdup_printf("%0*" G_GINT64_FORMAT, (int)token->text.size, seconds / 3600);
        if (token->letter == '0') {
            text = g_strdup_printf("%03d", (int)(milliseconds % 1000));
            text[MIN(token->text.size, 3)] = '\0';
        }
        const WpSpan shown = text ? wp_span_of_text(text) : token->text;
        wp_bytes_add(out, shown.data, shown.size);
    }
    return true;
}

bool wp_number_format_apply(const char *code, double number, bool from_1904, WpBytes *out)
{
    if (!(number >= 0) || strlen(code) > CODE_MAX || !g_utf8_validate(code, -1, NULL)) return false;
    WP_AUTO_VECTOR Tokens tokens = {0};
    split(code, &tokens);
    return has_any(&tokens, "hH") ? add_time(&tokens, number, from_1904, out) : add_padded(&tokens, number, out);
}
