#include "codec/nominatim/place.h"
#include "base/text.h"

/* Nominatim gives a point a box of this reach, and a town a larger one. */
enum { POINT_REACH_E7 = 500, TOWN_REACH_E7 = 200000 };

static unsigned rank_of_settlement(const char *place)
{
    static const struct {
        unsigned rank;
        const char *places;
    } ranks[] = {{2, "continent ocean sea"},
                 {WP_RANK_COUNTRY, "country"},
                 {8, "state province"},
                 {12, "county district"},
                 {14, "municipality"},
                 {WP_RANK_CITY, "city"},
                 {17, "island"},
                 {18, "town borough region"},
                 {19, "village suburb"},
                 {20, "hamlet quarter islet"},
                 {22, "isolated_dwelling farm"},
                 {24, "neighbourhood"},
                 {25, "locality square city_block"}};
    for (size_t i = 0; place && *place && i < G_N_ELEMENTS(ranks); i++)
        if (wp_words_contain(ranks[i].places, place)) return ranks[i].rank;
    return WP_RANK_HOUSE;
}

static unsigned admin_level_of(const WpHit *boundary)
{
    const char *level = wp_batch_known(boundary->batch, boundary->row, WP_KEY_ADMIN_LEVEL);
    return level ? CLAMP(g_ascii_strtoull(level, NULL, 10), 1, 12) : 12;
}

unsigned wp_nominatim_rank(const WpHit *hit, WpLayer layer)
{
    if (layer == WP_LAYER_BOUNDARIES) return 2 * admin_level_of(hit);
    const WpMainTag tag = wp_main_tag(hit, layer);
    if (layer == WP_LAYER_STREETS)
        return wp_words_contain("service cycleway path footway steps bridleway track", tag.value) ? WP_RANK_PATH
                                                                                                  : WP_RANK_STREET;
    return rank_of_settlement(g_str_equal(tag.key, "place") ? tag.value : NULL);
}

/* It stays within the integers of JavaScript. */
int64_t wp_nominatim_place_id(const WpHit *hit)
{
    const WpKind kind = wp_batch_kind(hit->batch, hit->row);
    /* Each table numbers its rows from 1. */
    const uint64_t table =
        kind == WP_KIND_ROW && hit->batch->dataset ? (uint64_t)g_str_hash(hit->batch->dataset) << 18 : 0;
    return (int64_t)(((uint64_t)wp_batch_id(hit->batch, hit->row) + table) % ((uint64_t)1 << 50) * WP_KIND_COUNT +
                     kind);
}

const char *wp_nominatim_level(unsigned rank)
{
    return rank <= WP_RANK_COUNTRY ? "country"
           : rank < 10             ? "state"
           : rank < 13             ? "county"
           : rank < 20             ? "city"
           : rank < 22             ? "district"
           : rank < WP_RANK_STREET ? "locality"
           : rank <= WP_RANK_PATH  ? "street"
                                   : "house";
}

bool wp_nominatim_is_in_layer(const WpHit *hit, WpLayer layer, const char *name)
{
    const char *key = wp_main_tag(hit, layer).key;
    const bool is_area = wp_nominatim_rank(hit, layer) < WP_RANK_HOUSE;
    if (g_str_equal(name, "address")) return is_area || wp_batch_known(hit->batch, hit->row, WP_KEY_ADDR_HOUSENUMBER);
    const char *own = wp_words_contain("natural water waterway", key)   ? "natural"
                      : g_str_equal(key, "railway")                     ? "railway"
                      : wp_words_contain("man_made landuse power", key) ? "manmade"
                      : wp_words_contain("place building", key) && !wp_batch_search(hit->batch, hit->row).data ? ""
                                                                                                               : "poi";
    return !is_area && g_str_equal(name, own);
}

/* A label becomes the name of an element in XML. */
static char *label_of(const WpHit *hit, WpLayer layer, const char *place)
{
    static const char *const by_level[] = {"continent",      "country", "region",        "state",
                                           "state_district", "county",  "municipality",  "city",
                                           "city_district",  "suburb",  "neighbourhood", "city_block"};
    if (!place) place = wp_batch_known(hit->batch, hit->row, WP_KEY_PLACE);
    if (layer != WP_LAYER_STREETS && rank_of_settlement(place) < WP_RANK_HOUSE) return g_strdup(place);
    if (layer == WP_LAYER_BOUNDARIES) return g_strdup(by_level[admin_level_of(hit) - 1]);
    return g_strcanon(g_strdup(layer == WP_LAYER_STREETS ? "road" : wp_main_tag(hit, layer).key), G_CSET_a_2_z, '_');
}

/* The first part with a label keeps it. */
static void add_part(json_t *parts, const char *label, WpSpan text)
{
    if (text.size && !json_object_get(parts, label))
        json_object_set_new(parts, label, json_stringn(text.data, text.size));
}

static void add_boundary(WpNominatimPlace *place, const WpHit *boundary, const char *name)
{
    const unsigned level = admin_level_of(boundary);
    const char *code = wp_batch_known(boundary->batch, boundary->row, WP_KEY_ISO_SUBDIVISION);
    g_autofree char *label = label_of(boundary, WP_LAYER_BOUNDARIES, NULL),
                    *code_label = g_strdup_printf("ISO3166-2-lvl%u", level),
                    *level_label = g_strdup_printf("level%u", level);
    if (!name || 2 * level <= WP_RANK_COUNTRY || 2 * level > place->rank) return;
    if (2 * level < place->rank && !(place->rank < WP_RANK_STREET && g_strcmp0(name, place->name) == 0)) {
        add_part(place->address, label, wp_span_of_text(name));
        add_part(place->levels, wp_nominatim_level(2 * level), wp_span_of_text(name));
    }
    add_part(place->admin, level_label, wp_span_of_text(name));
    if (code) add_part(place->address, code_label, wp_span_of_text(code));
}

static bool names_town(const WpNominatimSource *source, WpSpan town)
{
    for (size_t i = 0; i < wp_hits_count(source->boundaries); i++)
        if (source->boundary_names[i] && wp_span_equal(town, wp_span_of_text(source->boundary_names[i])) &&
            admin_level_of(wp_hits_at(source->boundaries, i)) > 6)
            return true;
    return false;
}

static void add_address(WpNominatimPlace *place, const WpNominatimSource *source)
{
    const WpSpan *parts = source->address->of;
    if (place->name && !source->is_postcode)
        add_part(place->address, place->address_type, wp_span_of_text(place->name));
    if (place->rank == WP_RANK_HOUSE) {
        add_part(place->address, "house_number", parts[WP_ADDRESS_HOUSENUMBER]);
        add_part(place->levels, "housenumber", parts[WP_ADDRESS_HOUSENUMBER]);
        add_part(place->address, "road", parts[WP_ADDRESS_STREET]);
        add_part(place->levels, "street", parts[WP_ADDRESS_STREET]);
    }
    if (source->quarter_name && !wp_span_equal(parts[WP_ADDRESS_CITY], wp_span_of_text(source->quarter_name))) {
        add_part(place->address, source->quarter, wp_span_of_text(source->quarter_name));
        add_part(place->levels, rank_of_settlement(source->quarter) > 20 ? "locality" : "district",
                 wp_span_of_text(source->quarter_name));
    }
    /* The town comes after the boundaries of its own parts. */
    size_t at = 0;
    for (; at < wp_hits_count(source->boundaries) && admin_level_of(wp_hits_at(source->boundaries, at)) > 8; at++)
        add_boundary(place, wp_hits_at(source->boundaries, at), source->boundary_names[at]);
    const WpSpan town = parts[WP_ADDRESS_CITY];
    if (place->rank >= 20 && town.size && !names_town(source, town)) {
        add_part(place->address, "city", town);
        add_part(place->levels, "city", town);
    }
    for (; at < wp_hits_count(source->boundaries); at++)
        add_boundary(place, wp_hits_at(source->boundaries, at), source->boundary_names[at]);
    if (place->rank > 8) add_part(place->address, "state", parts[WP_ADDRESS_STATE]);
    if (place->rank > 8) add_part(place->levels, "state", parts[WP_ADDRESS_STATE]);
    g_autofree char *code =
        g_ascii_strdown(parts[WP_ADDRESS_COUNTRYCODE].size ? parts[WP_ADDRESS_COUNTRYCODE].data : "",
                        (gssize)parts[WP_ADDRESS_COUNTRYCODE].size);
    for (json_t **each = (json_t *[]){place->address, place->levels, NULL}; *each; each++) {
        if (place->rank > WP_RANK_CITY) add_part(*each, "postcode", parts[WP_ADDRESS_POSTCODE]);
        add_part(*each, "country", parts[WP_ADDRESS_COUNTRY]);
        add_part(*each, "country_code", wp_span_of_text(code));
    }
}

static char *join_address(json_t *address)
{
    GString *text = g_string_new(NULL);
    const char *label, *before = "";
    json_t *part;
    json_object_foreach (address, label, part) {
        const char *name = json_string_value(part);
        if (g_str_has_prefix(label, "ISO") || g_str_equal(label, "country_code") || g_str_equal(name, before)) continue;
        g_string_append_printf(text, text->len ? ", %s" : "%s", before = name);
    }
    return g_string_free(text, FALSE);
}

WpNominatimPlace wp_nominatim_place_of(const WpNominatimSource *source)
{
    enum { RANK_OF_A_POSTCODE = 21 };
    const WpKind kind = wp_batch_kind(source->hit.batch, source->hit.row);
    const bool is_postcode = source->is_postcode;
    WpNominatimPlace place = {
        .hit = source->hit,
        .place_id = wp_nominatim_place_id(&source->hit),
        .osm_type = kind == WP_KIND_ROW || is_postcode ? NULL : wp_kind_name(kind),
        .point = source->point,
        .box = source->extent,
        .tag = is_postcode ? (WpMainTag){"place", "postcode"} : wp_main_tag(&source->hit, source->layer),
        .rank = is_postcode ? RANK_OF_A_POSTCODE : wp_nominatim_rank(&source->hit, source->layer),
        .importance = source->importance,
        .name = source->name,
        .address_type = is_postcode ? g_strdup("postcode") : label_of(&source->hit, source->layer, source->place),
        .address = json_object(),
        .levels = json_object(),
        .admin = json_object()};
    if (!wp_box_longer_side(place.box) || is_postcode)
        place.box =
            wp_box_widened(wp_box_of_point(place.point), place.rank < WP_RANK_STREET ? TOWN_REACH_E7 : POINT_REACH_E7);
    add_address(&place, source);
    place.display_name = join_address(place.address);
    return place;
}

void wp_nominatim_place_clear(WpNominatimPlace *place)
{
    g_free(place->address_type);
    g_free(place->display_name);
    json_decref(place->address);
    json_decref(place->levels);
    json_decref(place->admin);
}

json_t *wp_nominatim_tags(const WpNominatimPlace *place, bool wants_names)
{
    const WpBatch *batch = place->hit.batch;
    g_autoptr(json_t) tags = json_object();
    WP_FOR_EACH_PAIR (pair, batch, place->hit.row) {
        const WpPairInfo info = wp_batch_pair_info(batch, pair);
        const char *key = wp_batch_key(batch, pair).data;
        const bool is_name = (info.is_name && info.known != WP_KEY_OPERATOR) || g_str_equal(key, "ref");
        if (is_name == wants_names && !g_str_has_prefix(key, "addr:") && !g_str_equal(key, place->tag.key))
            json_object_set_new(tags, key, json_string(wp_batch_value(batch, pair).data));
    }
    return json_object_size(tags) ? g_steal_pointer(&tags) : json_null();
}
