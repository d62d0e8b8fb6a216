#include "search/parse/time.h"

enum { NOON = 12 * 60, DAY = 24 * 60, DAWN = 5 * 60 };

static int hours_added_by(const WpTyped *text, WpSpan word)
{
    WP_AUTO_VECTOR WpMeanings meanings = {0};
    wp_vocabulary_find(text->vocabulary, word, &meanings);
    WP_FOR_EACH (meaning, &meanings)
        if ((*meaning)->role == WP_ROLE_CLOCK) return (int)g_ascii_strtoull((*meaning)->value, NULL, 10);
    return -1;
}

/* Takes the digits from the front. */
static int take_number(WpSpan *word)
{
    int number = 0;
    for (; word->size && g_ascii_isdigit(*word->data) && number < 100; *word = wp_span_after(*word, 1))
        number = 10 * number + g_ascii_digit_value(*word->data);
    return number;
}

/* Reads 21:30, 9pm or 21 Uhr. After "open", a number is enough. */
static void read_clock(const WpTyped *text, WpWordSet words, unsigned first, WpTypedTime *time)
{
    unsigned end = first + 1;
    WpSpan rest = wp_typed_word(text, first);
    int hour = take_number(&rest), minute = 0;
    const bool has_minutes = !rest.size && (words & text->numbers) >> end & 1 &&
                             text->typed[end].data > text->typed[first].data && strchr(":.", text->typed[end].data[-1]);
    if (has_minutes) {
        rest = wp_typed_word(text, end++);
        minute = take_number(&rest);
    }
    if (!rest.size && (words & text->roles[WP_ROLE_CLOCK]) >> end & 1) rest = wp_typed_word(text, end++);
    const int added = rest.size ? hours_added_by(text, rest) : -1;
    if (hour > 24 || minute > 59 || (added < 0 && (rest.size || !(has_minutes || time->says_open)))) return;
    if (added > 0 || wp_span_equal(rest, wp_span_of_text("am"))) hour = hour % 12 + added;
    time->minute = MIN(60 * hour + minute, 24 * 60 - 1);
    time->words |= wp_word_range(first, end);
}

WpTypedTime wp_read_time(const WpTyped *text, WpWordSet words)
{
    WpTypedTime time = {.minute = -1};
    WpWordSet until = 0;
    WP_FOR_EACH (mention, &text->mentions) {
        const WpMeaning *meaning = mention->meaning;
        if (mention->words & ~words || meaning->role < WP_ROLE_OPEN || meaning->role > WP_ROLE_DAY) continue;
        if (g_str_equal(meaning->value, "until"))
            until |= mention->words;
        else
            time.words |= mention->words;
        time.says_open |= meaning->role == WP_ROLE_OPEN;
        if (meaning->role == WP_ROLE_DAY) time.day = meaning->value;
        if (meaning->role == WP_ROLE_HOUR && g_ascii_isdigit(*meaning->value))
            time.minute = MAX(time.minute, (int)(60 * g_ascii_strtoull(meaning->value, NULL, 10) +
                                                 g_ascii_strtoull(strchr(meaning->value, ':') + 1, NULL, 10)));
    }
    WP_FOR_EACH_WORD (word, words & text->numbers)
        if (!(time.words >> word & 1) && g_ascii_isdigit(*wp_typed_word(text, word).data))
            read_clock(text, words, word, &time);
    if (!until || time.minute < 0) return time;
    /* What is open until two on Friday is so in the last minute before that, on Saturday. */
    time.words |= until;
    time.minute += (time.minute <= DAWN ? DAY : 0) - (time.minute != DAY - 1);
    return time;
}

char *wp_typed_time_value(const WpTypedTime *time, GDateTime *today)
{
    const char *day = time->day ? time->day : "today";
    if (time->minute < 0 && g_str_equal(day, "today")) return g_strdup("now");
    const int ahead = g_ascii_isdigit(*day) ? (g_ascii_digit_value(*day) + 8 - g_date_time_get_day_of_week(today)) % 7
                                            : g_str_equal(day, "tomorrow"),
              now = 60 * g_date_time_get_hour(today) + g_date_time_get_minute(today);
    int minute = time->minute < 0 ? NOON : time->minute;
    /* Without a day, the small hours are the next that come. */
    if (!time->day && minute % DAY < DAWN) minute = minute % DAY + (now <= minute % DAY ? 0 : DAY);
    g_autoptr(GDateTime) date = g_date_time_add_days(today, ahead + minute / DAY);
    return g_strdup_printf("%04d-%02d-%02dT%02d:%02d", g_date_time_get_year(date), g_date_time_get_month(date),
                           g_date_time_get_day_of_month(date), minute % DAY / 60, minute % 60);
}
