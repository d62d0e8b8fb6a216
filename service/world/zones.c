#include "world/zones.h"
#include "geo/sphere.h"
#include "world/countries.h"
#include <stdatomic.h>

enum { COLUMNS = 48, ROWS = 24, ZONES_MAX = 1024, BORDER_REACH_M = 500000 };

static const WpZone *look_up(double lon, double lat)
{
    double x = CLAMP((180 + lon) / 360, 0, 1 - 1e-12) * COLUMNS, y = CLAMP((90 - lat) / 180, 0, 1 - 1e-12) * ROWS;
    int number = wp_zone_tree[(int)y * COLUMNS + (int)x];
    for (int four = -1; number >= 0; number = wp_zone_tree[COLUMNS * ROWS + 4 * four + 2 * (int)y + (int)x]) {
        four += number + 1;
        x = 2 * (x - floor(x));
        y = 2 * (y - floor(y));
    }
    return &wp_zones[-number - 1];
}

/* The table's cells are kilometres wide, so near a border it may give the neighbour's zone. NULL if the country has no
 * zone nearby, as for an overseas territory. */
static const WpZone *find_in_country(double lon, double lat, const char *country)
{
    for (int step = 1; step <= 32; step *= 2)
        for (int north = -1; north <= 1; north++)
            for (int east = -1; east <= 1; east++) {
                const WpZone *zone = look_up(lon + east * step / 32.0, lat + north * step / 32.0);
                if (g_str_equal(zone->country, country)) return zone;
            }
    /* A very small country has no cell of its own. */
    for (const WpZone *zone = wp_zones; zone < wp_zones + wp_zone_count; zone++)
        if (g_str_equal(zone->country, country) &&
            wp_distance_m(lon, lat, wp_degrees(zone->town.lon_e7), wp_degrees(zone->town.lat_e7)) < BORDER_REACH_M)
            return zone;
    return NULL;
}

const WpZone *wp_zone_at(WpPoint point)
{
    const double lon = wp_degrees(point.lon_e7), lat = wp_degrees(point.lat_e7);
    const WpZone *zone = look_up(lon, lat);
    const char *country = wp_country_at(point);
    const WpZone *own = country && !g_str_equal(country, zone->country) ? find_in_country(lon, lat, country) : NULL;
    return own ? own : zone;
}

GTimeZone *wp_zone_rules(const WpZone *zone)
{
    static _Atomic(GTimeZone *) opened[ZONES_MAX];
    _Atomic(GTimeZone *) *slot = &opened[zone - wp_zones];
    /* GLib gives threads that race here the same object. */
    if (!*slot) *slot = g_time_zone_new_identifier(zone->name);
    return *slot;
}
