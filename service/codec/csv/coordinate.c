#include "codec/csv/coordinate.h"
#include "base/number.h"
#include "base/text.h"
#include "codec/geojson_reader.h"
#include <math.h>

enum { TEXT_MAX = 96, FIELDS_MAX = 3 };

/* Writes the text in ASCII, with a space for each sign of degrees, minutes and seconds. */
static bool normalize(WpSpan text, char out[TEXT_MAX + 1])
{
    if (text.size > TEXT_MAX || !wp_text_is_clean(text)) return false;
    for (const char *at = text.data; at < text.data + text.size; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character >= 0xff01 && character <= 0xff5e) character -= 0xff01 - '!'; /* the full-width forms */
        const bool is_minus = character == 0x2212 || g_unichar_type(character) == G_UNICODE_DASH_PUNCTUATION;
        const bool is_gap = g_unichar_isspace(character) || g_unichar_type(character) == G_UNICODE_FORMAT ||
                            g_utf8_strchr("°º˚'′’´\"″”:", -1, character);
        if (!is_minus && !is_gap && !g_unichar_isdigit(character) && character >= 0x80) return false;
        *out++ = (char)(is_minus                       ? '-'
                        : is_gap                       ? ' '
                        : character == ','             ? '.'
                        : g_unichar_isdigit(character) ? '0' + g_unichar_digit_value(character)
                                                       : g_ascii_toupper((char)character));
    }
    *out = '\0';
    return true;
}

int wp_hemisphere_parse(WpSpan text, WpAxis axis)
{
    static const char *const words[2][2] = {{"north", "south"}, {"east", "west"}};
    for (int side = 0; side < 2 && text.size; side++)
        if ((text.size == 1 || text.size == strlen(words[axis][side])) &&
            g_ascii_strncasecmp(text.data, words[axis][side], text.size) == 0)
            return 1 - 2 * side;
    return 0;
}

static int take_hemisphere(WpSpan *text, WpAxis axis)
{
    size_t front = 0, back = 0;
    while (front < text->size && g_ascii_isalpha(text->data[front]))
        front++;
    while (!front && back < text->size && g_ascii_isalpha(text->data[text->size - 1 - back]))
        back++;
    const int side =
        wp_hemisphere_parse(front ? (WpSpan){text->data, front} : wp_span_after(*text, text->size - back), axis);
    if (side) *text = wp_text_trim((WpSpan){text->data + front, text->size - front - back});
    return side;
}

bool wp_coordinate_parse(WpSpan text, WpAxis axis, double *value)
{
    char plain[TEXT_MAX + 1];
    if (wp_number_parse(text, value)) return true;
    if (!normalize(text, plain)) return false;
    WpSpan rest = wp_text_trim(wp_span_of_text(plain));
    if (wp_number_parse(rest, value)) return true;
    const int side = take_hemisphere(&rest, axis);
    const bool is_negative = wp_span_starts_with(rest, "-");
    if (is_negative || wp_span_starts_with(rest, "+")) rest = wp_span_after(rest, 1);
    double sum = 0, unit = 1, field = 0;
    unsigned fields = 0;
    for (WpSpan item; wp_text_next_item(&rest, ' ', &item);) {
        if (!item.size) continue;
        /* Only the last may have a fraction. */
        if (fields == FIELDS_MAX || field != floor(field) || !g_ascii_isdigit(*item.data) ||
            !wp_number_is_plain(item) || !wp_number_parse(item, &field) || (fields && field >= 60))
            return false;
        sum += field / unit;
        unit *= 60;
        fields++;
    }
    *value = is_negative || side < 0 ? -sum : sum;
    return fields && !(is_negative && side > 0);
}

static bool parse_halves(WpSpan text, size_t cut, bool lon_first, WpXy *position)
{
    const WpSpan halves[2] = {wp_text_trim((WpSpan){text.data, cut}), wp_text_trim(wp_span_after(text, cut + 1))};
    /* Letters for the hemispheres can show the other order. */
    for (int swapped = 0; swapped < 2; swapped++)
        if (wp_coordinate_parse(halves[lon_first ^ swapped], WP_AXIS_LAT, &position->y) &&
            wp_coordinate_parse(halves[!lon_first ^ swapped], WP_AXIS_LON, &position->x))
            return true;
    return false;
}

static bool take_geometry(void *context, WpFeature *feature, GError **error)
{
    WpGeometry *geometry = context, spare = *geometry;
    *geometry = feature->geometry;
    feature->geometry = spare;
    return (!feature->fault && feature->number == 1) || wp_fail(error, WP_ERROR_INVALID, "it is not one geometry");
}

static bool parse_geojson(WpSpan text, WpGeometry *geometry)
{
    g_autoptr(WpGeojsonReader) reader = wp_geojson_reader_new(WP_SHAPE_POINTS_MAX, take_geometry, geometry);
    g_auto(WpBytes) copy = {0};
    wp_bytes_add(&copy, text.data, text.size);
    wp_geometry_reset(geometry);
    return wp_geojson_reader_feed(reader, &copy, NULL) && wp_geojson_reader_feed(reader, &(WpBytes){0}, NULL) &&
           geometry->paths.count;
}

bool wp_position_parse(WpSpan text, bool lon_first, WpGeometry *geometry)
{
    if (wp_span_starts_with(text, "{")) return parse_geojson(text, geometry);
    if (text.size && g_ascii_isalpha(*text.data) && memchr(text.data, '(', text.size))
        return wp_geometry_read_wkt(geometry, text);
    if (text.size > 2 && *text.data == '(' && text.data[text.size - 1] == ')')
        text = (WpSpan){text.data + 1, text.size - 2};
    /* With decimal commas or with minutes there can be several places to cut, and only one of them may work. */
    WpXy position = {0}, candidate;
    unsigned valid_cuts = 0;
    for (const char *separator = ";, "; *separator && !valid_cuts && text.size <= (size_t)2 * TEXT_MAX; separator++)
        for (size_t cut = 1; cut < text.size; cut++)
            if (text.data[cut] == *separator && text.data[cut - 1] != *separator &&
                parse_halves(text, cut, lon_first, &candidate)) {
                position = candidate;
                valid_cuts++;
            }
    wp_geometry_reset(geometry);
    wp_vector_push(&geometry->positions, position);
    wp_geometry_end(geometry, WP_PATH_LINE);
    return valid_cuts == 1;
}
