#include "world/hours/tokens.h"
#include "base/text.h"

enum { WORD_MAX = 12, DIGITS_MAX = 4, HOURS_MAX = 48 };

/* What a word suggests about the language of a value. */
enum { ROMANCE_DAY = 1, ROMANCE_TUESDAY = 2 };

/* The abbreviations of other languages are here only if none of them gives it another meaning. So "ma" is not, which is
 * Monday in Finnish and Tuesday in French, nor "ju" (Spanish and Malay), "so" (German and Czech), "di" or "do". */
static const struct {
    const char *spellings;
    uint8_t type;
    int16_t value;
    uint8_t hint;
} words[] = {
    {"mo mon monday пн", WP_HOURS_WEEKDAY, 0},
    {"tu tue tues tuesday вт", WP_HOURS_WEEKDAY, 1},
    {"we wed wednesday ср", WP_HOURS_WEEKDAY, 2},
    {"th thu thur thurs thursday чт", WP_HOURS_WEEKDAY, 3},
    {"fr fri friday пт", WP_HOURS_WEEKDAY, 4},
    {"sa sat saturday сб", WP_HOURS_WEEKDAY, 5},
    {"su sun sunday вс", WP_HOURS_WEEKDAY, 6},
    {"lu lun", WP_HOURS_WEEKDAY, 0, ROMANCE_DAY},
    {"mi me", WP_HOURS_WEEKDAY, 2, ROMANCE_DAY},
    {"je", WP_HOURS_WEEKDAY, 3, ROMANCE_DAY},
    {"vi ve", WP_HOURS_WEEKDAY, 4, ROMANCE_DAY},
    {"sab", WP_HOURS_WEEKDAY, 5, ROMANCE_DAY},
    {"dom", WP_HOURS_WEEKDAY, 6, ROMANCE_DAY},

    {"off closed", WP_HOURS_STATE, WP_HOURS_CLOSED},
    {"open", WP_HOURS_STATE, WP_HOURS_OPEN},
    {"unknown", WP_HOURS_STATE, WP_HOURS_UNKNOWN},
    {"ph", WP_HOURS_HOLIDAY, WP_PUBLIC_HOLIDAY},
    {"sh", WP_HOURS_HOLIDAY, WP_SCHOOL_HOLIDAY},
    {"easter", WP_HOURS_MONTH, 0},
    {"jan january", WP_HOURS_MONTH, 1},
    {"feb february", WP_HOURS_MONTH, 2},
    {"mar", WP_HOURS_MONTH, 3, ROMANCE_TUESDAY},
    {"march", WP_HOURS_MONTH, 3},
    {"apr april", WP_HOURS_MONTH, 4},
    {"may", WP_HOURS_MONTH, 5},
    {"jun june", WP_HOURS_MONTH, 6},
    {"jul july", WP_HOURS_MONTH, 7},
    {"aug august", WP_HOURS_MONTH, 8},
    {"sep sept september", WP_HOURS_MONTH, 9},
    {"oct october okt", WP_HOURS_MONTH, 10},
    {"nov november", WP_HOURS_MONTH, 11},
    {"dec december dez", WP_HOURS_MONTH, 12},

    {"dawn", WP_HOURS_EVENT, WP_DAWN},
    {"sunrise", WP_HOURS_EVENT, WP_SUNRISE},
    {"sunset", WP_HOURS_EVENT, WP_SUNSET},
    {"dusk", WP_HOURS_EVENT, WP_DUSK},
    {"am", WP_HOURS_MERIDIEM, 0},
    {"pm", WP_HOURS_MERIDIEM, 12},
    {"noon", WP_HOURS_CLOCK, 12 * 60},
    {"midnight", WP_HOURS_CLOCK, WP_DAY_MINUTES},
    {"week", WP_HOURS_WEEK},
    {"day days", WP_HOURS_DAYS},
    {"h hr hrs hour hours uhr", WP_HOURS_HOURS},
    {"daily everyday ежедневно", WP_HOURS_DAILY},
    {"to till until through", '-'},
    {"and", ','},
};

static bool read_word(const char **at, WpHoursToken *token, unsigned *hints)
{
    char word[2 * WORD_MAX];
    size_t size = 0;
    for (; g_unichar_isalpha(g_utf8_get_char(*at)) && size < WORD_MAX + 6; *at = g_utf8_next_char(*at))
        size += g_unichar_to_utf8(g_unichar_tolower(g_utf8_get_char(*at)), word + size);
    word[size] = '\0';
    *at += **at == '.';
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (wp_words_contain(words[i].spellings, word)) {
            *token = (WpHoursToken){.type = words[i].type, .value = words[i].value};
            *hints |= words[i].hint;
            return true;
        }
    return false;
}

/* A time is written as 9:30, 9.30 or 9h30, and perhaps with its seconds. */
static bool read_number(const char **at, const WpHoursToken *previous, WpHoursToken *token)
{
    const size_t digits = strspn(*at, G_CSET_DIGITS);
    const char *after = *at + digits;
    const int number = digits <= DIGITS_MAX ? (int)g_ascii_strtoull(*at, NULL, 10) : 0;
    *at = after;
    *token = (WpHoursToken){.type = WP_HOURS_NUMBER, .digits = digits, .value = (int16_t)number};
    if (digits > 2 || !*after || !strchr(":.hH", *after) || strspn(after + 1, G_CSET_DIGITS) != 2)
        return digits <= DIGITS_MAX;
    /* In Dec 24:10:00-12:00, the first number is the day. */
    if (previous && previous->type == WP_HOURS_MONTH && after[3] == ':') return true;
    const int minutes = (int)g_ascii_strtoull(after + 1, NULL, 10);
    *at += g_str_has_prefix(after + 3, ":00") ? 6 : 3;
    *token = (WpHoursToken){.type = WP_HOURS_CLOCK, .value = (int16_t)(number * 60 + minutes)};
    return minutes < 60 && token->value <= HOURS_MAX * 60;
}

static bool is_quote(gunichar character)
{
    return character == '"' || (character >= 0x201c && character <= 0x201e);
}

static bool read_comment(const char **at, WpHoursToken *token)
{
    do
        *at = g_utf8_next_char(*at);
    while (**at && !is_quote(g_utf8_get_char(*at)));
    if (!**at) return false;
    *at = g_utf8_next_char(*at);
    *token = (WpHoursToken){.type = WP_HOURS_COMMENT};
    return true;
}

static bool read_sign(const char **at, WpHoursToken *token)
{
    const gunichar character = g_utf8_get_char(*at);
    const bool is_dash =
        character == '~' || character == 0x2212 || g_unichar_type(character) == G_UNICODE_DASH_PUNCTUATION;
    *token = (WpHoursToken){.type = is_dash ? '-' : character == '&' ? ',' : character};
    *at = g_str_has_prefix(*at, "||") ? *at + 2 : g_utf8_next_char(*at);
    return is_dash || (character < 0x80 && strchr(",;:|/+[]()&", (int)character));
}

bool wp_hours_tokenize(const char *text, WpHoursToken tokens[WP_HOURS_TEXT_MAX + WP_HOURS_LOOKAHEAD])
{
    if (strlen(text) > WP_HOURS_TEXT_MAX) return false;
    g_autofree char *plain = g_str_is_ascii(text) ? NULL : g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    size_t count = 0;
    unsigned hints = 0;
    for (const char *at = plain ? plain : text; *at;) {
        const gunichar character = g_utf8_get_char(at);
        /* A new line needs no token, since a rule may follow another with nothing between them. */
        if (g_unichar_isspace(character) || g_unichar_type(character) == G_UNICODE_FORMAT ||
            (character == '.' && !at[1])) {
            at = g_utf8_next_char(at);
            continue;
        }
        WpHoursToken *token = &tokens[count];
        if (count++ == WP_HOURS_TEXT_MAX) return false;
        const bool known = g_ascii_isdigit(*at)           ? read_number(&at, count > 1 ? token - 1 : NULL, token)
                           : g_unichar_isalpha(character) ? read_word(&at, token, &hints)
                           : is_quote(character)          ? read_comment(&at, token)
                                                          : read_sign(&at, token);
        if (!known) return false;
    }
    memset(tokens + count, 0, WP_HOURS_LOOKAHEAD * sizeof *tokens);
    /* Beside "lun" or "dom", "mar" may be Tuesday as well as March. */
    return hints != (ROMANCE_DAY | ROMANCE_TUESDAY);
}
