#include "search/parse/travel.h"

/* The longest mention with the role that has this word, and no others but some of `among`. */
static WpMention mention_at(const WpTyped *text, WpRole role, WpWordSet word, WpWordSet among)
{
    WpMention found = {0};
    WP_FOR_EACH (mention, &text->mentions)
        if (mention->meaning->role == role && mention->words & word && !(mention->words & ~among) &&
            wp_word_count(mention->words) > wp_word_count(found.words))
            found = *mention;
    return found;
}

static WpWordSet word_after(WpWordSet words)
{
    return (words << 1) & ~words;
}

static WpWordSet word_before(WpWordSet words)
{
    return wp_first_of(words) >> 1;
}

/* Reads "10 minutes", "ten minutes", "7.5 minutes" or "10min" from a word on, and returns their words. */
static WpWordSet read_minutes(const WpTyped *text, unsigned first, double *minutes)
{
    const WpMention spelt = mention_at(text, WP_ROLE_NUMBER, 1U << first, text->all);
    if (!spelt.words && !g_ascii_isdigit(*text->typed[first].data)) return 0;
    char *end;
    *minutes = g_ascii_strtod(spelt.words ? spelt.meaning->value : text->typed[first].data, &end);
    WpWordSet words = spelt.words ? spelt.words : 1U << first;
    if (!spelt.words && first + 1 < text->phrase.count && text->typed[first + 1].data < end) words |= words << 1;
    const WpSpan last = wp_typed_word(text, wp_end_word(words) - 1);
    if (text->numbers & words && last.size > 3 && memmem(last.data, last.size, "min", 3)) return words;
    const WpMention unit = mention_at(text, WP_ROLE_MINUTES, word_after(words), text->all);
    if (unit.words) *minutes *= g_ascii_strtod(unit.meaning->value, NULL);
    return unit.words ? words | unit.words : 0;
}

/* Adds the words that lead up to a time, as in "within a". */
static WpWordSet with_lead(const WpTyped *text, WpWordSet words, bool *says_within)
{
    for (WpWordSet word; (word = word_before(words)) & (text->roles[WP_ROLE_FILLER] | text->roles[WP_ROLE_IN]);) {
        *says_within |= (word & text->roles[WP_ROLE_IN]) != 0;
        words |= word;
    }
    return words;
}

static WpWordSet read_time(const WpTyped *text, WpTravel *travel)
{
    double minutes = 0;
    WpWordSet words = 0;
    for (unsigned word = 0; word < text->phrase.count && !words; word++)
        words = read_minutes(text, word, &minutes);
    if (!words || minutes <= 0) return 0;
    bool says_within = false;
    words = with_lead(text, words, &says_within);
    /* "Bike" before a time is more often the kind of place. */
    WpMention means = mention_at(text, WP_ROLE_MEANS, word_after(words), text->all);
    if (means.words && travel->mode == WP_TRAVEL_END) travel->mode = wp_mode_named(means.meaning->value);
    /* "24 hours" and "open in 10 minutes" are about the clock. */
    if (travel->mode == WP_TRAVEL_END && (!says_within || word_before(words) & text->roles[WP_ROLE_OPEN])) return 0;
    if (!means.words && !says_within && minutes > WP_MINUTES_MAX) return 0;
    travel->limit_ms = (int32_t)CLAMP(minutes * WP_MS_PER_MINUTE, 1, INT32_MAX);
    return words | means.words;
}

char *wp_cut_travel(const WpTyped *text, WpTravel *travel)
{
    const WpMention mode = mention_at(text, WP_ROLE_TRAVEL, text->all, text->all);
    *travel = (WpTravel){.mode = mode.words ? wp_mode_named(mode.meaning->value) : WP_TRAVEL_END};
    WpWordSet words = mode.words | (text->numbers || text->roles[WP_ROLE_NUMBER] ? read_time(text, travel) : 0);
    if (!words || words == text->all) return NULL;
    /* "Ten minutes from the station" starts there, as "near the station" does. */
    const WpWordSet from = word_after(words) & text->roles[WP_ROLE_FROM] & ~wp_typed_last(text);
    words |= from;
    GString *rest = g_string_new(NULL);
    const char *at = text->source;
    WP_FOR_EACH_WORD (word, words) {
        const WpSpan typed = text->typed[word];
        if (typed.data > at && !(words << 1 >> word & 1)) g_string_append_len(rest, at, typed.data - at);
        if (from >> word & 1) g_string_append(rest, " near ");
        at = MAX(at, typed.data + typed.size);
    }
    return g_string_free(g_string_append(rest, at), FALSE);
}
