#include "codec/csv/headers.h"
#include "base/text.h"

/* Units and the like, which say nothing about which column it is. */
#define IGNORED_WORDS "deg degree degrees dd dms decimal dec wgs wgs84 84 epsg 4326 gps geo the in of 2d m"
#define ADDRESS_WORDS                                                                                                   \
    "address addr street postcode zip zipcode adresse adres adress anschrift straße strasse plz dirección direccion " \
    "calle indirizzo endereço morada rue osoite katuosoite адрес 住所 地址"
#define HEMISPHERE_WORDS "hem dir direction ref"

enum { HEADER_MAX = 80, RANK_OF_A_SUBJECT = 1 };

static const struct {
    WpHeaderRole role;
    unsigned rank;
    const char *words;
} known[] = {
    {WP_HEADER_LAT, 0,
     "lat latitude latitud latitudine breitengrad breedtegraad leveysaste breddgrad enlem широта 緯度 纬度 위도"},
    {WP_HEADER_LON, 0,
     "lon lng long longitude longitud longitudine längengrad laengengrad lengtegraad pituusaste längdgrad boylam "
     "долгота 経度 经度 經度 경도"},
    {WP_HEADER_LAT, 2, "y ycoord northing"},
    {WP_HEADER_LON, 2, "x xcoord easting"},
    {WP_HEADER_LAT, WP_RANK_OF_A_SIZE, "breite szerokość"},
    {WP_HEADER_LON, WP_RANK_OF_A_SIZE, "länge laenge długość"},
    {WP_HEADER_HEMISPHERE, 0, "ns ew we hemisphere"},
    {WP_HEADER_POSITION, 4, "wkt geojson asgeojson geometry geom shape latlon latlng latlong"},
    {WP_HEADER_LON_LAT, 4, "lonlat lnglat longlat"},
    {WP_HEADER_POSITION, 6, "coordinates coordinate coords coord position location geolocation point geopoint"},
};

/* In lower case, and cut at each capital that follows a small letter too. */
static GStrv split_words(const char *header)
{
    g_autoptr(GString) spaced = g_string_new(NULL);
    for (const char *at = header; *at; at++) {
        if (at > header && g_ascii_isupper(*at) && g_ascii_islower(at[-1])) g_string_append_c(spaced, ' ');
        /* N/S is one word. */
        if (*at != '/') g_string_append_c(spaced, g_ascii_isalnum(*at) || (*at & 0x80) ? g_ascii_tolower(*at) : ' ');
    }
    g_string_replace(spaced, "°", "", 0);
    g_string_replace(spaced, "geo json", "geojson", 0);
    g_autofree char *lower = g_utf8_strdown(spaced->str, -1);
    return g_strsplit(lower, " ", -1);
}

WpHeaderMeaning wp_header_meaning(const char *header)
{
    WpHeaderMeaning meaning = {.role = WP_HEADER_OTHER, .rank = UINT_MAX};
    if (strlen(header) > HEADER_MAX) return meaning;
    g_auto(GStrv) around_side =
        !strpbrk(header, "([\xb0")
            ? g_strsplit(header, "(", 1)
            : g_regex_split_simple("(?:[(\\[](?:deg\\w* |° ?)?|° ?)(n|s|e|w|north|south|east|west)[)\\]]?\\s*$", header,
                                   G_REGEX_CASELESS, 0);
    if (!around_side[0]) return meaning;
    meaning.is_negative = around_side[1] && strchr("sSwW", *around_side[1]);
    g_auto(GStrv) words = split_words(around_side[0]);
    bool is_hemisphere = false;
    for (char **word = words; *word; word++) {
        size_t row = 0;
        while (row < G_N_ELEMENTS(known) && !wp_words_contain(known[row].words, *word))
            row++;
        if (row == G_N_ELEMENTS(known)) {
            is_hemisphere |= wp_words_contain(HEMISPHERE_WORDS, *word);
            if (**word && !wp_words_contain(IGNORED_WORDS, *word))
                meaning.subject = wp_crc32(meaning.subject, wp_span_of_text(*word)) | 1;
        } else if (meaning.role <= WP_HEADER_LON && known[row].role == !meaning.role &&
                   known[row].rank == meaning.rank) {
            meaning.role = meaning.role == WP_HEADER_LAT ? WP_HEADER_POSITION : WP_HEADER_LON_LAT;
        } else if (known[row].rank < meaning.rank || known[row].role == WP_HEADER_HEMISPHERE) {
            meaning.role = known[row].role;
            meaning.rank = known[row].rank;
        }
    }
    /* Earth Engine calls its column of geometries .geo. */
    if (g_str_equal(header, ".geo")) return (WpHeaderMeaning){.role = WP_HEADER_POSITION, .rank = 4};
    if (is_hemisphere && meaning.role <= WP_HEADER_LON) meaning.role = WP_HEADER_HEMISPHERE;
    if (meaning.subject && meaning.role != WP_HEADER_OTHER) meaning.rank += RANK_OF_A_SUBJECT;
    return meaning;
}

bool wp_header_is_address(const char *header)
{
    g_auto(GStrv) words = split_words(header);
    for (char **word = words; *word; word++)
        if (**word && wp_words_contain(ADDRESS_WORDS, *word)) return true;
    return false;
}

int wp_name_column(const char *const *keys, size_t count)
{
    static const char *const usual[] = {"name", "title", "label"};
    for (size_t choice = 0; choice < G_N_ELEMENTS(usual); choice++)
        for (size_t i = 0; i < count; i++)
            if (g_str_equal(keys[i], usual[choice])) return (int)i;
    int found = -1;
    for (size_t i = 0; i < count; i++) {
        if (!g_str_has_suffix(keys[i], "name")) continue;
        if (found >= 0) return -1;
        found = (int)i;
    }
    return found;
}
