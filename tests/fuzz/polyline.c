/* Any text is refused, or gives a route that passes through each of its own vertices. */
#include "codec/polyline.h"
#include "fuzz.h"
#include "geo/journey.h"
#include <math.h>

static void run(WpSpan input)
{
    const unsigned precision = 5 + take_byte(&input) % 3;
    g_autofree char *text = take_text(&input);
    WpGeometry geometry = {0};
    if (wp_polyline_read(text, precision, &geometry, NULL) && geometry.positions.count) {
        const WpXy *positions = geometry.positions.items;
        WpJourney *route = wp_journey_new(positions, geometry.positions.count, 1000, NULL);
        for (size_t i = 0; route && i < geometry.positions.count; i++) {
            /* A route's longitudes may run on past 180, but a place's do not. */
            const WpPoint point = {.lon_e7 = (int32_t)lround(remainder(positions[i].x, 360) * 1e7),
                                   .lat_e7 = (int32_t)lround(positions[i].y * 1e7)};
            WpPass pass;
            g_assert(wp_journey_pass(route, point, NULL, &pass));
        }
        if (route) wp_journey_free(route);
    }
    wp_geometry_clear(&geometry);
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN("0_p~iF~ps|U_ulLnnqC_mqNvxq`@"));
}

const Target polyline_target = {.name = "polyline", .run = run, .add_seeds = add_seeds};
