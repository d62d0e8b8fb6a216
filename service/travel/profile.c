/* The rules follow the OSM wiki's pages Key:access, Key:oneway, Key:barrier and Relation:restriction. */
#include "travel/profile.h"
#include "base/text.h"

enum { FERRY_KMH = 20, PUSHING_KMH = 4, CARRYING_KMH = 1, BIKE_KMH_MAX = 18, DRIVE_KMH_MAX = 120 };

/* Lights, bends and other cars keep the average under the limit. */
#define SHARE_OF_LIMIT 0.85F
#define KM_PER_MILE 1.609344

static const char *const key_names[WP_ROAD_KEY_END] = {"highway",
                                                       "route",
                                                       "man_made",
                                                       "railway",
                                                       "access",
                                                       "foot",
                                                       "vehicle",
                                                       "bicycle",
                                                       "motor_vehicle",
                                                       "motorcar",
                                                       "motorroad",
                                                       "service",
                                                       "oneway",
                                                       "oneway:bicycle",
                                                       "junction",
                                                       "cycleway",
                                                       "cycleway:left",
                                                       "cycleway:right",
                                                       "maxspeed",
                                                       "surface",
                                                       "tracktype",
                                                       "sac_scale",
                                                       "tunnel",
                                                       "level",
                                                       "duration",
                                                       "barrier",
                                                       "locked",
                                                       "restriction",
                                                       "restriction:motor_vehicle",
                                                       "restriction:motorcar",
                                                       "except",
                                                       "name",
                                                       "ref",

                                                       "from",
                                                       "via",
                                                       "to"};

const char *wp_road_key_name(WpRoadKey key)
{
    return key_names[key];
}

/* For each first letter, a bit for each key that has it. An import looks up every tag of every road. */
static uint64_t keys_by_initial[256];

__attribute__((constructor)) static void list_initials(void)
{
    for (WpRoadKey key = 0; key < WP_ROAD_KEY_END; key++)
        keys_by_initial[(uint8_t)*key_names[key]] |= (uint64_t)1 << key;
}

WpRoadKey wp_road_key_named(const char *name)
{
    for (uint64_t keys = keys_by_initial[(uint8_t)*name]; keys; keys &= keys - 1) {
        const char *known = key_names[__builtin_ctzll(keys)];
        if (name[1] == known[1] && g_str_equal(name, known)) return __builtin_ctzll(keys);
    }
    return WP_ROAD_KEY_END;
}

/* One value of `highway`. */
typedef struct {
    const char *name;
    uint8_t kmh[WP_TRAVEL_END]; /* 0 where no tag can let the mode in */
    uint8_t open;               /* a bit for each mode that needs no tag */
} RoadClass;

enum {
    WALK = 1 << WP_TRAVEL_WALK,
    BIKE = 1 << WP_TRAVEL_BIKE,
    DRIVE = 1 << WP_TRAVEL_DRIVE,
    ALL = WALK | BIKE | DRIVE
};

/* The commonest come first. A bike is slower on main roads, for their lights and traffic. */
static const RoadClass classes[] = {
    {"residential", {5, 18, 25}, ALL},    {"service", {5, 14, 15}, ALL},
    {"footway", {5, 12, 8}, WALK},        {"track", {5, 12, 12}, ALL},
    {"unclassified", {5, 18, 30}, ALL},   {"path", {5, 12, 8}, WALK | BIKE},
    {"tertiary", {5, 18, 40}, ALL},       {"secondary", {5, 16, 50}, ALL},
    {"primary", {5, 14, 60}, ALL},        {"steps", {5, 0, 0}, WALK},
    {"living_street", {5, 12, 10}, ALL},  {"cycleway", {5, 18, 8}, WALK | BIKE},
    {"pedestrian", {5, 10, 8}, WALK},     {"trunk", {5, 12, 75}, ALL},
    {"motorway", {5, 12, 100}, DRIVE},    {"motorway_link", {5, 12, 60}, DRIVE},
    {"trunk_link", {5, 12, 50}, ALL},     {"primary_link", {5, 14, 45}, ALL},
    {"secondary_link", {5, 16, 40}, ALL}, {"tertiary_link", {5, 18, 35}, ALL},
    {"road", {5, 14, 20}, ALL},           {"bridleway", {5, 8, 8}, 0},
    {"busway", {5, 16, 25}, 0},           {"corridor", {5, 0, 0}, WALK},
    {"elevator", {5, 0, 0}, WALK},        {"platform", {5, 10, 8}, WALK},
};

static bool has(const WpRoadTags *tags, WpRoadKey key, const char *values)
{
    return tags->of[key] && wp_words_contain(values, tags->of[key]);
}

static const RoadClass *class_of(const WpRoadTags *tags)
{
    const char *name = tags->of[WP_ROAD_HIGHWAY];
    if (!name && (has(tags, WP_ROAD_MAN_MADE, "pier") || has(tags, WP_ROAD_RAILWAY, "platform"))) name = "platform";
    for (size_t i = 0; name && i < G_N_ELEMENTS(classes); i++)
        if (name[0] == classes[i].name[0] && name[1] == classes[i].name[1] && g_str_equal(name, classes[i].name))
            return &classes[i];
    return NULL;
}

bool wp_is_ferry(const WpRoadTags *tags)
{
    return has(tags, WP_ROAD_ROUTE, "ferry");
}

bool wp_is_roundabout(const WpRoadTags *tags)
{
    return has(tags, WP_ROAD_JUNCTION, "roundabout circular");
}

bool wp_is_road(const WpRoadTags *tags)
{
    return class_of(tags) || wp_is_ferry(tags);
}

bool wp_road_can_be_joined(const WpRoadTags *tags)
{
    const char *level = tags->of[WP_ROAD_LEVEL];
    return !wp_is_ferry(tags) && !has(tags, WP_ROAD_TUNNEL, "yes") && !(level && *level == '-') &&
           (tags->of[WP_ROAD_HIGHWAY] || !has(tags, WP_ROAD_MAN_MADE, "pier"));
}

typedef enum { UNSAID, DENIED, ALLOWED } Access;

/* Of a list such as "agricultural;destination", one value that allows is enough. */
static Access access_of(const char *value)
{
    Access access = UNSAID;
    char word[16];
    for (WpSpan rest = value ? wp_span_of_text(value) : (WpSpan){0}, item; wp_text_next_item(&rest, ';', &item);) {
        g_strlcpy(word, item.data, MIN(item.size + 1, sizeof word));
        if (wp_words_contain("yes designated permissive destination customers official dismount", word)) return ALLOWED;
        if (wp_words_contain("no private permit agricultural forestry delivery military emergency restricted "
                             "residents use_sidepath",
                             word))
            access = DENIED;
    }
    return access;
}

/* The most specific key decides. A general key only lifts a ban that is more general still, since `access=yes` on a
 * footway lets in no cars. */
static Access mode_access(const WpRoadTags *tags, WpTravelMode mode)
{
    static const WpRoadKey keys[WP_TRAVEL_END][5] = {
        {WP_ROAD_FOOT, WP_ROAD_ACCESS, WP_ROAD_KEY_END},
        {WP_ROAD_BICYCLE, WP_ROAD_VEHICLE, WP_ROAD_ACCESS, WP_ROAD_KEY_END},
        {WP_ROAD_MOTORCAR, WP_ROAD_MOTOR_VEHICLE, WP_ROAD_VEHICLE, WP_ROAD_ACCESS, WP_ROAD_KEY_END}};
    for (const WpRoadKey *key = keys[mode]; *key != WP_ROAD_KEY_END; key++) {
        const Access access = access_of(tags->of[*key]);
        const bool is_general = *key == WP_ROAD_ACCESS || *key == WP_ROAD_VEHICLE;
        if (access) return access == ALLOWED && is_general ? UNSAID : access;
    }
    return UNSAID;
}

static bool may_use(const WpRoadTags *tags, const RoadClass *class, WpTravelMode mode)
{
    const Access access = mode_access(tags, mode);
    if (!class->kmh[mode] || access) return class->kmh[mode] && access == ALLOWED;
    if (mode == WP_TRAVEL_DRIVE &&
        (has(tags, WP_ROAD_SERVICE, "emergency_access") || has(tags, WP_ROAD_TRACKTYPE, "grade4 grade5")))
        return false;
    if (mode != WP_TRAVEL_DRIVE && has(tags, WP_ROAD_MOTORROAD, "yes")) return false;
    /* These need the hands, or a rope. */
    if (has(tags, WP_ROAD_SAC_SCALE, "demanding_alpine_hiking difficult_alpine_hiking")) return false;
    if (mode == WP_TRAVEL_BIKE && tags->of[WP_ROAD_SAC_SCALE] && !has(tags, WP_ROAD_SAC_SCALE, "strolling hiking"))
        return false;
    return class->open >> mode & 1;
}

/* 0 if it is not a number, as "DE:urban" and "none" are not. */
static float limit_kmh(const char *text)
{
    if (!text) return 0;
    if (g_str_equal(text, "walk")) return WP_WALK_KMH;
    char *unit;
    const double number = g_ascii_strtod(text, &unit);
    return number >= 1 && number < 1000 ? (float)(strstr(unit, "mph") ? number * KM_PER_MILE : number) : 0;
}

static float surface_kmh(const WpRoadTags *tags, WpTravelMode mode)
{
    if (has(tags, WP_ROAD_SURFACE, "ground dirt earth grass mud sand rock")) return mode == WP_TRAVEL_BIKE ? 8 : 20;
    if (has(tags, WP_ROAD_SURFACE,
            "unpaved gravel fine_gravel compacted pebblestone cobblestone sett "
            "unhewn_cobblestone"))
        return mode == WP_TRAVEL_BIKE ? 12 : 30;
    return DRIVE_KMH_MAX;
}

static float road_kmh(const WpRoadTags *tags, const RoadClass *class, WpTravelMode mode)
{
    if (!may_use(tags, class, mode)) {
        /* A bike can be pushed where only walking is meant, and carried on steps. */
        const bool is_pushed = mode == WP_TRAVEL_BIKE && class->open == WALK && may_use(tags, class, WP_TRAVEL_WALK) &&
                               !has(tags, WP_ROAD_BICYCLE, "no");
        return !is_pushed ? 0 : has(tags, WP_ROAD_HIGHWAY, "steps") ? CARRYING_KMH : PUSHING_KMH;
    }
    if (mode == WP_TRAVEL_WALK) return WP_WALK_KMH;
    if (mode == WP_TRAVEL_BIKE && has(tags, WP_ROAD_BICYCLE, "dismount")) return PUSHING_KMH;
    const float limit = limit_kmh(tags->of[WP_ROAD_MAXSPEED]);
    float kmh = class->kmh[mode];
    /* A lane with the general limit of a country road is a lane all the same. */
    if (limit) kmh = mode == WP_TRAVEL_BIKE ? MIN(kmh, limit) : MIN(SHARE_OF_LIMIT * limit, 1.5F * kmh);
    return MIN(kmh, surface_kmh(tags, mode));
}

/* It reads 45, 1:30, 1:30:00 and PT1H30M. 0 for anything else. */
static double duration_minutes(const char *text)
{
    const bool is_iso = g_str_has_prefix(text, "PT");
    double minutes = 0, unit = strchr(text, ':') ? 60 : 1;
    for (char *at = (char *)text + (is_iso ? 2 : 0); g_ascii_isdigit(*at); at++, unit /= 60) {
        const double number = g_ascii_strtod(at, &at);
        if (is_iso) unit = *at == 'H' ? 60 : *at == 'M' ? 1 : 1.0 / 60;
        minutes += number * unit;
        if (!at[0] || (is_iso && !at[1])) return minutes;
        if (!is_iso && *at != ':') break;
    }
    return 0;
}

static float ferry_kmh(const WpRoadTags *tags, WpTravelMode mode, double length_m)
{
    const Access access = mode_access(tags, mode);
    /* One that allows only other passengers takes no cars. */
    const bool is_for_others =
        mode == WP_TRAVEL_DRIVE && !has(tags, WP_ROAD_VEHICLE, "yes") &&
        (access_of(tags->of[WP_ROAD_FOOT]) == ALLOWED || access_of(tags->of[WP_ROAD_BICYCLE]) == ALLOWED);
    if (access == DENIED || (access == UNSAID && is_for_others)) return 0;
    const double minutes = tags->of[WP_ROAD_DURATION] ? duration_minutes(tags->of[WP_ROAD_DURATION]) : 0;
    return minutes > 0 ? (float)CLAMP(length_m * 0.06 / minutes, 0.5, WP_FERRY_KMH_MAX) : FERRY_KMH;
}

static bool has_contraflow(const WpRoadTags *tags)
{
    for (WpRoadKey key = WP_ROAD_CYCLEWAY; key <= WP_ROAD_CYCLEWAY_RIGHT; key++)
        if (tags->of[key] && g_str_has_prefix(tags->of[key], "opposite")) return true;
    return false;
}

/* The value of `oneway` that holds for the mode. */
static const char *oneway_of(const WpRoadTags *tags, WpTravelMode mode)
{
    if (mode == WP_TRAVEL_WALK) return "no";
    if (mode == WP_TRAVEL_BIKE && tags->of[WP_ROAD_ONEWAY_BICYCLE]) return tags->of[WP_ROAD_ONEWAY_BICYCLE];
    if (mode == WP_TRAVEL_BIKE && has_contraflow(tags)) return "no";
    if (tags->of[WP_ROAD_ONEWAY]) return tags->of[WP_ROAD_ONEWAY];
    return wp_is_roundabout(tags) || has(tags, WP_ROAD_HIGHWAY, "motorway") ? "yes" : "no";
}

WpPassage wp_road_passage(const WpRoadTags *tags, WpTravelMode mode, double length_m)
{
    const RoadClass *class = class_of(tags);
    const float kmh = wp_is_ferry(tags) ? ferry_kmh(tags, mode, length_m) : class ? road_kmh(tags, class, mode) : 0;
    const char *oneway = oneway_of(tags, mode);
    /* Nothing says which way a reversible road runs at the moment. */
    if (!kmh || g_str_equal(oneway, "reversible")) return (WpPassage){0};
    return (WpPassage){.kmh = kmh,
                       .forward = !wp_words_contain("-1 reverse", oneway),
                       .backward = !wp_words_contain("yes true 1", oneway)};
}

float wp_mode_top_kmh(WpTravelMode mode)
{
    return (const float[]){WP_WALK_KMH, BIKE_KMH_MAX, DRIVE_KMH_MAX}[mode];
}

unsigned wp_barrier_stops(const WpRoadTags *tags)
{
    if (!tags->of[WP_ROAD_BARRIER]) return 0;
    unsigned stops = 0;
    if (has(tags, WP_ROAD_BARRIER,
            "bollard block chain cycle_barrier motorcycle_barrier jersey_barrier bus_trap "
            "sump_buster planter log debris"))
        stops = DRIVE;
    if (has(tags, WP_ROAD_BARRIER, "stile turnstile full-height_turnstile kissing_gate")) stops = BIKE | DRIVE;
    if (has(tags, WP_ROAD_BARRIER, "wall fence hedge retaining_wall") || has(tags, WP_ROAD_LOCKED, "yes")) stops = ALL;
    for (WpTravelMode mode = 0; mode < WP_TRAVEL_END; mode++) {
        const Access access = mode_access(tags, mode);
        if (access) stops = (stops & ~(1U << mode)) | (access == DENIED) << mode;
    }
    return stops;
}

WpRestrictionKind wp_restriction_kind(const WpRoadTags *tags)
{
    const char *value = NULL, *except = tags->of[WP_ROAD_EXCEPT];
    for (WpRoadKey key = WP_ROAD_RESTRICTION; key <= WP_ROAD_RESTRICTION_MOTORCAR; key++)
        if (tags->of[key]) value = tags->of[key];
    if (!value || g_str_has_suffix(value, "_on_red") ||
        (except && (strstr(except, "motorcar") || strstr(except, "motor_vehicle"))))
        return (WpRestrictionKind){0};
    const bool is_only = g_str_has_prefix(value, "only_");
    return (WpRestrictionKind){.applies = is_only || g_str_has_prefix(value, "no_"),
                               .is_only = is_only,
                               .is_u_turn = g_str_has_suffix(value, "_u_turn")};
}
