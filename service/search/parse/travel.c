#include "search/parse/travel.h"
#include "geo/sphere.h"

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

/* A number, perhaps with its unit, and the words that give it. It has no words if there is none. */
typedef struct {
    WpWordSet words;
    double value;
} Amount;

static double value_of(WpMention mention)
{
    return g_ascii_strtod(mention.meaning->value, NULL);
}

/* Reads "10", "7.5", "1,5", "ten" or "twenty five". *suffix gets the letters that are joined to it, as in "10min". */
static Amount read_number(const WpTyped *text, unsigned first, WpSpan *suffix)
{
    *suffix = (WpSpan){"", 0};
    const WpMention spelt = mention_at(text, WP_ROLE_NUMBER, 1U << first, text->all & -(1U << first));
    if (!g_ascii_isdigit(*text->typed[first].data)) {
        if (!spelt.words) return (Amount){0};
        const WpMention ones = mention_at(text, WP_ROLE_NUMBER, word_after(spelt.words), text->all & ~spelt.words);
        const bool has_ones = ones.words && value_of(spelt) >= 20 && value_of(ones) < 10;
        return (Amount){spelt.words | (has_ones ? ones.words : 0), value_of(spelt) + (has_ones ? value_of(ones) : 0)};
    }
    Amount number = {1U << first};
    const char *at = text->typed[first].data;
    for (; g_ascii_isdigit(*at); at++)
        number.value = 10 * number.value + (*at - '0');
    if ((*at == '.' || *at == ',') && g_ascii_isdigit(at[1])) {
        const size_t digits = strspn(at + 1, "0123456789");
        const bool is_thousands = *at == ',' && digits == 3;
        number.value = (number.value + (double)g_ascii_strtoull(at + 1, NULL, 10) / pow(10, (double)digits)) *
                       (is_thousands ? 1000 : 1);
        at += 1 + digits;
        if (first + 1 < text->phrase.count && text->typed[first + 1].data < at) number.words |= number.words << 1;
    }
    const WpSpan last = text->typed[wp_end_word(number.words) - 1];
    *suffix = (WpSpan){at, MAX(last.data + last.size - at, 0)};
    return number;
}

/* The size of a unit that is joined to its number, or 0. */
static double joined_unit(WpSpan suffix, WpRole role)
{
    static const struct {
        const char *name;
        WpRole role;
        double size;
    } units[] = {{"min", WP_ROLE_MINUTES, 1},
                 {"mins", WP_ROLE_MINUTES, 1},
                 {"h", WP_ROLE_MINUTES, 60},
                 {"m", WP_ROLE_METRES, 1},
                 {"km", WP_ROLE_METRES, 1000}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (units[i].role == role && suffix.size == strlen(units[i].name) &&
            g_ascii_strncasecmp(suffix.data, units[i].name, suffix.size) == 0)
            return units[i].size;
    return 0;
}

/* Reads so many minutes or metres from a word on. */
static Amount read_amount(const WpTyped *text, unsigned first, WpRole role)
{
    if (first >= text->phrase.count) return (Amount){0};
    const WpMention whole = mention_at(text, WP_ROLE_DURATION, 1U << first, text->all & -(1U << first));
    if (whole.words && role == WP_ROLE_MINUTES) return (Amount){whole.words, value_of(whole)};
    WpSpan suffix;
    const Amount number = read_number(text, first, &suffix);
    const WpMention unit = mention_at(text, role, word_after(number.words), text->all);
    const double size = suffix.size ? joined_unit(suffix, role) : unit.words ? value_of(unit) : 0;
    return size ? (Amount){number.words | (suffix.size ? 0 : unit.words), number.value * size} : (Amount){0};
}

/* The first in the text. "1 hour 30 minutes" is their sum, and "10 to 15 minutes" the longer. */
static Amount find_amount(const WpTyped *text, WpRole role)
{
    Amount amount = {0};
    for (unsigned word = 0; word < text->phrase.count && !amount.words; word++)
        amount = read_amount(text, word, role);
    if (!amount.words) return amount;
    const WpWordSet joint = word_after(amount.words) & text->roles[WP_ROLE_AND], before = word_before(amount.words);
    const Amount more = read_amount(text, wp_end_word(amount.words | joint), role);
    if (more.words) amount = (Amount){amount.words | joint | more.words, amount.value + more.value};
    const WpWordSet numbers = text->numbers | text->roles[WP_ROLE_NUMBER],
                    between = text->roles[WP_ROLE_IDLE] | text->roles[WP_ROLE_AND] | text->roles[WP_ROLE_IN];
    if (before & numbers && wp_first_of(amount.words) & text->joined) amount.words |= before;
    if (before & between && before >> 1 & numbers) amount.words |= before | before >> 1;
    return amount;
}

/* Adds the words that lead up to an amount, as in "within a". */
static WpWordSet with_lead(const WpTyped *text, WpWordSet words, bool *says_within)
{
    for (;;) {
        const WpMention within = mention_at(text, WP_ROLE_IN, word_before(words), text->all & ~words);
        const WpWordSet more = within.words | (word_before(words) & text->roles[WP_ROLE_FILLER]);
        if (!more) return words;
        *says_within |= within.words != 0;
        words |= more;
    }
}

/* Finds the mode after a time, as in "minutes' walk" or "minutes of driving". "Bike shop" there is a kind. */
static WpWordSet read_means(const WpTyped *text, WpWordSet time, WpTravel *travel)
{
    const WpWordSet joint = word_after(time) & text->roles[WP_ROLE_FROM];
    const WpMention means = mention_at(text, WP_ROLE_MEANS, word_after(time | joint) | time, text->all);
    const WpMention kind = mention_at(text, WP_ROLE_KIND, means.words, text->all & ~time);
    if (!means.words || kind.words & ~means.words) return 0;
    if (travel->mode == WP_TRAVEL_END) travel->mode = wp_mode_named(means.meaning->value);
    return means.words | (means.words & time ? 0 : joint);
}

static WpWordSet read_time(const WpTyped *text, WpTravel *travel)
{
    const Amount minutes = find_amount(text, WP_ROLE_MINUTES);
    if (minutes.value <= 0) return 0;
    bool says_within = false;
    const WpWordSet words = with_lead(text, minutes.words, &says_within), before = word_before(words);
    /* "24 hours", "open for 2 hours" and "closing in 10 minutes" are about the clock. */
    const WpWordSet clock = text->roles[WP_ROLE_OPEN] | text->roles[WP_ROLE_CLOSING];
    const WpWordSet means = read_means(text, words, travel);
    if (!means && ((before | (before & text->roles[WP_ROLE_IDLE]) >> 1) & clock ||
                   (!says_within && (travel->mode == WP_TRAVEL_END || minutes.value > WP_MINUTES_MAX))))
        return 0;
    travel->limit_ms = (int32_t)CLAMP(minutes.value * WP_MS_PER_MINUTE, 1, INT32_MAX);
    return words | means;
}

static WpWordSet read_radius(const WpTyped *text, int64_t *radius_mm)
{
    const Amount metres = find_amount(text, WP_ROLE_METRES);
    bool says_within = false;
    const WpWordSet words = metres.value > 0 ? with_lead(text, metres.words, &says_within) : 0;
    if (!says_within) return 0;
    *radius_mm = (int64_t)CLAMP(1000 * metres.value + 0.5, 1, WP_ANYWHERE_MM);
    return words;
}

char *wp_cut_travel(const WpTyped *text, WpTypedTravel *out)
{
    const WpMention mode = mention_at(text, WP_ROLE_TRAVEL, text->all, text->all);
    *out = (WpTypedTravel){.travel = {.mode = mode.words ? wp_mode_named(mode.meaning->value) : WP_TRAVEL_END}};
    WpWordSet words = mode.words;
    if (text->numbers || text->roles[WP_ROLE_NUMBER] || wp_typed_covered(text, WP_ROLE_DURATION, text->all))
        words |= read_time(text, &out->travel) | read_radius(text, &out->radius_mm);
    out->is_by_transit = mode.words && out->travel.mode == WP_TRAVEL_END;
    if (!words || words == text->all || (out->is_by_transit && !out->travel.limit_ms)) return NULL;
    /* "Ten minutes from the station" starts there, as "near the station" does. */
    const WpWordSet from = word_after(words) & text->roles[WP_ROLE_FROM] & ~wp_typed_last(text);
    out->names_start = from || wp_typed_covered(text, WP_ROLE_NEAR, text->all & ~words);
    return wp_typed_replace(text, words | from, from, "near");
}
