#include "search/parse/position.h"
#include "codec/csv/coordinate.h"

/* Plain numbers in a row are no degrees and minutes, as they may be in a table. They can only have decimal commas. */
static bool restore_points(char *position)
{
    char *first = strchr(position, ','), *last = strrchr(position, ',');
    if (first == last || !g_ascii_isdigit(first[1]) || !g_ascii_isdigit(last[1])) return false;
    *first = *last = '.';
    return true;
}

bool wp_read_position(const WpTyped *text, WpWordSet words, WpPoint *point)
{
    if (wp_word_count(words & text->numbers) < 2) return false;
    WpSpan typed = wp_typed_source(text, words);
    if (typed.data > text->source && typed.data[-1] == '-') typed = (WpSpan){typed.data - 1, typed.size + 1};
    g_autofree char *position = g_strndup(typed.data, typed.size);
    /* Two whole numbers are more likely a house and its postcode. */
    if (!strstr(position, "°") &&
        (wp_word_count(words & text->numbers) < 3 || !(strpbrk(position, ".:'") || restore_points(position))))
        return false;
    g_auto(WpGeometry) geometry = {0};
    return wp_position_parse(wp_span_of_text(position), false, &geometry) && geometry.positions.count == 1 &&
           wp_point_from_degrees(geometry.positions.items[0].x, geometry.positions.items[0].y, point);
}
