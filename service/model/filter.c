#include "model/filter.h"
#include "base/number.h"
#include "base/text.h"

/* SQL's three values, in an order that makes AND a minimum and OR a maximum. */
typedef enum { NO, UNKNOWN, YES } Truth;

WpFilter *wp_filter_new(WpFilterType type)
{
    WpFilter *filter = g_new0(WpFilter, 1);
    filter->type = type;
    return filter;
}

WpFilter *wp_filter_new_tag(const char *key, const char *const *values)
{
    WpFilter *tag = wp_filter_new(WP_FILTER_TAG);
    tag->key = g_strdup(key);
    tag->values = g_strdupv((char **)values);
    return tag;
}

void wp_filter_free(WpFilter *filter)
{
    for (WpFilter *child = filter->children, *next; child; child = next) {
        next = child->next;
        wp_filter_free(child);
    }
    g_free(filter->key);
    g_free(filter->text);
    g_strfreev(filter->values);
    g_strfreev(filter->decimals);
    wp_vector_clear(&filter->numbers);
    wp_vector_clear(&filter->categories);
    g_clear_pointer(&filter->regions, wp_regions_unref);
    g_free(filter);
}

void wp_filter_add(WpFilter *parent, WpFilter *child)
{
    WpFilter **end = &parent->children;
    while (*end)
        end = &(*end)->next;
    *end = child;
    if (child->type != parent->type || child->type == WP_FILTER_NOT) return;
    *end = g_steal_pointer(&child->children);
    wp_filter_free(child);
}

static Truth truth(bool holds)
{
    return holds ? YES : NO;
}

static bool is_one_of(WpSpan text, GStrv values, WpWorkMeter *meter)
{
    for (; *values && wp_work_spend(meter, 1, NULL); values++)
        if (wp_span_equal(text, wp_span_of_text(*values))) return true;
    return false;
}

/* The row's value for the filter's key. It charges the meter for finding the value and for one pass over it. */
static WpSpan tag_of(const WpFilter *filter, const WpBatch *batch, uint32_t row, WpWorkMeter *meter)
{
    const WpSpan key = wp_span_of_text(filter->key),
                 value = wp_batch_tag(batch, row, wp_dictionary_find(&batch->keys, key));
    const size_t looked_at = key.size + wp_batch_tag_count(batch, row);
    const size_t steps = 1 + looked_at / WP_BYTES_PER_STEP + value.size / (filter->lowered ? 1 : WP_BYTES_PER_STEP);
    return wp_work_spend(meter, steps, NULL) ? value : (WpSpan){0};
}

static bool has_tag(const WpFilter *filter, WpSpan value, WpWorkMeter *meter)
{
    if (!value.data) return false;
    if (!filter->values || is_one_of(value, filter->values, meter)) return true;
    for (WpSpan item; wp_text_next_item(&value, ';', &item) && wp_work_spend(meter, 1, NULL);)
        if (is_one_of(item, filter->values, meter)) return true;
    return false;
}

/* After a mismatch only the latest % needs to take more, so the time is at most the product of the lengths. */
static bool is_like(const char *text, const char *pattern, WpWorkMeter *meter)
{
    const char *retry_text = NULL, *retry_pattern = NULL;
    for (size_t turn = 1; *text; turn++) {
        if (turn % 64 == 0 && !wp_work_spend(meter, 16, NULL)) return false;
        const char *literal = pattern + (*pattern == '\\');
        if (*pattern == '%') {
            retry_pattern = ++pattern;
            retry_text = text;
        } else if (*pattern == '_' || (*literal && g_utf8_get_char(literal) == g_utf8_get_char(text))) {
            pattern = g_utf8_next_char(literal);
            text = g_utf8_next_char(text);
        } else if (retry_pattern) {
            pattern = retry_pattern;
            text = retry_text = g_utf8_next_char(retry_text);
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "%")];
}

static unsigned outcome(double left, double right)
{
    return left < right ? WP_LESS : left > right ? WP_GREATER : WP_EQUAL;
}

static bool test_number(const WpFilter *filter, double value)
{
    const unsigned order = filter->type == WP_FILTER_IN ? WP_EQUAL : filter->order;
    for (unsigned i = 0; i < filter->numbers.count; i++)
        if (outcome(value, filter->numbers.items[i]) & order) return true;
    return false;
}

/* Rounding keeps the order of two numbers unless it makes them equal, so only then are their digits compared. */
static bool test_decimal(const WpFilter *filter, const char *text, WpWorkMeter *meter)
{
    const unsigned order = filter->type == WP_FILTER_IN ? WP_EQUAL : filter->order;
    const double value = g_ascii_strtod(text, NULL);
    for (unsigned i = 0; i < filter->numbers.count; i++) {
        unsigned found = outcome(value, filter->numbers.items[i]);
        if (found == WP_EQUAL) {
            const WpSpan digits = wp_span_of_text(text);
            if (!wp_work_spend(meter, digits.size / WP_BYTES_PER_STEP, NULL)) return false;
            found = outcome(wp_number_compare(digits, wp_span_of_text(filter->decimals[i])), 0);
        }
        if (found & order) return true;
    }
    return false;
}

static Truth test_operand(const WpFilter *filter, const WpBatch *batch, uint32_t row, WpWorkMeter *meter)
{
    if (!wp_work_spend(meter, 1 + filter->numbers.count / 8, NULL)) return UNKNOWN;
    const WpPoint point = batch->points[row];
    if (filter->operand >= WP_OPERAND_LAT)
        return truth(filter->numbers.count &&
                     test_number(filter, wp_degrees(filter->operand == WP_OPERAND_LAT ? point.lat_e7 : point.lon_e7)));
    const char *text = filter->operand == WP_OPERAND_KIND       ? wp_kind_name(wp_batch_kind(batch, row))
                       : filter->operand == WP_OPERAND_CATEGORY ? wp_batch_category(batch, row).data
                                                                : tag_of(filter, batch, row, meter).data;
    if (filter->type == WP_FILTER_IS_NULL) return truth(!text);
    if (!text || (filter->numbers.count && !wp_number_is_plain(wp_span_of_text(text)))) return UNKNOWN;
    if (filter->numbers.count) return truth(test_decimal(filter, text, meter));
    g_autofree char *lower = filter->lowered ? wp_text_lower(text) : NULL;
    if (lower) text = lower;
    if (filter->type == WP_FILTER_LIKE) return truth(is_like(text, filter->text, meter));
    if (filter->type == WP_FILTER_IN) return truth(is_one_of(wp_span_of_text(text), filter->values, meter));
    const int difference = strcmp(text, filter->values[0]);
    return truth(outcome(difference, 0) & filter->order);
}

static bool has_category(const WpFilter *filter, const WpBatch *batch, uint32_t row)
{
    WP_FOR_EACH (category, &filter->categories)
        if (wp_batch_has_category(batch, row, *category)) return true;
    return false;
}

static bool lies_in(const WpFilter *filter, const WpBatch *batch, uint32_t row, WpWorkMeter *meter)
{
    const WpShape *shape = filter->by_shape ? wp_batch_shape(batch, row) : NULL;
    if (!wp_work_spend(meter, filter->regions || shape ? WP_REGION_TEST_STEPS : 0, NULL)) return false;
    if (!shape) return wp_filter_cover(filter, wp_box_of_point(batch->points[row])) == WP_COVERAGE_ALL;
    for (unsigned i = 0; i < filter->extent.count; i++)
        if (wp_shape_cover(shape, filter->extent.boxes[i]) != WP_COVERAGE_NONE) return true;
    return false;
}

static Truth evaluate(const WpFilter *filter, const WpBatch *batch, uint32_t row, WpWorkMeter *meter)
{
    switch (filter->type) {
    case WP_FILTER_AND:
    case WP_FILTER_OR: {
        const Truth decisive = filter->type == WP_FILTER_AND ? NO : YES;
        Truth result = YES - decisive;
        for (const WpFilter *child = filter->children; child && result != decisive; child = child->next) {
            const Truth next = evaluate(child, batch, row, meter);
            if (next == decisive || next == UNKNOWN) result = next;
        }
        return result;
    }
    case WP_FILTER_NOT:
        return YES - evaluate(filter->children, batch, row, meter);
    case WP_FILTER_TAG:
        return truth(has_tag(filter, tag_of(filter, batch, row, meter), meter));
    case WP_FILTER_TEXT: {
        const WpSpan search = wp_batch_search(batch, row);
        return truth(search.data && wp_work_spend(meter, search.size / (4 * WP_BYTES_PER_STEP), NULL) &&
                     memmem(search.data, search.size, filter->text, strlen(filter->text)));
    }
    case WP_FILTER_BOX:
    case WP_FILTER_WITHIN:
        return truth(lies_in(filter, batch, row, meter));
    case WP_FILTER_ALONG:
        return YES;
    case WP_FILTER_UNLISTED:
        return truth(wp_filter_cover(filter, wp_batch_row_box(batch, row)) == WP_COVERAGE_ALL ||
                     !wp_work_spend(meter, WP_REGION_TEST_STEPS, NULL) || !filter->is_listed(filter->list, batch, row));
    case WP_FILTER_OPEN: {
        const WpHoursPlace place = wp_batch_hours_place(batch, row);
        return truth(wp_work_spend(meter, 1 + (place.hours ? strlen(place.hours) : 0), NULL) &&
                     wp_hours_state(&place, &filter->time, NULL) == WP_HOURS_OPEN);
    }
    case WP_FILTER_CATEGORY:
        return truth(wp_work_spend(meter, filter->categories.count, NULL) && has_category(filter, batch, row));
    default:
        return test_operand(filter, batch, row, meter);
    }
}

void wp_filter_add_words(WpFilter *all, const WpPhrase *phrase)
{
    for (unsigned i = 0; i < phrase->count; i++) {
        const WpSpan word = wp_phrase_word(phrase, i);
        WpFilter *filter = wp_filter_new(WP_FILTER_TEXT);
        filter->text = g_strndup(word.data, word.size);
        wp_filter_add(all, filter);
    }
}

bool wp_filter_matches(const WpFilter *filter, const WpBatch *batch, uint32_t row, WpWorkMeter *meter)
{
    return evaluate(filter, batch, row, meter) == YES;
}

bool wp_filter_is_spatial(const WpFilter *filter)
{
    return filter->type == WP_FILTER_BOX || filter->type == WP_FILTER_WITHIN || filter->type == WP_FILTER_ALONG ||
           filter->type == WP_FILTER_UNLISTED ||
           (filter->type == WP_FILTER_COMPARE && filter->operand >= WP_OPERAND_LAT);
}

WpCoverage wp_filter_cover(const WpFilter *filter, WpBox box)
{
    if (filter->type == WP_FILTER_BOX) return wp_extent_cover(&filter->extent, box);
    if (filter->type == WP_FILTER_WITHIN) return wp_regions_cover(filter->regions, filter->region, box);
    if (filter->type == WP_FILTER_ALONG)
        return wp_journey_may_reach(filter->journey, box) ? WP_COVERAGE_SOME : WP_COVERAGE_NONE;
    if (filter->type == WP_FILTER_UNLISTED)
        return wp_boxes_meet(filter->extent.boxes[0], box) ? WP_COVERAGE_SOME : WP_COVERAGE_ALL;
    const bool is_lat = filter->operand == WP_OPERAND_LAT;
    const double number = filter->numbers.items[0];
    unsigned outcomes = outcome(wp_degrees(is_lat ? box.south : box.west), number) |
                        outcome(wp_degrees(is_lat ? box.north : box.east), number);
    if (outcomes == (WP_LESS | WP_GREATER)) outcomes |= WP_EQUAL;
    if (!(outcomes & filter->order)) return WP_COVERAGE_NONE;
    return outcomes & ~filter->order ? WP_COVERAGE_SOME : WP_COVERAGE_ALL;
}

bool wp_filter_excludes(const WpFilter *all, WpBox box)
{
    for (const WpFilter *filter = all->children; filter; filter = filter->next)
        if (wp_filter_is_spatial(filter) && wp_filter_cover(filter, box) == WP_COVERAGE_NONE) return true;
    return false;
}
