/* The grammar is that of wiki.openstreetmap.org/wiki/Key:opening_hours/specification. Each `take` function consumes
 * what it names if that comes next, and otherwise nothing. */
#include "world/hours/tokens.h"

enum { YEAR_MIN = 1900, YEAR_MAX = 9999, WEEKS_MAX = 53, OFFSET_DAYS_MAX = 366, NOON = 12 * 60 };

/* The state of parsing one value. */
typedef struct {
    const WpHoursToken *at;
    WpHours *hours;
    bool failed;
} Parser;

static bool take(Parser *self, int type)
{
    const bool is_next = self->at->type == type;
    self->at += is_next;
    return is_next;
}

static int last_value(const Parser *self)
{
    return self->at[-1].value;
}

static int expect_number(Parser *self, int min, int max)
{
    const bool found = take(self, WP_HOURS_NUMBER) && last_value(self) >= min && last_value(self) <= max;
    self->failed |= !found;
    return found ? last_value(self) : min;
}

static void add_selector(Parser *self, WpDaySelector selector)
{
    self->failed |= self->hours->selector_count == WP_HOURS_ITEMS_MAX;
    if (!self->failed) self->hours->selectors[self->hours->selector_count++] = selector;
}

/* Takes items with commas between them. A comma before anything else is left, since it begins another rule. */
static bool take_list(Parser *self, bool (*take_item)(Parser *self))
{
    if (!take_item(self)) return false;
    while (!self->failed && take(self, ','))
        if (!take_item(self)) {
            self->at--;
            break;
        }
    return true;
}

static bool is_year(const WpHoursToken *token)
{
    return token->type == WP_HOURS_NUMBER && token->value >= YEAR_MIN;
}

static int16_t take_step(Parser *self)
{
    return (int16_t)(take(self, '/') ? expect_number(self, 1, WEEKS_MAX) : 1);
}

/* The selector of that type that the rule being read has before this comma, or NULL. */
static const WpDaySelector *listed_before(const Parser *self, WpSelectorType type)
{
    const WpHours *hours = self->hours;
    const unsigned first = hours->rule_count ? hours->rules[hours->rule_count - 1].selectors_end : 0;
    if (self->at[-1].type != ',' || hours->selector_count == first) return NULL;
    const WpDaySelector *last = &hours->selectors[hours->selector_count - 1];
    return last->type == type ? last : NULL;
}

static bool take_years(Parser *self)
{
    if (!is_year(self->at)) return false;
    /* A year before a month is part of that date, unless it ends a list of years. */
    if (self->at[1].type == WP_HOURS_MONTH && !listed_before(self, WP_SELECT_YEARS)) return false;
    WpDaySelector years = {.type = WP_SELECT_YEARS};
    years.first = years.last = self->at++->value;
    if (take(self, '+'))
        years.last = YEAR_MAX;
    else if (take(self, '-'))
        years.last = (int16_t)expect_number(self, years.first, YEAR_MAX);
    years.step = take_step(self);
    add_selector(self, years);
    return true;
}

static int16_t take_day_offset(Parser *self)
{
    const WpHoursToken *at = self->at;
    if ((at->type != '+' && at->type != '-') || at[1].type != WP_HOURS_NUMBER || at[2].type != WP_HOURS_DAYS ||
        at[1].value > OFFSET_DAYS_MAX)
        return 0;
    self->at += 3;
    return (int16_t)(at->type == '-' ? -at[1].value : at[1].value);
}

static bool is_day(const WpHoursToken *token)
{
    return token->type == WP_HOURS_NUMBER && token->value >= 1 && token->value <= 31 &&
           token[1].type != WP_HOURS_MERIDIEM && token[1].type != WP_HOURS_HOURS && token[1].type != '/';
}

/* As in Mar Su[-1]-Oct Su[-1]. Unless it is an end of a range, that is a month and a weekday, which means the same. */
static void take_nth_weekday(Parser *self, WpHoursDate *date, bool is_end)
{
    const WpHoursToken *at = self->at;
    const bool from_end = at[2].type == '-';
    const WpHoursToken *nth = at + 2 + from_end;
    if (at->type != WP_HOURS_WEEKDAY || at[1].type != '[' || nth->type != WP_HOURS_NUMBER || nth[1].type != ']' ||
        nth->value < 1 || nth->value > WP_HOURS_NTH_MAX)
        return;
    self->at = nth + 2;
    date->offset = take_day_offset(self);
    if (!is_end && self->at->type != '-') {
        self->at = at;
        date->offset = 0;
        return;
    }
    date->weekday = (int8_t)at->value;
    date->nth = (int8_t)(from_end ? -nth->value : nth->value);
}

/* A bare day is in the month of `before`, if that has a day. */
static bool take_date(Parser *self, const WpHoursDate *before, bool is_end, WpHoursDate *date)
{
    const bool has_year = is_year(self->at);
    if (self->at[has_year].type == WP_HOURS_MONTH) {
        *date =
            (WpHoursDate){.year = (int16_t)(has_year ? self->at->value : 0), .month = (int8_t)self->at[has_year].value};
        self->at += 1 + has_year;
        if (date->month) take_nth_weekday(self, date, is_end);
    } else if (before && before->day && is_day(self->at)) {
        *date = (WpHoursDate){.year = before->year, .month = before->month};
        if (is_end && self->at->value < before->day) date->month = (int8_t)(before->month % 12 + 1);
        if (date->year && date->month < before->month) date->year++;
    } else {
        return false;
    }
    if (date->month && !date->nth && is_day(self->at)) date->day = (int8_t)self->at++->value;
    if (!date->nth) date->offset = take_day_offset(self);
    return true;
}

static bool take_dates(Parser *self)
{
    const WpDaySelector *last = listed_before(self, WP_SELECT_DATES);
    /* In Dec 24,25 the bare day continues the month before it. */
    const bool goes_on = last && self->at[-2].type == WP_HOURS_NUMBER;
    WpDaySelector dates = {.type = WP_SELECT_DATES};
    if (!take_date(self, goes_on ? &last->to : NULL, false, &dates.from)) return false;
    dates.to = dates.from;
    bool end_has_year = false;
    if (take(self, '+')) {
        dates.to = (WpHoursDate){.year = dates.from.year ? YEAR_MAX : 0, .month = 12};
        end_has_year = dates.to.year;
    } else if (take(self, '-')) {
        self->failed |= !take_date(self, &dates.from, true, &dates.to);
        end_has_year = dates.to.year;
    }
    /* As in opening_hours.js, a year before bare months selects that year for the whole list. So 2025 Nov-Mar is both
     * ends of 2025. */
    if (dates.from.year && dates.from.month && !dates.from.day && !end_has_year) {
        dates.only_year = dates.from.year;
        dates.from.year = dates.to.year = 0;
    } else if (last && !dates.from.year && !end_has_year) {
        dates.only_year = last->only_year;
    }
    add_selector(self, dates);
    return true;
}

static bool take_weeks(Parser *self)
{
    if (self->at->type == WP_HOURS_WEEK && self->at[1].type == WP_HOURS_NUMBER) self->at++;
    if (self->at->type != WP_HOURS_NUMBER) return false;
    WpDaySelector weeks = {.type = WP_SELECT_WEEKS};
    weeks.first = weeks.last = (int16_t)expect_number(self, 1, WEEKS_MAX);
    if (take(self, '-')) weeks.last = (int16_t)expect_number(self, 1, WEEKS_MAX);
    weeks.step = take_step(self);
    add_selector(self, weeks);
    return true;
}

static uint16_t expect_nth_bits(Parser *self)
{
    unsigned bits = 0;
    do {
        const bool from_end = take(self, '-');
        const int first = expect_number(self, 1, WP_HOURS_NTH_MAX),
                  last = !from_end && take(self, '-') ? expect_number(self, first, WP_HOURS_NTH_MAX) : first;
        for (int nth = first; nth <= last; nth++)
            bits |= 1U << (nth - 1 + from_end * WP_HOURS_NTH_MAX);
    } while (take(self, ','));
    self->failed |= !take(self, ']');
    return bits;
}

static bool take_weekdays(Parser *self)
{
    WpDaySelector days = {.type = WP_SELECT_WEEKDAYS};
    if (take(self, WP_HOURS_HOLIDAY)) {
        days.holiday = last_value(self);
    } else if (take(self, WP_HOURS_DAILY)) {
        days.last = 6;
    } else if (take(self, WP_HOURS_WEEKDAY)) {
        days.first = days.last = (int16_t)last_value(self);
        if (self->at->type == '-' && self->at[1].type == WP_HOURS_WEEKDAY) {
            self->at += 2;
            days.last = (int16_t)last_value(self);
        }
        if (take(self, '[')) days.nth = expect_nth_bits(self);
    } else {
        return false;
    }
    days.offset = take_day_offset(self);
    add_selector(self, days);
    return true;
}

/* Holidays and then weekdays, with no comma between them, are the holidays that fall on those days. */
static bool take_days(Parser *self)
{
    const unsigned first = self->hours->selector_count;
    if (!take_list(self, take_weekdays)) return false;
    for (unsigned i = first;
         i < self->hours->selector_count && self->at->type == WP_HOURS_WEEKDAY && self->hours->selectors[first].holiday;
         i++)
        self->hours->selectors[i].type = WP_SELECT_ONLY_HOLIDAYS;
    while (!self->failed && take_list(self, take_weekdays)) {
    }
    return true;
}

static bool take_event(Parser *self, WpHoursTime *time)
{
    const WpHoursToken *at = self->at;
    if (take(self, WP_HOURS_EVENT)) {
        *time = (WpHoursTime){.event = last_value(self)};
        return true;
    }
    if (at->type != '(' || at[1].type != WP_HOURS_EVENT || (at[2].type != '+' && at[2].type != '-') ||
        at[3].type != WP_HOURS_CLOCK || at[4].type != ')')
        return false;
    *time = (WpHoursTime){.event = at[1].value, .minutes = at[2].type == '-' ? -at[3].value : at[3].value};
    self->at += 5;
    return true;
}

/* Sets *meridiem to 0 for am, 12 for pm, and otherwise -1. */
static bool take_time(Parser *self, WpHoursTime *time, int *meridiem)
{
    *meridiem = -1;
    const WpHoursToken token = *self->at;
    const bool is_run_together = token.digits >= 3 && token.value % 100 < 60 && token.value <= 2400;
    if (token.type != WP_HOURS_CLOCK && (token.type != WP_HOURS_NUMBER || (token.value > 24 && !is_run_together)))
        return take_event(self, time);
    self->at++;
    *time = (WpHoursTime){.minutes = token.type == WP_HOURS_CLOCK ? token.value
                                     : is_run_together            ? token.value / 100 * 60 + token.value % 100
                                                                  : token.value * 60};
    take(self, WP_HOURS_HOURS);
    if (take(self, WP_HOURS_MERIDIEM) && time->minutes < NOON + 60) {
        *meridiem = last_value(self);
        time->minutes = time->minutes % NOON + *meridiem * 60;
    }
    return true;
}

/* 24/7, or 24 hours. */
static bool take_whole_day(Parser *self)
{
    const WpHoursToken *at = self->at;
    if (at->type != WP_HOURS_NUMBER || at->value != 24) return false;
    const bool has_unit = at[1].type == WP_HOURS_HOURS && at[2].type != '-',
               has_week = at[1 + has_unit].type == '/' && at[2 + has_unit].type == WP_HOURS_NUMBER &&
                          (at[2 + has_unit].value == 7 || at[2 + has_unit].value == 24);
    if (has_unit || has_week) self->at += 1 + has_unit + 2 * has_week;
    return has_unit || has_week;
}

static bool take_span(Parser *self)
{
    WpHoursSpan span = {.to = {.minutes = WP_DAY_MINUTES}, .has_end = true};
    if (!take_whole_day(self)) {
        int from_meridiem, to_meridiem = -1;
        const bool is_bare = self->at->type == WP_HOURS_NUMBER && self->at->digits <= 2;
        if (!take_time(self, &span.from, &from_meridiem)) return false;
        span.has_end = take(self, '-');
        self->failed |= span.has_end && !take_time(self, &span.to, &to_meridiem);
        span.open_end = take(self, '+');
        self->failed |= !span.has_end && !span.open_end;
        /* 1-5pm begins in the afternoon. 9-5 may end in the afternoon or at night, so it is not read. */
        if (from_meridiem < 0 && to_meridiem > 0 && span.from.minutes + NOON < span.to.minutes)
            span.from.minutes += NOON;
        self->failed |= is_bare && span.has_end && to_meridiem < 0 && span.from.minutes < NOON &&
                        span.to.minutes > 2 * 60 && span.to.minutes < span.from.minutes;
    }
    self->failed |= self->hours->span_count == WP_HOURS_ITEMS_MAX;
    if (!self->failed) self->hours->spans[self->hours->span_count++] = span;
    return true;
}

static bool take_spans(Parser *self)
{
    if (!take_list(self, take_span)) return false;
    /* People also put a space or a slash between them. */
    while (!self->failed &&
           (self->at->type == WP_HOURS_CLOCK || (self->at->type == '/' && self->at[1].type == WP_HOURS_CLOCK))) {
        take(self, '/');
        take_list(self, take_span);
    }
    return true;
}

static void expect_rule(Parser *self, WpRuleJoin join)
{
    const WpHoursToken *start = self->at;
    /* A comment can stand for the dates, as in "in summer": Mo-Fr. */
    const bool has_vague_dates = self->at->type == WP_HOURS_COMMENT && self->at[1].type == ':';
    self->at += has_vague_dates;
    if (self->at->type == WP_HOURS_STATE && self->at->value == WP_HOURS_OPEN && self->at[1].type >= WP_HOURS_NUMBER &&
        self->at[1].type != WP_HOURS_COMMENT)
        self->at++;
    take_list(self, take_years);
    take_list(self, take_dates);
    if (self->at->type == WP_HOURS_WEEK) take_list(self, take_weeks);
    take(self, ':');
    const bool has_days = take_days(self);
    take(self, ':');
    const bool has_times = take_spans(self);
    /* The days can come after the times, if nothing else does. */
    if (has_times && !has_days) {
        const Parser before = *self;
        const unsigned count = self->hours->selector_count;
        if (take_days(self) && self->at->type != WP_HOURS_END && self->at->type != ';' && self->at->type != ',') {
            *self = before;
            self->hours->selector_count = count;
        }
    }
    WpHoursRule rule = {.join = join,
                        .state = WP_HOURS_OPEN,
                        .selectors_end = self->hours->selector_count,
                        .spans_end = self->hours->span_count};
    const bool has_state = take(self, WP_HOURS_STATE);
    if (has_state) rule.state = last_value(self);
    if ((take(self, WP_HOURS_COMMENT) && !has_state) || has_vague_dates) rule.state = WP_HOURS_UNKNOWN;
    self->failed |= self->at == start || (self->at == start + 1 && start->type == ':') ||
                    self->hours->rule_count == WP_HOURS_RULES_MAX;
    if (!self->failed) self->hours->rules[self->hours->rule_count++] = rule;
}

bool wp_hours_parse(const char *text, WpHours *hours)
{
    WpHoursToken tokens[1 + WP_HOURS_TEXT_MAX + WP_HOURS_LOOKAHEAD];
    tokens[0] = (WpHoursToken){0}; /* so that there is always one to look back at */
    hours->rule_count = hours->selector_count = hours->span_count = 0;
    if (!wp_hours_tokenize(text, tokens + 1)) return false;
    Parser parser = {.at = tokens + 1, .hours = hours};
    for (WpRuleJoin join = WP_RULE_NORMAL; !parser.failed && parser.at->type != WP_HOURS_END;) {
        expect_rule(&parser, join);
        join = take(&parser, ',') ? WP_RULE_ADDITIONAL : take(&parser, '|') ? WP_RULE_FALLBACK : WP_RULE_NORMAL;
        while (take(&parser, ';'))
            join = WP_RULE_NORMAL;
        /* A number here is what is left of something that was misread. */
        parser.failed |= parser.at->type == WP_HOURS_NUMBER && parser.at[-1].type >= WP_HOURS_NUMBER;
    }
    return !parser.failed && hours->rule_count;
}
