#include "world/categories.h"
#include "base/assets.h"
#include "base/text.h"
#include "world/presets.h"
#include <pthread.h>

/* A preset is in the group that lists the longest start of its id, up to a slash. The first row takes presets out
 * again. */
static const struct {
    const char *id, *name, *presets;
} groups[WP_CATEGORY_GROUPS] = {
    {"poi", "Points of Interest",
     "historic/boundary_stone historic/wayside_cross historic/wayside_shrine tourism/information/board "
     "tourism/information/guidepost tourism/information/map tourism/information/route_marker "
     "public_transport/stop_area"},
    {"food", "Food and Drink",
     "amenity/restaurant amenity/cafe amenity/bar amenity/pub amenity/fast_food amenity/food_court amenity/biergarten "
     "amenity/ice_cream amenity/hookah_lounge amenity/nightclub shop/ice_cream"},
    {"shopping", "Shopping", "shop amenity/marketplace"},
    {"health", "Health",
     "healthcare amenity/pharmacy amenity/doctors amenity/dentist amenity/hospital amenity/clinic amenity/veterinary "
     "amenity/veterinary_pharmacy amenity/nursing_home"},
    {"lodging", "Lodging",
     "tourism/hotel tourism/motel tourism/hostel tourism/guest_house tourism/apartment tourism/chalet "
     "tourism/camp_site tourism/caravan_site tourism/alpine_hut tourism/wilderness_hut amenity/love_hotel "
     "leisure/resort"},
    {"transport", "Transport",
     "public_transport highway/bus_stop highway/services highway/rest_area railway/station railway/halt "
     "railway/tram_stop railway/subway_entrance aeroway/aerodrome aeroway/terminal amenity/bus_station "
     "amenity/ferry_terminal amenity/taxi amenity/fuel amenity/charging_station amenity/parking "
     "amenity/bicycle_parking amenity/motorcycle_parking amenity/car_rental amenity/car_sharing amenity/bicycle_rental "
     "amenity/motorcycle_rental amenity/boat_rental"},
    {"sights", "Sights and Culture",
     "historic attraction tourism/attraction tourism/museum tourism/gallery tourism/artwork tourism/viewpoint "
     "tourism/zoo tourism/aquarium tourism/theme_park amenity/place_of_worship amenity/monastery amenity/theatre "
     "amenity/cinema amenity/arts_centre amenity/planetarium amenity/casino amenity/events_venue "
     "amenity/exhibition_centre man_made/lighthouse man_made/observatory waterway/waterfall"},
    {"outdoors", "Outdoors and Sport",
     "leisure/park leisure/garden leisure/nature_reserve leisure/playground leisure/dog_park leisure/pitch "
     "leisure/track leisure/stadium leisure/sports_centre leisure/sports_hall leisure/fitness_centre "
     "leisure/fitness_station leisure/golf_course leisure/miniature_golf leisure/disc_golf_course leisure/ice_rink "
     "leisure/water_park leisure/swimming_area leisure/bathing_place leisure/beach_resort leisure/marina "
     "leisure/horse_riding leisure/fishing leisure/bowling_alley leisure/trampoline_park leisure/sauna "
     "leisure/bird_hide natural/beach natural/peak natural/cave_entrance natural/hot_spring tourism/picnic_site "
     "amenity/dive_centre amenity/dojo amenity/public_bath boundary/national_park"},
    {"money", "Money",
     "amenity/bank amenity/atm amenity/bureau_de_change amenity/money_transfer amenity/payment_centre"},
    {"education", "Education",
     "education amenity/school amenity/kindergarten amenity/childcare amenity/college amenity/university "
     "amenity/library amenity/prep_school amenity/language_school amenity/music_school amenity/driving_school "
     "amenity/dancing_school amenity/research_institute"},
    {"services", "Services",
     "office craft amenity/toilets amenity/shower amenity/drinking_water amenity/post_office amenity/post_box "
     "amenity/parcel_locker amenity/police amenity/fire_station amenity/townhall amenity/courthouse amenity/embassy "
     "amenity/community_centre amenity/social_centre amenity/social_facility amenity/conference_centre "
     "amenity/coworking_space amenity/internet_cafe amenity/car_wash amenity/vehicle_inspection "
     "amenity/recycling_centre tourism/information"},
};

static WpCategoryTable table;
static GHashTable *category_numbers; /* by id, each plus one */
static GHashTable *tag_numbers;      /* by key=value, or by the key alone, each plus one */
static GHashTable *keys_with_values;

static uint32_t look_up(GHashTable *numbers, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name)) - 1;
}

static uint32_t intern_tag(const char *key, const char *value)
{
    const bool any = g_str_equal(value, "*");
    g_autofree char *name = any ? g_strdup(key) : g_strconcat(key, "=", value, NULL);
    if (g_hash_table_contains(tag_numbers, name)) return look_up(tag_numbers, name);
    wp_vector_push(&table.tags, (WpPresetTag){.key = key, .value = any ? NULL : value});
    if (!any) g_hash_table_add(keys_with_values, (char *)table.tags.items[table.tags.count - 1].key);
    g_hash_table_insert(tag_numbers, g_steal_pointer(&name), GUINT_TO_POINTER(table.tags.count));
    return table.tags.count - 1;
}

static WpCategory find_group(const char *id)
{
    g_autofree char *start = g_strdup(id);
    for (char *slash = start + strlen(start); slash; slash = strrchr(start, '/')) {
        *slash = '\0';
        for (size_t group = 0; group < WP_CATEGORY_GROUPS; group++)
            if (wp_words_contain(groups[group].presets, start))
                return group == WP_CATEGORY_POI ? WP_NO_CATEGORY : group;
    }
    return WP_NO_CATEGORY;
}

static void add_category(WpCategoryInfo info)
{
    wp_vector_push(&table.categories, info);
    g_hash_table_insert(category_numbers, (char *)info.id, GUINT_TO_POINTER(table.categories.count));
}

/* The score is iD's own: each tag adds the preset's weight, or half of it if any value will do. */
static void add_preset(const WpPreset *preset)
{
    WpCategoryInfo info = {.id = preset->id, .name = preset->name, .group = find_group(preset->id)};
    g_autofree char *icon_file = preset->icon ? g_strconcat(preset->icon, ".svg", NULL) : NULL;
    if (icon_file && wp_asset_text(icon_file)) info.icon = preset->icon;
    for (const char *const *text = preset->tags; *text; text += 2) {
        const uint32_t tag = intern_tag(text[0], text[1]);
        wp_vector_push(&info.tags, tag);
        info.score += preset->weight * (table.tags.items[tag].value ? 1 : 0.5);
    }
    if (preset->is_regional) info.score /= 100;
    add_category(info);
}

static void index_presets(void)
{
    g_autofree unsigned *uses = g_new0(unsigned, table.tags.count);
    WP_FOR_EACH (info, &table.categories)
        WP_FOR_EACH (tag, &info->tags)
            uses[*tag]++;
    table.presets_by_tag = g_new0(WpCategories, table.tags.count);
    for (size_t category = WP_CATEGORY_GROUPS; category < table.categories.count; category++) {
        const WpU32Vector *tags = &table.categories.items[category].tags;
        uint32_t rarest = tags->items[0];
        WP_FOR_EACH (tag, tags)
            if (uses[*tag] < uses[rarest]) rarest = *tag;
        wp_vector_push(&table.presets_by_tag[rarest], category);
    }
}

static void list_exceptions(void)
{
    g_auto(GStrv) ids = g_strsplit(groups[WP_CATEGORY_POI].presets, " ", -1);
    for (char **id = ids; *id; id++) {
        const uint32_t exception = look_up(category_numbers, *id);
        for (char *slash; exception != UINT32_MAX && (slash = strrchr(*id, '/'));) {
            *slash = '\0';
            const uint32_t wider = look_up(category_numbers, *id);
            if (wider != UINT32_MAX) wp_vector_push(&table.categories.items[wider].exceptions, exception);
        }
    }
}

static void load(void)
{
    category_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    tag_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    keys_with_values = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t group = 0; group < WP_CATEGORY_GROUPS; group++)
        add_category((WpCategoryInfo){.id = groups[group].id, .name = groups[group].name, .group = WP_NO_CATEGORY});

    for (const WpPreset *preset = wp_presets; preset->id; preset++) {
        if (g_hash_table_contains(category_numbers, preset->id)) continue;
        if (preset->same_as)
            g_hash_table_insert(category_numbers, (char *)preset->id,
                                g_hash_table_lookup(category_numbers, preset->same_as));
        else
            add_preset(preset);
    }
    index_presets();
    list_exceptions();
}

const WpCategoryTable *wp_categories(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return &table;
}

WpCategory wp_category_find(const char *id)
{
    wp_categories();
    return (WpCategory)look_up(category_numbers, id);
}

uint32_t wp_preset_tag_find(const char *key, const char *value)
{
    wp_categories();
    char name[128];
    if (strchr(key, '=') || strlen(key) + (value ? strlen(value) : 0) + 2 > sizeof name) return UINT32_MAX;
    char *end = stpcpy(name, key);
    if (value) stpcpy(stpcpy(end, "="), value);
    return look_up(tag_numbers, name);
}

bool wp_preset_key_has_values(const char *key)
{
    wp_categories();
    return g_hash_table_contains(keys_with_values, key);
}

static uint32_t checksum;

static void compute_checksum(void)
{
    checksum = wp_crc32(0, wp_span_of_text(wp_asset_text("presets.min.json")));
    for (size_t group = 0; group < WP_CATEGORY_GROUPS; group++)
        checksum = wp_crc32(checksum, wp_span_of_text(groups[group].presets));
}

uint32_t wp_categories_checksum(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compute_checksum);
    return checksum;
}
