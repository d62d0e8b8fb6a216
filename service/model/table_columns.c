#include "model/table_columns.h"
#include "base/text.h"
#include "base/vector.h"

#define VAGUE_NUMBER_WORDS "no nr num number nummer numero número numéro n° nº"
#define OTHER_SUBJECTS "ip mac web url website wallet"
#define JOINING_WORDS "1 and und et y e en de line zeile full complete completa completo postale postal livraison"

enum { KEY_SIZE_MAX = 60 };

const char *const wp_hours_keys[] = {"opening_hours",
                                     "opening hours",
                                     "opening-hours",
                                     "openinghours",
                                     "hours",
                                     "opening times",
                                     "opening_times",
                                     "business hours",
                                     "business_hours",
                                     "store hours",
                                     "öffnungszeiten",
                                     "oeffnungszeiten",
                                     "horaires",
                                     "horaires d'ouverture",
                                     "horario",
                                     "horarios",
                                     "horário",
                                     "orari",
                                     "orario",
                                     "openingstijden",
                                     "öppettider",
                                     "aukioloajat",
                                     "godziny otwarcia",
                                     "часы работы",
                                     "营业时间",
                                     "営業時間",
                                     NULL};

static WpKnownKey meaning_of_word(const char *word)
{
    static const struct {
        WpKnownKey key;
        const char *words;
    } known[] = {
        {WP_KEY_ADDR_FULL, "adresszeile address addr address1 addressline addressline1 streetaddress fulladdress "
                           "addrfull adresse adres adress anschrift dirección direccion domicilio indirizzo endereço "
                           "endereco morada osoite katuosoite адрес 住所 地址"},
        {WP_KEY_ADDR_STREET, "street streetname road straße strasse str straßenname rue voie calle via rua straat "
                             "straatnaam gata katu ulica ulice улица"},
        {WP_KEY_ADDR_HOUSENUMBER, "housenumber houseno housenr streetnumber streetno hausnummer hausnr huisnummer "
                                  "husnummer civico talonnumero дом " VAGUE_NUMBER_WORDS},
        {WP_KEY_ADDR_POSTCODE, "postcode postalcode zip zipcode plz postleitzahl npa cp codepostal códigopostal "
                               "codigopostal cep cap postinumero postnummer postnr psč индекс 郵便番号 邮编"},
        {WP_KEY_ADDR_CITY, "city town municipality ort stadt wohnort gemeinde ville commune localité ciudad localidad "
                           "municipio cidade localidade città citta comune plaats woonplaats stad postort kaupunki "
                           "postitoimipaikka miasto město город 城市"},
        {WP_KEY_ADDR_STATE, "state province bundesland provincia estado"},
        {WP_KEY_ADDR_COUNTRY, "country countrycode land pays país pais paese maa страна"}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (*word && wp_words_contain(known[i].words, word)) return known[i].key;
    return WP_KEY_OTHER;
}

static GStrv words_of(const char *key)
{
    return g_strsplit_set(key, " _-.:#/,+&()*", -1);
}

/* German and the Nordic languages run "delivery address" together. */
static WpKnownKey meaning_of_compound(const char *word)
{
    static const char *const endings[] = {"adresse", "adress", "adres", "address", "anschrift", "osoite"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(word, endings[i])) return WP_KEY_ADDR_FULL;
    return meaning_of_word(word);
}

/* The parts that a header names, as "Straße und Nr." names two. None if it has some other word. */
static WpKnownKey meaning_of_words(char *const *words)
{
    g_autofree char *joined = g_strjoinv("", (char **)words);
    WpKnownKey meaning = meaning_of_word(joined);
    if (meaning) return meaning;
    unsigned parts = 0;
    for (; *words; words++)
        if (**words && !wp_words_contain(JOINING_WORDS, *words)) parts |= 1U << meaning_of_compound(*words);
    const bool has_street = parts >> WP_KEY_ADDR_STREET & 1, has_several = parts & (parts - 1);
    if (parts >> WP_KEY_OTHER & 1 || !parts) return WP_KEY_OTHER;
    if (parts >> WP_KEY_ADDR_FULL & 1 || (has_street && has_several)) return WP_KEY_ADDR_FULL;
    if (parts >> WP_KEY_ADDR_CITY & 1) return WP_KEY_ADDR_CITY;
    return has_several ? WP_KEY_OTHER : (WpKnownKey)__builtin_ctz(parts);
}

static bool is_vague(const char *key)
{
    g_auto(GStrv) words = words_of(key);
    g_autofree char *joined = g_strjoinv("", words);
    return *joined && wp_words_contain(VAGUE_NUMBER_WORDS, joined);
}

/* Sets *subject to the size of a first word that says whose it is, as in "Shipping address", or to 0. */
static WpKnownKey read_header(const char *key, size_t *subject)
{
    *subject = 0;
    if (strlen(key) > KEY_SIZE_MAX || !*key || strstr(key, "mail")) return WP_KEY_OTHER;
    if (g_strv_contains(wp_hours_keys, key)) return WP_KEY_HOURS;
    g_auto(GStrv) words = words_of(key);
    for (char **word = words; *word; word++)
        if (**word && wp_words_contain(OTHER_SUBJECTS, *word)) return WP_KEY_OTHER;
    const WpKnownKey whole = meaning_of_words(words);
    /* A phone's number is no house's. */
    if (whole || !words[1] || is_vague(key + strlen(words[0]))) return whole;
    *subject = strlen(words[0]);
    return meaning_of_words(words + 1);
}

WpKnownKey wp_column_meaning(const char *key)
{
    return read_header(key, &(size_t){0});
}

bool wp_column_numbers_house(const char *key, const char *street, bool is_beside)
{
    return !is_vague(key) || (is_beside && street && !strpbrk(street, G_CSET_DIGITS));
}

static bool is_street(WpKnownKey meaning)
{
    return meaning == WP_KEY_ADDR_STREET || meaning == WP_KEY_ADDR_FULL;
}

/* How well a column goes with the street's column, from the best. */
enum { SAME_SUBJECT, NO_SUBJECT, OTHER_SUBJECT, JUST_AFTER_STREET, JUST_BEFORE_STREET, UNSUITED };

/* `street` is SIZE_MAX if the table has none. */
static unsigned rank_of(char *const *headers, size_t column, size_t street)
{
    if (is_vague(headers[column])) {
        if (street == SIZE_MAX) return UNSUITED;
        if (column == street + 1) return JUST_AFTER_STREET;
        /* As the first column, "No." counts the rows. */
        return column && column + 1 == street ? JUST_BEFORE_STREET : UNSUITED;
    }
    size_t subject, street_subject = 0;
    read_header(headers[column], &subject);
    if (street != SIZE_MAX) read_header(headers[street], &street_subject);
    if (subject == street_subject && (!subject || strncmp(headers[column], headers[street], subject) == 0))
        return SAME_SUBJECT;
    return subject ? OTHER_SUBJECT : NO_SUBJECT;
}

bool wp_address_columns_choose(char *const *headers, WpAddressColumns *chosen, GError **error)
{
    static const WpKnownKey order[WP_ADDRESS_COLUMNS_MAX] = {WP_KEY_ADDR_STREET,   WP_KEY_ADDR_HOUSENUMBER,
                                                             WP_KEY_ADDR_POSTCODE, WP_KEY_ADDR_CITY,
                                                             WP_KEY_ADDR_STATE,    WP_KEY_ADDR_COUNTRY};
    WP_AUTO_VECTOR WpU32Vector meanings = {0};
    for (char *const *header = headers; *header; header++)
        wp_vector_push(&meanings, wp_column_meaning(*header));
    *chosen = (WpAddressColumns){0};
    for (size_t part = 0; part < WP_ADDRESS_COLUMNS_MAX; part++) {
        size_t best = SIZE_MAX, rival = SIZE_MAX;
        unsigned best_rank = UNSUITED;
        for (size_t i = 0; i < meanings.count; i++) {
            if (part ? meanings.items[i] != order[part] : !is_street(meanings.items[i])) continue;
            /* A column with only the street is preferred to one with the whole address. */
            const unsigned rank = part ? rank_of(headers, i, chosen->has_street ? chosen->of[0] : SIZE_MAX)
                                       : meanings.items[i] == WP_KEY_ADDR_FULL;
            if (rank > best_rank || rank == UNSUITED) continue;
            rival = rank == best_rank ? i : SIZE_MAX;
            if (rank < best_rank) best = i;
            best_rank = rank;
        }
        if (rival != SIZE_MAX)
            return wp_fail(
                error, WP_ERROR_INVALID,
                "both \"%.80s\" and \"%.80s\" could be that part of the address: name its columns with address=",
                headers[best], headers[rival]);
        if (best == SIZE_MAX || (!chosen->has_street && order[part] == WP_KEY_ADDR_HOUSENUMBER) ||
            (!chosen->count && order[part] >= WP_KEY_ADDR_STATE))
            continue;
        chosen->has_street |= !part;
        chosen->of[chosen->count++] = best;
    }
    return true;
}
