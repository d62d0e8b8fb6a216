/* Any paths give a sound shape, which survives WKB and holds its own points. */
#include "geo/assembler.h"
#include "codec/geometry.h"
#include "fuzz.h"
#include "geo/shape_distance.h"

enum { UNITED = 1, WHOLE_GLOBE = 2, END_OF_PATH = 255 };

/* The points lie on a coarse grid, so that paths often meet. */
static void read_paths(WpSpan input, bool whole_globe, WpPaths *paths)
{
    while (input.size) {
        const uint8_t x = take_byte(&input), y = x == END_OF_PATH ? 0 : take_byte(&input);
        if (x == END_OF_PATH)
            wp_paths_end(paths, WP_PATH_LINE);
        else
            wp_paths_add_point(paths, whole_globe ? (WpPoint){(x % 37 - 18) * 100000000, (y % 19 - 9) * 100000000}
                                                  : (WpPoint){x, y});
    }
    wp_paths_end(paths, WP_PATH_LINE);
}

static void run(WpSpan input)
{
    const uint8_t flags = take_byte(&input);
    g_auto(WpPaths) pieces = {0}, paths = {0};
    read_paths(input, flags & WHOLE_GLOBE, &pieces);
    if (!wp_assemble_area(&pieces, flags & UNITED ? WP_FILL_UNION : WP_FILL_EVEN_ODD, &paths)) {
        g_assert(!paths.paths.count && !paths.points.count);
        wp_assemble_lines(&pieces, &paths);
    }
    if (!paths.paths.count) return;
    WP_AUTO_VECTOR WpU32Vector words = {0}, again = {0};
    const WpShape *shape = wp_shape_pack(&paths, &words);
    g_assert(wp_shape_is_sound(words.items, words.count));
    const WpPoint last = wp_shape_point(wp_shape_points(shape), shape->point_count - 1);
    const WpOrigin origin = wp_origin_at(wp_degrees(last.lon_e7), wp_degrees(last.lat_e7));
    g_assert(wp_shape_distance_mm(shape, &origin) == 0 &&
             wp_shape_cover(shape, wp_box_of_point(last)) != WP_COVERAGE_NONE);

    g_auto(WpBytes) wkb = {0}, json = {0};
    wp_wkb_add(&wkb, shape, 0);
    g_assert(wp_wkb_read(wp_bytes_span(&wkb), &paths));
    wp_shape_pack(&paths, &again);
    g_assert(wp_span_equal(WP_SPAN_OF_VECTOR(&words), WP_SPAN_OF_VECTOR(&again)));
    wp_geojson_add_shape(&json, shape);
    check_json(wp_bytes_span(&json));
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN("\0\0\0\x09\0\x09\x09\xff\0\0\0\x09\x09\x09\xff\2\2\4\2\4\4\2\2"));
    add_seed(seeds, SPAN("\1\0\0\x09\x09\x09\0\0\x09\0\0"));
    add_seed(seeds, SPAN("\2\x22\5\2\5\2\x09\x22\x09\x22\5"));
    add_seed(seeds, SPAN("\2\1\2\x0d\2\x19\2\1\2"));
}

const Target assembler_target = {.name = "assembler", .run = run, .add_seeds = add_seeds};
